/* The order of a capture. Replays settle what the calls can't tell: which memory's old contents
 * matter, and whether items may share a launch. */
#include <string.h>

#include "base/clock.h"
#include "capture/steps.h"
#include "engines/pipeline/table.h"
#include "trials/session.h"

enum {
    MOST_REPLAYS = 24,
    TRIED_BATCH = 4, /* so that its places hold several items */
};

_Static_assert((int)GT_CAPTURED_ITEMS == GT_FEW_VARIANTS, "a replay must check every item");

static bool replay_in(gt_session *session, int64_t batch, gt_error *error)
{
    if (!gt_session_plan(session, &(gt_overrides){0}, error) ||
        !gt_session_require_device(session, error))
        return false;
    gt_request request = {GT_TRIAL_THROUGHPUT, GT_PHASE_BASELINE, session->sweep.baseline,
                          .window_ns = GT_MS};
    gt_setting_put(&request.setting, "batch", gt_integer(batch));
    const gt_trial *trial = gt_session_measure(session, &request, error);
    if (trial == NULL)
        return false;
    const gt_result *result = &trial->result;
    if (result->status != GT_STATUS_OK)
        return GT_FAIL(error, GT_ERROR_WRONG, "its replay %s: %s",
                       gt_status_phrase(result->status, false), result->detail);
    return result->verified || GT_FAIL(error, GT_ERROR_WRONG, "its replay is not verified: %s",
                                       result->unverified_reason);
}

/* Writes the workload as it stands, and runs it. */
static bool replay(gt_captured *self, int64_t batch, gt_error *error)
{
    if (!gt_capture_write_workload(self, error))
        return false;
    gt_arena arena = {0};
    gt_session session;
    const bool ok =
        gt_session_init(&session, &arena,
                        gt_path_join(&arena, self->spec->folder, GT_CAPTURED_WORKLOAD), error) &&
        replay_in(&session, batch, error);
    gt_session_release(&session);
    gt_arena_release(&arena);
    if (!ok && error->kind == GT_ERROR_INPUT)
        error->kind = GT_ERROR_WRONG;
    return ok;
}

static bool name_unreplayed_call(const gt_captured *self, gt_error *error)
{
    for (const gt_work *work = self->log->works;
         work < self->items[0].works && error->kind == GT_ERROR_WRONG; work++) {
        if (work->head->kind != GT_LOGGED_OTHER)
            continue;
        gt_error_append(error,
                        "\nThe cause may be an earlier call that a workload has no step for: %s %s",
                        gt_logged_function(work->head), gt_logged_name(work->head));
        break;
    }
    return false;
}

/* Results that differ by less than the tolerance can't show a stale one. */
static bool verify(gt_captured *self, gt_error *error)
{
    if (replay(self, 1, error))
        return true;
    if (self->item_count == 1 || error->kind != GT_ERROR_WRONG ||
        strstr(error->message, "stale result would pass") == NULL)
        return name_unreplayed_call(self, error);
    self->item_count = 1;
    return replay(self, 1, error);
}

/* Without what they start with, buffers hold poison. So if the results are still right, that
 * doesn't matter. Halves are tried where the whole fails. */
static bool drop_starts(gt_captured *self, gt_captured_buffer **buffers, size_t count,
                        int *replays_left, gt_error *error)
{
    if (count == 0 || (*replays_left)-- <= 0)
        return true;
    for (size_t i = 0; i < count; i++)
        buffers[i]->needs_start = false;
    if (replay(self, 1, error))
        return true;
    for (size_t i = 0; i < count; i++)
        buffers[i]->needs_start = true;
    return error->kind == GT_ERROR_WRONG &&
           (count == 1 ||
            (drop_starts(self, buffers, count / 2, replays_left, error) &&
             drop_starts(self, buffers + count / 2, count - count / 2, replays_left, error)));
}

static bool drop_needless_starts(gt_captured *self, gt_error *error)
{
    const gt_iteration *request = &self->items[0];
    gt_captured_buffer **buffers = NULL;
    size_t count = 0;
    for (gt_captured_buffer *one = request->buffers; one < request->buffers + request->buffer_count;
         one++) {
        if (one->needs_start && one->upload == NULL && one->is_written && !one->is_read_first)
            *GT_PUSH(self->arena, buffers, count) = one;
    }
    return drop_starts(self, buffers, count, &(int){MOST_REPLAYS}, error);
}

static bool add_batch(gt_captured *self, gt_error *error)
{
    if (self->spec->batch_dimension < 0 && self->spec->other_size == NULL)
        return true;
    if (!gt_capture_find_scaling(self, error)) {
        self->batch_note = gt_arena_format(self->arena, "There is no batch: %s.", error->message);
        return true;
    }
    self->batching = GT_BATCH_STACKED;
    if (replay(self, TRIED_BATCH, error))
        return true;
    self->batching = GT_BATCH_REPEATED;
    self->batch_note = "Items that share a launch don't get the program's results. So a batch "
                       "shares its copies, and each item has its own launches.";
    if (error->kind == GT_ERROR_WRONG && replay(self, TRIED_BATCH, error))
        return true;
    self->batching = GT_BATCH_NONE;
    self->batch_note = "There is no batch: its items didn't get the program's results.";
    return error->kind == GT_ERROR_WRONG;
}

static bool find_device(gt_captured *self, gt_error *error)
{
    const gt_machine *machine = &self->machine;
    if (!gt_machine_survey(self->arena, &self->machine, error))
        return false;
    const gt_work *launch = self->items[0].works;
    while (launch->head->kind != GT_LOGGED_LAUNCH)
        launch++;
    const char *name = gt_recorded_text(self->log, launch->head->device);
    name = gt_text_clean(self->arena, name, strlen(name));
    for (size_t i = machine->device_count; i-- > 0;) {
        const gt_device_info *device = &machine->devices[i];
        if (device->engine == self->engine && strstr(name, device->name) != NULL &&
            (self->device == NULL || strlen(device->name) >= strlen(self->device->name)))
            self->device = device;
    }
    return self->device != NULL ||
           GT_FAIL(error, GT_ERROR_MISSING,
                   "its device, %s, is not among those of 'gputune devices'", name);
}

static bool make(gt_captured *self, gt_error *error)
{
    if (self->log->work_count == 0)
        return GT_CANT_CAPTURE(error, "it launched no kernel%s%s. 'gputune watch' may say why",
                               self->log->end != NULL ? " before the recording ended, since " : "",
                               self->log->end != NULL ? self->log->end : "");
    if (!gt_capture_choose(self, error) || !gt_capture_check_pointers(self, error) ||
        !gt_capture_write_code(self, error) || !find_device(self, error) ||
        !gt_capture_read_signatures(self, error))
        return false;
    gt_capture_name_buffers(self);
    gt_capture_open_local_sizes(self);
    return gt_capture_spell_steps(self, error) && gt_capture_write_sizes(self, error) &&
           verify(self, error) && drop_needless_starts(self, error) && add_batch(self, error) &&
           gt_capture_write_workload(self, error);
}

bool gt_capture_make(gt_arena *arena, const gt_capture_spec *spec, gt_capture *capture,
                     gt_error *error)
{
    gt_recorded log;
    gt_captured self = {arena, spec, .log = &log};
    const bool ok = gt_recorded_init(&log, arena, spec->recorded, error) && make(&self, error);
    if (ok)
        *capture = (gt_capture){gt_capture_summary(&self), self.notes, self.item_count,
                                self.batching != GT_BATCH_NONE};
    gt_recorded_release(&log);
    return ok;
}
