/* What the rules about settings share: changing the baseline, trying the change, and weighing it.
 */
#ifndef GT_ADVISORS_SETTINGS_H
#define GT_ADVISORS_SETTINGS_H

#include "advisors/advisor.h"

/* NULL if the baseline gave no figures: there is then nothing to describe. */
const gt_measured *gt_working_baseline(const gt_advisor *advisor);

gt_setting gt_with_count(const gt_setting *setting, gt_knob_id knob, int64_t count);
gt_setting gt_with_word(const gt_setting *setting, gt_knob_id knob, const char *word);
gt_setting gt_with_transfers(const gt_setting *setting, gt_transfer in, gt_transfer out);

/* Whether it moves any data in that mode; and its setting with `pinned` in that mode's place. */
bool gt_moves_by(const gt_measured *measured, gt_transfer mode);
gt_setting gt_with_pinned_for(const gt_setting *setting, gt_transfer mode);

/* The batches that have worked in this run, rising. No rule tries another, since only the sweep
 * says which ones the kernels can take. */
gt_values gt_known_batches(const gt_advisor *advisor);

/* Two neighbouring batches between which two settings change places. */
typedef struct gt_flip {
    bool pending;
    int64_t below; /* 0 if the order stays, or if that couldn't be found out */
    int64_t above;
    bool measured;
} gt_flip;

/* Given that `ahead` leads at batch `start`, looks for a change of order as far as batch `end`. */
gt_flip gt_ask_flip(gt_advisor *advisor, const gt_setting *ahead, const gt_setting *behind,
                    int64_t start, int64_t end);

/* Whether the baseline is the winner, or isn't shown to be worse. */
bool gt_baseline_stands(const gt_evidence *evidence);

/* Whether the change gains enough to be advised, and keeps to the goal's limits. */
bool gt_change_pays(const gt_advisor *advisor, const gt_change *change);

/* Adds the finding of a change that pays, with its gain and severity. */
gt_finding *gt_find_change(gt_advisor *advisor, const gt_change *change, const char *summary);

/* Remarks on one that doesn't: `what` is its subject, as in "Pinned memory". */
void gt_find_no_change(gt_advisor *advisor, const gt_change *change, const char *what);

/* Remarks on a trial that gave nothing. */
void gt_find_no_result(gt_advisor *advisor, const gt_result *result, const char *what);

#endif
