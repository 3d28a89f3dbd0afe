/* Every trial passes through here: its deadline, its check against the link, and the log. */
#include <math.h>

#include "base/clock.h"
#include "base/interrupt.h"
#include "engines/command/command.h"
#include "host/caches.h"
#include "trials/energy.h"

static const int64_t link_window_ns = 25 * GT_MS;
/* Some drivers compile again when a kernel is launched at a new batch size. */
static const int64_t least_patience_ns = 2 * GT_SECOND;
/* Under a load, a trial may try several rates, each for longer than its window. */
static const int64_t loaded_windows = 40;

static gt_value parameter_set(gt_arena *arena, const gt_setting *setting)
{
    const gt_setting parameters = gt_setting_parameters(setting);
    return gt_string(gt_setting_text(arena, &parameters));
}

static bool is_proven(const gt_device_record *device, const gt_setting *setting)
{
    gt_arena arena = {0};
    const size_t place = gt_values_find(&device->proven, parameter_set(&arena, setting));
    gt_arena_release(&arena);
    return place < device->proven.count;
}

static bool has_other_devices(const gt_session *session)
{
    return session->sweep.space.axes[GT_KNOB_DEVICE].values.count > 1;
}

/* Kernels that have run to their end before aren't hanging, only slow, and so needn't be given the
 * whole timeout. */
static int64_t patience_for(const gt_session *session, const gt_request *request)
{
    const gt_device_record *device = gt_session_device(session, &request->setting);
    int64_t patience_ns = session->timeout_ns;
    if (request->kind == GT_TRIAL_START) /* it has worked before, and its length is the point */
        return gt_max_ns(patience_ns, GT_LONGEST_BUILD_NS);
    if (device != NULL && device->best_throughput == 0 && has_other_devices(session))
        patience_ns = gt_min_ns(patience_ns, session->build_timeout_ns); /* to leave them time */
    if (device != NULL && request->allowance_ns > 0 && is_proven(device, &request->setting))
        patience_ns = gt_min_ns(patience_ns, least_patience_ns + 2 * request->allowance_ns);
    return patience_ns;
}

/* A trial is only timed out if it had its whole timeout. */
static void explain_lateness(gt_session *session, int64_t patience_ns, gt_result *result)
{
    if (result->status != GT_STATUS_TIMED_OUT)
        return;
    if (gt_clock_ns() >= session->cutoff_ns || patience_ns < session->timeout_ns) {
        *result = (gt_result){.status = GT_STATUS_NOT_MEASURED,
                              .detail = "it took longer than the budget could spare"};
        return;
    }
    result->detail =
        gt_arena_format(session->arena, "it didn't end within the timeout of %s",
                        gt_format_quantity(session->arena, (double)patience_ns, GT_UNIT_TIME));
}

/* With no other device to turn to, nothing is gained by giving up on the baseline. */
static int64_t build_patience_for(const gt_session *session, const gt_request *request)
{
    const bool vital = request->phase == GT_PHASE_BASELINE && !has_other_devices(session);
    return gt_max_ns(session->build_timeout_ns,
                     vital || request->kind == GT_TRIAL_START ? GT_LONGEST_BUILD_NS : 0);
}

static void explain_late_start(gt_session *session, const char *what, int64_t patience_ns,
                               gt_result *result)
{
    if (result->status != GT_STATUS_TIMED_OUT)
        return;
    if (gt_clock_ns() >= session->cutoff_ns)
        *result =
            (gt_result){.status = GT_STATUS_NOT_MEASURED,
                        .detail = gt_arena_format(
                            session->arena, "%s took longer than the budget could spare", what)};
    else
        result->detail =
            gt_arena_format(session->arena, "%s didn't end within %s", what,
                            gt_format_quantity(session->arena, (double)patience_ns, GT_UNIT_TIME));
}

/* A setting that is declined, or too slow, says nothing against its device. */
static bool is_fault(gt_status status)
{
    return status != GT_STATUS_OK && status != GT_STATUS_UNSUPPORTED &&
           status != GT_STATUS_OVERLOADED;
}

/* A hang is too slow to wait for twice. */
static void count_setback(gt_session *session, const gt_request *request, const gt_answer *answer)
{
    const gt_status status = answer->result.status;
    const gt_worker_task during = answer->during;
    if (!is_fault(status))
        return;
    if (during.opening || during.reference ||
        (during.building && request->phase == GT_PHASE_BASELINE))
        gt_session_device(session, &request->setting)->setbacks +=
            status == GT_STATUS_TIMED_OUT ? GT_MOST_SETBACKS : 1;
}

static bool run_command(gt_session *session, const gt_request *request, int64_t patience_ns,
                        gt_result *result, gt_error *error)
{
    const gt_series *series = gt_store_find(&session->store, &request->setting);
    const gt_command_spec spec = {session->workload,
                                  session->host,
                                  &session->sweep.reference,
                                  gt_pool_folder(session, error),
                                  patience_ns,
                                  session->cutoff_ns,
                                  &session->servers,
                                  series != NULL && series->warm,
                                  &session->machine};
    if ((spec.folder == NULL && session->workload->command.output_count > 0) ||
        !gt_command_run(session->arena, &spec, request, result, error))
        return false;
    if (!gt_servers_gave(&session->servers, result))
        explain_lateness(session, patience_ns, result);
    return true;
}

/* One that is too short for the energy counters is run again. The last run gives the other figures.
 */
static bool run_commands(gt_session *session, const gt_request *request, int64_t patience_ns,
                         gt_result *result, gt_error *error)
{
    const int64_t least_ns = gt_energy_window_ns(session, request);
    gt_timed all = {0};
    do {
        if (!run_command(session, request, patience_ns, result, error))
            return false;
        all = (gt_timed){all.to_ns > 0 ? all.from_ns : result->timed.from_ns, result->timed.to_ns,
                         all.items + result->timed.items};
    } while (result->status == GT_STATUS_OK && all.to_ns - all.from_ns < least_ns);
    result->timed = all;
    return true;
}

static bool run_pipeline(gt_session *session, const gt_request *request, int64_t patience_ns,
                         gt_histogram *latencies, gt_result *result, gt_error *error)
{
    gt_request sent = *request;
    const int64_t least_ns = gt_energy_window_ns(session, request);
    sent.window_ns = gt_max_ns(sent.window_ns, least_ns);
    sent.give_up_below = least_ns > 0 ? 0 : sent.give_up_below;
    const int64_t windows = gt_load_is_given(&session->workload->load) ? loaded_windows : 2;
    const gt_patience patience = {patience_ns + windows * sent.window_ns,
                                  build_patience_for(session, request), session->cutoff_ns};
    gt_answer answer;
    if (!gt_pool_run(session, &sent, patience, latencies, &answer, error))
        return false;
    *result = answer.result;
    count_setback(session, request, &answer);
    if (answer.during.opening)
        explain_late_start(session, "opening the device",
                           gt_min_ns(patience.build_ns, GT_LONGEST_OPENING_NS), result);
    else if (answer.during.building)
        explain_late_start(session, "building", patience.build_ns, result);
    else
        explain_lateness(session, patience_ns, result);
    if (answer.error_kind == GT_ERROR_MISSING ||
        (answer.error_kind == GT_ERROR_INPUT && request->phase == GT_PHASE_BASELINE))
        return GT_FAIL(error, answer.error_kind, "%s", result->detail);
    return true;
}

static bool run(gt_session *session, const gt_request *request, gt_histogram *latencies,
                gt_result *result, gt_error *error)
{
    const int64_t patience_ns = patience_for(session, request);
    bool ok = true;
    if (!gt_energy_prepare(session, error))
        return false;
    if (gt_clock_ns() >= session->cutoff_ns)
        *result = (gt_result){.status = GT_STATUS_NOT_MEASURED, .detail = "the budget had run out"};
    else if (!gt_sweep_admits(&session->sweep, &request->setting, error) ||
             gt_sweep_memory_share(&session->sweep, request, error) > 1 ||
             !gt_energy_admits(session, request, error))
        *result = (gt_result){.status = GT_STATUS_UNSUPPORTED,
                              .detail = gt_arena_copy(session->arena, error->message)};
    else if (session->workload->engine == GT_ENGINE_COMMAND)
        ok = run_commands(session, request, patience_ns, result, error);
    else
        ok = run_pipeline(session, request, patience_ns, latencies, result, error);
    if (ok)
        gt_energy_put(session, request, result);
    return ok && (!gt_interrupted() || GT_FAIL(error, GT_ERROR_INTERRUPTED, "interrupted"));
}

bool gt_session_choose_caches(gt_session *session, gt_request *start, gt_error *error)
{
    if (start->start == GT_START_OWN_CACHE)
        return true;
    if (gt_pool_folder(session, error) == NULL)
        return false;
    const char *folder = gt_path_join(session->arena, session->scratch.path,
                                      start->start == GT_START_BINARIES ? "bare" : "caches");
    if (start->start != GT_START_FILLED_CACHE && !gt_pool_has_begun(session, start))
        gt_folder_remove(folder);
    start->environment = gt_caches_in(session->arena, folder, &start->environment_count);
    return true;
}

static bool run_start(gt_session *session, const gt_request *request, gt_result *result,
                      gt_error *error)
{
    gt_request start = *request;
    return gt_session_choose_caches(session, &start, error) &&
           run(session, &start, NULL, result, error);
}

bool gt_session_measure_link(gt_session *session, const gt_setting *setting, gt_phase phase,
                             gt_error *error)
{
    const gt_request request = {
        .kind = GT_TRIAL_LINK, .phase = phase, .setting = *setting, .window_ns = link_window_ns};
    gt_session_device(session, setting)->link_tried = true;
    return gt_session_measure(session, &request, error) != NULL;
}

/* In `zero_copy` a kernel may leave part of a buffer untouched, so only copies are counted. */
static double share_of_link(const gt_trial *trial, const gt_link *link)
{
    const gt_setting *setting = &trial->request.setting;
    const gt_traffic *traffic = &trial->result.traffic;
    const double rate =
        gt_result_full_rate(&trial->result) / (double)gt_setting_count(setting, GT_KNOB_BATCH);
    const bool up = gt_transfer_copies(gt_setting_transfer(setting));
    const bool down = gt_transfer_copies(gt_setting_transfer_out(setting));
    return fmax(up ? rate * (double)traffic->upload_bytes / link->up : 0,
                down && (up || traffic->upload_bytes == 0)
                    ? rate * (double)traffic->download_bytes / link->down
                    : 0);
}

/* The link may have been busy when it was measured, so it gets a second hearing. */
static bool hold_against_link(gt_session *session, gt_trial *trial, gt_error *error)
{
    const gt_request *request = &trial->request;
    const gt_device_record *device = gt_session_device(session, &request->setting);
    if (device == NULL || request->kind != GT_TRIAL_THROUGHPUT ||
        trial->result.status != GT_STATUS_OK ||
        gt_sweep_device(&session->sweep, &request->setting)->shares_host_memory)
        return true;
    if (!device->link_tried &&
        !gt_session_measure_link(session, &request->setting, request->phase, error))
        return false;
    if (device->link.up == 0 || share_of_link(trial, &device->link) <= 1.1)
        return true;
    if (!gt_session_measure_link(session, &request->setting, request->phase, error))
        return false;
    const double share = share_of_link(trial, &device->link);
    if (share > 1.1)
        trial->result = (gt_result){
            .status = GT_STATUS_FAILED,
            .detail = gt_arena_format(session->arena,
                                      "it seemed to copy %.1f times as fast as the link allows, so "
                                      "the measurement is at fault",
                                      share)};
    return true;
}

static void learn(gt_session *session, const gt_trial *trial)
{
    const gt_result *result = &trial->result;
    gt_device_record *device = gt_session_device(session, &trial->request.setting);
    if (device == NULL)
        return;
    device->spent_ns += trial->cost_ns;
    device->link = (gt_link){fmax(device->link.up, result->link.up),
                             fmax(device->link.down, result->link.down),
                             fmax(device->link.both, result->link.both)};
    if (trial->request.kind != GT_TRIAL_THROUGHPUT)
        return;
    device->failures += gt_status_is_failure(result->status) && is_fault(result->status);
    if (result->status != GT_STATUS_OK && result->status != GT_STATUS_OVERLOADED)
        return;
    const double latency_ns = gt_trial_request_ns(trial);
    if (device->best_throughput == 0 || latency_ns < device->least_latency_ns)
        device->least_latency_ns = latency_ns;
    device->best_throughput = fmax(device->best_throughput, gt_result_full_rate(result));
    if (!is_proven(device, &trial->request.setting))
        *GT_PUSH(session->arena, device->proven.items, device->proven.count) =
            parameter_set(session->arena, &trial->request.setting);
}

/* A pipeline warms up in each trial. A command may fill caches in its first run. */
void gt_session_record(gt_session *session, const gt_trial *trial, const gt_histogram *latencies)
{
    learn(session, trial);
    *GT_PUSH(session->arena, session->trials.items, session->trials.count) = trial;
    if (!gt_trial_is_sample(trial))
        return;
    gt_series *series = gt_store_series(&session->store, &trial->request.setting);
    const bool warm_up = session->workload->engine == GT_ENGINE_COMMAND && !series->warm &&
                         trial->result.status == GT_STATUS_OK;
    gt_store_add(&session->store, series,
                 (gt_sample){trial, trial->request.round, .warm_up = warm_up}, latencies);
}

const gt_trial *gt_session_measure(gt_session *session, const gt_request *request, gt_error *error)
{
    gt_histogram raced = {0};
    return gt_session_measure_latencies(session, request, request->round > 0 ? &raced : NULL,
                                        error);
}

const gt_trial *gt_session_measure_latencies(gt_session *session, const gt_request *request,
                                             gt_histogram *latencies, gt_error *error)
{
    gt_error ignored;
    const bool many = session->trial_file.count >= GT_TRIALS_IN_MEMORY;
    gt_trial *trial = gt_trial_file_add(&session->trial_file, session->arena,
                                        many ? gt_pool_folder(session, &ignored) : NULL);
    trial->request = *request;
    const int64_t start_ns = gt_clock_ns();
    if (request->kind == GT_TRIAL_START ? !run_start(session, request, &trial->result, error)
                                        : !run(session, request, latencies, &trial->result, error))
        return NULL;
    trial->cost_ns = gt_clock_ns() - start_ns;
    trial->process = session->last_process;
    if (!hold_against_link(session, trial, error))
        return NULL;
    gt_session_record(session, trial, latencies);
    if (session->on_trial != NULL)
        session->on_trial(session->context, trial);
    return trial;
}
