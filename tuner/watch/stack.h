/* The calling thread's stack, as segment.h spells it. */
#ifndef GT_WATCH_STACK_H
#define GT_WATCH_STACK_H

#include "watch/process.h"

typedef struct gt_stack {
    char *text; /* of GT_MOST_TEXT_BYTES */
    size_t length;
} gt_stack;

/* False if there is no room left. */
bool gt_stack_add(gt_stack *stack, char language, uintptr_t place, const char *path,
                  size_t path_length);

void gt_stack_add_native(gt_stack *stack);

#endif
