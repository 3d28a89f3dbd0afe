#include "model/cpus.h"

#include <stdlib.h>

/* Returns what follows the range, or NULL if there is none. */
static const char *next_range(const char *list, unsigned long *first, unsigned long *last)
{
    char *end = NULL;
    *first = strtoul(list, &end, 10);
    if (end == list)
        return NULL;
    *last = *end == '-' ? strtoul(end + 1, &end, 10) : *first;
    return end + (*end == ',');
}

bool gt_cpus_have(const char *list, uint32_t cpu)
{
    unsigned long first = 0;
    unsigned long last = 0;
    while ((list = next_range(list, &first, &last)) != NULL) {
        if (first <= cpu && cpu <= last)
            return true;
    }
    return false;
}

uint32_t gt_cpus_shared(const char *list, const char *other)
{
    unsigned long first = 0;
    unsigned long last = 0;
    uint32_t count = 0;
    for (const char *rest = list; (rest = next_range(rest, &first, &last)) != NULL;) {
        for (uint32_t cpu = (uint32_t)first; cpu <= last && cpu < UINT16_MAX; cpu++)
            count += gt_cpus_have(other, cpu) && !gt_cpus_have(rest, cpu);
    }
    return count;
}
