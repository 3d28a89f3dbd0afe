/* A scale with round ticks, for the pictures. */
#ifndef GT_REPORT_HTML_SCALE_H
#define GT_REPORT_HTML_SCALE_H

#include "base/text.h"
#include "base/units.h"

typedef struct gt_scale {
    gt_unit unit;
    bool logarithmic;
    bool whole; /* its ticks are whole numbers */
    double low;
    double high;
} gt_scale;

/* Holds the range with a margin. It is logarithmic if `low` is above 0. */
gt_scale gt_scale_around(double low, double high, gt_unit unit);

/* From 0 at the low end to 100 at the high end. */
double gt_scale_percent(const gt_scale *scale, double value);

/* A line across the picture at each tick, and its label below or to the left. */
void gt_scale_draw(gt_text *svg, const gt_scale *scale, bool upright);

#endif
