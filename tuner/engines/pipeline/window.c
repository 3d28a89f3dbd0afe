#include "engines/pipeline/window.h"

#include <math.h>

#include "base/clock.h"

/* A thread waits this long for the others, and for this many of its own rounds. */
static const int64_t patience_ns = 100 * GT_MS;
enum {
    PATIENT_ROUNDS = 8,
    EDGE_ROUNDS = 4 /* of the window, that a thread misses at its ends with nothing amiss */
};

void gt_window_init(gt_window *window, const gt_pace *pace, size_t threads, int64_t now_ns)
{
    *window = (gt_window){.pace = *pace,
                          .warm_until_ns = now_ns + pace->warm_ns,
                          .threads = threads,
                          .open.missing = threads,
                          .shut.missing = threads};
}

static bool is_passed(const gt_milestone *milestone)
{
    return atomic_load_explicit(&milestone->passed, memory_order_relaxed);
}

static void arrive(gt_milestone *milestone, gt_stint *stint, int64_t now_ns)
{
    bool last = false;
    if (stint->arrived_ns == 0) {
        stint->arrived_ns = now_ns;
        last = atomic_fetch_sub(&milestone->missing, 1) == 1;
    }
    const bool tired =
        stint->rounds_waited++ >= PATIENT_ROUNDS && now_ns - stint->arrived_ns >= patience_ns;
    if ((last || tired) && !atomic_exchange(&milestone->passed, true)) {
        milestone->moment_ns = now_ns;
        milestone->cpu_ns = gt_process_cpu_ns();
    }
}

static void warm_up(gt_window *window, gt_stint *stint, int64_t round_ns, int64_t now_ns)
{
    if (stint->rounds++ >= window->pace.warm_rounds && now_ns >= window->warm_until_ns)
        arrive(&window->open, stint, now_ns);
    if (is_passed(&window->open))
        *stint =
            (gt_stint){.round_items = stint->round_items, .timing = true, .start_ns = round_ns};
}

static bool has_timed_enough(const gt_window *window, const gt_stint *stint)
{
    const gt_pace *pace = &window->pace;
    const double items = (double)(stint->rounds * stint->round_items * window->threads);
    return stint->arrived_ns != 0 || stint->length_ns >= pace->window_ns ||
           (stint->length_ns >= pace->window_ns / 4 &&
            items * GT_SECOND < pace->give_up_below * (double)stint->length_ns);
}

bool gt_window_end_round(gt_window *window, gt_stint *stint, int64_t round_ns, int64_t now_ns)
{
    if (is_passed(&window->shut))
        return true;
    if (!stint->timing) {
        warm_up(window, stint, round_ns, now_ns);
        return false;
    }
    stint->rounds++;
    stint->length_ns = round_ns - stint->start_ns;
    if (has_timed_enough(window, stint))
        arrive(&window->shut, stint, now_ns);
    return is_passed(&window->shut);
}

void gt_window_abandon(gt_window *window)
{
    atomic_store(&window->shut.passed, true);
}

double gt_window_rate(const gt_window *window, const gt_stint *stint)
{
    if (stint->length_ns == 0)
        return 0;
    const double rounds = (double)stint->rounds;
    const double own_ns = (double)stint->length_ns;
    const double all_ns = (double)(window->shut.moment_ns - window->open.moment_ns);
    return rounds * (double)stint->round_items * GT_SECOND /
           fmax(own_ns, all_ns - EDGE_ROUNDS * own_ns / rounds);
}

double gt_window_cores(const gt_window *window)
{
    return (double)(window->shut.cpu_ns - window->open.cpu_ns) /
           (double)(window->shut.moment_ns - window->open.moment_ns);
}
