#include "engines/pipeline/guarded_run.h"

#include <fcntl.h>
#include <unistd.h>

#include "base/clock.h"
#include "engines/pipeline/wrong_like.h"

enum {
    SMALL_REQUEST_BYTES = 2 << 20,
    ALLOWANCE_PARTS = 8, /* of which the variants may take one */
};

/* A file that is there once these kernels have passed at these sizes. */
static const char *mark_path(const gt_plan *plan)
{
    gt_text seen = {.arena = plan->arena};
    for (size_t i = 0; i < plan->setting.count; i++) {
        const gt_choice *choice = &plan->setting.choices[i];
        if (gt_workload_uses(plan->pipeline->workload, choice->name))
            gt_text_format(&seen, "%s=%s\n", choice->name,
                           gt_value_text(plan->arena, choice->value));
    }
    return gt_plan_shared_path(plan, plan->pipeline->spec.device, "passed", plan->batch,
                               gt_text_string(&seen));
}

/* Pinned where the trial's memory is, so that the trial can take it over. */
static gt_setting plain_feed(const gt_plan *plan)
{
    const gt_transfer in = gt_setting_transfer(&plan->feed);
    const gt_transfer out = gt_setting_transfer_out(&plan->feed);
    gt_setting feed = {0};
    gt_setting_put(&feed, "transfer",
                   gt_string(gt_transfer_name(gt_transfer_copies(in) ? in : GT_TRANSFER_PAGEABLE)));
    gt_setting_put(
        &feed, "transfer_out",
        gt_string(gt_transfer_name(gt_transfer_copies(out) ? out : GT_TRANSFER_PAGEABLE)));
    gt_setting_put(&feed, "wait", gt_string(gt_setting_word(&plan->feed, GT_KNOB_WAIT)));
    return feed;
}

static bool run_variant(const gt_checker *checker, gt_slot *slot, uint64_t variant,
                        gt_guarded_outcome *outcome, gt_error *error)
{
    const gt_plan *plan = slot->resources->plan;
    bool ok = (variant == 0 || gt_slot_poison(slot, plan->poison, error)) &&
              gt_slot_run(slot, variant, error);
    for (size_t i = 0; ok && i < slot->guarded_count; i++)
        ok = gt_guarded_check(&slot->guarded[i], plan, slot->lane, error);
    if (!ok || gt_check_whole(checker, slot, error))
        return ok;
    outcome->contained = true;
    outcome->wrong_like = gt_name_wrong_result(checker, slot);
    return false;
}

/* A fault may show only with some data, so requests that cost little run in a few variants. */
static bool run_variants(const gt_checker *checker, gt_resources *resources, int64_t allowance_ns,
                         gt_guarded_outcome *outcome, gt_error *error)
{
    const uint64_t all = resources->plan->pipeline->rotation.variants;
    const uint64_t count = resources->host_bytes > SMALL_REQUEST_BYTES ? 1
                           : all < GT_FEW_VARIANTS                     ? all
                                                                       : GT_FEW_VARIANTS;
    const int64_t start_ns = gt_clock_ns();
    for (uint64_t variant = 0; variant < count; variant++) {
        if (!run_variant(checker, &resources->slots[0], variant, outcome, error))
            return false;
        if (allowance_ns > 0 && gt_clock_ns() - start_ns > allowance_ns / ALLOWANCE_PARTS)
            break;
    }
    return true;
}

bool gt_guarded_run(const gt_checker *checker, int64_t allowance_ns, gt_guarded_outcome *outcome,
                    gt_error *error)
{
    const gt_plan *trial = checker->plan;
    const char *mark = mark_path(trial);
    *outcome = (gt_guarded_outcome){.ran = checker->output_count > 0 && !gt_file_exists(mark)};
    if (!outcome->ran)
        return true;
    const gt_setting feed = plain_feed(trial);
    gt_plan plan;
    if (!gt_plan_init(&plan, trial->arena, trial->pipeline, &trial->setting, &feed, error))
        return false;
    plan.guarded = true;
    plan.poison = checker->shows_poison ? GT_POISON_FIRST : GT_POISON_SECOND;
    gt_resources resources;
    const bool ok = gt_resources_init(&resources, &plan, false, error) &&
                    run_variants(checker, &resources, allowance_ns, outcome, error);
    gt_resources_release(&resources);
    const int descriptor = ok ? open(mark, O_WRONLY | O_CREAT | O_CLOEXEC, 0600) : -1;
    if (descriptor >= 0)
        close(descriptor);
    return ok;
}
