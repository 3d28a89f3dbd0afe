/* Moves an entry from one profile's text to another's, with its comments. */
#ifndef GT_PROFILE_TRANSPLANT_H
#define GT_PROFILE_TRANSPLANT_H

#include "profile/document.h"

/* Entry `index` of `from` replaces the one with its id in `into`, or follows the last. It is copied
 * as written if it reads the same there. Otherwise it is written out afresh, and the comments in it
 * go above it, as do those before it and, for the last entry, those after. */
bool gt_transplant_entry(gt_arena *arena, gt_document *into, const gt_document *from, size_t index,
                         gt_error *error);

/* Puts `text` in place of those bytes, if the result reads as `meant`. */
bool gt_document_edit(gt_arena *arena, gt_document *document, size_t start, size_t end,
                      const char *text, const json_t *meant);

#endif
