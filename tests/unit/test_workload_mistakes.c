#include "base/text.h"
#include "scratch_files.h"

#define TOP(text) ENGINE BUFFERS STEPS text "\n"
#define BUFFER(text) ENGINE STEPS "buffers:\n  b: {" text "}\n"
#define OUTPUT(text) BUFFER("role: output, " text)
#define STEP_IN(engine, text)                                                                      \
    engine ": {source: k.cl}\nbuffers:\n  out: {role: output, type: float, per_item: 4}\n"         \
           "  wide: {role: scratch, type: float, per_item: 8}\n"                                   \
           "  flag: {role: scratch, type: int, count: 1}\n"                                        \
           "  fixed: {role: constant, type: float, count: 4}\nsteps:\n  - " text "\n"
#define STEP(text) STEP_IN("opencl", text)
#define ARGUMENT(text) STEP("{kernel: k, global: 1, args: [" text "]}")
#define COMMAND(text) "command:\n  run: app\n  " text "\n"

static const char *const mistakes[][2] = {
    {"", "w.yaml:1:1: the workload needs one of opencl, cuda or command"},
    {"- a\n", "the workload must be a map"},
    {"gputune_profile: 1\n", "a profile, not a workload"},
    {"version: 2\nfuture: 1\n", "version 1, not 2"},
    {TOP("budgte: 1s"), "w.yaml:4:1: unknown key 'budgte' in the workload. Did you mean 'budget'?"},
    {TOP("cuda: {source: k.cl}"), "both 'opencl' and 'cuda'"},
    {TOP("budget: 30"), "4:9: the time '30' has no unit"},
    {TOP("budget: 2,5s"), "has a comma"},
    {TOP("timeout: 0"), "timeout must be above 0"},
    {TOP("host: {work: 2,5ms}"), "write decimals with a point"},
    {TOP("host: {touch:all}"), "a space after the ':'"},
    {TOP("host: {touch: smaple}"), "Did you mean 'sample'?"},
    {ENGINE BUFFERS, "needs 'steps'"},
    {ENGINE STEPS, "needs 'buffers'"},
    {"opencl: {source: lost.cl}\n" BUFFERS STEPS, "1:18: can't read lost.cl"},
    {"opencl: {source: .}\n" BUFFERS STEPS, "not a regular file"},
    {"opencl: {source: k.cl, options: -I lost}\n" BUFFERS STEPS, "include folder lost"},
    {"opencl: {source: k.cl, defines: {A-B: 1}}\n" BUFFERS STEPS, "can't name a define"},

    {TOP("constants: {a: b + 1, b: c, c: a}"), "'a' depends on itself: a -> b -> c -> a"},
    {OUTPUT("type: int, count: len(b)"), "len(b) -> len(b)"},
    {TOP("constants: {batch: 1}"), "it is a built-in knob"},
    {TOP("constants: {out: 1}"), "'out' can't name a buffer: it is a constant"},
    {TOP("parameters: {Batch: [1]}"), "go under 'sweep'"},
    {TOP("parameters: {x: []}"), "x has no values"},
    {TOP("where: [1 > 2]"), "false for every setting"},

    {BUFFER("role: input, type: int, count: 1"), "no buffer has the role output or inout"},
    {BUFFER("role: ouptut, type: int, count: 1"), "Did you mean 'output'?"},
    {BUFFER("role: input, type: int, count: 1, verify: false"), "only an output"},
    {OUTPUT("count: 1"), "the buffer 'b' needs 'type'"},
    {OUTPUT("type: float64, count: 1"), "Did you mean 'double'?"},
    {OUTPUT("type: int"), "needs one of per_item, count or image"},
    {OUTPUT("type: int, count: 1, per_item: 1"), "both 'count' and 'per_item'"},
    {OUTPUT("type: int, per_item: 1, per-item: 1"), "duplicate key 'per_item'"},
    {OUTPUT("type: int, per_item: 2.5"), "whole number of at least 1 but got 2.5"},
    {OUTPUT("type: int, count: -1"), "but got -1"},
    {OUTPUT("type: int, count: 4 MiB"), "write 4 MiB / 4"},
    {OUTPUT("type: int, per_item: 1 << 62"), "over the limit of 1 PiB"},
    {OUTPUT("type: uchar, count: 1, init: 256"), "256 is out of the range of uchar"},
    {OUTPUT("type: int, count: 1, init: 0.5"), "0.5 is not a whole number"},
    {OUTPUT("type: half, count: 1, init: 1e5"), "out of the range of half"},
    {OUTPUT("type: char, count: 200, init: {expr: i}"), "range of char in 'i', with i=199"},
    {OUTPUT("type: int, count: 1, init: {random: [2, 1]}"), "2 is above 1"},
    {OUTPUT("type: int, count: 1, init: {random: 2}"), "[low, high]"},
    {OUTPUT("type: int, count: 1, verify: {rtol: -1}"), "can't be negative"},
    {OUTPUT("type: int, count: 1, verify: {expect: {random: [0, 1]}}"), "unknown key 'random'"},
    {OUTPUT("type: float4, image: {width: 1, height: 1}"), "one channel's"},
    {OUTPUT("type: float, image: {width: 1, height: 1, channels: 3}"), "It takes 1, 2 or 4"},
    {OUTPUT("type: float, image: {width: batch, height: 0}"), "but got 0"},
    {"cuda: {source: k.cl}\nbuffers: {b: {role: output, type: int, image: {}}}", "for opencl"},
    {ENGINE "buffers: {b: {role: output, type: int, image: {width: 1, height: 1}}}\n"
            "steps: [{repeat: 2, until: b, steps: []}]",
     "not an image"},

    {STEP("{kernal: k, global: 1}"), "8:6: unknown key 'kernal' in a step. Did you mean 'kernel'?"},
    {STEP("{kernel: k, global: 1, value: 1}"), "unknown key 'value' in a kernel step"},
    {STEP("{kernel: k}"), "needs 'global'"},
    {STEP("{kernel: k, global: [1, 1, 1, 1]}"), "one to three"},
    {STEP("{kernel: k, global: [4, 4], local: 2}"), "local has 1"},
    {STEP("{kernel: k, global: 10 / 4.0}"), "but got 2.5"},
    {STEP("{kernel: k, global: round_up(batch, 8)}"), "YAML needs quotes round a value"},
    {STEP("{kernel: k, global: 1, shared: 4}"), "shared is for cuda"},
    {STEP_IN("cuda", "{kernel: k, global: 1, offset: 4}"), "no offset"},
    {STEP_IN("cuda", "{kernel: k, global: 1, args: [{local: 4}]}"), "'shared: BYTES'"},
    {STEP_IN("cuda", "{kernel: k, global: 1, args: [{sampler: {}}]}"), "for opencl"},
    {STEP("{fill: fixed, value: 0}"), "a constant never changes"},
    {STEP("{fill: flag, value: 0.5}"), "not a whole number"},
    {STEP("swap: [out, fixed]"), "a constant never changes"},
    {STEP("swap: [out, flag]"), "their types differ"},
    {STEP("swap: [out, wide]"), "their sizes differ"},
    {STEP("swap: [out, out]"), "the same buffer"},
    {STEP("{repeat: 2, until: fixed, steps: []}"), "a constant never changes"},
    {STEP("{repeat: 1e9, steps: []}"), "limit of 2000000 passes"},
    {STEP("{repeat: 2, index: n, steps: [{repeat: 2, index: n}]}"), "an outer loop"},
    {STEP("{repeat: 2, index: n, steps: [{fill: out, value: n}]}\n  - {fill: out, value: n}"),
     "9:24: unknown name 'n'"},
    {ARGUMENT("otu"), "Did you mean 'out'?"},
    {ARGUMENT("{buffer: flag, item: 0}"), "only a per_item buffer"},
    {ARGUMENT("{flaot: 1}"), "Did you mean 'float'?"},
    {ARGUMENT("{lokal: 1}"), "Did you mean 'local'?"},
    {ARGUMENT("{uint2: [1, 2, 3]}"), "takes 2 values, not 3"},
    {ARGUMENT("{uint: -1}"), "out of the range of uint"},
    {ARGUMENT("\"'text'\""), "can't take a string"},
    {ARGUMENT("{sampler: {addressing: repeat}}"), "needs 'normalized: true'"},
    {ARGUMENT("{struct: [&a {long16: 0}, *a, *a, *a, *a, *a, *a, *a, *a]}"), "1024 bytes"},

    {TOP("sweep: {bacth: 1}"), "Did you mean 'batch'?"},
    {TOP("sweep: {transfer: [pinned, pinnde]}"), "4:28: 'pinnde' is no value of transfer. Did"},
    {TOP("sweep: {batch: 0}"), "from 1 to"},
    {TOP("sweep: {batch: queues}"), "can't depend on a knob"},
    {TOP("sweep: {in_flight: 1, in-flight: 2}"), "duplicate key 'in_flight'"},
    {TOP("sweep: {copies: 2}"), "only to a command"},
    {TOP("sweep: {affinity: [cpus:0,2-3]}"), "like \"cpus:0,2-3\""},
    {TOP("sweep: {batch: {from: 1, to: 1e9}}"), "limit of 2048 values"},
    {TOP("sweep: {batch: {from: 4, to: 2}}"), "at least 4"},
    {TOP("sweep: {batch: {from: 1, to: 2, times: 1}}"), "at least 2"},
    {TOP("constants: {n: 1}\nsweep: {n: 2}"), "move it to 'parameters'"},
    {TOP("baseline: {batch: [1, 2]}"), "one value, not a list"},
    {TOP("goal: {maximize: latency_p99}"), "write 'minimize: latency_p99'"},
    {TOP("goal: {limits: {latency_p9: 1ms}}"), "Did you mean 'latency_p99'?"},
    {TOP("goal: {limits: {latency_p99: 5}}"), "has no unit"},

    {"command: {run: ''}", "names no program"},
    {"command: {run: app > log}", "1:20: no shell sees this command"},
    {"command: {run: app\u00a0-v}", "run has a no-break space"},
    {TOP("budget\u00a0: 1s"), "This line has a no-break space"},
    {"command: {run: A=1 app}", "set A under 'env'"},
    {"command: {run: app 'open}", "not closed"},
    {"command:\n  run: app -b {bacth}", "2:16: unknown name 'bacth'. Did you mean 'batch'?"},
    {"command:\n  run: app {batch", "write {{"},
    {"command:\n  run: app {device}", "give its values"},
    {COMMAND("env: {N: {batch}}"), "like \"{batch}\""},
    {COMMAND("files: [lost.bin]"), "can't read lost.bin"},
    {COMMAND("metrics: {m: {regex: 'a(b'}}"), "bad regex"},
    {COMMAND("metrics: {m: {regex: '\\d+'}}"), "needs a group"},
    {COMMAND("metrics: {latency_p50: {json: a}}"), "latency_p50 has no unit"},
    {COMMAND("metrics: {latency_p50: {json: a, unit: MiB}}"), "not measured in MiB"},
    {COMMAND("") "goal: {minimize: latency_p99}", "the command has no latency_p99"},
    {COMMAND("") BUFFERS, "not for a command"},
};

START_TEST(a_mistake_names_its_place_and_cause)
{
    assert_contains(workload_refusal("%s", mistakes[_i][0]), mistakes[_i][1]);
}
END_TEST

static const char *numbered(const char *format, int count)
{
    gt_text text = {.arena = test_arena()};
    for (int i = 0; i < count; i++)
        gt_text_format(&text, format, i, i + 1);
    return gt_text_string(&text);
}

START_TEST(tables_are_filled_and_never_overrun)
{
    const int parameters = GT_MAX_KNOBS - GT_KNOB_COUNT;
    const char *parameter = "  p%d: [1]\n";
    workload_from(TOP("parameters:\n%s"), numbered(parameter, parameters));
    assert_contains(workload_refusal(TOP("parameters:\n%s"), numbered(parameter, parameters + 1)),
                    "limit of 39 parameters");
    const int metrics = GT_MAX_METRICS - (int)gt_builtin_metrics.count;
    const char *metric = "    m%d: {json: a}\n";
    workload_from(COMMAND("metrics:\n%s"), numbered(metric, metrics));
    assert_contains(workload_refusal(COMMAND("metrics:\n%s"), numbered(metric, metrics + 1)),
                    "limit of 19 metrics");
    assert_contains(workload_refusal(ENGINE BUFFERS "steps:\n%s",
                                     numbered("- {fill: out, value: %d}\n", GT_MAX_STEPS + 1)),
                    "limit of 10000 steps");
    assert_contains(workload_refusal("command: {run: %s}", numbered("%d ", GT_MAX_WORDS + 1)),
                    "limit of 2048 words");
    assert_contains(workload_refusal(COMMAND("files: [%s]"), numbered("%d,", GT_MAX_WORDS + 1)),
                    "limit of 2048 files");
    workload_from(TOP("constants:\n%s  c999: 1"), numbered("  c%d: c%d + 1\n", 999));
}
END_TEST

const char *add_tests(TCase *tests)
{
    use_scratch_folder(tests);
    tcase_add_loop_test(tests, a_mistake_names_its_place_and_cause, 0, GT_COUNT(mistakes));
    tcase_add_test(tests, tables_are_filled_and_never_overrun);
    return "workload mistakes";
}
