#include <math.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/text.h"
#include "scratch_files.h"

static const char *axis_text(const gt_axis *axis)
{
    gt_text text = {.arena = test_arena()};
    gt_text_add(&text, axis->name);
    for (size_t i = 0; i < axis->values.count; i++)
        gt_text_format(&text, " %s", gt_value_text(test_arena(), axis->values.items[i]));
    return gt_text_string(&text);
}

START_TEST(the_shortest_workload_gets_defaults)
{
    const gt_workload *w = workload_from(ENGINE BUFFERS STEPS);
    ck_assert_str_eq(w->name, "w");
    ck_assert_str_eq(w->goal.metric, GT_THROUGHPUT);
    ck_assert(w->goal.maximize && w->touch_all && w->budget_ns == 0 && w->baseline.count == 0);
    const gt_verify *verify = &w->buffers[0].verify;
    ck_assert(verify->enabled && verify->across_batches && !verify->by_sum && isnan(verify->atol));
    ck_assert(verify->rtol == 1e-4 && verify->rms_share == 1e-4);
    ck_assert_int_eq(w->buffers[0].init.kind, GT_DATA_NONE);
}
END_TEST

START_TEST(options_and_defines_are_read)
{
    put_text("my headers/h.h", "");
    const gt_workload *w = workload_from(
        "opencl:\n  source: [k.cl]\n  options: -cl-mad-enable -I 'my headers' -I/not/here\n"
        "  defines: {FAST: true, SLOW: false, REAL: \"'float'\"}\n" BUFFERS STEPS);
    char here[4096];
    ck_assert_ptr_nonnull(getcwd(here, sizeof here));
    ck_assert_uint_eq(w->kernels.option_count, 4);
    ck_assert_str_eq(w->kernels.options[0], gt_arena_format(test_arena(), "-I%s", here));
    ck_assert_str_eq(w->kernels.options[1], "-cl-mad-enable");
    ck_assert_str_eq(w->kernels.options[2], gt_arena_format(test_arena(), "-I%s/my headers", here));
    ck_assert_str_eq(w->kernels.options[3], "-I/not/here");
    ck_assert_uint_eq(w->kernels.define_count, 2);
    ck_assert_ptr_null(w->kernels.defines[0].value);
    ck_assert_str_eq(w->kernels.defines[1].name, "REAL");
}
END_TEST

START_TEST(steps_are_read)
{
    const gt_workload *w = workload_from(
        ENGINE
        "buffers:\n  a: {role: inout, type: int, per_item: 4}\n"
        "  b: {role: scratch, type: int, per_item: 4}\n"
        "steps:\n  - {fill: b, value: 1, if: batch > 1}\n"
        "  - repeat: batch\n    index: i\n    until: b\n    steps:\n"
        "      - swap: [b, a]\n"
        "      - kernel: k\n        global: [4, 2]\n        local: 0\n"
        "        offset: [i, 0]\n        args: [b, {buffer: a, item: i}, 2, {local: 1 KiB},\n"
        "               {sampler: {filter: linear, addressing: clamp}}]\n");
    ck_assert_uint_eq(w->step_count, 4);
    const gt_step *fill = &w->steps.items[0];
    const gt_step *loop = &w->steps.items[1];
    const gt_step *swap = &loop->body.items[0];
    const gt_step *kernel = &loop->body.items[1];
    ck_assert(fill->kind == GT_STEP_FILL && fill->buffer == 1 && fill->condition != NULL);
    ck_assert(loop->kind == GT_STEP_REPEAT && loop->has_until && loop->buffer == 1);
    ck_assert(swap->kind == GT_STEP_SWAP && swap->buffer == 1 && swap->other == 0);
    ck_assert(kernel->id == 3 && kernel->dimensions == 2 && kernel->local[0] == NULL);
    const gt_argument *args = kernel->arguments;
    ck_assert(args[0].buffer == 1 && args[0].item == NULL && gt_expr_uses_loop_index(args[1].item));
    ck_assert(args[2].kind == GT_ARGUMENT_EXPR && args[3].kind == GT_ARGUMENT_LOCAL);
    ck_assert(args[4].sampler.linear && args[4].sampler.addressing == GT_ADDRESS_CLAMP);

    gt_scope scope = scope_from(w, "batch=2");
    scope.slots[loop->index_slot] = gt_integer(5);
    int64_t count = 0;
    gt_error error;
    ck_assert(gt_expr_count(kernel->offset[0], &scope, 0, &count, &error) && count == 5);
    ck_assert(gt_expr_count(loop->value, &scope, 0, &count, &error) && count == 2);
}
END_TEST

static size_t packed(const char *engine, const char *argument, uint8_t *bytes)
{
    const gt_workload *w = workload_from("%s: {source: k.cl}\n" BUFFERS
                                         "steps: [{kernel: k, global: 1, args: [%s]}]\n",
                                         engine, argument);
    const gt_scope scope = scope_from(w, "batch=9");
    size_t length = 0;
    gt_error error;
    memset(bytes, 0xff, GT_MAX_ARGUMENT_BYTES);
    assert_ok(
        gt_argument_pack(w->steps.items[0].arguments, w->engine, &scope, bytes, &length, &error),
        error);
    return length;
}

START_TEST(arguments_are_laid_out_as_the_device_does)
{
    static const struct {
        int8_t tag;
        double scale;
        int16_t pair[2];
    } padded = {-2, 0.5, {9, 3}};
    uint8_t bytes[GT_MAX_ARGUMENT_BYTES];
    ck_assert_uint_eq(
        packed("opencl", "{struct: [{char: -2}, {double: 0.5}, {short: [batch, 3]}]}", bytes),
        sizeof padded);
    ck_assert_mem_eq(bytes, &padded, sizeof padded);
    ck_assert_uint_eq(packed("opencl", "{struct: [{int: 1}, {int3: [2, 3, 4]}]}", bytes), 32);
    ck_assert_mem_eq(bytes, ((int32_t[]){1, 0, 0, 0, 2, 3, 4, 0}), 32);
    ck_assert_uint_eq(packed("cuda", "{struct: [{int: 1}, {int3: [2, 3, 4]}]}", bytes), 16);
    ck_assert_mem_eq(bytes, ((int32_t[]){1, 2, 3, 4}), 16);
    ck_assert_uint_eq(packed("cuda", "{struct: [{int: 1}, {double4: 2}]}", bytes), 48);
    ck_assert_uint_eq(packed("opencl", "{uint2: batch}", bytes), 8);
    ck_assert_mem_eq(bytes, ((uint32_t[]){9, 9}), 8);
}
END_TEST

START_TEST(a_buffer_s_verify_goes_on_top)
{
    const gt_workload *w = workload_from(
        ENGINE STEPS "verify: {across_batches: false}\nbuffers:\n"
                     "  a: {role: output, type: int, count: 1, verify: {by: sum, expect: 3}}\n"
                     "  b: {role: output, type: half, count: 1, verify: {atol: 0.5}}\n"
                     "  c: {role: inout, type: double, count: 1, verify: false}\n");
    const gt_verify *a = &w->buffers[0].verify;
    const gt_verify *b = &w->buffers[1].verify;
    ck_assert(a->by_sum && !a->across_batches && a->rtol == 0 && a->atol == 0);
    ck_assert_int_eq(a->expect.kind, GT_DATA_NUMBER);
    ck_assert(b->enabled && !b->by_sum && b->atol == 0.5 && b->rtol == 1e-2);
    ck_assert(!w->buffers[2].verify.enabled);
}
END_TEST

START_TEST(the_search_is_read)
{
    const gt_workload *w = workload_from(
        ENGINE BUFFERS STEPS
        "constants: {n: 6}\nparameters: {tile: [16, 8, 16], mode: [a b, 0.5]}\n"
        "sweep:\n  batch: [2 * n, 1e3]\n  In-Flight: {from: 1, to: n, step: 2}\n"
        "  queues: {from: 1, to: 9, times: 2}\n  transfer: [Pinned, zero-copy]\n  tile: 4\n"
        "baseline: {batch: 3, mode: c}\nhost: {touch: sample, work: 50us}\nbudget: 2m\n"
        "goal: {minimize: latency_p99, limits: {device_memory: 2 GiB, throughput: 1e3}}\n");
    static const char *const sweep[] = {"batch 12 1000", "in_flight 1 3 5", "queues 1 2 4 8",
                                        "transfer pinned zero_copy", "tile 4"};
    for (size_t i = 0; i < GT_COUNT(sweep); i++)
        ck_assert_str_eq(axis_text(&w->sweep[i]), sweep[i]);
    ck_assert_str_eq(axis_text(&w->parameters[0]), "tile 16 8");
    ck_assert_str_eq(axis_text(&w->parameters[1]), "mode a b 0.5");
    ck_assert_str_eq(gt_setting_text(test_arena(), &w->baseline), "batch=3 mode=c");
    ck_assert(!w->touch_all && w->host_work_ns == 50 * GT_US && w->budget_ns == 120 * GT_SECOND);
    ck_assert(!w->goal.maximize && w->goal.unit == GT_UNIT_TIME);
    ck_assert_str_eq(w->goal.limits.items[0].name, GT_THROUGHPUT);
    ck_assert_double_eq(gt_metrics_get(&w->goal.limits, GT_DEVICE_MEMORY), 0x1p31);
}
END_TEST

static const char *const sets[][2] = {
    {"batch=1, 2,n", "batch 1 2 6"},
    {"in-flight=4", "in_flight 4"},
    {"affinity=cpus:0,2-3,one_core,cpus:1", "affinity cpus:0,2-3 one_core cpus:1"},
    {"tile=3,big", "tile 3 big"},
    {"tile=2,1,3,8,1,30", "tile 2 1,3,8 1 30"},
    {"tile=[1,2]", "--set: write the values without brackets: 1,2"},
    {"batch", "--set takes KNOB=V[,V...], not 'batch'"},
    {"batch=", "--set: a value of batch has no value"},
    {"batch=1,,2", "--set: a value of batch has no value"},
    {"batch=n/0", "--set: division by zero in 'n/0'"},
    {"tiel=1", "--set: 'tiel' is no built-in knob, and is not under 'parameters'. Did you mean "
               "'tile'?"},
    {"batch=1,024", "--set: a comma splits a number in 'batch=1,024': " GT_COMMA_ADVICE},
};

START_TEST(set_follows_the_rules_of_sweep)
{
    const gt_workload *w = workload_from(
        ENGINE BUFFERS STEPS "constants: {n: 6}\nparameters: {tile: [1, '1,3', '1,3,8']}\n");
    gt_axis axis;
    gt_error error;
    const bool ok = gt_workload_parse_set(test_arena(), w, sets[_i][0], &axis, &error);
    ck_assert_str_eq(ok ? axis_text(&axis) : error.message, sets[_i][1]);
    ck_assert(ok || error.kind == GT_ERROR_INPUT);
}
END_TEST

static const char *filled(const gt_template *word, const gt_scope *scope)
{
    bool dropped = false;
    gt_error error;
    const char *text = gt_template_fill(test_arena(), word, scope, &dropped, &error);
    assert_ok(text != NULL, error);
    return dropped ? "" : gt_arena_format(test_arena(), "<%s>", text);
}

static const char *const lines[][2] = {
    {"app -b {batch} -t={batch * 2}s", "<app><-b><4><-t=8s>"},
    {"app {file} '{file} x'", "<app><$(a);b><$(a);b x>"},
    {"app {batch > 9 ? '--big one' : ''} {batch > 1 ? '--fast one' : ''} ''",
     "<app><--fast one><>"},
    {"app '{{\"n\": {batch}}}' \\{ a\\ b \"c\\\"\\d\" '>'", "<app><{\"n\": 4}><{><a b><c\"\\d><>>"},
    {"app {copy}/{cores} \\\n      --next", "<app><2/6><--next>"},
};

START_TEST(a_command_is_split_and_then_filled)
{
    const gt_workload *w =
        workload_from("parameters: {file: [x]}\ncommand:\n  run: |\n    %s\n", lines[_i][0]);
    gt_scope scope = scope_from(w, "batch=4 file=$(a);b");
    gt_scope_bind_copy(&scope, w, 2, 6);
    gt_text line = {.arena = test_arena()};
    for (size_t i = 0; i < w->command.word_count; i++)
        gt_text_add(&line, filled(w->command.words[i], &scope));
    ck_assert_str_eq(gt_text_string(&line), lines[_i][1]);
}
END_TEST

START_TEST(a_command_s_metrics_serve_its_goal)
{
    const gt_workload *w = workload_from(
        "command:\n  run: [my app, '{device}']\n  env: {N: \"{batch}\"}\n  items: batch * 10\n"
        "  metrics:\n    Latency-P50: {regex: '(\\d+) (ms|us)'}\n"
        "    load: {regex: 'in (\\d+)(\\w+)'}\n    peak: {json: a.0.b, unit: MiB}\n"
        "sweep: {device: [CPU, GPU], batch: [auto, 2]}\n"
        "goal: {minimize: peak, limits: {load: 2s, latency_p50: 1ms}}\n");
    const gt_scope scope = scope_from(w, "batch=2");
    ck_assert_str_eq(filled(w->command.words[0], &scope), "<my app>");
    ck_assert_str_eq(filled(w->command.words[1], &scope), "<CPU>");
    ck_assert(gt_template_is_fixed(w->command.words[0]));
    ck_assert(!gt_template_is_fixed(w->command.words[1]));
    ck_assert_str_eq(filled(w->command.variables[0].value, &scope), "<2>");
    ck_assert_str_eq(axis_text(&w->sweep[1]), "batch auto 2");
    ck_assert_str_eq(w->command.metrics[0].name, GT_LATENCY_P50);
    ck_assert(w->command.metrics[2].scale == 0x1p20 && w->goal.unit == GT_UNIT_BYTES);
    const gt_metric *load = gt_metrics_find(&w->goal.limits, "load");
    ck_assert(load->unit == GT_UNIT_TIME && load->value == 2e9);
}
END_TEST

const char *add_tests(TCase *tests)
{
    use_scratch_folder(tests);
    tcase_add_test(tests, the_shortest_workload_gets_defaults);
    tcase_add_test(tests, options_and_defines_are_read);
    tcase_add_test(tests, steps_are_read);
    tcase_add_test(tests, arguments_are_laid_out_as_the_device_does);
    tcase_add_test(tests, a_buffer_s_verify_goes_on_top);
    tcase_add_test(tests, the_search_is_read);
    tcase_add_loop_test(tests, set_follows_the_rules_of_sweep, 0, GT_COUNT(sets));
    tcase_add_loop_test(tests, a_command_is_split_and_then_filled, 0, GT_COUNT(lines));
    tcase_add_test(tests, a_command_s_metrics_serve_its_goal);
    return "workload";
}
