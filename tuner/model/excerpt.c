#include "model/excerpt.h"

#include <math.h>

bool gt_excerpt_of(const gt_result *timeline, const gt_setting *setting, int rounds,
                   gt_excerpt *excerpt)
{
    const gt_activity *activity = &excerpt->activity;
    if (!gt_activity_of(timeline, &excerpt->activity))
        return false;
    const double in_flight = (double)gt_setting_count(setting, GT_KNOB_IN_FLIGHT);
    excerpt->requests = fmin(activity->requests, rounds * fmax(4, in_flight));
    excerpt->length_ns =
        (double)(activity->end_ns - activity->start_ns) * excerpt->requests / activity->requests;
    return true;
}

bool gt_excerpt_place(const gt_excerpt *excerpt, const gt_span *span, double *from, double *to)
{
    const int64_t origin_ns = excerpt->activity.start_ns;
    *from = fmax(0, (double)(span->start_ns - origin_ns) / excerpt->length_ns);
    *to = fmin(1, (double)(span->end_ns - origin_ns) / excerpt->length_ns);
    return *from < 1 && *to > 0;
}
