/* What each swept knob does: the winner with that knob alone at its other values. */
#include <math.h>
#include <string.h>

#include "base/clock.h"
#include "tune/tuner.h"

static const int64_t usual_window_ns = 30 * GT_MS;
/* A value that did this much worse in the search needs no second look; one that is closer than
 * that to the winner gets several. */
static const double clearly_worse = 0.6;
static const double close_call = 0.85;
enum {
    CLOSE_CALL_WINDOWS = 3
};

typedef struct study {
    gt_tuner *tuner;
    const gt_setting *winner;
    int64_t window_ns;
    int64_t until_ns;  /* for this knob */
    gt_samples centre; /* the winner's windows, between those of the other values */
} study;

/* Fresh windows of one value, or the search's trial if there are none. */
typedef struct reading {
    gt_setting setting;
    bool possible;
    const gt_candidate *candidate;
    gt_samples fresh;
} reading;

static double relative_to(const gt_goal *goal, double value, double centre)
{
    gt_metrics ours = {0};
    gt_metrics theirs = {0};
    gt_metrics_put(&ours, goal->metric, goal->unit, value);
    gt_metrics_put(&theirs, goal->metric, goal->unit, centre);
    return gt_goal_gain(goal, &ours, &theirs);
}

static double relative_of(const study *self, const reading *value)
{
    const gt_tuner *tuner = self->tuner;
    const gt_goal *goal = tuner->goal;
    if (!gt_candidate_is_ok(value->candidate))
        return NAN;
    if (value->fresh.count > 0 && self->centre.count > 0)
        return relative_to(goal, value->fresh.mean, self->centre.mean);
    return exp(-value->candidate->log_loss) /
           gt_goal_gain(goal, &tuner->evidence->winner.result.metrics, tuner->anchor);
}

static bool take_window(study *self, const gt_setting *setting, gt_samples *samples,
                        gt_error *error)
{
    gt_tuner *tuner = self->tuner;
    const gt_candidate *before = gt_tuner_find(tuner, setting);
    const uint32_t windows = before != NULL ? before->windows : 0;
    const gt_candidate *after =
        gt_tuner_try(tuner, setting, GT_PHASE_EXPLAIN, self->window_ns, error);
    if (gt_candidate_is_ok(after) && after->windows > windows)
        gt_samples_add(samples, gt_metrics_get(&after->trial->result.metrics, tuner->goal->metric));
    return after != NULL;
}

static bool wants_window(const study *self, const reading *value, size_t pass)
{
    const gt_tuner *tuner = self->tuner;
    if (!value->possible || gt_setting_equal(&value->setting, self->winner))
        return false;
    if (value->candidate == NULL)
        return pass == 0 && gt_tuner_affords(tuner, &value->setting) &&
               gt_tuner_left_ns(tuner, GT_SHARE_EXPLAIN) > 0;
    return !tuner->command && gt_clock_ns() < self->until_ns &&
           relative_of(self, value) > (pass == 0 ? clearly_worse : close_call);
}

static bool take_readings(study *self, reading *values, size_t count, gt_error *error)
{
    self->centre = (gt_samples){0};
    for (size_t pass = 0; pass < CLOSE_CALL_WINDOWS; pass++) {
        bool any = false;
        for (reading *value = values; value < values + count; value++) {
            if (!wants_window(self, value, pass))
                continue;
            any = true;
            if (!take_window(self, &value->setting, &value->fresh, error))
                return false;
            value->candidate = gt_tuner_find(self->tuner, &value->setting);
        }
        if (any && !self->tuner->command && !take_window(self, self->winner, &self->centre, error))
            return false;
    }
    return true;
}

/* A device that is too slow for the winner's setting is shown at its own best. */
static reading plan_reading(const study *self, const char *knob, gt_value value)
{
    gt_tuner *tuner = self->tuner;
    reading planned = {0};
    planned.possible = gt_tuner_vary(tuner, self->winner, knob, value, &planned.setting);
    const gt_device_record *device = gt_session_device(tuner->session, &planned.setting);
    if (device != NULL && strcmp(knob, "device") == 0 &&
        (!gt_tuner_affords(tuner, &planned.setting) ||
         tuner->dropped[device - tuner->session->devices])) {
        const gt_candidate *stand_in = gt_tuner_best(tuner, device);
        for (size_t i = 0; stand_in == NULL && i < tuner->candidate_count; i++) {
            if (gt_session_device(tuner->session, gt_candidate_setting(tuner->candidates[i])) ==
                device)
                stand_in = tuner->candidates[i];
        }
        planned.setting = stand_in != NULL ? *gt_candidate_setting(stand_in) : planned.setting;
    }
    if (gt_value_equal(value, *gt_setting_get(self->winner, knob)))
        planned = (reading){.setting = *self->winner, .possible = true};
    planned.candidate = planned.possible ? gt_tuner_find(tuner, &planned.setting) : NULL;
    return planned;
}

static gt_variation describe(const study *self, const char *knob, gt_value value,
                             const reading *taken)
{
    const gt_tuner *tuner = self->tuner;
    gt_setting alone = *self->winner;
    gt_setting_put(&alone, knob, value);
    gt_variation variation = {.value = value,
                              .also = gt_setting_changes(&taken->setting, &alone),
                              .status = GT_STATUS_NOT_MEASURED,
                              .relative = NAN};
    if (taken->candidate == NULL)
        return variation;
    const bool own = gt_setting_equal(&taken->setting, self->winner);
    const gt_result *result =
        own ? &tuner->evidence->winner.result : &taken->candidate->trial->result;
    variation.status = result->status;
    variation.metrics = result->metrics;
    variation.relative = own ? 1 : relative_of(self, taken);
    const gt_metric *broken = gt_goal_broken_limit(tuner->goal, &result->metrics);
    if (result->status == GT_STATUS_OK && broken != NULL)
        variation.broken_limit = broken->name;
    return variation;
}

static bool study_knob(study *self, const gt_axis *axis, gt_effect *effect, gt_error *error)
{
    gt_tuner *tuner = self->tuner;
    const gt_values values = gt_tuner_neighbours(tuner, axis, self->winner);
    reading *readings = GT_NEW(tuner->arena, reading, values.count);
    for (size_t i = 0; i < values.count; i++)
        readings[i] = plan_reading(self, axis->name, values.items[i]);
    if (!take_readings(self, readings, values.count, error))
        return false;
    effect->knob = axis->name;
    for (size_t i = 0; i < values.count; i++) {
        /* transfer_out at the mode of transfer is `same` again, and says nothing. */
        const bool renamed =
            gt_setting_equal(&readings[i].setting, self->winner) &&
            !gt_value_equal(values.items[i], *gt_setting_get(self->winner, axis->name));
        if (readings[i].possible && !renamed)
            *GT_PUSH(tuner->arena, effect->variations, effect->count) =
                describe(self, axis->name, values.items[i], &readings[i]);
    }
    return true;
}

bool gt_tuner_explain(gt_tuner *tuner, gt_error *error)
{
    const gt_space *space = &tuner->sweep->space;
    gt_evidence *evidence = tuner->evidence;
    study self = {.tuner = tuner,
                  .winner = &evidence->winner.setting,
                  .window_ns = gt_tuner_window_ns(tuner, usual_window_ns)};
    int64_t knobs_left = 0;
    for (size_t i = 0; i < space->axis_count; i++)
        knobs_left += space->axes[i].values.count > 1;
    tuner->session->cutoff_ns = gt_tuner_moment(tuner, GT_SHARE_EXPLAIN + 0.05);
    evidence->effects = GT_NEW(tuner->arena, gt_effect, space->axis_count);
    evidence->effect_count = 0;
    for (size_t i = 0; i < space->axis_count; i++) {
        if (space->axes[i].values.count == 1)
            continue;
        self.until_ns = gt_clock_ns() + gt_tuner_left_ns(tuner, GT_SHARE_EXPLAIN) / knobs_left--;
        if (!study_knob(&self, &space->axes[i], &evidence->effects[evidence->effect_count], error))
            return false;
        evidence->effect_count++;
    }
    return true;
}
