/* gputune check: does a profile still fit its workload, and this machine? */
#include <math.h>
#include <string.h>

#include "base/clock.h"
#include "base/interrupt.h"
#include "base/text.h"
#include "cli/machine.h"
#include "cli/retime.h"
#include "model/device_name.h"
#include "profile/compare.h"
#include "profile/entry.h"
#include "profile/fields.h"
#include "profile/profile.h"

typedef struct checking {
    gt_call *call;
    const gt_profile *profile;
    gt_session session;
    gt_machine machine;
    bool workload_only;
    bool measure;
    bool any_build; /* compiled and installed programs are not compared */
    gt_retiming retiming;
    json_t *versions;  /* as a run would store them now */
    json_t *unchecked; /* from a program's name to the reason */
    json_t *verdicts;  /* {id, changes, result, undecided} for each entry that was checked */
} checking;

static bool read_tolerance(const gt_call *call, double *tolerance, gt_error *error)
{
    const char *text = gt_call_value(call, "tolerance");
    if (text == NULL)
        return true;
    const size_t length = strcspn(text, "%");
    const bool percent = strcmp(text + length, "%") == 0;
    const bool number =
        gt_parse_real(percent ? gt_arena_slice(call->arena, text, length) : text, tolerance);
    *tolerance /= percent ? 100 : 1;
    return (number && *tolerance >= 0 && *tolerance < 1) ||
           GT_FAIL(error, GT_ERROR_INPUT,
                   "--tolerance takes a share under 100%%, written like 5%% or 0.05, not '%s'",
                   text);
}

static bool read_options(checking *self, gt_error *error)
{
    const gt_call *call = self->call;
    self->workload_only = gt_call_value(call, "workload-only") != NULL;
    self->measure = gt_call_value(call, "measure") != NULL;
    self->any_build = self->workload_only || gt_call_value(call, "rebuilt") != NULL;
    self->retiming = (gt_retiming){.time_ns = 2 * GT_SECOND, .tolerance = 0.10};
    if (self->workload_only && self->measure)
        return GT_FAIL(error, GT_ERROR_INPUT, "give --workload-only or --measure, not both");
    if (!self->measure && (gt_call_value(call, "tolerance") || gt_call_value(call, "time")))
        return GT_FAIL(error, GT_ERROR_INPUT, "--tolerance and --time need --measure");
    return read_tolerance(call, &self->retiming.tolerance, error) &&
           gt_call_time(call, "time", &self->retiming.time_ns, error);
}

static bool load_workload(checking *self, gt_error *error)
{
    const char *path = gt_call_value(self->call, "workload");
    if (path == NULL)
        path = gt_profile_workload_path(self->call->arena, self->profile);
    if (path == NULL || (gt_call_value(self->call, "workload") == NULL && !gt_file_exists(path)))
        return GT_FAIL(error, GT_ERROR_INPUT,
                       "the workload of %s is not at its workload.file (%s). Mend that, or name "
                       "the file with --workload.",
                       self->call->operands[0], path != NULL ? path : "none");
    if (!gt_session_init(&self->session, self->call->arena, path, error))
        return false;
    gt_versions_put(&self->session.versions, self->versions);
    return true;
}

/* Of the files in `all`, notes those that are not in `compared`. */
static void note_unchecked(checking *self, const json_t *all, const json_t *compared,
                           const char *reason)
{
    const char *name = NULL;
    const json_t *digest = NULL;
    json_object_foreach ((json_t *)all, name, digest) {
        if (json_object_get(compared, name) == NULL)
            json_object_set_new(self->unchecked, name, json_string(reason));
    }
}

static void add_versions(checking *self, const json_t *entry, json_t *now)
{
    static const char *const keys[] = {"scripts", "programs"};
    json_object_update_new(now, gt_versions_known_new(entry, self->versions));
    if (!gt_text_equal(gt_field_string(entry, "workload_digest"), self->session.digest))
        json_object_del(now, "headers_digest"); /* it would only say the same */
    for (size_t i = 0; i < GT_COUNT(keys); i++)
        note_unchecked(self, json_object_get(self->versions, keys[i]),
                       json_object_get(entry, keys[i]), "an entry has no version of it");
    if (!self->any_build)
        return;
    json_object_del(now, "programs");
    note_unchecked(self, json_object_get(entry, "programs"), NULL,
                   "it may have been built or installed anew");
}

/* Compares the entry with what a run would store now, and takes that reference. */
static json_t *add_verdict(checking *self, const json_t *entry, json_t *now)
{
    json_t *changes = json_array();
    json_object_set_new(now, "workload_digest", json_string(self->session.digest));
    add_versions(self, entry, now);
    for (void *at = json_object_iter(now); at != NULL; at = json_object_iter_next(now, at))
        gt_changes_add(changes, json_object_iter_key(at), entry, now);
    json_decref(now);
    json_t *verdict = json_pack("{sO so}", "id", json_object_get(entry, "id"), "changes", changes);
    json_array_append_new(self->verdicts, verdict);
    return verdict;
}

/* A name that has only gained a board or other versions is no change. */
static json_t *match_new(const gt_evidence *here, const json_t *entry)
{
    json_t *match = gt_entry_match_new(here);
    const char *stored = gt_field_string(json_object_get(entry, "match"), "device");
    if (gt_device_names_agree(stored, gt_field_string(match, "device")))
        json_object_set_new(match, "device", json_string(stored));
    return match;
}

/* If the entry's device isn't here, the one that a run would start from stands in. */
static bool compare_machine(checking *self, const json_t *entry, json_t **verdict, gt_error *error)
{
    gt_arena *arena = self->call->arena;
    gt_evidence here = {.machine = &self->machine, .engine = self->session.workload->engine};
    gt_setting *setting = &here.verdict.winner.setting;
    if (!gt_entry_setting(arena, entry, setting, error))
        return false;
    const bool own = entry == gt_profile_entry_here(arena, self->profile, &self->machine);
    json_t *now =
        own ? json_object() : json_pack("{ss}", "id", gt_machine_id(arena, &self->machine));
    const char *device = gt_setting_word(setting, GT_KNOB_DEVICE);
    if (here.engine != GT_ENGINE_COMMAND && !gt_machine_device(here.machine, here.engine, device)) {
        gt_setting_put(setting, "device",
                       gt_string(gt_machine_device(here.machine, here.engine, NULL)->label));
        json_object_set_new(now, "settings", gt_field_settings_new(setting));
    }
    json_object_set_new(now, "match", match_new(&here, entry));
    *verdict = add_verdict(self, entry, now);
    return true;
}

static bool has_change(const json_t *verdict, const char *field)
{
    const json_t *changes = json_object_get(verdict, "changes");
    for (size_t i = 0; i < json_array_size(changes); i++) {
        if (strcmp(gt_field_string(json_array_get(changes, i), "field"), field) == 0)
            return true;
    }
    return false;
}

static bool measure(checking *self, const json_t *entry, json_t *verdict, gt_error *error)
{
    if (has_change(verdict, "workload_digest") || has_change(verdict, "settings.device")) {
        gt_print_note(
            "Nothing was measured: the stored figures are of another workload or device\n");
        return true;
    }
    const gt_workload *workload = self->session.workload;
    gt_print_note("Running the %s of %s, to time the stored setting\n",
                  workload->engine == GT_ENGINE_COMMAND ? "command" : "kernels", workload->path);
    return gt_retime(&self->session, self->call->operands[0], entry, &self->retiming, verdict,
                     error);
}

/* With no entry of its own, the machine is compared with each, to show what sets it apart. */
static bool check_machine(checking *self, gt_error *error)
{
    if (!gt_survey_aloud(self->call->arena, &self->machine, error))
        return false;
    self->session.machine = self->machine;
    if (!gt_session_require_device(&self->session, error)) {
        gt_error_append(error, "\n--workload-only checks a profile without a device.");
        return false;
    }
    const json_t *entry = gt_profile_entry_here(self->call->arena, self->profile, &self->machine);
    json_t *verdict = NULL;
    if (entry != NULL)
        return compare_machine(self, entry, &verdict, error) &&
               (!self->measure || measure(self, entry, verdict, error));
    size_t i = 0;
    json_array_foreach (gt_profile_entries(self->profile), i, entry) {
        if (!compare_machine(self, entry, &verdict, error))
            return false;
    }
    return true;
}

static bool is_undecided(const json_t *verdict)
{
    return json_array_size(json_object_get(verdict, "changes")) == 0 &&
           json_is_true(json_object_get(verdict, "undecided"));
}

static void print_verdict(gt_arena *arena, const json_t *verdict)
{
    const json_t *changes = json_object_get(verdict, "changes");
    const double rate = gt_field_number(json_object_get(verdict, "result"), GT_THROUGHPUT);
    gt_print("%s: %s", gt_field_string(verdict, "id"),
             is_undecided(verdict)           ? "undecided"
             : json_array_size(changes) == 0 ? "fits"
                                             : "does not fit");
    if (!isnan(rate))
        gt_print(" (measured %s items/s)", gt_format_number(arena, rate));
    gt_print("\n");
    for (size_t i = 0; i < json_array_size(changes); i++)
        gt_print("  %s\n", gt_change_text(arena, json_array_get(changes, i)));
    if (has_change(verdict, "workload_digest"))
        gt_print("  The workload, or a source, header or data file of it, has changed.\n");
    if (has_change(verdict, "headers_digest"))
        gt_print("  A header has changed.\n");
}

static void print_unchecked(const checking *self)
{
    const char *name = NULL;
    const json_t *reason = NULL;
    json_object_foreach (self->unchecked, name, reason)
        gt_print_note("The program %s is unchecked: %s\n", name, json_string_value(reason));
}

static bool conclude(checking *self, gt_error *error)
{
    gt_call *call = self->call;
    bool fits = true;
    size_t i = 0;
    const json_t *verdict = NULL;
    json_array_foreach (self->verdicts, i, verdict) {
        fits = fits && json_array_size(json_object_get(verdict, "changes")) == 0 &&
               !is_undecided(verdict);
        if (!call->json)
            print_verdict(call->arena, verdict);
    }
    if (call->json)
        gt_call_print_json(call, json_pack("{sb sO}", "ok", fits, "machines", self->verdicts));
    print_unchecked(self);
    if (is_undecided(json_array_get(self->verdicts, 0)))
        return GT_FAIL(error, GT_ERROR_FAILED, "%s could not be shown to fit.", call->operands[0]);
    if (has_change(json_array_get(self->verdicts, 0), "id"))
        return GT_FAIL(error, GT_ERROR_FAILED,
                       "%s has no entry for this machine. 'gputune run' adds one, and "
                       "--workload-only checks the others against the sources.",
                       call->operands[0]);
    return fits ||
           GT_FAIL(error, GT_ERROR_FAILED,
                   "%s no longer fits. 'gputune run' renews a machine's entry.", call->operands[0]);
}

static bool check(checking *self, gt_error *error)
{
    const json_t *entries = gt_profile_entries(self->profile);
    if (json_array_size(entries) == 0)
        return gt_profile_fail_no_entry(self->call->arena, self->profile, NULL, error);
    if (!load_workload(self, error))
        return false;
    for (size_t i = 0; self->workload_only && i < json_array_size(entries); i++)
        add_verdict(self, json_array_get(entries, i), json_object());
    return (self->workload_only || check_machine(self, error)) && conclude(self, error);
}

static bool run(gt_call *call, gt_error *error)
{
    checking *self = GT_NEW(call->arena, checking, 1);
    self->call = call;
    if (!read_options(self, error))
        return false;
    gt_profile *profile = gt_profile_load(call->arena, call->operands[0], error);
    if (profile == NULL)
        return false;
    if (!self->workload_only)
        gt_interrupt_catch();
    self->profile = profile;
    self->versions = json_object();
    self->unchecked = json_object();
    self->verdicts = json_array();
    const bool ok = check(self, error);
    gt_session_release(&self->session);
    json_decref(self->versions);
    json_decref(self->unchecked);
    json_decref(self->verdicts);
    gt_profile_free(profile);
    return ok;
}

static const gt_option options[] = {
    {"workload-only", '\0', NULL, "check every entry against the sources; needs no device"},
    {"workload", '\0', "FILE", "the workload, if it isn't where the profile says"},
    {"rebuilt", '\0', NULL, "let compiled and installed programs differ, as in CI"},
    {"measure", '\0', NULL, "also run the workload, and fail on a slowdown"},
    {"tolerance", '\0', "SHARE", "the slowdown to allow beyond noise (default 10%)"},
    {"time", '\0', "TIME", "how long to measure at least (default 2s)"},
};

const gt_cli_command gt_cli_check = {
    .name = "check",
    .usage = "PROFILE [options]",
    .summary = "check that a profile still fits, for CI",
    .description = "Exits with 1, and names each field, if the workload, its sources or programs,\n"
                   "the device, the driver or the CPU has changed since this machine's entry was\n"
                   "made. Only --measure runs the kernels or the command that the workload names.",
    .options = options,
    .option_count = GT_COUNT(options),
    .least_operands = 1,
    .most_operands = 1,
    .run = run,
};
