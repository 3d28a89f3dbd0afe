/* A trial log gives back what was written, however it was cut or damaged. */
#include <string.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/file.h"
#include "scratch_files.h"
#include "trials/log.h"
#include "trials/log_lines.h"

static const gt_session *session_new(void)
{
    gt_session *session = GT_NEW(test_arena(), gt_session, 1);
    *session = (gt_session){.arena = test_arena(),
                            .workload = workload_from(ENGINE BUFFERS STEPS),
                            .digest = "0123",
                            .machine = {.cpu = "Some CPU", .inherited_cpus = "0-3"}};
    gt_space *space = &session->sweep.space;
    space->axes[space->axis_count++].name = "batch";
    for (int64_t batch = 1; batch <= 8; batch++)
        gt_values_add(test_arena(), &space->axes[0].values, gt_integer(batch));
    return session;
}

static gt_trial trial_at(int64_t batch, gt_phase phase, gt_status status)
{
    gt_trial trial = {.request.phase = phase, .result.status = status, .cost_ns = batch * GT_MS};
    gt_setting_put(&trial.request.setting, "batch", gt_integer(batch));
    gt_metrics_put(&trial.result.metrics, GT_LATENCY_P50, GT_UNIT_TIME, 1500.25);
    trial.result.detail = status == GT_STATUS_OK ? NULL : "two\nlines";
    return trial;
}

static gt_bytes write_log(const gt_session *session, const gt_trial *trials, size_t count,
                          bool finished)
{
    gt_error error;
    gt_log log;
    gt_bytes bytes;
    json_t *header = gt_log_header_new(session);
    assert_ok(gt_log_open(&log, "log", &error) && gt_log_begin(&log, header, &error), error);
    for (size_t i = 0; i < count; i++)
        assert_ok(gt_log_add(&log, &trials[i], &error), error);
    assert_ok(!finished || gt_log_finish(&log, false, &error), error);
    gt_log_close(&log, false);
    json_decref(header);
    assert_ok(gt_file_read(test_arena(), "log", 1 << 20, &bytes, &error), error);
    return bytes;
}

static gt_log_content read_log(const gt_session *session)
{
    gt_error error;
    gt_log_content content;
    assert_ok(gt_log_read(session, "log", &content, &error), error);
    json_decref(content.header);
    return content;
}

static int64_t batch_of(const gt_trial *trial)
{
    return gt_setting_count(&trial->request.setting, GT_KNOB_BATCH);
}

START_TEST(a_log_cut_at_any_byte_gives_its_whole_lines)
{
    const gt_session *session = session_new();
    const gt_trial trials[] = {trial_at(1, GT_PHASE_BASELINE, GT_STATUS_OK),
                               trial_at(2, GT_PHASE_SEARCH, GT_STATUS_WRONG_OUTPUT)};
    const gt_bytes whole = write_log(session, trials, GT_COUNT(trials), true);
    for (size_t length = whole.length + 1, lines = 4; length-- > 0;) {
        lines -= whole.data[length] == '\n';
        ck_assert_int_eq(truncate("log", (off_t)length), 0);
        const gt_log_content content = read_log(session);
        ck_assert_uint_eq(content.trials.count, lines == 0 ? 0 : lines == 4 ? 2 : lines - 1);
        ck_assert(content.finished == (lines == 4));
        ck_assert(lines == 0 || whole.data[content.sound_bytes - 1] == '\n');
    }
}
END_TEST

START_TEST(a_later_run_gets_the_search_and_the_failures_of_finalists)
{
    const gt_session *session = session_new();
    gt_trial trials[] = {trial_at(1, GT_PHASE_SEARCH, GT_STATUS_OK),
                         trial_at(2, GT_PHASE_SEARCH, GT_STATUS_OK),
                         trial_at(3, GT_PHASE_SEARCH, GT_STATUS_NOT_MEASURED),
                         trial_at(99, GT_PHASE_SEARCH, GT_STATUS_OK),
                         trial_at(5, GT_PHASE_CONFIRM, GT_STATUS_OK),
                         trial_at(6, GT_PHASE_CONFIRM, GT_STATUS_WRONG_OUTPUT),
                         trial_at(7, GT_PHASE_ADVISE, GT_STATUS_FAILED)};
    trials[1].request.kind = GT_TRIAL_LINK;
    write_log(session, trials, GT_COUNT(trials), false);
    const gt_trials read = read_log(session).trials;
    ck_assert_uint_eq(read.count, 2);
    const gt_metric *latency = gt_metrics_find(&read.items[0]->result.metrics, GT_LATENCY_P50);
    ck_assert(latency->unit == GT_UNIT_TIME && latency->value == 1500.25);
    ck_assert_int_eq(batch_of(read.items[1]), 6);
    ck_assert_int_eq(read.items[1]->cost_ns, 6 * GT_MS);
    ck_assert_int_eq(read.items[1]->result.status, GT_STATUS_WRONG_OUTPUT);
    ck_assert_str_eq(read.items[1]->result.detail, "two\nlines");
}
END_TEST

START_TEST(a_damaged_line_costs_one_trial)
{
    const gt_session *session = session_new();
    const gt_trial trials[] = {trial_at(1, GT_PHASE_SEARCH, GT_STATUS_OK),
                               trial_at(2, GT_PHASE_SEARCH, GT_STATUS_OK)};
    const gt_bytes bytes = write_log(session, trials, GT_COUNT(trials), false);
    memset(strchr(bytes.data, '\n') + 1, 0, 20);
    put_bytes("log", bytes.data, bytes.length);
    const gt_trials read = read_log(session).trials;
    ck_assert_uint_eq(read.count, 1);
    ck_assert_int_eq(batch_of(read.items[0]), 2);
}
END_TEST

START_TEST(a_crash_counts_only_if_the_run_outlived_it)
{
    const gt_session *session = session_new();
    const gt_trial trials[] = {trial_at(1, GT_PHASE_SEARCH, GT_STATUS_CRASHED),
                               trial_at(2, GT_PHASE_SEARCH, GT_STATUS_CRASHED)};
    const size_t first_end = write_log(session, trials, 1, false).length;
    write_log(session, trials, 2, false);
    ck_assert_uint_eq(read_log(session).trials.count, 1);
    ck_assert_uint_eq(read_log(session).sound_bytes, first_end);
    write_log(session, trials, 2, true);
    ck_assert_uint_eq(read_log(session).trials.count, 2);
}
END_TEST

const char *add_tests(TCase *tests)
{
    use_scratch_folder(tests);
    tcase_add_test(tests, a_log_cut_at_any_byte_gives_its_whole_lines);
    tcase_add_test(tests, a_later_run_gets_the_search_and_the_failures_of_finalists);
    tcase_add_test(tests, a_damaged_line_costs_one_trial);
    tcase_add_test(tests, a_crash_counts_only_if_the_run_outlived_it);
    return "log";
}
