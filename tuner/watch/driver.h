/* What the library asks of a driver for itself. These calls are not recorded, and act on the queue
 * and context of the program's call. Whatever fails, the program's own call can still be made. */
#ifndef GT_WATCH_DRIVER_H
#define GT_WATCH_DRIVER_H

#include "watch/call.h"

typedef enum gt_progress {
    GT_PROGRESS_RUNNING,
    GT_PROGRESS_DONE,
    GT_PROGRESS_FAILED,
} gt_progress;

/* Memory that the library holds. */
typedef struct gt_held {
    const struct gt_driver *driver;
    void *context;
    void *handle;
    size_t bytes;
    uint64_t options;
    char *host;  /* of pinned memory */
    void *queue; /* of its own, if it needs one */
} gt_held;

/* A command's times, on a clock that is only comparable with itself. */
typedef struct gt_command_times {
    uint64_t clock;
    int64_t start_ns;
    int64_t end_ns;
} gt_command_times;

typedef struct gt_driver {
    gt_api api;
    struct gt_library *library;
    /* Objects are retained and released, and a release doesn't wait for the work that uses one. */
    bool counts_references;
    int invalid_value;
    /* Whether the call itself lacked memory, so that it has done nothing and may be made again. */
    bool (*is_out_of_memory)(const gt_api_call *call);
    void *(*context_of)(const gt_api_call *call);
    size_t (*memory_bytes)(void *context);

    /* Waits for the work that comes before a blocking call, and for nothing else. */
    bool (*drain)(const gt_api_call *call);
    void (*flush)(const gt_api_call *call);
    /* A marker for that work, already submitted, or NULL. A sleepy one is waited for asleep. */
    void *(*mark)(const gt_api_call *call, bool sleepy);
    gt_progress (*poll)(void *marker);
    bool (*await)(void *marker);
    void (*forget)(void *marker);

    /* Whether the plain copy is certain to be accepted, and the program can't tell it from parts.
     */
    bool (*can_divide)(const gt_api_call *call);
    /* Submits a part of the copy, from or to `host` instead. `marker` may be NULL. */
    bool (*copy_part)(const gt_api_call *call, size_t offset, char *host, size_t bytes,
                      void **marker);
    bool (*copy_from_device)(const gt_api_call *call, const gt_held *source);
    /* Waits for those commands, and gives the program its event. */
    bool (*complete)(const gt_api_call *call);

    /* These have the context and the size filled in. They wait for none of the program's work. */
    bool (*pinned_new)(const gt_api_call *call, gt_held *held);
    bool (*device_copy_new)(const gt_api_call *call, const void *data, gt_held *held);
    void (*release)(const gt_held *held);

    /* A timer is begun before a command and ended after it. Either may give NULL. */
    void *(*timer_begin)(gt_api_call *call);
    void *(*timer_end)(gt_api_call *call, void *begun);
    gt_progress (*timer_read)(void *timer, gt_command_times *times);
    /* NULL where the driver submits at once. */
    bool (*timer_is_held)(void *timer);
    void (*timer_free)(void *timer);
} gt_driver;

/* The members that every driver fills in with static functions of the same names. */
#define GT_DRIVER_FUNCTIONS                                                                        \
    .is_out_of_memory = is_out_of_memory, .context_of = context_of, .memory_bytes = memory_bytes,  \
    .drain = drain, .flush = flush, .mark = mark, .poll = poll, .await = await, .forget = forget,  \
    .can_divide = can_divide, .copy_part = copy_part, .copy_from_device = copy_from_device,        \
    .pinned_new = pinned_new, .device_copy_new = device_copy_new, .release = release,              \
    .timer_begin = timer_begin, .timer_end = timer_end, .timer_read = timer_read

#endif
