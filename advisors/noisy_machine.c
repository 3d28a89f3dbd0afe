/* Something besides the workload moves the figures. */
#include <math.h>

#include "advisors/watched.h"
#include "base/text.h"
#include "model/cpus.h"

static const double much_drift = 1.15;
static const double much_spread = 0.15;
static const double much_gap = 0.08;
static const double much_recovery = 1.25;
static const double much_load = 0.3;
enum {
    LEAST_WINDOWS = 4
};

typedef struct signs {
    gt_text seen;
    gt_text remedies;
    bool bends_figures;
} signs;

static void add_sign(signs *found, const char *seen, const char *remedy)
{
    gt_text_format(&found->seen, "%s%s", found->seen.length > 0 ? " " : "", seen);
    if (remedy != NULL)
        gt_text_format(&found->remedies, "%s ", remedy);
}

static bool is_winners_window(const gt_evidence *evidence, const gt_trial *trial)
{
    return trial->request.kind == GT_TRIAL_THROUGHPUT && trial->request.phase == GT_PHASE_CONFIRM &&
           trial->result.status == GT_STATUS_OK &&
           gt_setting_equal(&trial->request.setting, &evidence->winner.setting);
}

/* False if there are too few windows to tell. */
static bool look_for_drift(const gt_advisor *advisor, signs *found)
{
    const gt_evidence *evidence = advisor->evidence;
    double *rates = NULL;
    size_t count = 0;
    for (size_t i = 0; i < evidence->trials.count; i++) {
        const gt_trial *trial = evidence->trials.items[i];
        const double rate = gt_metrics_get(&trial->result.metrics, GT_THROUGHPUT);
        if (is_winners_window(evidence, trial) && rate > 0)
            *GT_PUSH(advisor->arena, rates, count) = rate;
    }
    if (count < LEAST_WINDOWS)
        return false;
    gt_samples all = {0};
    gt_samples halves[2] = {{0}};
    for (size_t i = 0; i < count; i++) {
        gt_samples_add(&all, rates[i]);
        gt_samples_add(&halves[2 * i / count], rates[i]);
    }
    const double ratio = halves[1].mean / halves[0].mean;
    const double gap = evidence->winner.throughput.gap / all.mean;
    const char *sign = NULL;
    if (fmax(ratio, 1 / ratio) >= much_drift && gt_samples_differ(&halves[0], &halves[1]))
        sign = gt_arena_format(advisor->arena,
                               "The winner's throughput %s by %.0f%% while it was being confirmed.",
                               ratio > 1 ? "rose" : "fell", 100 * fabs(ratio - 1));
    else if (gt_samples_spread(&all) >= much_spread)
        sign = gt_arena_format(advisor->arena,
                               "The winner's throughput varied by %.0f%% from window to window.",
                               100 * gt_samples_spread(&all));
    else if (gap >= much_gap)
        sign = gt_arena_format(advisor->arena,
                               "From one process to another, the winner's throughput differed by "
                               "%.0f%%.",
                               100 * gap);
    if (sign != NULL)
        add_sign(found, sign, NULL);
    found->bends_figures = found->bends_figures || sign != NULL;
    return true;
}

/* A baseline that was slowed in the final flatters the speed-up. The advisors' own windows of it
 * come later, and a disturbance can't make those faster. */
static void look_for_slowed_baseline(const gt_advisor *advisor, signs *found)
{
    const gt_evidence *evidence = advisor->evidence;
    gt_samples later = {0};
    for (size_t i = 0; i < evidence->trials.count; i++) {
        const gt_trial *trial = evidence->trials.items[i];
        if (trial->request.phase == GT_PHASE_ADVISE && trial->result.status == GT_STATUS_OK &&
            gt_trial_is_window_of(trial, &evidence->baseline.setting))
            gt_samples_add(&later, gt_metrics_get(&trial->result.metrics, GT_THROUGHPUT));
    }
    const double ratio =
        later.mean / gt_metrics_get(&evidence->baseline.result.metrics, GT_THROUGHPUT);
    if (!isfinite(ratio) || ratio < much_recovery)
        return;
    add_sign(found,
             gt_arena_format(advisor->arena,
                             "Later in the run the baseline was %.0f%% faster than its figure.",
                             100 * (ratio - 1)),
             NULL);
    found->bends_figures = true;
}

/* A passing burst isn't load, so the quietest trial counts. False if none tells. */
static bool look_for_load(const gt_advisor *advisor, const gt_trials *watched, signs *found)
{
    const gt_observed *quietest = NULL;
    for (size_t i = 0; i < watched->count; i++) {
        const gt_observed *seen = &watched->items[i]->result.observed;
        if (seen->other_cores.known &&
            (quietest == NULL || seen->other_cores.value < quietest->other_cores.value))
            quietest = seen;
    }
    if (quietest == NULL)
        return false;
    const double share = quietest->other_cores.value / gt_cpus_count(quietest->cpus);
    if (share >= much_load) {
        add_sign(found,
                 gt_arena_format(advisor->arena, "Other programs took %.0f%% of the cores in use.",
                                 100 * share),
                 "Stop what else runs on these cores (`top` lists it).");
        found->bends_figures = true;
    }
    return true;
}

static void look_for_neighbours(const gt_advisor *advisor, const gt_trials *watched, signs *found)
{
    const char *remedy = "See with `nvidia-smi` what else is on the device.";
    for (size_t i = 0; i < watched->count; i++) {
        const gt_trial *trial = watched->items[i];
        const gt_device_info *device = gt_watched_device(advisor, trial);
        const double others = trial->result.observed.other_processes.value;
        if (device == NULL || others < 1)
            continue;
        add_sign(found,
                 gt_arena_format(advisor->arena, "%.0f other %s %s open.", others,
                                 others > 1 ? "processes have" : "process has", device->label),
                 remedy);
        remedy = NULL;
    }
}

void gt_rule_noisy_machine(gt_advisor *advisor)
{
    signs found = {.seen.arena = advisor->arena, .remedies.arena = advisor->arena};
    const gt_trials watched = gt_watched_trials(advisor);
    const bool knows_drift = look_for_drift(advisor, &found);
    look_for_slowed_baseline(advisor, &found);
    const bool knows_load = look_for_load(advisor, &watched, &found);
    look_for_neighbours(advisor, &watched, &found);
    if (advisor->evidence->machine->on_battery)
        add_sign(&found, "The machine is on battery.", "Plug it in.");
    if (found.seen.length > 0) {
        gt_finding *finding = gt_find(
            advisor, found.bends_figures ? GT_SEVERITY_MEDIUM : GT_SEVERITY_LOW,
            found.bends_figures ? "The machine was not quiet, so these figures are less sure."
                                : "These figures may not hold on a quiet machine at full power.");
        finding->evidence = gt_text_string(&found.seen);
        gt_text_add(&found.remedies, found.remedies.length > 0
                                         ? "Then measure again."
                                         : "Tune again when the machine is quieter. If it never "
                                           "is, give a larger --budget.");
        finding->action = gt_text_string(&found.remedies);
    } else if (knows_load) {
        gt_find_fine(advisor, "Other programs took little of the host%s.",
                     knows_drift ? ", and the winner did not drift" : "");
    } else {
        gt_find_unmeasured(advisor, "Other programs' load on the host.");
    }
}
