/* Runs the rules of rules.def. */
#include <stdlib.h>
#include <string.h>

#include "advisors/pointers.h"

/* What rules are run on, and the sets of those that the table names. */
enum {
    NO_WORKLOAD = 1 << 0,
    COMMAND = 1 << 1,
    PIPELINE = 1 << 2,
    PROGRAM = 1 << 3,
    WORKLOAD = COMMAND | PIPELINE,
    MACHINE = NO_WORKLOAD | WORKLOAD,
};

static const struct {
    const char *id;
    void (*run)(gt_advisor *advisor);
    unsigned scope;
    const char *subject;
} rules[] = {
#define RULE(id, function, scope, subject) {id, function, scope, subject},
#include "advisors/rules.def"
#undef RULE
};

static unsigned scope_of(const gt_advisor *advisor)
{
    const gt_evidence *evidence = advisor->evidence;
    if (advisor->facts != NULL)
        return PROGRAM;
    if (evidence->workload_digest == NULL || evidence->verdict.winner.result.status != GT_STATUS_OK)
        return NO_WORKLOAD;
    return evidence->engine == GT_ENGINE_COMMAND ? COMMAND : PIPELINE;
}

bool gt_advise(gt_advisor *advisor)
{
    advisor->advice = (gt_advice){0};
    for (size_t i = 0; i < GT_COUNT(rules); i++) {
        advisor->rule = rules[i].id;
        advisor->subject = scope_of(advisor) & WORKLOAD ? rules[i].subject : NULL;
        if (rules[i].scope & scope_of(advisor))
            rules[i].run(advisor);
    }
    gt_point_findings(advisor);
    gt_advice_sort(&advisor->advice);
    bool settled = true;
    for (size_t i = 0; i < advisor->question_count; i++)
        settled = settled && advisor->questions[i]->answered;
    return settled || advisor->no_trials != NULL;
}

static int by_share(const void *left, const void *right)
{
    const gt_cost *a = left;
    const gt_cost *b = right;
    return a->share != b->share ? (a->share < b->share) - (a->share > b->share)
                                : strcmp(a->id, b->id);
}

static gt_advice rank(gt_arena *arena, gt_advice advice, gt_cost *costs, size_t count)
{
    gt_finding *ranked = GT_NEW(arena, gt_finding, count + 1);
    if (count > 1)
        qsort(costs, count, sizeof *costs, by_share);
    for (size_t i = 0; i < count; i++) {
        ranked[i] = *gt_advice_find(&advice, costs[i].id);
        ranked[i].cost = &costs[i];
    }
    advice.findings = ranked;
    advice.finding_count = count;
    return advice;
}

gt_advice gt_advise_program(gt_arena *arena, const gt_facts *facts, const gt_machine *machine)
{
    const gt_evidence evidence = {.engine = facts->engine, .machine = machine};
    gt_advisor advisor = {.arena = arena, .evidence = &evidence, .facts = facts};
    if (facts->calls > 0)
        (void)gt_advise(&advisor);
    return rank(arena, advisor.advice, advisor.costs, advisor.cost_count);
}
