/* copy_threads: a pageable copy goes in pieces through pinned memory of the library's own. Threads
 * fill or empty one piece while the link carries another. */
#include "watch/fixes/contexts.h"
#include "watch/fixes/copiers.h"
#include "watch/fixes/copies.h"
#include "watch/fixes/fix.h"

enum {
    /* Drivers put smaller copies into the command itself. */
    LEAST_BYTES = 128 << 10,
    /* The link carries this much in about the time that it takes to submit it. */
    LEAST_PIECE_BYTES = 512 << 10,
    MOST_PIECES = 16,
    MOST_CONTEXTS = 8,
};

typedef struct staging {
    const gt_driver *driver; /* NULL in a free entry */
    const void *context;
    gt_shared_memory *memory; /* NULL if the context had none to give */
} staging;

/* Under GT_LOCK_OBJECTS. */
static staging stagings[MOST_CONTEXTS];

static staging *find(const gt_driver *driver, const void *context)
{
    for (staging *at = stagings; at < stagings + MOST_CONTEXTS; at++) {
        if (at->driver == driver && at->context == context)
            return at;
    }
    return NULL;
}

static bool give_up(gt_owner owner)
{
    bool held = false;
    for (staging *at = stagings; at < stagings + MOST_CONTEXTS; at++) {
        gt_lock(GT_LOCK_OBJECTS);
        const staging taken = gt_owner_has(owner, at->driver, at->context) ? *at : (staging){0};
        if (taken.driver != NULL)
            *at = (staging){0};
        gt_unlock(GT_LOCK_OBJECTS);
        gt_shared_memory_let_go(taken.memory);
        held = held || taken.memory != NULL;
    }
    return held;
}

static void add_staging(const gt_api_call *call, const void *context)
{
    gt_shared_memory *memory = gt_shared_memory_new(call, GT_MOST_JOB_BYTES, 0);
    if (memory != NULL && !call->driver->pinned_new(call, &memory->held)) {
        gt_shared_memory_let_go(memory);
        memory = NULL;
    }
    gt_lock(GT_LOCK_OBJECTS);
    staging *entry = gt_context_is_held(call->driver, context) ? find(NULL, NULL) : NULL;
    if (entry != NULL)
        *entry = (staging){call->driver, context, memory};
    gt_unlock(GT_LOCK_OBJECTS);
    if (entry == NULL)
        gt_shared_memory_let_go(memory);
}

/* Only whoever has the copiers gets here, so no two make one for the same context. */
static gt_shared_memory *take_staging(const gt_api_call *call)
{
    const void *context = call->driver->context_of(call);
    gt_lock(GT_LOCK_OBJECTS);
    const bool is_new = find(call->driver, context) == NULL && find(NULL, NULL) != NULL &&
                        gt_context_is_held(call->driver, context);
    gt_unlock(GT_LOCK_OBJECTS);
    if (is_new)
        add_staging(call, context);
    gt_lock(GT_LOCK_OBJECTS);
    const staging *entry = find(call->driver, context);
    gt_shared_memory *memory = entry != NULL ? entry->memory : NULL;
    if (memory != NULL)
        memory->users++;
    gt_unlock(GT_LOCK_OBJECTS);
    return memory;
}

static size_t piece_bytes_of(size_t bytes)
{
    const size_t blocks = (bytes - 1) / ((size_t)MOST_PIECES * GT_BLOCK_BYTES) + 1;
    return blocks * GT_BLOCK_BYTES > LEAST_PIECE_BYTES ? blocks * GT_BLOCK_BYTES
                                                       : LEAST_PIECE_BYTES;
}

static bool upload(const gt_api_call *call, char *pinned, size_t offset, size_t bytes)
{
    const size_t piece_bytes = piece_bytes_of(bytes);
    gt_copiers_begin(pinned, call->span.start + offset, bytes, GT_JOB_COPY_FOR_DEVICE);
    gt_copiers_allow(bytes);
    bool ok = true;
    for (size_t sent = 0; ok && sent < bytes;) {
        const size_t done = gt_copiers_done();
        if (done - sent >= piece_bytes || done == bytes) {
            ok = call->driver->copy_part(call, offset + sent, pinned + sent, done - sent, NULL);
            sent = done;
        } else if (!gt_copiers_help()) {
            (void)gt_copiers_finish();
        }
    }
    (void)gt_copiers_finish();
    return ok;
}

static bool download(const gt_api_call *call, char *pinned, size_t offset, size_t bytes)
{
    const gt_driver *driver = call->driver;
    const size_t piece_bytes = piece_bytes_of(bytes);
    void *markers[MOST_PIECES] = {0};
    bool ok = true;
    for (size_t i = 0, at = 0; ok && at < bytes; i++, at += piece_bytes)
        ok = driver->copy_part(call, offset + at, pinned + at, gt_smaller(bytes - at, piece_bytes),
                               &markers[i]);
    gt_copiers_begin(call->span.start + offset, pinned, bytes, GT_JOB_COPY);
    for (size_t i = 0; i < MOST_PIECES && markers[i] != NULL; i++) {
        /* The others keep at the blocks that have arrived, however far the link is ahead. */
        while (driver->poll(markers[i]) == GT_PROGRESS_RUNNING && gt_copiers_help())
            continue;
        ok = ok && driver->await(markers[i]);
        if (ok)
            gt_copiers_allow(gt_smaller((i + 1) * piece_bytes, bytes));
        driver->forget(markers[i]);
    }
    (void)gt_copiers_finish();
    return ok;
}

/* Each round begins with a wait: for the program's earlier work, or for the round before. */
static bool copy_through(const gt_api_call *call, char *pinned)
{
    const gt_driver *driver = call->driver;
    bool ok = true;
    for (size_t offset = 0; ok && offset < call->bytes; offset += GT_MOST_JOB_BYTES) {
        const size_t bytes = gt_smaller(call->bytes - offset, GT_MOST_JOB_BYTES);
        ok = (offset == 0 || driver->drain(call)) &&
             (call->kind == GT_CALL_UPLOAD ? upload : download)(call, pinned, offset, bytes);
    }
    if (ok && driver->complete(call))
        return true;
    (void)driver->drain(call);
    return false;
}

static void before(gt_api_call *call)
{
    if (!gt_kind_is_copy(call->kind) || call->bytes < LEAST_BYTES ||
        gt_fixes_get(call->fixes, GT_FIX_COPY_THREADS) == 0 || !gt_copy_can_be_replaced(call) ||
        !call->driver->drain(call) || !gt_copiers_take(call->fixes))
        return;
    gt_shared_memory *memory = take_staging(call);
    if (memory != NULL && copy_through(call, memory->held.host)) {
        gt_call_answer(call, 0);
        gt_count_applied(GT_FIX_COPY_THREADS);
    }
    gt_copiers_give_back();
    gt_shared_memory_let_go(memory);
}

const gt_fix_hooks gt_fix_copy_threads = {.before = before, .give_up = give_up};
