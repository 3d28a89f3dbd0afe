#include "watch/sample.h"

#include <link.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#include "watch/budget.h"
#include "watch/gates.h"
#include "watch/python.h"
#include "watch/ring.h"

enum {
    SITES = 4096,
    PROBED_PAGES = 16,
    FURTHER_PROBES = 8,
};

static gt_budget budget = {.growth = 6, .most_owed_ns = 15000000};
/* Two threads may count the same call, which costs a sample at most. */
static struct {
    _Atomic uint32_t site;
    _Atomic uint32_t seen;
    _Atomic uint32_t due;
    _Atomic uint32_t probes; /* that its next downloads get */
} samplers[SITES];

/* The first command since the thread last waited for all of its work, if it was sampled. */
static GT_THREAD_LOCAL struct {
    const gt_driver *driver;
    void *timer;
    void *begun;
    bool has_submitted;
    const void *last_event;
} first;

/* Only these can be at fault. */
static bool is_worth_sampling(gt_record_kind kind)
{
    static const bool worth[GT_CALL_KIND_COUNT] = {
        [GT_CALL_DISCOVER] = true,  [GT_CALL_BUILD] = true,      [GT_CALL_PROGRAM_QUERY] = true,
        [GT_CALL_ALLOCATE] = true,  [GT_CALL_KERNEL_NEW] = true, [GT_CALL_FREE] = true,
        [GT_CALL_WAIT] = true,      [GT_CALL_POLL] = true,       [GT_CALL_CONTEXT_NEW] = true,
        [GT_CALL_QUEUE_NEW] = true,
    };
    return worth[kind] || gt_kind_is_command(kind);
}

static bool takes(uint32_t site, int64_t now_ns)
{
    __typeof__(*samplers) *entry = &samplers[site % SITES];
    gt_sampler sampler = {0};
    if (atomic_load_explicit(&entry->site, memory_order_relaxed) == site)
        sampler = (gt_sampler){atomic_load_explicit(&entry->seen, memory_order_relaxed),
                               atomic_load_explicit(&entry->due, memory_order_relaxed)};
    const bool taken = gt_sampler_takes(&sampler, &budget, now_ns);
    atomic_store_explicit(&entry->site, site, memory_order_relaxed);
    atomic_store_explicit(&entry->seen, sampler.seen, memory_order_relaxed);
    atomic_store_explicit(&entry->due, sampler.due, memory_order_relaxed);
    return taken;
}

/* Asks about pages in the middle, since an allocator writes at the ends. */
static bool is_untouched(const gt_api_call *call)
{
    const size_t page_bytes = (size_t)getpagesize();
    unsigned char resident[PROBED_PAGES];
    char *middle = call->span.start + call->bytes / 2;
    if (call->bytes / 2 < (PROBED_PAGES + 1) * page_bytes ||
        mincore(middle - (uintptr_t)middle % page_bytes, PROBED_PAGES * page_bytes, resident) != 0)
        return false;
    size_t count = 0;
    for (size_t i = 0; i < PROBED_PAGES; i++)
        count += resident[i] & 1;
    return count < PROBED_PAGES / 2;
}

/* A heap warms up, so one sample says nothing of the next download. While pages are new, asking
 * each time costs little beside their faults. */
static void probe_pages(gt_api_call *call)
{
    _Atomic uint32_t *probes = &samplers[call->site % SITES].probes;
    const uint32_t left = atomic_load_explicit(probes, memory_order_relaxed);
    if (left == 0 && !gt_call_has(call, GT_CALL_SAMPLED))
        return;
    const bool untouched = is_untouched(call);
    call->flags |= untouched ? GT_CALL_UNTOUCHED : 0;
    atomic_store_explicit(probes, untouched ? FURTHER_PROBES : left - (left > 0),
                          memory_order_relaxed);
}

static bool waits(const gt_api_call *call)
{
    return call->kind == GT_CALL_WAIT || gt_call_has(call, GT_CALL_BLOCKING);
}

/* Any of these calls submits the work, or may be the thread's last. */
static void judge_first_command(gt_api_call *call)
{
    const bool submits = waits(call) || call->kind == GT_CALL_FLUSH || call->kind == GT_CALL_POLL ||
                         call->kind == GT_CALL_QUEUE_RELEASE;
    if (first.timer == NULL || !submits)
        return;
    if (waits(call))
        call->flags |=
            first.driver->timer_is_held(first.timer) ? GT_CALL_WAS_HELD : GT_CALL_WAS_STARTED;
    first.driver->timer_free(first.timer);
    first.timer = NULL;
}

/* A command behind others is queued whatever the driver does. */
static void follow_submissions(const gt_api_call *call)
{
    if (call->status != 0)
        return;
    if (waits(call)) {
        first.has_submitted = first.has_submitted && call->queue == NULL && call->wait_count > 0 &&
                              call->waits[call->wait_count - 1] != first.last_event;
    } else if (gt_kind_is_command(call->kind)) {
        first.has_submitted = true;
        first.last_event = call->event != NULL ? *call->event : NULL;
    }
}

void gt_sample_choose(gt_api_call *call, int64_t now_ns)
{
    judge_first_command(call);
    const bool is_first = gt_kind_is_command(call->kind) && !waits(call) && !first.has_submitted;
    if (is_worth_sampling(call->kind) && takes(call->site, now_ns))
        call->flags |= GT_CALL_SAMPLED;
    if (call->kind == GT_CALL_DOWNLOAD && call->span.start != NULL)
        probe_pages(call);
    if (is_first && gt_call_has(call, GT_CALL_SAMPLED) && call->driver->timer_is_held != NULL &&
        call->wait_count == 0 && !gt_is_gated(call->driver))
        first.begun = call->driver->timer_begin(call);
}

void gt_sample_begin(gt_api_call *call)
{
    if (!gt_call_has(call, GT_CALL_SAMPLED))
        return;
    if (call->kind == GT_CALL_WAIT) {
        call->cpu_start_ns = gt_cpu_now_ns();
    } else if (gt_kind_is_command(call->kind) && waits(call) && !gt_is_gated(call->driver) &&
               call->driver->drain(call)) {
        call->flags |= GT_CALL_SPLIT;
        call->detail = (uint64_t)(gt_now_ns() - call->start_ns);
    }
}

void gt_sample_end(gt_api_call *call)
{
    follow_submissions(call);
    if (!gt_call_has(call, GT_CALL_SAMPLED))
        return;
    if (call->kind == GT_CALL_WAIT)
        call->detail = (uint64_t)(gt_cpu_now_ns() - call->cpu_start_ns);
    if (first.begun != NULL && gt_kind_is_command(call->kind)) {
        first.driver = call->driver;
        first.timer = call->driver->timer_end(call, first.begun);
        first.begun = NULL;
    }
}

static int note_if_new(struct dl_phdr_info *object, size_t size, void *context)
{
    static _Atomic size_t noted;
    (void)size;
    size_t *count = context;
    if (++*count > noted) {
        noted = *count;
        gt_ring_put_note((gt_record){.kind = GT_NOTE_OBJECT}, object->dlpi_name);
    }
    return 0;
}

void gt_sample_objects(void)
{
    dl_iterate_phdr(note_if_new, &(size_t){0});
}

gt_stack gt_sample_stack(const gt_api_call *call)
{
    if (!gt_call_has(call, GT_CALL_SAMPLED))
        return (gt_stack){0};
    const int64_t since_ns = gt_cpu_now_ns();
    gt_stack stack = {.text = malloc(GT_MOST_TEXT_BYTES)};
    if (stack.text != NULL && !gt_stack_add_python(&stack))
        gt_stack_add_native(&stack);
    gt_budget_charge(&budget, since_ns);
    return stack;
}
