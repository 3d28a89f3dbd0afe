/* Keeps a worker for each device and binding in use. Several are alive; one at a time is timed. */
#include <inttypes.h>
#include <math.h>
#include <stddef.h>
#include <string.h>

#include "base/clock.h"
#include "base/text.h"
#include "trials/session.h"

#define NEW_PROCESS "new"

static const int64_t closing_ns = 2 * GT_SECOND;
static const int64_t idle_answer_ns = 50 * GT_MS;

/* The worker with that key, or else a free place, or else the one unused for longest. */
static gt_pooled_worker *find_worker(gt_session *session, const char *key)
{
    gt_pooled_worker *spare = &session->workers[0];
    for (size_t i = 0; i < GT_WORKERS_KEPT; i++) {
        gt_pooled_worker *pooled = &session->workers[i];
        if (pooled->worker.started && gt_text_equal(pooled->key, key))
            return pooled;
        if (spare->worker.started &&
            (!pooled->worker.started || pooled->last_trial < spare->last_trial))
            spare = pooled;
    }
    return spare;
}

static gt_pooled_worker *claim_worker(gt_session *session, const char *key)
{
    gt_pooled_worker *pooled = find_worker(session, key);
    pooled->last_trial = session->trials.count;
    if (!gt_text_equal(pooled->key, key)) {
        gt_worker_stop(&pooled->worker, 0);
        pooled->key = gt_arena_copy(session->arena, key);
    }
    return pooled;
}

const char *gt_pool_folder(gt_session *session, gt_error *error)
{
    if (session->scratch.path == NULL && !gt_scratch_init(&session->scratch, session->arena, error))
        return NULL;
    return session->scratch.path;
}

static bool describe_worker(gt_session *session, gt_arena *arena, const gt_request *request,
                            gt_worker_spec *spec, gt_error *error)
{
    const gt_sweep *sweep = &session->sweep;
    if (gt_pool_folder(session, error) == NULL)
        return false;
    *spec = (gt_worker_spec){
        .workload_path = session->workload->path,
        .folder = session->scratch.path,
        .digest = session->digest,
        .baseline = &sweep->reference,
        .device = gt_sweep_device(sweep, &request->setting),
        .baseline_device = gt_sweep_device(sweep, &sweep->baseline),
        .environment = request->environment,
        .environment_count = request->environment_count,
    };
    const gt_placement placement = {gt_setting_word(&request->setting, GT_KNOB_AFFINITY),
                                    spec->device->pci, 0, 1};
    return gt_host_resolve(session->host, arena, &placement, &spec->binding, error);
}

/* A driver's past can outlast a trial: late in a run, NVIDIA's has had a second thread spinning,
 * and the baseline of many small launches ran a third slower than in a new process. So settings
 * with several threads are kept from those with one, and the search from the figures of the
 * baseline. */
static const char *company(const gt_session *session, const gt_request *request,
                           const gt_worker_spec *spec)
{
    if (spec->device->type == GT_DEVICE_CPU)
        return "any";
    if (gt_setting_count(&request->setting, GT_KNOB_HOST_THREADS) > 1)
        return "threads";
    const bool near_baseline =
        gt_setting_equal(&request->setting, &session->sweep.baseline) ||
        (request->phase == GT_PHASE_ADVISE && request->kind == GT_TRIAL_THROUGHPUT);
    return near_baseline ? "baseline" : "search";
}

static const char *start_key(gt_arena *arena, const gt_request *start)
{
    return gt_arena_format(arena, "start %d %s", start->start,
                           gt_setting_text(arena, &start->setting));
}

static const char *worker_key(gt_arena *arena, const gt_session *session, const gt_request *request,
                              const gt_worker_spec *spec)
{
    if (request->kind == GT_TRIAL_START)
        return start_key(arena, request);
    if (request->new_process)
        return gt_arena_format(arena, NEW_PROCESS " %" PRIu32 " %s", request->round,
                               gt_setting_text(arena, &request->setting));
    gt_text key = {.arena = arena};
    gt_text_format(&key, "%s ", company(session, request, spec));
    gt_text_format(&key, "%td %s %s", spec->device - session->machine.devices, spec->binding.cpus,
                   spec->binding.nodes);
    for (size_t i = 0; i < spec->environment_count; i++)
        gt_text_format(&key, "\n%s=%s", spec->environment[i].name, spec->environment[i].value);
    return gt_text_string(&key);
}

static bool start_opening(gt_session *session, gt_pooled_worker *pooled, const gt_worker_spec *spec,
                          gt_error *error)
{
    pooled->device = spec->device;
    pooled->process = ++session->processes;
    pooled->opening = gt_worker_start(&pooled->worker, spec, error);
    if (pooled->opening)
        gt_worker_ask_opening(&pooled->worker, spec);
    return pooled->opening;
}

static gt_answer take_opening(gt_session *session, gt_pooled_worker *pooled, int64_t deadline_ns)
{
    pooled->opening = false;
    const gt_answer answer = gt_worker_take_opening(&pooled->worker, session->arena, deadline_ns);
    gt_listers_stop(&session->listers);
    return answer;
}

/* Starts the worker unless it is running. The answer is that of its opening. */
static bool open_worker(gt_session *session, gt_pooled_worker *pooled, const gt_worker_spec *spec,
                        gt_patience patience, gt_answer *answer, gt_error *error)
{
    *answer = (gt_answer){0};
    if (!pooled->worker.started && !start_opening(session, pooled, spec, error))
        return false;
    const int64_t opening_ns = gt_min_ns(patience.build_ns, GT_LONGEST_OPENING_NS);
    const int64_t start_ns = gt_clock_ns();
    if (pooled->opening)
        *answer =
            take_opening(session, pooled, gt_min_ns(start_ns + opening_ns, session->cutoff_ns));
    if (session->opening_ns == 0)
        session->opening_ns = gt_clock_ns() - start_ns;
    return true;
}

/* A GPU in exclusive mode takes one process at a time, and a small one has room for few. So if
 * it refused a worker, ours that hold it are stopped. Returns whether there were any. */
static bool give_way(gt_session *session, const gt_device_info *device, const gt_answer *opening)
{
    const gt_status status = opening->result.status;
    if (status != GT_STATUS_FAILED && status != GT_STATUS_UNSUPPORTED)
        return false;
    bool any = false;
    for (gt_pooled_worker *idle = session->workers; idle < session->workers + GT_WORKERS_KEPT;
         idle++) {
        if (idle->worker.started && idle->device == device && device->type != GT_DEVICE_CPU) {
            gt_worker_stop(&idle->worker, 0);
            any = true;
        }
    }
    return any;
}

/* The driver may name processes as another PID namespace does, so ours are told apart by number. */
static void discount_idle_workers(const gt_session *session, const gt_pooled_worker *busy,
                                  gt_figure *others)
{
    for (const gt_pooled_worker *pooled = session->workers;
         pooled < session->workers + GT_WORKERS_KEPT; pooled++)
        others->value -= pooled != busy && pooled->worker.started &&
                         gt_text_equal(pooled->worker.pci, busy->worker.pci);
    if (others->value < 0) /* it doesn't list them all */
        *others = (gt_figure){0};
}

/* An idle worker keeps its inputs and spare memory: at most what its largest trial took. */
static void make_room(gt_session *session, gt_pooled_worker *busy, double share)
{
    busy->memory_share = fmax(share, busy->worker.started ? busy->memory_share : 0);
    double held = busy->memory_share;
    for (gt_pooled_worker *idle = session->workers; idle < session->workers + GT_WORKERS_KEPT;
         idle++) {
        if (idle == busy || !idle->worker.started)
            continue;
        if (held + idle->memory_share > 1)
            gt_worker_stop(&idle->worker, 0);
        else
            held += idle->memory_share;
    }
}

static bool run_in_worker(gt_session *session, const gt_worker_spec *spec, const char *key,
                          const gt_request *request, gt_patience patience, gt_histogram *latencies,
                          gt_answer *answer, gt_error *error)
{
    gt_pooled_worker *pooled = claim_worker(session, key);
    pooled->ahead = false;
    make_room(session, pooled, gt_sweep_memory_share(&session->sweep, request, NULL));
    if (!open_worker(session, pooled, spec, patience, answer, error) ||
        (give_way(session, spec->device, answer) &&
         !open_worker(session, pooled, spec, patience, answer, error)))
        return false;
    if (answer->result.status != GT_STATUS_OK)
        return true;
    session->last_process = pooled->process;
    *answer = gt_worker_run(&pooled->worker, session->arena, request, patience, latencies);
    discount_idle_workers(session, pooled, &answer->result.observed.other_processes);
    /* A driver may write its cache as it closes, which only a slow build makes worth a wait. */
    if (request->kind == GT_TRIAL_START)
        gt_worker_stop(&pooled->worker,
                       gt_min_ns(gt_clock_ns() + gt_startup_compile_ns(&answer->result.startup),
                                 session->cutoff_ns));
    return true;
}

bool gt_pool_run(gt_session *session, const gt_request *request, gt_patience patience,
                 gt_histogram *latencies, gt_answer *answer, gt_error *error)
{
    gt_arena arena = {0};
    gt_worker_spec spec;
    bool ok = describe_worker(session, &arena, request, &spec, error);
    if (ok) {
        ok = run_in_worker(session, &spec, worker_key(&arena, session, request, &spec), request,
                           patience, latencies, answer, error);
    } else if (error->kind == GT_ERROR_UNSUPPORTED) {
        *answer = (gt_answer){gt_result_from_error(session->arena, error), error->kind, {0}};
        ok = true;
    }
    gt_arena_release(&arena);
    return ok;
}

gt_pooled_worker *gt_pool_start_ahead(gt_session *session, const gt_request *request)
{
    gt_arena arena = {0};
    gt_worker_spec spec;
    gt_error ignored;
    gt_pooled_worker *pooled = NULL;
    if (describe_worker(session, &arena, request, &spec, &ignored))
        pooled = claim_worker(session, worker_key(&arena, session, request, &spec));
    const bool started = pooled != NULL && !pooled->worker.started &&
                         start_opening(session, pooled, &spec, &ignored);
    gt_arena_release(&arena);
    if (!started)
        return NULL;
    pooled->memory_share = 0;
    pooled->ahead = true;
    return pooled;
}

gt_pooled_worker *gt_pool_start_building(gt_session *session, const gt_request *request)
{
    gt_pooled_worker *pooled = gt_pool_start_ahead(session, request);
    if (pooled != NULL)
        gt_worker_ask_build(&pooled->worker, &request->setting);
    return pooled;
}

bool gt_pool_await_opening(gt_session *session, gt_pooled_worker *pooled, int64_t deadline_ns)
{
    return gt_worker_has_answer(&pooled->worker, deadline_ns) &&
           take_opening(session, pooled, gt_clock_ns() + idle_answer_ns).result.status ==
               GT_STATUS_OK;
}

static bool is_of_a_round(const gt_pooled_worker *pooled)
{
    return pooled->worker.started && strncmp(pooled->key, NEW_PROCESS, strlen(NEW_PROCESS)) == 0;
}

/* One that fails here is started again, and reported, by its trial. */
void gt_pool_open_together(gt_session *session, const gt_request *requests, size_t count)
{
    const int64_t start_ns = gt_clock_ns();
    const int64_t deadline_ns = gt_min_ns(start_ns + GT_LONGEST_OPENING_NS, session->cutoff_ns);
    const uint32_t earlier = session->processes;
    gt_pooled_worker *const end = session->workers + GT_WORKERS_KEPT;
    for (gt_pooled_worker *old = session->workers; old < end; old++) {
        if (is_of_a_round(old))
            gt_worker_dismiss(&old->worker);
    }
    for (size_t i = 0; i < count; i++)
        (void)gt_pool_start_building(session, &requests[i]);
    for (gt_pooled_worker *pooled = session->workers; pooled < end; pooled++) {
        if (is_of_a_round(pooled) && pooled->process <= earlier)
            gt_worker_stop(&pooled->worker, 0);
    }
    for (gt_pooled_worker *pooled = session->workers; pooled < end; pooled++) {
        if (is_of_a_round(pooled) && gt_pool_await_opening(session, pooled, deadline_ns))
            gt_worker_stop_if_busy(&pooled->worker, session->arena, deadline_ns);
    }
    session->opening_ns = (gt_clock_ns() - start_ns) / (int64_t)count;
}

bool gt_pool_has_begun(gt_session *session, const gt_request *start)
{
    const char *key = start_key(session->arena, start);
    const gt_pooled_worker *pooled = find_worker(session, key);
    return pooled->worker.started && gt_text_equal(pooled->key, key);
}

void gt_pool_stop_unready(gt_session *session)
{
    for (gt_pooled_worker *pooled = session->workers; pooled < session->workers + GT_WORKERS_KEPT;
         pooled++) {
        if (pooled->ahead && pooled->worker.started && pooled->opening)
            (void)take_opening(session, pooled, gt_clock_ns());
        if (pooled->ahead && pooled->worker.started)
            gt_worker_stop_if_busy(&pooled->worker, session->arena, gt_clock_ns() + idle_answer_ns);
    }
}

void gt_pool_release(gt_session *session)
{
    const int64_t deadline_ns = gt_min_ns(gt_clock_ns() + closing_ns, session->cutoff_ns);
    for (size_t i = 0; i < GT_WORKERS_KEPT; i++)
        gt_worker_dismiss(&session->workers[i].worker);
    for (size_t i = 0; i < GT_WORKERS_KEPT; i++)
        gt_worker_stop(&session->workers[i].worker, deadline_ns);
    gt_listers_stop(&session->listers);
    gt_scratch_release(&session->scratch);
}
