/* What a rule is: a function from the evidence to findings, which does no I/O.
 *
 * A rule that wants a measurement asks for it. If the answer is NULL the question is pending, and
 * the rule returns; once the answers are there, every rule is run again from nothing. So a rule
 * keeps no state, and asks all that it can before it returns. In the last round nothing is NULL:
 * what could not be measured comes back with the reason. */
#ifndef GT_ADVISORS_ADVISOR_H
#define GT_ADVISORS_ADVISOR_H

#include "model/evidence.h"

#define GT_NO_TIME_LEFT "The budget had no time left for it."

/* Two settings, timed in turns. */
typedef struct gt_comparison {
    gt_measured from;
    gt_measured to;
    double gain;           /* of `to` over `from` on the goal's metric; NaN unless both worked */
    bool differ;           /* the two are told apart */
    const char *not_tried; /* if the gain is NaN, why: a sentence */
} gt_comparison;

/* A comparison, or else one trial. */
typedef struct gt_question {
    const char *key; /* of a trial; NULL for a comparison */
    double worth;    /* the gain that it is expected to show: the highest is served first */
    bool answered;
    gt_request request;
    const gt_trial *trial;
    gt_comparison comparison;
} gt_question;

/* Start with the arena and the evidence. Without a workload, the evidence has no digest. */
typedef struct gt_advisor {
    gt_arena *arena;
    const gt_evidence *evidence;
    const char *no_trials; /* once set, why nothing more can be measured: a sentence */
    gt_question **questions;
    size_t question_count;
    gt_advice advice; /* of this round's rules so far, in the table's order */
    const char *rule; /* the id of the one that is running */
} gt_advisor;

/* Runs every rule that applies. False while questions are pending. */
bool gt_advise(gt_advisor *advisor);

/* The settings needn't be in the sweep. */
const gt_comparison *gt_ask_comparison(gt_advisor *advisor, const gt_setting *from,
                                       const gt_setting *to, double worth);

/* `key` tells this trial from the rule's others. A window of 0 stands for the usual one. What the
 * request points to must be in the advisor's arena. Trials of equal worth are run in order. */
const gt_trial *gt_ask_trial(gt_advisor *advisor, const char *key, const gt_request *request,
                             double worth);

/* NULL for a command. */
const gt_device_info *gt_device_of(const gt_advisor *advisor, const gt_setting *setting);

/* Whether the trial is a plain timing of that setting. */
bool gt_trial_is_window_of(const gt_trial *trial, const gt_setting *setting);

/* Answers a comparison whose `from` and `to` have been filled in. */
void gt_answer_comparison(gt_advisor *advisor, gt_question *question);

/* Adds the running rule's finding, with no gain. The address holds until the next one. */
gt_finding *gt_find(gt_advisor *advisor, gt_severity severity, const char *format, ...)
    GT_PRINTF(3, 4);
void gt_find_fine(gt_advisor *advisor, const char *format, ...) GT_PRINTF(2, 3);
void gt_find_unmeasured(gt_advisor *advisor, const char *format, ...) GT_PRINTF(2, 3);

/* Gives the finding the comparison's gain and settings, or its reason for having none. */
void gt_finding_prove(gt_finding *finding, const gt_comparison *comparison);

/* Whether `to` is clearly better, by enough to be worth a change. */
bool gt_comparison_gains(const gt_comparison *comparison);

gt_severity gt_severity_of_gain(double gain);

#define RULE(id, function, scope) void function(gt_advisor *advisor);
#include "advisors/rules.def"
#undef RULE

#endif
