/* The headers, programs and scripts that a workload depends on without listing them. */
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "base/text.h"
#include "scratch_files.h"
#include "workload/inputs.h"

static const char *headers_digest(const gt_workload *workload)
{
    gt_headers headers;
    gt_error error;
    assert_ok(gt_workload_headers(test_arena(), workload, &headers, &error), error);
    return headers.digest;
}

#define QUOTED "#define TEXT(x) #x\n#define NAME(x) TEXT(x)\n"

static const struct {
    const char *source;
    const char *more; /* of the `opencl` block */
    const char *header;
} inclusions[] = {
    {"/* a\n */ # /**/ include /* b */ \"a.h\"", "", "a.h"},
    {"#inc\\\nlude \\\r\n <a.h>", "", "a.h"},
    {"// a\r#include \"a.h\"\r", "", "a.h"},
    {"%:include \"a.h\"", "", "a.h"},
    {"#import \"a.h\"", "", "a.h"},
    {"char *s = \"/*\", c = '\"';\n#include \"a.h\"\n/* */", "", "a.h"},
    {"#if __has_include(\"a.h\")\n#endif", "", "a.h"},
    {"#include \"next.h\"", ", options: -I inc", "inc/next.h"},
    {"/**/#include \"inc/outer.h\"", "", "inc/inner.h"},
    {"#define H \"inc/../a.h\"\n#include H", "", "a.h"},
    {"#include H", ", defines: {H: \"'<a.h>'\"}", "a.h"},
    {"#include H", ", options: ['-DH=\"inc/b.h\"']", "inc/b.h"},
    {QUOTED "#include NAME(inc/way.h)", "", "inc/fast.h"},
    {QUOTED "#define OF(x) NAME(impl_##x.h)\n#include OF(way)", "", "impl_slow.h"},
    {"", ", options: -include inc/outer.h", "inc/inner.h"},
};

START_TEST(every_header_counts_and_no_other_file)
{
    put_text("k.cl", inclusions[_i].source);
    put_text("next.h", "#include_next <next.h>\n");
    put_text("inc/outer.h", "#/**/include \"inner.h\"\n");
    put_text(inclusions[_i].header, "int a;\n");
    const gt_workload *workload =
        workload_from("opencl: {source: k.cl%s}\nparameters: {way: [fast, slow]}\n" BUFFERS STEPS,
                      inclusions[_i].more);
    const char *before = headers_digest(workload);
    put_text("unrelated.h", "int b;\n");
    put_text("w.profile.yaml", "");
    put_text(inclusions[_i].header, "int a;\r\n");
    ck_assert_str_eq(headers_digest(workload), before);
    put_text(inclusions[_i].header, "int b;\n");
    ck_assert_str_ne(headers_digest(workload), before);
}
END_TEST

START_TEST(what_only_looks_like_an_inclusion_is_none)
{
    put_text("k.cl", "// #include \"a.h\"\n/*\n#include \"a.h\"\n*/ char *s = \"#include <a.h>\";");
    ck_assert_ptr_null(headers_digest(workload_from(ENGINE BUFFERS STEPS)));
}
END_TEST

static void put_program(const char *path, const char *text)
{
    put_text(path, text);
    ck_assert_int_eq(chmod(path, 0700), 0);
}

/* Each command, and what it runs: a script's name, or a program's with a star. */
static const char *const commands[][2] = {
    {"./engine --model=model.bin -o out.txt", "engine*"},
    {"sh plain {batch}", "plain"},
    {"taskset -c 0 env A=1 installed", "installed*"},
    {"sh -c './engine {batch} | grep rate'", "engine*"},
    {"'./with space.sh'", "with space.sh"},
    {"./bench_{way}.sh", "bench_fast.sh bench_slow.sh"},
    {"sh tools/outer.sh", "tools/outer.sh tools/inner.sh engine* installed*"},
    {"python3 -u main.py", "main.py model.py pkg/__init__.py pkg/layers.py"},
    {"python3 -m pkg.layers model.bin", "pkg/__init__.py pkg/layers.py"},
    {"./engine\n  env: {LD_PRELOAD: ./hook.so}", "hook.so* engine*"},
    {"./engine\n  prepare: sh plain", "plain engine*"},
    {"sh -c 'cd tools && ./inner.sh'", "tools/inner.sh"},
    {"python3 -c 'import model; model.run()'", "model.py"},
    {"python3 -m layers\n  env: {PYTHONPATH: pkg}", "pkg/layers.py"},
    {"python3 app/start.py", "app/start.py app/own/a.py app/own/b.py"},
    {"sh -c './engine; make -s'", "engine* Makefile model.py"},
    {"out/bin/host", "out/bin/host* k.cl* out/bin/../lib/libwork.so.0*"},
};

START_TEST(a_commands_programs_are_found)
{
    put_bytes("engine", "\177ELF\0", 5);
    put_bytes("hook.so", "\177ELF\0", 5);
    put_program("bin/installed", "#!/bin/sh\n");
    static const char host[] = "\177ELF\0k.cl\0libwork.so.0\0unused.py\0model.bin";
    put_text("out/bin/host", "");
    put_bytes("out/bin/host", host, sizeof host);
    put_text("out/lib/libwork.so.0", "\n");
    put_text("k.cl", "\n");
    put_text("app/start.py", "import own.a\n");
    put_text("app/own/a.py", "import own.b\n");
    put_text("app/own/b.py", "\n");
    put_text("Makefile", "all:\n\tpython3 model.py\n");
    static const char *const empty[] = {"model.bin",     "out.txt",       "plain",
                                        "with space.sh", "bench_fast.sh", "bench_slow.sh",
                                        "model.py",      "unused.py",     "pkg/__init__.py",
                                        "pkg/layers.py", "tools/inner.sh"};
    for (size_t i = 0; i < GT_COUNT(empty); i++)
        put_text(empty[i], "\n");
    put_text("tools/outer.sh",
             "# not unused.py\n. \"$(dirname \"$0\")/inner.sh\"\n./engine\ninstalled");
    put_text("main.py", "import os, model\nfrom pkg import (\n  layers)\ninstalled = 1 # unused\n");
    setenv("PATH",
           gt_arena_format(test_arena(), "%s:/usr/bin", gt_path_resolve(test_arena(), "bin")), 1);
    const gt_workload *workload = workload_from(
        "command:\n  run: >-\n    %s\nparameters: {way: [fast, slow]}\n", commands[_i][0]);
    const gt_command_files files = gt_workload_command_files(test_arena(), workload, NULL, 0);
    gt_text names = {.arena = test_arena()};
    for (size_t i = 0; i < files.program_count; i++)
        gt_text_format(&names, "%s%s%s", i > 0 ? " " : "", files.programs[i].name,
                       files.programs[i].is_script ? "" : "*");
    ck_assert_str_eq(gt_text_string(&names), commands[_i][1]);
}
END_TEST

const char *add_tests(TCase *tests)
{
    use_scratch_folder(tests);
    tcase_add_loop_test(tests, every_header_counts_and_no_other_file, 0, GT_COUNT(inclusions));
    tcase_add_test(tests, what_only_looks_like_an_inclusion_is_none);
    tcase_add_loop_test(tests, a_commands_programs_are_found, 0, GT_COUNT(commands));
    return "inputs";
}
