/* Finds the command, runs it, and turns its outcome into an exit code. */
#include <signal.h>
#include <string.h>

#include "base/text.h"
#include "cli/cli.h"

#define COMMAND(name) extern const gt_cli_command gt_cli_##name;
#include "cli/commands.def"
#undef COMMAND

static const gt_cli_command *const commands[] = {
#define COMMAND(name) &gt_cli_##name,
#include "cli/commands.def"
#undef COMMAND
};

enum {
    EXIT_DONE,
    EXIT_FAILED,
    EXIT_BAD_INPUT,
    EXIT_MISSING,
    EXIT_INTERRUPTED = 130
};

static int exit_code(gt_error_kind kind)
{
    switch (kind) {
    case GT_ERROR_INPUT:
        return EXIT_BAD_INPUT;
    case GT_ERROR_MISSING:
        return EXIT_MISSING;
    case GT_ERROR_INTERRUPTED:
        return EXIT_INTERRUPTED;
    default:
        return EXIT_FAILED;
    }
}

static void print_overview(void)
{
    gt_print("Usage: gputune COMMAND [options]\n\n"
             "Finds the fastest way to feed a GPU program, and explains it.\n\n");
    for (size_t i = 0; i < GT_COUNT(commands); i++) {
        if (commands[i]->summary != NULL)
            gt_print("  %-9s %s\n", commands[i]->name, commands[i]->summary);
    }
    gt_print("\n'gputune COMMAND --help' describes one; 'gputune --version' names this build.\n"
             "Exit codes: 0 done; 1 ran, but failed or missed the goal; 2 bad usage or input;\n"
             "3 this machine lacks something; 130 interrupted.\n");
}

static void print_option(gt_arena *arena, const gt_option *option)
{
    gt_text flags = {.arena = arena};
    if (option->letter != '\0')
        gt_text_format(&flags, "-%c, ", option->letter);
    gt_text_format(&flags, "--%s %s", option->name, option->argument ? option->argument : "");
    gt_print("  %-21s %s\n", gt_text_string(&flags), option->help);
}

static void print_help(gt_arena *arena, const gt_cli_command *command)
{
    static const gt_option common[] = {
        {"json", '\0', NULL, "give the result as one JSON document"},
        {"help", 'h', NULL, "print this help"},
    };
    gt_print("Usage: gputune %s %s\n\n%s\n\n", command->name, command->usage, command->description);
    for (size_t i = 0; i < command->option_count; i++)
        print_option(arena, &command->options[i]);
    for (size_t i = 0; i < GT_COUNT(common); i++)
        print_option(arena, &common[i]);
}

static const gt_cli_command *find_command(const char *name, gt_error *error)
{
    const char *names[GT_COUNT(commands)];
    for (size_t i = 0; i < GT_COUNT(commands); i++) {
        if (strcmp(name, commands[i]->name) == 0)
            return commands[i];
        names[i] = commands[i]->name;
    }
    const char *nearest = gt_text_nearest(name, names, GT_COUNT(names));
    gt_error_set(error, GT_ERROR_INPUT, "'%s' is no command.", name);
    if (nearest != NULL)
        gt_error_append(error, " Did you mean '%s'?", nearest);
    gt_error_append(error, " See 'gputune --help'.");
    return NULL;
}

static bool has_flag(const char *const *words, size_t count, const char *flag)
{
    for (size_t i = 0; i < count && strcmp(words[i], "--") != 0; i++) {
        if (strcmp(words[i], flag) == 0)
            return true;
    }
    return false;
}

static bool print_version(gt_call *call)
{
    if (call->json)
        gt_call_print_json(call, json_pack("{ss}", "version", GT_VERSION));
    else
        gt_print("gputune %s\n", GT_VERSION);
    return true;
}

static bool dispatch(const char *const *words, size_t count, gt_call *call, gt_error *error)
{
    bool help = has_flag(words, count, "--help") || has_flag(words, count, "-h");
    while (count > 0 && (strcmp(words[0], "--json") == 0 || strcmp(words[0], "help") == 0)) {
        help = help || strcmp(words[0], "help") == 0;
        words++;
        count--;
    }
    if (help && (count == 0 || words[0][0] == '-')) {
        print_overview();
        return true;
    }
    if (count == 0)
        return GT_FAIL(error, GT_ERROR_INPUT, "a command is missing. See 'gputune --help'.");
    if (strcmp(words[0], "--version") == 0)
        return print_version(call);
    const gt_cli_command *command = find_command(words[0], error);
    if (command == NULL)
        return false;
    if (help) {
        print_help(call->arena, command);
        return true;
    }
    return gt_call_parse(command, words + 1, count - 1, call, error) && command->run(call, error);
}

static int report_failure(gt_call *call, const gt_error *error)
{
    const int code = exit_code(error->kind);
    const char *message = gt_text_clean(call->arena, error->message, strlen(error->message));
    if (message[0] != '\0')
        gt_print_note("gputune: %s\n", message);
    if (call->json && !call->printed_json)
        gt_call_print_json(call, json_pack("{sssi}", "error", message, "exit_code", code));
    return code;
}

static void pass_over(int number)
{
    (void)number;
}

int main(int argc, char **argv)
{
    /* A write past `ulimit -f` then fails like any other. SIG_IGN would outlast an exec. */
    sigaction(SIGXFSZ, &(struct sigaction){.sa_handler = pass_over}, NULL);
    const char *const *words = (const char *const *)argv + 1;
    const size_t count = argc > 0 ? (size_t)argc - 1 : 0;
    gt_arena arena = {0};
    gt_call call = {.arena = &arena, .json = has_flag(words, count, "--json")};
    gt_error error = {0};
    int code = dispatch(words, count, &call, &error) ? EXIT_DONE : report_failure(&call, &error);
    if (!gt_print_finish() && code == EXIT_DONE) {
        gt_print_note("gputune: can't write to standard output\n");
        code = EXIT_MISSING;
    }
    gt_arena_release(&arena);
    return code;
}
