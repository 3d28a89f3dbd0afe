#include "program/loop.h"

#include <math.h>

#include "base/clock.h"

enum {
    MARKERS = 2048
};
/* Of the time, or the iterations, that the most lasting marker covers. */
static const double least_cover = 0.8;

typedef struct marker {
    uint64_t key;
    uint64_t place; /* the same in a process that was started apart, and has other addresses */
    int rank;
    uint64_t count;
    uint64_t count_at_from;
    uint32_t thread;
    uint64_t calls_hash;    /* the thread's, at the last one */
    uint64_t interval_hash; /* of the calls between the last two */
    uint64_t loop_hash;     /* the last of those that was like the one before it */
    uint64_t regular_count;
    double interval_ns;
    double regular_ns;
    bool is_undrained;
    gt_totals from; /* when the first interval that was like the one before it began */
    gt_totals last;
    gt_totals drained; /* when the work up to the last one was seen to end */
} marker;

gt_loop_finder gt_loop_finder_make(gt_arena *arena)
{
    return (gt_loop_finder){.markers = gt_table_make(arena, MARKERS, sizeof(marker))};
}

static int rank_of(uint32_t kind)
{
    if (gt_kind_is_copy(kind) || kind == GT_CALL_MAP)
        return 3;
    return kind == GT_CALL_WAIT ? 2 : kind == GT_CALL_LAUNCH;
}

static void mark(gt_loop_finder *finder, const gt_totals *totals, const gt_seen_call *call,
                 uint64_t place, int rank)
{
    const uint64_t key = gt_key(call->record->caller, place);
    marker *self = gt_table_get(&finder->markers, key);
    const uint64_t interval_hash = call->thread->calls_hash - self->calls_hash;
    /* Threads that share the loop can't be compared with each other. */
    const bool is_regular = self->count >= 2 && (self->thread != call->record->thread ||
                                                 interval_hash == self->interval_hash);
    if (is_regular && self->regular_ns == 0) {
        self->from = self->last;
        self->count_at_from = self->count;
    }
    /* A pause counts only if the interval before had one too. */
    const double interval_ns = fmax((double)(totals->at_ns - self->last.at_ns), 1);
    self->regular_ns += is_regular ? fmin(interval_ns, self->interval_ns) : 0;
    self->loop_hash = is_regular ? interval_hash : self->loop_hash;
    self->regular_count += is_regular;
    self->interval_ns = interval_ns;
    self->key = key;
    self->place = place;
    self->rank = rank;
    self->count++;
    self->thread = call->record->thread;
    self->calls_hash = call->thread->calls_hash;
    self->interval_hash = interval_hash;
    self->last = *totals;
    if (!self->is_undrained && totals->drains == self->from.drains &&
        finder->undrained_count < GT_MOST_UNDRAINED) {
        self->is_undrained = true;
        finder->undrained[finder->undrained_count++] = key;
    }
}

static void note_drain(gt_loop_finder *finder, const gt_totals *totals)
{
    for (size_t i = 0; i < finder->undrained_count; i++) {
        marker *self = gt_table_find(&finder->markers, finder->undrained[i]);
        if (self != NULL) {
            self->is_undrained = false;
            self->drained = *totals;
        }
    }
    finder->undrained_count = 0;
    finder->drains = totals->drains;
}

void gt_loop_follow(gt_loop_finder *finder, const gt_totals *totals, const gt_seen_call *call)
{
    const gt_record *record = call->record;
    const int rank = rank_of(record->kind);
    if (totals->drains != finder->drains)
        note_drain(finder, totals);
    if (rank == 0 || gt_seen_has(call, GT_CALL_FAILED))
        return;
    const uint64_t function = gt_key(record->function, record->kind);
    const uint64_t place =
        gt_key(gt_key(function, record->caller & GT_PLACE_BITS), (uintptr_t)call->kernel);
    call->thread->calls_hash += place;
    mark(finder, totals, call, place, 2 * rank);
    /* The same call may also load constants, which differ in size. */
    if (record->bytes > 0)
        mark(finder, totals, call, gt_key(place, record->bytes), 2 * rank + 1);
}

static bool is_better(const marker *one, const marker *best)
{
    if (best == NULL || one->rank != best->rank)
        return best == NULL || one->rank > best->rank;
    /* A loop that is still running has a call or two more of some markers. */
    return one->count > best->count + 2 ||
           (one->count + 2 >= best->count && one->from.at_ns < best->from.at_ns);
}

/* Times choose the loop, but not its marker, which is to be the same in every run. */
static const marker *best_of_same_loop(const gt_loop_finder *finder, const marker *best)
{
    const double least_count = least_cover * (double)best->regular_count;
    for (size_t i = 0; i < finder->markers.capacity; i++) {
        const marker *one = gt_table_at(&finder->markers, i);
        if (one != NULL && one->loop_hash == best->loop_hash &&
            (double)one->regular_count >= least_count && is_better(one, best))
            best = one;
    }
    return best;
}

/* Forked workers share their markers. Others' iterations are taken to be evenly spread. */
static void add_workers(const gt_loop_finder *finder, const marker *best, gt_loop *loop)
{
    for (size_t i = 0; i < finder->markers.capacity; i++) {
        const marker *one = gt_table_at(&finder->markers, i);
        if (one == NULL || one->place != best->place || one->thread == best->thread ||
            one->loop_hash != best->loop_hash)
            continue;
        const int64_t shared_ns = gt_min_ns(one->last.at_ns, loop->to.at_ns) -
                                  gt_max_ns(one->from.at_ns, loop->from.at_ns);
        loop->iterations += one->count;
        if (shared_ns > 0)
            loop->timed += (double)(one->count - one->count_at_from) * (double)shared_ns /
                           (double)(one->last.at_ns - one->from.at_ns);
    }
}

bool gt_loop_find(const gt_loop_finder *finder, gt_loop *loop)
{
    double longest_ns = 0;
    const marker *best = NULL;
    for (size_t i = 0; i < finder->markers.capacity; i++) {
        const marker *one = gt_table_at(&finder->markers, i);
        longest_ns = one != NULL ? fmax(longest_ns, one->regular_ns) : longest_ns;
    }
    for (size_t i = 0; i < finder->markers.capacity && longest_ns > 0; i++) {
        const marker *one = gt_table_at(&finder->markers, i);
        if (one != NULL && one->regular_ns >= least_cover * longest_ns && is_better(one, best))
            best = one;
    }
    if (best == NULL)
        return false;
    best = best_of_same_loop(finder, best);
    *loop = (gt_loop){best->key, best->count, (double)(best->count - best->count_at_from),
                      best->from, best->last};
    /* A loop that only submits goes on until its work is done, which is that of all of it. */
    if (best->last.drains == best->from.drains && best->drained.at_ns > best->last.at_ns) {
        loop->to = best->drained;
        loop->timed = (double)best->count;
    }
    add_workers(finder, best, loop);
    return true;
}
