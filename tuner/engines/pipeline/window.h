/* When the threads of a request loop start and stop timing, and what rate they reached together.
 *
 * A round is one request in each of a thread's slots. All threads are timed between the same two
 * moments, and a round that straddles one counts in part. Leaving those out would flatter threads
 * that take turns, since the longest waits are the likeliest to straddle. A driver's lock can keep
 * a thread out for seconds, so the others wait only so long for it. */
#ifndef GT_ENGINES_PIPELINE_WINDOW_H
#define GT_ENGINES_PIPELINE_WINDOW_H

#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct gt_pace {
    int64_t warm_ns;
    uint64_t warm_rounds; /* after the one that fills the pipeline */
    int64_t window_ns;
    double give_up_below; /* items a second; a quarter of the window will do under that */
} gt_pace;

/* A point that all threads are to reach. */
typedef struct gt_milestone {
    atomic_size_t missing;
    atomic_bool passed;
    /* These are for after the threads have ended. */
    int64_t round_ns;
    int64_t moment_ns;
    int64_t cpu_ns;
} gt_milestone;

typedef struct gt_window {
    gt_pace pace;
    int64_t start_ns;
    size_t threads;
    gt_milestone open;
    gt_milestone shut;
} gt_window;

/* One thread's part. Start with the items of a round, and zeros. */
typedef struct gt_thread_timing {
    uint64_t round_items;
    bool timing;
    uint64_t rounds;    /* of the warm-up, then timed */
    int64_t start_ns;   /* its latest round of the warm-up, which it is timed from */
    int64_t lead_ns;    /* the length of that round */
    int64_t length_ns;  /* up to its last timed round */
    int64_t arrived_ns; /* at the next milestone, or 0 */
    uint64_t rounds_waited;
} gt_thread_timing;

void gt_window_init(gt_window *window, const gt_pace *pace, size_t threads, int64_t now_ns);

/* `round_ns` is the mean of the times of the round's results, so that results that arrive in bursts
 * can't bend the rate, and `now_ns` that of its last. Returns whether the thread is to stop. */
bool gt_window_end_round(gt_window *window, gt_thread_timing *thread, int64_t round_ns,
                         int64_t now_ns);

/* Stops the other threads after a failure. */
void gt_window_abandon(gt_window *window);

/* A thread's items a second. */
double gt_window_rate(const gt_window *window, const gt_thread_timing *thread);
double gt_window_cores(const gt_window *window);

#endif
