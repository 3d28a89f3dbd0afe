#include "advisors/advisor.h"

#include <math.h>
#include <stdarg.h>
#include <stdio.h>

#include "base/text.h"

/* Nobody changes a program for less. */
static const double least_gain = 1.05;

static gt_question *add_question(gt_advisor *advisor, double worth)
{
    gt_question *question = GT_NEW(advisor->arena, gt_question, 1);
    question->worth = isnan(worth) ? 1 : worth;
    *GT_PUSH(advisor->arena, advisor->questions, advisor->question_count) = question;
    return question;
}

static gt_question *comparison_question(gt_advisor *advisor, const gt_setting *from,
                                        const gt_setting *to, double worth)
{
    for (size_t i = 0; i < advisor->question_count; i++) {
        gt_question *asked = advisor->questions[i];
        if (asked->key == NULL && gt_setting_equal(&asked->comparison.from.setting, from) &&
            gt_setting_equal(&asked->comparison.to.setting, to))
            return asked;
    }
    gt_question *question = add_question(advisor, worth);
    question->comparison = (gt_comparison){
        .from = {.setting = *from, .result.status = GT_STATUS_NOT_MEASURED},
        .to = {.setting = *to, .result.status = GT_STATUS_NOT_MEASURED},
        .gain = NAN,
    };
    const gt_evidence *evidence = advisor->evidence;
    if (evidence->confirmed && gt_setting_equal(from, &evidence->baseline.setting) &&
        gt_setting_equal(to, &evidence->winner.setting)) {
        question->comparison.from = evidence->baseline;
        question->comparison.to = evidence->winner;
        gt_answer_comparison(advisor, question);
    }
    return question;
}

const gt_comparison *gt_ask_comparison(gt_advisor *advisor, const gt_setting *from,
                                       const gt_setting *to, double worth)
{
    gt_question *question = comparison_question(advisor, from, to, worth);
    if (!question->answered && advisor->no_trials != NULL) {
        question->comparison.not_tried = advisor->no_trials;
        question->answered = true;
    }
    return question->answered ? &question->comparison : NULL;
}

const gt_trial *gt_ask_trial(gt_advisor *advisor, const char *key, const gt_request *request,
                             double worth)
{
    key = gt_arena_format(advisor->arena, "%s/%s", advisor->rule, key);
    gt_question *question = NULL;
    for (size_t i = 0; i < advisor->question_count; i++)
        question =
            gt_text_equal(advisor->questions[i]->key, key) ? advisor->questions[i] : question;
    if (question == NULL) {
        question = add_question(advisor, worth);
        question->key = key;
        question->request = *request;
        question->request.phase = GT_PHASE_ADVISE;
    }
    if (!question->answered && advisor->no_trials != NULL) {
        gt_trial *refused = GT_NEW(advisor->arena, gt_trial, 1);
        refused->request = question->request;
        refused->result =
            (gt_result){.status = GT_STATUS_NOT_MEASURED, .detail = advisor->no_trials};
        question->trial = refused;
        question->answered = true;
    }
    return question->trial;
}

bool gt_trial_is_window_of(const gt_trial *trial, const gt_setting *setting)
{
    return trial->request.kind == GT_TRIAL_THROUGHPUT && trial->request.environment_count == 0 &&
           gt_setting_equal(&trial->request.setting, setting);
}

static const char *obstacle(gt_arena *arena, const gt_measured *side, const gt_measured *other)
{
    if (side->result.status == GT_STATUS_NOT_MEASURED)
        return GT_NO_TIME_LEFT;
    const gt_setting changes = gt_setting_changes(&side->setting, &other->setting);
    return gt_arena_format(arena, "The trial with %s %s.", gt_setting_text(arena, &changes),
                           gt_status_phrase(side->result.status, false));
}

void gt_answer_comparison(gt_advisor *advisor, gt_question *question)
{
    const gt_evidence *evidence = advisor->evidence;
    gt_comparison *comparison = &question->comparison;
    const gt_measured *from = &comparison->from;
    const gt_measured *to = &comparison->to;
    question->answered = true;
    if (from->result.status != GT_STATUS_OK || to->result.status != GT_STATUS_OK) {
        comparison->not_tried =
            gt_status_is_failure(from->result.status) || to->result.status == GT_STATUS_OK
                ? obstacle(advisor->arena, from, to)
                : obstacle(advisor->arena, to, from);
        return;
    }
    comparison->gain = gt_goal_gain(&evidence->goal, &to->result.metrics, &from->result.metrics);
    if (isnan(comparison->gain))
        comparison->not_tried = "The trials gave no figure for the goal.";
    /* Few windows give Welch's test little power, so a gap far beyond their spread counts too. */
    const double spread =
        fmax(gt_samples_spread(&from->objective), gt_samples_spread(&to->objective));
    const double doubt = isnan(spread) ? 2 * evidence->noise : 3 * spread;
    comparison->differ = gt_samples_differ(&from->objective, &to->objective) ||
                         fabs(log(comparison->gain)) > log1p(doubt);
}

static const char *sentence(gt_arena *arena, const char *format, va_list arguments) GT_PRINTF(2, 0);
static const char *sentence(gt_arena *arena, const char *format, va_list arguments)
{
    va_list again;
    va_copy(again, arguments);
    const size_t size = (size_t)vsnprintf(NULL, 0, format, again) + 1;
    va_end(again);
    char *text = GT_NEW(arena, char, size);
    (void)vsnprintf(text, size, format, arguments);
    return text;
}

gt_finding *gt_find(gt_advisor *advisor, gt_severity severity, const char *format, ...)
{
    gt_advice *advice = &advisor->advice;
    gt_finding *finding = GT_PUSH(advisor->arena, advice->findings, advice->finding_count);
    *finding = (gt_finding){.id = advisor->rule, .severity = severity, .gain = NAN};
    va_list arguments;
    va_start(arguments, format);
    finding->summary = sentence(advisor->arena, format, arguments);
    va_end(arguments);
    return finding;
}

void gt_find_fine(gt_advisor *advisor, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    *GT_PUSH(advisor->arena, advisor->advice.fine, advisor->advice.fine_count) =
        (gt_remark){advisor->rule, sentence(advisor->arena, format, arguments)};
    va_end(arguments);
}

void gt_find_unmeasured(gt_advisor *advisor, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    *GT_PUSH(advisor->arena, advisor->advice.unmeasured, advisor->advice.unmeasured_count) =
        (gt_remark){advisor->rule, sentence(advisor->arena, format, arguments)};
    va_end(arguments);
}

void gt_finding_prove(gt_finding *finding, const gt_comparison *comparison)
{
    finding->gain = comparison->gain;
    finding->not_tried = comparison->not_tried;
    if (isnan(comparison->gain))
        return;
    finding->from = comparison->from.setting;
    finding->to = comparison->to.setting;
}

bool gt_comparison_gains(const gt_comparison *comparison)
{
    return comparison->differ && comparison->gain >= least_gain;
}

gt_severity gt_severity_of_gain(double gain)
{
    return gain >= 1.5 ? GT_SEVERITY_HIGH : gain >= 1.15 ? GT_SEVERITY_MEDIUM : GT_SEVERITY_LOW;
}

const gt_device_info *gt_device_of(const gt_advisor *advisor, const gt_setting *setting)
{
    const gt_evidence *evidence = advisor->evidence;
    if (evidence->engine == GT_ENGINE_COMMAND)
        return NULL;
    return gt_machine_device(evidence->machine, evidence->engine,
                             gt_setting_word(setting, GT_KNOB_DEVICE));
}
