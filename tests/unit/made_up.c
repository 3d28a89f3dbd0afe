#include "made_up.h"

#include <string.h>

#include "base/text.h"
#include "sample_run.h"
#include "suite.h"

static gt_setting whole_setting(const char *changes)
{
    gt_setting setting = sample_setting("device=gpu batch=1 in_flight=1 queues=1 transfer=pageable "
                                        "transfer_out=same wait=block flush=each");
    const gt_setting changed = sample_setting(changes);
    gt_setting_put_all(&setting, &changed);
    return setting;
}

void made_up_rate(gt_result *result, double throughput)
{
    gt_metrics_put(&result->metrics, GT_THROUGHPUT, GT_UNIT_NONE, throughput);
}

void made_up_spans(gt_result *result, int64_t stage_ns, int64_t period_ns)
{
    for (uint32_t request = 0; request < 20; request++) {
        for (gt_stage stage = 0; stage < GT_STAGE_COUNT; stage++) {
            const int64_t start_ns = request * period_ns + stage * stage_ns;
            *GT_PUSH(test_arena(), result->spans, result->span_count) =
                (gt_span){stage, "x", request, 0, start_ns, start_ns + stage_ns};
        }
    }
}

static gt_trial *perform(made_up_machine *machine, const gt_request *request)
{
    gt_trial *trial = GT_NEW(test_arena(), gt_trial, 1);
    const uint64_t bytes = 4096 * (uint64_t)gt_setting_count(&request->setting, GT_KNOB_BATCH);
    trial->request = *request;
    trial->result = (gt_result){.verified = true, .traffic = {1, bytes, bytes, 0}};
    made_up_rate(&trial->result, 1000);
    gt_metrics_put(&trial->result.metrics, GT_HOST_CORES, GT_UNIT_NONE, 1);
    machine(request, &trial->result);
    return trial;
}

static gt_measured measure(made_up_machine *machine, gt_setting setting)
{
    const gt_result *result = &perform(machine, &(gt_request){.setting = setting})->result;
    gt_measured measured = sample_measured("", gt_metrics_get(&result->metrics, GT_THROUGHPUT));
    measured.setting = setting;
    measured.result = *result;
    return measured;
}

static gt_comparison gain_of(const gt_evidence *run, const gt_measured *from, const gt_measured *to,
                             double margin)
{
    return sample_gain(gt_goal_gain(&run->goal, &to->result.metrics, &from->result.metrics),
                       margin);
}

gt_trial *made_up_trial(gt_evidence *run, made_up_machine *machine, const char *setting)
{
    gt_trial *trial = perform(
        machine, &(gt_request){.phase = GT_PHASE_SEARCH, .setting = whole_setting(setting)});
    *GT_PUSH(test_arena(), run->trials.items, run->trials.count) = trial;
    return trial;
}

gt_evidence *made_up_run(made_up_machine *machine, const char *baseline, const char *winner)
{
    gt_evidence *run = sample_run();
    gt_machine *both = GT_NEW(test_arena(), gt_machine, 1);
    *both = *run->machine;
    both->devices = GT_NEW(test_arena(), gt_device_info, 2);
    both->device_count = 2;
    both->devices[0] = run->machine->devices[0];
    both->devices[0].transfers[GT_TRANSFER_ZERO_COPY] = true;
    both->devices[1] = both->devices[0];
    both->devices[1].type = GT_DEVICE_CPU;
    both->devices[1].name = both->devices[1].label = both->cpu;
    both->devices[1].shares_host_memory = true;
    run->machine = both;
    run->verdict.baseline = measure(machine, whole_setting(baseline));
    run->verdict.winner = measure(machine, whole_setting(winner));
    run->verdict.gain = gain_of(run, &run->verdict.baseline, &run->verdict.winner, 0.01);
    const gt_request timeline = {.kind = GT_TRIAL_TIMELINE,
                                 .setting = run->verdict.baseline.setting};
    run->baseline_timeline = &perform(machine, &timeline)->result;
    for (int batch = 1; batch <= 1024; batch *= 4)
        made_up_trial(run, machine, gt_arena_format(test_arena(), "%s batch=%d", baseline, batch));
    return run;
}

static void answer(gt_advisor *advisor, gt_question *question, made_up_machine *machine)
{
    if (question->key != NULL) {
        question->trial = perform(machine, &question->request);
        question->answered = true;
        return;
    }
    question->change.from = measure(machine, question->change.from.setting);
    question->change.to = measure(machine, question->change.to.setting);
    question->change.gain = gain_of(advisor->evidence, &question->change.from, &question->change.to,
                                    advisor->evidence->verdict.gain.margin);
    gt_answer_change(advisor, question);
}

gt_advice made_up_advice(const gt_evidence *run, made_up_machine *machine)
{
    gt_advisor advisor = {.arena = test_arena(),
                          .evidence = run,
                          .no_trials = machine == NULL ? GT_NO_TIME_LEFT : NULL};
    for (int rounds = 0; !gt_advise(&advisor) && machine != NULL; rounds++) {
        ck_assert_int_lt(rounds, 8);
        for (size_t i = 0; i < advisor.question_count; i++) {
            if (!advisor.questions[i]->answered)
                answer(&advisor, advisor.questions[i], machine);
        }
    }
    return advisor.advice;
}

static const char *said(const gt_remark *remarks, size_t count, const char *id)
{
    gt_text text = {.arena = test_arena()};
    for (size_t i = 0; i < count; i++)
        gt_text_add(&text, strcmp(remarks[i].id, id) == 0 ? remarks[i].text : "");
    return gt_text_string(&text);
}

const gt_finding *assert_found(const gt_advice *advice, const char *id)
{
    const gt_finding *finding = gt_advice_find(advice, id);
    ck_assert_msg(finding != NULL, "no %s: %s%s", id, said(advice->fine, advice->fine_count, id),
                  said(advice->unmeasured, advice->unmeasured_count, id));
    return finding;
}

void assert_fine(const gt_advice *advice, const char *id, const char *part)
{
    ck_assert_ptr_null(gt_advice_find(advice, id));
    assert_contains(said(advice->fine, advice->fine_count, id), part);
}

void assert_unmeasured(const gt_advice *advice, const char *id, const char *part)
{
    ck_assert_ptr_null(gt_advice_find(advice, id));
    ck_assert_str_eq(said(advice->fine, advice->fine_count, id), "");
    assert_contains(said(advice->unmeasured, advice->unmeasured_count, id), part);
}

void assert_silent(const gt_advice *advice, const char *id)
{
    assert_unmeasured(advice, id, "");
    ck_assert_str_eq(said(advice->unmeasured, advice->unmeasured_count, id), "");
}

void assert_gain(const gt_finding *finding, double gain, const char *change)
{
    const gt_setting changes = gt_setting_changes(&finding->to, &finding->from);
    ck_assert_str_eq(gt_setting_text(test_arena(), &changes), change);
    ck_assert_double_eq_tol(finding->gain, gain, 0.01 * gain);
}
