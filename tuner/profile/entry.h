/* One machine's entry in a profile: an ordered JSON object, laid out as docs/profiles.md says. */
#ifndef GT_PROFILE_ENTRY_H
#define GT_PROFILE_ENTRY_H

#include <jansson.h>

#include "model/evidence.h"

/* Also for a run that missed its goal or was cut short: that entry is reported but not stored. */
json_t *gt_entry_new(const gt_evidence *evidence);

/* An entry's `match`, from the evidence's machine, engine and winning setting alone. */
json_t *gt_entry_match_new(const gt_evidence *evidence);

/* An entry's `result`. A p99 with few requests behind it is kept only if the goal names it. */
json_t *gt_entry_result_for_goal_new(const gt_measured *measured, const gt_goal *goal,
                                     bool confirmed);

/* The entry's `settings`, with their strings copied into the arena. */
bool gt_entry_setting(gt_arena *arena, const json_t *entry, gt_setting *setting, gt_error *error);

/* The models of the devices and of the CPU: "nvidia-h200+xeon-8480". */
const char *gt_machine_id(gt_arena *arena, const gt_machine *machine);

#endif
