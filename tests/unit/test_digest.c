#include <stdio.h>

#include "scratch_files.h"

static const char clean[] =
    "opencl: {source: k.cl, options: -w -I inc, defines: {A: n, B: true}}\n"
    "constants: {n: 1024, m: n * 2}\nparameters: {p: [1, 2], q: [a, b]}\nwhere: [p < 3]\n"
    "buffers:\n  in: {role: input, type: char, init: {file: x.bin}}\n"
    "  out: {role: output, type: float, per_item: m}\n"
    "  other: {role: output, type: float, per_item: m}\n"
    "steps:\n  - repeat: 2\n    steps:\n"
    "      - {kernel: k, args: [in, out, {int: 1}], global: batch * 1000}\n"
    "host: {work: 2.5ms}\nverify: {rtol: 0.001}\n"
    "goal: {limits: {device_memory: 4MiB, host_cores: 2}}\n"
    "sweep: {in_flight: [1, 2], transfer: [pinned, zero_copy]}\nbaseline: {batch: 2}\n";

static const char *digest_at(const char *path)
{
    gt_error error;
    const gt_workload *workload = gt_workload_load(test_arena(), path, &error);
    const char *digest = workload ? gt_workload_digest(test_arena(), workload, &error) : NULL;
    assert_ok(digest != NULL, error);
    return digest;
}

static const char *digest_of(const char *text)
{
    put_text("w.yaml", text);
    return digest_at("w.yaml");
}

static void put_files(void)
{
    put_text("k.cl", "#include \"a.h\"\n#include <built_in.h>\nkernel void k() {}\n");
    put_text("inc/a.h", "  #  include <b.h>\n");
    put_text("inc/b.h", "#include \"a.h\"\nint b;\n");
    put_text("x.bin", "data");
}

START_TEST(a_spelling_that_the_program_sees_is_a_change)
{
    static const char command[] = "command: {run: 'app {v}'}\nparameters: {v: [%s, 1]}\n";
    static const char kernels[] = "opencl: {source: k.cl, defines: {X: %s}}\n" BUFFERS STEPS;
    gt_arena *arena = test_arena();
    ck_assert_str_ne(digest_of(gt_arena_format(arena, command, "0x0f")),
                     digest_of(gt_arena_format(arena, command, "15")));
    ck_assert_str_ne(digest_of(gt_arena_format(arena, kernels, "0.5f")),
                     digest_of(gt_arena_format(arena, kernels, "0.5")));
}
END_TEST

START_TEST(a_header_in_any_kind_of_include_folder_counts)
{
    static const char *const options[] = {"-isystem inc", "-iquoteinc", "-idirafter inc"};
    const char *text = gt_arena_format(
        test_arena(), "opencl: {source: k.cl, options: %s}\n" BUFFERS STEPS, options[_i]);
    put_files();
    const char *before = digest_of(text);
    put_text("inc/b.h", "int c;\n");
    ck_assert_str_ne(digest_of(text), before);
}
END_TEST

START_TEST(a_header_that_an_option_includes_counts)
{
    static const char *const options[] = {"-include, pre.h", "--pre-include=pre.h"};
    const char *text = gt_arena_format(
        test_arena(), "opencl: {source: k.cl, options: [%s]}\n" BUFFERS STEPS, options[_i]);
    put_files();
    put_text("pre.h", "int a;\n");
    const char *before = digest_of(text);
    put_text("pre.h", "int b;\n");
    ck_assert_str_ne(digest_of(text), before);
}
END_TEST

START_TEST(how_it_is_written_is_no_change)
{
    static const char other[] =
        "\xef\xbb\xbf---\r\n# A comment\r\nname: renamed\r\nbudget: 5s\r\ntimeout: 1s\r\n"
        "baseline: {batch: '2'}\r\nsweep:\r\n  transfer: [Pinned, zero-copy]\r\n"
        "  in-flight: {from: 1, to: 2}\r\nverify: {rtol: 1e-3}\r\nhost: {work: 2500 us}\r\n"
        "goal: {limits: {host_cores: 2.0, device_memory: 4 MiB}, maximize: throughput}\r\n"
        "buffers:\r\n  other: &o {per-item: m, type: float, role: Output}\r\n  out: {<<: *o}\r\n"
        "  in: {\"role\": \"input\", \"type\": \"char\", \"init\": {\"file\": \"./x.bin\"}}\r\n"
        "steps: [{repeat: 2, steps: [{global: [(batch)*1_000], kernel: k,\r\n"
        "  args: [in, {buffer: out}, {int: \"1\"}]}]}]\r\nwhere: p<3\r\n"
        "parameters: {q: [a, b], p: [\"1\", 2]}\r\nconstants: {m: n*2, n: 0x400}\r\n"
        "opencl: {defines: {B: true, C: false, A: n}, options: [-w, -Iinc], source: [k.cl]}\r\n";
    put_files();
    const char *digest = digest_of(clean);
    put_text("inc/b.h", "#include \"a.h\"\r\nint b;\r\n");
    put_text("inc/unused.h", "int unused;\n");
    ck_assert_str_eq(digest_of(other), digest);
}
END_TEST

/* Committed profiles hold digests, so this one may never change. */
START_TEST(it_is_the_same_in_any_folder_and_release)
{
    put_files();
    ck_assert_str_eq(digest_of(clean), "c1affabcd7150041");
    put_text("moved here/w.yaml", clean);
    static const char *const names[] = {"k.cl", "inc", "x.bin"};
    for (size_t i = 0; i < GT_COUNT(names); i++)
        ck_assert_int_eq(rename(names[i], gt_path_join(test_arena(), "moved here", names[i])), 0);
    ck_assert_str_eq(digest_at("moved here/w.yaml"), "c1affabcd7150041");
}
END_TEST

static const char *replaced(const char *text, const char *const change[2])
{
    const char *at = strstr(text, change[0]);
    ck_assert_ptr_nonnull(at);
    return gt_arena_format(test_arena(), "%.*s%s%s", (int)(at - text), text, change[1],
                           at + strlen(change[0]));
}

static const char *const changes[][2] = {
    {"opencl", "cuda"},
    {"-w", "-Werror"},
    {"A: n", "A: m"},
    {"B: true", "B: false"},
    {"n * 2", "n + 2"},
    {"[a, b]", "[b, a]"},
    {"p < 3", "p < 2"},
    {"role: input", "role: constant"},
    {"float", "float2"},
    {"per_item", "count"},
    {"repeat: 2", "repeat: 3"},
    {"kernel: k", "kernel: l"},
    {"in, out", "in, other"},
    {"{int: 1}", "{uint: 1}"},
    {"1000}", "1000, local: 8}"},
    {"2.5ms", "2.6ms"},
    {"work", "touch: sample, work"},
    {"work", "blocking: both, work"},
    {"0.001", "0.002"},
    {"4MiB", "4MB"},
    {"zero_copy", "mapped"},
    {"batch: 2", "batch: 4"},
};

START_TEST(a_change_of_meaning_is_a_change)
{
    put_files();
    const char *digest = digest_of(clean);
    for (size_t i = 0; i < GT_COUNT(changes); i++)
        ck_assert_msg(strcmp(digest_of(replaced(clean, changes[i])), digest) != 0, "%s",
                      changes[i][1]);
}
END_TEST

START_TEST(a_change_in_a_file_is_a_change)
{
    static const char *const paths[] = {"k.cl", "inc/a.h", "inc/b.h", "x.bin", "a.h"};
    put_files();
    const char *digest = digest_of(clean);
    put_text(paths[_i], "else");
    ck_assert_str_ne(digest_of(clean), digest);
}
END_TEST

START_TEST(a_command_has_its_words_and_files)
{
    static const char command[] = "command:\n  run: app -b {batch}\n  env: {A: x}\n  files: k.cl\n"
                                  "  items: 5\n  metrics: {m: {json: a, unit: ms}}\n";
    static const char *const edits[][2] = {{"-b", "-c"}, {"{batch}", "{queues}"}, {": x", ": y"},
                                           {"5", "6"},   {"json: a", "json: b"},  {"ms}", "us}"}};
    const char *digest = digest_of(command);
    for (size_t i = 0; i < GT_COUNT(edits); i++)
        ck_assert_str_ne(digest_of(replaced(command, edits[i])), digest);
    ck_assert_str_eq(digest_of(replaced(command, (const char *[]){"-b", "  '-b'"})), digest);
    put_text("k.cl", "else");
    ck_assert_str_ne(digest_of(command), digest);
}
END_TEST

const char *add_tests(TCase *tests)
{
    use_scratch_folder(tests);
    tcase_add_test(tests, a_spelling_that_the_program_sees_is_a_change);
    tcase_add_loop_test(tests, a_header_that_an_option_includes_counts, 0, 2);
    tcase_add_loop_test(tests, a_header_in_any_kind_of_include_folder_counts, 0, 3);
    tcase_add_test(tests, how_it_is_written_is_no_change);
    tcase_add_test(tests, it_is_the_same_in_any_folder_and_release);
    tcase_add_test(tests, a_change_of_meaning_is_a_change);
    tcase_add_loop_test(tests, a_change_in_a_file_is_a_change, 0, 5);
    tcase_add_test(tests, a_command_has_its_words_and_files);
    return "digest";
}
