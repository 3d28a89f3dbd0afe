#include <math.h>
#include <string.h>

#include "profile/entry.h"
#include "profile/fields.h"
#include "report/html/html.h"
#include "report/html/plot.h"
#include "report/text.h"
#include "report/trace.h"
#include "sample_run.h"
#include "suite.h"

static const char *page_of(const gt_evidence *run, bool html)
{
    json_t *entry = gt_entry_new(run);
    const char *page = html ? gt_report_html(test_arena(), "w", entry, run)
                            : gt_report_text(test_arena(), "w", entry);
    json_decref(entry);
    return page;
}

static int count_of(const char *text, const char *part)
{
    int count = 0;
    /* Not strstr, which AddressSanitizer makes scan the whole text for each match. */
    for (const char *at = text; *at != '\0'; at++)
        count += *at == *part && strncmp(at, part, strlen(part)) == 0;
    return count;
}

static gt_trial *add_trial(gt_evidence *run, double latency_ns, double throughput)
{
    gt_trial *trial = sample_add_trial(run, "batch=2", GT_STATUS_OK, NULL);
    gt_metrics_put(&trial->result.metrics, GT_THROUGHPUT, GT_UNIT_NONE, throughput);
    gt_metrics_put(&trial->result.metrics, GT_LATENCY_P50, GT_UNIT_TIME, latency_ns);
    return trial;
}

static void add_span(gt_result *timeline, gt_span span)
{
    *GT_PUSH(test_arena(), timeline->spans, timeline->span_count) = span;
}

/* A request every 15 us: an idle 3, an upload of 4, kernels for 7.75 and a download of 0.25. */
static const gt_result *serial_timeline(const char *kernel)
{
    gt_result *timeline = GT_NEW(test_arena(), gt_result, 1);
    for (uint32_t i = 0; i < 12; i++) {
        const int64_t at = 15000 * (int64_t)i;
        add_span(timeline, (gt_span){GT_STAGE_UPLOAD, "in", i, 0, at, at + 4000});
        add_span(timeline, (gt_span){GT_STAGE_KERNELS, kernel, i, 0, at + 4000, at + 11750});
        add_span(timeline, (gt_span){GT_STAGE_DOWNLOAD, "out", i, 0, at + 11750, at + 12000});
    }
    return timeline;
}

static void add_batch_effect(gt_evidence *run)
{
    static const double relative[] = {0.25, 0.5, 1, NAN};
    run->verdict.effects = GT_NEW(test_arena(), gt_effect, 1);
    run->verdict.effect_count = 1;
    *run->verdict.effects =
        (gt_effect){"batch", GT_NEW(test_arena(), gt_variation, 4), 4, "Because."};
    for (int i = 0; i < 4; i++)
        run->verdict.effects->variations[i] =
            (gt_variation){.value = gt_integer(16 << i),
                           .gain.ratio = relative[i],
                           .status = i < 3 ? GT_STATUS_OK : GT_STATUS_CRASHED};
}

START_TEST(the_text_chart_is_to_scale)
{
    gt_evidence *run = sample_run();
    ck_assert_int_eq(count_of(page_of(run, false), "against batch"), 0);
    add_batch_effect(run);
    assert_contains(page_of(run, false),
                    "Throughput (items/s) against batch\n"
                    "        16 |#########                            600,000\n"
                    "        32 |##################                   1,200,000\n"
                    "        64 |#################################### 2,400,000 chosen\n\n");
    run->goal = (gt_goal){.metric = GT_LATENCY_P50, .unit = GT_UNIT_TIME};
    assert_contains(page_of(run, false),
                    "latency_p50 against batch (lower is better)\n"
                    "        16 |#################################### 730 us\n"
                    "        32 |##################                   370 us\n"
                    "        64 |#########                            183 us chosen\n");
}
END_TEST

START_TEST(the_text_timelines_are_to_scale)
{
    gt_evidence *run = sample_run();
    ck_assert_int_eq(count_of(page_of(run, false), "timelines"), 0);
    run->baseline_timeline = serial_timeline("k");
    run->winner_timeline = serial_timeline("k");
    assert_contains(
        page_of(run, false),
        "  Baseline: 4 requests in 60 us\n"
        "    upload   |...####...........####...........####...........####........|  27%\n"
        "    kernels  |.......########.......########.......########.......########|  52%\n"
        "    download |..............+..............+..............+..............+|   2%\n"
        "  This setting: 4 requests in 60 us\n");
}
END_TEST

START_TEST(a_stall_is_not_shown_as_the_rule)
{
    gt_evidence *run = sample_run();
    run->winner_timeline = serial_timeline("k");
    for (size_t i = 6; i < run->winner_timeline->span_count; i++) {
        run->winner_timeline->spans[i].start_ns += 4000000;
        run->winner_timeline->spans[i].end_ns += 4000000;
    }
    assert_contains(page_of(run, false), ": 4 requests in 60 us\n    upload   |...####.....");
}
END_TEST

START_TEST(an_edited_profile_cannot_widen_the_pictures)
{
    json_t *entry =
        json_pack("{s{si} s{sf} s{s{s{sfsfsfsf}}} s{s{s{sfsf ss++ ss s{sf}}}}}", "settings",
                  "batch", 1, "result", "throughput", 1e14, "explanations", "batch", "relative",
                  "1", 1.0, "-1.234567e200", 9.0, "3", 1e300, "x", -1.0, "evidence", "timelines",
                  "winner", "requests", 1e14, "time_us", 1e300, "upload",
                  "##############################", "##############################", "##########",
                  "kernels", "#\n\033[2J", "busy", "upload", 1e99);
    const char *report = gt_report_text(test_arena(), "w", entry);
    json_decref(entry);
    assert_contains(report, "#| 100%\n    kernels  |#   ");
    for (const char *line = report; *line != '\0'; line += strcspn(line, "\n") + 1)
        ck_assert_msg(strcspn(line, "\n") <= 80, "too wide: %s", line);
}
END_TEST

static const char *front_of(const gt_evidence *run, const char *x, const char *y)
{
    const gt_plot plot = gt_plot_make(test_arena(), run, x, y);
    const gt_plot front = gt_plot_front(test_arena(), &plot);
    gt_text numbers = {.arena = test_arena()};
    for (size_t i = 0; i < front.count; i++)
        gt_text_format(&numbers, "%zu", front.dots[i].number);
    return gt_text_string(&numbers);
}

START_TEST(the_front_holds_what_nothing_beats)
{
    gt_evidence *run = sample_run();
    add_trial(run, 20, 100);
    add_trial(run, 40, 400);
    add_trial(run, 20, 200);
    add_trial(run, 30, 200);
    add_trial(run, 10, 50);
    add_trial(run, 1, 900)->request.kind = GT_TRIAL_KERNELS;
    add_trial(run, 1, 900)->result.status = GT_STATUS_WRONG_OUTPUT;
    ck_assert_str_eq(front_of(run, GT_LATENCY_P50, GT_THROUGHPUT), "421");
    ck_assert_str_eq(front_of(run, NULL, GT_THROUGHPUT), "01");
    ck_assert_str_eq(front_of(run, NULL, GT_LATENCY_P50), "04");
    gt_metrics_put(&run->goal.limits, GT_LATENCY_P50, GT_UNIT_TIME, 25);
    ck_assert_str_eq(front_of(run, NULL, GT_THROUGHPUT), "02");
    const char *page = page_of(run, true);
    ck_assert_int_eq(count_of(page, "<title>trial "), 5);
    ck_assert_int_eq(count_of(page, "class=\"c0 over\""), 2);
    assert_contains(page, ">limit 25 ns</text>");
}
END_TEST

START_TEST(scales_hold_any_figures)
{
    const gt_scale decades = gt_scale_around(10, 1000, GT_UNIT_NONE);
    ck_assert_double_eq_tol(gt_scale_percent(&decades, 100), 50, 1e-9);
    static const double ranges[][2] = {
        {0, 0}, {5, 5}, {-3, 4}, {-1.7e308, 1.7e308}, {1e-320, 1e308}, {1e-299, 1e299}};
    for (size_t i = 0; i < GT_COUNT(ranges); i++) {
        const gt_scale scale = gt_scale_around(ranges[i][0], ranges[i][1], GT_UNIT_NONE);
        gt_text svg = {.arena = test_arena()};
        gt_scale_draw(&svg, &scale, true);
        const char *drawn = gt_text_string(&svg);
        ck_assert_int_ge(count_of(drawn, "<text"), 2);
        ck_assert_int_eq(count_of(drawn, "nan") + count_of(drawn, "inf"), 0);
    }
}
END_TEST

START_TEST(the_chart_suits_the_goal)
{
    gt_evidence *run = sample_run();
    ck_assert_int_eq(count_of(page_of(run, true), "Every trial"), 0);
    gt_trial *trial = add_trial(run, NAN, 100);
    assert_contains(page_of(run, true), "\"throughput, items/s (log scale) against trial\"");
    gt_metrics_put(&trial->result.metrics, GT_LATENCY_P99, GT_UNIT_TIME, 7);
    run->goal = (gt_goal){.metric = GT_LATENCY_P99, .unit = GT_UNIT_TIME};
    assert_contains(page_of(run, true), " against latency_p99 (log scale)\"");
    ck_assert_int_eq(count_of(page_of(run, true), "<figure>"), 1);
    gt_metrics_put(&add_trial(run, 5, 5)->result.metrics, GT_HOST_CORES, GT_UNIT_NONE, 0);
    run->goal = (gt_goal){.metric = GT_HOST_CORES};
    run->verdict.goal_met = false;
    const char *page = page_of(run, true);
    assert_contains(page, " against latency_p50 (log scale)\"");
    assert_contains(page, "\"host_cores against trial\"");
    assert_contains(page, ">nearest miss</text>");
}
END_TEST

START_TEST(bars_and_lanes_are_to_scale)
{
    gt_evidence *run = sample_run();
    add_batch_effect(run);
    run->winner_timeline = serial_timeline("a<b");
    const char *page = page_of(run, true);
    assert_contains(page, "width:25.0%\"></i></span><span class=\"figure \">25%");
    assert_contains(page, "<i class=\"chosen\" style=\"width:100.0%\">");
    assert_contains(page, ">128</span><span class=\"none failed\">crashed");
    assert_contains(page, "This setting: 8 requests in 120 us");
    assert_contains(page, "x=\"2.50%\" width=\"3.33%\"");
    ck_assert_int_eq(count_of(page, "<title>a&lt;b: 7.75 us"), 8);
    run->goal = (gt_goal){.metric = GT_LATENCY_P50, .unit = GT_UNIT_TIME};
    assert_contains(page_of(run, true), "width:100.0%\"></i></span><span class=\"figure \">400%");
}
END_TEST

START_TEST(ten_thousand_trials_are_all_drawn)
{
    gt_evidence *run = sample_run();
    for (int i = 0; i < 10000; i++)
        add_trial(run, 1000 + i, 1 + i % 997);
    ck_assert_int_eq(count_of(page_of(run, true), "<title>trial "), 10000);
    ck_assert_int_eq(count_of(gt_report_trace(test_arena(), run), "\"ph\":\"X\""), 10000);
}
END_TEST

/* "TRACK:NAME@START+LENGTH" for each slice, in nanoseconds. */
static const char *slices_of(const gt_evidence *run)
{
    json_t *trace = json_loads(gt_report_trace(test_arena(), run), 0, NULL);
    const json_t *events = json_object_get(trace, "traceEvents");
    const char *tracks[32] = {0};
    gt_text slices = {.arena = test_arena()};
    for (size_t i = 0; i < json_array_size(events); i++) {
        const json_t *event = json_array_get(events, i);
        const char *name = gt_field_string(event, "name");
        const int track = (int)gt_field_number(event, "tid");
        if (strcmp(name, "thread_name") == 0)
            tracks[track] = gt_field_string(json_object_get(event, "args"), "name");
        if (strcmp(gt_field_string(event, "ph"), "X") == 0)
            gt_text_format(&slices, "%s:%s@%.0f+%.0f\n", tracks[track], name,
                           1e3 * gt_field_number(event, "ts"), 1e3 * gt_field_number(event, "dur"));
    }
    json_decref(trace);
    return gt_text_string(&slices);
}

START_TEST(no_slices_of_a_track_overlap)
{
    gt_evidence *run = sample_run();
    gt_result timeline = {0};
    add_span(&timeline, (gt_span){GT_STAGE_KERNELS, "a", 0, 0, 0, 1001});
    add_span(&timeline, (gt_span){GT_STAGE_KERNELS, "b", 1, 0, 500, 1500});
    add_span(&timeline, (gt_span){GT_STAGE_KERNELS, "c\"", 2, 1, 600, 700});
    add_span(&timeline, (gt_span){GT_STAGE_UPLOAD, "d\xff", 3, 0, 700, 800});
    add_span(&timeline, (gt_span){GT_STAGE_KERNELS, "e", 3, 0, 1001, 2000});
    run->winner_timeline = &timeline;
    add_trial(run, 1, 1)->cost_ns = 5400;
    gt_trial *failed = sample_add_trial(run, "batch=1", GT_STATUS_CRASHED, "\xff");
    failed->request.phase = GT_PHASE_SEARCH;
    failed->cost_ns = 2000;
    ck_assert_str_eq(slices_of(run), "timeline:winner@0+2000\n"
                                     "queue 0 upload:d?@700+100\n"
                                     "queue 0 kernels:a@0+1000\n"
                                     "queue 0 kernels:e@1001+999\n"
                                     "queue 0 kernels (overlapping):b@500+1000\n"
                                     "queue 1 kernels:c\"@600+100\n"
                                     "baseline:throughput@0+5000\n"
                                     "search:crashed@5000+2000\n");
}
END_TEST

const char *add_tests(TCase *tests)
{
    tcase_add_test(tests, the_text_chart_is_to_scale);
    tcase_add_test(tests, the_text_timelines_are_to_scale);
    tcase_add_test(tests, a_stall_is_not_shown_as_the_rule);
    tcase_add_test(tests, an_edited_profile_cannot_widen_the_pictures);
    tcase_add_test(tests, the_front_holds_what_nothing_beats);
    tcase_add_test(tests, scales_hold_any_figures);
    tcase_add_test(tests, the_chart_suits_the_goal);
    tcase_add_test(tests, bars_and_lanes_are_to_scale);
    tcase_add_test(tests, ten_thousand_trials_are_all_drawn);
    tcase_add_test(tests, no_slices_of_a_track_overlap);
    return "pictures";
}
