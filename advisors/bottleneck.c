/* What holds the winner back, and what is left for a change to the program itself. */
#include <math.h>

#include "advisors/settings.h"
#include "advisors/words.h"

/* Below this share of its ceiling, a part is only the nearest limit, not shown to be the cause. */
static const double binding_share = 0.7;
/* Above this one, the ceiling's own figure is in doubt. */
static const double credible_share = 1.05;

static const struct {
    const char *name;
    const char *opencl;
    const char *cuda; /* NULL if it is the same */
} parts[GT_CEILING_COUNT] = {
    [GT_CEILING_HOST] = {"the host's own work",
                         "Do less on the host for each item. Produce inputs and use outputs in "
                         "place, or move that work into a kernel.",
                         NULL},
    [GT_CEILING_LAUNCHES] =
        {"the calls", "Make fewer calls for each item. Fuse kernels, or sweep larger batches.",
         "Make fewer calls for each item. Fuse kernels, replay them with "
         "cudaGraphLaunch, or sweep larger batches."},
    [GT_CEILING_LINK] =
        {"the link",
         "Move fewer bytes. Use narrower types, or keep data on the device from one "
         "request to the next.",
         NULL},
    [GT_CEILING_KERNELS] =
        {"the kernels",
         "Work on the kernels. Sweep their tile and work-group sizes as "
         "`parameters`, or take them to the vendor's kernel profiler.",
         "Work on the kernels. Sweep their tile and block sizes as `parameters`, "
         "or profile them with ncu."},
};

/* GT_CEILING_COUNT if no other was measured. Kernels include their launches. */
static gt_ceiling next_ceiling(const gt_ceilings *ceilings)
{
    gt_ceiling next = GT_CEILING_COUNT;
    for (gt_ceiling part = 0; part < GT_CEILING_COUNT; part++) {
        if (part == ceilings->bottleneck || !ceilings->measured[part] ||
            (part == GT_CEILING_KERNELS && ceilings->bottleneck == GT_CEILING_LAUNCHES))
            continue;
        if (next == GT_CEILING_COUNT || ceilings->throughput[part] < ceilings->throughput[next])
            next = part;
    }
    return next;
}

static const char *more(gt_arena *arena, double ratio)
{
    if (gt_is_said_in_percent(ratio))
        return gt_arena_format(arena, "%.0f%% more", 100 * (ratio - 1));
    return gt_arena_format(arena, "%s times as much",
                           gt_format_number(arena, gt_round_digits(ratio, 2)));
}

static const char *own_headroom(gt_arena *arena, const gt_evidence *evidence)
{
    const double share = evidence->ceilings.share;
    if (share > credible_share && evidence->ceilings.bottleneck == GT_CEILING_LINK &&
        gt_moves_by(&evidence->verdict.winner, GT_TRANSFER_ZERO_COPY))
        return gt_arena_format(arena,
                               "The winner's kernels reach host memory themselves, and move %.0f%% "
                               "more than bare copies do, so the headroom is not known.",
                               100 * (share - 1));
    if (share > credible_share)
        return gt_arena_format(
            arena,
            "The winner gave %.0f%% more than that part did alone, so one of the "
            "two timings is off, and the headroom is not known.",
            100 * (share - 1));
    if (share > 0.99)
        return "The winner is at that ceiling.";
    return gt_arena_format(arena,
                           "With everything else hidden behind it, the winner would give %s.",
                           more(arena, 1 / share));
}

static const char *headroom(gt_arena *arena, const gt_evidence *evidence)
{
    const gt_ceilings *ceilings = &evidence->ceilings;
    const char *own = own_headroom(arena, evidence);
    const gt_ceiling next = next_ceiling(ceilings);
    if (next == GT_CEILING_COUNT)
        return own;
    const double beyond =
        ceilings->throughput[next] / ceilings->throughput[ceilings->bottleneck] / ceilings->share;
    if (beyond <= 1)
        return own;
    return gt_arena_format(
        arena, "%s The next limit (%s) allows %s, which only a change to the program can win.", own,
        parts[next].name, more(arena, beyond));
}

void gt_rule_bottleneck(gt_advisor *advisor)
{
    const gt_ceilings *ceilings = &advisor->evidence->ceilings;
    if (!ceilings->has_bottleneck)
        return;
    const gt_ceiling part = ceilings->bottleneck;
    const gt_finding *launches = gt_advice_find(&advisor->advice, "launch-bound");
    if (part == GT_CEILING_LAUNCHES && launches != NULL && isnan(launches->gain))
        return;
    if (ceilings->share < binding_share) {
        gt_finding *finding = gt_find(advisor, GT_SEVERITY_INFO, "No one part limits the winner.");
        finding->evidence =
            gt_arena_format(advisor->arena, "Timed alone, even the slowest part (%s) gives %s.",
                            parts[part].name, more(advisor->arena, 1 / ceilings->share));
        finding->action =
            "Look for gaps in the winner's timeline. `gputune run --trace FILE` writes it.";
        return;
    }
    gt_finding *finding =
        gt_find(advisor, GT_SEVERITY_INFO, "What limits the winner %s %s.",
                ceilings->share > credible_share ? "seems to be" : "is", parts[part].name);
    finding->evidence = headroom(advisor->arena, advisor->evidence);
    finding->action =
        gt_say_for_engine(advisor, parts[part].opencl,
                          parts[part].cuda != NULL ? parts[part].cuda : parts[part].opencl);
}
