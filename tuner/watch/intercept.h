/* The steps of every watched call. */
#ifndef GT_WATCH_INTERCEPT_H
#define GT_WATCH_INTERCEPT_H

#include "watch/call.h"

/* False for a call that a driver makes for itself, which is left alone. */
bool gt_intercept_begin(gt_api_call *call, const void *caller);

/* Whether the call failed for lack of memory, and the library has given up some that it held. */
bool gt_intercept_again(gt_api_call *call);

void gt_intercept_end(gt_api_call *call);

/* Whether this thread is inside a watched call. */
bool gt_is_intercepting(void);

#define GT_CALLER __builtin_return_address(0)

/* `assignment` makes the real call, and sets `call.status`. */
#define GT_INTERCEPT(call, assignment)                                                             \
    do {                                                                                           \
        const bool watched = gt_intercept_begin(&(call), GT_CALLER);                               \
        for (bool again = !(call).answered; again; again = watched && gt_intercept_again(&(call))) \
            (assignment);                                                                          \
        if (watched)                                                                               \
            gt_intercept_end(&(call));                                                             \
    } while (false)

#endif
