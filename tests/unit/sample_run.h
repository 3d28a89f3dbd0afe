/* Made-up evidence, for the tests of what is drawn from a run. */
#ifndef TESTS_UNIT_SAMPLE_RUN_H
#define TESTS_UNIT_SAMPLE_RUN_H

#include "model/evidence.h"

/* From "batch=8 transfer=pinned". */
gt_setting sample_setting(const char *text);

/* Three windows: the throughput given, and 1% either side of it. */
gt_measured sample_measured(const char *setting, double throughput);

/* A confirmed run on a discrete GPU: 2,400,000 items a second against a baseline of 1,000,000. */
gt_evidence *sample_run(void);

/* What three rounds with that ratio and margin amount to. */
gt_comparison sample_gain(double ratio, double margin);

gt_trial *sample_add_trial(gt_evidence *run, const char *setting, gt_status status,
                           const char *detail);

#endif
