/* One call, on its way through the parts that account for it. */
#ifndef GT_PROGRAM_SEEN_CALL_H
#define GT_PROGRAM_SEEN_CALL_H

#include "program/accounts.h"

/* A wait that nothing has needed yet. */
typedef struct gt_open_wait {
    bool is_open;
    gt_origin origin;
    uint64_t queue; /* 0 if it keeps no order */
    int64_t end_ns;
    double ns;
    double launch_ns;
} gt_open_wait;

typedef struct gt_thread_state {
    uint64_t calls_hash; /* the sum of a hash for each of its commands and waits so far */
    int64_t polled_ns;   /* when its last call ended, if that was a poll in vain; else 0 */
    gt_open_wait wait;
} gt_thread_state;

typedef struct gt_seen_call {
    const gt_record *record;
    gt_origin origin;
    gt_thread_state *thread;
    gt_use use;
    double ns;          /* the part of its time that no other call has been given */
    double waited_ns;   /* the part of that in which it waited for earlier work */
    const char *kernel; /* a launch's; may be NULL */
    bool is_first_launch;
} gt_seen_call;

static inline bool gt_seen_has(const gt_seen_call *call, uint32_t flags)
{
    return (call->record->flags & flags) != 0;
}

static inline gt_amount gt_seen_tally(const gt_seen_call *call)
{
    return (gt_amount){1, call->ns - call->waited_ns, (double)call->record->bytes};
}

/* A handle is only its process's. */
static inline uint64_t gt_handle_key(const gt_record *record, uint64_t handle)
{
    return gt_key(record->process, handle);
}

#endif
