/* A profile's text, cut into its entries. Private to this folder. */
#ifndef GT_PROFILE_LAYOUT_H
#define GT_PROFILE_LAYOUT_H

#include "profile/comments.h"
#include "profile/document.h"

/* An entry's text runs from the end of the last to the end of its own last line, or of the comments
 * indented below that. In a list in brackets, it runs to the entry's own closing one. */
typedef struct gt_entry_text {
    const char *id;
    const json_t *value;
    const gt_node *node; /* NULL for an entry that is in no file yet */
    size_t start;
    size_t end;
    gt_comments comments;
} gt_entry_text;

typedef struct gt_layout {
    const gt_document *document;
    const char *text;
    const gt_node *list;
    gt_entry_text *entries;
    size_t start; /* of all the entries' text */
    size_t end;
    gt_comments before; /* the comments that are no entry's */
    gt_comments after;
} gt_layout;

gt_layout gt_layout_of(gt_arena *arena, const gt_document *document);

/* NULL if it has no such entry, or is {0}. */
const gt_entry_text *gt_layout_entry(const gt_layout *layout, const char *id);

#endif
