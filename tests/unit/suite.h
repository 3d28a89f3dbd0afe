/* What every unit test program shares: its main function and an arena that lasts one test. */
#ifndef TESTS_UNIT_SUITE_H
#define TESTS_UNIT_SUITE_H

#include <check.h>

#include "base/arena.h"

/* Each test_NAME.c defines this, and adds its tests to `tests`. Returns the suite's name. */
const char *add_tests(TCase *tests);

gt_arena *test_arena(void);

#define assert_contains(text, part)                                                                \
    ck_assert_msg(strstr((text), (part)) != NULL, "\"%s\" is not in:\n%s", (part), (text))

#endif
