#include "trials/sampler.h"

#include <math.h>

#include "decide/constants.h"
#include "trials/energy.h"

/* A pipeline's time alone is split into windows, each set up afresh, to give an interval. */
enum {
    WINDOWS_ALONE = 5
};

gt_series *gt_session_series(gt_session *session, const gt_setting *setting)
{
    gt_series *series = gt_store_find(&session->store, setting);
    if (series != NULL)
        return series;
    gt_setting *kept = GT_NEW(session->arena, gt_setting, 1);
    *kept = *setting;
    return gt_store_series(&session->store, kept);
}

double gt_session_requests_ns(const gt_session *session, const gt_setting *setting)
{
    const gt_device_record *device = gt_session_device(session, setting);
    if (device == NULL || device->best_throughput == 0)
        return 0;
    const double items = (double)gt_setting_count(setting, GT_KNOB_BATCH) *
                         (2 * (double)gt_setting_count(setting, GT_KNOB_IN_FLIGHT) + 1);
    return fmin(items / device->best_throughput * GT_SECOND, 1e15);
}

/* A pipeline warms up and drains round each window, which takes a few requests' time. Its first
 * trial's own cost may hold a build. */
static int64_t cost_by(const gt_session *session, const gt_trial *trial, int64_t window_ns)
{
    if (trial->result.requests == 0)
        return trial->cost_ns;
    const int64_t had_ns =
        gt_max_ns(trial->request.window_ns, gt_energy_window_ns(session, &trial->request));
    const double loaded_windows = (double)trial->result.loaded_ns / (double)gt_max_ns(had_ns, 1);
    return (int64_t)(fmax(1.5, 0.75 + loaded_windows) * (double)window_ns) +
           4 * (int64_t)gt_trial_request_ns(trial);
}

int64_t gt_session_cost_ns(const gt_session *session, const gt_request *request,
                           const gt_series *series)
{
    const int64_t window_ns = gt_max_ns(request->window_ns, gt_energy_window_ns(session, request));
    int64_t likely_ns = GT_FOREVER;
    int64_t seen_ns = GT_FOREVER;
    for (size_t i = 0; i < series->count; i++) {
        const gt_trial *trial = series->samples[i].trial;
        if (trial->result.status != GT_STATUS_OK)
            continue;
        likely_ns = gt_min_ns(likely_ns, cost_by(session, trial, window_ns));
        if (i > 0 && trial->request.window_ns == request->window_ns && !trial->result.rough)
            seen_ns = gt_min_ns(seen_ns, trial->cost_ns);
    }
    const int64_t opening_ns = request->new_process ? session->opening_ns : 0;
    if (likely_ns < GT_FOREVER && gt_servers_must_start(&session->servers, series->setting))
        return session->servers.start_ns + 2 * likely_ns; /* with its warm-up */
    if (likely_ns < GT_FOREVER)
        return opening_ns + (seen_ns < GT_FOREVER ? seen_ns : likely_ns);
    if (gt_session_device(session, series->setting) != NULL)
        return opening_ns + 2 * window_ns +
               (int64_t)gt_session_requests_ns(session, series->setting);
    const gt_series *baseline = gt_store_find(&session->store, &session->sweep.baseline);
    return baseline != NULL && baseline != series
               ? 2 * gt_session_cost_ns(session, request, baseline) /* with its warm-up */
               : 0;
}

static int64_t cost_ns(gt_race_sampler *sampler, const gt_series *series)
{
    const gt_session_sampler *self = (gt_session_sampler *)sampler;
    return gt_session_cost_ns(self->session, &self->request, series);
}

static gt_request request_for(const gt_session_sampler *self, const gt_series *series,
                              uint32_t round)
{
    gt_request request = self->request;
    request.setting = *series->setting;
    request.round = round;
    return request;
}

static bool take(gt_race_sampler *sampler, gt_series *series, uint32_t round, gt_error *error)
{
    gt_session_sampler *self = (gt_session_sampler *)sampler;
    const gt_request request = request_for(self, series, round);
    if (request.phase == GT_PHASE_BASELINE)
        self->request.phase = GT_PHASE_CONFIRM;
    return gt_session_measure(self->session, &request, error) != NULL;
}

static void open_processes(gt_race_sampler *sampler, gt_series *const *entrants, size_t count,
                           uint32_t round)
{
    const gt_session_sampler *self = (gt_session_sampler *)sampler;
    gt_arena arena = {0};
    gt_request *requests = GT_NEW(&arena, gt_request, count);
    for (size_t i = 0; i < count; i++)
        requests[i] = request_for(self, entrants[i], round);
    gt_pool_open_together(self->session, requests, count);
    gt_arena_release(&arena);
}

gt_race gt_session_race(gt_session *session, const gt_request *request)
{
    const bool workers = request->new_process && session->workload->engine != GT_ENGINE_COMMAND;
    gt_session_sampler *own = GT_NEW(session->arena, gt_session_sampler, 1);
    *own = (gt_session_sampler){
        {take, cost_ns, gt_clock_ns, workers ? open_processes : NULL}, session, *request};
    return (gt_race){.store = &session->store,
                     .sampler = &own->sampler,
                     .terms = {.goal = &session->workload->goal, .from_round = 1},
                     .most_rounds = GT_MOST_ROUNDS};
}

gt_race gt_session_race_alone(gt_session *session, const gt_setting *setting, int64_t time_ns,
                              size_t least_runs)
{
    const bool runs = session->workload->engine == GT_ENGINE_COMMAND;
    gt_race race = gt_session_race(
        session, &(gt_request){.phase = GT_PHASE_BASELINE, .window_ns = time_ns / WINDOWS_ALONE});
    *GT_PUSH(session->arena, race.entrants, race.count) = gt_session_series(session, setting);
    race.least_rounds = runs ? least_runs : WINDOWS_ALONE;
    race.deadline_ns = GT_FOREVER;
    race.aim_ns = runs ? gt_clock_ns() + time_ns : 0;
    race.least_samples = SIZE_MAX;
    return race;
}
