#include <string.h>

#include "base/clock.h"
#include "base/text.h"
#include "profile/entry.h"
#include "report/csv.h"
#include "report/text.h"
#include "sample_run.h"
#include "suite.h"

#define assert_lacks(text, part)                                                                   \
    ck_assert_msg(strstr((text), (part)) == NULL, "\"%s\" is in:\n%s", (part), (text))

static const char *report_of(const gt_evidence *run, const char *name)
{
    json_t *entry = gt_entry_new(run);
    const char *report = gt_report_text(test_arena(), name, entry);
    json_decref(entry);
    return report;
}

/* The report on one line, once its own lines are known to fit. */
static const char *words_of(const gt_evidence *run)
{
    const char *report = report_of(run, "w");
    for (const char *line = report; *line != '\0'; line += strcspn(line, "\n") + 1)
        ck_assert_msg(strcspn(line, "\n") <= 80, "too wide: %s", line);
    gt_text words = {.arena = test_arena()};
    for (const char *at = report; *at != '\0'; at += strspn(at, " \n")) {
        const int length = (int)strcspn(at, " \n");
        gt_text_format(&words, "%.*s ", length, at);
        at += length;
    }
    return gt_text_string(&words);
}

START_TEST(the_answer_comes_first)
{
    gt_evidence *run = sample_run();
    run->ceilings =
        (gt_ceilings){.measured = {[GT_CEILING_LINK] = true, [GT_CEILING_HOST] = true},
                      .throughput = {[GT_CEILING_LINK] = 2.64e6, [GT_CEILING_HOST] = 9e6},
                      .has_bottleneck = true,
                      .bottleneck = GT_CEILING_LINK,
                      .share = 0.909};
    const char *words = words_of(run);
    assert_contains(words, "w on acme-g1+acme-c2 Use the setting below: it gives 2.4 times the "
                           "baseline's throughput (95% interval: 2.31 to 2.49). Setting device=gpu "
                           "batch=64 queues=4 transfer=pinned Result 2,400,000 items/s +/-2.7%, ");
    assert_contains(words, "Baseline batch=1 transfer=pageable: 1,000,000 items/s");
    assert_contains(words,
                    "Limited by the link: this setting reaches 91% of the 2,640,000 items/s");
    assert_contains(words, "waiting for a batch to gather is not in it");
    assert_lacks(words, "What failed");
    assert_lacks(words, "unconfirmed");
    run->ceilings.share = 0.4;
    assert_contains(words_of(run), "Limited by no one part: this setting reaches only 40% of");
}
END_TEST

START_TEST(an_assumed_baseline_leads_with_the_result)
{
    gt_evidence *run = sample_run();
    run->baseline_assumed = true;
    assert_contains(words_of(run), "it gives 2,400,000 items/s. That is 2.4 times the baseline's");
    run->verdict.baseline = run->verdict.winner;
    assert_lacks(words_of(run), "Keep what you have");
}
END_TEST

START_TEST(no_gain_is_claimed_within_the_interval)
{
    gt_evidence *run = sample_run();
    run->verdict.winner = _i == 0 ? run->verdict.baseline : sample_measured("batch=2", 1030000);
    run->verdict.gain = sample_gain(_i == 0 ? 1 : 1.03, 0.035);
    assert_contains(words_of(run),
                    _i == 0 ? "Keep what you have" : "Nothing swept is measurably better");
    assert_lacks(words_of(run), " times ");
}
END_TEST

START_TEST(a_baseline_that_fails_or_breaks_a_limit_is_not_kept)
{
    gt_evidence *run = sample_run();
    run->verdict.winner = sample_measured("batch=2", 500000);
    gt_metrics_put(&run->goal.limits, GT_LATENCY_P99, GT_UNIT_TIME, 1e6);
    gt_metrics_put(&run->verdict.baseline.result.metrics, GT_LATENCY_P99, GT_UNIT_TIME, 3e6);
    run->verdict.gain = sample_gain(0.5, 0.035);
    assert_contains(words_of(run), "Use the setting below: it gives 500,000 items/s.");
    assert_contains(words_of(run), "its latency_p99 is 3 ms, over the limit of 1 ms.");
    run->verdict.baseline.result = (gt_result){.status = GT_STATUS_CRASHED};
    assert_contains(words_of(run),
                    "it gives 500,000 items/s. No gain can be stated: the baseline crashed.");
}
END_TEST

START_TEST(a_minimised_goal_is_told_as_lower)
{
    gt_evidence *run = sample_run();
    run->goal = (gt_goal){.metric = GT_LATENCY_P50, .unit = GT_UNIT_TIME};
    run->verdict.gain = sample_gain(3, 0.035);
    gt_metrics_put(&run->verdict.baseline.result.metrics, GT_LATENCY_P50, GT_UNIT_TIME, 3 * 183210);
    assert_contains(words_of(run), "it gives 3 times lower latency_p50 than the baseline (95%");
    assert_contains(words_of(run), "Goal the lowest latency_p50");
}
END_TEST

START_TEST(a_missed_goal_names_the_limit)
{
    gt_evidence *run = sample_run();
    run->verdict.goal_met = false;
    gt_metrics_put(&run->goal.limits, GT_THROUGHPUT, GT_UNIT_NONE, 3e6);
    assert_contains(words_of(run), "No setting met the goal. The nearest miss is below: its "
                                   "throughput is 2,400,000, under the limit of 3,000,000.");
}
END_TEST

START_TEST(a_run_with_no_figures_says_why)
{
    gt_evidence *run = sample_run();
    run->verdict.goal_met = false;
    run->verdict.winner = run->verdict.baseline = (gt_measured){0};
    ck_assert_str_eq(words_of(run),
                     "w on acme-g1+acme-c2 The run ended before any setting was measured. ");
    run->verdict.winner.result.status = GT_STATUS_BUILD_FAILED;
    sample_add_trial(run, "batch=1", GT_STATUS_BUILD_FAILED, "error: /tmp/a/k.cl:1: no");
    sample_add_trial(run, "batch=2", GT_STATUS_BUILD_FAILED, "error: /tmp/a/k.cl:1: no");
    assert_contains(words_of(run), "Every setting that was tried failed. What failed - Every "
                                   "setting failed to build (2 trials): error: k.cl:1: no");
}
END_TEST

START_TEST(doubts_and_gaps_come_with_their_reasons)
{
    gt_evidence *run = sample_run();
    run->verdict.confirmed = false;
    run->verdict.budget_needed_ns = 44500 * GT_MS;
    run->verdict.winner.result.verified = false;
    run->verdict.winner.result.unverified_reason = "they never change";
    run->verdict.winner.result.requests = 12;
    run->fixed = &(gt_fixed_knob){"batch", "nothing depends on it"};
    run->fixed_count = 1;
    sample_add_trial(run, "batch=9", GT_STATUS_NOT_MEASURED, NULL);
    const char *words = words_of(run);
    assert_contains(words, "acme-c2 Unconfirmed: the run ended before it had timed enough. "
                           "--budget 45s would do. The setting below gives");
    assert_contains(words, "The outputs were not verified: they never change.");
    assert_contains(words, "What could not be measured - 1 setting was cut off");
    assert_contains(words, "latency_p99: too few requests were timed (12).");
    assert_contains(words, "batch was not swept: nothing depends on it");
}
END_TEST

START_TEST(a_command_stays_on_one_line)
{
    gt_evidence *run = sample_run();
    run->engine = GT_ENGINE_COMMAND;
    run->command = gt_arena_format(test_arena(), "app  'a b' --x=%0100d", 1);
    run->verdict.winner.result.verified = false;
    const char *report = report_of(run, "w");
    assert_contains(report, gt_arena_format(test_arena(), "\n  %s\n", run->command));
    assert_contains(report, "The outputs were not verified.");
    assert_lacks(report, "batch to gather");
}
END_TEST

START_TEST(others_text_breaks_neither_the_page_nor_the_terminal)
{
    gt_evidence *run = sample_run();
    const char *wide = gt_arena_format(test_arena(), "%0300d", 0);
    gt_setting_put(&run->verdict.winner.setting, wide, gt_string("a\nb\x1b]0;x\a"));
    run->verdict.effects = &(gt_effect){.knob = wide, .why = wide};
    run->verdict.effect_count = 1;
    assert_contains(words_of(run), "b?]0;x?");
    assert_contains(report_of(run, "\x1b[31mred\r"), "red on ");
    assert_lacks(report_of(run, "\x1b[31mred\r"), "\x1b");
}
END_TEST

START_TEST(a_name_too_long_for_a_line_breaks_between_its_words)
{
    gt_evidence *run = sample_run();
    const char *name = "pthread-skylake-avx512-Intel(R) Xeon(R) Processor @ 2.60GHz";
    gt_setting_put(&run->verdict.winner.setting, "a_long_knob", gt_string(name));
    assert_contains(words_of(run), name);
}
END_TEST

START_TEST(the_csv_holds_every_trial_and_no_formula)
{
    gt_evidence *run = sample_run();
    gt_trial *good = sample_add_trial(run, "batch=1 bias=-0.5", GT_STATUS_OK, NULL);
    good->result = (gt_result){.requests = 7, .verified = true};
    good->cost_ns = 1500 * GT_MS;
    gt_metrics_put(&good->result.metrics, GT_LATENCY_P50, GT_UNIT_TIME, 1500);
    sample_add_trial(run, "batch=2 @x=-O2", GT_STATUS_FAILED, " =cmd(\"a\",\nb)");
    ck_assert_str_eq(gt_report_csv(test_arena(), &run->trials),
                     "trial,phase,kind,status,batch,bias,\"'@x\",latency_p50_us,requests,verified,"
                     "seconds,detail\n"
                     "0,baseline,throughput,ok,1,-0.5,,1.5,7,true,1.500000,\n"
                     "1,baseline,throughput,failed,2,,\"'-O2\",,,false,0.000000,"
                     "\"' =cmd(\"\"a\"\", b)\"\n");
}
END_TEST

const char *add_tests(TCase *tests)
{
    tcase_add_test(tests, the_answer_comes_first);
    tcase_add_test(tests, an_assumed_baseline_leads_with_the_result);
    tcase_add_loop_test(tests, no_gain_is_claimed_within_the_interval, 0, 2);
    tcase_add_test(tests, a_baseline_that_fails_or_breaks_a_limit_is_not_kept);
    tcase_add_test(tests, a_minimised_goal_is_told_as_lower);
    tcase_add_test(tests, a_missed_goal_names_the_limit);
    tcase_add_test(tests, a_run_with_no_figures_says_why);
    tcase_add_test(tests, doubts_and_gaps_come_with_their_reasons);
    tcase_add_test(tests, a_command_stays_on_one_line);
    tcase_add_test(tests, others_text_breaks_neither_the_page_nor_the_terminal);
    tcase_add_test(tests, a_name_too_long_for_a_line_breaks_between_its_words);
    tcase_add_test(tests, the_csv_holds_every_trial_and_no_formula);
    return "report";
}
