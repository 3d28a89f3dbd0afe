#include <string.h>

#include "engines/opencl/source.h"
#include "scratch_files.h"

static const char *located(const char *log)
{
    put_text("kernels/blend.cl", "1\n2\n3\n4\n5\n6\n7\n8\n");
    put_text("two.cl", "\xef\xbb\xbfone\r\ntwo\rthree");
    put_text("last.cl", "one\n");
    const gt_kernels kernels = {
        .sources = (const char *[]){"kernels/blend.cl", "two.cl", "last.cl"}, .source_count = 3};
    const gt_build build = {
        .kernels = &kernels, .defines = (const char *[]){"TILE=8"}, .define_count = 1};
    gt_cl_source source;
    gt_error error;
    assert_ok(gt_cl_source_join(&source, test_arena(), &build, &error), error);
    return gt_cl_source_locate(&source, test_arena(), log);
}

static const char *const logs[][2] = {
    {"<kernel>:10:14: error: use of undeclared identifier 'y'\n    x = y;\n",
     "blend.cl:8:14: error: use of undeclared identifier 'y'\n    x = y;\n"},
    {"<kernel>:3:1: error: a\n<kernel>:1:14: note: expanded from macro 'TILE'",
     "blend.cl:1:1: error: a\n<defines>:1:14: note: expanded from macro 'TILE'"},
    {"<kernel>:14:1: a <kernel>:16:2: b", "two.cl:1:1: a two.cl:3:2: b"},
    {"In file included from <kernel>:19:\n/x/a.h:19:1: error",
     "In file included from last.cl:1:\n/x/a.h:19:1: error"},
    {"blend.cl:8:14: error: <kernel>: <kernel>:", "blend.cl:8:14: error: <kernel>: <kernel>:"},
};

START_TEST(places_in_the_whole_text_become_the_users)
{
    ck_assert_str_eq(located(logs[_i][0]), logs[_i][1]);
}
END_TEST

const char *add_tests(TCase *tests)
{
    use_scratch_folder(tests);
    tcase_add_loop_test(tests, places_in_the_whole_text_become_the_users, 0, GT_COUNT(logs));
    return "opencl_source";
}
