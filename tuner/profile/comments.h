/* Users' comments in a profile, each with the key that it is about. */
#ifndef GT_PROFILE_COMMENTS_H
#define GT_PROFILE_COMMENTS_H

#include "base/text.h"
#include "base/yaml.h"

typedef struct gt_comment {
    const char *text; /* from its '#' */
    size_t offset;
    /* The keys that lead to it within its entry; NULL above the entry, and "" below. */
    const char *path;
    bool beside; /* it ends a line, and has none of its own */
} gt_comment;

typedef struct gt_comments {
    gt_comment *items;
    size_t count;
} gt_comments;

/* All of a document's, in their order, with no paths yet. */
gt_comments gt_comments_find(gt_arena *arena, const gt_node *tree);

/* Gives their paths to comments that stand above, in or below `entry`. */
void gt_comments_attach(gt_arena *arena, const gt_node *entry, gt_comments *comments);

/* An entry's text, which starts in the first column, with each comment at its key, or at the
 * nearest that is there. Those that belong before its first line are added to `above`. */
const char *gt_comments_insert(gt_arena *arena, const char *entry, gt_comments comments,
                               gt_comments *above);

/* Comments are compared by their text, and one of `b` stands for one of `a`. */
gt_comments gt_comments_minus(gt_arena *arena, gt_comments a, gt_comments b);
/* `a`, and then those of `b` that it lacks. */
gt_comments gt_comments_union(gt_arena *arena, gt_comments a, gt_comments b);
bool gt_comments_equal(gt_comments a, gt_comments b);

#endif
