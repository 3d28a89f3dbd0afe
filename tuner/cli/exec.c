/* gputune exec: becomes a command, with a profile's affinity, variables, values and fixes. */
#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <signal.h>
#include <string.h>
#include <unistd.h>

#include "base/child.h"
#include "base/file.h"
#include "base/text.h"
#include "cli/chosen.h"
#include "host/host.h"
#include "profile/fields.h"
#include "program/preload.h"

#define NAME_LETTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ_0123456789"

typedef struct plan {
    gt_arena *arena;
    gt_chosen chosen;
    int64_t copy; /* -1 if none was named */
    gt_binding binding;
    const char *const *words;     /* NULL-ended */
    const char *const *variables; /* likewise */
    const char *folder;           /* to run in; NULL for the current one */
} plan;

static const char *joined(gt_arena *arena, const char *list, const char *more)
{
    if (list[0] == '\0' || more[0] == '\0') /* no restriction */
        return "";
    return strcmp(list, more) == 0 ? list : gt_arena_format(arena, "%s,%s", list, more);
}

/* With no copy named, the command is taken to start them all, and gets the cores of all. */
static bool resolve(plan *self, const gt_host *host, gt_error *error)
{
    const gt_setting *setting = &self->chosen.setting;
    gt_value values[GT_KNOB_COUNT] = {
        [GT_KNOB_AFFINITY] = gt_string("inherit"), [GT_KNOB_COPIES] = gt_integer(1)};
    static const gt_knob_id applied[] = {GT_KNOB_AFFINITY, GT_KNOB_COPIES};
    for (size_t i = 0; i < GT_COUNT(applied); i++) {
        const gt_knob *knob = &gt_knobs[applied[i]];
        const gt_value *stored = gt_setting_get(setting, knob->name);
        if (stored != NULL && !knob->parse(knob, self->arena, gt_value_text(self->arena, *stored),
                                           &values[applied[i]], error))
            return false;
    }
    const int64_t copies = values[GT_KNOB_COPIES].integer;
    if (self->copy >= copies)
        return GT_FAIL(error, GT_ERROR_INPUT, "--copy counts from 0, and copies is %" PRId64,
                       copies);
    if (self->copy < 0 && copies > 1 && self->folder != NULL)
        return GT_FAIL(error, GT_ERROR_INPUT,
                       "this was tuned as %" PRId64 " copies side by side: run it once for each, "
                       "with --copy 0 and so on",
                       copies);
    gt_placement placement = {values[GT_KNOB_AFFINITY].string, self->chosen.pci,
                              self->copy > 0 ? (uint32_t)self->copy : 0, (uint32_t)copies};
    if (!gt_host_resolve(host, self->arena, &placement, &self->binding, error))
        return false;
    gt_binding other;
    while (self->copy < 0 && ++placement.share < placement.shares &&
           gt_host_resolve(host, self->arena, &placement, &other, error)) {
        self->binding.cpus = joined(self->arena, self->binding.cpus, other.cpus);
        self->binding.nodes = joined(self->arena, self->binding.nodes, other.nodes);
    }
    if (self->copy < 0 && copies > 1)
        gt_print_note("gputune: this was tuned as %" PRId64 " copies side by side. Unless the "
                      "command starts them, run it once for each, with --copy 0 and so on\n",
                      copies);
    return true;
}

static bool add_value(const plan *self, const char *name, gt_text *text, gt_error *error)
{
    gt_value own = gt_integer(self->copy > 0 ? self->copy : 0);
    if (strcmp(name, "cores") == 0)
        own = gt_integer(self->binding.cpu_count);
    const gt_value *value = gt_chosen_value(self->arena, &self->chosen, name, error);
    if (value == NULL && strcmp(name, "cores") != 0 && strcmp(name, "copy") != 0) {
        gt_error_append(error, "\nFor a plain brace, write {{.");
        return false;
    }
    gt_text_add(text, gt_value_text(self->arena, value != NULL ? *value : own));
    return true;
}

/* A workload's placeholders are expressions, and one copied from there mustn't pass for text. */
static bool is_expression(const plan *self, const char *name, const char *rest)
{
    rest += strspn(rest, " ");
    return gt_setting_get(&self->chosen.setting, name) != NULL && strspn(rest, "*/+-%?=<>") > 0;
}

/* Only {NAME} is a placeholder, so JSON, ${VARIABLE} and most scripts pass as they are. */
static bool fill(const plan *self, const char *word, gt_text *text, gt_error *error)
{
    size_t doubled = 0;
    for (const char *at = word; *at != '\0'; at++) {
        const bool opens = at[0] == '{' && (at == word || at[-1] != '$') &&
                           (isalpha((unsigned char)at[1]) || at[1] == '_');
        const size_t length = opens ? strspn(at + 1, NAME_LETTERS) : 0;
        const char *name = opens ? gt_arena_slice(self->arena, at + 1, length) : "";
        if (opens && at[length + 1] == '}') {
            if (!add_value(self, name, text, error))
                return false;
            at += length + 1;
            continue;
        }
        if (opens && is_expression(self, name, at + length + 1))
            return GT_FAIL(error, GT_ERROR_INPUT,
                           "'exec' fills in names, like {%s}, and no expressions: %s\nFor a plain "
                           "brace, write {{.",
                           name, word);
        gt_text_add_bytes(text, at, 1);
        if (strncmp(at, "{{", 2) == 0 || (doubled > 0 && strncmp(at, "}}", 2) == 0))
            doubled = *at++ == '{' ? doubled + 1 : doubled - 1;
    }
    return true;
}

static bool fill_words(plan *self, const gt_call *call, gt_error *error)
{
    const char **words = GT_NEW(self->arena, const char *, call->rest_count + 1);
    self->words = words;
    size_t count = 0;
    for (size_t i = 0; i < call->rest_count; i++) {
        gt_text word = {.arena = self->arena};
        if (!fill(self, call->rest[i], &word, error))
            return false;
        if (word.length > 0 || call->rest[i][0] == '\0')
            words[count++] = gt_text_string(&word);
    }
    return count > 0 || GT_FAIL(error, GT_ERROR_INPUT, "every word of the command came out empty");
}

static bool take_stored_words(plan *self, gt_error *error)
{
    self->words = self->chosen.invocation.words;
    return self->words[0] != NULL ||
           GT_FAIL(
               error, GT_ERROR_INPUT,
               "a command is missing, and the entry for %s has none to run. Usage: gputune exec "
               "PROFILE -- COMMAND...",
               self->chosen.id);
}

/* Later ones win. PWD is as the trials had it. */
static void name_variables(plan *self)
{
    const gt_setting *setting = &self->chosen.setting;
    const char **variables = NULL;
    size_t count = 0;
    if (self->folder != NULL)
        *GT_PUSH(self->arena, variables, count) =
            gt_arena_format(self->arena, "PWD=%s", self->folder);
    for (size_t i = 0; i < setting->count; i++) {
        char *name = gt_arena_copy(self->arena, setting->choices[i].name);
        for (char *at = name; *at != '\0'; at++)
            *at = (char)(strchr(NAME_LETTERS, *at) != NULL ? toupper((unsigned char)*at) : '_');
        *GT_PUSH(self->arena, variables, count) =
            gt_arena_format(self->arena, "GPUTUNE_%s=%s", name,
                            gt_value_text(self->arena, setting->choices[i].value));
    }
    for (const char *const *own = self->chosen.invocation.variables; *own != NULL; own++)
        *GT_PUSH(self->arena, variables, count) = *own;
    *GT_PUSH(self->arena, variables, count) = NULL;
    self->variables = variables;
}

static bool add_fixes(plan *self, gt_error *error)
{
    const gt_chosen *chosen = &self->chosen;
    gt_preload preload = {.machine = &chosen->machine, .variables = self->variables};
    if (!gt_preload_choose(self->arena, &chosen->setting, &chosen->fixes, &preload, error))
        return false;
    if (preload.fixes != 0 || preload.device != NULL)
        self->variables = gt_preload_environment(self->arena, &preload, NULL, error);
    return self->variables != NULL;
}

static void print_plan(gt_call *call, const plan *self)
{
    json_t *words = json_array();
    json_t *variables = json_object();
    for (const char *const *word = self->words; *word != NULL; word++)
        json_array_append_new(words, gt_field_string_new(*word));
    for (const char *const *variable = self->variables; *variable != NULL; variable++) {
        const size_t length = strcspn(*variable, "=");
        gt_field_put(variables, gt_arena_slice(self->arena, *variable, length),
                     gt_field_string_new(*variable + length + 1));
    }
    gt_call_print_json(
        call,
        json_pack("{ss so so* so ss ss}", "machine", self->chosen.id, "command", words, "folder",
                  self->folder != NULL ? gt_field_string_new(self->folder) : NULL, "environment",
                  variables, "cpus", self->binding.cpus, "memory_nodes", self->binding.nodes));
}

static bool prepare(gt_call *call, plan *self, gt_error *error)
{
    if (!gt_call_integer(call, "copy", 0, &self->copy, error) ||
        !gt_call_choose(call, true, &self->chosen, error))
        return false;
    self->folder = call->rest_count == 0 ? self->chosen.folder : NULL;
    name_variables(self);
    gt_host *host = gt_host_new(error);
    const bool ok =
        host != NULL && resolve(self, host, error) &&
        (self->folder != NULL ? take_stored_words(self, error) : fill_words(self, call, error)) &&
        add_fixes(self, error) && (call->json || gt_host_bind(host, &self->binding, error));
    gt_host_free(host);
    if (!ok && error->kind == GT_ERROR_UNSUPPORTED)
        error->kind = GT_ERROR_MISSING;
    return ok;
}

static bool run(gt_call *call, gt_error *error)
{
    struct sigaction inherited; /* listing the devices may change it */
    sigaction(SIGCHLD, NULL, &inherited);
    plan self = {.arena = call->arena, .copy = -1};
    if (!prepare(call, &self, error))
        return false;
    if (call->json) {
        print_plan(call, &self);
        return true;
    }
    if (self.folder != NULL && chdir(self.folder) != 0)
        return gt_file_fail("enter the workload's folder", self.folder, errno, error);
    sigaction(SIGCHLD, &inherited, NULL);
    return gt_process_become(self.words, self.variables, error);
}

static const gt_option options[] = {
    {GT_MACHINE_OPTION},
    {GT_DEVICE_OPTION},
    {"copy", '\0', "N", "take the cores of copy N, from 0, of the entry's copies"},
};

const gt_cli_command gt_cli_exec = {
    .name = "exec",
    .usage = "PROFILE [options] [-- COMMAND...]",
    .summary = "run a command with a profile's setting and fixes",
    .description =
        "Becomes the command of this machine's entry, in the workload's folder, with its\n"
        "fixes, affinity and env, and with GPUTUNE_BATCH and so on set. Or gives those to\n"
        "COMMAND, with {batch} and so on filled in; {{ is a brace. No shell sees it, and\n"
        "the exit status is its own. With --json it prints what it would run, and runs\n"
        "nothing.",
    .options = options,
    .option_count = GT_COUNT(options),
    .least_operands = 1,
    .most_operands = 1,
    .takes_rest = true,
    .run = run,
};
