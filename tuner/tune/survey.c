#include "tune/survey.h"

#include "base/clock.h"
#include "base/interrupt.h"
#include "host/caches.h"
#include "host/drivers.h"
#include "host/surroundings.h"
#include "worker/worker.h"

/* A server with many cards and no persistence daemon takes seconds to start them. */
static const int64_t patience_ns = 30 * GT_SECOND;

static const char *explain_absence(gt_arena *arena, gt_engine engine, const gt_answer *answer)
{
    const gt_result *result = &answer->result;
    if (result->status == GT_STATUS_OK || answer->error_kind == GT_ERROR_MISSING)
        return result->detail;
    return gt_arena_format(arena, "a driver failed while listing %s devices: %s%s%s",
                           gt_engine_name(engine), result->detail, result->log ? "\n" : "",
                           result->log ? result->log : "");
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

bool gt_machine_survey(gt_arena *arena, gt_machine *machine, gt_error *error)
{
    gt_worker workers[GT_ENGINE_COMMAND] = {0};
    bool ok = true;
    for (gt_engine engine = 0; ok && engine < GT_ENGINE_COMMAND; engine++) {
        ok = gt_worker_start(&workers[engine], &(gt_worker_spec){0}, error);
        if (ok)
            gt_worker_ask_devices(&workers[engine], engine);
    }
    *machine = (gt_machine){0};
    gt_host *host = ok ? gt_host_new(error) : NULL;
    if (host != NULL)
        gt_host_describe(host, arena, machine);
    const int64_t deadline_ns = gt_clock_ns() + patience_ns;
    for (gt_engine engine = 0; host != NULL && engine < GT_ENGINE_COMMAND; engine++) {
        const gt_answer answer =
            gt_worker_take_devices(&workers[engine], arena, deadline_ns, machine);
        machine->absence[engine] = explain_absence(arena, engine, &answer);
    }
    for (gt_engine engine = 0; engine < GT_ENGINE_COMMAND; engine++)
        gt_worker_stop(&workers[engine], 0);
    gt_machine_order_devices(arena, machine);
    if (host == NULL)
        return false;
    look_around(arena, host, machine);
    gt_host_free(host);
    return !gt_interrupted() || GT_FAIL(error, GT_ERROR_INTERRUPTED, "interrupted");
}
