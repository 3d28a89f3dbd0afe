#include "workload/names.h"

#include <string.h>

size_t gt_names_find(const gt_names *names, const char *text)
{
    for (size_t slot = 0; slot < names->global_count; slot++) {
        const char *name = names->items[slot].text;
        if (name[0] == text[0] && strcmp(name, text) == 0)
            return slot;
    }
    return GT_NO_SLOT;
}

gt_uses gt_names_bit(const gt_names *names, const char *knob)
{
    const size_t slot = gt_names_find(names, knob);
    return slot < names->knob_count ? GT_USES(slot) : 0;
}
