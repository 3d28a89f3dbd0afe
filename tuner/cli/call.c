/* Takes a command line apart by its command's table of options. */
#include <getopt.h>
#include <inttypes.h>
#include <string.h>

#include "base/text.h"
#include "base/units.h"
#include "cli/cli.h"

static bool fail_unknown(const gt_cli_command *command, gt_arena *arena, const char *word,
                         gt_error *error)
{
    const char **names = GT_NEW(arena, const char *, command->option_count + 2);
    size_t count = 0;
    for (; count < command->option_count; count++)
        names[count] = command->options[count].name;
    names[count++] = "json";
    names[count++] = "help";
    const char *nearest = gt_text_nearest(word + strspn(word, "-"), names, count);
    gt_error_set(error, GT_ERROR_INPUT, "'%s' has no option %s.", command->name, word);
    if (nearest != NULL)
        gt_error_append(error, " Did you mean --%s?", nearest);
    gt_error_append(error, " See 'gputune %s --help'.", command->name);
    return false;
}

static bool takes_several(const gt_option *option)
{
    const char *dots = option->argument != NULL ? strstr(option->argument, "...") : NULL;
    return dots != NULL && dots[3] == '\0';
}

/* What getopt_long returns for a word that is no option, and for the first option of a table. */
enum {
    OPERAND = 1,
    FIRST_OPTION = 256
};

typedef struct parser {
    const gt_cli_command *command;
    char **words; /* from 1 */
    int count;
    const char *letters;
    struct option *names;
} parser;

static parser parser_of(gt_arena *arena, const gt_cli_command *command, const char *const *words,
                        size_t count)
{
    parser made = {command, GT_NEW(arena, char *, count + 2), (int)count + 1,
                   .names = GT_NEW(arena, struct option, command->option_count + 2)};
    made.words[0] = (char *)command->name;
    memcpy(made.words + 1, words, count * sizeof *words);
    gt_text letters = {.arena = arena};
    gt_text_add(&letters, "-:"); /* operands come in their turn, and nothing is printed */
    for (size_t i = 0; i < command->option_count; i++) {
        const gt_option *option = &command->options[i];
        const bool valued = option->argument != NULL;
        made.names[i] = (struct option){option->name, valued ? required_argument : no_argument,
                                        NULL, FIRST_OPTION + (int)i};
        if (option->letter != '\0')
            gt_text_format(&letters, "%c%s", option->letter, valued ? ":" : "");
    }
    made.names[command->option_count].name = "json"; /* main has seen to it */
    made.letters = letters.bytes;
    return made;
}

/* An abbreviation is no option: a later one could make it ambiguous, and "-output" is not "-o". */
static const gt_option *option_of(const gt_cli_command *command, int code, const char *flag)
{
    for (size_t i = 0; i < command->option_count; i++) {
        const gt_option *option = &command->options[i];
        if (code == FIRST_OPTION + (int)i ? strcmp(flag + 2, option->name) == 0
                                          : code != 0 && code == option->letter && flag[2] == '\0')
            return option;
    }
    return NULL;
}

/* Takes the option that getopt_long found in `word`, and the next words if they are its values. */
static bool take_option(const parser *line, int code, const char *word, gt_call *call,
                        gt_error *error)
{
    const bool refused = code == '?' || code == ':';
    const bool compilers = code >= 'A' && code <= 'Z'; /* as in -DTILE=4 */
    const char *flag = gt_arena_slice(call->arena, word, compilers ? 2 : strcspn(word, "="));
    const gt_option *option = option_of(line->command, refused ? optopt : code, flag);
    if (option == NULL)
        return fail_unknown(line->command, call->arena, flag, error);
    if (code == '?')
        return GT_FAIL(error, GT_ERROR_INPUT, "%s takes no value", flag);
    const bool joined = word[strlen(flag)] == '=';
    const char *value = joined ? word + strlen(flag) + 1 : optarg != NULL ? optarg : "";
    if (option->argument != NULL && (value[0] == '\0' || (!joined && strncmp(value, "--", 2) == 0)))
        return GT_FAIL(error, GT_ERROR_INPUT, "%s needs a value: %s %s", flag, flag,
                       option->argument);
    *GT_PUSH(call->arena, call->options, call->option_count) = (gt_given_option){option, value};
    while (takes_several(option) && optind < line->count && line->words[optind][0] != '-')
        *GT_PUSH(call->arena, call->options, call->option_count) =
            (gt_given_option){option, line->words[optind++]};
    return true;
}

bool gt_call_parse(const gt_cli_command *command, const char *const *words, size_t count,
                   gt_call *call, gt_error *error)
{
    const parser line = parser_of(call->arena, command, words, count);
    int at = optind;
    for (int code = 0;
         (code = getopt_long(line.count, line.words, line.letters, line.names, NULL)) != -1;
         at = optind) {
        if (code == OPERAND)
            *GT_PUSH(call->arena, call->operands, call->operand_count) = optarg;
        else if (strcmp(line.words[at], "--json") != 0 &&
                 !take_option(&line, code, line.words[at], call, error))
            return false;
    }
    if (at < line.count && command->takes_rest) { /* it stopped at "--" */
        call->rest = words + at;
        call->rest_count = count - (size_t)at;
    }
    for (at++; at < line.count && !command->takes_rest; at++)
        *GT_PUSH(call->arena, call->operands, call->operand_count) = line.words[at];
    if (call->operand_count > command->most_operands)
        return GT_FAIL(error, GT_ERROR_INPUT, "'%s' is one word too many. Usage: gputune %s %s",
                       call->operands[command->most_operands], command->name, command->usage);
    if (call->operand_count < command->least_operands)
        return GT_FAIL(error, GT_ERROR_INPUT, "a file is missing. Usage: gputune %s %s",
                       command->name, command->usage);
    return true;
}

const char *gt_call_value(const gt_call *call, const char *name)
{
    for (size_t i = call->option_count; i-- > 0;) {
        if (strcmp(call->options[i].option->name, name) == 0)
            return call->options[i].value;
    }
    return NULL;
}

bool gt_call_integer(const gt_call *call, const char *name, int64_t least, int64_t *value,
                     gt_error *error)
{
    const char *text = gt_call_value(call, name);
    if (text == NULL || (gt_parse_integer(text, value) && *value >= least))
        return true;
    return GT_FAIL(error, GT_ERROR_INPUT, "--%s takes a whole number from %" PRId64 " up, not '%s'",
                   name, least, text);
}

bool gt_call_time(const gt_call *call, const char *name, int64_t *value_ns, gt_error *error)
{
    const char *text = gt_call_value(call, name);
    double time_ns = 0;
    if (text == NULL)
        return true;
    if (!gt_parse_quantity(text, GT_UNIT_TIME, &time_ns, error)) {
        gt_error_prepend(error, "--%s: ", name);
        return false;
    }
    *value_ns = (int64_t)time_ns;
    return *value_ns > 0 || GT_FAIL(error, GT_ERROR_INPUT, "--%s must be more than 0", name);
}
