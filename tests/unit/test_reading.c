/* Metrics from programs' output as it really comes. */

#include "base/text.h"
#include "engines/command/output.h"
#include "engines/command/printed_unit.h"
#include "engines/command/reading.h"
#include "suite.h"

#define RATE(pattern) .name = GT_THROUGHPUT, .regex = (pattern)
#define LATENCY(pattern) .name = GT_LATENCY_P50, .unit = GT_UNIT_TIME, .regex = (pattern)
#define AT(path) .name = "score", .json_path = (path)

typedef struct example {
    gt_command_metric metric;
    const char *output;
    double value;
    gt_unit unit;
} example;

static const example readable[] = {
    {{RATE("fps: (\\d+)")}, "fps: 1\nfps: 22\nfps: none\n", .value = 22},
    {{RATE("^fps: (\\d+)$")}, "fps: \x1b[1;32m7\x1b(B\x1b[m\r\nbye\r\n", .value = 7},
    {{RATE("^(\\d+)$")}, "10\r20\r\x1b]0;title 9\a30", .value = 30},
    {{RATE("([\\d.]+) FPS")}, "\xff\xfe 1,234,567.5 FPS", .value = 1234567.5},
    {{RATE("fps: ([\\d.]+)")}, "fps: 12'345.5.", .value = 12345.5},
    {{RATE("fps: (\\d{1,9})")}, "fps: 12\u202f345", .value = 12345},
    {{RATE("fps: ([\\d,.]+)")}, "fps: 1,234.5, done", .value = 1234.5},
    {{RATE("fps: (.*)")}, "fps: 1 234 items/s", .value = 1234},
    {{RATE("^\\d+,(\\d+),")}, "8,123,456\n", .value = 123},
    {{RATE("(\\S+) FPS")}, "1.5e+06 FPS", .value = 1.5e6},
    {{RATE("([\\d.]+)(k|M)? FPS")}, "2.5M FPS", .value = 2.5e6},
    {{RATE("([\\d.]+) (MB|GB)/s")}, "2 GB/s", .value = 2e9},
    {{RATE("([\\d.]+) (FPS)")}, "3 FPS", .value = 3},
    {{LATENCY("([\\d.]+) (ms|us)")}, "9 ms, then 2.5 us", 2500, GT_UNIT_TIME},
    {{LATENCY("took ([\\d.]+)"), .scale = 1e6}, "took 2.5", 2.5e6, GT_UNIT_TIME},
    {{.name = "wait", .regex = "(\\d+) (\\w+)"}, "3 milliseconds", 3e6, GT_UNIT_TIME},
    {{.name = "peak", .regex = "(\\d+) (\\w+)"}, "3 KiB", 3072, GT_UNIT_BYTES},
    {{RATE("([\\d.]+) img/s, loss")}, "1,234.5 img/s, loss 2", .value = 1234.5},
    {{RATE("rate ([\\d.]+),\\s+loss")}, "rate 1,234, loss 2", .value = 1234},
    {{RATE("^\\d+,\\s*(\\d+)")}, "8,123,456", .value = 123},
    {{RATE("rate ([\\d.]+)")}, "rate 2.5M", .value = 2.5e6},
    {{RATE("rate ([\\d.]+)")}, "rate 2.5kit/s", .value = 2500},
    {{RATE("rate ([\\d.]+)")}, "rate 2.5 GFLOPS", .value = 2.5},
    {{RATE("rate ([\\d.]+)M")}, "rate 2.5M", .value = 2.5},
    {{RATE("([\\d.]+) (\\S+)")}, "1.5 GFLOPS", .value = 1.5e9},
    {{RATE("([\\d.]+) (\\S+)")}, "1.5 Tokens/s", .value = 1.5},
    {{RATE("(\\d+) FPS")}, "resnet-50 FPS", .value = 50},
    {{LATENCY("took ([\\d.]+)"), .scale = 1e6}, "took 1.5 s.", 1.5e9, GT_UNIT_TIME},
    {{LATENCY("took (\\d+) (\\S+)")}, "took 2 ms, done", 2e6, GT_UNIT_TIME},
    {{LATENCY("([\\d.]+)(s)")}, "real 0m1.5s", 1.5e9, GT_UNIT_TIME},
    {{LATENCY("([\\d.]+) (ms)")}, "gpu1:12 ms", 12e6, GT_UNIT_TIME},
    {{RATE("([\\d.]+) (\\w+)/s")}, "812.5 kH/s", .value = 812500},
    {{RATE("([\\d.]+) [kMG]?H/s")}, "4.5 GH/s", .value = 4.5e9},
    {{RATE("([\\d.]+) (?:MiB|GiB)/s")}, "2 GiB/s", .value = 0x1p31},
    {{RATE("([\\d.]+) (k|M)?foo/s")}, "2 Mfoo/s", .value = 2e6},
    {{RATE("([\\d.]+) GFLOPS")}, "2 GFLOPS", .value = 2},
    {{RATE("([\\d.]+) GFLOPS")}, "2 TFLOPS", .value = 2000},
    {{RATE("([\\d.]+) MiB/s")}, "2 GiB/s, 3 files", .value = 2048},
    {{RATE("([\\d.]+)(it/s|s/it)")}, "[00:08<00:00,  4.00s/it]", .value = 0.25},
    {{RATE("([\\d.]+)it/s")}, "[00:08<00:00,  4.00s/it]", .value = 0.25},
    {{RATE("([\\d.]+) ?(\\S+)")}, "20ms/step", .value = 50},
    {{LATENCY("([\\d.]+)(it/s|s/it)")}, "4it/s", 0.25e9, GT_UNIT_TIME},
    {{LATENCY("took ([\\d.]+) [mu]?s"), .scale = 1e6}, "took 850 us", 850e3, GT_UNIT_TIME},
    {{LATENCY("took ([\\d.]+) ms"), .scale = 1e6}, "took 2 s", 2e9, GT_UNIT_TIME},
    {{RATE("([\\d.]+)it/s")},
     "1/9 [00:00<00:01, 5.00it/s]\r9/9 [00:18<00:00,  2.00s/it]",
     .value = 0.5},
    {{RATE("([\\d.]+) MH\\/s \\(")},
     "Speed.#1: 900 MH/s (1ms)\nSpeed.#1: 43.5 GH/s (5ms)",
     .value = 43500},
    {{RATE("([\\d.]+) ([kM]?H/s)")}, "Speed.#1: 43.5 GH/s", .value = 43.5e9},
    {{RATE("([\\d.]+) Mbits/sec")},
     "0-1 sec 112 MBytes 941 Mbits/sec\n0-9 sec 2 GBytes 1.5 Gbits/sec sender",
     .value = 1500},
    {{RATE("speed=\\s*([\\d.]+)x")},
     "size=9kB speed= 950x\rsize=2MB speed=1.2e+03x",
     .value = 1200},
    {{RATE("(?P<rate>[\\d.]+) MB/s")}, "2 GB/s", .value = 2000},
    {{RATE("([\\d.]+) c/s real")}, "Raw: 12345K c/s real", .value = 12345e3},
    {{RATE("([\\d.]+)K? c/s real")}, "Raw: 12345K c/s real", .value = 12345e3},
    {{RATE("([\\d.]+)k?examples/s")}, "1.5kexamples/s]", .value = 1500},
    {{RATE("([\\d.]+) MB/s")}, "kernel 450 MB/s\nlink 12 GB/s", .value = 450},
    {{RATE("([\\d.]+) MB/s")}, "450 MB/s\nlink 12 GB/s", .value = 450},
    {{LATENCY("([\\d.]+) (ms)")}, "4 ms\n3 s", 4e6, GT_UNIT_TIME},
    {{LATENCY("([\\d.]+) (ms)")}, "step 1 train 4 ms\nstep 1 eval 3 s", 4e6, GT_UNIT_TIME},
    {{LATENCY("(\\d+)(m?s)/step")}, "1s 20ms/step\n1s 800\u00b5s/step", 800e3, GT_UNIT_TIME},
    {{LATENCY("clat \\((\\w+)\\).*avg=([\\d.]+)")},
     "clat (msec): min=1, avg=2.5",
     2.5e6,
     GT_UNIT_TIME},
    {{RATE("fps=([\\d.]+)")}, "fps=7 loss=nan\ninfo: done", .value = 7},
    {{.name = "score", .regex = "score (\\S+)"}, "score -2", .value = -2},
    {{AT("a.1.b")}, "[INFO] hello\n{\n \"a\": [0,\n{\"b\": 4.5}]\n}\nbye", .value = 4.5},
    {{AT("x")}, "{\"x\": 1}\n{\"cut\": 1\n{\"x\": 2}\n{\"y\": 3}\n", .value = 2},
    {{AT("-1.p99.9")}, " [{}, {\"p99.9\": \"1,500 ms\"}]", 1.5e9, GT_UNIT_TIME},
    {{AT("x")}, "{\"x\": 100000000000000000000}", .value = 1e20},
    {{AT("x")}, "{\"x\": 1}\n{\"a\": NaN, \"x\": 2, \"b\": [-Infinity]}", .value = 2},
    {{AT("x")}, "  {\"x\": 1}\n  {\"x\": 2}\n", .value = 2},
    {{AT("x")}, "{\"x\": 1}{\"x\": -2.5E+1}", .value = -25},
    {{AT("x")}, "{\"x\": 1}\n  {\"x\": 2},\n  {\"x\": 3}\n]\n", .value = 1},
    {{AT("\u00e9")},
     "{\"a\\\"\\\\\": \"}\\u0000\", \"\\u00e9\": 3, \"b\": [true, {}]}",
     .value = 3},
    {{AT("a.b.c")}, "{\"a.b\": {\"c\": 1}, \"a\": {\"b\": {\"c\": 2}}, \"a.\": 3}", .value = 1},
    {{AT("0")}, "[4]\n[1/10] done\n[]", .value = 4},
};

static const struct {
    gt_command_metric metric;
    const char *output;
    const char *complaint;
} unreadable[] = {
    {{RATE("fps: (\\d+)")}, "FPS 3", "nothing in the output matches 'fps: (\\d+)'"},
    {{RATE("([\\d.]+) FPS")}, "12,5 FPS", "'12,5' has a decimal comma"},
    {{RATE("fps: ([\\d.]+)")}, "fps: 0,125", "'0,125' has a decimal comma"},
    {{RATE("fps: ([\\d.,]+)")}, "fps: 1.234,5", "'1.234,5' has a decimal comma"},
    {{RATE("fps: ([\\d.]+)")}, "fps: 1.5e+06", "only '1.5' of '1.5e+06'"},
    {{RATE("(\\d+) FPS")}, "12.75 FPS", "only '75' of '12.75'"},
    {{RATE("fps: (\\S+)")}, "fps: 1\nfps: nan", "'nan' is not a finite number"},
    {{RATE("fps: ([\\d.]+)")}, "fps: 1\nfps: -nan", "NaN or infinite"},
    {{LATENCY("(\\d+\\.\\d+)(ms)")}, "1.5ms\nNaNms", "NaN or infinite"},
    {{RATE("(\\S+) (\\d+)")}, "none 5", "'...' is not a number"},
    {{RATE("fps: (\\S+)")}, "fps: secret", "'...' is not a number"},
    {{LATENCY("([\\d.]+) ms"), .scale = 1e6}, "loaded in 3 s", "nothing in the output matches"},
    {{RATE("fps: (\\S+)")}, "fps: 1.2.3", "'1.2.3' is not a number"},
    {{LATENCY("(\\d+) (\\w+)")}, "3 MiB", "'MiB' is no unit of it"},
    {{LATENCY("(\\d+)(ms)?")}, "3", "it has no unit"},
    {{RATE("([\\d.]+) FPS")}, "rate: -1 FPS", "only '1' of '-1'"},
    {{LATENCY("(\\S+) (ms)")}, "-1 ms", "'-1' is negative"},
    {{LATENCY("([\\d.]+)(s)")}, "real 1m23.5s", "time in several parts"},
    {{LATENCY("([\\d.]+)elapsed"), .scale = 1e9}, "1:00:03elapsed", "time in several parts"},
    {{LATENCY("took (\\d+)(\\w)")}, "took 1m 23s", "time in several parts"},
    {{.name = "wall", .regex = "took (.*)"}, "took 1:23", "time in several parts"},
    {{AT("x")}, "{\"x\": null}", "is not a finite number"},
    {{AT("x")}, "{\"x\": 1}\n{\"x\": NaN}", "is not a finite number"},
    {{AT("x")}, "{\"x\": 1}\n{\"x\": 2, \"y\": nan}", "broken JSON: invalid token near 'nan'"},
    {{AT("x")}, "{\"x\": 1}\n{\"y\": nan, \"x\": 2}", "broken JSON"},
    {{AT("x")}, "{'x': 1}", "no JSON with 'x' (broken JSON: "},
    {{AT("x.-2")}, "{\"x\": [1]}", "no JSON with 'x.-2'"},
    {{AT("x.2")}, "{\"x\": [1]}", "no JSON with 'x.2'"},
};

static gt_output printed(const char *bytes)
{
    return (gt_output){-1, gt_arena_copy(test_arena(), bytes), .length = strlen(bytes)};
}

static bool read_metric(const gt_command_metric *metric, const char *bytes, gt_metric *figure,
                        gt_error *error)
{
    const gt_output output = printed(bytes);
    const char *text = gt_output_window(test_arena(), &output, &(size_t){output.length});
    gt_reading reading = {0};
    if (metric->regex != NULL)
        gt_reading_match(&reading, metric, text);
    else
        gt_reading_follow_path(&reading, metric, text);
    if (metric->regex != NULL && !reading.matched)
        gt_reading_match_other_unit(&reading, metric, text);
    return gt_reading_get(&reading, metric, figure, error);
}

START_TEST(figures_are_read_as_printed)
{
    const example *row = &readable[_i];
    gt_metric figure;
    gt_error error = {0};
    ck_assert_msg(read_metric(&row->metric, row->output, &figure, &error), "%s", error.message);
    ck_assert_double_eq(figure.value, row->value);
    ck_assert_int_eq(figure.unit, row->unit);
}
END_TEST

START_TEST(a_doubtful_figure_is_refused)
{
    gt_metric figure;
    gt_error error;
    ck_assert(!read_metric(&unreadable[_i].metric, unreadable[_i].output, &figure, &error));
    assert_contains(error.message, unreadable[_i].metric.name);
    assert_contains(error.message, unreadable[_i].complaint);
}
END_TEST

static const struct {
    const char *a;
    const char *b;
    bool clash;
} words[] = {{"kfoo/s", "foo/s", true}, {"ms", "s", true},
             {"items/s", "k", true},    {"it/s", "s/it", true},
             {"MB", "GiB", true},       {"item/s", "items/s", false},
             {"fast", "slow", false},   {"cpu/fp32", "gpu/fp16", false},
             {"", "FPS", false},        {"rows/s", "million", true}};

START_TEST(only_words_that_are_units_clash)
{
    ck_assert(gt_printed_units_clash(words[_i].a, words[_i].b, false) == words[_i].clash);
    ck_assert(gt_printed_units_clash(words[_i].b, words[_i].a, false) == words[_i].clash);
}
END_TEST

START_TEST(a_unit_before_the_figure_is_noted)
{
    const gt_command_metric metric = {LATENCY("avg=([\\d.]+)"), .scale = 1e3};
    const char *const lines[][2] = {{"clat (msec): min=1, avg=2.5", "msec"},
                                    {"clat (msec)\nmodel (m): avg=2.5", ""},
                                    {"total (ms) 9, avg=2.5 us", "s"}};
    for (size_t i = 0; i < GT_COUNT(lines); i++) {
        gt_reading reading = {0};
        gt_reading_match(&reading, &metric, lines[i][0]);
        ck_assert_str_eq(reading.unit, lines[i][1]);
    }
}
END_TEST

/* `count` times `part`, between `head` and `tail`. */
static const char *padded(const char *head, const char *part, size_t count, const char *tail)
{
    gt_text text = {.arena = test_arena()};
    for (gt_text_add(&text, head); count > 0; count--)
        gt_text_add(&text, part);
    gt_text_add(&text, tail);
    return gt_text_string(&text);
}

START_TEST(limits_are_kept)
{
    const gt_command_metric rate = {RATE("([\\d.]+) FPS")};
    const gt_command_metric score = {AT("x")};
    gt_metric figure;
    gt_error error;
    ck_assert(read_metric(&rate, padded("", ".", 2000, "\n7 FPS"), &figure, &error));
    ck_assert_double_eq(figure.value, 7);
    ck_assert(!read_metric(&rate, padded("", ".", 1000000, "\n7 FPS"), &figure, &error));
    assert_contains(error.message, "too many steps");
    ck_assert(read_metric(&score, padded("{\"x\": 2", " ", 1000000, "}"), &figure, &error));
    ck_assert_double_eq(figure.value, 2);
    ck_assert(
        !read_metric(&score, padded("{\"x\": 1}\n{\"x\": 2", " ", 1 << 20, "}"), &figure, &error));
    assert_contains(error.message, "over the limit of 1 MiB");
}
END_TEST

START_TEST(long_output_is_cut_between_lines)
{
    gt_text lines = {.arena = test_arena()};
    while (lines.length < GT_OUTPUT_WINDOW_BYTES + 100)
        gt_text_add(&lines, "123456\n");
    const gt_output output = printed(lines.bytes);
    ck_assert_uint_eq(strlen(gt_output_tail(test_arena(), &output)), 20 * 7 - 1);
    size_t end = output.length;
    const size_t last = strlen(gt_output_window(test_arena(), &output, &end));
    const size_t first = strlen(gt_output_window(test_arena(), &output, &end));
    ck_assert_uint_eq(end, 0);
    ck_assert(last % 7 == 0 && first % 7 == 0 && last <= GT_OUTPUT_WINDOW_BYTES);
    ck_assert_uint_ge(first + last - output.length, GT_OUTPUT_WINDOW_BYTES / 2);
}
END_TEST

const char *add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, figures_are_read_as_printed, 0, GT_COUNT(readable));
    tcase_add_loop_test(tests, a_doubtful_figure_is_refused, 0, GT_COUNT(unreadable));
    tcase_add_loop_test(tests, only_words_that_are_units_clash, 0, GT_COUNT(words));
    tcase_add_test(tests, a_unit_before_the_figure_is_noted);
    tcase_add_test(tests, limits_are_kept);
    tcase_add_test(tests, long_output_is_cut_between_lines);
    return "reading";
}
