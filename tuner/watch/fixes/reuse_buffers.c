/* reuse_buffers: freed memory is kept for the next allocation of the same size and options.
 *
 * It is handed out only once all work that might use it is known to be done. Where the real call
 * waits for the device, so does this. */
#include "watch/fixes/contexts.h"
#include "watch/fixes/fix.h"
#include "watch/fixes/queues.h"
#include "watch/gates.h"
#include "watch/handles.h"

enum {
    MOST_KEPT = 128,
    KEPT_PART = 8,    /* of the device's memory, at most */
    CROWDED_PART = 2, /* once this much of it is in use, nothing is kept */
};
static const size_t most_kept_bytes = (size_t)1 << 30;

typedef struct buffer {
    gt_held held;
    size_t device_bytes;
    uint64_t first_ticket; /* its commands come after this one, */
    uint64_t last_ticket;  /* and, once it is kept, up to this */
} buffer;

typedef struct live_buffer {
    gt_handle handle;
    buffer buffer;
    size_t references;
    size_t mappings;
    bool reusable;
} live_buffer;

/* Under GT_LOCK_OBJECTS. */
static gt_handles live[GT_API_COUNT];
static size_t live_bytes[GT_API_COUNT];
static buffer kept[MOST_KEPT]; /* the oldest first */
static size_t kept_count;
static size_t kept_bytes;

static buffer take_kept(size_t index)
{
    const buffer taken = kept[index];
    memmove(&kept[index], &kept[index + 1], (--kept_count - index) * sizeof *kept);
    kept_bytes -= taken.held.bytes;
    return taken;
}

static bool release_oldest(gt_owner owner)
{
    buffer oldest = {0};
    gt_lock(GT_LOCK_OBJECTS);
    for (size_t i = 0; i < kept_count && oldest.held.driver == NULL; i++) {
        if (gt_owner_has(owner, kept[i].held.driver, kept[i].held.context))
            oldest = take_kept(i);
    }
    gt_unlock(GT_LOCK_OBJECTS);
    if (oldest.held.driver != NULL)
        oldest.held.driver->release(&oldest.held);
    return oldest.held.driver != NULL;
}

static bool give_up(gt_owner owner)
{
    bool held = false;
    while (release_oldest(owner))
        held = true;
    return held;
}

/* Only CUDA can be asked, where memory that has options is the host's. */
static size_t device_bytes(gt_owner owner)
{
    size_t bytes = 0;
    for (const buffer *at = kept; at < kept + kept_count; at++) {
        if (gt_owner_has(owner, at->held.driver, at->held.context) && at->held.options == 0)
            bytes += at->held.bytes;
    }
    return bytes;
}

static void forget_live(gt_api api, const void *handle)
{
    const live_buffer *known = gt_handles_find(&live[api], handle);
    live_bytes[api] -= known != NULL ? known->buffer.held.bytes : 0;
    gt_handles_remove(&live[api], handle);
}

static void add_live(const gt_api_call *call, buffer made)
{
    const gt_api api = call->driver->api;
    forget_live(api, made.held.handle);
    live_buffer *entry = gt_handles_add(&live[api], made.held.handle, sizeof *entry);
    if (entry == NULL)
        return;
    entry->buffer = made;
    entry->buffer.first_ticket = call->ticket;
    entry->references = 1;
    entry->reusable = call->reusable;
    live_bytes[api] += made.held.bytes;
}

static bool is_on(const gt_api_call *call)
{
    return call->reusable && gt_fixes_get(call->fixes, GT_FIX_REUSE_BUFFERS) != 0 &&
           !gt_has_unseen_work(call->driver) &&
           (call->driver->counts_references || !gt_is_gated(call->driver));
}

static bool suits(const buffer *candidate, const gt_api_call *call, const void *context)
{
    const gt_held *held = &candidate->held;
    return held->bytes == call->bytes && held->options == call->options &&
           held->driver == call->driver && held->context == context &&
           (!call->driver->counts_references ||
            gt_queues_have_done(context, candidate->first_ticket, candidate->last_ticket));
}

static void allocate(gt_api_call *call)
{
    const void *context = call->driver->context_of(call);
    gt_lock(GT_LOCK_OBJECTS);
    for (size_t i = kept_count; i-- > 0 && !call->answered;) {
        if (!suits(&kept[i], call, context))
            continue;
        const buffer reused = take_kept(i);
        add_live(call, reused);
        gt_call_answer_with(call, reused.held.handle);
        gt_count_applied(GT_FIX_REUSE_BUFFERS);
    }
    gt_unlock(GT_LOCK_OBJECTS);
}

static size_t room_for(const buffer *freed)
{
    const size_t crowded_bytes = freed->device_bytes / CROWDED_PART;
    const size_t used_bytes = live_bytes[freed->held.driver->api];
    return gt_smaller(gt_smaller(most_kept_bytes, freed->device_bytes / KEPT_PART),
                      crowded_bytes - gt_smaller(crowded_bytes, used_bytes));
}

/* Counts a release. If it is the last, and the memory may be kept, that is returned. */
static buffer release_live(const gt_api_call *call)
{
    const gt_api api = call->driver->api;
    live_buffer *known = gt_handles_find(&live[api], call->object);
    if (known == NULL || --known->references > 0)
        return (buffer){0};
    /* CUDA has one call to free the host's memory and one for the device's. */
    const bool by_right_call = call->driver->counts_references ||
                               (known->buffer.held.options != 0) == (call->options != 0);
    buffer freed =
        known->reusable && known->mappings == 0 && by_right_call ? known->buffer : (buffer){0};
    freed.last_ticket = call->ticket;
    forget_live(api, call->object);
    return freed.held.driver != NULL && freed.held.bytes <= room_for(&freed) ? freed : (buffer){0};
}

static bool is_kept(const void *handle)
{
    for (size_t i = 0; i < kept_count; i++) {
        if (kept[i].held.handle == handle)
            return true;
    }
    return false;
}

static bool keep(const buffer *freed)
{
    for (;;) {
        gt_lock(GT_LOCK_OBJECTS);
        const bool is_held = gt_context_is_held(freed->held.driver, freed->held.context);
        const bool fits =
            kept_count < MOST_KEPT && kept_bytes + freed->held.bytes <= room_for(freed);
        if (is_held && fits) {
            kept[kept_count++] = *freed;
            kept_bytes += freed->held.bytes;
        }
        gt_unlock(GT_LOCK_OBJECTS);
        if (!is_held || fits || !release_oldest((gt_owner){.driver = freed->held.driver}))
            return is_held && fits;
    }
}

static void free_memory(gt_api_call *call)
{
    const gt_driver *driver = call->driver;
    gt_lock(GT_LOCK_OBJECTS);
    const bool is_second_free = is_kept(call->object);
    const buffer freed = release_live(call);
    gt_unlock(GT_LOCK_OBJECTS);
    if (is_second_free) {
        gt_call_answer(call, driver->invalid_value);
        return;
    }
    if (freed.held.driver == NULL || !is_on(call))
        return;
    const bool has_waited = driver->counts_references ||
                            (driver->context_of(call) == freed.held.context && driver->drain(call));
    if (has_waited && keep(&freed))
        gt_call_answer(call, 0);
}

static void before(gt_api_call *call)
{
    if (call->kind == GT_CALL_ALLOCATE && call->made != NULL && is_on(call)) {
        allocate(call);
    } else if (call->kind == GT_CALL_FREE) {
        free_memory(call);
    } else if (call->kind == GT_CALL_CONTEXT_END) {
        gt_lock(GT_LOCK_OBJECTS);
        gt_handles_clear(&live[call->driver->api]);
        live_bytes[call->driver->api] = 0;
        gt_unlock(GT_LOCK_OBJECTS);
    }
}

/* Some drivers find the memory only at its first use, and can't say then that there is none. */
static void follow_allocation(const gt_api_call *call)
{
    const gt_driver *driver = call->driver;
    void *context = driver->context_of(call);
    const buffer made = {
        {driver, context, gt_call_made(call), call->bytes, .options = call->options},
        .device_bytes = driver->memory_bytes(context)};
    gt_lock(GT_LOCK_OBJECTS);
    add_live(call, made);
    const bool is_crowded = kept_bytes > room_for(&made);
    gt_unlock(GT_LOCK_OBJECTS);
    if (is_crowded && driver->counts_references)
        (void)give_up((gt_owner){.driver = driver});
}

static void follow_use(const gt_api_call *call, live_buffer *known)
{
    known->references += call->kind == GT_CALL_MEMORY_RETAIN;
    known->mappings += call->kind == GT_CALL_MAP;
    known->mappings -= call->kind == GT_CALL_UNMAP && known->mappings > 0;
    known->reusable =
        known->reusable && call->kind != GT_CALL_MEMORY_SHARE && call->kind != GT_CALL_ALLOCATE;
}

static void after(gt_api_call *call)
{
    if (call->status != 0 || call->answered)
        return;
    if (call->kind == GT_CALL_ALLOCATE && call->made != NULL)
        follow_allocation(call);
    /* An allocation's object is the buffer that it is a view of. */
    if (call->kind != GT_CALL_MEMORY_RETAIN && call->kind != GT_CALL_MEMORY_SHARE &&
        call->kind != GT_CALL_MAP && call->kind != GT_CALL_UNMAP && call->kind != GT_CALL_ALLOCATE)
        return;
    gt_lock(GT_LOCK_OBJECTS);
    live_buffer *known = gt_handles_find(&live[call->driver->api], call->object);
    if (known != NULL)
        follow_use(call, known);
    gt_unlock(GT_LOCK_OBJECTS);
}

const gt_fix_hooks gt_fix_reuse_buffers = {
    .before = before, .after = after, .give_up = give_up, .device_bytes = device_bytes};
