/* What each swept knob does: the winner with that knob alone at its other values. */
#include <math.h>
#include <string.h>

#include "base/clock.h"
#include "tune/tuner.h"

static const int64_t usual_window_ns = 20 * GT_MS;
static const int64_t usual_length_ns = 1500 * GT_MS;
/* A value that did this much worse in the search needs no second look; one that is closer than
 * that to the winner gets several. */
static const double clearly_worse = 0.6;
static const double close_call = 0.85;
enum {
    PASSES = 4,
    WINDOWS_BETWEEN_WINNERS = 6,
    LEAST_WINDOWS_FOR_NOISE = 4
};

/* Fresh windows of one value, or the search's trial if there are none. */
typedef struct reading {
    const char *knob;
    gt_value value;
    gt_setting setting;
    const gt_candidate *candidate;
    gt_samples fresh;
    size_t turn;
} reading;

typedef struct study {
    gt_tuner *tuner;
    const gt_setting *winner;
    reading *readings; /* knob by knob */
    size_t count;
    int64_t window_ns;
    int64_t refine_until_ns;
    size_t windows;
    gt_samples centre; /* the winner's windows, between those of the other values */
    double centre_figures[GT_MOST_USUAL_VALUES];
} study;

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
    return exp(gt_tuner_log_loss(tuner, &tuner->evidence->winner.result.metrics) -
               value->candidate->log_loss);
}

/* `figure` is NaN if the window gave none. */
static bool take_window(study *self, const gt_setting *setting, double *figure, gt_error *error)
{
    gt_tuner *tuner = self->tuner;
    const gt_candidate *before = gt_tuner_find(tuner, setting);
    const gt_trial *earlier = before != NULL ? before->trial : NULL;
    const gt_candidate *after =
        gt_tuner_try(tuner, setting, GT_PHASE_EXPLAIN, self->window_ns, error);
    const bool timed =
        gt_candidate_is_ok(after) && after->trial != earlier && !after->trial->result.rough;
    *figure = timed ? gt_metrics_get(&after->trial->result.metrics, tuner->goal->metric) : NAN;
    return after != NULL;
}

/* These windows are shorter than the final's, and where one holds few requests it scatters more. */
static bool time_winner(study *self, gt_error *error)
{
    double figure = NAN;
    if (!take_window(self, self->winner, &figure, error))
        return false;
    if (isnan(figure))
        return true;
    gt_samples_add(&self->centre, figure);
    const uint32_t count = self->centre.count;
    if (count > GT_MOST_USUAL_VALUES)
        return true;
    self->centre_figures[count - 1] = figure;
    const gt_samples usual = gt_samples_of_usual(self->centre_figures, count);
    self->tuner->evidence->effect_noise =
        count >= LEAST_WINDOWS_FOR_NOISE ? gt_samples_noise(&usual) : 0;
    return true;
}

/* A knob without any figure is a worse loss than some advice, so its first value may run late. */
static double last_share(const reading *value)
{
    return GT_SHARE_EXPLAIN + (value->turn == 0 ? 0.08 : 0);
}

/* Of many values that are alike, one window of some will beat the winner by luck. Another window
 * costs far less than the final that they would get. */
static bool looks_better(const study *self, const reading *value)
{
    return gt_tuner_is_challenge(self->tuner, relative_of(self, value)) &&
           value->candidate->log_miss <= 0 && gt_tuner_left_ns(self->tuner, GT_SHARE_CONFIRM) > 0;
}

/* The first pass gives every value a figure, and the later ones refine those that matter. */
static bool wants_window(const study *self, const reading *value, size_t pass)
{
    const gt_tuner *tuner = self->tuner;
    if (gt_setting_equal(&value->setting, self->winner))
        return false;
    if (value->candidate == NULL)
        return pass == 0 && gt_tuner_affords(tuner, &value->setting) &&
               gt_tuner_left_ns(tuner, last_share(value)) > 0;
    const bool seen = value->fresh.count > 0;
    if (pass == 0 || tuner->command || value->fresh.count >= pass)
        return false;
    return looks_better(self, value) ||
           (gt_clock_ns() < self->refine_until_ns &&
            relative_of(self, value) > (seen ? close_call : clearly_worse));
}

/* A knob's turn among its own values: what the baseline has comes first. */
static size_t turn_of(const study *self, const reading *value)
{
    const gt_setting *baseline = &self->tuner->sweep->baseline;
    if (gt_value_equal(value->value, *gt_setting_get(baseline, value->knob)))
        return 0;
    const bool changed = !gt_value_equal(*gt_setting_get(self->winner, value->knob),
                                         *gt_setting_get(baseline, value->knob));
    size_t turn = changed;
    for (const reading *other = self->readings; other < value; other++)
        turn += other->knob == value->knob && !gt_setting_equal(&other->setting, self->winner);
    return turn;
}

static bool take_reading(study *self, reading *value, gt_error *error)
{
    self->tuner->session->cutoff_ns = gt_tuner_moment(self->tuner, last_share(value) + 0.05);
    const bool centre_is_due = self->windows++ % WINDOWS_BETWEEN_WINNERS == 0;
    double figure = NAN;
    if ((centre_is_due && !self->tuner->command && !time_winner(self, error)) ||
        !take_window(self, &value->setting, &figure, error))
        return false;
    if (!isnan(figure))
        gt_samples_add(&value->fresh, figure);
    value->candidate = gt_tuner_find(self->tuner, &value->setting);
    return true;
}

/* Knobs take turns, the workload's own first, so that each has a figure if time runs out. */
static bool take_readings(study *self, gt_error *error)
{
    for (size_t pass = 0; pass < PASSES; pass++) {
        for (size_t turn = 0; turn <= self->count; turn++) {
            for (size_t i = self->count; i-- > 0;) {
                reading *value = &self->readings[i];
                if (value->turn == turn && wants_window(self, value, pass) &&
                    !take_reading(self, value, error))
                    return false;
            }
        }
    }
    return true;
}

/* Another device is shown at its own best, or else at its first failure: the winner's setting may
 * suit it badly, and take it long. */
static const gt_candidate *stand_in(const gt_tuner *tuner, const gt_setting *setting)
{
    const gt_device_record *device = gt_session_device(tuner->session, setting);
    const gt_candidate *best = gt_tuner_best(tuner, device);
    if (gt_candidate_loss(best) < 2 * gt_candidate_loss(tuner->leader) &&
        gt_tuner_affords(tuner, setting))
        return NULL;
    for (size_t i = 0; best == NULL && i < tuner->candidate_count; i++) {
        if (tuner->candidates[i]->device == device)
            best = tuner->candidates[i];
    }
    return best;
}

static void plan_reading(study *self, const char *knob, gt_value value)
{
    gt_tuner *tuner = self->tuner;
    gt_setting setting = *self->winner;
    if (!gt_value_equal(value, *gt_setting_get(self->winner, knob))) {
        const bool possible = gt_tuner_vary(tuner, self->winner, knob, value, &setting);
        const bool is_device = !tuner->command && strcmp(knob, "device") == 0;
        const gt_candidate *other = is_device ? stand_in(tuner, &setting) : NULL;
        if (other != NULL)
            setting = *gt_candidate_setting(other);
        else if (!possible || !gt_value_equal(*gt_setting_get(&setting, knob), value) ||
                 gt_setting_equal(&setting, self->winner))
            return; /* transfer_out at the mode of transfer is `same` again */
    }
    *GT_PUSH(tuner->arena, self->readings, self->count) =
        (reading){.knob = knob,
                  .value = value,
                  .setting = setting,
                  .candidate = gt_tuner_find(tuner, &setting)};
}

/* Single requests don't show what several in flight would give, so such a figure is no ground for
 * calling a value slower. It does show how far behind another device is. */
static bool is_understated(const study *self, const reading *taken)
{
    return gt_candidate_is_ok(taken->candidate) && taken->candidate->trial->result.rough &&
           !gt_setting_equal(&taken->setting, self->winner) && relative_of(self, taken) < 1 &&
           strcmp(taken->knob, "device") != 0;
}

static gt_variation describe(const study *self, const reading *taken)
{
    const gt_tuner *tuner = self->tuner;
    gt_setting alone = *self->winner;
    gt_setting_put(&alone, taken->knob, taken->value);
    gt_variation variation = {.value = taken->value,
                              .also = gt_setting_changes(&taken->setting, &alone),
                              .status = GT_STATUS_NOT_MEASURED,
                              .relative = NAN};
    if (taken->candidate == NULL || is_understated(self, taken))
        return variation;
    const bool own = gt_setting_equal(&taken->setting, self->winner);
    const gt_result *result =
        own ? &tuner->evidence->winner.result : &taken->candidate->trial->result;
    if (!own && gt_tuner_failed_audition(tuner, taken->candidate))
        result = &taken->candidate->alone->measured.result;
    variation.status = result->status;
    variation.metrics = result->metrics;
    variation.relative = own ? 1 : relative_of(self, taken);
    const gt_metric *broken = gt_goal_broken_limit(tuner->goal, &result->metrics);
    if (result->status == GT_STATUS_OK && broken != NULL)
        variation.broken_limit = broken->name;
    return variation;
}

bool gt_tuner_explain(gt_tuner *tuner, gt_error *error)
{
    const gt_space *space = &tuner->sweep->space;
    gt_evidence *evidence = tuner->evidence;
    study self = {.tuner = tuner,
                  .winner = &evidence->winner.setting,
                  .window_ns = gt_tuner_window_ns(tuner, usual_window_ns),
                  .refine_until_ns =
                      gt_max_ns(gt_tuner_refine_until(tuner, usual_length_ns, GT_SHARE_EXPLAIN),
                                gt_tuner_moment(tuner, GT_SPARE_EXPLAIN))};
    for (const gt_axis *axis = space->axes; axis < space->axes + space->axis_count; axis++) {
        const gt_values values = gt_tuner_neighbours(tuner, axis, self.winner);
        for (size_t i = 0; axis->values.count > 1 && i < values.count; i++)
            plan_reading(&self, axis->name, values.items[i]);
    }
    for (size_t i = 0; i < self.count; i++)
        self.readings[i].turn = turn_of(&self, &self.readings[i]);
    evidence->effect_noise = 0;
    if (!take_readings(&self, error))
        return false;
    evidence->effects = GT_NEW(tuner->arena, gt_effect, space->axis_count);
    evidence->effect_count = 0;
    for (size_t i = 0; i < self.count; i++) {
        if (i == 0 || self.readings[i].knob != self.readings[i - 1].knob)
            evidence->effects[evidence->effect_count++].knob = self.readings[i].knob;
        gt_effect *effect = &evidence->effects[evidence->effect_count - 1];
        *GT_PUSH(tuner->arena, effect->variations, effect->count) =
            describe(&self, &self.readings[i]);
    }
    return true;
}
