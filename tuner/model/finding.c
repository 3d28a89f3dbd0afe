#include "model/finding.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

const char *gt_severity_name(gt_severity severity)
{
    static const char *const names[] = {"high", "medium", "low", "info"};
    return names[severity];
}

const gt_finding *gt_advice_find(const gt_advice *advice, const char *id)
{
    for (size_t i = 0; i < advice->finding_count; i++) {
        if (strcmp(advice->findings[i].id, id) == 0)
            return &advice->findings[i];
    }
    return NULL;
}

static int compare_findings(const void *left, const void *right)
{
    const gt_finding *a = left;
    const gt_finding *b = right;
    if (a->severity != b->severity)
        return a->severity < b->severity ? -1 : 1;
    const double more = fmax(a->gain, 0) - fmax(b->gain, 0);
    return more == 0 ? strcmp(a->id, b->id) : more > 0 ? -1 : 1;
}

void gt_advice_sort(gt_advice *advice)
{
    if (advice->finding_count > 1)
        qsort(advice->findings, advice->finding_count, sizeof(gt_finding), compare_findings);
}
