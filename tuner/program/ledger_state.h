/* What ledger.c keeps, and summary.c draws the facts from. */
#ifndef GT_PROGRAM_LEDGER_STATE_H
#define GT_PROGRAM_LEDGER_STATE_H

#include "program/builds.h"
#include "program/ledger.h"
#include "program/moments.h"
#include "program/pending.h"

enum {
    GT_COVERED_STRETCHES = 4096,
    GT_MOST_OBSTACLES = 16,
};

struct gt_ledger {
    const gt_function_entry *entries;
    gt_function_use functions[GT_MOST_FUNCTIONS];
    uint64_t api_calls[GT_API_COUNT];
    int64_t start_ns;
    uint16_t dropped;

    /* The latest times in which some thread was in a call, apart and in order: a ring. */
    struct {
        int64_t start_ns;
        int64_t end_ns;
    } covered[GT_COVERED_STRETCHES];
    size_t covered_end;
    size_t covered_count;

    gt_accounts accounts;
    gt_table threads;
    gt_builds builds;
    gt_pending pending;
    gt_loop_finder loop;
    gt_moment_log *moments;
    double allocation_ns; /* of the last */
    gt_origin setup;      /* of the last context or queue */
    double sampled_wait_ns;
    double sampled_wait_cpu_ns;

    gt_framework framework;
    gt_used_device devices[GT_API_COUNT];
    gt_obstacle obstacles[GT_MOST_OBSTACLES];
    size_t obstacle_count;
    gt_table programs; /* that have been looked at */
};

/* Once a function has been called. It lasts as long as the ledger. */
const char *gt_ledger_function_name(gt_ledger *ledger, uint16_t function);

#endif
