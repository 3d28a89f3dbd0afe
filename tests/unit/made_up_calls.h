/* A ledger of made-up records, whose every time is known. */
#ifndef TESTS_UNIT_MADE_UP_CALLS_H
#define TESTS_UNIT_MADE_UP_CALLS_H

#include "advisors/advisor.h"
#include "base/clock.h"
#include "program/ledger.h"
#include "suite.h"

enum {
    QUEUE = 10,
    OTHER_QUEUE = 11,
    KERNEL = 20,
    PROGRAM = 30,
    MEGA = 1000000,
    BLOCKING_PAGEABLE = GT_CALL_BLOCKING | GT_CALL_PAGEABLE,
};

extern gt_function_entry functions[GT_MOST_FUNCTIONS];
extern gt_ledger *ledger;
extern int64_t now_ns;
extern gt_machine machine;

void note(gt_record record, const char *text);
void begin(void);

/* The call's place is the line of this file that makes it. */
void call_at(int line, gt_record_kind kind, int64_t time_us, gt_record record);
#define CALL(kind, time_us, ...)                                                                   \
    call_at(__LINE__, GT_CALL_##kind, time_us, (gt_record){.thread = 1, __VA_ARGS__})

void work(int64_t time_us);

/* The link carries 50 GB/s, and an empty launch takes 10 us. */
gt_facts finish(void);

double share_of(const gt_facts *facts, gt_use use);
gt_advice advice_on(const gt_facts *facts);
const gt_cost *cost_of(const gt_facts *facts, const char *id);
void assert_none(const gt_facts *facts, const char *id);

#define assert_near(value, expected) ck_assert_double_eq_tol(value, expected, 0.002 * (expected))

#endif
