/* Turns records into facts, one at a time and in bounded memory. */
#ifndef GT_PROGRAM_LEDGER_H
#define GT_PROGRAM_LEDGER_H

#include "program/loop.h"

typedef struct gt_ledger gt_ledger;

/* `functions` is the segment's table, whose names may come later. */
gt_ledger *gt_ledger_new(gt_arena *arena, const gt_function_entry *functions, int64_t start_ns);

/* The record may be anything: the program can write where it came from. */
void gt_ledger_add(gt_ledger *ledger, const gt_record *record, const char *text);

/* Unless one is known for that program already. */
void gt_ledger_add_obstacle(gt_ledger *ledger, const char *program, const char *reason);

bool gt_ledger_loop(const gt_ledger *ledger, gt_loop *loop);

/* All that the facts point to is in `arena`. */
gt_facts gt_ledger_facts(gt_ledger *ledger, gt_arena *arena, int64_t end_ns);

#endif
