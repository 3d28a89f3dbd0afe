#include "tune/survey.h"

#include "base/clock.h"
#include "base/interrupt.h"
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
    if (host != NULL) {
        gt_host_describe(host, arena, machine);
        gt_host_free(host);
    }
    const int64_t deadline_ns = gt_clock_ns() + patience_ns;
    for (gt_engine engine = 0; host != NULL && engine < GT_ENGINE_COMMAND; engine++) {
        const gt_answer answer =
            gt_worker_take_devices(&workers[engine], arena, deadline_ns, machine);
        machine->absence[engine] = explain_absence(arena, engine, &answer);
    }
    for (gt_engine engine = 0; engine < GT_ENGINE_COMMAND; engine++)
        gt_worker_stop(&workers[engine], 0);
    gt_machine_order_devices(arena, machine);
    return host != NULL &&
           (!gt_interrupted() || GT_FAIL(error, GT_ERROR_INTERRUPTED, "interrupted"));
}
