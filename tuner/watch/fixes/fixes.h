/* Passes a call through the armed fixes. */
#ifndef GT_WATCH_FIXES_FIXES_H
#define GT_WATCH_FIXES_FIXES_H

#include "watch/call.h"

void gt_fixes_before(gt_api_call *call);
void gt_fixes_after(gt_api_call *call);

/* Whether they held any. */
bool gt_fixes_give_up_memory(void);

#endif
