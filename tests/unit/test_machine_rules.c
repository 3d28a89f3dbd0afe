/* Each rule about the machine: firing, silent on a healthy case, and short of evidence. */
#include <math.h>
#include <string.h>

#include "advisors/advisor.h"
#include "base/clock.h"
#include "sample_run.h"
#include "scratch_files.h"

/* A healthy machine, which each test spoils, and what its trials would give. */
static gt_device_info card;
static gt_machine machine;
static gt_evidence evidence;
static gt_result watched;
static gt_trial starts[GT_START_COUNT];
static double gain_of_change;
static gt_advisor advisor;

static gt_result giving(double throughput)
{
    gt_result result = {0};
    gt_metrics_put(&result.metrics, GT_THROUGHPUT, GT_UNIT_NONE, throughput);
    return result;
}

static void set_up(void)
{
    card = (gt_device_info){.name = "Card",
                            .label = "Card",
                            .platform = "",
                            .pci = "0000:01:00.0",
                            .uuid = "",
                            .near_cpus = "0-7",
                            .cache_variable = "A_CACHE"};
    machine = (gt_machine){.inherited_cpus = "0-7",
                           .inherited_count = 8,
                           .allowed_count = 8,
                           .allowed_cpus = "0-7",
                           .total_count = 8,
                           .devices = &card,
                           .device_count = 1};
    const gt_measured usual = {.setting = setting_from("device=Card batch=4 affinity=inherit"),
                               .result = giving(1000)};
    evidence = (gt_evidence){.goal = {.metric = GT_THROUGHPUT, .maximize = true},
                             .machine = &machine,
                             .workload_digest = "d",
                             .verdict = {.winner = usual, .baseline = usual}};
    watched = giving(1000);
    watched.link = (gt_link){6e9, 6e9, 5e9};
    const gt_figure zero = gt_figure_of(0);
    watched.observed = (gt_observed){.cpus = "0-7",
                                     .threads = 2,
                                     .waiting = zero,
                                     .other_cores = zero,
                                     .quota_stops = zero,
                                     .hot = zero,
                                     .capped = zero,
                                     .link = {4, 16},
                                     .top_link = {4, 16}};
    memset(starts, 0, sizeof starts);
    gain_of_change = 1;
}

static void answer(gt_question *question)
{
    if (question->key == NULL) {
        question->change.from.result = giving(1000);
        question->change.to.result = giving(1000 * gain_of_change);
        question->change.gain = sample_gain(gain_of_change, 0.01);
        gt_answer_change(&advisor, question);
        return;
    }
    gt_trial *trial = GT_NEW(test_arena(), gt_trial, 1);
    *trial = question->request.kind == GT_TRIAL_START ? starts[question->request.start]
                                                      : (gt_trial){.result = watched};
    trial->request = question->request;
    question->trial = trial;
    question->answered = true;
}

/* Runs the rule to its end, with or without time for trials. Returns its finding, or NULL. */
static const gt_finding *judge_with(void (*rule)(gt_advisor *), const char *no_trials)
{
    advisor = (gt_advisor){test_arena(), &evidence, no_trials, .rule = "rule"};
    size_t answered = 0;
    do {
        while (answered < advisor.question_count)
            answer(advisor.questions[answered++]);
        advisor.advice = (gt_advice){0};
        rule(&advisor);
    } while (no_trials == NULL && answered < advisor.question_count);
    return gt_advice_find(&advisor.advice, "rule");
}

static const gt_finding *fires(void (*rule)(gt_advisor *), gt_severity severity, const char *seen)
{
    const gt_finding *finding = judge_with(rule, NULL);
    ck_assert_msg(finding != NULL, "nothing found, where \"%s\" was due", seen);
    assert_contains(finding->evidence, seen);
    ck_assert_int_eq(finding->severity, severity);
    return finding;
}

#define assert_fine(rule) ck_assert(!judge_with((rule), NULL) && advisor.advice.fine_count == 1)
#define assert_unmeasured(rule, no_trials)                                                         \
    ck_assert(!judge_with((rule), (no_trials)) && advisor.advice.unmeasured_count == 1 &&          \
              advisor.advice.fine_count == 0)

static void hold_to_one_core(void)
{
    machine.inherited_cpus = watched.observed.cpus = "0";
    machine.inherited_count = 1;
    watched.observed.waiting = gt_figure_of(0.9);
    gain_of_change = 11;
}

START_TEST(cpu_starved)
{
    assert_fine(gt_rule_cpu_starved);
    ck_assert_uint_eq(advisor.question_count, 0);
    hold_to_one_core();
    const gt_finding *finding = fires(gt_rule_cpu_starved, GT_SEVERITY_HIGH, "0.9 of them waited");
    ck_assert_double_eq(finding->gain, 11);
    ck_assert_str_eq(gt_setting_word(&finding->to, GT_KNOB_AFFINITY), "all");
    assert_contains(finding->action, "taskset -c 0-7");
    assert_unmeasured(gt_rule_cpu_starved, "No time.");
    gain_of_change = 0.5;
    assert_fine(gt_rule_cpu_starved);
    gt_setting_put(&evidence.verdict.baseline.setting, "wait", gt_string("poll"));
    ck_assert(isnan(fires(gt_rule_cpu_starved, GT_SEVERITY_LOW, "no clear gain")->gain));
    watched.observed.threads = 1; /* it waits for other programs */
    assert_fine(gt_rule_cpu_starved);
}
END_TEST

START_TEST(cpu_starved_takes_no_cores_in_a_job)
{
    hold_to_one_core();
    machine.scheduler = "Slurm";
    const gt_finding *finding = fires(gt_rule_cpu_starved, GT_SEVERITY_MEDIUM, "core 0");
    ck_assert(isnan(finding->gain) && advisor.question_count == 1);
    assert_contains(finding->action, "srun --cpus-per-task=2");
}
END_TEST

START_TEST(cpu_starved_by_copies)
{
    evidence.engine = GT_ENGINE_COMMAND;
    gt_setting_put(&evidence.verdict.baseline.setting, "copies", gt_integer(4));
    assert_fine(gt_rule_cpu_starved);
    watched.observed.threads = 32;
    watched.observed.waiting = gt_figure_of(24);
    assert_contains(fires(gt_rule_cpu_starved, GT_SEVERITY_MEDIUM, "4 copies")->action, "{cores}");
}
END_TEST

START_TEST(cpu_quota)
{
    ck_assert(!judge_with(gt_rule_cpu_quota, NULL) && advisor.question_count == 0);
    machine.cpu_quota = 1.5;
    assert_fine(gt_rule_cpu_quota);
    assert_unmeasured(gt_rule_cpu_quota, "No time.");
    watched.observed.quota_stops = gt_figure_of(0.75);
    ck_assert(isnan(fires(gt_rule_cpu_quota, GT_SEVERITY_MEDIUM, "in 75% of")->gain));
    watched.observed.quota_stops = (gt_figure){0};
    gt_metrics_put(&watched.metrics, GT_HOST_CORES, GT_UNIT_NONE, 1.5);
    fires(gt_rule_cpu_quota, GT_SEVERITY_MEDIUM, "used 1.5 cores");
}
END_TEST

START_TEST(remote_numa)
{
    ck_assert(!judge_with(gt_rule_remote_numa, NULL) && advisor.question_count == 0);
    card.near_cpus = "4-7";
    assert_fine(gt_rule_remote_numa);
    assert_unmeasured(gt_rule_remote_numa, "No time.");
    gain_of_change = 1.25;
    ck_assert_double_eq(fires(gt_rule_remote_numa, GT_SEVERITY_MEDIUM, "cores 4-7")->gain, 1.25);
    machine.inherited_cpus = "0-3";
    ck_assert(isnan(fires(gt_rule_remote_numa, GT_SEVERITY_MEDIUM, "It has cores 0-3")->gain));
}
END_TEST

static void log_run(gt_phase phase, double throughput, int64_t cost_ns)
{
    gt_trial *trial = GT_NEW(test_arena(), gt_trial, 1);
    *trial = (gt_trial){{.phase = phase, .setting = evidence.verdict.winner.setting},
                        giving(throughput),
                        cost_ns,
                        0};
    *GT_PUSH(test_arena(), evidence.trials.items, evidence.trials.count) = trial;
}

START_TEST(noisy_machine)
{
    assert_fine(gt_rule_noisy_machine);
    assert_unmeasured(gt_rule_noisy_machine, "No time.");
    evidence.verdict.confirmed = true;
    evidence.verdict.baseline.throughput_margin = log(2); /* from 0.5 to 2 */
    fires(gt_rule_noisy_machine, GT_SEVERITY_MEDIUM,
          "the baseline's throughput varied so much that it is known only to within 75%");
    evidence.verdict.winner.throughput_margin = log(1.2);
    fires(gt_rule_noisy_machine, GT_SEVERITY_MEDIUM, "the winner's throughput varied");
    evidence.verdict.confirmed = false;
    machine.on_battery = true;
    fires(gt_rule_noisy_machine, GT_SEVERITY_LOW, "on battery");
    watched.observed.other_processes = gt_figure_of(2);
    fires(gt_rule_noisy_machine, GT_SEVERITY_LOW, "2 other processes have Card open");
    watched.observed.other_cores = gt_figure_of(4);
    fires(gt_rule_noisy_machine, GT_SEVERITY_MEDIUM, "took 50%");
}
END_TEST

START_TEST(throttled)
{
    gt_observed *seen = &watched.observed;
    assert_fine(gt_rule_throttled);
    seen->capped = gt_figure_of(1);
    seen->clock_mhz = gt_figure_of(1900);
    seen->top_clock_mhz = gt_figure_of(2000);
    assert_fine(gt_rule_throttled);
    seen->clock_mhz = gt_figure_of(1200);
    fires(gt_rule_throttled, GT_SEVERITY_LOW, "power limit 100% of the time, and ran at 1200 of");
    seen->hot = gt_figure_of(0.5);
    fires(gt_rule_throttled, GT_SEVERITY_MEDIUM, "temperature limit 50%");
    seen->hot = seen->capped = (gt_figure){0};
    assert_unmeasured(gt_rule_throttled, NULL);
    seen->cpu_overheats = gt_figure_of(3);
    fires(gt_rule_throttled, GT_SEVERITY_LOW, "counted 3");
}
END_TEST

START_TEST(slow_link)
{
    assert_fine(gt_rule_slow_link);
    watched.observed.link = (gt_pcie){4, 4};
    evidence.ceilings = (gt_ceilings){.has_bottleneck = true, .bottleneck = GT_CEILING_LINK};
    assert_contains(fires(gt_rule_slow_link, GT_SEVERITY_HIGH, "7.88 GB/s at most")->summary,
                    "PCIe 4 x4, and could at PCIe 4 x16");
    ck_assert_int_eq(advisor.questions[1]->request.kind, GT_TRIAL_LINK);
    evidence.ceilings.bottleneck = GT_CEILING_KERNELS;
    fires(gt_rule_slow_link, GT_SEVERITY_LOW, "reached 6 GB/s");
    watched.observed.link = (gt_pcie){1, 4}; /* the copies belie it */
    assert_unmeasured(gt_rule_slow_link, NULL);
    watched.observed.link = watched.observed.top_link = (gt_pcie){0};
    assert_unmeasured(gt_rule_slow_link, NULL);
}
END_TEST

START_TEST(driver_not_registered)
{
    ck_assert(!judge_with(gt_rule_driver_not_registered, NULL));
    gt_unlisted_driver driver = {"Maker", "libmaker.so", "Why.", "Do.", .for_gpu = true};
    machine.unlisted = &driver;
    machine.unlisted_count = 1;
    fires(gt_rule_driver_not_registered, GT_SEVERITY_HIGH, "libmaker.so");
    driver.deliberate = true;
    fires(gt_rule_driver_not_registered, GT_SEVERITY_INFO, "libmaker.so");
    evidence.engine = GT_ENGINE_CUDA;
    ck_assert(!judge_with(gt_rule_driver_not_registered, NULL));
}
END_TEST

static void start_takes(gt_start start, int64_t build_ms, int64_t first_launch_ms)
{
    gt_first_launch *kernels = GT_NEW(test_arena(), gt_first_launch, 3);
    kernels[0] = (gt_first_launch){"small", first_launch_ms * GT_MS / 4};
    kernels[1] = (gt_first_launch){"tiny", 0};
    kernels[2] = (gt_first_launch){"large", 3 * first_launch_ms * GT_MS / 4};
    starts[start].result.startup = (gt_startup){200 * GT_MS, build_ms * GT_MS, kernels, 3, 0};
}

START_TEST(cold_start)
{
    start_takes(GT_START_EMPTY_CACHE, 70, 0);
    assert_fine(gt_rule_cold_start);
    ck_assert_uint_eq(advisor.question_count, 1);
    assert_unmeasured(gt_rule_cold_start, "No time.");
    start_takes(GT_START_EMPTY_CACHE, 800, 2000);
    start_takes(GT_START_OWN_CACHE, 100, 0);
    start_takes(GT_START_BINARIES, 50, 0);
    const gt_finding *finding =
        fires(gt_rule_cold_start, GT_SEVERITY_MEDIUM, "(large 1.5 s, small 500 ms)");
    assert_contains(finding->evidence, "after 700 requests");
    assert_contains(finding->action, "clCreateProgramWithBinary");
    ck_assert_double_eq(finding->gain, 12);

    card.cache_fault = "It is off.";
    card.cache_remedy = "Turn it on.";
    start_takes(GT_START_OWN_CACHE, 800, 2000);
    start_takes(GT_START_FILLED_CACHE, 100, 0);
    finding = fires(gt_rule_cold_start, GT_SEVERITY_HIGH, "on and filled: 300 ms");
    ck_assert_str_eq(finding->summary, "Every start compiles for 2.8 s.");
    ck_assert_double_eq(finding->gain, 10);
    assert_contains(finding->action, "Turn it on.");
    start_takes(GT_START_FILLED_CACHE, 800, 2000);
    finding = fires(gt_rule_cold_start, GT_SEVERITY_HIGH, "on and filled: 3 s");
    ck_assert(finding->gain == 12 && strstr(finding->action, "Turn it on.") == NULL);

    card.cache_fault = NULL;
    starts[GT_START_BINARIES].result.status = GT_STATUS_FAILED;
    ck_assert(isnan(fires(gt_rule_cold_start, GT_SEVERITY_HIGH, "your own cache: 3 s")->gain));
}
END_TEST

START_TEST(cold_start_of_a_command)
{
    evidence.engine = GT_ENGINE_COMMAND;
    log_run(GT_PHASE_BASELINE, 1000, 2 * GT_SECOND);
    starts[GT_START_EMPTY_CACHE].cost_ns = 2500 * GT_MS;
    assert_unmeasured(gt_rule_cold_start, NULL); /* it may have a cache of its own */
    starts[GT_START_EMPTY_CACHE].cost_ns = starts[GT_START_FILLED_CACHE].cost_ns = 8 * GT_SECOND;
    assert_unmeasured(gt_rule_cold_start, NULL); /* the machine has become slow */
    starts[GT_START_FILLED_CACHE].cost_ns = 2 * GT_SECOND;
    ck_assert_double_eq(fires(gt_rule_cold_start, GT_SEVERITY_HIGH, "8 s with empty")->gain, 4);
}
END_TEST

const char *add_tests(TCase *tests)
{
    tcase_add_checked_fixture(tests, set_up, NULL);
    tcase_add_test(tests, cpu_starved);
    tcase_add_test(tests, cpu_starved_takes_no_cores_in_a_job);
    tcase_add_test(tests, cpu_starved_by_copies);
    tcase_add_test(tests, cpu_quota);
    tcase_add_test(tests, remote_numa);
    tcase_add_test(tests, noisy_machine);
    tcase_add_test(tests, throttled);
    tcase_add_test(tests, slow_link);
    tcase_add_test(tests, driver_not_registered);
    tcase_add_test(tests, cold_start);
    tcase_add_test(tests, cold_start_of_a_command);
    return "machine rules";
}
