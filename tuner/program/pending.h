/* The work that the program has submitted and not yet seen to end, and what its waits are for. */
#ifndef GT_PROGRAM_PENDING_H
#define GT_PROGRAM_PENDING_H

#include "program/copies.h"

enum {
    GT_MOST_BUSY_QUEUES = 64
};

typedef struct gt_busy_queue {
    uint64_t key;
    uint32_t process;
    uint64_t last_command; /* its number among all */
    int64_t last_end_ns;   /* of that call */
    bool flushed;
    bool has_kernels; /* or fills, or copies within the device */
    bool has_host_memory;
    bool has_first_launch;
    bool has_copy;
    gt_copy copy; /* the last */
    gt_origin launcher;
    double launches;
    double launching_ns;
    double last_launch_ns;
} gt_busy_queue;

typedef struct gt_pending {
    gt_busy_queue queues[GT_MOST_BUSY_QUEUES];
    size_t queue_count;
    uint64_t commands;
    gt_table events;
    gt_table out_of_order;
    bool host_sees_memory; /* so any wait may be needed */
    bool driver_holds_work;
} gt_pending;

void gt_pending_init(gt_pending *pending, gt_arena *arena);

bool gt_pending_has_work(const gt_pending *pending, uint32_t process);

/* For every call, with its `copy` if it is one. Adds the call's waited time to a use. */
void gt_pending_follow(gt_pending *pending, gt_accounts *accounts, const gt_seen_call *call,
                       const gt_copy *copy);

#endif
