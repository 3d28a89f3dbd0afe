/* Something besides the workload moves the figures. */
#include <math.h>

#include "advisors/watched.h"
#include "base/text.h"
#include "model/cpus.h"

/* As a share: an interval this wide tells more of the machine than of the setting. */
static const double wide_margin = 0.1;
static const double much_load = 0.3;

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

/* The baseline's speed can change while the winner's doesn't. The share is half of the
 * interval's width, as beside the result. */
static void look_for_scatter(const gt_advisor *advisor, signs *found)
{
    const gt_verdict *verdict = &advisor->evidence->verdict;
    const bool winner = verdict->winner.throughput_margin >= wide_margin;
    const double margin = (winner ? verdict->winner : verdict->baseline).throughput_margin;
    if (!verdict->confirmed || margin < wide_margin || !isfinite(margin))
        return;
    add_sign(found,
             gt_arena_format(advisor->arena,
                             "From one process to the next, the %s's throughput varied so much "
                             "that it is known only to within %.0f%%.",
                             winner ? "winner" : "baseline", 100 * sinh(margin)),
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
    look_for_scatter(advisor, &found);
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
        gt_find_fine(advisor, "Other programs took little of the host.");
    } else {
        gt_find_unmeasured(advisor, "Other programs' load on the host.");
    }
}
