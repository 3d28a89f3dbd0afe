#include "engines/pipeline/arrivals.h"

#include <math.h>

#include "base/clock.h"
#include "base/pcg32.h"

enum {
    POISSON_TIMES = 1 << 16,
    /* Of more items at once, each of so many stands for its neighbours. */
    MOST_AGES = 128,
};

/* Exponential gaps, scaled so that their mean is exactly 1. */
static const double *poisson_times(gt_arena *arena, uint64_t seed)
{
    double *times = GT_NEW(arena, double, POISSON_TIMES);
    gt_pcg32 random = gt_pcg32_seeded(seed, 0);
    double sum = 0;
    for (size_t i = 0; i < POISSON_TIMES; i++) {
        times[i] = sum;
        sum -= log(1 - gt_pcg32_unit(&random));
    }
    for (size_t i = 0; i < POISSON_TIMES; i++)
        times[i] *= POISSON_TIMES / sum;
    return times;
}

gt_arrivals gt_arrivals_make(gt_arena *arena, const gt_load *load, uint64_t seed)
{
    static const double at_once = 0;
    if (load->arrivals == GT_ARRIVALS_POISSON)
        return (gt_arrivals){.times = poisson_times(arena, seed), .count = POISSON_TIMES};
    if (load->arrivals == GT_ARRIVALS_RECORDED)
        return (gt_arrivals){.times = load->times, .count = load->count};
    return (gt_arrivals){.times = &at_once, .count = 1};
}

static double gaps_to(const gt_arrivals *arrivals, uint64_t place)
{
    const uint64_t within = place % arrivals->count;
    return (double)(place - within) + arrivals->times[within];
}

void gt_arrivals_start_at_busiest(gt_arrivals *arrivals, int64_t length_ns)
{
    const double gaps = (double)length_ns / arrivals->gap_ns;
    uint64_t most = 0;
    for (uint64_t from = 0, to = 0; from < arrivals->count; from++) {
        while (to < from + arrivals->count && gaps_to(arrivals, to) <= arrivals->times[from] + gaps)
            to++;
        if (to - from > most) {
            most = to - from;
            arrivals->first = from;
        }
    }
}

int64_t gt_arrivals_time_ns(const gt_arrivals *arrivals, uint64_t item)
{
    const double gaps =
        gaps_to(arrivals, arrivals->first + item) - arrivals->times[arrivals->first];
    return arrivals->start_ns + (int64_t)fmin(ceil(gaps * arrivals->gap_ns), (double)GT_FOREVER);
}

uint64_t gt_arrivals_count(const gt_arrivals *arrivals, int64_t now_ns)
{
    if (now_ns < arrivals->start_ns)
        return 0;
    const double gaps =
        (double)(now_ns - arrivals->start_ns) / arrivals->gap_ns + arrivals->times[arrivals->first];
    const uint64_t repeated = (uint64_t)gaps - (uint64_t)gaps % arrivals->count;
    uint64_t low = 0;
    for (uint64_t high = arrivals->count; low < high;) {
        const uint64_t middle = (low + high) / 2;
        if (arrivals->times[middle] <= gaps - (double)repeated)
            low = middle + 1;
        else
            high = middle;
    }
    return repeated + low - arrivals->first;
}

void gt_arrivals_add_ages(const gt_arrivals *arrivals, uint64_t first, uint64_t count,
                          int64_t now_ns, gt_histogram *ages)
{
    const uint64_t stride = (count + MOST_AGES - 1) / MOST_AGES;
    for (uint64_t at = 0; at < count; at += stride) {
        const uint64_t items = count - at < stride ? count - at : stride;
        gt_histogram_add_many(ages, now_ns - gt_arrivals_time_ns(arrivals, first + at + items / 2),
                              (uint32_t)items);
    }
}
