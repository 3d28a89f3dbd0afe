/* skip_repeats: bytes that are uploaded again and again are kept twice, on the host and on the
 * device. An upload that equals the one in every byte is served from the other.
 *
 * The program never sees that memory, so it doesn't matter what its kernels write. */
#include "watch/fixes/contexts.h"
#include "watch/fixes/copiers.h"
#include "watch/fixes/copies.h"
#include "watch/fixes/fix.h"
#include "watch/hash.h"

enum {
    /* Less than this crosses the link in the time that any command takes. */
    LEAST_BYTES = 64 << 10,
    MOST_KEPT_BYTES = 256 << 20,
    KEPT_PART = 16, /* of the device's memory, at most */
    CANDIDATES = 32,
    BACKOFF = 16,
    MOST_BACKOFF = 1 << 24,
};

/* The fingerprint only finds a candidate. */
typedef struct candidate {
    const gt_driver *driver; /* NULL in a free entry */
    const void *context;
    size_t bytes;
    uint64_t fingerprint;
    gt_shared_memory *copy; /* or NULL */
    uint32_t sightings;
    uint32_t copy_at; /* the sighting at which to make a copy */
    uint64_t used;
} candidate;

/* Under GT_LOCK_OBJECTS. */
static candidate candidates[CANDIDATES];
static size_t kept_bytes;
static uint64_t uploads;

static gt_shared_memory *take_copy(candidate *entry)
{
    gt_shared_memory *copy = entry->copy;
    kept_bytes -= copy != NULL ? entry->bytes : 0;
    entry->copy = NULL;
    return copy;
}

static bool give_up(gt_owner owner)
{
    bool held = false;
    for (candidate *at = candidates; at < candidates + CANDIDATES; at++) {
        gt_lock(GT_LOCK_OBJECTS);
        const bool goes = gt_owner_has(owner, at->driver, at->context);
        gt_shared_memory *copy = goes ? take_copy(at) : NULL;
        if (goes)
            *at = (candidate){0};
        gt_unlock(GT_LOCK_OBJECTS);
        gt_shared_memory_let_go(copy);
        held = held || copy != NULL;
    }
    return held;
}

static size_t device_bytes(gt_owner owner)
{
    size_t bytes = 0;
    for (const candidate *at = candidates; at < candidates + CANDIDATES; at++)
        bytes += at->copy != NULL && gt_owner_has(owner, at->driver, at->context) ? at->bytes : 0;
    return bytes;
}

static candidate *find(const candidate *like)
{
    for (candidate *at = candidates; at < candidates + CANDIDATES; at++) {
        if (at->fingerprint == like->fingerprint && at->bytes == like->bytes &&
            at->driver == like->driver && at->context == like->context)
            return at;
    }
    return NULL;
}

/* Returns the candidate as it now is. Its copy has one more user. */
static candidate sight(const candidate *like)
{
    gt_shared_memory *evicted = NULL;
    gt_lock(GT_LOCK_OBJECTS);
    candidate *entry = find(like);
    if (entry == NULL) {
        entry = candidates;
        for (candidate *at = candidates; at < candidates + CANDIDATES; at++)
            entry = at->used < entry->used ? at : entry;
        evicted = take_copy(entry);
        *entry = *like;
    }
    entry->used = ++uploads;
    entry->sightings++;
    if (entry->copy != NULL)
        entry->copy->users++;
    const candidate sighted = *entry;
    gt_unlock(GT_LOCK_OBJECTS);
    gt_shared_memory_let_go(evicted);
    return sighted;
}

/* Bytes that only look the same get ever fewer tries. */
static void replace_copy(const candidate *like, gt_shared_memory *copy, size_t room_bytes)
{
    gt_lock(GT_LOCK_OBJECTS);
    candidate *entry = find(like);
    gt_shared_memory *old = entry != NULL ? take_copy(entry) : NULL;
    if (entry != NULL && copy != NULL && kept_bytes + like->bytes <= room_bytes &&
        gt_context_is_held(like->driver, like->context)) {
        entry->copy = copy;
        kept_bytes += like->bytes;
        copy = NULL;
    } else if (entry != NULL) {
        entry->copy_at = (uint32_t)gt_smaller((size_t)entry->copy_at * BACKOFF, MOST_BACKOFF);
        entry->sightings = 0;
    }
    gt_unlock(GT_LOCK_OBJECTS);
    gt_shared_memory_let_go(old);
    gt_shared_memory_let_go(copy);
}

static void make_copy(const gt_api_call *call, const candidate *like)
{
    const gt_driver *driver = call->driver;
    const size_t room_bytes =
        gt_smaller(MOST_KEPT_BYTES, driver->memory_bytes(driver->context_of(call)) / KEPT_PART);
    gt_shared_memory *copy =
        call->bytes <= room_bytes ? gt_shared_memory_new(call, call->bytes, call->bytes) : NULL;
    if (copy != NULL &&
        !driver->device_copy_new(call, memcpy(copy->bytes, call->host, call->bytes), &copy->held)) {
        gt_shared_memory_let_go(copy);
        copy = NULL;
    }
    replace_copy(like, copy, room_bytes);
}

static bool equals(const gt_api_call *call, gt_shared_memory *copy)
{
    if (!gt_copiers_take(call->fixes))
        return memcmp(copy->bytes, call->host, call->bytes) == 0;
    bool equal = true;
    for (size_t offset = 0; equal && offset < call->bytes; offset += GT_MOST_JOB_BYTES) {
        const size_t bytes = gt_smaller(call->bytes - offset, GT_MOST_JOB_BYTES);
        gt_copiers_begin(copy->bytes + offset, call->span.start + offset, bytes, GT_JOB_COMPARE);
        gt_copiers_allow(bytes);
        equal = gt_copiers_finish();
    }
    gt_copiers_give_back();
    return equal;
}

/* The device copies while the host compares. If the bytes differ, the upload itself follows and
 * overwrites them all, and until it has ended nothing may rely on what they are. */
static void serve(gt_api_call *call, const candidate *sighted)
{
    const gt_driver *driver = call->driver;
    if (!driver->copy_from_device(call, &sighted->copy->held))
        return;
    driver->flush(call);
    const bool equal = equals(call, sighted->copy);
    if (equal && driver->complete(call)) {
        gt_call_answer(call, 0);
        gt_count_applied(GT_FIX_SKIP_REPEATS);
        return;
    }
    (void)driver->drain(call);
    if (!equal)
        replace_copy(sighted, NULL, 0);
}

static void before(gt_api_call *call)
{
    const gt_driver *driver = call->driver;
    if (call->kind != GT_CALL_UPLOAD || call->bytes < LEAST_BYTES ||
        gt_fixes_get(call->fixes, GT_FIX_SKIP_REPEATS) == 0 || !gt_copy_can_be_replaced(call) ||
        !driver->drain(call))
        return;
    const candidate sighted = sight(&(candidate){driver, driver->context_of(call), call->bytes,
                                                 gt_span_fingerprint(&call->span), .copy_at = 2});
    if (sighted.copy != NULL)
        serve(call, &sighted);
    else if (sighted.sightings >= sighted.copy_at)
        make_copy(call, &sighted);
    gt_shared_memory_let_go(sighted.copy);
}

const gt_fix_hooks gt_fix_skip_repeats = {
    .before = before, .give_up = give_up, .device_bytes = device_bytes};
