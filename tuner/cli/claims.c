#include "cli/claims.h"

#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <sys/inotify.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"
#include "profile/format.h"
#include "trials/log_lines.h"
#include "workload/inputs.h"

void gt_claims_add(gt_claims *claims, const char *path)
{
    *GT_PUSH(claims->arena, claims->paths.items, claims->paths.count) =
        gt_string(gt_path_resolve(claims->arena, path));
}

void gt_claims_add_all(gt_claims *claims, gt_values paths)
{
    for (size_t i = 0; i < paths.count; i++)
        gt_claims_add(claims, paths.items[i].string);
}

void gt_claims_add_command(gt_claims *claims, const char *const *words, size_t count)
{
    gt_claims_add_all(claims, gt_words_command_files(claims->arena, words, count).named);
}

/* Whether the file is claimed; or `within`, a folder that it lies in. */
static bool is_claimed(const gt_claims *claims, const char *path, bool within)
{
    path = gt_path_resolve(claims->arena, path);
    for (size_t i = 0; i < claims->paths.count; i++) {
        const size_t length = strlen(claims->paths.items[i].string);
        if (strncmp(path, claims->paths.items[i].string, length) == 0 &&
            path[length] == (within ? '/' : '\0'))
            return true;
    }
    return false;
}

/* Whether the file starts so. */
static bool opens_with(const char *path, const char *start)
{
    FILE *file = fopen(path, "rbe");
    while (file != NULL && *start != '\0' && fgetc(file) == (unsigned char)*start)
        start++;
    if (file != NULL)
        fclose(file);
    return *start == '\0';
}

/* Whether there is something to lose: not a stream, nor an earlier output of that kind. */
static bool is_foreign(const gt_output_file *output)
{
    struct stat status;
    return !gt_file_is_stream(output->path) && stat(output->path, &status) == 0 &&
           status.st_size > 0 && !opens_with(output->path, output->opening);
}

/* What a foreign file is, if it is not to be replaced even though nothing uses it; or NULL. */
static const char *loss_at(const gt_claims *claims, const char *path)
{
    if (gt_file_is_profile(path))
        return "a profile";
    if (opens_with(path, "{\"" GT_LOG_MARK "\""))
        return "a trial log";
    if (opens_with(path, "#!") || opens_with(path, "\177ELF"))
        return "a program";
    if (gt_workload_load(claims->arena, path, &(gt_error){0}) != NULL)
        return "a workload";
    return is_claimed(claims, path, true) ? "a file in a folder that the command names" : NULL;
}

static bool fail_to_overwrite(const char *option, const char *path, const char *what,
                              gt_error *error)
{
    return GT_FAIL(error, GT_ERROR_INPUT, "--%s %s would overwrite %s", option, path, what);
}

bool gt_claims_take(gt_claims *claims, const char *option, const char *path, gt_error *error)
{
    if (gt_file_is_stream(path))
        return true;
    if (is_claimed(claims, path, false))
        return fail_to_overwrite(option, path, "another file that this run reads, runs or writes",
                                 error);
    gt_claims_add(claims, path);
    return true;
}

bool gt_claims_take_output(gt_claims *claims, const char *option, const char *path,
                           const char *opening, gt_error *error)
{
    if (!gt_claims_take(claims, option, path, error) || !gt_file_check_writable(path, error))
        return false;
    gt_output_file *output = GT_PUSH(claims->arena, claims->outputs, claims->output_count);
    *output = (gt_output_file){option, path, opening, .opens = -1};
    if (!is_foreign(output))
        return true;
    const char *loss = loss_at(claims, path);
    if (loss != NULL)
        return fail_to_overwrite(option, path, loss, error);
    output->opens = inotify_init1(IN_NONBLOCK | IN_CLOEXEC);
    return (output->opens >= 0 &&
            inotify_add_watch(output->opens, path, IN_OPEN | IN_ACCESS | IN_DELETE_SELF) >= 0) ||
           GT_FAIL(error, GT_ERROR_INPUT,
                   "--%s %s would overwrite a file whose use can't be followed: %s", option, path,
                   strerror(errno));
}

static bool lay_unused(gt_output_file *output)
{
    char event[sizeof(struct inotify_event) + NAME_MAX + 1];
    if (output->opens < 0)
        return false;
    const bool unused = read(output->opens, event, sizeof event) < 0;
    close(output->opens);
    output->opens = -1;
    return unused;
}

bool gt_claims_write(gt_claims *claims, const char *option, const char *text, gt_error *error)
{
    gt_output_file *output = claims->outputs;
    while (strcmp(output->option, option) != 0)
        output++;
    if (!lay_unused(output) && is_foreign(output))
        return fail_to_overwrite(option, output->path,
                                 "a file that was read or written during the run, so it is left",
                                 error);
    return gt_file_replace(output->path, text, strlen(text), error);
}
