/* Puts one entry into a profile's text. */
#ifndef GT_PROFILE_SPLICE_H
#define GT_PROFILE_SPLICE_H

#include "profile/document.h"

/* The text of a profile that holds this entry alone. */
gt_bytes gt_splice_first(gt_arena *arena, const json_t *workload, const json_t *entry);

/* False if the document's bytes can't be kept as they are: it is not in UTF-8. */
bool gt_splice_check(const gt_document *document, gt_error *error);

/* The document's bytes with the entry in place of the one with its id, or after the last. The text
 * is read back, and refused if anything else in it would change its meaning. */
bool gt_splice_entry(gt_arena *arena, const gt_document *document, const json_t *entry,
                     gt_bytes *spliced, gt_error *error);

#endif
