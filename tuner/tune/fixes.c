/* A watched command's first runs. One finds what slows it, which leaves in the sweep only the fixes
 * that are called for; the next screens those; and two more check the nominee's results. */
#include <string.h>

#include "advisors/advisor.h"
#include "advisors/explain.h"
#include "base/clock.h"
#include "base/text.h"
#include "engines/command/command.h"
#include "trials/probe.h"
#include "trials/reads.h"
#include "tune/tuner.h"

static const gt_knob *fix_of(const gt_tuner *tuner, const char *knob)
{
    return gt_command_fix(&tuner->session->workload->command, knob);
}

/* A failure may be chance, and the baseline's own trials will tell of one that isn't. */
static bool find_faults(gt_tuner *tuner, gt_error *error)
{
    const gt_request request = {.kind = GT_TRIAL_FINDINGS, .setting = tuner->sweep->baseline};
    const gt_trial *trial = gt_session_measure(tuner->session, &request, error);
    if (trial != NULL &&
        (trial->result.status == GT_STATUS_FAILED || trial->result.status == GT_STATUS_CRASHED))
        trial = gt_session_measure(tuner->session, &request, error);
    if (trial == NULL || trial->result.status != GT_STATUS_OK)
        return trial != NULL;
    tuner->baseline->warm = true;
    tuner->setup_ns = gt_min_ns(trial->cost_ns, tuner->budget_ns);
    gt_facts *facts = GT_NEW(tuner->arena, gt_facts, 1);
    gt_machine machine = tuner->session->machine;
    *facts = *trial->result.facts;
    gt_probe_for(tuner->arena, facts, &machine);
    tuner->facts = facts;
    tuner->evidence->watched = facts->calls > 0;
    tuner->program_advice = gt_advise_program(tuner->arena, facts, &machine);
    return true;
}

static bool has_calls(const gt_tuner *tuner)
{
    return tuner->facts != NULL && tuner->facts->calls > 0;
}

/* NULL if no finding calls for that fix. */
static const gt_cost *cost_mended_by(const gt_tuner *tuner, const char *knob)
{
    const gt_advice *advice = &tuner->program_advice;
    for (size_t i = 0; i < advice->finding_count; i++) {
        if (gt_text_equal(advice->findings[i].cost->fix, knob))
            return advice->findings[i].cost;
    }
    return NULL;
}

/* Where the calls show nothing, any affinity might gain. */
static bool is_called_for(const gt_tuner *tuner, const char *knob)
{
    if (strcmp(knob, gt_knobs[GT_KNOB_AFFINITY].name) == 0)
        return !has_calls(tuner) || gt_advice_find(&tuner->program_advice, "remote-numa") != NULL;
    return fix_of(tuner, knob) == NULL || cost_mended_by(tuner, knob) != NULL;
}

static void keep_only(gt_tuner *tuner, gt_axis *axis, gt_value value)
{
    axis->values = (gt_values){0};
    gt_values_add(tuner->arena, &axis->values, value);
}

/* The profile's setting keeps its chance. */
static void narrow_sweep(gt_tuner *tuner)
{
    gt_space *space = &tuner->sweep->space;
    const gt_setting *stored = tuner->options->stored;
    for (gt_axis *axis = space->axes; axis < space->axes + space->axis_count; axis++) {
        const gt_value today = *gt_setting_get(&tuner->sweep->baseline, axis->name);
        if (!gt_sweep_is_given(tuner->sweep, axis->name) && !is_called_for(tuner, axis->name) &&
            (stored == NULL || gt_value_equal(*gt_setting_get(stored, axis->name), today)))
            keep_only(tuner, axis, today);
    }
}

static gt_value likeliest_value(const gt_tuner *tuner, const gt_axis *axis)
{
    const gt_values *values = &axis->values;
    const gt_knob *fix = fix_of(tuner, axis->name);
    const gt_value today = *gt_setting_get(&tuner->sweep->baseline, axis->name);
    /* No way of waiting is likely to be faster than the program's. */
    if (fix == NULL || gt_knob_find(fix->name) == &gt_knobs[GT_KNOB_WAIT])
        return gt_values_find(values, today) < values->count ? today : values->items[0];
    size_t at = gt_values_find(values, gt_string(fix->words[1]));
    for (size_t i = 0; i < values->count; i++) {
        if (gt_value_number(values->items[i]) <= tuner->session->machine.inherited_count)
            at = i;
    }
    return values->items[at < values->count ? at : 0];
}

static gt_setting likeliest_setting(const gt_tuner *tuner)
{
    const gt_space *space = &tuner->sweep->space;
    gt_setting setting = {0};
    for (const gt_axis *axis = space->axes; axis < space->axes + space->axis_count; axis++)
        gt_setting_put(&setting, axis->name, likeliest_value(tuner, axis));
    return setting;
}

static bool screen(gt_tuner *tuner, const gt_setting *centre, gt_error *error)
{
    gt_screening *screening = &tuner->screening;
    gt_screening_init(screening, tuner->sweep, centre);
    if (screening->set_count < 2 || tuner->facts->iterations == 0)
        return true;
    const gt_request request = {.kind = GT_TRIAL_SCREEN,
                                .phase = GT_PHASE_SEARCH,
                                .setting = *centre,
                                .screened = screening->sets,
                                .screened_count = screening->set_count};
    const gt_trial *trial = gt_session_measure(tuner->session, &request, error);
    if (trial != NULL && trial->result.turns != NULL)
        gt_screening_take(screening, trial->result.turns);
    return trial != NULL;
}

/* No turn shows what a fix saves outside the loop. */
static void keep_unscreened(const gt_tuner *tuner, gt_setting *nominee)
{
    if (gt_command_is_timed_by_loop(&tuner->session->workload->command))
        return;
    for (gt_choice *choice = nominee->choices; choice < nominee->choices + nominee->count;
         choice++) {
        const gt_cost *cost = cost_mended_by(tuner, choice->name);
        if (cost != NULL && cost->of_run && fix_of(tuner, choice->name) != NULL)
            choice->value = *gt_setting_get(&tuner->screening.centre, choice->name);
    }
}

/* If the nominee is wrong, the fixes that are wrong alone leave it and the sweep. */
static bool check_nominee(gt_tuner *tuner, gt_setting *nominee, gt_error *error)
{
    gt_session *session = tuner->session;
    gt_space *space = &tuner->sweep->space;
    const gt_setting plain = gt_command_unfixed(tuner->arena, &session->workload->command, nominee);
    const gt_setting fixes = gt_setting_changes(nominee, &plain);
    gt_reads_check all = {0};
    if (fixes.count > 0 && !gt_session_check_reads(session, nominee, &all, error))
        return false;
    for (size_t i = 0; all.failed && i < fixes.count; i++) {
        const char *name = fixes.choices[i].name;
        gt_setting alone = plain;
        gt_setting_put(&alone, name, fixes.choices[i].value);
        gt_reads_check own;
        if (!gt_session_check_reads(session, &alone, &own, error))
            return false;
        if (own.failed) {
            gt_setting_put(nominee, name, *gt_setting_get(&plain, name));
            keep_only(tuner, &space->axes[gt_space_axis(space, name)],
                      *gt_setting_get(&plain, name));
        }
    }
    return true;
}

/* Turns show the loop's rate, and no other figure. */
static bool needs_no_search(const gt_tuner *tuner)
{
    const gt_space *space = &tuner->sweep->space;
    for (const gt_axis *axis = space->axes; axis < space->axes + space->axis_count; axis++) {
        if (axis->values.count > 1 && fix_of(tuner, axis->name) == NULL)
            return false;
    }
    return tuner->goal->maximize && strcmp(tuner->goal->metric, GT_THROUGHPUT) == 0 &&
           tuner->goal->limits.count == 0 && !tuner->options->exhaustive &&
           !tuner->options->thorough && tuner->options->most_trials == 0;
}

bool gt_tuner_study_program(gt_tuner *tuner, gt_error *error)
{
    gt_session *session = tuner->session;
    const gt_part part = tuner->options->part;
    session->cutoff_ns = gt_tuner_moment(tuner, GT_SHARE_ALL);
    if (part != GT_PART_SEARCH && !find_faults(tuner, error))
        return false;
    if (part != GT_PART_WHOLE) /* the shards were dealt the whole sweep */
        return true;
    if (!tuner->options->thorough)
        narrow_sweep(tuner);
    const gt_setting centre = likeliest_setting(tuner);
    if (!has_calls(tuner) || !gt_sweep_admits(tuner->sweep, &centre, NULL))
        return true;
    gt_tuner_shorten_timeout(tuner, 3 * tuner->setup_ns);
    if (!screen(tuner, &centre, error))
        return false;
    gt_setting nominee = gt_screening_nominee(&tuner->screening);
    keep_unscreened(tuner, &nominee);
    if (!check_nominee(tuner, &nominee, error))
        return false;
    tuner->nominee = gt_session_series(session, &nominee);
    tuner->screened_only = needs_no_search(tuner);
    return true;
}

bool gt_tuner_check_reads(gt_tuner *tuner, const gt_series *series, gt_reads_check *check,
                          gt_error *error)
{
    *check = (gt_reads_check){0};
    if (!has_calls(tuner) || series->failure != NULL)
        return true;
    tuner->session->cutoff_ns = gt_tuner_moment(tuner, GT_SHARE_ALL);
    return gt_session_check_reads(tuner->session, series->setting, check, error);
}

/* The reads vouch for fixes, and say nothing of what other knobs change. */
void gt_tuner_vouch(const gt_tuner *tuner, gt_reads_check check, gt_measured *measured)
{
    const gt_command *command = &tuner->session->workload->command;
    if (!has_calls(tuner) || command->output_count > 0 || measured->result.status != GT_STATUS_OK)
        return;
    const gt_setting changes = gt_setting_changes(&measured->setting, &tuner->sweep->baseline);
    for (size_t i = 0; check.doubt == NULL && i < changes.count; i++) {
        const char *name = changes.choices[i].name;
        if (fix_of(tuner, name) == NULL && gt_knob_find(name) != &gt_knobs[GT_KNOB_AFFINITY])
            check.doubt = gt_arena_format(
                tuner->arena, "the fixes change nothing that it reads back, but %s may", name);
    }
    measured->result.verified = check.doubt == NULL;
    measured->result.unverified_reason = check.doubt;
}

void gt_tuner_describe_screened_effects(gt_tuner *tuner)
{
    gt_verdict *verdict = &tuner->evidence->verdict;
    const gt_space *space = &tuner->sweep->space;
    for (const gt_axis *axis = space->axes; axis < space->axes + space->axis_count; axis++) {
        if (axis->values.count == 1 || tuner->screening.store.count < 2)
            continue;
        gt_effect *effect = GT_PUSH(tuner->arena, verdict->effects, verdict->effect_count);
        *effect = gt_screening_effect(&tuner->screening, axis,
                                      *gt_setting_get(&verdict->winner.setting, axis->name));
        effect->why = gt_arena_format(tuner->arena, "Within one run, %s",
                                      gt_explain_effect(tuner->arena, tuner->evidence, effect));
    }
}
