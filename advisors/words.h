/* Figures and names as findings word them. */
#ifndef GT_ADVISORS_WORDS_H
#define GT_ADVISORS_WORDS_H

#include "advisors/advisor.h"

/* Whether a factor is worded as a percentage. One that would round to 100% is "2 times". */
bool gt_is_said_in_percent(double factor);

/* "4.4 times faster", "18% slower", "about as fast", "not clearly faster"; or "better", "worse". */
const char *gt_say_change(const gt_advisor *advisor, const gt_change *change);

/* The goal's metric: "2,220 items/s", "latency_p50 183 us". */
const char *gt_say_figure(const gt_advisor *advisor, const gt_result *result);

/* "the GPU" where that is unambiguous, or else its name. */
const char *gt_say_device(const gt_advisor *advisor, const gt_setting *setting);

const char *gt_say_time(const gt_advisor *advisor, double time_ns);
const char *gt_say_bytes(const gt_advisor *advisor, double bytes);

/* The one for the workload's engine. */
const char *gt_say_for_engine(const gt_advisor *advisor, const char *opencl, const char *cuda);

/* The same advice in each language. A framework that has none gets its API's. */
typedef struct gt_wordings {
    const char *opencl;
    const char *cuda;
    const char *frameworks[GT_FRAMEWORK_COUNT];
} gt_wordings;

const char *gt_say_in_language(const gt_advisor *advisor, const gt_wordings *wordings);

/* How to get pinned memory and copy through it: a sentence. */
const char *gt_say_pinned_calls(const gt_advisor *advisor);

#endif
