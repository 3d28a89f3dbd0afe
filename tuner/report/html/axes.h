/* What every picture on two scales has. Places are percentages from its top left. */
#ifndef GT_REPORT_HTML_AXES_H
#define GT_REPORT_HTML_AXES_H

#include "report/html/plot.h"
#include "report/html/sheet.h"

double gt_axes_across(const gt_plot *plot, double x);
double gt_axes_down(const gt_plot *plot, double y);

/* Opens a figure and its svg, with the scales and the goal's limits. The titles are markup. */
void gt_axes_begin(gt_text *html, const gt_plot *plot, const char *x_title, const char *y_title);

void gt_axes_add_line(gt_text *svg, double x1, double y1, double x2, double y2);
void gt_axes_add_tooltip(gt_text *svg, const char *name, const gt_metrics *metrics,
                         const gt_setting *setting);

/* Rings round the reported figures of the winner and the baseline. */
void gt_axes_add_marks(gt_text *svg, const gt_plot *plot);

#endif
