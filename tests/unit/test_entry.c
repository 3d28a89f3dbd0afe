#include <string.h>

#include "profile/emit.h"
#include "profile/entry.h"
#include "profile/fields.h"
#include "profile/splice.h"
#include "sample_run.h"
#include "suite.h"

/* Takes the reference. */
static const char *flow(json_t *value)
{
    gt_text text = {.arena = test_arena()};
    gt_emit_flow(&text, value);
    json_decref(value);
    return gt_text_string(&text);
}

static const char *evidence_field(const gt_evidence *run, const char *key)
{
    json_t *entry = gt_entry_new(run);
    const char *text = flow(json_incref(json_object_get(json_object_get(entry, "evidence"), key)));
    json_decref(entry);
    return text;
}

START_TEST(an_entry_is_short_rounded_and_in_order)
{
    gt_evidence *run = sample_run();
    gt_metrics_put(&run->goal.limits, GT_LATENCY_P99, GT_UNIT_TIME, 5.125e6);
    gt_variation queues[] = {{.value = gt_integer(1), .gain.ratio = 0.5312},
                             {.value = gt_integer(4), .gain.ratio = 1},
                             {.value = gt_integer(8), .status = GT_STATUS_CRASHED}};
    run->verdict.effects =
        &(gt_effect){.knob = "queues", .variations = queues, .count = 3, .why = "So."};
    run->verdict.effect_count = 1;
    json_t *entry = gt_entry_new(run);
    json_t *workload = json_pack("{ss}", "name", "w");
    ck_assert_str_eq(
        gt_splice_first(test_arena(), workload, entry).data,
        "gputune_profile: 1\nworkload: {name: \"w\"}\nmachines:\n"
        "  - id: \"acme-g1+acme-c2\"\n"
        "    match: {device: \"Acme G1\", platform: \"Acme\", driver: \"525.10\", "
        "cpu: \"Acme C2\"}\n"
        "    workload_digest: \"1234e567\"\n"
        "    goal: {maximize: \"throughput\", limits: {latency_p99_us: 5125}}\n"
        "    settings: {device: \"gpu\", batch: 64, queues: 4, transfer: \"pinned\"}\n"
        "    result: {throughput: 2400000, throughput_ci: [2340000, 2470000], latency_p50_us: 183, "
        "latency_p99_us: 215, host_cores: 1.0, speedup: 2.4, speedup_ci: [2.31, 2.49], "
        "verified: true, confirmed: true}\n"
        "    baseline:\n      assumed: false\n"
        "      settings: {device: \"gpu\", batch: 1, queues: 4, transfer: \"pageable\"}\n"
        "      result: {throughput: 1000000, throughput_ci: [975000, 1030000], "
        "latency_p50_us: 183, latency_p99_us: 215, host_cores: 1.0, verified: true, "
        "confirmed: true}\n"
        "    explanations:\n      queues:\n        why: \"So.\"\n"
        "        relative: {\"1\": 0.53, \"4\": 1.0}\n"
        "    advice: []\n    evidence: {engine: \"opencl\"}\n");
    gt_setting setting;
    gt_error error = {0};
    ck_assert(gt_entry_setting(test_arena(), entry, &setting, &error));
    json_decref(entry);
    json_decref(workload);
    ck_assert(gt_setting_equal(&setting, &run->verdict.winner.setting));
}
END_TEST

START_TEST(what_yaml_readers_differ_on_is_spelled_out)
{
    ck_assert_str_eq(
        flow(json_pack("{sf sf ss ss ss}", "no", 1e-5, "On", 2e22, "1_0", "null", "a: b", "\"\\",
                       "c", "\n\x1b\xc2\x85\xe2\x80\xa8\xef\xbb\xbf\xc3\xa9")),
        "{\"no\": 1.0e-05, \"On\": 2.0e+22, \"1_0\": \"null\", \"a: b\": \"\\\"\\\\\", "
        "c: \"\\u000a\\u001b\\u0085\\u2028\\ufeff\xc3\xa9\"}");
}
END_TEST

START_TEST(a_p99_needs_requests_behind_it_or_a_goal_that_names_it)
{
    gt_measured measured = sample_measured("batch=1", 100);
    measured.result.requests = 199;
    const char *few = flow(gt_entry_result_for_goal_new(&measured, &sample_run()->goal, false));
    assert_contains(few, "latency_p50_us: 183, latency_p99_requests: 199,");
    const gt_goal goal = {.metric = GT_LATENCY_P99, .unit = GT_UNIT_TIME};
    assert_contains(flow(gt_entry_result_for_goal_new(&measured, &goal, false)),
                    "latency_p99_us: 215, latency_p99_requests: 199,");
    measured.result.requests = _i == 0 ? 200 : 0; /* enough, or a command's own figure */
    assert_contains(flow(gt_entry_result_for_goal_new(&measured, &sample_run()->goal, false)),
                    "latency_p99_us: 215, host_cores");
}
END_TEST

START_TEST(a_commands_metrics_keep_their_units_and_clash_with_nothing)
{
    gt_measured measured = {.result = {.unverified_reason = "it is a command"}};
    gt_metrics_put(&measured.result.metrics, "load", GT_UNIT_TIME, 2.5e9);
    gt_metrics_put(&measured.result.metrics, "peak", GT_UNIT_BYTES, 4000);
    gt_metrics_put(&measured.result.metrics, "verified", GT_UNIT_NONE, -0.25);
    json_t *result = gt_entry_result_for_goal_new(&measured, &sample_run()->goal, true);
    const gt_metrics back = gt_field_metrics(test_arena(), result);
    ck_assert_double_eq(gt_metrics_get(&back, "load"), 2.5e9);
    ck_assert_double_eq(gt_metrics_get(&back, "verified"), -0.25);
    ck_assert_str_eq(flow(result), "{load_us: 2500000, peak_bytes: 4000, metric_verified: -0.25, "
                                   "verified: false, unverified_reason: \"it is a command\", "
                                   "confirmed: true}");
}
END_TEST

START_TEST(details_lose_their_folders_and_their_length)
{
    ck_assert_str_eq(flow(gt_field_detail_new(" /tmp/x/k.cl:3: '/home/a b/c.h'\n\x1b[1mat 2 GB/s, "
                                              "a / b, dir=/var/cache/ \xff\n")),
                     "\"k.cl:3: 'c.h' at 2 GB/s, a / b, dir=cache/ ?\"");
    const char *long_one = flow(gt_field_detail_new(gt_arena_format(test_arena(), "%0999d", 0)));
    ck_assert_uint_eq(strlen(long_one), 240 + strlen("\"...\""));
}
END_TEST

static const char *id_of(const char *cpu, const char *first, const char *second)
{
    gt_device_info devices[] = {{.name = first},
                                {.name = second, .engine = GT_ENGINE_CUDA},
                                {.name = "pthread-haswell", .type = GT_DEVICE_CPU}};
    return gt_machine_id(test_arena(),
                         &(gt_machine){.cpu = cpu, .devices = devices, .device_count = 3});
}

START_TEST(an_id_names_models_and_nothing_else)
{
    ck_assert_str_eq(id_of("Intel(R) Xeon(R) Platinum 8480C", "NVIDIA H200", "NVIDIA H200"),
                     "nvidia-h200+xeon-8480c");
    ck_assert_str_eq(id_of("AMD EPYC 7763 64-Core Processor", "gfx90a:sramecc+:xnack-",
                           "AMD Radeon RX 6800 (navi21, LLVM 15.0.6, DRM 3.49)"),
                     "amd-radeon-rx-6800+gfx90a+epyc-7763");
    ck_assert_str_eq(id_of("11th Gen Intel(R) Core(TM) i7-1165G7 @ 2.80GHz", "B", "A"),
                     "a+b+core-i7-1165g7");
    ck_assert_str_eq(gt_machine_id(test_arena(), &(gt_machine){.cpu = ""}), "cpu");
}
END_TEST

START_TEST(failures_are_named_by_the_fewest_values_that_tell_them_apart)
{
    gt_evidence *run = sample_run();
    for (int i = 26; i >= 0; i--) {
        const int batch = i % 3;
        const int mode = i / 3 % 3;
        const int tile = i / 9;
        const bool pair = batch == 1 && mode == 2;
        sample_add_trial(
            run, gt_arena_format(test_arena(), "batch=%d mode=%d tile=%d", batch, mode, tile),
            tile > 0 ? GT_STATUS_UNSUPPORTED
            : pair   ? GT_STATUS_CRASHED
                     : GT_STATUS_OK,
            tile > 0 ? "too wide" : NULL);
    }
    sample_add_trial(run, "batch=0 mode=0 tile=0", GT_STATUS_FAILED, "x")->request.kind =
        GT_TRIAL_LINK;
    ck_assert_str_eq(evidence_field(run, "failures"),
                     "[{status: \"crashed\", when: {batch: [1], mode: [2]}, trials: 1}, "
                     "{status: \"unsupported\", when: {tile: [1, 2]}, trials: 18, "
                     "detail: \"too wide\"}]");
}
END_TEST

START_TEST(a_setting_that_also_worked_failed_only_sometimes)
{
    gt_evidence *run = sample_run();
    sample_add_trial(run, "batch=1", GT_STATUS_OK, NULL);
    sample_add_trial(run, "batch=2", GT_STATUS_OK, NULL);
    sample_add_trial(run, "batch=2", GT_STATUS_CRASHED, NULL);
    ck_assert_str_eq(evidence_field(run, "failures"),
                     "[{status: \"crashed\", when: {batch: [2]}, trials: 1, sometimes: true}]");
}
END_TEST

START_TEST(many_failures_are_counted_and_hide_no_other_kind)
{
    gt_evidence *run = sample_run();
    sample_add_trial(run, "tile=0", GT_STATUS_OK, NULL);
    for (int tile = 1; tile <= 100; tile++)
        sample_add_trial(run, gt_arena_format(test_arena(), "tile=%d", tile),
                         GT_STATUS_WRONG_OUTPUT, gt_arena_format(test_arena(), "at %d", tile));
    sample_add_trial(run, "tile=101", GT_STATUS_TIMED_OUT, NULL);
    assert_contains(evidence_field(run, "failures"), "\"timed_out\", when: {tile: [101]}");
    ck_assert_str_eq(evidence_field(run, "more_failures"), "89");
}
END_TEST

START_TEST(a_setting_is_cut_off_only_if_no_trial_of_it_ended)
{
    gt_evidence *run = sample_run();
    const char *const cut[] = {"batch=1", "batch=2", "batch=2", "batch=4"};
    for (size_t i = 0; i < GT_COUNT(cut); i++)
        sample_add_trial(run, cut[i], GT_STATUS_NOT_MEASURED, NULL);
    sample_add_trial(run, "batch=1", GT_STATUS_OK, NULL);
    ck_assert_str_eq(evidence_field(run, "cut_off"), "2");
    ck_assert_str_eq(evidence_field(run, "failures"), "null");
}
END_TEST

const char *add_tests(TCase *tests)
{
    tcase_add_test(tests, an_entry_is_short_rounded_and_in_order);
    tcase_add_test(tests, what_yaml_readers_differ_on_is_spelled_out);
    tcase_add_loop_test(tests, a_p99_needs_requests_behind_it_or_a_goal_that_names_it, 0, 2);
    tcase_add_test(tests, a_commands_metrics_keep_their_units_and_clash_with_nothing);
    tcase_add_test(tests, details_lose_their_folders_and_their_length);
    tcase_add_test(tests, an_id_names_models_and_nothing_else);
    tcase_add_test(tests, failures_are_named_by_the_fewest_values_that_tell_them_apart);
    tcase_add_test(tests, a_setting_that_also_worked_failed_only_sometimes);
    tcase_add_test(tests, many_failures_are_counted_and_hide_no_other_kind);
    tcase_add_test(tests, a_setting_is_cut_off_only_if_no_trial_of_it_ended);
    return "entry";
}
