/* OpenCL C and CUDA as words and marks: enough to find signatures without a compiler. */
#ifndef GT_WORKLOAD_DRAFT_TOKEN_H
#define GT_WORKLOAD_DRAFT_TOKEN_H

#include "base/arena.h"

typedef struct gt_tokens {
    const char **items;
    size_t count;
} gt_tokens;

/* Of text that has been preprocessed. Strings and pragmas are left out. */
gt_tokens gt_tokens_split(gt_arena *arena, const char *text);

void gt_tokens_add(gt_arena *arena, gt_tokens *tokens, const char *token);

/* "a, b and c" */
const char *gt_tokens_listed(gt_arena *arena, gt_tokens tokens);

/* "" outside the list, also for an index that has wrapped round from 0. */
const char *gt_token(gt_tokens tokens, size_t at) GT_NEVER_NULL;

/* `choices` are separated by spaces. */
bool gt_word_among(const char *word, const char *choices);
bool gt_token_is(gt_tokens tokens, size_t at, const char *choices);
bool gt_token_is_name(gt_tokens tokens, size_t at);

/* These give `tokens.count` where there is none. The second steps over brackets of every kind. */
size_t gt_tokens_find(gt_tokens tokens, size_t from, const char *choices);
size_t gt_tokens_find_outer(gt_tokens tokens, size_t from, const char *choices);

bool gt_tokens_have(gt_tokens tokens, const char *choices);
gt_tokens gt_tokens_slice(gt_tokens tokens, size_t from, size_t to);

/* What the bracket at `open` encloses. */
gt_tokens gt_tokens_inside(gt_tokens tokens, size_t open);

/* Takes what precedes the next outer `separator` off the front of `rest`. */
gt_tokens gt_tokens_take(gt_tokens *rest, const char *separator);

#endif
