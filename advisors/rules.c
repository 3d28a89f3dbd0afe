/* Runs the rules of rules.def. */
#include "advisors/advisor.h"

typedef enum scope {
    MACHINE,
    WORKLOAD,
    PIPELINE,
} scope;

static const struct {
    const char *id;
    void (*run)(gt_advisor *advisor);
    scope needs;
    const char *subject;
} rules[] = {
#define RULE(id, function, scope, subject) {id, function, scope, subject},
#include "advisors/rules.def"
#undef RULE
};

static scope scope_of(const gt_evidence *evidence)
{
    if (evidence->workload_digest == NULL || evidence->verdict.winner.result.status != GT_STATUS_OK)
        return MACHINE;
    return evidence->engine == GT_ENGINE_COMMAND ? WORKLOAD : PIPELINE;
}

bool gt_advise(gt_advisor *advisor)
{
    advisor->advice = (gt_advice){0};
    for (size_t i = 0; i < GT_COUNT(rules); i++) {
        advisor->rule = rules[i].id;
        advisor->subject = scope_of(advisor->evidence) > MACHINE ? rules[i].subject : NULL;
        if (rules[i].needs <= scope_of(advisor->evidence))
            rules[i].run(advisor);
    }
    gt_advice_sort(&advisor->advice);
    bool settled = true;
    for (size_t i = 0; i < advisor->question_count; i++)
        settled = settled && advisor->questions[i]->answered;
    return settled || advisor->no_trials != NULL;
}
