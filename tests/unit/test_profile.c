#include <string.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/file.h"
#include "base/pcg32.h"
#include "base/text.h"
#include "profile/entry.h"
#include "profile/profile.h"
#include "sample_run.h"
#include "suite.h"

#define HEAD "gputune_profile: 1\nworkload: {name: w}\n"
#define REST "settings: {}, result: {}"

static const char *folder;
static const char *path;
static gt_error error;

static void make_folder(void)
{
    folder = gt_folder_make_named(test_arena(), "gputune-", &error);
    path = gt_path_join(test_arena(), folder, "w.profile.yaml");
}

/* Fails if a lock or a draft was left. */
static void remove_folder(void)
{
    unlink(path);
    ck_assert_int_eq(rmdir(folder), 0);
}

static void write_file(const char *text)
{
    ck_assert(gt_file_replace(path, text, strlen(text), &error));
}

static const char *read_file(void)
{
    gt_bytes bytes = {0};
    ck_assert(gt_file_read(test_arena(), path, 1 << 20, &bytes, &error));
    return bytes.data;
}

static bool try_store(const gt_evidence *run, bool rewrite, gt_store_outcome *outcome)
{
    json_t *entry = gt_entry_new(run);
    const char *workload = gt_path_join(test_arena(), folder, "w.yaml");
    const bool ok = gt_profile_store(path, "w", workload, run, entry, rewrite, outcome, &error);
    json_decref(entry);
    return ok;
}

static gt_store_outcome store(const gt_evidence *run, bool rewrite)
{
    gt_store_outcome outcome = GT_STORE_KEPT;
    ck_assert_msg(try_store(run, rewrite, &outcome), "%s", error.message);
    return outcome;
}

static void assert_stored(const gt_evidence *run, size_t entries)
{
    gt_profile *profile = gt_profile_load(test_arena(), path, &error);
    ck_assert_msg(profile != NULL, "%s", error.message);
    json_t *entry = gt_entry_new(run);
    ck_assert(
        json_equal(gt_profile_entry(profile, gt_machine_id(test_arena(), run->machine)), entry));
    ck_assert_uint_eq(json_array_size(gt_profile_entries(profile)), entries);
    json_decref(entry);
    gt_profile_free(profile);
}

/* The new entry goes between `before` and `after`, in place of `old`. */
static const struct {
    const char *before, *old, *after;
    size_t entries;
} layouts[] = {
    {"# ours\n" HEAD "machines:\n  # kept\n  - ",
     "id: acme-g1+acme-c2\n    settings: {}\n    result:\n      x: |\n        a",
     "\n\n  # theirs\n  - {id: b, " REST ", new_key: [1, {a: ~}]}\nnotes: x", 2},
    {HEAD "machines:\n- {id: b, " REST "} # why\n  # more on b", "", "\n# the end\n", 2},
    {HEAD "machines:\n    -   id: b\n        settings: {}\n        result: {}", "", "", 2},
    {"\xef\xbb\xbf---\r\ngputune_profile: 1\r\nworkload: {name: w} # \xc3\xa9\r\nmachines:\r\n"
     "  - {id: b, " REST "}",
     "", "\r\n...\r\n", 2},
    {HEAD "machines:", " []", "\n", 1},
    {HEAD "machines: # none yet", "", "\nnotes: x\n", 1},
    {"{gputune_profile: 1, workload: {name: w}, machines: [{id: b, " REST "}", "", "]}", 2},
    {"{gputune_profile: 1, workload: {name: w}, machines: ", "[]", "}", 1},
    {HEAD "machines: [", "{id: acme-g1+acme-c2, " REST "}", "]\n", 1},
};

START_TEST(every_other_byte_is_kept)
{
    const char *before = layouts[_i].before;
    const char *after = layouts[_i].after;
    write_file(gt_arena_format(test_arena(), "%s%s%s", before, layouts[_i].old, after));
    ck_assert_msg(gt_profile_check_target(path, "w", &error), "%s", error.message);
    ck_assert_int_eq(store(sample_run(), false), GT_STORE_UPDATED);
    assert_stored(sample_run(), layouts[_i].entries);
    const char *text = read_file();
    ck_assert_msg(strncmp(text, before, strlen(before)) == 0, "%s", text);
    ck_assert_str_eq(text + strlen(text) - strlen(after), after);
    for (const char *at = strchr(text, '\n'); at != NULL; at = strchr(at + 1, '\n'))
        ck_assert((at[-1] == '\r') == (strchr(before, '\r') != NULL));
    store(sample_run(), true);
    ck_assert_str_eq(read_file(), text);
}
END_TEST

static const char *const refusals[][2] = {
    {"opencl: {source: k.cl}\n", "is not a gputune profile"},
    {"# notes\n", "is not a gputune profile"},
    {"gputune_profile: 2\nmachines: 7\n", "format 2, which needs a newer gputune"},
    {HEAD "machines:\n<<<<<<< HEAD\n  - id: a\n=======\n  - id: b\n>>>>>>> x\n", "merge conflict"},
    {"gputune_profile: 1\nworkload: {name: v}\nmachines: []\n", "workload 'v', not of 'w'"},
    {HEAD "machines: [{id: a, settings: {}}]\n", ":3:12: 'result' is missing"},
    {HEAD "machines: [{id: a, settings: {}, result: {throughput: x}}]", "needs a number"},
    {HEAD "machines: [{id: a, settings: {batch: [1]}, result: {}}]", "a number or a string"},
    {HEAD "machines: [{id: a, " REST "}, {id: a, " REST "}]", "'a' has an entry already"},
};

START_TEST(what_is_no_valid_profile_is_never_overwritten)
{
    write_file(refusals[_i][0]);
    ck_assert(!gt_profile_check_target(path, "w", &error));
    assert_contains(error.message, refusals[_i][1]);
    assert_contains(error.message, path);
    gt_store_outcome outcome = GT_STORE_KEPT;
    ck_assert(!try_store(sample_run(), true, &outcome));
    ck_assert_int_eq(error.kind, GT_ERROR_INPUT);
    ck_assert_str_eq(read_file(), refusals[_i][0]);
}
END_TEST

START_TEST(an_entry_that_leans_on_a_replaced_one_is_written_out)
{
    write_file(HEAD "machines:\n  - {id: acme-g1+acme-c2, settings: &s {a: 1}, result: {}}\n"
                    "  - {id: b, settings: *s, result: {}} # why\n  - {id: c,  " REST "}\n");
    ck_assert_int_eq(store(sample_run(), true), GT_STORE_UPDATED);
    assert_contains(read_file(), "\n  - id: \"b\"  # why\n    settings: {a: 1}\n    result: {}\n"
                                 "  - {id: c,  " REST "}\n");
}
END_TEST

START_TEST(an_entry_whose_anchor_the_rest_needs_is_not_replaced)
{
    const char *text =
        HEAD "machines:\n  - {id: acme-g1+acme-c2, settings: &s {a: 1}, result: {}}\nnote: *s\n";
    write_file(text);
    gt_store_outcome outcome = GT_STORE_KEPT;
    ck_assert(!try_store(sample_run(), true, &outcome));
    assert_contains(error.message, "no anchor &s");
    ck_assert_str_eq(read_file(), text);
}
END_TEST

START_TEST(comments_and_keys_of_the_users_stay_at_their_places)
{
    write_file(HEAD "machines:\n  # above\n  - id: acme-g1+acme-c2 # the lab's\n"
                    "    # chosen in May\n    settings:\n      batch: 1 # was 2\n"
                    "      tag: \"# no comment\"\n    result: {} # warm\n    owner: ann\n"
                    "    command: x # gone\n    # below\n# end\n");
    store(sample_run(), true);
    const char *text = read_file();
    assert_contains(text, "  # above\n  # gone\n  - id: \"acme-g1+acme-c2\"  # the lab's\n");
    assert_contains(text, "\n    # chosen in May\n    # was 2\n    settings: {");
    assert_contains(text, "}  # warm\n    baseline:");
    assert_contains(text, "\n    owner: \"ann\"\n    # below\n# end\n");
    ck_assert_ptr_null(strstr(text, "no comment"));
    store(sample_run(), true);
    ck_assert_str_eq(read_file(), text);
}
END_TEST

START_TEST(an_entry_stands_while_its_figures_are_near)
{
    write_file("\n");
    gt_evidence *run = sample_run();
    ck_assert_int_eq(store(run, false), GT_STORE_CREATED);
    const char *first = read_file();
    gt_metrics_put(&run->verdict.winner.result.metrics, GT_THROUGHPUT, GT_UNIT_NONE,
                   2400000 * 1.09);
    ck_assert_int_eq(store(run, false), GT_STORE_KEPT);
    gt_metrics_put(&run->verdict.winner.result.metrics, GT_THROUGHPUT, GT_UNIT_NONE,
                   2400000 * 0.85);
    run->verdict.winner.throughput_margin = 0.2;
    ck_assert_int_eq(store(run, false), GT_STORE_KEPT);
    gt_setting_put(&run->verdict.winner.setting, "batch", gt_integer(32));
    run->verdict.confirmed = false;
    run->verdict.stored_is_sound = true;
    ck_assert_int_eq(store(run, false), GT_STORE_KEPT);
    ck_assert_str_eq(read_file(), first);
    ck_assert_int_eq(store(run, true), GT_STORE_UPDATED);
    assert_stored(run, 1);
}
END_TEST

START_TEST(any_one_change_rewrites_it)
{
    gt_evidence *runs[7];
    for (size_t i = 0; i < GT_COUNT(runs); i++)
        runs[i] = sample_run();
    runs[0]->machine->devices[0].driver = "525.1";
    runs[1]->workload_digest = "other";
    gt_metrics_put(&runs[2]->goal.limits, GT_HOST_CORES, GT_UNIT_NONE, 2);
    runs[3]->baseline_assumed = true;
    gt_setting_put(&runs[4]->verdict.baseline.setting, "batch", gt_integer(2));
    gt_setting_put(&runs[5]->verdict.winner.setting, "batch", gt_integer(2));
    gt_metrics_put(&runs[6]->verdict.winner.result.metrics, GT_THROUGHPUT, GT_UNIT_NONE,
                   2400000 * 0.89);
    store(sample_run(), false);
    ck_assert_int_eq(store(runs[_i], false), GT_STORE_UPDATED);
    assert_stored(runs[_i], 1);
}
END_TEST

START_TEST(the_workloads_path_is_relative_to_the_profile)
{
    const char *inner = gt_path_join(test_arena(), folder, "w.yaml.d");
    ck_assert_int_eq(mkdir(inner, 0700), 0);
    path = gt_path_join(test_arena(), inner, "p.yaml");
    store(sample_run(), false);
    assert_contains(read_file(), "workload: {name: \"w\", file: \"../w.yaml\"}\n");
    gt_folder_remove(inner);
    ck_assert(!gt_profile_check_target(path, "w", &error));
    assert_contains(error.message, "can't write");
}
END_TEST

START_TEST(runs_at_once_lose_no_entry)
{
    const size_t writers = 8;
    int gate[2];
    ck_assert_int_eq(pipe(gate), 0);
    for (size_t i = 0; i < writers; i++) {
        if (fork() != 0)
            continue;
        gt_evidence *run = sample_run();
        ((gt_machine *)run->machine)->cpu = gt_arena_format(test_arena(), "C%zu", i);
        gt_store_outcome outcome = GT_STORE_KEPT;
        char byte = 0;
        close(gate[1]);
        _exit(read(gate[0], &byte, 1) == 0 && try_store(run, false, &outcome) ? 0 : 1);
    }
    close(gate[0]);
    close(gate[1]);
    for (int status = 0; wait(&status) > 0;)
        ck_assert_int_eq(status, 0);
    store(sample_run(), false);
    assert_stored(sample_run(), writers + 1);
}
END_TEST

static const char *hostile_text(gt_pcg32 *random)
{
    static const char *const parts[] = {"\"",
                                        "\\",
                                        "\n",
                                        "\r",
                                        "\t",
                                        " ",
                                        "#",
                                        ": ",
                                        "- ",
                                        "{",
                                        "]",
                                        ",",
                                        "?",
                                        "(",
                                        "<<",
                                        "*a",
                                        "!",
                                        "%s",
                                        "no",
                                        "null",
                                        "1",
                                        "e3",
                                        "\x1b",
                                        "~",
                                        "\xc2\x85",
                                        "\xe2\x80\xa9",
                                        "\xf0\x9f\x98\x80",
                                        "\xff"};
    gt_text text = {.arena = test_arena()};
    for (uint32_t left = gt_pcg32_below(random, 4); left > 0; left--)
        gt_text_add(&text, parts[gt_pcg32_below(random, GT_COUNT(parts))]);
    return gt_text_string(&text);
}

START_TEST(any_name_and_value_reads_back_as_written)
{
    gt_pcg32 random = gt_pcg32_seeded(1, 1);
    for (int round = 0; round < 25; round++) {
        gt_evidence *run = sample_run();
        gt_setting *setting = &run->verdict.winner.setting;
        for (int knob = 0; knob < 20; knob++) {
            const char *name = hostile_text(&random);
            gt_setting_put(setting, name, gt_string(hostile_text(&random)));
        }
        gt_setting_put(setting, "tiny", gt_real(gt_pcg32_unit(&random) * 1e-9));
        gt_setting_put(setting, "round", gt_real(1e15));
        gt_setting_put(setting, gt_arena_format(test_arena(), "%01100d", 0), gt_integer(INT64_MIN));
        run->command = hostile_text(&random);
        store(run, true);
        assert_stored(run, 1);
    }
}
END_TEST

const char *add_tests(TCase *tests)
{
    tcase_add_checked_fixture(tests, make_folder, remove_folder);
    tcase_add_loop_test(tests, every_other_byte_is_kept, 0, GT_COUNT(layouts));
    tcase_add_loop_test(tests, what_is_no_valid_profile_is_never_overwritten, 0,
                        GT_COUNT(refusals));
    tcase_add_test(tests, an_entry_that_leans_on_a_replaced_one_is_written_out);
    tcase_add_test(tests, an_entry_whose_anchor_the_rest_needs_is_not_replaced);
    tcase_add_test(tests, comments_and_keys_of_the_users_stay_at_their_places);
    tcase_add_test(tests, an_entry_stands_while_its_figures_are_near);
    tcase_add_loop_test(tests, any_one_change_rewrites_it, 0, 7);
    tcase_add_test(tests, the_workloads_path_is_relative_to_the_profile);
    tcase_add_test(tests, runs_at_once_lose_no_entry);
    tcase_add_test(tests, any_name_and_value_reads_back_as_written);
    return "profile";
}
