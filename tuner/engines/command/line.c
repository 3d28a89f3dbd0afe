/* A setting as its words, and as a line for a POSIX shell, which is only ever shown. */
#include <string.h>

#include "base/text.h"
#include "engines/command/command.h"
#include "engines/command/launch.h"
#include "program/preload.h"

#define PLAIN_LETTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_%+,-./:@"

static void add_word(gt_text *line, const char *word, const char *plain)
{
    if (word[0] != '\0' && word[strspn(word, plain)] == '\0') {
        gt_text_add(line, word);
        return;
    }
    gt_text_add(line, "'");
    for (; *word != '\0'; word++)
        gt_text_add_bytes(line, *word == '\'' ? "'\\''" : word, *word == '\'' ? 4 : 1);
    gt_text_add(line, "'");
}

static void add_variables(gt_text *line, const char *const *variables)
{
    for (; *variables != NULL; variables++) {
        const size_t bare = strcspn(*variables, "=") + 1;
        gt_text_add_bytes(line, *variables, bare);
        add_word(line, *variables + bare, PLAIN_LETTERS "=");
        gt_text_add(line, " ");
    }
}

static void add_launch(gt_text *line, const gt_launch *launch, gt_fixes fixes)
{
    add_variables(line, launch->variables);
    if (fixes != 0)
        gt_text_format(line, GT_FIXES_VARIABLE "=%s ", gt_fixes_text(line->arena, fixes));
    if (launch->binding.nodes[0] != '\0')
        gt_text_format(line, "numactl --membind=%s ", launch->binding.nodes);
    if (launch->bound)
        gt_text_format(line, "taskset -c %s ", launch->binding.cpus);
    if (fixes != 0) /* which finds the library */
        gt_text_add(line, "gputune watch -- ");
    add_word(line, launch->words[0], PLAIN_LETTERS); /* with a bare '=' it would set a variable */
    for (const char *const *word = launch->words + 1; *word != NULL; word++) {
        gt_text_add(line, " ");
        add_word(line, *word, PLAIN_LETTERS "=");
    }
}

const char *gt_launch_line(gt_arena *arena, const gt_launch *launch)
{
    gt_text line = {.arena = arena};
    add_launch(&line, launch, 0);
    return gt_text_string(&line);
}

static uint16_t shown_port(const gt_workload *workload)
{
    const gt_command_server *served = workload->command.server;
    return served != NULL && served->port != 0 ? served->port : GT_SHOWN_PORT;
}

gt_invocation *gt_command_invocations(gt_arena *arena, const gt_workload *workload,
                                      const gt_host *host, const gt_setting *setting, size_t *count)
{
    gt_error ignored;
    const uint16_t port = shown_port(workload);
    *count = 1;
    const gt_launch *launches =
        workload->command.server != NULL
            ? gt_server_launch_plan(arena, workload, host, setting, port, &ignored)
            : gt_launches_plan(arena, workload, host, setting, port, count, &ignored);
    *count = launches != NULL ? *count : 0;
    gt_invocation *invocations = GT_NEW(arena, gt_invocation, *count);
    for (size_t i = 0; i < *count; i++)
        invocations[i] = (gt_invocation){launches[i].words, launches[i].variables};
    return invocations;
}

const char *gt_command_line(gt_arena *arena, const gt_workload *workload, const gt_host *host,
                            const gt_setting *setting, gt_error *error)
{
    const gt_command_server *served = workload->command.server;
    const uint16_t port = shown_port(workload);
    size_t count = 0;
    const gt_launch *launches =
        gt_launches_plan(arena, workload, host, setting, port, &count, error);
    gt_preload preload = {0};
    if (launches == NULL ||
        !gt_preload_choose(arena, setting, &workload->command.fixes, &preload, error))
        return NULL;
    gt_text line = {.arena = arena};
    if (served != NULL) {
        const gt_launch *server =
            gt_server_launch_plan(arena, workload, host, setting, port, error);
        if (server == NULL)
            return NULL;
        add_launch(&line, server, 0);
        gt_text_add(&line, "  # measured with: ");
    }
    for (size_t i = 0; i < count; i++) {
        add_launch(&line, &launches[i], preload.fixes);
        gt_text_add(&line, count > 1 ? " & " : "");
    }
    gt_text_add(&line, count > 1 ? "wait" : "");
    return gt_text_string(&line);
}
