#include "tune/screening.h"

#include <math.h>

#include "decide/constants.h"
#include "decide/figures.h"

static gt_setting with(const gt_setting *setting, const char *knob, gt_value value)
{
    gt_setting changed = *setting;
    gt_setting_put(&changed, knob, value);
    return changed;
}

static gt_setting unfixed(const gt_screening *self)
{
    return gt_command_unfixed(self->sweep->arena, &self->sweep->workload->command, &self->centre);
}

static gt_setting alone(const gt_screening *self, const char *knob)
{
    const gt_setting none = unfixed(self);
    return with(&none, knob, *gt_setting_get(&self->centre, knob));
}

static bool is_screened(const gt_screening *self, const gt_axis *axis)
{
    return axis->values.count > 1 &&
           gt_command_fix(&self->sweep->workload->command, axis->name) != NULL;
}

static void add_set(gt_screening *self, gt_setting setting)
{
    for (size_t i = 0; i < self->set_count; i++) {
        if (gt_setting_equal(&self->sets[i], &setting))
            return;
    }
    if (gt_sweep_admits(self->sweep, &setting, NULL))
        *GT_PUSH(self->sweep->arena, self->sets, self->set_count) = setting;
}

/* A short program ends before all have had a turn, so those that say most come first. */
static void list_sets(gt_screening *self)
{
    const gt_space *space = &self->sweep->space;
    const gt_axis *const end = space->axes + space->axis_count;
    add_set(self, self->centre);
    for (const gt_axis *axis = space->axes; axis < end; axis++) {
        if (is_screened(self, axis))
            add_set(self, with(&self->centre, axis->name, axis->values.items[0]));
    }
    add_set(self, unfixed(self));
    for (const gt_axis *axis = space->axes; axis < end; axis++) {
        if (is_screened(self, axis))
            add_set(self, alone(self, axis->name));
    }
    for (const gt_axis *axis = space->axes; axis < end; axis++) {
        for (size_t i = axis->values.count; is_screened(self, axis) && i-- > 0;)
            add_set(self, with(&self->centre, axis->name, axis->values.items[i]));
    }
}

static void store_turns(gt_screening *self, const gt_setting *setting, const gt_turns *turns)
{
    for (uint32_t round = 1; round <= turns->count && round <= GT_MOST_ROUNDS; round++) {
        gt_series *series = gt_store_series(&self->store, setting);
        gt_trial *turn = GT_NEW(self->store.arena, gt_trial, 1);
        gt_metrics_put(&turn->result.metrics, GT_THROUGHPUT, GT_UNIT_NONE, turns->rates[round - 1]);
        gt_store_add(&self->store, series, (gt_sample){.trial = turn, .round = round}, NULL);
    }
}

void gt_screening_init(gt_screening *screening, gt_sweep *sweep, const gt_setting *centre)
{
    *screening = (gt_screening){.sweep = sweep,
                                .centre = *centre,
                                .goal = {.metric = GT_THROUGHPUT, .maximize = true},
                                .store = {.arena = sweep->arena, .goal = &screening->goal}};
    list_sets(screening);
}

void gt_screening_take(gt_screening *screening, const gt_turns *turns)
{
    for (size_t i = 0; i < screening->set_count; i++)
        store_turns(screening, &screening->sets[i], &turns[i]);
}

/* How many times as fast the one was in the median round, which a stall doesn't move; NaN with
 * fewer rounds than that. */
static double lead(const gt_screening *self, gt_setting one, gt_setting other, size_t least_rounds)
{
    const gt_series *a = gt_store_find(&self->store, &one);
    const gt_series *b = gt_store_find(&self->store, &other);
    double ratios[GT_MOST_ROUNDS];
    size_t count = 0;
    for (; a != NULL && b != NULL && count < a->count && count < b->count; count++)
        ratios[count] = a->samples[count].figure / b->samples[count].figure;
    return count >= least_rounds ? gt_median(ratios, count) : NAN;
}

/* Two fixes may mend the same thing, and then neither gains beside the other. */
static bool is_needless(const gt_screening *self, const char *knob, gt_value off)
{
    return lead(self, self->centre, with(&self->centre, knob, off), 1) < GT_WORTH_PURSUING &&
           lead(self, alone(self, knob), unfixed(self), 1) < GT_WORTH_PURSUING;
}

/* A stall in the centre's turn flatters all others, so few rounds speak only for the fastest. */
static bool leads_by_far(const gt_screening *self, gt_setting set)
{
    for (size_t i = 0; i < self->set_count; i++) {
        if (lead(self, self->sets[i], set, 1) > 1)
            return false;
    }
    return lead(self, set, self->centre, 1) > GT_ONE_SAMPLE_OFF;
}

static gt_value best_value(const gt_screening *self, const gt_axis *axis)
{
    const gt_setting none = unfixed(self);
    const gt_value off = *gt_setting_get(&none, axis->name);
    gt_value best = *gt_setting_get(&self->centre, axis->name);
    if (gt_values_find(&axis->values, off) < axis->values.count &&
        is_needless(self, axis->name, off))
        best = off;
    const gt_setting kept = with(&self->centre, axis->name, best);
    double best_lead = GT_WORTH_ADVISING;
    for (size_t i = 0; i < axis->values.count; i++) {
        const gt_value value = axis->values.items[i];
        const gt_setting set = with(&self->centre, axis->name, value);
        const double own =
            lead(self, set, kept, leads_by_far(self, set) ? 1 : GT_CONFIRMING_ROUNDS);
        if (own > best_lead) {
            best = value;
            best_lead = own;
        }
    }
    return best;
}

/* That no fix gains is for whole runs to show, so the best of them still has its race. */
static gt_setting best_rival(const gt_screening *self, const gt_setting *nominee)
{
    gt_setting best = self->centre;
    double best_lead = 0;
    for (size_t i = 0; i < self->set_count; i++) {
        const double own = lead(self, self->sets[i], *nominee, 1);
        if (own > best_lead && !gt_setting_equal(&self->sets[i], nominee) &&
            gt_space_locate(&self->sweep->space, &self->sets[i], &(gt_point){0})) {
            best = self->sets[i];
            best_lead = own;
        }
    }
    return best;
}

gt_setting gt_screening_nominee(const gt_screening *screening)
{
    gt_sweep *sweep = screening->sweep;
    gt_setting nominee = screening->centre;
    for (size_t i = 0; i < sweep->space.axis_count; i++) {
        const gt_axis *axis = &sweep->space.axes[i];
        const gt_setting changed = is_screened(screening, axis)
                                       ? with(&nominee, axis->name, best_value(screening, axis))
                                       : nominee;
        nominee = gt_sweep_admits(sweep, &changed, NULL) ? changed : nominee;
    }
    return gt_setting_equal(&nominee, &sweep->baseline) ? best_rival(screening, &nominee) : nominee;
}

static gt_comparison compare(const gt_screening *self, gt_setting one, gt_setting other)
{
    const gt_series *a = gt_store_find(&self->store, &one);
    const gt_series *b = gt_store_find(&self->store, &other);
    if (a == NULL || b == NULL)
        return (gt_comparison){.ratio = NAN, .margin = INFINITY};
    gt_comparison gain =
        gt_compare(a, b, &(gt_terms){&self->goal, 1, 1, gt_store_noise(&self->store)});
    if (gain.rounds < GT_CONFIRMING_ROUNDS) /* too few to show their own scatter */
        gain.order = gt_order_of(gain.ratio, fmin(gain.margin, log(GT_ONE_SAMPLE_OFF)));
    return gain;
}

gt_comparison gt_screening_alone(const gt_screening *screening, const char *knob)
{
    return compare(screening, alone(screening, knob), unfixed(screening));
}

gt_effect gt_screening_effect(const gt_screening *screening, const gt_axis *axis, gt_value own)
{
    const gt_setting *centre = &screening->centre;
    gt_effect effect = {.knob = axis->name};
    for (size_t i = 0; i < axis->values.count; i++) {
        const gt_value value = axis->values.items[i];
        const gt_comparison gain =
            compare(screening, with(centre, axis->name, value), with(centre, axis->name, own));
        *GT_PUSH(screening->sweep->arena, effect.variations, effect.count) =
            (gt_variation){.value = value,
                           .status = isnan(gain.ratio) ? GT_STATUS_NOT_MEASURED : GT_STATUS_OK,
                           .gain = gain};
    }
    return effect;
}
