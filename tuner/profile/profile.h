/* A profile file: one entry for each kind of machine. */
#ifndef GT_PROFILE_PROFILE_H
#define GT_PROFILE_PROFILE_H

#include <jansson.h>

#include "model/evidence.h"

typedef struct gt_profile gt_profile;

/* The profile is checked whole. It lives in the arena, but for what gt_profile_free releases. */
gt_profile *gt_profile_load(gt_arena *arena, const char *path, gt_error *error);
/* Accepts NULL. */
void gt_profile_free(gt_profile *profile);

const char *gt_profile_workload_name(const gt_profile *profile);

/* A path that opens from the current folder, or NULL if the profile names no file. */
const char *gt_profile_workload_path(gt_arena *arena, const gt_profile *profile);

/* A list of all its entries. */
const json_t *gt_profile_entries(const gt_profile *profile);

/* NULL if it has none for that machine. */
const json_t *gt_profile_entry(const gt_profile *profile, const char *machine_id);

/* The entry with this machine's id; or else one whose id doesn't tell AMD's boards apart. */
const json_t *gt_profile_entry_here(gt_arena *arena, const gt_profile *profile,
                                    const gt_machine *machine);

/* Returns false, with an error that lists the entries that it does have. */
bool gt_profile_fail_no_entry(gt_arena *arena, const gt_profile *profile, const char *machine_id,
                              gt_error *error);

/* Whether a run could store its entry there: the path is writable, and holds nothing or a valid
 * profile of this workload. */
bool gt_profile_check_target(const char *path, const char *workload_name, gt_error *error);

/* Whether that entry could be put into it, within its limits. Writes nothing. */
bool gt_profile_check_room(const char *path, const char *workload_name, const json_t *entry,
                           gt_error *error);

typedef enum gt_store_outcome {
    GT_STORE_CREATED,
    GT_STORE_UPDATED,
    GT_STORE_KEPT, /* the stored entry stands, and the file was not touched */
} gt_store_outcome;

/* Adds or replaces this machine's entry, and keeps every other byte. Unless `rewrite` is set, a
 * stored entry that still stands is kept. */
bool gt_profile_store(const char *path, const char *workload_name, const char *workload_path,
                      const gt_evidence *evidence, const json_t *entry, bool rewrite,
                      gt_store_outcome *outcome, gt_error *error);

#endif
