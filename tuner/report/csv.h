#ifndef GT_REPORT_CSV_H
#define GT_REPORT_CSV_H

#include "model/trial.h"

/* A header, then a row for every trial. No cell is a formula to a spreadsheet. */
const char *gt_report_csv(gt_arena *arena, const gt_trials *trials);

#endif
