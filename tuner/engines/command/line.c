/* A setting as a line for a POSIX shell. It is only ever shown. */
#include <string.h>

#include "base/text.h"
#include "engines/command/command.h"
#include "engines/command/launch.h"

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

static void add_launch(gt_text *line, const gt_launch *launch)
{
    add_variables(line, launch->variables);
    if (launch->binding.nodes[0] != '\0')
        gt_text_format(line, "numactl --membind=%s ", launch->binding.nodes);
    if (launch->bound)
        gt_text_format(line, "taskset -c %s ", launch->binding.cpus);
    add_word(line, launch->words[0], PLAIN_LETTERS); /* with a bare '=' it would set a variable */
    for (const char *const *word = launch->words + 1; *word != NULL; word++) {
        gt_text_add(line, " ");
        add_word(line, *word, PLAIN_LETTERS "=");
    }
}

const char *gt_launch_line(gt_arena *arena, const gt_launch *launch)
{
    gt_text line = {.arena = arena};
    add_launch(&line, launch);
    return gt_text_string(&line);
}

const char *gt_command_line(gt_arena *arena, const gt_workload *workload, const gt_host *host,
                            const gt_setting *setting, gt_error *error)
{
    const gt_command_server *served = workload->command.server;
    const uint16_t port = served != NULL && served->port != 0 ? served->port : GT_SHOWN_PORT;
    size_t count = 0;
    const gt_launch *launches =
        gt_launches_plan(arena, workload, host, setting, port, &count, error);
    if (launches == NULL)
        return NULL;
    gt_text line = {.arena = arena};
    if (served != NULL) {
        const gt_launch *server =
            gt_server_launch_plan(arena, workload, host, setting, port, error);
        if (server == NULL)
            return NULL;
        add_launch(&line, server);
        gt_text_add(&line, "  # measured with: ");
    }
    for (size_t i = 0; i < count; i++) {
        add_launch(&line, &launches[i]);
        gt_text_add(&line, count > 1 ? " & " : "");
    }
    gt_text_add(&line, count > 1 ? "wait" : "");
    return gt_text_string(&line);
}
