#include <inttypes.h>

#include "base/pcg32.h"
#include "base/text.h"
#include "scratch_files.h"

#define WITH_EXPRESSION                                                                            \
    "opencl:\n  source: k.cl\n  defines:\n    X: \"%s\"\n" BUFFERS STEPS                           \
    "constants: {area: side * side, side: 2 * tile, seven: 7, tenth: 1e-1f}\n"                     \
    "parameters: {tile: [4, 8], kind: [fast, 3], fused: [true, false]}\n"

static const char *value_of(const char *expression, const char *choices)
{
    const gt_workload *workload = workload_from(WITH_EXPRESSION, expression);
    const gt_scope scope = scope_from(workload, choices);
    gt_value value;
    gt_error error;
    if (!gt_expr_eval(workload->kernels.defines[0].value, &scope, &value, &error)) {
        ck_assert_int_eq(error.kind, GT_ERROR_UNSUPPORTED);
        return gt_arena_copy(test_arena(), error.message);
    }
    return gt_value_text(test_arena(), value);
}

static const char *const values[][2] = {
    {"1 + 2 * 3 - 4", "3"},
    {"10 - 4 - 3", "3"},
    {"-7 / 2", "-3"},
    {"-7 % 3", "-1"},
    {"7 / 2.0", "3.5"},
    {"7.5 % 2", "1.5"},
    {".5f + +1", "1.5"},
    {"1_024 + 0x10", "1040"},
    {"1e3", "1000"},
    {"0x1f", "31"},
    {"1 / 1e3", "0.001"},
    {"4 MiB / 4 + 1.5KiB", "1050112"},
    {"1 << 4 | 3 & ~1 ^ 1", "19"},
    {"-16 >> 2", "-4"},
    {"1 < 2 == 2 >= 3", "0"},
    {"9007199254740993 > 9007199254740992", "1"},
    {"!0 + !5 + (2 != 2.0) + (2 <= 2)", "2"},
    {"0 && 1 / 0", "0"},
    {"5 || 1 / 0", "1"},
    {"0 ? 1 / 0 : 0 ? 2 : 3", "3"},
    {"min(3, 1, 2) + max(1, 2.5)", "3.5"},
    {"ceil_div(7, 2) * 10 + ceil_div(-7, 2)", "37"},
    {"round_up(1000, 64) + round_up(64, 64)", "1088"},
    {"pow(2, 62)", "4611686018427387904"},
    {"pow(2, -1) + pow(4, 0.5)", "2.5"},
    {"sqrt(16) + exp(0) + log2(8)", "8.0"},
    {"floor(-1.5) * ceil(1.2) + abs(-9) + abs(1)", "6"},
    {"area + seven", "263"},
    {"len(out)", "12"},
    {"transfer == 'Zero-Copy' ? 'yes' : 'no'", "yes"},
    {"wait != 'block'", "0"},
    {"(kind == 'fast') + (kind == 3)", "1"},
    {"fused && fused == true", "1"},
    {"(tile == '8') + (tile != '08') + (1.1 != '1.10')", "3"},
};

START_TEST(an_expression_has_its_value)
{
    ck_assert_str_eq(value_of(values[_i][0], "batch=3 tile=8 transfer=zero_copy"), values[_i][1]);
}
END_TEST

static const char *const defines[][3] = {
    {"-.5f", "", "X=-0.5f"},
    {"2F", "", "X=2.0f"},
    {"tenth", "", "X=0.1f"},
    {"1.0f / tile", "tile=8", "X=0.125f"},
    {"1.0 / tile", "tile=8", "X=0.125"},
    {"0x1f / 2.0", "", "X=15.5"},
    {"floor(2.5f) > 1", "", "X=1"},
    {"fused", "fused=true", "X"},
    {"fused", "fused=false", NULL},
    {"fused + 0", "fused=false", "X=0"},
    {"'false'", "", "X=false"},
};

START_TEST(a_define_reaches_the_compiler_as_it_was_meant)
{
    const gt_workload *workload = workload_from(WITH_EXPRESSION, defines[_i][0]);
    const gt_scope scope = scope_from(workload, defines[_i][1]);
    const char *text = "unset";
    gt_error error;
    ck_assert(gt_define_text(test_arena(), &workload->kernels.defines[0], &scope, &text, &error));
    ck_assert_pstr_eq(text, defines[_i][2]);
}
END_TEST

static const char *const mistakes[][2] = {
    {"seven + sevn", "w.yaml:4:17: unknown name 'sevn'. Did you mean 'seven'?"},
    {"float", "A string is written \"'float'\""},
    {"roundup(1, 2)", "Did you mean 'round_up'?"},
    {"len(otu)", "4:13: unknown buffer 'otu'. Did you mean 'out'?"},
    {"out + 1", "len(out)"},
    {"i", "unknown name 'i'"},
    {"pow(2)", "pow takes two arguments, not 1"},
    {"sqrt(2, 3)", "sqrt takes one argument, not 2"},
    {"(1 + 2", "expected ')' at the end"},
    {"1 +", "expected a number"},
    {"1 ? 2", "expected ':'"},
    {"tile = 2", "'=='"},
    {"2 ** 3", "pow(a, b)"},
    {"1,024", "thousands without a mark"},
    {"1 < tile < 9", "don't chain"},
    {"'open", "no closing quote"},
    {"transfer == 'pined'", "Did you mean 'pinned'?"},
    {"9223372036854775808", "fits in 64 bits"},
    {"seven / 0", "division by zero in 'seven / 0'"},
    {"1.0 % 0", "division by zero"},
    {"9223372036854775807 + 1", "overflow"},
    {"(-9223372036854775807 - 1) / -1", "overflow"},
    {"-(-9223372036854775807 - 1)", "overflow"},
    {"round_up(9223372036854775807, 2)", "overflow"},
    {"pow(2, 63)", "overflow"},
    {"1 << 63", "overflow"},
    {"1 << 64", "a shift"},
    {"exp(1000)", "overflow"},
    {"sqrt(-1)", "no value"},
    {"ceil_div(1.5, 1)", "a fraction"},
    {"'a' + 1", "a string is used as a number"},
    {"'a' ? 1 : 2", "a string is used as a condition"},
};

START_TEST(a_mistake_is_named_at_load)
{
    assert_contains(workload_refusal(WITH_EXPRESSION, mistakes[_i][0]), mistakes[_i][1]);
}
END_TEST

START_TEST(a_failure_names_the_setting)
{
    ck_assert_str_eq(value_of("batch / (side - 8)", "batch=2 tile=4 queues=3"),
                     "w.yaml:4:8: division by zero in 'batch / (side - 8)', with batch=2 tile=4");
}
END_TEST

static const char *repeated(const char *part, int count, const char *end)
{
    gt_text text = {.arena = test_arena()};
    for (int i = 0; i < count; i++)
        gt_text_add(&text, part);
    gt_text_add(&text, end);
    return gt_text_string(&text);
}

START_TEST(limits_are_kept)
{
    assert_contains(workload_refusal(WITH_EXPRESSION, repeated("(", 99, "")), "64 levels");
    assert_contains(workload_refusal(WITH_EXPRESSION, repeated("-", 99, "1")), "64 levels");
    assert_contains(workload_refusal(WITH_EXPRESSION, repeated("1+", 2048, "1")), "4096 char");
    ck_assert_str_eq(value_of(repeated("1+", 2047, "1"), ""), "2048");
    assert_contains(workload_refusal(ENGINE BUFFERS STEPS "where: [&a %s%s]\n",
                                     repeated("1+", 2000, "1"), repeated(", *a", 30, "")),
                    "100000 terms");
}
END_TEST

typedef struct sample {
    const char *text;
    int64_t value;
    int precedence;
} sample;

static const char *operand(sample s, int least_precedence)
{
    return s.precedence >= least_precedence ? s.text
                                            : gt_arena_format(test_arena(), "(%s)", s.text);
}

/* Written with the fewest parentheses that C needs, and too small to overflow. */
static sample random_sample(gt_pcg32 *random, int depth)
{
    if (depth == 0 || gt_pcg32_below(random, 5) == 0) {
        const int64_t value = (int64_t)gt_pcg32_below(random, 19) - 9;
        return (sample){gt_arena_format(test_arena(), "%" PRId64, value), value, 99};
    }
    const sample a = random_sample(random, depth - 1);
    const sample b = random_sample(random, depth - 1);
    const int64_t x = a.value;
    const int64_t y = b.value;
    const sample whole[] = {
        {gt_arena_format(test_arena(), "min(%s, %s)", a.text, b.text), x < y ? x : y, 99},
        {gt_arena_format(test_arena(), "%s ? %s : 7", operand(a, 1), b.text), x != 0 ? y : 7, 0},
        {gt_arena_format(test_arena(), "!%s", operand(a, 11)), !x, 11},
        {gt_arena_format(test_arena(), "~%s", operand(a, 11)), ~x, 11},
        {gt_arena_format(test_arena(), "%s << 1", operand(a, 8)), x * 2, 8},
        {"batch", 3, 99},
    };
    if (gt_pcg32_below(random, 4) == 0)
        return whole[gt_pcg32_below(random, GT_COUNT(whole))];
    const sample results[] = {
        {"||", x || y, 1},
        {"&&", x && y, 2},
        {"|", x | y, 3},
        {"^", x ^ y, 4},
        {"&", x & y, 5},
        {"==", x == y, 6},
        {"!=", x != y, 6},
        {"<", x < y, 7},
        {">=", x >= y, 7},
        {"+", x + y, 9},
        {"-", x - y, 9},
        {"*", x * y, 10},
        {"/", y != 0 ? x / y : 0, 10},
        {"%", y != 0 ? x % y : 0, 10},
    };
    sample result = results[gt_pcg32_below(random, GT_COUNT(results) - (y == 0 ? 2 : 0))];
    const bool chains = result.precedence != 6 && result.precedence != 7;
    result.text = gt_arena_format(test_arena(), "%s %s %s", operand(a, result.precedence + !chains),
                                  result.text, operand(b, result.precedence + 1));
    return result;
}

START_TEST(random_expressions_agree_with_c)
{
    gt_pcg32 random = gt_pcg32_seeded(7, 1);
    for (int i = 0; i < 300; i++) {
        const sample s = random_sample(&random, 4);
        const char *value = value_of(s.text, "batch=3");
        ck_assert_msg(strcmp(value, gt_value_text(test_arena(), gt_integer(s.value))) == 0,
                      "%s gave %s", s.text, value);
    }
}
END_TEST

START_TEST(a_rule_guards_what_it_does_not_need)
{
    const gt_workload *workload =
        workload_from(ENGINE STEPS "buffers: {out: {role: output, type: int, count: share}}\n"
                                   "parameters: {x: [1]}\nconstants: {share: 12 / x}\n"
                                   "where: [len(out) != 4, x != 0]\n");
    static const char *const cases[][2] = {{"x=0", "x != 0"}, {"x=3", "len(out) != 4"}};
    gt_scope scope = gt_scope_new(test_arena(), workload);
    const gt_expr *broken = NULL;
    gt_error error;
    for (size_t i = 0; i < GT_COUNT(cases); i++) {
        const gt_setting setting = setting_from(cases[i][0]);
        assert_ok(gt_scope_bind(&scope, workload, &setting, &broken, &error), error);
        ck_assert_str_eq(gt_expr_text(broken), cases[i][1]);
    }
    const gt_setting unguarded = setting_from("x=13");
    ck_assert(!gt_scope_bind(&scope, workload, &unguarded, &broken, &error));
    ck_assert_int_eq(error.kind, GT_ERROR_UNSUPPORTED);
    assert_contains(error.message, "at least 1 but got 0 in 'share', with x=13");
}
END_TEST

START_TEST(dependencies_are_followed)
{
    const gt_workload *workload = workload_from(WITH_EXPRESSION, "area + len(out)");
    const gt_expr *expr = workload->kernels.defines[0].value;
    ck_assert(gt_expr_uses(expr, "tile") && gt_expr_uses(expr, "batch"));
    ck_assert(!gt_expr_uses(expr, "kind") && !gt_expr_uses_loop_index(expr));
    ck_assert(gt_workload_uses(workload, "tile") && !gt_workload_uses(workload, "kind"));
    workload = workload_from(ENGINE STEPS "buffers: {out: {role: output, type: int, count: 4}}\n"
                                          "constants: {idle: batch}\nwhere: batch < 9\n");
    ck_assert(!gt_workload_uses(workload, "batch"));
}
END_TEST

START_TEST(an_absent_knob_has_its_baseline_value)
{
    const gt_workload *workload = workload_from(
        WITH_EXPRESSION "sweep: {batch: [8, 2, 4], queues: 3}\nbaseline: {in_flight: 5}\n",
        "batch * 1000 + queues * 100 + in_flight * 10 + tile");
    const gt_scope scope = scope_from(workload, "");
    int64_t digits = 0;
    gt_error error;
    assert_ok(gt_expr_count(workload->kernels.defines[0].value, &scope, 0, &digits, &error), error);
    ck_assert_int_eq(digits, 2354);
}
END_TEST

const char *add_tests(TCase *tests)
{
    use_scratch_folder(tests);
    tcase_add_loop_test(tests, an_expression_has_its_value, 0, GT_COUNT(values));
    tcase_add_loop_test(tests, a_define_reaches_the_compiler_as_it_was_meant, 0, GT_COUNT(defines));
    tcase_add_loop_test(tests, a_mistake_is_named_at_load, 0, GT_COUNT(mistakes));
    tcase_add_test(tests, a_failure_names_the_setting);
    tcase_add_test(tests, limits_are_kept);
    tcase_add_test(tests, random_expressions_agree_with_c);
    tcase_add_test(tests, a_rule_guards_what_it_does_not_need);
    tcase_add_test(tests, dependencies_are_followed);
    tcase_add_test(tests, an_absent_knob_has_its_baseline_value);
    return "expr";
}
