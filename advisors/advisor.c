#include "advisors/advisor.h"

#include <math.h>
#include <stdarg.h>
#include <stdio.h>

#include "base/text.h"
#include "decide/constants.h"

static gt_question *add_question(gt_advisor *advisor, double worth)
{
    gt_question *question = GT_NEW(advisor->arena, gt_question, 1);
    question->worth = isnan(worth) ? 1 : worth;
    *GT_PUSH(advisor->arena, advisor->questions, advisor->question_count) = question;
    return question;
}

/* The verdict answers for the winner over the baseline. */
static const gt_change *ask(gt_advisor *advisor, const gt_setting *from, const gt_setting *to,
                            double worth, bool glance)
{
    gt_question *question = NULL;
    for (size_t i = 0; i < advisor->question_count; i++) {
        gt_question *asked = advisor->questions[i];
        if (asked->key == NULL && asked->glance == glance &&
            gt_setting_equal(&asked->change.from.setting, from) &&
            gt_setting_equal(&asked->change.to.setting, to))
            question = asked;
    }
    const gt_verdict *verdict = &advisor->evidence->verdict;
    if (question == NULL) {
        question = add_question(advisor, worth);
        question->glance = glance;
        question->change = (gt_change){.from = {*from, {.status = GT_STATUS_NOT_MEASURED}},
                                       .to = {*to, {.status = GT_STATUS_NOT_MEASURED}},
                                       .gain.ratio = NAN};
    }
    if (verdict->confirmed && gt_setting_equal(from, &verdict->baseline.setting) &&
        gt_setting_equal(to, &verdict->winner.setting)) {
        question->change = (gt_change){verdict->baseline, verdict->winner, verdict->gain, NULL};
        gt_answer_change(advisor, question);
    } else if (!question->answered && advisor->no_trials != NULL) {
        question->change.not_tried = advisor->no_trials;
        question->answered = true;
    }
    return question->answered ? &question->change : NULL;
}

const gt_change *gt_ask_glance(gt_advisor *advisor, const gt_setting *from, const gt_setting *to,
                               double worth)
{
    return ask(advisor, from, to, worth, true);
}

const gt_change *gt_ask_change(gt_advisor *advisor, const gt_setting *from, const gt_setting *to,
                               double worth)
{
    return ask(advisor, from, to, worth, false);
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

static const char *failure_of(gt_arena *arena, const gt_measured *side, const gt_measured *other)
{
    const gt_setting changes = gt_setting_changes(&side->setting, &other->setting);
    return gt_arena_format(arena, "The trial with %s %s.", gt_setting_text(arena, &changes),
                           gt_status_phrase(side->result.status, false));
}

void gt_answer_change(gt_advisor *advisor, gt_question *question)
{
    gt_change *change = &question->change;
    question->answered = true;
    if (gt_status_is_failure(change->from.result.status))
        change->not_tried = failure_of(advisor->arena, &change->from, &change->to);
    else if (gt_status_is_failure(change->to.result.status))
        change->not_tried = failure_of(advisor->arena, &change->to, &change->from);
    else if (change->gain.rounds < (question->glance ? 1 : GT_CONFIRMING_ROUNDS))
        change->not_tried = GT_NO_TIME_LEFT;
    if (change->not_tried != NULL)
        change->gain = (gt_comparison){.ratio = NAN};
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
        (gt_remark){advisor->rule, sentence(advisor->arena, format, arguments), advisor->subject};
    va_end(arguments);
}

void gt_find_unmeasured(gt_advisor *advisor, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    *GT_PUSH(advisor->arena, advisor->advice.unmeasured, advisor->advice.unmeasured_count) =
        (gt_remark){advisor->rule, sentence(advisor->arena, format, arguments), NULL};
    va_end(arguments);
}

void gt_finding_prove(gt_finding *finding, const gt_change *change)
{
    finding->gain = change->gain.ratio;
    finding->not_tried = change->not_tried;
    if (isnan(change->gain.ratio))
        return;
    finding->from = change->from.setting;
    finding->to = change->to.setting;
}

bool gt_change_gains(const gt_change *change)
{
    return change->gain.order == GT_ORDER_BETTER && change->gain.ratio >= GT_WORTH_ADVISING;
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
