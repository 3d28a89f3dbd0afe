/* The running sums of a recording, and the places in the program that they are put down to. */
#ifndef GT_PROGRAM_ACCOUNTS_H
#define GT_PROGRAM_ACCOUNTS_H

#include "model/facts.h"
#include "program/table.h"
#include "watch/segment.h"

/* A stretch of the run is the difference of two of these. */
typedef struct gt_totals {
    int64_t at_ns;
    double unseen_ns; /* in which calls were dropped */
    double use_ns[GT_USE_COUNT];
    gt_amount tallies[GT_PATTERN_COUNT];
    uint64_t drains; /* times that the host saw a queue's work end */
} gt_totals;

/* A call, so far as it takes to blame it later. */
typedef struct gt_origin {
    uint32_t site;
    uint16_t function;
    const char *stack; /* NULL unless it was sampled */
} gt_origin;

/* Uploads that weren't checked go by the last verdict, until the next one says otherwise. */
typedef struct gt_verdicts {
    bool last_was_yes;
    bool has_one;
    gt_amount unchecked; /* since then */
} gt_verdicts;

typedef struct gt_blame {
    double ns;
    int64_t last_ns;
    const char *stack; /* the majority's, if there is one */
    uint32_t lead;
} gt_blame;

/* What is known of the calls from one place. */
typedef struct gt_site {
    uint16_t function;
    const char *stack;
    double own_ns;    /* of such a call when it has no earlier work to wait for; or 0 */
    double own_bytes; /* at that size */
    gt_verdicts repeats;
    gt_verdicts returns;
    gt_blame blames[GT_PATTERN_COUNT];
} gt_site;

typedef struct gt_accounts {
    gt_arena *arena;
    gt_totals totals;
    gt_table sites;
    gt_table texts;
    size_t text_bytes;
} gt_accounts;

gt_accounts gt_accounts_make(gt_arena *arena);

/* A copy that lasts, and is the same for equal texts. NULL once there are too many. */
const char *gt_accounts_keep(gt_accounts *accounts, const char *text);
uint64_t gt_text_key(const char *text);

gt_site *gt_accounts_site(gt_accounts *accounts, gt_origin origin) GT_NEVER_NULL;
void gt_accounts_add(gt_accounts *accounts, gt_pattern pattern, gt_origin origin, gt_amount tally);

/* The costliest origin of the pattern among those that had it after `since_ns`. False if none. */
bool gt_accounts_culprit(const gt_accounts *accounts, gt_pattern pattern, int64_t since_ns,
                         gt_origin *origin);

/* Without its places. */
gt_stretch gt_stretch_between(const gt_totals *from, const gt_totals *to);

#endif
