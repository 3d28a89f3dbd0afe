#include "scratch_files.h"

#include <limits.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static char folder[PATH_MAX];
static char previous[PATH_MAX];

static void enter_folder(void)
{
    gt_error error;
    const char *path = gt_folder_make_named(test_arena(), "gputune-", &error);
    assert_ok(path != NULL, error);
    snprintf(folder, sizeof folder, "%s", path);
    ck_assert(getcwd(previous, sizeof previous) != NULL && chdir(folder) == 0);
    put_text("k.cl", "");
}

static void leave_folder(void)
{
    ck_assert_int_eq(chdir(previous), 0);
    gt_folder_remove(folder);
}

void use_scratch_folder(TCase *tests)
{
    tcase_add_checked_fixture(tests, enter_folder, leave_folder);
}

void put_bytes(const char *path, const void *bytes, size_t length)
{
    for (const char *slash = path; (slash = strchr(slash + 1, '/')) != NULL;)
        mkdir(gt_arena_slice(test_arena(), path, (size_t)(slash - path)), 0700);
    FILE *file = fopen(path, "wb");
    ck_assert_ptr_nonnull(file);
    const size_t written = fwrite(bytes, 1, length, file);
    ck_assert(fclose(file) == 0 && written == length);
}

void put_text(const char *path, const char *text)
{
    put_bytes(path, text, strlen(text));
}

static const gt_workload *load(gt_error *error, const char *format, va_list arguments)
{
    char *text = NULL;
    ck_assert_int_ge(vasprintf(&text, format, arguments), 0);
    put_text("w.yaml", text);
    free(text);
    return gt_workload_load(test_arena(), "w.yaml", error);
}

const gt_workload *workload_from(const char *format, ...)
{
    gt_error error;
    va_list arguments;
    va_start(arguments, format);
    const gt_workload *workload = load(&error, format, arguments);
    va_end(arguments);
    assert_ok(workload != NULL, error);
    return workload;
}

const char *workload_refusal(const char *format, ...)
{
    gt_error error;
    va_list arguments;
    va_start(arguments, format);
    const gt_workload *workload = load(&error, format, arguments);
    va_end(arguments);
    ck_assert_msg(workload == NULL, "the workload was accepted");
    ck_assert_int_eq(error.kind, GT_ERROR_INPUT);
    assert_contains(error.message, "w.yaml:");
    return gt_arena_copy(test_arena(), error.message);
}

gt_setting setting_from(const char *choices)
{
    gt_setting setting = {0};
    char *rest = gt_arena_copy(test_arena(), choices);
    while (rest != NULL && *rest != '\0') {
        char *value = strsep(&rest, " ");
        const char *name = strsep(&value, "=");
        gt_setting_put(&setting, name, gt_value_guess(test_arena(), value));
    }
    return setting;
}

gt_scope scope_from(const gt_workload *workload, const char *choices)
{
    gt_scope scope = gt_scope_new(test_arena(), workload);
    const gt_setting setting = setting_from(choices);
    const gt_expr *broken = NULL;
    gt_error error;
    assert_ok(gt_scope_bind(&scope, workload, &setting, &broken, &error), error);
    ck_assert_ptr_null(broken);
    return scope;
}
