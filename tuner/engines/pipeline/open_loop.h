/* The request loop under a load: items arrive whether or not it is ready for them. */
#ifndef GT_ENGINES_PIPELINE_OPEN_LOOP_H
#define GT_ENGINES_PIPELINE_OPEN_LOOP_H

#include "engines/pipeline/arrivals.h"
#include "engines/pipeline/service.h"

typedef struct gt_served {
    gt_histogram latencies; /* from each item's arrival to the end of its read */
    gt_histogram lags;      /* to when a thread that polls first saw it */
    int64_t from_ns;
    int64_t to_ns;
    double cores;
    double overload_rate; /* the items a second that it served, if the queue only grew; or 0 */
} gt_served;

/* The arrivals start when it does. Afterwards every slot is idle. */
bool gt_open_loop_run(gt_service *service, const gt_arrivals *arrivals, int64_t length_ns,
                      gt_served *served, gt_error *error);

#endif
