/* Lists of cores as Linux writes them: "0-3,8". Ranges may overlap. */
#ifndef GT_MODEL_CPUS_H
#define GT_MODEL_CPUS_H

#include <stdbool.h>
#include <stdint.h>

bool gt_cpus_have(const char *list, uint32_t cpu);

/* How many cores are in both lists. */
uint32_t gt_cpus_shared(const char *list, const char *other);

static inline uint32_t gt_cpus_count(const char *list)
{
    return gt_cpus_shared(list, list);
}

#endif
