/* What the advisors have to say. */
#ifndef GT_MODEL_FINDING_H
#define GT_MODEL_FINDING_H

#include "model/setting.h"

/* The most pressing first. */
typedef enum gt_severity {
    GT_SEVERITY_HIGH,
    GT_SEVERITY_MEDIUM,
    GT_SEVERITY_LOW,
    GT_SEVERITY_INFO,
} gt_severity;

/* Its texts are whole sentences. */
typedef struct gt_finding {
    const char *id;
    gt_severity severity;
    const char *summary;  /* one short line */
    const char *evidence; /* what was seen */
    const char *cause;    /* why; NULL where the evidence doesn't show it */
    const char *action;   /* what to change, with calls and flags by name */

    double gain;           /* how many times better the change made it; NaN if none is claimed */
    const char *gain_in;   /* what became better, if not the goal's metric: "start-up time" */
    const char *not_tried; /* why no gain is claimed; NULL if there is nothing to try */
    gt_setting from;       /* the gain was measured between these two, unless they are empty */
    gt_setting to;
    const struct gt_cost *cost; /* of one about a watched program; else NULL */
} gt_finding;

/* One short sentence from a rule that has no finding. */
typedef struct gt_remark {
    const char *id;
    const char *text;
    const char *subject; /* the setting that was checked: "baseline", "winner" or NULL */
} gt_remark;

/* Start with {0}. */
typedef struct gt_advice {
    gt_finding *findings; /* by severity, then by gain */
    size_t finding_count;
    gt_remark *fine; /* checked and found fine */
    size_t fine_count;
    gt_remark *unmeasured; /* could not be measured here */
    size_t unmeasured_count;
} gt_advice;

const char *gt_severity_name(gt_severity severity);

/* NULL if there is none with that id. */
const gt_finding *gt_advice_find(const gt_advice *advice, const char *id);

void gt_advice_sort(gt_advice *advice);

#endif
