/* What the fixes that make a copy in the program's place have in common. */
#ifndef GT_WATCH_FIXES_COPIES_H
#define GT_WATCH_FIXES_COPIES_H

#include "watch/driver.h"

/* Whether it is a plain copy of pageable memory that may be made at once, and waited for. */
bool gt_copy_can_be_replaced(const gt_api_call *call);

/* Memory that stays until its last user lets go, so that it can be given up while in use. */
typedef struct gt_shared_memory {
    gt_held held;
    _Atomic uint32_t users;
    char bytes[]; /* on the host */
} gt_shared_memory;

/* With one user, the context and the size. NULL if memory is short. */
gt_shared_memory *gt_shared_memory_new(const gt_api_call *call, size_t held_bytes,
                                       size_t host_bytes);

/* Accepts NULL. */
void gt_shared_memory_let_go(gt_shared_memory *memory);

#endif
