#include "suite.h"

#include <stdlib.h>

static gt_arena arena;

gt_arena *test_arena(void)
{
    return &arena;
}

static void release_arena(void)
{
    gt_arena_release(&arena);
}

int main(void)
{
    TCase *tests = tcase_create("all");
    tcase_add_checked_fixture(tests, NULL, release_arena);
    tcase_set_timeout(tests, 300); /* ends a hang; no test depends on it */
    Suite *suite = suite_create(add_tests(tests));
    suite_add_tcase(suite, tests);

    SRunner *runner = srunner_create(suite);
    srunner_run_all(runner, CK_ENV);
    const int failed = srunner_ntests_failed(runner);
    srunner_free(runner);
    return failed == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}
