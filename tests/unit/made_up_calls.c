#include "made_up_calls.h"

#include "made_up.h"

gt_function_entry functions[GT_MOST_FUNCTIONS];
gt_ledger *ledger;
int64_t now_ns;
gt_machine machine;

void note(gt_record record, const char *text)
{
    gt_ledger_add(ledger, &record, text);
}

void begin(void)
{
    now_ns = GT_SECOND;
    ledger = gt_ledger_new(test_arena(), functions, now_ns);
    machine = (gt_machine){.inherited_cpus = "0-7",
                           .inherited_count = 8,
                           .allowed_cpus = "0-7",
                           .allowed_count = 8,
                           .total_count = 8};
    note((gt_record){.kind = GT_NOTE_DEVICE}, "Made-up GPU\t0000:01:00.0");
}

void call_at(int line, gt_record_kind kind, int64_t time_us, gt_record record)
{
    record.kind = (uint8_t)kind;
    record.function = (uint16_t)kind;
    record.thread += record.process;
    record.site = (uint32_t)line;
    record.caller = record.site + record.process * (GT_PLACE_BITS + 1);
    record.queue = record.queue != 0 || record.event != 0 ? record.queue : QUEUE;
    record.start_ns = now_ns;
    record.end_ns = now_ns += time_us * GT_US;
    note(record,
         gt_arena_format(test_arena(), "P9 /usr/lib/python3/lib.py\nP%d /home/app.py\n", line));
}

void work(int64_t time_us)
{
    now_ns += time_us * GT_US;
}

gt_facts finish(void)
{
    gt_facts facts = gt_ledger_facts(ledger, test_arena(), now_ns);
    facts.link = (gt_link){50e9, 50e9, 50e9};
    facts.empty_launch_ns = gt_figure_of(10 * GT_US);
    return facts;
}

double share_of(const gt_facts *facts, gt_use use)
{
    return facts->loop.use_ns[use] / facts->loop.ns;
}

gt_advice advice_on(const gt_facts *facts)
{
    return gt_advise_program(test_arena(), facts, &machine);
}

const gt_cost *cost_of(const gt_facts *facts, const char *id)
{
    const gt_advice advice = gt_advise_program(test_arena(), facts, &machine);
    return assert_found(&advice, id)->cost;
}

void assert_none(const gt_facts *facts, const char *id)
{
    const gt_advice advice = advice_on(facts);
    ck_assert_msg(gt_advice_find(&advice, id) == NULL, "%s was found", id);
}
