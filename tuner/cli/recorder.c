#include "cli/recorder.h"

#include "cli/cli.h"
#include "trials/journal.h"
#include "trials/log_lines.h"

static bool has_success(const gt_trials *trials)
{
    for (size_t i = 0; i < trials->count; i++) {
        if (trials->items[i]->result.status == GT_STATUS_OK)
            return true;
    }
    return false;
}

/* Where nothing worked, the user has likely stopped the run to mend the cause. */
static bool take_up(gt_recorder *recorder, const json_t *header, const gt_log_content *content,
                    gt_trials *earlier, gt_error *error)
{
    if (!has_success(&content->trials))
        return gt_log_begin(&recorder->log, header, error);
    *earlier = content->trials;
    recorder->any_worked = true;
    gt_print_note("Resuming %s after %zu trial%s (--restart starts again)\n",
                  recorder->is_journal ? "an interrupted run" : recorder->log.path, earlier->count,
                  earlier->count == 1 ? "" : "s");
    return gt_log_continue(&recorder->log, content, error);
}

static void do_without_journal(gt_recorder *recorder, const gt_error *cause)
{
    gt_print_note("This run keeps no journal, so an interruption would lose its trials: %s\n",
                  cause->message);
    gt_log_close(&recorder->log, !recorder->any_worked);
}

void gt_recorder_open_journal(gt_recorder *recorder, const gt_session *session, bool restart,
                              gt_trials *earlier)
{
    gt_error error;
    gt_log_content content = {0};
    json_t *header = gt_log_header_new(session);
    const char *path = gt_journal_path(session, header, &error);
    recorder->is_journal = true;
    const bool opened = path != NULL && gt_log_open(&recorder->log, path, &error);
    if (opened && !restart)
        gt_log_read(session, path, &content, &error); /* an unreadable one is written over */
    const char *changed = gt_versions_changed(content.header, header);
    if (changed != NULL) {
        gt_print_note("%s has changed since the interrupted run, so this one starts again\n",
                      changed);
        content.trials = (gt_trials){0};
    }
    if (!opened || !take_up(recorder, header, &content, earlier, &error))
        do_without_journal(recorder, &error);
    json_decref(content.header);
    json_decref(header);
}

/* A task that is run again may get another node, and other cores. */
static bool is_same_shard(const json_t *header, const json_t *own, gt_error *error)
{
    const gt_shard theirs = gt_log_header_shard(header);
    const gt_shard ours = gt_log_header_shard(own);
    if (theirs.index != ours.index || theirs.count != ours.count)
        return GT_FAIL(error, GT_ERROR_INPUT, "is the log of another shard");
    if (!json_equal(json_object_get(header, "drivers"), json_object_get(own, "drivers")))
        return gt_log_header_fits(header, own, error) &&
               GT_FAIL(error, GT_ERROR_INPUT, "was measured with other devices or drivers: %s",
                       gt_log_text(header, "drivers"));
    return gt_log_header_fits(header, own, error);
}

bool gt_recorder_open_shard(gt_recorder *recorder, const gt_session *session, const char *path,
                            bool restart, gt_trials *earlier, gt_error *error)
{
    gt_log_content content;
    if (!gt_log_open(&recorder->log, path, error))
        return false;
    if (!gt_log_read(session, path, &content, error)) {
        gt_error_append(error, ". It was left as it is; -o names another file.");
        return false;
    }
    json_t *header = gt_log_header_new(session);
    bool ok = restart || content.header == NULL || is_same_shard(content.header, header, error);
    if (!ok) {
        gt_error_prepend(error, "%s ", path);
        gt_error_append(error, ". --restart replaces it, and -o names another file.");
    }
    ok = ok && (restart ? gt_log_begin(&recorder->log, header, error)
                        : take_up(recorder, header, &content, earlier, error));
    json_decref(content.header);
    json_decref(header);
    return ok;
}

/* The environment is not stored, so a trial with one of its own would be misread. */
void gt_recorder_add(gt_recorder *recorder, const gt_trial *trial)
{
    if (recorder->log.path == NULL || recorder->failed || trial->request.environment_count > 0)
        return;
    if (gt_log_add(&recorder->log, trial, &recorder->failure))
        recorder->any_worked = recorder->any_worked || trial->result.status == GT_STATUS_OK;
    else if (recorder->is_journal)
        do_without_journal(recorder, &recorder->failure);
    else
        recorder->failed = true;
}

void gt_recorder_add_change(gt_recorder *recorder, const char *name, bool built)
{
    if (recorder->log.path != NULL && !recorder->failed) /* a failure shows with the next trial */
        gt_log_add_change(&recorder->log, name, built, &(gt_error){0});
}

bool gt_recorder_finish(gt_recorder *recorder, bool cut, gt_error *error)
{
    if (recorder->failed)
        *error = recorder->failure;
    return !recorder->failed && gt_log_finish(&recorder->log, cut, error);
}

bool gt_recorder_can_resume(const gt_recorder *recorder)
{
    return recorder->log.path != NULL && recorder->any_worked;
}

void gt_recorder_close(gt_recorder *recorder, bool over)
{
    gt_log_close(&recorder->log, recorder->is_journal && (over || !recorder->any_worked));
}
