/* The order of a capture. Replays settle what the calls can't tell, such as whether items may share
 * a launch. */
#include <string.h>

#include "capture/steps.h"
#include "trials/session.h"

enum {
    TRIED_BATCH = 4, /* so that its places hold several items */
};

static bool add_hints(const gt_captured *self, gt_error *error)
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
    if (error->kind == GT_ERROR_WRONG && self->items[0].count > 1)
        gt_error_append(error, "\n--kernel NAME takes one kernel alone");
    return false;
}

/* Results that differ by less than the tolerance can't show a stale one. */
static bool verify(gt_captured *self, gt_error *error)
{
    if (gt_capture_replay(self, 1, error))
        return true;
    if (self->item_count == 1 || error->kind != GT_ERROR_WRONG ||
        strstr(error->message, "stale result would pass") == NULL)
        return add_hints(self, error);
    self->item_count = 1;
    return gt_capture_replay(self, 1, error);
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
    if (gt_capture_replay(self, TRIED_BATCH, error))
        return true;
    self->batching = GT_BATCH_REPEATED;
    self->batch_note = "Items that share a launch don't get the program's results. So a batch "
                       "shares its copies, and each item has its own launches.";
    if (error->kind == GT_ERROR_WRONG && gt_capture_spell_steps(self, error) &&
        gt_capture_replay(self, TRIED_BATCH, error))
        return true;
    self->batching = GT_BATCH_NONE;
    self->batch_note = "There is no batch: its items didn't get the program's results.";
    return error->kind == GT_ERROR_WRONG && gt_capture_spell_steps(self, error);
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
    return gt_capture_spell_steps(self, error) && verify(self, error) &&
           gt_capture_drop_needless(self, error) && gt_capture_write_sizes(self, error) &&
           add_batch(self, error) && gt_capture_write_workload(self, error);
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
