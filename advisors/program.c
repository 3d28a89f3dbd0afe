#include "advisors/program.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "advisors/words.h"

/* However much is lost, some time remains. */
static const double most_share = 0.999;
/* Of the iterations. */
static const double habit_share = 1.0 / 3;

typedef struct program_advisor {
    gt_advisor advisor;
    const gt_facts *facts;
    gt_cost *costs;
    size_t cost_count;
} program_advisor;

#define RULES                                                                                      \
    RULE("device-unused", gt_rule_device_unused)                                                   \
    RULE("rebuilds", gt_rule_rebuilds)                                                             \
    RULE("allocation-churn", gt_rule_allocation_churn)                                             \
    RULE("repeated-upload", gt_rule_repeated_upload)                                               \
    RULE("round-trip", gt_rule_round_trip) RULE("needless-sync", gt_rule_needless_sync)            \
        RULE("host-bound", gt_rule_host_bound) RULE("pageable-copies", gt_rule_program_pageable)
#define RULE(id, function) void function(gt_advisor *advisor);
RULES
#undef RULE

const gt_facts *gt_facts_of(const gt_advisor *advisor)
{
    return ((const program_advisor *)advisor)->facts;
}

void gt_cost_predict(gt_cost *cost, gt_finding *finding, double gain)
{
    cost->predicted_gain = gain;
    finding->severity = gain < 1.05 ? GT_SEVERITY_INFO : gt_severity_of_gain(gain);
}

gt_cost *gt_find_cost(gt_advisor *advisor, gt_finding *finding, const gt_stretch *stretch,
                      gt_pattern pattern, double lost_ns)
{
    program_advisor *self = (program_advisor *)advisor;
    const gt_facts *facts = gt_facts_of(advisor);
    gt_cost *cost = GT_PUSH(advisor->arena, self->costs, self->cost_count);
    *cost = (gt_cost){.id = finding->id,
                      .share = fmin(fmax(lost_ns / stretch->ns, 0), most_share),
                      .of_run = stretch == &facts->run && facts->iterations > 0,
                      .place = stretch->places[pattern]};
    gt_cost_predict(cost, finding, 1 / (1 - cost->share));
    return cost;
}

bool gt_is_worth_mending(const gt_stretch *stretch, double lost_ns)
{
    return stretch->ns >= 1.05 * (stretch->ns - lost_ns);
}

const char *gt_say_in_language(const gt_advisor *advisor, const gt_wordings *wordings)
{
    const gt_facts *facts = gt_facts_of(advisor);
    const char *own = facts != NULL ? wordings->frameworks[facts->framework] : NULL;
    return own != NULL ? own : gt_say_for_engine(advisor, wordings->opencl, wordings->cuda);
}

static double iterations_in(const gt_facts *facts)
{
    return facts->loop.ns / facts->iteration_ns;
}

bool gt_is_habit(const gt_facts *facts, gt_pattern pattern)
{
    const double count = facts->loop.tallies[pattern].count;
    return count >= 2 && (facts->iterations == 0 || count >= habit_share * iterations_in(facts));
}

const char *gt_say_how_often(const gt_advisor *advisor, double count)
{
    const gt_facts *facts = gt_facts_of(advisor);
    const double each =
        facts->iterations > 0 ? gt_round_digits(count / iterations_in(facts), 2) : 0;
    const double times = each >= 1 ? each : round(count);
    return gt_arena_format(advisor->arena, "%s%s",
                           times == 1   ? "once"
                           : times == 2 ? "twice"
                                        : gt_arena_format(advisor->arena, "%s times",
                                                          gt_format_number(advisor->arena, times)),
                           each >= 1 ? " an iteration" : "");
}

const char *gt_say_part(const gt_advisor *advisor, double time_ns)
{
    const gt_facts *facts = gt_facts_of(advisor);
    const double parts = facts->iterations > 0 ? iterations_in(facts) : 1;
    return gt_arena_format(advisor->arena, "%s of %s %s", gt_say_time(advisor, time_ns / parts),
                           facts->iterations > 0 ? "an iteration's" : "the run's",
                           gt_say_time(advisor, facts->loop.ns / parts));
}

static int by_share(const void *left, const void *right)
{
    const gt_cost *a = left;
    const gt_cost *b = right;
    return a->share != b->share ? (a->share < b->share) - (a->share > b->share)
                                : strcmp(a->id, b->id);
}

static gt_costed_advice rank(gt_arena *arena, gt_advice advice, gt_cost *costs, size_t count)
{
    gt_finding *ranked = GT_NEW(arena, gt_finding, count + 1);
    if (count > 1)
        qsort(costs, count, sizeof *costs, by_share);
    for (size_t i = 0; i < count; i++)
        ranked[i] = *gt_advice_find(&advice, costs[i].id);
    advice.findings = ranked;
    advice.finding_count = count;
    return (gt_costed_advice){advice, costs};
}

gt_costed_advice gt_advise_program(gt_arena *arena, const gt_facts *facts,
                                   const gt_machine *machine)
{
    const gt_evidence evidence = {.engine = facts->engine, .machine = machine};
    program_advisor self = {{.arena = arena, .evidence = &evidence}, .facts = facts};
#define RULE(id, function)                                                                         \
    self.advisor.rule = id;                                                                        \
    function(&self.advisor);
    RULES
    return rank(arena, self.advisor.advice, self.costs, self.cost_count);
}
