#include "engines/command/copy.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/file.h"
#include "base/interrupt.h"
#include "base/text.h"
#include "engines/command/cause.h"
#include "program/recording.h"

static bool reads_json(const gt_command *command)
{
    for (size_t i = 0; i < command->metric_count; i++) {
        if (command->metrics[i].regex == NULL)
            return true;
    }
    return false;
}

/* Later ones win. PWD is as a shell's `cd` would leave it: makefiles and scripts rely on that. */
static const char *const *list_variables(gt_arena *arena, const gt_copy *copy,
                                         const gt_request *request)
{
    const gt_launch *launch = copy->launch;
    const char **variables = NULL;
    size_t count = 0;
    char *folder = realpath(copy->workload->folder, NULL);
    if (folder != NULL && strcmp(copy->workload->folder, ".") != 0)
        *GT_PUSH(arena, variables, count) = gt_arena_format(arena, "PWD=%s", folder);
    free(folder);
    for (const char *const *variable = launch->variables; *variable != NULL; variable++)
        *GT_PUSH(arena, variables, count) = *variable;
    for (size_t i = 0; i < request->environment_count; i++)
        *GT_PUSH(arena, variables, count) = gt_arena_format(
            arena, "%s=%s", request->environment[i].name, request->environment[i].value);
    *GT_PUSH(arena, variables, count) = copy->mark;
    *GT_PUSH(arena, variables, count) = NULL;
    return variables;
}

static bool take_binding(const void *masks)
{
    return gt_masks_apply(masks);
}

bool gt_copy_start(gt_copy *copy, gt_arena *arena, const gt_host *host, const gt_request *request,
                   gt_error *error)
{
    const gt_command *command = &copy->workload->command;
    const size_t wanted = reads_json(command) ? GT_COPY_OUTPUTS : 1;
    int writers[GT_COPY_OUTPUTS] = {-1, -1};
    size_t opened = 0;
    while (opened < wanted && gt_output_open(&copy->outputs[opened], &writers[opened], error))
        opened++;
    copy->output_count = opened;
    const gt_child_spec spec = {.argv = copy->launch->words,
                                .environment = list_variables(arena, copy, request),
                                .folder = copy->workload->folder,
                                .output = writers[0],
                                .errors = writers[wanted - 1],
                                .channel = -1,
                                .before_exec = copy->launch->bound ? take_binding : NULL,
                                .context = gt_host_masks(host, arena, &copy->launch->binding)};
    copy->began_ns = copy->printed_ns = gt_clock_ns();
    const bool started = opened == wanted && gt_child_start(&copy->child, &spec, error);
    for (size_t i = 0; i < opened; i++)
        close(writers[i]);
    return started;
}

void gt_copy_release(gt_copy *copy)
{
    gt_child_stop(&copy->child);
    for (size_t i = 0; i < copy->output_count; i++)
        gt_output_release(&copy->outputs[i]);
}

const char *gt_copy_remedy(gt_arena *arena, const gt_copy *copy)
{
    const char *program = copy->launch->words[0];
    const bool there = strchr(program, '/') != NULL &&
                       gt_file_exists(gt_path_join(arena, copy->workload->folder, program));
    if (copy->child.cause == EACCES)
        return "Make it executable with chmod +x, or put its interpreter before it.";
    if (copy->child.cause == ENOEXEC)
        return "Start a script with a #! line, or put its interpreter before it.";
    if (copy->child.cause == ENOENT && there)
        return "The file is there, but its interpreter is not. Check its #! line, also for a CRLF "
               "line end.";
    return "Name a program that is on PATH, or give its path from the workload's folder, as in "
           "./program.";
}

static bool has_ended_well(const gt_copy *copy)
{
    const int status = copy->child.status;
    const bool *ok_exits = copy->launch->ok_exits;
    return ok_exits != NULL ? WIFEXITED(status) && ok_exits[WEXITSTATUS(status)] : status == 0;
}

bool gt_copy_tend(gt_copy *copy, gt_arena *arena, size_t *printed_bytes, gt_error *error)
{
    if (!copy->child.running)
        return true;
    const bool ended = gt_child_wait(&copy->child, 0);
    copy->ended_ns = gt_clock_ns();
    if (copy->launch->recording != NULL)
        gt_recording_read(copy->launch->recording);
    for (size_t i = 0; i < copy->output_count; i++) {
        const size_t bytes = gt_output_read(&copy->outputs[i]);
        *printed_bytes += bytes;
        copy->printed_ns = bytes > 0 ? copy->ended_ns : copy->printed_ns;
    }
    if (*printed_bytes > GT_MOST_PRINTED_BYTES)
        return GT_FAIL(error, GT_ERROR_FAILED, "%s printed more than the limit of %d MiB",
                       copy->launch->words[0], GT_MOST_PRINTED_BYTES >> 20);
    return !ended || has_ended_well(copy) ||
           GT_FAIL(error, GT_ERROR_FAILED, "%s %s", copy->launch->words[0],
                   gt_child_fate(arena, &copy->child));
}

bool gt_copy_is_ending(gt_copy *copy)
{
    bool ending = copy->child.running && !gt_child_has_ended(&copy->child);
    for (size_t i = 0; copy->child.running && i < copy->output_count; i++) {
        if (copy->outputs[i].length <= GT_MOST_PRINTED_BYTES)
            gt_output_read(&copy->outputs[i]);
        ending = ending || copy->outputs[i].descriptor >= 0;
    }
    return ending;
}

/* For a program to let go of what it holds outside its own processes, such as a container. */
int64_t gt_copy_grace_ns(void)
{
    return gt_interrupted() ? 300 * GT_MS : 2 * GT_SECOND;
}

/* Stderr comes last, where it is apart. */
static const char *cause_of(gt_arena *arena, const gt_copy *copy)
{
    gt_text text = {.arena = arena};
    for (size_t i = 0; i < copy->output_count; i++) {
        const gt_output *output = &copy->outputs[i];
        gt_text_format(&text, "%s\n", gt_output_window(arena, output, &(size_t){output->length}));
    }
    return gt_cause_in(arena, gt_text_string(&text));
}

static const char *log_of(gt_arena *arena, const gt_copy *copy)
{
    gt_text log = {.arena = arena};
    for (size_t i = 0; i < copy->output_count; i++) {
        const char *tail = gt_output_tail(arena, &copy->outputs[i]);
        if (tail[0] != '\0')
            gt_text_format(&log, "%s%s", log.length > 0 ? "\n" : "", tail);
    }
    return log.bytes;
}

void gt_copy_describe(gt_arena *arena, const gt_copy *copy, gt_result *result)
{
    gt_arena scratch = {0};
    const char *log = log_of(&scratch, copy);
    const char *cause = cause_of(&scratch, copy);
    result->log = log != NULL ? gt_arena_copy(arena, log) : NULL;
    result->cause = cause != NULL ? gt_arena_copy(arena, cause) : NULL;
    gt_arena_release(&scratch);
}
