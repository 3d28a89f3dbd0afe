/* PCG32 (XSH-RR 64/32), after Melissa O'Neill, "PCG: A Family of Simple Fast Space-Efficient
 * Statistically Good Algorithms for Random Number Generation" (2014). */
#ifndef GT_BASE_PCG32_H
#define GT_BASE_PCG32_H

#include <stdint.h>

typedef struct gt_pcg32 {
    uint64_t state;
    uint64_t increment;
} gt_pcg32;

static inline uint32_t gt_pcg32_next(gt_pcg32 *random)
{
    const uint64_t old = random->state;
    random->state = old * UINT64_C(6364136223846793005) + random->increment;
    const uint32_t mixed = (uint32_t)((old ^ (old >> 18)) >> 27);
    const uint32_t turn = (uint32_t)(old >> 59);
    return (mixed >> turn) | (mixed << ((32 - turn) & 31));
}

static inline gt_pcg32 gt_pcg32_seeded(uint64_t seed, uint64_t sequence)
{
    gt_pcg32 random = {0, sequence << 1 | 1};
    gt_pcg32_next(&random);
    random.state += seed;
    gt_pcg32_next(&random);
    return random;
}

/* Uniform in [0, bound), for bound > 0. */
static inline uint32_t gt_pcg32_below(gt_pcg32 *random, uint32_t bound)
{
    const uint32_t uneven = (0U - bound) % bound;
    uint32_t drawn = gt_pcg32_next(random);
    while (drawn < uneven)
        drawn = gt_pcg32_next(random);
    return drawn % bound;
}

/* Uniform in [0, 1). */
static inline double gt_pcg32_unit(gt_pcg32 *random)
{
    return gt_pcg32_next(random) * 0x1p-32;
}

#endif
