/* Joins what was seen in a watched command's calls to what its trials showed. */
#include "base/text.h"
#include "model/cost.h"
#include "tune/tuner.h"

static bool has_remark(const gt_remark *remarks, size_t count, const char *id)
{
    for (size_t i = 0; i < count; i++) {
        if (gt_text_equal(remarks[i].id, id))
            return true;
    }
    return false;
}

static bool speaks_of(const gt_advice *advice, const char *id)
{
    return gt_advice_find(advice, id) != NULL || has_remark(advice->fine, advice->fine_count, id) ||
           has_remark(advice->unmeasured, advice->unmeasured_count, id);
}

/* The verdict knows it best, where that fix is all that it changed. */
static gt_figure gain_of_fix(const gt_tuner *tuner, const char *knob)
{
    const gt_verdict *verdict = &tuner->evidence->verdict;
    const gt_setting changes =
        gt_setting_changes(&verdict->winner.setting, &verdict->baseline.setting);
    if (verdict->confirmed && verdict->gain.order == GT_ORDER_BETTER && changes.count == 1 &&
        gt_text_equal(changes.choices[0].name, knob) &&
        gt_text_equal(tuner->goal->metric, GT_THROUGHPUT))
        return gt_figure_of(verdict->gain.ratio);
    if (tuner->screening.store.count == 0 ||
        gt_command_fix(&tuner->session->workload->command, knob) == NULL)
        return (gt_figure){0};
    const gt_comparison gain = gt_screening_alone(&tuner->screening, knob);
    return gain.order == GT_ORDER_BETTER ? gt_figure_of(gain.ratio) : (gt_figure){0};
}

static void add_program_finding(const gt_tuner *tuner, const gt_finding *seen, gt_advice *joined)
{
    gt_cost *cost = GT_NEW(tuner->arena, gt_cost, 1);
    *cost = *seen->cost;
    cost->of_run = cost->of_run || tuner->facts->iterations == 0;
    if (cost->fix != NULL)
        cost->fix_gain = gain_of_fix(tuner, cost->fix);
    gt_finding *finding = GT_PUSH(tuner->arena, joined->findings, joined->finding_count);
    *finding = *seen;
    finding->cost = cost;
}

static void add_remarks(gt_arena *arena, const gt_advice *from, gt_advice *joined)
{
    const gt_advice before = *joined;
    for (size_t i = 0; i < from->fine_count; i++) {
        if (!speaks_of(&before, from->fine[i].id))
            *GT_PUSH(arena, joined->fine, joined->fine_count) = from->fine[i];
    }
    for (size_t i = 0; i < from->unmeasured_count; i++) {
        if (!speaks_of(&before, from->unmeasured[i].id))
            *GT_PUSH(arena, joined->unmeasured, joined->unmeasured_count) = from->unmeasured[i];
    }
}

static void add_obstacles(const gt_tuner *tuner, gt_advice *joined)
{
    const gt_facts *facts = tuner->facts;
    for (size_t i = 0; i < facts->obstacle_count; i++)
        *GT_PUSH(tuner->arena, joined->unmeasured, joined->unmeasured_count) = (gt_remark){
            .id = "watch",
            .text = gt_arena_format(tuner->arena, "gputune could not attach to %s, because %s.",
                                    facts->obstacles[i].program, facts->obstacles[i].reason)};
    if (facts->calls == 0 && facts->obstacle_count == 0)
        *GT_PUSH(tuner->arena, joined->unmeasured, joined->unmeasured_count) =
            (gt_remark){.id = "watch", .text = "It made no calls to OpenCL or CUDA."};
}

/* A rule speaks once: by a gain that was measured, or else by what the calls show. */
void gt_tuner_add_program_advice(gt_tuner *tuner)
{
    const gt_advice *seen = &tuner->program_advice;
    const gt_advice *tried = &tuner->evidence->advice;
    gt_advice joined = {0};
    for (size_t i = 0; i < tried->finding_count; i++) {
        if (tried->findings[i].gain > 0)
            *GT_PUSH(tuner->arena, joined.findings, joined.finding_count) = tried->findings[i];
    }
    for (size_t i = 0; i < seen->finding_count; i++) {
        if (!speaks_of(&joined, seen->findings[i].id))
            add_program_finding(tuner, &seen->findings[i], &joined);
    }
    for (size_t i = 0; i < tried->finding_count; i++) {
        if (!speaks_of(&joined, tried->findings[i].id))
            *GT_PUSH(tuner->arena, joined.findings, joined.finding_count) = tried->findings[i];
    }
    add_remarks(tuner->arena, seen, &joined);
    add_remarks(tuner->arena, tried, &joined);
    add_obstacles(tuner, &joined);
    tuner->evidence->advice = joined;
}
