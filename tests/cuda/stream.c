/* The stand-in's streams, events and commands. */
#include <stdlib.h>
#include <string.h>

#include "stand_in.h"

typedef struct command {
    struct command *next;
    gt_cu_status (*run)(const struct command *self);
    char *to;
    const char *from;
    size_t count;
    size_t pitch_bytes;
    size_t value_bytes;
    int32_t value;
    gt_cu_event *event;
} command;

struct gt_cu_stream {
    command *first;
    command *last;
    int number;
    bool blocks; /* it takes turns with the legacy stream */
    bool captures;
    bool capture_is_spoiled;
    command *before_capture; /* its last command then */
    gt_cu_stream *next;
};

struct gt_cu_event {
    unsigned flags;
    gt_cu_stream *stream; /* where it is held back; NULL once it has happened */
    bool asked;
    int64_t tick;
};

/* Under the lock. The device's clock moves a microsecond with each command. */
static int live_streams;
static int64_t ticks;
static gt_cu_stream legacy;
static gt_cu_stream *streams = &legacy;
static _Thread_local gt_cu_stream *threads_own;

static gt_cu_stream *add_stream(bool blocks)
{
    gt_cu_stream *stream = malloc(sizeof *stream);
    if (stream == NULL)
        abort();
    *stream = (gt_cu_stream){.blocks = blocks, .next = streams};
    return streams = stream;
}

static gt_cu_stream *named(gt_cu_stream *stream)
{
    if (stream == THREAD_STREAM && threads_own == NULL)
        threads_own = add_stream(true);
    return stream == THREAD_STREAM ? threads_own : (uintptr_t)stream < 2 ? &legacy : stream;
}

/* Runs the stream up to the event's last record, or all of it for NULL. */
static gt_cu_status drain(gt_cu_stream *stream, const gt_cu_event *until)
{
    if (stream->captures) {
        stream->capture_is_spoiled = true;
        return CAPTURE_UNSUPPORTED;
    }
    const command *last = until == NULL ? stream->last : NULL;
    for (const command *at = stream->first; at != NULL && until != NULL; at = at->next)
        last = at->event == until ? at : last;
    gt_cu_status status = GT_CU_SUCCESS;
    for (bool more = last != NULL; more && stream->first != NULL;) {
        command *head = stream->first;
        more = head != last;
        ticks++;
        if (head->event != NULL)
            *head->event = (gt_cu_event){.flags = head->event->flags, .tick = ticks};
        else if (status == GT_CU_SUCCESS)
            status = head->run(head);
        stream->first = head->next;
        free(head);
    }
    if (stream->first == NULL)
        stream->last = NULL;
    return status;
}

/* Those that `stream` has to wait for; all, if it is NULL. */
static gt_cu_status drain_others(const gt_cu_stream *stream)
{
    gt_cu_status status = GT_CU_SUCCESS;
    for (gt_cu_stream *other = streams; other != NULL && status == GT_CU_SUCCESS;
         other = other->next) {
        if (stream == NULL || (stream == &legacy && other->blocks) ||
            (stream->blocks && other == &legacy))
            status = drain(other, NULL);
    }
    return status;
}

gt_cu_status drain_all(void)
{
    return drain_others(NULL);
}

/* `status` is what the call has come to so far. */
static gt_cu_status enqueue(gt_cu_status status, gt_cu_stream *stream, command wanted)
{
    stream = named(stream);
    if (status == GT_CU_SUCCESS)
        status = drain_others(stream);
    if (status != GT_CU_SUCCESS)
        return status;
    command *added = malloc(sizeof *added);
    if (added == NULL)
        return GT_CU_OUT_OF_MEMORY;
    *added = wanted;
    *(stream->last != NULL ? &stream->last->next : &stream->first) = added;
    stream->last = added;
    return GT_CU_SUCCESS;
}

gt_cu_status cuStreamCreate(gt_cu_stream **stream, unsigned flags)
{
    const gt_cu_status status = enter();
    if (status != GT_CU_SUCCESS)
        return leave(status);
    *stream = add_stream(flags != GT_CU_STREAM_NON_BLOCKING);
    (*stream)->number = ++live_streams;
    note("stream %s", flags == GT_CU_STREAM_NON_BLOCKING ? "non-blocking" : "blocking");
    return leave(GT_CU_SUCCESS);
}

gt_cu_status cuStreamSynchronize(gt_cu_stream *stream)
{
    gt_cu_status status = enter();
    if (status == GT_CU_SUCCESS && named(stream) == &legacy)
        status = drain_others(&legacy);
    return leave(status != GT_CU_SUCCESS ? status : drain(named(stream), NULL));
}

gt_cu_status cuStreamQuery(gt_cu_stream *stream)
{
    return cuStreamSynchronize(stream);
}

gt_cu_status cuCtxSynchronize(void)
{
    const gt_cu_status status = enter();
    return leave(status != GT_CU_SUCCESS ? status : drain_all());
}

static gt_cu_status run_copy(const command *self)
{
    memcpy(self->to, self->from, self->count);
    return GT_CU_SUCCESS;
}

gt_cu_status cuStreamBeginCapture_v2(gt_cu_stream *stream, unsigned mode)
{
    (void)mode;
    const gt_cu_status status = enter();
    stream = named(stream);
    stream->captures = true;
    stream->capture_is_spoiled = false;
    stream->before_capture = stream->last;
    return leave(status);
}

gt_cu_status cuStreamIsCapturing(gt_cu_stream *stream, unsigned *state)
{
    const gt_cu_status status = enter();
    *state = named(stream)->captures;
    return leave(status);
}

/* A graph is a list of commands. */
gt_cu_status cuStreamEndCapture(gt_cu_stream *stream, command **graph)
{
    const gt_cu_status status = enter();
    stream = named(stream);
    stream->captures = false;
    stream->last = stream->before_capture;
    command **link = stream->last != NULL ? &stream->last->next : &stream->first;
    *graph = *link;
    *link = NULL;
    return leave(stream->capture_is_spoiled ? CAPTURE_INVALIDATED : status);
}

gt_cu_status cuGraphInstantiateWithFlags(command **made, command *graph, unsigned long long flags)
{
    for (*made = NULL; graph != NULL; graph = graph->next, made = &(*made)->next) {
        if ((*made = malloc(sizeof **made)) == NULL)
            abort();
        **made = *graph;
    }
    return flags == 0 ? GT_CU_SUCCESS : GT_CU_INVALID_VALUE;
}

gt_cu_status cuGraphLaunch(const command *graph, gt_cu_stream *stream)
{
    gt_cu_status status = enter();
    size_t copies = 0;
    for (const command *at = graph; at != NULL; at = at->next)
        copies += at->run == run_copy;
    note("graph with %zu copies", copies);
    for (; graph != NULL; graph = graph->next) {
        command copy = *graph;
        copy.next = NULL;
        status = enqueue(status, stream, copy);
    }
    return leave(status);
}

gt_cu_status cuGraphDestroy(command *graph)
{
    for (command *next = NULL; graph != NULL; graph = next) {
        next = graph->next;
        free(graph);
    }
    return GT_CU_SUCCESS;
}

gt_cu_status cuGraphExecDestroy(command *launchable)
{
    return cuGraphDestroy(launchable);
}

gt_cu_status cuStreamDestroy_v2(gt_cu_stream *stream)
{
    const gt_cu_status status = enter();
    while (stream->first != NULL) {
        command *head = stream->first;
        if (head->event != NULL)
            head->event->stream = NULL;
        stream->first = head->next;
        free(head);
    }
    gt_cu_stream **link = &streams;
    while (*link != stream)
        link = &(*link)->next;
    *link = stream->next;
    free(stream);
    live_streams--;
    return leave(status);
}

gt_cu_status cuEventCreate(gt_cu_event **event, unsigned flags)
{
    const gt_cu_status status = enter();
    if (status != GT_CU_SUCCESS || (*event = calloc(1, sizeof **event)) == NULL)
        return leave(status != GT_CU_SUCCESS ? status : GT_CU_OUT_OF_MEMORY);
    (*event)->flags = flags;
    return leave(GT_CU_SUCCESS);
}

static gt_cu_status run_nothing(const command *self)
{
    (void)self;
    return GT_CU_SUCCESS;
}

gt_cu_status cuEventDestroy_v2(gt_cu_event *event)
{
    const gt_cu_status status = enter();
    for (command *at = event->stream != NULL ? event->stream->first : NULL; at; at = at->next) {
        if (at->event == event)
            *at = (command){.next = at->next, .run = run_nothing};
    }
    free(event);
    return leave(status);
}

gt_cu_status cuEventRecord(gt_cu_event *event, gt_cu_stream *stream)
{
    const gt_cu_status status = enqueue(enter(), stream, (command){.event = event});
    if (status == GT_CU_SUCCESS)
        *event = (gt_cu_event){.flags = event->flags, .stream = named(stream)};
    return leave(status);
}

/* Never ready when first asked. */
gt_cu_status cuEventQuery(gt_cu_event *event)
{
    const gt_cu_status status = enter();
    note("query");
    if (status != GT_CU_SUCCESS || event->stream == NULL)
        return leave(status);
    const bool asked = event->asked;
    event->asked = true;
    return leave(asked ? drain(event->stream, event) : GT_CU_NOT_READY);
}

gt_cu_status cuEventSynchronize(gt_cu_event *event)
{
    const gt_cu_status status = enter();
    note("wait %s", event->flags & GT_CU_EVENT_BLOCKING_SYNC ? "sleeping" : "spinning");
    return leave(status != GT_CU_SUCCESS || event->stream == NULL ? status
                                                                  : drain(event->stream, event));
}

gt_cu_status cuEventElapsedTime(float *ms, gt_cu_event *start, gt_cu_event *end)
{
    const gt_cu_status status = enter();
    if ((start->flags | end->flags) & GT_CU_EVENT_DISABLE_TIMING)
        return leave(INVALID_HANDLE);
    *ms = (float)(end->tick - start->tick) / 1000;
    return leave(start->tick == 0 || end->tick == 0 ? GT_CU_NOT_READY : status);
}

/* As in the real driver, the call itself waits for a copy to or from pageable memory. */
/* NOLINTNEXTLINE(readability-non-const-parameter): it is written through later */
static gt_cu_status copy(gt_cu_status status, char *to, const char *from, size_t bytes,
                         bool pageable, gt_cu_stream *stream)
{
    if (to == NULL || from == NULL)
        return GT_CU_INVALID_VALUE;
    status =
        enqueue(status, stream, (command){.run = run_copy, .to = to, .from = from, .count = bytes});
    return status == GT_CU_SUCCESS && pageable ? drain(named(stream), NULL) : status;
}

gt_cu_status cuMemcpyHtoDAsync_v2(gt_cu_address to, const void *from, size_t bytes,
                                  gt_cu_stream *stream)
{
    const gt_cu_status status = enter();
    note("%zu bytes: upload %s", bytes, is_pinned(from) ? "pinned" : "pageable");
    return leave(copy(status, reach(to, bytes), from, bytes, !is_pinned(from), stream));
}

gt_cu_status cuMemcpyDtoHAsync_v2(void *to, gt_cu_address from, size_t bytes, gt_cu_stream *stream)
{
    const gt_cu_status status = enter();
    note("%zu bytes: download %s", bytes, is_pinned(to) ? "pinned" : "pageable");
    return leave(copy(status, to, reach(from, bytes), bytes, !is_pinned(to), stream));
}

static char *anywhere(gt_cu_address address, size_t bytes)
{
    /* NOLINTNEXTLINE(performance-no-int-to-ptr): this call takes host pointers as addresses */
    return address & DEVICE_TAG ? reach(address, bytes) : (char *)address;
}

gt_cu_status cuMemcpyAsync(gt_cu_address to, gt_cu_address from, size_t bytes, gt_cu_stream *stream)
{
    const gt_cu_status status = enter();
    const bool pageable = reach(to, bytes) == NULL || reach(from, bytes) == NULL;
    return leave(copy(status, anywhere(to, bytes), anywhere(from, bytes), bytes, pageable, stream));
}

gt_cu_status cuMemcpyDtoDAsync_v2(gt_cu_address to, gt_cu_address from, size_t bytes,
                                  gt_cu_stream *stream)
{
    return cuMemcpyAsync(to, from, bytes, stream);
}

static gt_cu_status run_set(const command *self)
{
    for (size_t i = 0; i < self->count; i++)
        memcpy(self->to + i * self->pitch_bytes, &self->value, self->value_bytes);
    return GT_CU_SUCCESS;
}

static gt_cu_status set(gt_cu_address to, uint32_t value, size_t value_bytes, size_t pitch_bytes,
                        size_t count, gt_cu_stream *stream)
{
    const gt_cu_status status = enter();
    const command wanted = {.run = run_set,
                            .to = reach(to, (count - 1) * pitch_bytes + value_bytes),
                            .count = count,
                            .pitch_bytes = pitch_bytes,
                            .value_bytes = value_bytes,
                            .value = (int32_t)value};
    return leave(wanted.to == NULL || to % value_bytes != 0 ? GT_CU_INVALID_VALUE
                                                            : enqueue(status, stream, wanted));
}

gt_cu_status cuMemsetD8Async(gt_cu_address to, uint8_t value, size_t count, gt_cu_stream *stream)
{
    return set(to, value, 1, 1, count, stream);
}

gt_cu_status cuMemsetD16Async(gt_cu_address to, uint16_t value, size_t count, gt_cu_stream *stream)
{
    return set(to, value, 2, 2, count, stream);
}

gt_cu_status cuMemsetD32Async(gt_cu_address to, uint32_t value, size_t count, gt_cu_stream *stream)
{
    return set(to, value, 4, 4, count, stream);
}

gt_cu_status cuMemsetD2D32Async(gt_cu_address to, size_t pitch_bytes, uint32_t value, size_t width,
                                size_t height, gt_cu_stream *stream)
{
    return width == 1 ? set(to, value, 4, pitch_bytes, height, stream) : GT_CU_INVALID_VALUE;
}

static gt_cu_status run_blend(const command *self)
{
    if (self->value < 0 || self->to == NULL || self->from == NULL) {
        note("trap");
        poison_context();
        return LAUNCH_FAILED;
    }
    for (size_t i = 0; i < self->count; i++) {
        float x = ((const float *)self->from)[i];
        for (int32_t round = 0; round < self->value; round++)
            x = x * 0.999F + 0.5F;
        ((float *)self->to)[i] = x;
    }
    return GT_CU_SUCCESS;
}

static const char *place(gt_cu_address address)
{
    return address & DEVICE_TAG ? "device" : "host";
}

gt_cu_status cuLaunchKernel(gt_cu_function *function, unsigned grid_x, unsigned grid_y,
                            unsigned grid_z, unsigned block_x, unsigned block_y, unsigned block_z,
                            unsigned shared_bytes, gt_cu_stream *stream, void **arguments,
                            void **extra)
{
    const gt_cu_status status = enter();
    if ((uint64_t)block_x * block_y * block_z > MOST_THREADS || extra != NULL ||
        shared_bytes > (unsigned)function->shared_bytes)
        return leave(GT_CU_INVALID_VALUE);
    note("launch %ux%ux%u of %ux%ux%u shared %u", grid_x, grid_y, grid_z, block_x, block_y, block_z,
         shared_bytes);
    note("launch on stream %d", named(stream)->number);
    if (!function->is_blend)
        return leave(enqueue(status, stream, (command){.run = run_nothing}));
    const gt_cu_address from = *(const gt_cu_address *)arguments[0];
    const gt_cu_address to = *(const gt_cu_address *)arguments[1];
    const size_t count = (size_t)grid_x * block_x;
    note("%zu bytes: blend %s to %s", count * sizeof(float), place(from), place(to));
    return leave(enqueue(status, stream,
                         (command){.run = run_blend,
                                   .to = reach(to, count * sizeof(float)),
                                   .from = reach(from, count * sizeof(float)),
                                   .count = count,
                                   .value = *(const int32_t *)arguments[2]}));
}
