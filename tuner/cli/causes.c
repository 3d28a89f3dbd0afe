#include "cli/causes.h"

#include "cli/cli.h"

enum {
    MOST_CAUSES = 12
};

void gt_print_causes(gt_arena *arena, const gt_evidence *evidence)
{
    gt_values shown = {0};
    for (size_t i = 0; i < evidence->trials.count && shown.count < MOST_CAUSES; i++) {
        const gt_trial *trial = evidence->trials.items[i];
        const gt_result *result = &trial->result;
        if (result->cause == NULL || !gt_status_is_failure(result->status) ||
            gt_values_find(&shown, gt_string(result->cause)) < shown.count)
            continue;
        const gt_setting changes =
            gt_setting_changes(&trial->request.setting, &evidence->verdict.baseline.setting);
        gt_print("%s  %s: %s\n", shown.count == 0 ? "\nWhat the failed runs printed\n" : "",
                 changes.count > 0 ? gt_setting_text(arena, &changes) : "the baseline",
                 result->cause);
        gt_values_add(arena, &shown, gt_string(result->cause));
    }
}
