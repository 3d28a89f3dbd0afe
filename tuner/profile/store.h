/* What storing a run's entry and merging profiles share. Private to this folder. */
#ifndef GT_PROFILE_STORE_H
#define GT_PROFILE_STORE_H

#include "profile/document.h"

/* Refuses anything but nothing, which leaves the document zeroed, or that workload's profile. */
bool gt_store_read_target(gt_arena *arena, const char *path, const char *workload_name,
                          gt_document *document, gt_error *error);

/* `path` as seen from the folder that the profile really is in; from "~" if that would spell
 * out the way into the user's home. */
const char *gt_store_relative_path(gt_arena *arena, const char *profile, const char *path);

/* The reverse. If the profile is a link, the path may also start from the link's own folder. */
const char *gt_store_resolve_path(gt_arena *arena, const char *profile, const char *path);

/* Does `work` while no other process changes the profile. Its arena lasts for the call. */
bool gt_store_locked(const char *path, bool (*work)(gt_arena *, void *context, gt_error *),
                     void *context, gt_error *error);

#endif
