/* One call of the program, in terms that both APIs share. */
#ifndef GT_WATCH_CALL_H
#define GT_WATCH_CALL_H

#include "watch/capture/operands.h"
#include "watch/process.h"

/* Bytes in the host's memory: slices of rows. */
typedef struct gt_host_span {
    char *start;
    size_t row_bytes;
    size_t rows;
    size_t row_pitch;
    size_t slices;
    size_t slice_pitch;
} gt_host_span;

static inline gt_host_span gt_linear_span(const void *start, size_t bytes)
{
    return (gt_host_span){(char *)start, bytes, 1, bytes, 1, bytes};
}

/* The room for the answer to a clGet...Info call. */
typedef struct gt_query {
    uint32_t name;
    size_t room;
    void *value;
    size_t *needed;
} gt_query;

/* A row of an API's table fills in what its function has. The rest stays 0. */
typedef struct gt_api_call {
    const struct gt_driver *driver;
    uint32_t function; /* the row's number */
    gt_record_kind kind;
    uint32_t flags;
    int status; /* 0 is success in every API */

    void *context;
    void *queue;
    void *object; /* the real function is given this one, so a fix may put another in its place */
    void *made;   /* where the new object's handle goes */
    size_t offset;
    size_t bytes;
    uint64_t options; /* of a new object */
    uint64_t detail;  /* as in the record */
    const void *host; /* of a plain copy, whose span is then made from it */
    gt_host_span span;
    bool reusable; /* a new object that is told from its like by its size and options alone */

    void *const *waits;
    size_t wait_count;
    void **event;    /* where the command's event goes */
    void *own_event; /* `event` points here if only the library wants one */

    const char *text;
    gt_query query;
    void *more; /* further arguments, for the hooks */
    const gt_call_operands *operands;
    void (*describe)(struct gt_api_call *call); /* fills in what takes more than a copy */
    void (*conclude)(struct gt_api_call *call); /* likewise, once the call has succeeded */

    /* From here on, the library's own. */
    gt_fixes fixes;
    bool answered; /* by a fix, so the real function isn't called */
    bool retried;
    void *given_object; /* `object`, as the program gave it */
    uint64_t ticket;    /* see queues.h */
    void *timer;
    struct gt_build_inputs *build;
    uint32_t caller;
    uint32_t site;
    int64_t start_ns;
    int64_t cpu_start_ns;
} gt_api_call;

static inline bool gt_call_has(const gt_api_call *call, uint32_t flags)
{
    return (call->flags & flags) != 0;
}

/* The new object of a call that has succeeded. */
static inline void *gt_call_made(const gt_api_call *call)
{
    void *handle = NULL;
    if (call->made != NULL && call->status == 0)
        memcpy(&handle, call->made, sizeof handle);
    return handle;
}

static inline void gt_call_answer(gt_api_call *call, int status)
{
    call->status = status;
    call->answered = true;
}

static inline void gt_call_answer_with(gt_api_call *call, void *handle)
{
    memcpy(call->made, &handle, sizeof handle);
    gt_call_answer(call, 0);
}

#endif
