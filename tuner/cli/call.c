/* Takes a command line apart by its command's table of options. */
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

static const gt_option *find_option(const gt_cli_command *command, const char *word)
{
    for (size_t i = 0; i < command->option_count; i++) {
        const gt_option *option = &command->options[i];
        if (word[1] == '-' ? strcmp(word + 2, option->name) == 0
                           : word[1] == option->letter && word[2] == '\0')
            return option;
    }
    return NULL;
}

static bool takes_several(const gt_option *option)
{
    const char *dots = option->argument != NULL ? strstr(option->argument, "...") : NULL;
    return dots != NULL && dots[3] == '\0';
}

/* Takes the option at words[*at], and the next words too if they are its values. */
static bool take_option(const gt_cli_command *command, const char *const *words, size_t count,
                        size_t *at, gt_call *call, gt_error *error)
{
    const char *word = words[*at];
    const char *equals = strchr(word, '=');
    const char *flag = gt_arena_slice(call->arena, word, strcspn(word, "="));
    const gt_option *option = find_option(command, flag);
    if (option == NULL)
        return fail_unknown(command, call->arena, flag, error);
    if (option->argument == NULL && equals != NULL)
        return GT_FAIL(error, GT_ERROR_INPUT, "%s takes no value", flag);
    const char *value = equals != NULL ? equals + 1 : "";
    if (option->argument != NULL && equals == NULL && *at + 1 < count &&
        strncmp(words[*at + 1], "--", 2) != 0)
        value = words[++*at];
    if (option->argument != NULL && value[0] == '\0')
        return GT_FAIL(error, GT_ERROR_INPUT, "%s needs a value: %s %s", flag, flag,
                       option->argument);
    *GT_PUSH(call->arena, call->options, call->option_count) = (gt_given_option){option, value};
    while (takes_several(option) && *at + 1 < count && words[*at + 1][0] != '-')
        *GT_PUSH(call->arena, call->options, call->option_count) =
            (gt_given_option){option, words[++*at]};
    return true;
}

bool gt_call_parse(const gt_cli_command *command, const char *const *words, size_t count,
                   gt_call *call, gt_error *error)
{
    bool options_ended = false;
    for (size_t at = 0; at < count && call->rest == NULL; at++) {
        const char *word = words[at];
        if (options_ended || word[0] != '-' || word[1] == '\0') {
            *GT_PUSH(call->arena, call->operands, call->operand_count) = word;
        } else if (strcmp(word, "--") == 0) {
            options_ended = true;
            call->rest = command->takes_rest ? words + at + 1 : NULL;
            call->rest_count = command->takes_rest ? count - at - 1 : 0;
        } else if (strcmp(word, "--json") != 0 &&
                   !take_option(command, words, count, &at, call, error)) {
            return false;
        }
    }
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
