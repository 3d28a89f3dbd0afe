/* Finds the part of a program that repeats, from its calls as they come.
 *
 * A call marks the loop's iterations if its thread makes the same commands and waits between one of
 * it and the next, time after time. Of the calls that do so for the longest, a copy is preferred to
 * a wait and that to a launch, since an iteration is a piece of data. Workers that run
 * the same loop add up. */
#ifndef GT_PROGRAM_LOOP_H
#define GT_PROGRAM_LOOP_H

#include "program/seen_call.h"

enum {
    GT_MOST_UNDRAINED = 64
};

typedef struct gt_loop_finder {
    gt_table markers;
    uint64_t undrained[GT_MOST_UNDRAINED]; /* markers whose work the host hasn't seen end */
    size_t undrained_count;
    uint64_t drains;
} gt_loop_finder;

typedef struct gt_loop {
    uint64_t marker;     /* two loops with the same are the same */
    uint64_t iterations; /* that were seen */
    double timed;        /* of those, between `from` and `to` */
    gt_totals from;
    gt_totals to;
} gt_loop;

gt_loop_finder gt_loop_finder_make(gt_arena *arena);

/* For every call, once it has been accounted for. */
void gt_loop_follow(gt_loop_finder *finder, const gt_totals *totals, const gt_seen_call *call);

/* False if nothing has repeated yet. */
bool gt_loop_find(const gt_loop_finder *finder, gt_loop *loop);

#endif
