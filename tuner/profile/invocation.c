#include "profile/invocation.h"

#include <string.h>

#include "base/file.h"
#include "base/text.h"
#include "profile/fields.h"

static json_t *copy_new(const gt_invocation *invocation)
{
    gt_arena scratch = {0};
    json_t *words = json_array();
    json_t *variables = json_object();
    for (const char *const *word = invocation->words; *word != NULL; word++)
        json_array_append_new(words, gt_field_string_new(*word));
    for (const char *const *variable = invocation->variables; *variable != NULL; variable++) {
        const size_t length = strcspn(*variable, "=");
        gt_field_put(variables, gt_arena_slice(&scratch, *variable, length),
                     gt_field_string_new(*variable + length + 1));
    }
    json_t *copy = json_pack("{so sO*}", "run", words, "env",
                             json_object_size(variables) > 0 ? variables : NULL);
    json_decref(variables);
    gt_arena_release(&scratch);
    return copy;
}

/* Copies that are all alike are stored as one. */
json_t *gt_invocation_new(const gt_evidence *evidence)
{
    json_t *copies = json_array();
    bool alike = true;
    for (size_t i = 0; i < evidence->invocation_count; i++) {
        json_array_append_new(copies, copy_new(&evidence->invocations[i]));
        alike = alike && json_equal(json_array_get(copies, i), json_array_get(copies, 0));
    }
    json_t *exec =
        alike ? json_incref(json_array_get(copies, 0)) : json_pack("{sO}", "copies", copies);
    json_t *fixes = json_array();
    for (size_t i = 0; i < evidence->fixes.count; i++) {
        if (gt_setting_get(&evidence->verdict.winner.setting, evidence->fixes.items[i].string) !=
            NULL)
            json_array_append_new(fixes, json_string(evidence->fixes.items[i].string));
    }
    if (json_array_size(fixes) > 0)
        json_object_set(exec, "fixes", fixes);
    json_decref(fixes);
    json_decref(copies);
    return exec;
}

static const char *expand(gt_arena *arena, const char *stored, const char *folder)
{
    const char *const marks[][2] = {
        {"$$", "$"}, {GT_FOLDER_MARK, folder}, {GT_HOME_MARK, gt_folder_of_user(arena)}};
    gt_text text = {.arena = arena};
    while (*stored != '\0') {
        size_t i = 0;
        while (i < GT_COUNT(marks) && strncmp(stored, marks[i][0], strlen(marks[i][0])) != 0)
            i++;
        if (i < GT_COUNT(marks))
            gt_text_add(&text, marks[i][1]);
        else
            gt_text_add_bytes(&text, stored, 1);
        stored += i < GT_COUNT(marks) ? strlen(marks[i][0]) : 1;
    }
    return gt_text_string(&text);
}

gt_invocation gt_invocation_of(gt_arena *arena, const json_t *entry, size_t copy,
                               const char *folder)
{
    const json_t *exec = json_object_get(entry, "exec");
    const json_t *copies = json_object_get(exec, "copies");
    const json_t *own = copies != NULL ? json_array_get(copies, copy) : exec;
    const json_t *run = json_object_get(own, "run");
    json_t *env = json_object_get(own, "env");
    const char **words = GT_NEW(arena, const char *, json_array_size(run) + 1);
    const char **variables = GT_NEW(arena, const char *, json_object_size(env) + 1);
    for (size_t i = 0; i < json_array_size(run); i++)
        words[i] = expand(arena, json_string_value(json_array_get(run, i)), folder);
    const char *name = NULL;
    const json_t *value = NULL;
    size_t count = 0;
    json_object_foreach (env, name, value)
        variables[count++] =
            gt_arena_format(arena, "%s=%s", name, expand(arena, json_string_value(value), folder));
    return (gt_invocation){words, variables};
}

gt_values gt_invocation_fixes(gt_arena *arena, const json_t *entry)
{
    const json_t *names = json_object_get(json_object_get(entry, "exec"), "fixes");
    gt_values fixes = {0};
    for (size_t i = 0; i < json_array_size(names); i++)
        gt_values_add(arena, &fixes,
                      gt_string(gt_arena_copy(arena, json_string_value(json_array_get(names, i)))));
    return fixes;
}
