/* Changes the entries in a profile's text, and keeps every other byte. */
#ifndef GT_PROFILE_SPLICE_H
#define GT_PROFILE_SPLICE_H

#include "profile/layout.h"

/* The text of a profile that holds this entry alone. */
gt_bytes gt_splice_first(gt_arena *arena, const json_t *workload, const json_t *entry);

/* False if the document's bytes can't be kept as they are: it is not in UTF-8. */
bool gt_splice_check(const gt_document *document, gt_error *error);

/* An entry as it is to be, with all the comments that it is to have. */
typedef struct gt_wanted {
    const gt_entry_text *entry;
    gt_comments comments;
} gt_wanted;

/* The text with just these entries, of which no two have one id. Each takes the place of its id, or
 * follows the last. It is copied as written, unless it would read differently there. The text is
 * read back, and refused if it passes a limit or anything else in it would change its meaning. */
bool gt_splice(gt_arena *arena, const gt_layout *target, const gt_wanted *wanted, size_t count,
               gt_bytes *spliced, gt_error *error);

/* Adds one entry, or replaces the one with its id, whose comments and unknown keys it takes over.
 */
bool gt_splice_entry(gt_arena *arena, const gt_document *document, const json_t *entry,
                     gt_bytes *spliced, gt_error *error);

#endif
