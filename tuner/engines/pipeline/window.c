#include "engines/pipeline/window.h"

#include <math.h>

#include "base/clock.h"

/* A thread waits this long for the others, and for this many of its own rounds. */
static const int64_t patience_ns = 100 * GT_MS;
enum {
    PATIENT_ROUNDS = 8
};

void gt_window_init(gt_window *window, const gt_pace *pace, size_t threads, int64_t now_ns)
{
    *window = (gt_window){.pace = *pace,
                          .start_ns = now_ns,
                          .threads = threads,
                          .open.missing = threads,
                          .shut.missing = threads};
}

static bool is_passed(const gt_milestone *milestone)
{
    return atomic_load_explicit(&milestone->passed, memory_order_relaxed);
}

static void arrive(gt_milestone *milestone, gt_thread_timing *thread, int64_t round_ns,
                   int64_t now_ns)
{
    bool last = false;
    if (thread->arrived_ns == 0) {
        thread->arrived_ns = now_ns;
        last = atomic_fetch_sub(&milestone->missing, 1) == 1;
    }
    const bool tired =
        thread->rounds_waited++ >= PATIENT_ROUNDS && now_ns - thread->arrived_ns >= patience_ns;
    if ((last || tired) && !atomic_exchange(&milestone->passed, true)) {
        milestone->round_ns = round_ns;
        milestone->moment_ns = now_ns;
        milestone->cpu_ns = gt_process_cpu_ns();
    }
}

static void warm_up(gt_window *window, gt_thread_timing *thread, int64_t round_ns, int64_t now_ns)
{
    thread->lead_ns = round_ns - gt_max_ns(thread->start_ns, window->start_ns);
    thread->start_ns = round_ns;
    if (thread->rounds++ >= window->pace.warm_rounds &&
        now_ns - window->start_ns >= window->pace.warm_ns)
        arrive(&window->open, thread, round_ns, now_ns);
    if (is_passed(&window->open))
        *thread = (gt_thread_timing){.round_items = thread->round_items,
                                     .timing = true,
                                     .start_ns = round_ns,
                                     .lead_ns = thread->lead_ns};
}

static bool has_timed_enough(const gt_window *window, const gt_thread_timing *thread)
{
    const gt_pace *pace = &window->pace;
    const double items = (double)(thread->rounds * thread->round_items * window->threads);
    return thread->arrived_ns != 0 || thread->length_ns >= pace->window_ns ||
           (thread->length_ns >= pace->window_ns / 4 &&
            items * GT_SECOND < pace->give_up_below * (double)thread->length_ns);
}

bool gt_window_end_round(gt_window *window, gt_thread_timing *thread, int64_t round_ns,
                         int64_t now_ns)
{
    if (is_passed(&window->shut))
        return true;
    if (!thread->timing) {
        warm_up(window, thread, round_ns, now_ns);
        return false;
    }
    thread->rounds++;
    thread->length_ns = round_ns - thread->start_ns;
    if (has_timed_enough(window, thread))
        arrive(&window->shut, thread, round_ns, now_ns);
    return is_passed(&window->shut);
}

void gt_window_abandon(gt_window *window)
{
    atomic_store(&window->shut.passed, true);
}

/* The round across the shutting ends early, as the other threads stop. So it is taken to be as long
 * as the one across the opening. */
static double part_of_round(const gt_thread_timing *thread, int64_t part_ns)
{
    return fmax(-1, fmin((double)part_ns / (double)gt_max_ns(thread->lead_ns, 1), 1));
}

double gt_window_rate(const gt_window *window, const gt_thread_timing *thread)
{
    if (!thread->timing)
        return 0;
    const int64_t open_ns = window->open.round_ns;
    const int64_t shut_ns = window->shut.round_ns;
    const double rounds = part_of_round(thread, thread->start_ns - open_ns) +
                          (double)thread->rounds +
                          part_of_round(thread, shut_ns - thread->start_ns - thread->length_ns);
    return rounds * (double)thread->round_items * GT_SECOND / (double)(shut_ns - open_ns);
}

double gt_window_cores(const gt_window *window)
{
    return (double)(window->shut.cpu_ns - window->open.cpu_ns) /
           (double)(window->shut.moment_ns - window->open.moment_ns);
}
