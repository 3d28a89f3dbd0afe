/* An entry's `exec`: the winner's command, word by word. In its texts $FOLDER stands for the
 * workload's folder, $HOME for the user's, and $$ for a dollar. */
#ifndef GT_PROFILE_INVOCATION_H
#define GT_PROFILE_INVOCATION_H

#include <jansson.h>

#include "model/evidence.h"

#define GT_FOLDER_MARK "$FOLDER"
#define GT_HOME_MARK "$HOME"

/* The evidence has at least one. */
json_t *gt_invocation_new(const gt_evidence *evidence);

/* Of that copy, with the folders put back. Both lists are empty if the entry has none. */
gt_invocation gt_invocation_of(gt_arena *arena, const json_t *entry, size_t copy,
                               const char *folder);

/* The names of the knobs that the preloaded library applies. */
gt_values gt_invocation_fixes(gt_arena *arena, const json_t *entry);

#endif
