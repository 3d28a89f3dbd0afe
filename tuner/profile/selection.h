/* The entries that a merge has chosen so far, and where each came from. Private to this folder. */
#ifndef GT_PROFILE_SELECTION_H
#define GT_PROFILE_SELECTION_H

#include "profile/splice.h"

typedef struct gt_selection {
    gt_arena *arena;
    gt_wanted *entries;
    size_t count;
    json_t *places;  /* from an id to its index */
    json_t *records; /* by index, as merge.h has them */
} gt_selection;

gt_selection gt_selection_init(gt_arena *arena);
void gt_selection_release(gt_selection *selection);

/* The entry wins over any other of its id, and `comments` are added to those of the others. */
void gt_selection_put(gt_selection *selection, const gt_entry_text *entry, gt_comments comments);

/* Notes that the chosen entry of that id has replaced this one, if they differ. */
void gt_selection_note_loser(gt_selection *selection, const gt_entry_text *loser);

#endif
