#include "made_up_samples.h"

#include <math.h>

#include "decide/constants.h"

static int64_t clock_ns;

static double normal(gt_pcg32 *random)
{
    const double radius = sqrt(-2 * log(1 - gt_pcg32_unit(random)));
    return radius * cos(2 * M_PI * gt_pcg32_unit(random));
}

static gt_trial *add(made_up_field *field, size_t setting, gt_sample sample, gt_result result,
                     const gt_histogram *latencies)
{
    gt_trial *trial = GT_NEW(&field->arena, gt_trial, 1);
    trial->result = result;
    sample.trial = trial;
    gt_store_add(&field->store, field->series[setting], sample, latencies);
    return trial;
}

gt_trial *made_up_sample(made_up_field *field, size_t setting, uint32_t round, const char *metric,
                         double value, const gt_histogram *latencies)
{
    gt_result result = {.requests = latencies != NULL ? latencies->total : 0};
    gt_metrics_put(&result.metrics, metric, GT_UNIT_NONE, value);
    return add(field, setting, (gt_sample){.round = round}, result, latencies);
}

void made_up_failure(made_up_field *field, size_t setting, gt_status status)
{
    add(field, setting, (gt_sample){0}, (gt_result){.status = status}, NULL);
}

/* Stalls and changes of speed leave the mean cost as it is. */
static double draw_cost(made_up_field *field, size_t setting)
{
    const disturbance *noise = &field->noise;
    gt_pcg32 of_process = gt_pcg32_seeded(field->seed, 100 + setting);
    double cost =
        (1 + noise->drift * (double)field->taken) / field->rates[setting] *
        exp(noise->scatter * normal(&field->random) +
            noise->process_scatter * normal(noise->keeps_processes ? &of_process : &field->random));
    if ((noise->stalling >> setting & 1) != 0)
        cost *= (gt_pcg32_unit(&field->random) < noise->stall_chance ? 10 : 1) /
                (1 + 9 * noise->stall_chance);
    if (setting == 0 && noise->flip_chance > 0) {
        field->flipped ^= gt_pcg32_unit(&field->random) < noise->flip_chance;
        cost *= (field->flipped ? 2 : 1) / 1.5;
    }
    return field->series[setting]->warm ? cost : cost * (1 + noise->cold);
}

static bool take(gt_race_sampler *sampler, gt_series *series, uint32_t round, gt_error *error)
{
    (void)error;
    made_up_field *field = (made_up_field *)sampler;
    gt_result result = {0};
    gt_metrics_put(&result.metrics, GT_THROUGHPUT, GT_UNIT_NONE,
                   1 / draw_cost(field, series->index));
    const gt_sample sample = {.round = round, .warm_up = !series->warm};
    add(field, series->index, sample, result, NULL)->process =
        field->noise.keeps_processes ? (uint32_t)series->index + 1 : 0;
    field->taken++;
    clock_ns += GT_MS;
    return true;
}

static int64_t cost_ns(gt_race_sampler *sampler, const gt_series *series)
{
    (void)sampler;
    return series->warm ? GT_MS : 2 * GT_MS;
}

static int64_t now_ns(void)
{
    return clock_ns;
}

void made_up_field_init(made_up_field *field, const double *rates, size_t count, disturbance noise,
                        uint64_t seed)
{
    *field = (made_up_field){.sampler = {take, cost_ns, now_ns, NULL},
                             .goal = {.metric = GT_THROUGHPUT, .maximize = true},
                             .store = {&field->arena, &field->goal},
                             .count = count,
                             .noise = noise,
                             .seed = seed,
                             .random = gt_pcg32_seeded(seed, 1),
                             .flipped = seed % 2 == 1};
    for (size_t i = 0; i < count; i++) {
        gt_setting *setting = GT_NEW(&field->arena, gt_setting, 1);
        gt_setting_put(setting, "x", gt_integer((int64_t)i));
        field->series[i] = gt_store_series(&field->store, setting);
        field->rates[i] = rates != NULL ? rates[i] : 100;
    }
}

gt_race made_up_race(made_up_field *field, int64_t samples)
{
    return (gt_race){.store = &field->store,
                     .sampler = &field->sampler,
                     .seed = field->seed,
                     .entrants = field->series,
                     .count = field->count,
                     .terms = {&field->goal, field->store.rounds + 1, field->count - 1, {0, 0}},
                     .least_rounds = 1,
                     .deadline_ns = clock_ns + samples * GT_MS,
                     .aim_ns = clock_ns + samples * GT_MS,
                     .most_rounds = GT_MOST_ROUNDS,
                     .least_samples = GT_LEAST_SAMPLES};
}
