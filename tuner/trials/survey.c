#include "trials/survey.h"

#include "base/clock.h"
#include "base/interrupt.h"
#include "host/caches.h"
#include "host/drivers.h"
#include "host/surroundings.h"
#include "worker/worker.h"

/* A server with many cards and no persistence daemon takes seconds to start them. */
static const int64_t patience_ns = 30 * GT_SECOND;

/* After this long, drivers are listed apart, in case one of them holds up the rest. */
static const int64_t patience_together_ns = 5 * GT_SECOND;

typedef struct survey {
    gt_arena *arena;
    gt_machine *machine;
    int64_t deadline_ns;
    bool troubled;
} survey;

static bool ask(gt_worker *worker, gt_engine engine, const char *library, gt_error *error)
{
    const gt_device_info driver = {.library = library};
    if (!gt_worker_start(worker, &(gt_worker_spec){.device = &driver}, error))
        return false;
    gt_worker_ask_devices(worker, engine);
    return true;
}

static bool is_loss(const gt_answer *answer)
{
    return answer->result.status != GT_STATUS_OK && answer->error_kind != GT_ERROR_MISSING &&
           !gt_interrupted();
}

/* Returns why the answer has no devices, or NULL. `library` is NULL if it isn't known. */
static const char *explain(survey *self, gt_engine engine, const char *library,
                           const gt_answer *answer)
{
    const gt_result *result = &answer->result;
    if (!is_loss(answer))
        return result->detail;
    const char *loss = gt_arena_format(
        self->arena, "%s%s %s while listing %s devices, and is left out: %s",
        library != NULL ? "the driver " : "a driver", library != NULL ? library : "",
        result->status == GT_STATUS_TIMED_OUT ? "hung" : "failed", gt_engine_name(engine),
        result->detail);
    *GT_PUSH(self->arena, self->machine->losses, self->machine->loss_count) =
        result->log != NULL ? gt_arena_format(self->arena, "%s\n%s", loss, result->log) : loss;
    self->troubled = true;
    return loss;
}

static bool list_apart(survey *self, const char **libraries, size_t count, gt_error *error)
{
    gt_machine *machine = self->machine;
    gt_worker *workers = GT_NEW(self->arena, gt_worker, count);
    const char **absence = &machine->absence[GT_ENGINE_OPENCL];
    const size_t before = machine->device_count;
    bool ok = true;
    self->troubled = true;
    for (size_t i = 0; ok && i < count; i++)
        ok = ask(&workers[i], GT_ENGINE_OPENCL, libraries[i], error);
    for (size_t i = 0; ok && i < count; i++) {
        const size_t first = machine->device_count;
        const gt_answer answer =
            gt_worker_take_devices(&workers[i], self->arena, self->deadline_ns, machine);
        const char *reason = explain(self, GT_ENGINE_OPENCL, libraries[i], &answer);
        *absence = *absence == NULL || is_loss(&answer) ? reason : *absence;
        for (size_t j = first; j < machine->device_count; j++)
            machine->devices[j].library = libraries[i];
    }
    for (size_t i = 0; i < count; i++)
        gt_worker_stop(&workers[i], 0);
    if (machine->device_count > before)
        *absence = NULL;
    return ok;
}

static bool take_devices(survey *self, gt_worker *worker, gt_engine engine, gt_error *error)
{
    size_t count = 0;
    const char **libraries =
        engine == GT_ENGINE_OPENCL ? gt_drivers_registered(self->arena, &count) : NULL;
    const int64_t deadline_ns =
        count > 1 ? gt_clock_ns() + patience_together_ns : self->deadline_ns;
    const gt_answer answer =
        gt_worker_take_devices(worker, self->arena, deadline_ns, self->machine);
    if (count > 1 && is_loss(&answer))
        return list_apart(self, libraries, count, error);
    self->machine->absence[engine] =
        explain(self, engine, count == 1 ? libraries[0] : NULL, &answer);
    return true;
}

/* Someone whose driver is only unlisted mustn't be told just to install one. */
static void mention_unlisted(gt_arena *arena, gt_machine *machine)
{
    const char **absence = &machine->absence[GT_ENGINE_OPENCL];
    for (size_t i = 0; *absence != NULL && i < machine->unlisted_count; i++) {
        const gt_unlisted_driver *driver = &machine->unlisted[i];
        *absence = gt_arena_format(arena, "%s\nBut %s's driver is installed already, as %s. %s\n%s",
                                   *absence, driver->vendor, driver->library, driver->cause,
                                   driver->remedy);
    }
}

static void look_around(gt_arena *arena, const gt_host *host, gt_machine *machine)
{
    machine->scheduler = gt_scheduler_name();
    machine->on_battery = gt_is_on_battery("");
    for (size_t i = 0; i < machine->device_count; i++) {
        gt_device_info *device = &machine->devices[i];
        device->near_cpus = gt_host_cpus_near(host, arena, device->pci);
        gt_cache_inspect(arena, device);
    }
    gt_drivers_find_unlisted(arena, "", machine);
    mention_unlisted(arena, machine);
}

void gt_listers_stop(gt_listers *listers)
{
    for (gt_engine engine = 0; engine < GT_ENGINE_COMMAND; engine++)
        gt_worker_stop(&listers->of[engine], 0);
}

bool gt_machine_survey_keeping(gt_arena *arena, gt_machine *machine, gt_listers *listers,
                               gt_error *error)
{
    gt_worker *workers = listers->of;
    bool ok = true;
    for (gt_engine engine = 0; ok && engine < GT_ENGINE_COMMAND; engine++)
        ok = ask(&workers[engine], engine, NULL, error);
    *machine = (gt_machine){0};
    gt_host *host = ok ? gt_host_new(error) : NULL;
    if (host != NULL)
        gt_host_describe(host, arena, machine);
    const int64_t start_ns = gt_clock_ns();
    survey self = {arena, machine, start_ns + patience_ns, false};
    for (gt_engine engine = 0; host != NULL && ok && engine < GT_ENGINE_COMMAND; engine++)
        ok = take_devices(&self, &workers[engine], engine, error);
    machine->lost_ns = self.troubled ? gt_clock_ns() - start_ns : 0;
    gt_machine_order_devices(arena, machine);
    if (host == NULL)
        return false;
    look_around(arena, host, machine);
    gt_host_free(host);
    return ok && (!gt_interrupted() || GT_FAIL(error, GT_ERROR_INTERRUPTED, "interrupted"));
}

bool gt_machine_survey(gt_arena *arena, gt_machine *machine, gt_error *error)
{
    gt_listers listers = {0};
    const bool ok = gt_machine_survey_keeping(arena, machine, &listers, error);
    gt_listers_stop(&listers);
    return ok;
}
