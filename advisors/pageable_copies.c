/* Copies to a device with its own memory, from memory that it can't reach. */
#include "advisors/settings.h"
#include "advisors/words.h"

static const char *data_rate(const gt_advisor *advisor, const gt_measured *measured)
{
    const gt_traffic *traffic = &measured->result.traffic;
    const double requests = gt_metrics_get(&measured->result.metrics, GT_THROUGHPUT) /
                            (double)gt_setting_count(&measured->setting, GT_KNOB_BATCH);
    return gt_format_bandwidth(
        advisor->arena, requests * (double)(traffic->upload_bytes + traffic->download_bytes));
}

void gt_rule_pageable_copies(gt_advisor *advisor)
{
    const gt_measured *baseline = gt_working_baseline(advisor);
    const gt_device_info *device = baseline ? gt_device_of(advisor, &baseline->setting) : NULL;
    if (device == NULL || device->shares_host_memory ||
        !gt_moves_by(baseline, GT_TRANSFER_PAGEABLE))
        return;
    const gt_setting pinned = gt_with_pinned_for(&baseline->setting, GT_TRANSFER_PAGEABLE);
    const gt_finding *overlap = gt_advice_find(&advisor->advice, "no-overlap");
    if (overlap != NULL && gt_setting_equal(&overlap->to, &pinned))
        return;
    const gt_change *change = gt_ask_change(advisor, &baseline->setting, &pinned, 3);
    if (change == NULL)
        return;
    if (!gt_change_pays(advisor, change)) {
        gt_find_no_change(advisor, change, "Pinned memory alone");
        return;
    }
    const gt_traffic *traffic = &baseline->result.traffic;
    gt_finding *finding = gt_find_change(advisor, change, "Copies go through pageable memory.");
    finding->evidence = gt_arena_format(
        advisor->arena, "A request moves %s in all: %s end to end, against %s in pinned memory.",
        gt_say_bytes(advisor, (double)(traffic->upload_bytes + traffic->download_bytes)),
        data_rate(advisor, &change->from), data_rate(advisor, &change->to));
    finding->cause = "The device can't reach pageable memory, so the driver has to pin it or copy "
                     "it once more, each time.";
    finding->action = gt_arena_format(advisor->arena, "Copy through pinned memory. %s",
                                      gt_say_pinned_calls(advisor));
}
