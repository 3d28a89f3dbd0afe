/* Which fixes a run's turns nominate, for programs whose rates are made up. */
#include "scratch_files.h"
#include "tune/screening.h"
#include "watch/fix_names.h"

typedef struct fixes {
    bool pool;
    bool skip;
    int64_t threads;
} fixes;

static double each_gains(fixes on)
{
    return (on.pool ? 2 : 1) * (on.skip ? 1.2 : 1) * (1 + (double)on.threads);
}

static double skipping_is_idle(fixes on)
{
    return (on.pool ? 2 : 1) * (1 + (double)on.threads);
}

static double two_mend_the_same(fixes on)
{
    return on.skip || on.threads > 0 ? 2 : 1;
}

static double two_threads_are_best(fixes on)
{
    return (on.pool ? 2 : 1) * (on.threads == 2 ? 1.4 : on.threads > 0 ? 1.2 : 1);
}

static double skipping_harms(fixes on)
{
    return (on.skip ? (on.pool ? 1 : 1.1) : on.pool ? 3 : 1) * (1 + (double)on.threads);
}

static double all_harm(fixes on)
{
    return (on.pool ? 0.95 : 1) * (on.skip ? 0.5 : 1) * (on.threads > 0 ? 0.5 : 1);
}

static const struct {
    double (*rate)(fixes on);
    size_t rounds;
    bool stalls; /* in the centre's first turn */
    fixes nominee;
} programs[] = {
    {each_gains, 3, false, {true, true, 8}},
    {each_gains, 3, true, {true, true, 8}},
    {skipping_is_idle, 1, false, {true, false, 8}},
    {skipping_is_idle, 0, false, {true, true, 8}},
    {two_mend_the_same, 3, false, {false, true, 8}},
    {two_threads_are_best, 3, false, {true, false, 2}},
    {two_threads_are_best, 1, false, {true, false, 8}},
    {all_harm, 3, false, {true, false, 0}},
    {skipping_harms, 1, false, {true, false, 8}},
};

static fixes fixes_of(const gt_setting *setting)
{
    return (fixes){gt_value_equal(*gt_setting_get(setting, "reuse_buffers"), gt_string("true")),
                   gt_value_equal(*gt_setting_get(setting, "skip_repeats"), gt_string("true")),
                   gt_setting_get(setting, "copy_threads")->integer};
}

START_TEST(a_fix_stays_unless_the_turns_speak_against_it)
{
    const gt_workload *workload = workload_from(
        "command: {run: app, watch: true}\n"
        "sweep: {affinity: inherit, reuse_programs: false, wait: program, flush: program}\n");
    gt_error error;
    gt_host *host = gt_host_new(&error);
    gt_sweep sweep;
    const gt_machine machine = {0};
    assert_ok(
        gt_sweep_init(&sweep, test_arena(), workload, &machine, host, &(gt_overrides){0}, &error),
        error);
    gt_setting centre = sweep.baseline;
    gt_setting_put(&centre, "reuse_buffers", gt_string("true"));
    gt_setting_put(&centre, "skip_repeats", gt_string("true"));
    gt_setting_put(&centre, "copy_threads", gt_integer(8));
    gt_screening screening;
    gt_screening_init(&screening, &sweep, &centre);
    gt_turns *turns = GT_NEW(test_arena(), gt_turns, screening.set_count);
    for (size_t set = 0; set < screening.set_count; set++) {
        for (size_t round = 0; round < programs[_i].rounds; round++)
            *GT_PUSH(test_arena(), turns[set].rates, turns[set].count) =
                programs[_i].rate(fixes_of(&screening.sets[set])) /
                (programs[_i].stalls && set + round == 0 ? 20 : 1);
    }
    gt_screening_take(&screening, turns);
    const gt_setting nominee = gt_screening_nominee(&screening);
    ck_assert_int_eq(fixes_of(&nominee).pool, programs[_i].nominee.pool);
    ck_assert_int_eq(fixes_of(&nominee).skip, programs[_i].nominee.skip);
    ck_assert_int_eq(fixes_of(&nominee).threads, programs[_i].nominee.threads);
    if (programs[_i].rate == each_gains)
        ck_assert_double_eq_tol(gt_screening_alone(&screening, "reuse_buffers").ratio, 2, 1e-9);
    gt_host_free(host);
}
END_TEST

START_TEST(the_knobs_have_the_library_s_names_and_values)
{
    const gt_knob *knob = &gt_fix_knobs[_i];
    ck_assert_str_eq(knob->name, gt_fix_names[_i].name);
    for (size_t i = 0; i < GT_MOST_FIX_VALUES; i++)
        ck_assert_pstr_eq(i < knob->word_count ? knob->words[i] : NULL, gt_fix_names[_i].values[i]);
}
END_TEST

const char *add_tests(TCase *tests)
{
    use_scratch_folder(tests);
    tcase_add_loop_test(tests, a_fix_stays_unless_the_turns_speak_against_it, 0,
                        GT_COUNT(programs));
    tcase_add_loop_test(tests, the_knobs_have_the_library_s_names_and_values, 0, GT_FIX_DEVICE);
    return "screening";
}
