/* What a rule is: a function from the evidence to findings, which does no I/O.
 *
 * A rule that wants a measurement asks for it. If the answer is NULL the question is pending, and
 * the rule returns; once the answers are there, every rule is run again from nothing. So a rule
 * keeps no state, and asks all that it can before it returns. In the last round nothing is NULL:
 * what could not be measured comes back with the reason. */
#ifndef GT_ADVISORS_ADVISOR_H
#define GT_ADVISORS_ADVISOR_H

#include "model/cost.h"
#include "model/evidence.h"

#define GT_NO_TIME_LEFT "The budget had no time left for it."

/* Two settings, raced. */
typedef struct gt_change {
    gt_measured from;
    gt_measured to;
    gt_comparison gain;    /* of `to` over `from`; its ratio is NaN unless they shared a round */
    const char *not_tried; /* if the ratio is NaN, why: a sentence */
} gt_change;

/* A change, or else one trial. */
typedef struct gt_question {
    const char *key; /* of a trial; NULL for a change */
    double worth;    /* the gain that it is expected to show: the highest is served first */
    bool answered;
    gt_request request;
    const gt_trial *trial;
    gt_change change;
    bool glance;
} gt_question;

/* Start with the arena and the evidence. Without a workload, the evidence has no digest. */
typedef struct gt_advisor {
    gt_arena *arena;
    const gt_evidence *evidence;
    const char *no_trials; /* once set, why nothing more can be measured: a sentence */
    gt_question **questions;
    size_t question_count;
    gt_advice advice;    /* of this round's rules so far, in the table's order */
    const char *rule;    /* the id of the one that is running */
    const char *subject; /* the setting that it checks: "baseline", "winner" or NULL */

    const gt_facts *facts; /* of a watched program, which is then the subject; else NULL */
    gt_cost *costs;        /* one for each finding about it */
    size_t cost_count;
} gt_advisor;

/* Runs every rule that applies. False while questions are pending. */
bool gt_advise(gt_advisor *advisor);

/* The same for a program that was watched once. Nothing is tried, so its gains are predicted. Each
 * finding has a cost, and the costliest is the first. */
gt_advice gt_advise_program(gt_arena *arena, const gt_facts *facts, const gt_machine *machine);

/* The settings needn't be in the sweep. A glance may be one round: enough to describe the change,
 * but not to advise it. */
const gt_change *gt_ask_glance(gt_advisor *advisor, const gt_setting *from, const gt_setting *to,
                               double worth);
const gt_change *gt_ask_change(gt_advisor *advisor, const gt_setting *from, const gt_setting *to,
                               double worth);

/* `key` tells this trial from the rule's others. A window of 0 stands for the usual one. What the
 * request points to must be in the advisor's arena. Trials of equal worth are run in order. */
const gt_trial *gt_ask_trial(gt_advisor *advisor, const char *key, const gt_request *request,
                             double worth);

/* NULL for a command. */
const gt_device_info *gt_device_of(const gt_advisor *advisor, const gt_setting *setting);

/* Answers a question whose `from`, `to` and `gain` have been filled in. */
void gt_answer_change(gt_advisor *advisor, gt_question *question);

/* Adds the running rule's finding, with no gain. The address holds until the next one. */
gt_finding *gt_find(gt_advisor *advisor, gt_severity severity, const char *format, ...)
    GT_PRINTF(3, 4);
void gt_find_fine(gt_advisor *advisor, const char *format, ...) GT_PRINTF(2, 3);
void gt_find_unmeasured(gt_advisor *advisor, const char *format, ...) GT_PRINTF(2, 3);

/* Gives the finding the change's gain and settings, or its reason for having none. */
void gt_finding_prove(gt_finding *finding, const gt_change *change);

/* Whether `to` is confirmed to be better, by enough to be worth a change. */
bool gt_change_gains(const gt_change *change);

gt_severity gt_severity_of_gain(double gain);

#define RULE(id, function, scope, subject) void function(gt_advisor *advisor);
#include "advisors/rules.def"
#undef RULE

#endif
