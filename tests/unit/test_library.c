/* libgputune through its public header, linked as users link it. */
#include <gputune.h>
#include <limits.h>
#include <pthread.h>
#include <sched.h>
#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "host/host.h"
#include "scratch_files.h"

#define HEAD "gputune_profile: 1\nworkload: {name: w}\nmachines:\n"

/* Found before the tests leave the checkout for their scratch folders. */
static char kept_profile[PATH_MAX];

static const char *this_cpu(void)
{
    gt_error error;
    gt_machine machine = {0};
    gt_host *host = gt_host_new(&error);
    assert_ok(host != NULL, error);
    gt_host_describe(host, test_arena(), &machine);
    gt_host_free(host);
    return machine.cpu;
}

static const char *entry_text(const char *id, const char *device, const char *cpu,
                              const char *settings)
{
    return gt_arena_format(test_arena(),
                           "- {id: %s, match: {device: %s, driver: '5.10', cpu: \"%s\"},\n"
                           "   settings: {%s}, result: {throughput_ci: [9, 11]},\n"
                           "   explanations: {gain: {relative: {'0.5': 1.0}}}}\n",
                           id, device, cpu, settings);
}

static gputune_profile *parsed(const char *first, const char *second, const char *third)
{
    const char *text = gt_arena_format(test_arena(), HEAD "%s%s%s", first, second, third);
    gputune_profile *profile = NULL;
    gputune_error error = {"stale"};
    assert_ok(gputune_parse(text, strlen(text), &profile, &error) == GPUTUNE_OK, error);
    ck_assert_str_eq(error.message, "");
    return profile;
}

static gputune_profile *with_settings(const char *settings)
{
    return parsed(entry_text("a", "A", "other", settings), "", "");
}

START_TEST(a_device_is_found_by_the_name_that_its_driver_now_gives)
{
    gputune_profile *profile = parsed(
        entry_text("mesa", "'RX 6600 (radeonsi, navi23, LLVM 15.0.6, DRM 3.49, 6.1.0)'", "x", ""),
        entry_text("w7900", "'Radeon PRO W7900 [gfx1100]'", "x", ""),
        entry_text("xtx", "'Radeon RX 7900 XTX [gfx1100]'", "x", ""));
    static const char *const found[][2] = {
        {"RX 6600 (radeonsi, navi23, ACO, DRM 3.61, 6.12.0)", "mesa"},
        {"RX 6600 XT (radeonsi, navi23, LLVM 15.0.6, DRM 3.49, 6.1.0)", NULL},
        {"gfx1100", "w7900"},
        {"Radeon RX 7900 XTX [gfx1100]", "xtx"},
        {"gfx1101", NULL},
    };
    for (size_t i = 0; i < GT_COUNT(found); i++)
        ck_assert_pstr_eq(gputune_field(gputune_find(profile, found[i][0], NULL, NULL), "id"),
                          found[i][1]);
    gputune_free(profile);
}
END_TEST

START_TEST(the_best_fit_is_found_and_named)
{
    static const struct {
        const char *device, *driver, *id;
        gputune_match match;
    } cases[] = {
        {"A", "5.10", "here", GPUTUNE_MATCH_EXACT},
        {" A ", "5.10 ", "here", GPUTUNE_MATCH_EXACT},
        {"A", "5.1", "here", GPUTUNE_MATCH_OTHER_DRIVER},
        {"A", NULL, "here", GPUTUNE_MATCH_OTHER_DRIVER},
        {"B", "5.10", "b", GPUTUNE_MATCH_OTHER_CPU},
        {NULL, NULL, "here", GPUTUNE_MATCH_CPU_ONLY},
        {"A Ti", "5.10", NULL, GPUTUNE_MATCH_NONE},
    };
    gputune_profile *profile =
        parsed(entry_text("there", "A", "other", ""), entry_text("here", "A", this_cpu(), ""),
               entry_text("b", "B", "other", ""));
    for (size_t i = 0; i < GT_COUNT(cases); i++) {
        gputune_match match = GPUTUNE_MATCH_EXACT;
        const gputune_entry *entry =
            gputune_find(profile, cases[i].device, cases[i].driver, &match);
        ck_assert_pstr_eq(gputune_field(entry, "id"), cases[i].id);
        ck_assert_int_eq(match, cases[i].match);
    }
    ck_assert_str_eq(gputune_field(gputune_entry_at(profile, 2), "id"), "b");
    ck_assert_ptr_null(gputune_entry_at(profile, 3));
    gputune_free(profile);
}
END_TEST

START_TEST(a_cpu_that_two_entries_share_picks_neither)
{
    gputune_profile *profile =
        parsed(entry_text("a", "A", this_cpu(), ""), entry_text("b", "B", this_cpu(), ""), "");
    gputune_match match = GPUTUNE_MATCH_EXACT;
    ck_assert_ptr_null(gputune_find(profile, NULL, NULL, &match));
    ck_assert_int_eq(match, GPUTUNE_MATCH_NONE);
    ck_assert_ptr_eq(gputune_find(profile, "B", "5.10", NULL), gputune_entry_at(profile, 1));
    gputune_free(profile);
}
END_TEST

START_TEST(values_have_their_types_or_give_way_to_the_fallback)
{
    gputune_profile *profile = with_settings("batch: 9007199254740993, gain: 0.5, mode: \"no\", "
                                             "fast: 'true', safe: false");
    const gputune_entry *entry = gputune_entry_at(profile, 0);
    ck_assert_int_eq(gputune_integer(entry, "batch", -1), 9007199254740993);
    ck_assert_int_eq(gputune_integer(entry, "gain", -1), -1);
    ck_assert_int_eq(gputune_integer(entry, "absent", -1), -1);
    ck_assert_int_eq(gputune_integer(entry, "fast", -1), 1);
    ck_assert_int_eq(gputune_integer(entry, "safe", -1), 0);
    ck_assert_int_eq(gputune_integer(NULL, "batch", -1), -1);
    ck_assert_double_eq(gputune_real(entry, "batch", -1), 0x1p53);
    ck_assert_double_eq(gputune_real(entry, "gain", -1), 0.5);
    ck_assert_double_eq(gputune_real(entry, "mode", -1), -1);
    ck_assert_str_eq(gputune_string(entry, "mode", NULL), "no");
    ck_assert_str_eq(gputune_string(entry, "gain", NULL), "0.5");
    ck_assert_str_eq(gputune_string(entry, NULL, "else"), "else");
    ck_assert_str_eq(gputune_knob_at(entry, 2), "mode");
    ck_assert_ptr_null(gputune_knob_at(entry, 5));
    ck_assert_str_eq(gputune_field(entry, "result.throughput_ci.1"), "11");
    ck_assert_str_eq(gputune_field(entry, "explanations.gain.relative.0.5"), "1.0");
    static const char *const absent[] = {"",     "result", "id.",
                                         "id.x", "i",      "result.throughput_ci.2"};
    for (size_t i = 0; i < GT_COUNT(absent); i++)
        ck_assert_ptr_null(gputune_field(entry, absent[i]));
    gputune_free(profile);
}
END_TEST

START_TEST(a_bad_file_gets_a_status_and_a_cause)
{
    static const struct {
        const char *text;
        gputune_status status;
        const char *cause;
    } cases[] = {
        {NULL, GPUTUNE_ERROR_FILE, "can't read p.yaml"},
        {"", GPUTUNE_ERROR_INVALID, "not a gputune profile"},
        {"a: [", GPUTUNE_ERROR_INVALID, "bad YAML"},
        {"gputune_profile: 2", GPUTUNE_ERROR_NEWER, "format 2"},
        {"gputune_profile: 1", GPUTUNE_ERROR_INVALID, "'machines' is missing"},
        {HEAD "- 3", GPUTUNE_ERROR_INVALID, "p.yaml:4:3: 'id' is missing"},
        {HEAD "- {id: a, settings: {batch: [1]}}", GPUTUNE_ERROR_INVALID, "'batch' needs a number"},
        {HEAD "- &a {id: a, settings: {}}\n- *a", GPUTUNE_ERROR_INVALID,
         "'a' has an entry already"},
    };
    gputune_error error;
    for (size_t i = 0; i < GT_COUNT(cases); i++) {
        if (cases[i].text != NULL)
            put_text("p.yaml", cases[i].text);
        gputune_profile *profile = (gputune_profile *)&error;
        ck_assert_int_eq(gputune_load("p.yaml", &profile, &error), cases[i].status);
        ck_assert_ptr_null(profile);
        assert_contains(error.message, cases[i].cause);
    }
    gputune_profile *profile = NULL;
    ck_assert_int_eq(gputune_load(NULL, &profile, NULL), GPUTUNE_ERROR_ARGUMENT);
    ck_assert_int_eq(gputune_load("p.yaml", NULL, NULL), GPUTUNE_ERROR_ARGUMENT);
}
END_TEST

static cpu_set_t own_cpus(void)
{
    cpu_set_t cpus;
    ck_assert_int_eq(sched_getaffinity(0, sizeof cpus, &cpus), 0);
    return cpus;
}

static void *bind_first_entry(void *profile)
{
    return gputune_bind(gputune_entry_at(profile, 0), NULL, NULL) == GPUTUNE_OK ? profile : NULL;
}

START_TEST(binding_moves_every_thread_within_the_cores_noted_at_loading)
{
    const cpu_set_t given = own_cpus();
    size_t last = CPU_SETSIZE - 1;
    while (!CPU_ISSET(last, &given))
        last--;
    gputune_profile *profile = parsed(
        entry_text("a", "A", "", "affinity: one_core"),
        entry_text("b", "A", "", gt_arena_format(test_arena(), "affinity: 'cpus:%zu'", last)),
        entry_text("c", "A", "", "affinity: inherit"));
    pthread_t other;
    void *bound = NULL;
    ck_assert_int_eq(pthread_create(&other, NULL, bind_first_entry, profile), 0);
    pthread_join(other, &bound);
    cpu_set_t now = own_cpus();
    ck_assert(bound != NULL && CPU_COUNT(&now) == 1);
    for (size_t i = 1; i <= 3; i++) { /* then inherit and no entry, which change nothing */
        ck_assert_int_eq(gputune_bind(gputune_entry_at(profile, i), NULL, NULL), GPUTUNE_OK);
        now = own_cpus();
        ck_assert(CPU_COUNT(&now) == 1 && CPU_ISSET(last, &now));
    }
    sched_setaffinity(0, sizeof given, &given);
    gputune_free(profile);
}
END_TEST

START_TEST(an_affinity_that_cannot_be_had_changes_nothing)
{
    const cpu_set_t given = own_cpus();
    gputune_profile *profile = with_settings(_i ? "affinity: 'cpus:99999'" : "affinity: one_cor");
    gputune_error error;
    ck_assert_int_eq(gputune_bind(gputune_entry_at(profile, 0), NULL, &error),
                     _i ? GPUTUNE_ERROR_SYSTEM : GPUTUNE_ERROR_INVALID);
    assert_contains(error.message, _i ? "none of the cores" : "Did you mean 'one_core'?");
    const cpu_set_t now = own_cpus();
    ck_assert(CPU_EQUAL(&given, &now));
    gputune_free(profile);
}
END_TEST

START_TEST(a_profile_of_format_1_opens)
{
    gputune_profile *profile = NULL;
    gputune_error error;
    assert_ok(gputune_load(kept_profile, &profile, &error) == GPUTUNE_OK, error);
    const gputune_entry *entry = gputune_entry_at(profile, 0);
    gt_text setting = {.arena = test_arena()};
    const char *knob = NULL;
    for (size_t i = 0; (knob = gputune_knob_at(entry, i)) != NULL; i++)
        gt_text_format(&setting, "%s=%s ", knob, gputune_string(entry, knob, ""));
    ck_assert_str_eq(gt_text_string(&setting),
                     "device=pthread-haswell-AMD EPYC batch=8 in_flight=2 queues=1 "
                     "affinity=one_core transfer=mapped transfer_out=same wait=block "
                     "flush=late host_threads=1 tile=8 gain=0.5 variant=plain ");
    ck_assert_str_eq(gputune_field(entry, "result.throughput"), "12600");
    ck_assert_str_eq(gputune_field(entry, "advice.0.id"), "cold-start");
    gputune_free(profile);
}
END_TEST

const char *add_tests(TCase *tests)
{
    if (realpath("tests/fixtures/format-1/pipeline.profile.yaml", kept_profile) == NULL)
        abort();
    use_scratch_folder(tests);
    tcase_add_test(tests, a_profile_of_format_1_opens);
    tcase_add_test(tests, a_device_is_found_by_the_name_that_its_driver_now_gives);
    tcase_add_test(tests, the_best_fit_is_found_and_named);
    tcase_add_test(tests, a_cpu_that_two_entries_share_picks_neither);
    tcase_add_test(tests, values_have_their_types_or_give_way_to_the_fallback);
    tcase_add_test(tests, a_bad_file_gets_a_status_and_a_cause);
    tcase_add_test(tests, binding_moves_every_thread_within_the_cores_noted_at_loading);
    tcase_add_loop_test(tests, an_affinity_that_cannot_be_had_changes_nothing, 0, 2);
    return "library";
}
