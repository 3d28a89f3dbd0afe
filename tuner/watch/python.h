/* The calling thread's Python frames. They stand still while it is in a call, so they are read
 * without the interpreter's lock, and no object is made or counted. */
#ifndef GT_WATCH_PYTHON_H
#define GT_WATCH_PYTHON_H

#include "watch/stack.h"

/* False if the thread runs no Python, or none whose frames can be read that way. */
bool gt_stack_add_python(gt_stack *stack);

#endif
