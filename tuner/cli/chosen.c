#include "cli/chosen.h"

#include <string.h>

#include "base/file.h"
#include "base/text.h"
#include "cli/machine.h"
#include "model/device_name.h"
#include "profile/entry.h"
#include "profile/fields.h"
#include "profile/invocation.h"
#include "profile/profile.h"

/* The first engine's that has a device of the entry's model among those that `selector` names. */
static const gt_device_info *find_card(gt_arena *arena, const gt_machine *machine,
                                       const json_t *entry, const char *selector, gt_value *value)
{
    const char *model = gt_field_string(json_object_get(entry, "match"), "device");
    for (gt_engine engine = 0; engine < GT_ENGINE_COMMAND; engine++) {
        gt_values values = {0};
        gt_machine_select(arena, machine, engine, selector, &values);
        for (size_t i = 0; i < values.count; i++) {
            const gt_device_info *card = gt_machine_device(machine, engine, values.items[i].string);
            *value = values.items[i];
            if (gt_device_names_agree(card->name, model))
                return card;
        }
    }
    return NULL;
}

static bool is_address(const char *text)
{
    return text[strspn(text, "0123456789abcdefABCDEF:.")] == '\0' && strchr(text, ':') != NULL;
}

/* A command's `device` is the program's own word, which tells us something only as an address. */
static bool choose_card(gt_call *call, const gt_machine *machine, const json_t *entry,
                        gt_chosen *chosen, gt_error *error)
{
    const char *asked = gt_call_value(call, "device");
    const char *stored = gt_setting_word(&chosen->setting, GT_KNOB_DEVICE);
    const bool ours = json_object_get(entry, "command") == NULL || is_address(stored);
    gt_value value = gt_string("");
    const gt_device_info *card =
        asked != NULL || ours
            ? find_card(call->arena, machine, entry, asked != NULL ? asked : stored, &value)
            : NULL;
    chosen->pci = card != NULL ? card->pci : stored;
    if (asked != NULL && card == NULL)
        return GT_FAIL(error, GT_ERROR_MISSING,
                       "--device %s names no card here of the model that the entry for %s was "
                       "tuned on. 'gputune devices' lists them.",
                       asked, chosen->id);
    if (asked != NULL && ours)
        gt_setting_put(&chosen->setting, "device", value);
    return true;
}

static bool choose_command(gt_call *call, const gt_profile *profile, const json_t *entry,
                           gt_chosen *chosen, gt_error *error)
{
    const char *workload = gt_profile_workload_path(call->arena, profile);
    int64_t copy = 0;
    if (!gt_call_integer(call, "copy", 0, &copy, error))
        return false;
    chosen->folder = gt_path_resolve(
        call->arena, gt_path_folder(call->arena, workload != NULL ? workload : call->operands[0]));
    chosen->invocation = gt_invocation_of(call->arena, entry, (size_t)copy, chosen->folder);
    chosen->fixes = gt_invocation_fixes(call->arena, entry);
    return true;
}

static bool choose(gt_call *call, const gt_profile *profile, bool to_bind, gt_chosen *chosen,
                   gt_error *error)
{
    gt_machine machine = {0};
    const char *id = gt_call_value(call, "machine");
    if (id == NULL && !gt_survey_aloud(call->arena, &machine, error))
        return false;
    chosen->id = id != NULL ? id : gt_machine_id(call->arena, &machine);
    const json_t *entry = id != NULL ? gt_profile_entry(profile, id)
                                     : gt_profile_entry_here(call->arena, profile, &machine);
    if (entry == NULL) {
        gt_profile_fail_no_entry(call->arena, profile, chosen->id, error);
        if (id == NULL)
            gt_error_append(error, "\nThat is this machine: 'gputune run' adds its entry, and "
                                   "--machine ID borrows another's.");
        return false;
    }
    if (!gt_entry_setting(call->arena, entry, &chosen->setting, error) ||
        (to_bind && !choose_command(call, profile, entry, chosen, error)))
        return false;
    const bool binds =
        to_bind && (strcmp(gt_setting_word(&chosen->setting, GT_KNOB_AFFINITY), "inherit") != 0 ||
                    gt_values_find(&chosen->fixes, gt_string("device")) < chosen->fixes.count);
    if (id != NULL && (binds || gt_call_value(call, "device") != NULL) &&
        !gt_survey_aloud(call->arena, &machine, error))
        return false;
    chosen->machine = machine;
    return choose_card(call, &machine, entry, chosen, error);
}

bool gt_call_choose(gt_call *call, bool to_bind, gt_chosen *chosen, gt_error *error)
{
    gt_profile *profile = gt_profile_load(call->arena, call->operands[0], error);
    const bool ok = profile != NULL && choose(call, profile, to_bind, chosen, error);
    gt_profile_free(profile);
    return ok;
}

const gt_value *gt_chosen_value(gt_arena *arena, const gt_chosen *chosen, const char *knob,
                                gt_error *error)
{
    const gt_setting *setting = &chosen->setting;
    const gt_knob *built_in = gt_knob_find(knob);
    const gt_value *value = gt_setting_get(setting, knob);
    if (value == NULL && built_in != NULL)
        value = gt_setting_get(setting, built_in->name);
    if (value != NULL)
        return value;
    const char *names[GT_MAX_KNOBS] = {0};
    gt_text listed = {.arena = arena};
    for (size_t i = 0; i < setting->count; i++) {
        names[i] = setting->choices[i].name;
        gt_text_add_listed(&listed, names[i], i, setting->count, "and");
    }
    gt_error_set(error, GT_ERROR_INPUT, "the entry for %s has no knob '%s'.", chosen->id, knob);
    const char *nearest = gt_text_nearest(knob, names, setting->count);
    if (nearest != NULL)
        gt_error_append(error, " Did you mean '%s'?", nearest);
    gt_error_append(error, " It has %s.", setting->count > 0 ? listed.bytes : "none");
    return NULL;
}
