#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

#include "base/clock.h"
#include "base/interrupt.h"
#include "cli/causes.h"
#include "cli/command_draft.h"
#include "cli/dry_run.h"
#include "cli/gather.h"
#include "cli/limits.h"
#include "cli/machine.h"
#include "cli/outputs.h"
#include "cli/progress.h"
#include "cli/recorder.h"
#include "cli/sharing.h"
#include "cli/tuning.h"
#include "profile/entry.h"
#include "profile/fields.h"
#include "profile/profile.h"
#include "report/text.h"
#include "worker/codec.h"

typedef struct job {
    gt_call *call;
    gt_session session;
    gt_tune_options options;
    const char *profile_path; /* NULL if none is to be written */
    gt_setting stored;
    gt_outcome outcome;
    int64_t start_ns;
    gt_meter meter;
    gt_recorder recorder;
    gt_claims claims;
    gt_shard shard;
    gt_gathered shards; /* with --from */
    bool over;          /* running it again would not need this run's trials */
} job;

static bool read_part(job *self, gt_error *error)
{
    static const char *const after_search[] = {"from", "report", "html", "trace", "csv", "rewrite"};
    const char *shard = gt_call_value(self->call, "shard");
    if (shard == NULL) {
        self->options.part =
            gt_call_value(self->call, "from") != NULL ? GT_PART_AFTER_SEARCH : GT_PART_WHOLE;
        return true;
    }
    for (size_t i = 0; i < GT_COUNT(after_search); i++) {
        if (gt_call_value(self->call, after_search[i]) != NULL)
            return GT_FAIL(error, GT_ERROR_INPUT,
                           "--shard writes a trial log and nothing else: --%s belongs to the run "
                           "that reads the logs",
                           after_search[i]);
    }
    self->options.part = GT_PART_SEARCH;
    return gt_shard_parse(shard, &self->shard, error);
}

static bool read_options(job *self, gt_error *error)
{
    const gt_call *call = self->call;
    int64_t seed = 1;
    self->options.exhaustive = gt_call_value(call, "exhaustive") != NULL;
    self->options.thorough = gt_call_value(call, "thorough") != NULL;
    self->options.sweep_overridden = gt_call_value(call, "set") != NULL;
    const bool ok = gt_call_time(call, "budget", &self->options.budget_ns, error) &&
                    gt_call_integer(call, "trials", 1, &self->options.most_trials, error) &&
                    gt_call_integer(call, "seed", 0, &seed, error);
    self->options.seed = (uint64_t)seed;
    return ok && read_part(self, error);
}

static const char *beside_workload(const job *self, const char *ending)
{
    gt_arena *arena = self->call->arena;
    const char *path = self->session.workload->path;
    return gt_path_join(arena, gt_path_folder(arena, path),
                        gt_arena_format(arena, "%s.%s", gt_path_stem(arena, path), ending));
}

static bool check_targets(job *self, bool dry, gt_error *error)
{
    const gt_workload *workload = self->session.workload;
    if (dry || self->options.part == GT_PART_SEARCH)
        return gt_outputs_check(&self->claims, self->call, workload, NULL, error);
    self->profile_path = gt_call_value(self->call, "output");
    if (self->profile_path == NULL && !self->options.sweep_overridden) {
        self->profile_path = beside_workload(self, "profile.yaml");
        if (!gt_file_check_writable(self->profile_path, error)) {
            gt_error_append(error, ". Write the profile elsewhere with -o FILE.");
            return false;
        }
    }
    return (self->profile_path == NULL ||
            gt_profile_check_target(self->profile_path, workload->name, error)) &&
           gt_outputs_check(&self->claims, self->call, workload, self->profile_path, error);
}

/* The run's entry will have at least this. */
static bool check_room(const job *self, gt_error *error)
{
    const gt_session *session = &self->session;
    const char *path = self->profile_path;
    if (path == NULL)
        return true;
    json_t *least = json_pack(
        "{ss ss so so s{} s{so}}", "id", gt_machine_id(session->arena, &session->machine),
        "workload_digest", session->digest, "goal", gt_field_goal_new(&session->workload->goal),
        "settings", gt_field_settings_new(&session->sweep.baseline), "result", "baseline",
        "settings", gt_field_settings_new(&session->sweep.baseline));
    const bool ok = gt_profile_check_room(path, session->workload->name, least, error);
    json_decref(least);
    return ok;
}

/* The profile's setting wins a tie, if the sweep still has it. */
static void recall_stored_setting(job *self)
{
    const gt_space *space = &self->session.sweep.space;
    gt_error ignored;
    gt_point point;
    if (self->profile_path != NULL && !gt_file_is_stream(self->profile_path) &&
        gt_session_stored_setting(&self->session, self->profile_path, &self->stored, &ignored) &&
        self->stored.count == space->axis_count && gt_space_locate(space, &self->stored, &point) &&
        gt_space_allows(space, &point))
        self->options.stored = &self->stored;
}

/* Takes the document's reference. */
static void print_json(job *self, json_t *document)
{
    json_int_t counts[GT_STATUS_COUNT] = {0};
    const gt_trials *trials = &self->outcome.evidence.trials;
    for (size_t i = 0; i < trials->count; i++)
        counts[trials->items[i]->result.status]++;
    json_t *by_status = json_object();
    for (gt_status status = 0; status < GT_STATUS_COUNT; status++)
        json_object_set_new(by_status, gt_status_name(status), json_integer(counts[status]));
    const double seconds = (double)(gt_clock_ns() - self->start_ns) / GT_SECOND;
    json_object_set_new(document, "trials", by_status);
    json_object_set_new(document, "seconds", json_real(round(100 * seconds) / 100));
    if (self->shards.summary != NULL)
        json_object_set(document, "shards", self->shards.summary);
    gt_call_print_json(self->call, document);
}

static void print_result(job *self, const json_t *entry)
{
    if (self->call->json) {
        print_json(self, json_deep_copy(entry));
        return;
    }
    gt_print("%s", gt_report_text(self->call->arena, self->session.workload->name, entry));
    gt_print_causes(self->call->arena, &self->outcome.evidence);
}

/* Figures of two versions are of neither. */
static bool check_unchanged(const job *self, const json_t *entry, gt_error *error)
{
    gt_versions versions;
    if (!gt_versions_init(&versions, self->call->arena, self->session.workload, error))
        return false;
    json_t *now = json_object();
    gt_versions_put(&versions, now);
    const char *changed = gt_versions_changed(entry, now);
    changed = changed != NULL ? changed : gt_versions_edited(&self->session.versions);
    json_decref(now);
    return changed == NULL ||
           GT_FAIL(error, GT_ERROR_FAILED, "%s changed during the run, so no profile was written",
                   changed);
}

static bool store_profile(job *self, const json_t *entry, gt_error *error)
{
    static const char *const said[] = {
        [GT_STORE_CREATED] = "Wrote %s\n",
        [GT_STORE_UPDATED] = "Updated %s\n",
        [GT_STORE_KEPT] = "Left %s as it is: its entry still stands (--rewrite renews it)\n",
    };
    const gt_workload *workload = self->session.workload;
    if (self->profile_path == NULL) {
        gt_print_note("No profile was written: a run with --set needs -o for that\n");
        return true;
    }
    gt_store_outcome outcome = GT_STORE_KEPT;
    if (!check_unchanged(self, entry, error) ||
        !gt_profile_store(self->profile_path, workload->name, workload->path,
                          &self->outcome.evidence, entry,
                          gt_call_value(self->call, "rewrite") != NULL, &outcome, error))
        return false;
    gt_print_note(said[outcome], self->profile_path);
    if (self->outcome.evidence.watched)
        gt_print_note("To run it so: gputune exec %s\n", self->profile_path);
    return true;
}

static bool fail_goal(const gt_evidence *evidence, gt_error *error)
{
    const bool worked = evidence->verdict.winner.result.status == GT_STATUS_OK;
    const gt_metric *limit =
        gt_goal_broken_limit(&evidence->goal, &evidence->verdict.winner.result.metrics);
    if (worked && limit != NULL)
        return GT_FAIL(error, GT_ERROR_FAILED,
                       "no setting met the limit on %s, so no profile was written", limit->name);
    return GT_FAIL(error, GT_ERROR_FAILED,
                   "no setting could be measured, so no profile was written");
}

/* The versions follow the digest. */
static json_t *entry_new(const job *self, const gt_evidence *evidence)
{
    json_t *measured = gt_entry_new(evidence);
    json_t *entry = json_object();
    const char *key = NULL;
    json_t *value = NULL;
    json_object_foreach (measured, key, value) {
        json_object_set(entry, key, value);
        if (strcmp(key, "workload_digest") == 0)
            gt_versions_put(&self->session.versions, entry);
    }
    json_decref(measured);
    return entry;
}

/* The report comes first, so that a file which can't be written doesn't cost the result. */
static bool deliver(job *self, bool finished, gt_error *error)
{
    self->outcome.evidence.cut_short |= self->shards.has_gaps;
    const gt_evidence shared =
        gt_evidence_for_sharing(self->call->arena, self->session.workload, &self->outcome.evidence);
    const gt_evidence *evidence = &shared;
    json_t *entry = entry_new(self, evidence);
    gt_print_defer_broken_pipe();
    print_result(self, entry);
    fflush(stdout); /* a file may go to the same stream */
    gt_error other;
    const bool written = gt_outputs_write(&self->claims, self->call, self->session.workload,
                                          evidence, entry, &other);
    bool ok = finished && (evidence->verdict.goal_met ? store_profile(self, entry, error)
                                                      : fail_goal(evidence, error));
    json_decref(entry);
    self->over = finished && (!evidence->verdict.goal_met || (ok && written));
    if (ok && !written)
        *error = other;
    else if (!written)
        gt_print_note("gputune: %s\n", other.message);
    return ok && written;
}

static void on_change(void *context, const char *name, bool built)
{
    job *self = context;
    gt_recorder_add_change(&self->recorder, name, built);
    if (!built)
        return;
    gt_meter_end(&self->meter);
    gt_print_note("%s is taken for a file that the command builds: 'check' won't follow it\n",
                  name);
}

static void on_progress(void *context, const gt_progress *progress)
{
    job *self = context;
    gt_versions_look(&self->session.versions, on_change, self);
    gt_recorder_add(&self->recorder, progress->trial);
    if (self->recorder.failed) /* further trials would be lost */
        self->options.most_trials = 1;
    gt_meter_update(&self->meter, progress);
}

static bool run_trials(job *self, gt_error *error)
{
    gt_session *session = &self->session;
    self->meter = gt_meter_begin(self->call->arena, session->workload,
                                 gt_tune_budget_ns(session->workload, &self->options));
    self->options.on_progress = on_progress;
    self->options.context = self;
    const bool finished = gt_tune(session, &self->options, &self->outcome, error);
    gt_meter_end(&self->meter);
    gt_pool_release(session);
    if (self->outcome.search_cut && !self->recorder.failed)
        gt_print_note("The exhaustive search was cut short: not every setting was tried\n");
    if (!finished && error->kind == GT_ERROR_INTERRUPTED)
        gt_error_append(error, gt_recorder_can_resume(&self->recorder)
                                   ? ". The same command goes on from here."
                                   : ".");
    return finished;
}

static bool tune_whole(job *self, bool restart, gt_error *error)
{
    if (self->options.part == GT_PART_WHOLE)
        gt_recorder_open_journal(&self->recorder, &self->session, restart, &self->options.earlier);
    else if (!gt_gather_shards(self->call, &self->session, &self->options.earlier, &self->shards,
                               error))
        return false;
    recall_stored_setting(self);
    const bool finished = run_trials(self, error);
    if (!finished && self->outcome.evidence.verdict.winner.result.status != GT_STATUS_OK)
        return false;
    if (!finished)
        gt_error_append(error, "\nThe report has the best so far; no profile was written.");
    return deliver(self, finished, error) &&
           (self->shards.lost == 0 ||
            GT_FAIL(error, GT_ERROR_FAILED,
                    "%" PRIu32 " of the shards didn't finish, so a better setting may be among "
                    "theirs. Run them, and then this again.",
                    self->shards.lost));
}

static bool tune_shard(job *self, bool restart, gt_error *error)
{
    const gt_shard shard = self->shard;
    gt_recorder *recorder = &self->recorder;
    const char *path = gt_call_value(self->call, "output");
    if (path == NULL)
        path = beside_workload(self, gt_arena_format(self->call->arena,
                                                     "shard-%" PRIu32 "-of-%" PRIu32 ".jsonl",
                                                     shard.index, shard.count));
    gt_sweep_keep_shard(&self->session.sweep, shard);
    if (!gt_recorder_open_shard(recorder, &self->session, path, restart, &self->options.earlier,
                                error) ||
        !run_trials(self, error) || !gt_recorder_finish(recorder, self->outcome.search_cut, error))
        return false;
    if (!recorder->any_worked)
        return GT_FAIL(error, GT_ERROR_FAILED,
                       "no setting of this shard could be measured; %s has the failures", path);
    gt_print_note("Wrote %s, for 'gputune run --from'\n", path);
    if (self->call->json)
        print_json(self, json_pack("{so sI sI sb}", "log", gt_encode_string(path), "shard",
                                   (json_int_t)shard.index, "shards", (json_int_t)shard.count,
                                   "cut", self->outcome.search_cut));
    return true;
}

static bool tune(job *self, gt_error *error)
{
    gt_session *session = &self->session;
    gt_overrides overrides;
    const bool dry = gt_call_value(self->call, "dry-run") != NULL;
    const bool restart = gt_call_value(self->call, "restart") != NULL;
    const bool shard = self->options.part == GT_PART_SEARCH;
    if (!gt_call_overrides(self->call, session->workload, &overrides, error) ||
        !check_targets(self, dry, error) || !gt_plan_aloud(session, &overrides, error) ||
        !gt_sweep_check_not_empty(&session->sweep, error) || !gt_limits_check(session, error) ||
        !check_room(self, error))
        return false;
    const bool has_device = gt_session_require_device(session, error);
    if (dry) {
        gt_show_space(self->call, session, gt_tune_budget_ns(session->workload, &self->options));
        if (has_device && !gt_limits_check_baseline(session, error))
            gt_print_note("gputune: the baseline can't be run: %s\n", error->message);
        if (!has_device)
            gt_print_note("gputune: it can't be run here: %s\n", error->message);
        return !gt_interrupted() || GT_FAIL(error, GT_ERROR_INTERRUPTED, "interrupted");
    }
    return has_device &&
           (shard ? tune_shard(self, restart, error) : tune_whole(self, restart, error));
}

static bool run(gt_call *call, gt_error *error)
{
    job *self = GT_NEW(call->arena, job, 1);
    self->call = call;
    self->start_ns = gt_clock_ns();
    if (!read_options(self, error))
        return false;
    gt_interrupt_catch();
    const char *path = call->operand_count > 0 ? call->operands[0] : "workload.yaml";
    bool drafted = false;
    if (call->rest_count > 0 && !gt_command_draft_write(call, path, &drafted, error))
        return false;
    const bool ok = gt_session_init(&self->session, call->arena, path, error) && tune(self, error);
    if (!ok && drafted)
        gt_command_draft_withdraw(path, &self->session.trials);
    gt_recorder_close(&self->recorder, self->over);
    json_decref(self->shards.summary);
    gt_session_release(&self->session);
    return ok;
}

static const gt_option options[] = {
    {"output", 'o', "PROFILE", "the profile to write (default STEM.profile.yaml)"},
    {"budget", '\0', "TIME", "the most time to take (default 30s; 30m for a command)"},
    {"trials", '\0', "N", "search with N trials; confirming and explaining add more"},
    {"seed", '\0', "N", "seed the search (default 1)"},
    {"exhaustive", '\0', NULL, "try every setting, with no default budget"},
    {"thorough", '\0', NULL, "never stop the search early, nor skip unlikely settings"},
    {"set", '\0', "KNOB=V[,V...]", "sweep these values; no profile is written without -o"},
    {"report", '\0', "FILE", "also write the report to a file"},
    {"html", '\0', "FILE", "write the report and its charts as one web page"},
    {"trace", '\0', "FILE", "write the timelines and trials as JSON for Perfetto"},
    {"csv", '\0', "FILE", "write every trial as CSV"},
    {"rewrite", '\0', NULL, "store new figures although the profile's entry stands"},
    {"restart", '\0', NULL, "ignore an interrupted run, or what a shard's log holds"},
    {"shard", '\0', "I/N", "search part I (from 0) of N, and write a trial log (-o)"},
    {"from", '\0', "LOG...", "confirm and write the profile from the logs of shards"},
    {"dry-run", '\0', NULL, "check the file, build nothing, print the space"},
};

const gt_cli_command gt_cli_run = {
    .name = "run",
    .usage = "[WORKLOAD] [options] [-- COMMAND...]",
    .summary = "tune a workload or mend a program, and write its profile",
    .description =
        "Finds the best setting for WORKLOAD (default workload.yaml), times it again\n"
        "beside the baseline, writes the profile next to the workload and prints the\n"
        "report. After an interruption, the same command goes on from where it was. It\n"
        "runs the kernels or the command that the workload names. With COMMAND, it first\n"
        "writes WORKLOAD as init would, and so tries to mend that program from outside.",
    .options = options,
    .option_count = GT_COUNT(options),
    .most_operands = 1,
    .takes_rest = true,
    .run = run,
};
