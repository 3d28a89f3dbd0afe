#include "tune/checkup.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "advisors/advisor.h"
#include "base/clock.h"
#include "base/interrupt.h"
#include "base/scratch.h"
#include "host/caches.h"
#include "host/watch.h"
#include "trials/survey.h"
#include "worker/worker.h"

static const int64_t link_window_ns = 50 * GT_MS;
static const int64_t copy_window_ns = 150 * GT_MS;
/* More than a core's caches hold. */
static const size_t most_copy_bytes = 128 << 20;

typedef struct visit {
    gt_arena *arena;
    gt_checkup *checkup;
    gt_evidence evidence;
    gt_scratch scratch;
    int64_t deadline_ns;
} visit;

static void log_trial(visit *self, const gt_trial *trial)
{
    gt_trial *kept = GT_NEW(self->arena, gt_trial, 1);
    *kept = *trial;
    *GT_PUSH(self->arena, self->evidence.trials.items, self->evidence.trials.count) = kept;
}

static double best_copy_rate(char *block, size_t half_bytes)
{
    double best = 0;
    const int64_t end_ns = gt_clock_ns() + copy_window_ns;
    for (int64_t start_ns; (start_ns = gt_clock_ns()) < end_ns;) {
        memcpy(block + half_bytes, block, half_bytes);
        __asm__ volatile("" : : "r"(block) : "memory"); /* or the copy may be optimized away */
        best = fmax(best, (double)half_bytes * GT_SECOND / (double)(gt_clock_ns() - start_ns));
    }
    return best;
}

/* It is watched too, so that a machine with no device has its load measured. */
static void measure_host(visit *self)
{
    const gt_machine *machine = &self->checkup->machine;
    const size_t bytes = (size_t)fmin((double)most_copy_bytes, (double)machine->memory_bytes / 8);
    gt_error ignored;
    char *block = gt_bulk_new(2 * bytes, &ignored);
    if (block == NULL)
        return;
    memset(block, 1, 2 * bytes);
    gt_trial trial = {.request.kind = GT_TRIAL_HOST};
    const gt_watch *watch = gt_watch_begin(self->arena, "", machine->inherited_cpus, gt_clock_ns());
    const int64_t cpu_ns = gt_process_cpu_ns();
    self->checkup->host_copy = best_copy_rate(block, bytes);
    gt_watch_end(watch, gt_process_cpu_ns() - cpu_ns, gt_clock_ns(), self->arena,
                 &trial.result.observed);
    free(block);
    log_trial(self, &trial);
}

static gt_result unless_late(gt_result result)
{
    return result.status == GT_STATUS_TIMED_OUT ? (gt_result){.status = GT_STATUS_NOT_MEASURED}
                                                : result;
}

/* A card that both engines list is watched once. */
static bool is_first_of_its_card(const gt_machine *machine, const gt_device_info *device)
{
    for (const gt_device_info *other = machine->devices; other < device; other++) {
        if (device->pci[0] != '\0' && strcmp(other->pci, device->pci) == 0)
            return false;
    }
    return true;
}

static void measure_link(visit *self, gt_worker *worker, const gt_device_info *device,
                         gt_result *result)
{
    gt_trial trial = {
        .request = {.kind = GT_TRIAL_LINK,
                    .window_ns = link_window_ns,
                    .watched = is_first_of_its_card(&self->checkup->machine, device)}};
    gt_setting_put(&trial.request.setting, gt_knobs[GT_KNOB_DEVICE].name,
                   gt_string(device->pci[0] != '\0' ? device->pci : device->label));
    trial.result = unless_late(gt_worker_run(worker, self->arena, &trial.request,
                                             gt_patience_until(self->deadline_ns), NULL)
                                   .result);
    *result = trial.result;
    log_trial(self, &trial);
}

static bool measure_device(visit *self, size_t index, gt_error *error)
{
    const gt_machine *machine = &self->checkup->machine;
    const gt_device_info *device = &machine->devices[index];
    gt_device_checkup *found = &self->checkup->devices[index];
    found->start.status = found->link.status = GT_STATUS_NOT_MEASURED;
    if (gt_clock_ns() >= self->deadline_ns || gt_interrupted())
        return true;
    gt_worker_spec spec = {.digest = "",
                           .baseline = &(gt_setting){0},
                           .device = device,
                           .baseline_device = device,
                           .binding = {machine->inherited_cpus, "", machine->inherited_count}};
    spec.environment =
        gt_caches_in(self->arena, gt_arena_format(self->arena, "%s/%zu", self->scratch.path, index),
                     &spec.environment_count);
    gt_worker worker;
    if (!gt_worker_start(&worker, &spec, error))
        return false;
    gt_worker_ask_opening(&worker, &spec);
    gt_answer answer = gt_worker_take_opening(&worker, self->arena, self->deadline_ns);
    if (worker.started)
        answer = gt_worker_run(&worker, self->arena, &(gt_request){.kind = GT_TRIAL_START},
                               gt_patience_until(self->deadline_ns), NULL);
    found->start = unless_late(answer.result);
    if (worker.started)
        measure_link(self, &worker, device, &found->link);
    gt_worker_stop(&worker, 0);
    return true;
}

/* Every card has its turn before any has a second, through the other engine. */
static bool measure_devices(visit *self, gt_error *error)
{
    const gt_machine *machine = &self->checkup->machine;
    self->checkup->devices = GT_NEW(self->arena, gt_device_checkup, machine->device_count);
    if (machine->device_count == 0)
        return true;
    if (!gt_scratch_init(&self->scratch, self->arena, error))
        return false;
    bool ok = true;
    for (int pass = 0; pass < 2; pass++) {
        for (size_t i = 0; ok && i < machine->device_count; i++) {
            if (is_first_of_its_card(machine, &machine->devices[i]) == (pass == 0))
                ok = measure_device(self, i, error);
        }
    }
    gt_scratch_release(&self->scratch);
    return ok;
}

bool gt_checkup_run(gt_arena *arena, int64_t budget_ns, gt_checkup *checkup, gt_error *error)
{
    *checkup = (gt_checkup){0};
    visit self = {arena, checkup, .evidence.machine = &checkup->machine,
                  .deadline_ns = gt_clock_ns() + budget_ns};
    if (!gt_machine_survey(arena, &checkup->machine, error))
        return false;
    self.deadline_ns += checkup->machine.lost_ns;
    measure_host(&self);
    if (!measure_devices(&self, error))
        return false;
    gt_advisor advisor = {
        .arena = arena, .evidence = &self.evidence, .no_trials = "There is no workload to try."};
    (void)gt_advise(&advisor);
    checkup->advice = advisor.advice;
    return !gt_interrupted() || GT_FAIL(error, GT_ERROR_INTERRUPTED, "interrupted");
}
