#include "advisors/mechanisms.h"

#include <string.h>

static bool copies_to_own_memory(const gt_evidence *evidence)
{
    const gt_measured *winner = &evidence->verdict.winner;
    const gt_device_info *device = gt_machine_device(
        evidence->machine, evidence->engine, gt_setting_word(&winner->setting, GT_KNOB_DEVICE));
    return device != NULL && !device->shares_host_memory &&
           winner->result.traffic.upload_bytes + winner->result.traffic.download_bytes > 0 &&
           gt_transfer_copies(gt_setting_transfer(&winner->setting));
}

static bool is_smaller_batch(const gt_evidence *evidence, const gt_variation *slower)
{
    return gt_value_number(slower->value) <
           (double)gt_setting_count(&evidence->verdict.winner.setting, GT_KNOB_BATCH);
}

static bool is_one(const gt_variation *slower)
{
    return gt_value_equal(slower->value, gt_integer(1));
}

/* Where host threads went with the requests, the loss may be theirs. */
static bool is_one_request(const gt_evidence *evidence, const gt_variation *slower)
{
    (void)evidence;
    return is_one(slower) && gt_setting_get(&slower->also, "host_threads") == NULL;
}

static bool is_one_queue_for_copies(const gt_evidence *evidence, const gt_variation *slower)
{
    return is_one(slower) && slower->also.count == 0 && copies_to_own_memory(evidence);
}

static bool is_pageable_for_pinned(const gt_evidence *evidence, const gt_variation *slower)
{
    return gt_value_equal(slower->value, gt_string(gt_transfer_name(GT_TRANSFER_PAGEABLE))) &&
           gt_setting_transfer(&evidence->verdict.winner.setting) == GT_TRANSFER_PINNED &&
           slower->also.count == 0 && copies_to_own_memory(evidence);
}

static bool is_direct_for_graph(const gt_evidence *evidence, const gt_variation *slower)
{
    return gt_setting_uses_graph(&evidence->verdict.winner.setting) && slower->also.count == 0;
}

static const struct {
    gt_knob_id knob;
    bool (*holds)(const gt_evidence *evidence, const gt_variation *slower);
    const char *clause;
} mechanisms[] = {
    {GT_KNOB_BATCH, is_smaller_batch, "fewer items share each request's fixed cost"},
    {GT_KNOB_IN_FLIGHT, is_one_request, "with 1 in flight, the device idles between requests"},
    {GT_KNOB_QUEUES, is_one_queue_for_copies, "with 1 queue, copies and kernels take turns"},
    {GT_KNOB_TRANSFER, is_pageable_for_pinned,
     "the device can't copy straight from or to pageable memory"},
    {GT_KNOB_LAUNCH, is_direct_for_graph, "each launch is then a call of its own"},
};

const char *gt_mechanism_of(const gt_evidence *evidence, const char *knob,
                            const gt_variation *slower)
{
    if (evidence->engine == GT_ENGINE_COMMAND || !evidence->goal.maximize ||
        strcmp(evidence->goal.metric, GT_THROUGHPUT) != 0)
        return NULL;
    for (size_t i = 0; i < GT_COUNT(mechanisms); i++) {
        if (strcmp(knob, gt_knobs[mechanisms[i].knob].name) == 0 &&
            mechanisms[i].holds(evidence, slower))
            return mechanisms[i].clause;
    }
    return NULL;
}
