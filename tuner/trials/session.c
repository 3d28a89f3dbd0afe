#include "trials/session.h"

#include "base/clock.h"
#include "trials/survey.h"

bool gt_session_init(gt_session *session, gt_arena *arena, const char *path, gt_error *error)
{
    *session = (gt_session){.arena = arena, .start_ns = gt_clock_ns(), .cutoff_ns = GT_FOREVER};
    session->workload = gt_workload_load(arena, path, error);
    if (session->workload == NULL)
        return false;
    session->store = (gt_store){.arena = arena, .goal = &session->workload->goal};
    const bool command = session->workload->engine == GT_ENGINE_COMMAND;
    const int64_t timeout_ns = session->workload->timeout_ns;
    session->timeout_ns = timeout_ns > 0 ? timeout_ns : (command ? 600 : 60) * GT_SECOND;
    session->build_timeout_ns = gt_max_ns(timeout_ns, GT_LONGEST_BUILD_NS);
    session->digest = gt_workload_digest(arena, session->workload, error);
    return session->digest != NULL &&
           gt_versions_init(&session->versions, arena, session->workload, error);
}

bool gt_session_plan(gt_session *session, const gt_overrides *overrides, gt_error *error)
{
    gt_scratch_clear_abandoned();
    if (!gt_machine_survey_keeping(session->arena, &session->machine, &session->listers, error) ||
        (session->host = gt_host_new(error)) == NULL)
        return false;
    if (session->workload->engine == GT_ENGINE_COMMAND) /* it must find the driver as ever */
        gt_listers_stop(&session->listers);
    session->start_ns += session->machine.lost_ns;
    session->devices = GT_NEW(session->arena, gt_device_record, session->machine.device_count);
    session->servers = (gt_servers){session->arena, session->workload, session->host,
                                    .memory_bytes = (double)session->machine.memory_bytes};
    if (!gt_sweep_init(&session->sweep, session->arena, session->workload, &session->machine,
                       session->host, overrides, error))
        return false;
    gt_store_series(&session->store, &session->sweep.baseline)->in_use = true;
    return true;
}

void gt_session_release(gt_session *session)
{
    gt_servers_release(&session->servers);
    gt_energy_meter_stop(&session->meter);
    gt_pool_release(session);
    gt_trial_file_release(&session->trial_file);
    if (session->host != NULL)
        gt_host_free(session->host);
    session->host = NULL;
}

bool gt_session_require_device(const gt_session *session, gt_error *error)
{
    const gt_engine engine = session->workload->engine;
    if (engine == GT_ENGINE_COMMAND || gt_machine_device(&session->machine, engine, NULL) != NULL)
        return true;
    const char *absence = session->machine.absence[engine];
    return GT_FAIL(error, GT_ERROR_MISSING, "%s", absence != NULL ? absence : "there is no device");
}

gt_device_record *gt_session_device(const gt_session *session, const gt_setting *setting)
{
    const gt_device_info *device = gt_sweep_device(&session->sweep, setting);
    return device != NULL ? &session->devices[device - session->machine.devices] : NULL;
}
