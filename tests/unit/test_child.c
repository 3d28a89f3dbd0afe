#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/child.h"
#include "base/clock.h"
#include "base/text.h"
#include "suite.h"

static gt_error error;

#define SHELL(script) ((const char *const[]){"sh", "-c", (script), NULL})

/* Starts the child with a pipe for each descriptor that the spec leaves 0, and returns its end. */
static int start(gt_child *child, gt_child_spec spec)
{
    int ends[2];
    ck_assert_int_eq(pipe2(ends, O_CLOEXEC), 0);
    spec.output = spec.output == 0 ? ends[1] : spec.output;
    spec.errors = spec.errors == 0 ? ends[1] : spec.errors;
    spec.channel = spec.channel == 0 ? ends[1] : spec.channel;
    ck_assert_msg(gt_child_start(child, &spec, &error), "%s", error.message);
    close(ends[1]);
    return ends[0];
}

/* Returns only once every process that holds the pipe has ended. */
static const char *read_to_end(int descriptor)
{
    gt_text text = {.arena = test_arena()};
    for (char byte = 0; read(descriptor, &byte, 1) == 1;)
        gt_text_add_bytes(&text, &byte, 1);
    close(descriptor);
    return gt_text_string(&text);
}

static void await_byte(int descriptor)
{
    char byte = 0;
    ck_assert_int_eq(read(descriptor, &byte, 1), 1);
}

START_TEST(it_gets_its_folder_variables_and_descriptors)
{
    setenv("KEPT", "kept", 1);
    setenv("CHANGED", "old", 1);
    signal(SIGCHLD, SIG_IGN);
    gt_child child;
    const int output = start(
        &child,
        (gt_child_spec){.argv = SHELL("cat; pwd; echo lost >&2; echo $KEPT $CHANGED >&3; exit 7"),
                        .environment = (const char *const[]){"CHANGED=a", "CHANGED=new", NULL},
                        .folder = "/",
                        .errors = -1});
    ck_assert_str_eq(read_to_end(output), "/\nkept new\n");
    ck_assert(gt_child_wait(&child, GT_FOREVER));
    ck_assert_str_eq(gt_child_fate(test_arena(), &child), "exited with code 7");
}
END_TEST

static bool refuse(const void *cause)
{
    errno = *(const int *)cause;
    return false;
}

START_TEST(a_failed_start_says_why)
{
    gt_child child;
    gt_child_spec spec = {.argv = SHELL(""),
                          .environment = (const char *const[]){"PATH=/nowhere", NULL},
                          .output = -1,
                          .errors = -1,
                          .channel = -1};
    ck_assert(!gt_child_start(&child, &spec, &error));
    ck_assert_int_eq(child.cause, ENOENT);
    ck_assert_int_eq(error.kind, GT_ERROR_MISSING);
    ck_assert_str_eq(error.message, "can't run sh: No such file or directory");

    spec.program = "/dev/null";
    ck_assert(!gt_child_start(&child, &spec, &error));
    ck_assert_int_eq(child.cause, EACCES);

    spec.before_exec = refuse;
    spec.context = &(const int){EDOM};
    ck_assert(!gt_child_start(&child, &spec, &error));
    ck_assert_int_eq(child.cause, EDOM);
    ck_assert_int_eq(error.kind, GT_ERROR_UNSUPPORTED);
    ck_assert_int_eq(waitpid(-1, NULL, WNOHANG), -1);
}
END_TEST

START_TEST(its_group_ends_with_it)
{
    gt_child child;
    const int output = start(&child, (gt_child_spec){.argv = SHELL("sleep 999 & kill -TERM $$")});
    ck_assert(gt_child_wait(&child, GT_FOREVER));
    ck_assert_str_eq(gt_child_fate(test_arena(), &child), "was killed by signal 15 (Terminated)");
    ck_assert_str_eq(read_to_end(output), "");
}
END_TEST

START_TEST(its_group_is_stopped_after_a_deadline)
{
    gt_child child;
    const int output = start(&child, (gt_child_spec){.argv = SHELL("sleep 999 & echo; wait")});
    await_byte(output);
    ck_assert(!gt_child_wait(&child, gt_clock_ns() + GT_MS));
    gt_child_stop(&child);
    ck_assert(!child.running);
    ck_assert_str_eq(read_to_end(output), "");
}
END_TEST

START_TEST(its_group_dies_with_a_killed_parent)
{
    int ends[2];
    ck_assert_int_eq(pipe2(ends, O_CLOEXEC), 0);
    const pid_t parent = fork();
    if (parent == 0) {
        gt_child child;
        const gt_child_spec spec = {.argv = SHELL("trap '' HUP IO; sleep 999 & echo; wait"),
                                    .output = ends[1],
                                    .errors = -1,
                                    .channel = -1};
        _exit(gt_child_start(&child, &spec, &error) && gt_child_wait(&child, GT_FOREVER));
    }
    close(ends[1]);
    await_byte(ends[0]);
    kill(parent, SIGKILL);
    ck_assert_int_eq(waitpid(parent, NULL, 0), parent);
    ck_assert_str_eq(read_to_end(ends[0]), "");
}
END_TEST

const char *add_tests(TCase *tests)
{
    tcase_add_test(tests, it_gets_its_folder_variables_and_descriptors);
    tcase_add_test(tests, a_failed_start_says_why);
    tcase_add_test(tests, its_group_ends_with_it);
    tcase_add_test(tests, its_group_is_stopped_after_a_deadline);
    tcase_add_test(tests, its_group_dies_with_a_killed_parent);
    return "child";
}
