/* What is found out about a sample of the calls: their stacks, how much of a copy is a wait for
 * earlier work, whether its pages exist, whether a wait spins, and whether work was held back. */
#ifndef GT_WATCH_SAMPLE_H
#define GT_WATCH_SAMPLE_H

#include "watch/call.h"
#include "watch/stack.h"

/* Before the call's clock starts, right after that, and after it has stopped. */
void gt_sample_choose(gt_api_call *call, int64_t now_ns);
void gt_sample_begin(gt_api_call *call);
void gt_sample_end(gt_api_call *call);

/* Notes the shared objects that are new since the last time, which tell the program's framework. */
void gt_sample_objects(void);

/* Free its text. */
gt_stack gt_sample_stack(const gt_api_call *call);

#endif
