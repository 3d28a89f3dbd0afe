/* What a trial gives and takes: a request's stages overlap as far as its setting lets them. */
#include <math.h>

#include "base/clock.h"
#include "base/pcg32.h"
#include "simulated.h"

/* Bytes a nanosecond, which is GB/s. */
static const double link_rate = 50;
static const double pageable_rate = 10;
static const double allocation_rate = 10;
enum {
    MOST_LATENCIES = 2000 /* that are recorded of a window */
};

/* Of one request. */
typedef struct stages {
    double host_ns; /* with the calls */
    double copy_ns[2];
    double kernels_ns;
} stages;

static double count_of(const gt_request *request, gt_knob_id knob)
{
    return (double)gt_setting_count(&request->setting, knob);
}

static double request_bytes(const gt_request *request)
{
    return count_of(request, GT_KNOB_BATCH) * simulated(TRAIT_ITEM_BYTES);
}

static void add_transfers(simulated_process process, const gt_request *request, stages *times)
{
    const gt_transfer modes[] = {gt_setting_transfer(&request->setting),
                                 gt_setting_transfer_out(&request->setting)};
    const double bytes = request_bytes(request);
    double reaching_ns = 0;
    for (size_t way = 0; way < GT_COUNT(modes); way++) {
        if (modes[way] == GT_TRANSFER_PAGEABLE)
            times->host_ns += bytes / pageable_rate;
        if (process.on_cpu)
            continue;
        if (modes[way] != GT_TRANSFER_ZERO_COPY) {
            times->copy_ns[way] = bytes / link_rate;
            continue;
        }
        reaching_ns = bytes / simulated(TRAIT_ZERO_COPY_GBS);
        times->kernels_ns += simulated(TRAIT_MAP_US) * GT_US;
    }
    times->kernels_ns += reaching_ns;
}

static bool is_twin(const gt_setting *setting)
{
    const gt_value *twin = gt_setting_get(setting, "twin");
    return twin != NULL && gt_value_equal(*twin, gt_integer(1));
}

static stages stages_of(simulated_process process, const gt_request *request)
{
    const gt_trial_kind kind = request->kind;
    const bool whole =
        kind == GT_TRIAL_THROUGHPUT || kind == GT_TRIAL_TIMELINE || kind == GT_TRIAL_RATE;
    const double items_us = count_of(request, GT_KNOB_BATCH) * GT_US;
    stages times = {.host_ns = 100};
    if (kind != GT_TRIAL_HOST)
        times.host_ns += (simulated(TRAIT_LAUNCHES) + (kind == GT_TRIAL_KERNELS ? 0 : 2)) *
                         simulated(TRAIT_CALL_US) * GT_US;
    if (whole || kind == GT_TRIAL_HOST)
        times.host_ns += items_us * simulated(TRAIT_HOST_US);
    if (whole || kind == GT_TRIAL_KERNELS)
        times.kernels_ns =
            items_us * simulated(process.on_cpu ? TRAIT_CPU_KERNEL_US : TRAIT_KERNEL_US);
    if (whole)
        add_transfers(process, request, &times);
    const double speed = is_twin(&request->setting) ? simulated(TRAIT_TWIN_SPEED) : 1;
    return (stages){times.host_ns / speed,
                    {times.copy_ns[0] / speed, times.copy_ns[1] / speed},
                    times.kernels_ns / speed};
}

static double alone_ns(const stages *times)
{
    return times->host_ns + times->copy_ns[0] + times->kernels_ns + times->copy_ns[1];
}

/* The time from one result to the next. */
static double period_ns(const gt_request *request, const stages *times)
{
    const bool held =
        simulated(TRAIT_HOLDS_WORK) > 0 && gt_setting_flush(&request->setting) == GT_FLUSH_LATE;
    const double device_ns = alone_ns(times) - times->host_ns;
    const double slowest_ns = fmax(times->kernels_ns, fmax(times->copy_ns[0], times->copy_ns[1]));
    const double overlapped_ns =
        fmax(times->host_ns / count_of(request, GT_KNOB_HOST_THREADS),
             fmax(slowest_ns, device_ns / count_of(request, GT_KNOB_QUEUES)));
    return fmax(overlapped_ns, alone_ns(times) / (held ? 1 : count_of(request, GT_KNOB_IN_FLIGHT)));
}

simulated_request simulated_request_of(simulated_process process, const gt_request *request,
                                       uint64_t items)
{
    gt_request part = *request;
    gt_setting_put(&part.setting, "batch", gt_integer((int64_t)items));
    const stages times = stages_of(process, &part);
    return (simulated_request){times.host_ns, alone_ns(&times) - times.host_ns,
                               period_ns(&part, &times)};
}

/* A factor whose logarithm is normal, by the method of Box and Muller. */
static double draw_factor(trait deviation, uint64_t sequence)
{
    gt_pcg32 random = gt_pcg32_seeded((uint64_t)simulated(TRAIT_SEED) << 8 | deviation, sequence);
    const double radius = sqrt(-2 * log(1 - gt_pcg32_unit(&random)));
    return exp(simulated(deviation) * radius * cos(2 * M_PI * gt_pcg32_unit(&random)));
}

/* It glides from one second's factor to the next. */
static double drift_now(void)
{
    const double seconds = (double)gt_clock_ns() / GT_SECOND;
    const double part = seconds - floor(seconds);
    return (1 - part) * draw_factor(TRAIT_DRIFT, (uint64_t)seconds) +
           part * draw_factor(TRAIT_DRIFT, (uint64_t)seconds + 1);
}

static double draw_share(trait which, uint64_t sequence)
{
    gt_pcg32 random = gt_pcg32_seeded((uint64_t)simulated(TRAIT_SEED) << 8 | which, sequence);
    return gt_pcg32_unit(&random);
}

/* Neither stalls nor spells change the mean time of an item. */
static double speed_of_twin(const gt_setting *setting, uint64_t window)
{
    if (is_twin(setting))
        return (1 + 3 * simulated(TRAIT_STALLS)) /
               (draw_share(TRAIT_STALLS, window) < simulated(TRAIT_STALLS) ? 4 : 1);
    if (simulated(TRAIT_FLIP_MS) == 0)
        return 1;
    const double spell = (double)gt_clock_ns() / GT_MS / simulated(TRAIT_FLIP_MS);
    return draw_share(TRAIT_FLIP_MS, (uint64_t)spell) < 0.5 ? 1.5 : 0.75;
}

/* As on a real GPU, a long window scatters less, though not by the root of its length. */
static double draw_speed(simulated_process process, const gt_request *request)
{
    static uint64_t windows;
    static uint32_t ceilings;
    const double calming = fmin(pow(50.0 * GT_MS / (double)request->window_ns, 0.3), 1);
    double speed = drift_now() * pow(draw_factor(TRAIT_SCATTER, windows++), calming) *
                   draw_factor(TRAIT_PROCESS_SCATTER, process.number);
    speed *= speed_of_twin(&request->setting, windows) * (windows == 1 ? simulated(TRAIT_COLD) : 1);
    if (request->kind == GT_TRIAL_KERNELS && ceilings++ < simulated(TRAIT_SLOW_CEILINGS))
        speed *= simulated(TRAIT_CEILING_SPEED);
    return process.number >= simulated(TRAIT_LATER_FROM) ? speed * simulated(TRAIT_LATER_SPEED)
                                                         : speed;
}

static void describe_traffic(const gt_request *request, gt_result *result)
{
    const uint64_t bytes = (uint64_t)request_bytes(request);
    const uint64_t held = 2 * bytes * (uint64_t)count_of(request, GT_KNOB_IN_FLIGHT);
    result->traffic = (gt_traffic){simulated(TRAIT_LAUNCHES), bytes, bytes, .host_bytes = held};
    gt_metrics_put(&result->metrics, GT_DEVICE_MEMORY, GT_UNIT_BYTES, (double)held);
    gt_metrics_put(&result->metrics, GT_HOST_CORES, GT_UNIT_NONE,
                   count_of(request, GT_KNOB_HOST_THREADS));
}

/* As in a real worker: one request alone, a warm-up, whole rounds, and the draining. A setting too
 * slow for its allowance is timed on the first of these. */
static double run_loop(simulated_process process, const gt_request *request, gt_result *result,
                       gt_histogram *latencies)
{
    const stages times = stages_of(process, request);
    const double in_flight = count_of(request, GT_KNOB_IN_FLIGHT);
    result->rough = in_flight > 1 && request->allowance_ns > 0 &&
                    3 * in_flight * alone_ns(&times) > (double)request->allowance_ns;
    const double round_ns = in_flight *
                            (result->rough ? alone_ns(&times) : period_ns(request, &times)) /
                            draw_speed(process, request);
    const double rate = in_flight * count_of(request, GT_KNOB_BATCH) * GT_SECOND / round_ns;
    const double window_ns = (double)request->window_ns / (rate < request->give_up_below ? 4 : 1);
    const double rounds = ceil(window_ns / round_ns);
    result->requests = result->rough ? 1 : (uint64_t)(rounds * in_flight);
    result->verified = true;
    for (uint64_t i = 0; i < result->requests && i < MOST_LATENCIES; i++)
        gt_histogram_add(latencies, (int64_t)round_ns);
    gt_metrics_put(&result->metrics, GT_THROUGHPUT, GT_UNIT_NONE, rate);
    gt_metrics_put_latencies(&result->metrics, latencies);
    describe_traffic(request, result);
    const double setting_up_ns = GT_MS + (double)result->traffic.host_bytes / allocation_rate;
    return setting_up_ns + alone_ns(&times) +
           (result->rough ? alone_ns(&times) : window_ns / 5 + (rounds + 3) * round_ns);
}

static bool is_loaded(simulated_process process, const gt_request *request)
{
    return process.workload != NULL && gt_load_is_given(&process.workload->load) &&
           (request->kind == GT_TRIAL_THROUGHPUT || request->kind == GT_TRIAL_RATE);
}

static int64_t run_loaded(simulated_process process, const gt_request *request, gt_result *result,
                          gt_histogram *latencies)
{
    const int64_t spent_ns =
        simulated_load(process, request, draw_speed(process, request), result, latencies);
    result->verified = true;
    describe_traffic(request, result);
    return GT_MS + spent_ns;
}

int64_t simulated_build_ns(bool empty_cache)
{
    return (int64_t)((empty_cache ? simulated(TRAIT_BUILD_MS) : 5) * GT_MS);
}

int64_t simulated_trial(simulated_process process, const gt_request *request, gt_result *result,
                        gt_histogram *latencies)
{
    if (request->kind == GT_TRIAL_LINK) {
        const double rate = link_rate * GT_SECOND;
        result->link = (gt_link){rate, rate, rate};
        return 3 * request->window_ns;
    }
    if (is_loaded(process, request))
        return run_loaded(process, request, result, latencies);
    if (request->kind != GT_TRIAL_START)
        return (int64_t)run_loop(process, request, result, latencies);
    result->startup.context_ns = (int64_t)(simulated(TRAIT_OPEN_MS) * GT_MS);
    result->startup.build_ns = simulated_build_ns(request->start == GT_START_EMPTY_CACHE);
    return result->startup.build_ns;
}
