#include "cli/tuning.h"

#include <string.h>

#include "profile/entry.h"
#include "profile/profile.h"

bool gt_call_overrides(const gt_call *call, const gt_workload *workload, gt_overrides *overrides,
                       gt_error *error)
{
    *overrides = (gt_overrides){0};
    for (size_t i = 0; i < call->option_count; i++) {
        const gt_given_option *given = &call->options[i];
        if (strcmp(given->option->name, "set") == 0 &&
            !gt_workload_parse_set(call->arena, workload, given->value,
                                   GT_PUSH(call->arena, overrides->axes, overrides->count), error))
            return false;
    }
    return true;
}

/* A profile may have been edited by hand, so its values are checked as a workload's are. */
static bool adopt(gt_session *session, const gt_choice *choice, gt_setting *setting,
                  gt_error *error)
{
    const gt_workload *workload = session->workload;
    const gt_knob *knob = gt_workload_knob(workload, choice->name);
    gt_value value = choice->value;
    if (knob == NULL && gt_setting_get(setting, choice->name) == NULL)
        return GT_FAIL(error, GT_ERROR_INPUT, "'%s' is no parameter of %s", choice->name,
                       workload->path);
    const gt_knob *fix = gt_command_fix(&workload->command, choice->name);
    if (fix != NULL &&
        !fix->parse(fix, session->arena, gt_value_text(session->arena, value), &value, error))
        return false;
    if (knob != NULL && !gt_knob_parse(knob, workload->engine, session->arena,
                                       gt_value_text(session->arena, value), &value, error))
        return false;
    gt_setting_put(setting, knob != NULL ? knob->name : choice->name, value);
    return true;
}

bool gt_session_stored_setting(gt_session *session, const char *path, gt_setting *setting,
                               gt_error *error)
{
    gt_profile *profile = gt_profile_load(session->arena, path, error);
    if (profile == NULL)
        return false;
    const char *id = gt_machine_id(session->arena, &session->machine);
    const json_t *entry = gt_profile_entry_here(session->arena, profile, &session->machine);
    gt_setting stored = {0};
    bool ok = entry != NULL
                  ? gt_entry_setting(session->arena, entry, &stored, error)
                  : GT_FAIL(error, GT_ERROR_FAILED, "it has no entry for this machine, %s", id);
    gt_profile_free(profile);
    *setting = session->sweep.baseline;
    for (size_t i = 0; ok && i < stored.count; i++)
        ok = adopt(session, &stored.choices[i], setting, error);
    if (!ok)
        gt_error_prepend(error, "%s: ", path);
    return ok;
}

void gt_print_log(const char *log)
{
    while (log != NULL && log[0] != '\0') {
        const size_t length = strcspn(log, "\n");
        gt_print_note("    %.*s\n", (int)length, log);
        log += length + (log[length] == '\n');
    }
}
