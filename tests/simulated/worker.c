/* Workers that are no processes. One's `channel` is its place in a table of what they are at. */
#include "worker/worker.h"

#include <err.h>

#include "base/clock.h"
#include "simulated.h"

enum {
    MOST_WORKERS = 64
};

typedef struct state {
    bool taken;
    bool holds_gpu;
    bool refused;
    bool numbered;
    bool empty_cache;
    simulated_process process;
    int64_t open_ns; /* the moments at which it is open, and has built what it was asked to */
    int64_t built_ns;
} state;

static state states[MOST_WORKERS];

static gt_device_info describe(const char *name, gt_device_type type)
{
    const bool cpu = type == GT_DEVICE_CPU;
    return (gt_device_info){.engine = GT_ENGINE_OPENCL,
                            .type = type,
                            .name = name,
                            .platform = "Simulated",
                            .driver = "1",
                            .pci = cpu ? "" : "ffff:ff:00.0",
                            .uuid = "",
                            .label = "",
                            .compute_units = 16,
                            .memory_bytes = UINT64_C(16) << 30,
                            .largest_buffer_bytes = UINT64_C(4) << 30,
                            .shares_host_memory = cpu,
                            .transfers = {true, true, true, true, true}};
}

/* Spends that long, unless the deadline comes first, which costs the worker. */
static bool spend(gt_worker *worker, int64_t cost_ns, int64_t deadline_ns, gt_answer *answer)
{
    const int64_t left_ns = deadline_ns - gt_clock_ns();
    gt_sleep_ns(gt_min_ns(cost_ns, left_ns));
    if (cost_ns <= left_ns)
        return true;
    answer->result = (gt_result){.status = GT_STATUS_TIMED_OUT, .detail = "it didn't answer"};
    gt_worker_stop(worker, 0);
    return false;
}

bool gt_worker_start(gt_worker *worker, const gt_worker_spec *spec, gt_error *error)
{
    (void)error;
    int place = 0;
    while (states[place].taken)
        if (++place == MOST_WORKERS)
            errx(2, "workers are started and never stopped");
    states[place] = (state){.taken = true, .empty_cache = spec->environment_count > 0};
    *worker = (gt_worker){.started = true, .channel = place};
    return true;
}

void gt_worker_dismiss(gt_worker *worker)
{
    (void)worker;
}

void gt_worker_stop(gt_worker *worker, int64_t deadline_ns)
{
    (void)deadline_ns;
    if (worker->started)
        states[worker->channel] = (state){0};
    *worker = (gt_worker){0};
}

void gt_worker_ask_devices(gt_worker *worker, gt_engine engine)
{
    if (engine != GT_ENGINE_OPENCL)
        gt_worker_stop(worker, 0);
}

gt_answer gt_worker_take_devices(gt_worker *worker, gt_arena *arena, int64_t deadline_ns,
                                 gt_machine *machine)
{
    (void)deadline_ns;
    if (worker->started)
        *GT_PUSH(arena, machine->devices, machine->device_count) =
            describe("Simulated GPU", GT_DEVICE_DISCRETE_GPU);
    if (worker->started && simulated(TRAIT_CPU_KERNEL_US) > 0)
        *GT_PUSH(arena, machine->devices, machine->device_count) =
            describe("Simulated CPU", GT_DEVICE_CPU);
    return (gt_answer){0};
}

/* A run has one, which all its workers share. */
static const gt_workload *workload_at(const char *path)
{
    static gt_arena arena;
    static const gt_workload *workload;
    gt_error error;
    if (workload == NULL && path != NULL &&
        (workload = gt_workload_load(&arena, path, &error)) == NULL)
        errx(2, "%s", error.message);
    return workload;
}

void gt_worker_ask_opening(gt_worker *worker, const gt_worker_spec *spec)
{
    state *own = &states[worker->channel];
    double holders = 0;
    for (size_t i = 0; i < MOST_WORKERS; i++)
        holders += states[i].holds_gpu;
    worker->pci = spec->device->pci;
    own->process.workload = workload_at(spec->workload_path);
    own->process.on_cpu = spec->device->type == GT_DEVICE_CPU;
    own->refused = !own->process.on_cpu && holders >= simulated(TRAIT_MOST_PROCESSES);
    own->holds_gpu = !own->process.on_cpu && !own->refused;
    own->open_ns = gt_clock_ns() + (int64_t)(simulated(TRAIT_OPEN_MS) * GT_MS);
}

void gt_worker_ask_build(gt_worker *worker, const gt_setting *setting)
{
    (void)setting;
    state *own = &states[worker->channel];
    own->built_ns = own->open_ns + simulated_build_ns(own->empty_cache);
}

bool gt_worker_has_answer(const gt_worker *worker, int64_t deadline_ns)
{
    const int64_t open_ns = states[worker->channel].open_ns;
    gt_sleep_ns(gt_min_ns(open_ns, deadline_ns) - gt_clock_ns());
    return open_ns <= deadline_ns;
}

void gt_worker_stop_if_busy(gt_worker *worker, gt_arena *arena, int64_t deadline_ns)
{
    (void)arena;
    gt_answer ignored;
    spend(worker, states[worker->channel].built_ns - gt_clock_ns(), deadline_ns, &ignored);
}

gt_answer gt_worker_take_opening(gt_worker *worker, gt_arena *arena, int64_t deadline_ns)
{
    (void)arena;
    const state *own = &states[worker->channel];
    gt_answer answer = {.during.opening = true};
    if (spend(worker, own->open_ns - gt_clock_ns(), deadline_ns, &answer) && own->refused) {
        answer.result = (gt_result){.status = GT_STATUS_FAILED, .detail = "the GPU is taken"};
        gt_worker_stop(worker, 0);
    }
    return answer;
}

gt_answer gt_worker_run(gt_worker *worker, gt_arena *arena, const gt_request *request,
                        gt_patience patience, gt_histogram *latencies)
{
    (void)arena;
    static uint32_t numbered;
    state *own = &states[worker->channel];
    if (!own->numbered)
        own->process.number = numbered++;
    own->numbered = true;
    gt_answer answer = {0};
    gt_histogram taken = {0};
    int64_t cost_ns = simulated_trial(own->process, request, &answer.result, &taken);
    if (request->kind == GT_TRIAL_START && own->built_ns != 0)
        cost_ns = gt_max_ns(own->built_ns - gt_clock_ns(), 0);
    const int64_t deadline_ns = gt_min_ns(gt_clock_ns() + patience.trial_ns, patience.cutoff_ns);
    if (spend(worker, cost_ns, deadline_ns, &answer) && latencies != NULL)
        gt_histogram_merge(latencies, &taken);
    return answer;
}
