/* The winner and the baseline at other rates than the workload's.
 *
 * Under `rate: max` each trial so far has sought a rate for itself, which is enough to compare
 * settings but shows no limit to hold. So rates now race as settings did, in a store of their own,
 * and the one that is reported is the highest that is shown to be within the limits. */
#include <math.h>

#include "decide/constants.h"
#include "decide/figures.h"
#include "tune/tuner.h"

/* The first entrants, as shares of the rate that the setting's trials found. */
static const double first_shares[] = {0.93, 1, 0.8};
/* While none is within the limits, the next is this share of the lowest. */
static const double step_down = 0.6;
/* Where the curve is drawn, as shares of the capacity, in the order in which time allows. */
static const double drawn_shares[] = {0.5, 0.85, 0.1, 0.95, 0.7, 0.3};
enum {
    MOST_TURNS = 7,
    DRAWN_ROUNDS = 2,
    RATE_DIGITS = 3,
};

/* One setting's rates. A series stands for a rate, which is the one choice of its "setting". */
typedef struct rates {
    gt_race_sampler sampler;
    gt_tuner *tuner;
    gt_series *own; /* the setting's, in the run's store */
    gt_request request;
    gt_store store;
    int64_t settling_ns; /* the least window of a rate that may be reported */
} rates;

static double rate_of(const gt_series *series)
{
    return series->setting->choices[0].value.real;
}

/* A failure other than an overload counts against the setting, at whatever rate it came. */
static bool take(gt_race_sampler *sampler, gt_series *series, uint32_t round, gt_error *error)
{
    rates *self = (rates *)sampler;
    gt_session *session = self->tuner->session;
    gt_histogram latencies = {0};
    self->request.rate = rate_of(series);
    self->request.round = round;
    const gt_trial *trial =
        gt_session_measure_latencies(session, &self->request, &latencies, error);
    if (trial == NULL)
        return false;
    gt_store_add(&self->store, series, (gt_sample){.trial = trial, .round = round}, &latencies);
    if (gt_status_is_failure(trial->result.status) && trial->result.status != GT_STATUS_OVERLOADED)
        gt_store_add(&session->store, self->own, (gt_sample){.trial = trial}, NULL);
    return true;
}

static int64_t cost_ns(gt_race_sampler *sampler, const gt_series *series)
{
    const rates *self = (rates *)sampler;
    return gt_session_cost_ns(self->tuner->session, &self->request,
                              series->successes > 0 ? series : self->own);
}

static gt_race race_until(rates *self, int64_t window_ns, int64_t deadline_ns)
{
    gt_tuner *tuner = self->tuner;
    self->request.window_ns = gt_tuner_window_ns(tuner, window_ns);
    return (gt_race){.store = &self->store,
                     .sampler = &self->sampler,
                     .seed = tuner->options->seed,
                     .terms = {tuner->goal, .from_round = 1},
                     .deadline_ns = deadline_ns,
                     .most_rounds = GT_MOST_ROUNDS};
}

static void enter(rates *self, gt_race *race, double rate)
{
    gt_setting *setting = GT_NEW(self->tuner->arena, gt_setting, 1);
    gt_setting_put(setting, "rate", gt_real(gt_round_digits(rate, RATE_DIGITS)));
    gt_tuner_enter(self->tuner, race, gt_store_series(&self->store, setting));
}

static bool is_within(const rates *self, const gt_series *series)
{
    return series->failure == NULL &&
           gt_test_limits(series, self->tuner->goal).standing == GT_STANDING_WITHIN;
}

/* NULL if none is. */
static gt_series *highest_within(const rates *self)
{
    gt_series *best = NULL;
    for (size_t i = 0; i < self->store.count; i++) {
        gt_series *series = self->store.series[i];
        if (is_within(self, series) && (best == NULL || rate_of(series) > rate_of(best)))
            best = series;
    }
    return best;
}

/* The lowest entrant above that rate, or NULL. */
static const gt_series *next_above(const rates *self, double rate)
{
    const gt_series *next = NULL;
    for (size_t i = 0; i < self->store.count; i++) {
        const gt_series *series = self->store.series[i];
        if (rate_of(series) > rate && (next == NULL || rate_of(series) < rate_of(next)))
            next = series;
    }
    return next;
}

/* The rate that is worth entering next, or 0 once the answer is close enough. */
static double next_rate(const rates *self)
{
    const gt_series *best = highest_within(self);
    if (best == NULL) {
        const gt_series *lowest = next_above(self, 0);
        const gt_limit_test test = gt_test_limits(lowest, self->tuner->goal);
        const bool only_lacks_samples =
            lowest->failure == NULL && test.miss <= 1 && test.samples_needed > 0;
        return rate_of(lowest) * (only_lacks_samples ? 1 : step_down);
    }
    const gt_series *above = next_above(self, rate_of(best));
    if (above == NULL)
        return rate_of(best) / first_shares[0];
    return rate_of(above) > GT_WORTH_ADVISING * rate_of(best) ? sqrt(rate_of(above) * rate_of(best))
                                                              : 0;
}

/* An entrant that has failed or is beyond the limits has had its rounds. */
static gt_race race_of_open(rates *self, int64_t deadline_ns)
{
    gt_race race = race_until(self, GT_HEADLINE_WINDOW_NS, deadline_ns);
    self->request.window_ns = gt_max_ns(self->request.window_ns, self->settling_ns);
    gt_series *best = highest_within(self);
    if (best != NULL)
        gt_tuner_enter(self->tuner, &race, best);
    for (size_t i = self->store.count; i-- > 0;) {
        gt_series *series = self->store.series[i];
        if (series->failure == NULL && (best == NULL || rate_of(series) > rate_of(best)) &&
            gt_test_limits(series, self->tuner->goal).standing != GT_STANDING_BEYOND)
            gt_tuner_enter(self->tuner, &race, series);
    }
    race.least_rounds = GT_CONFIRMING_ROUNDS;
    return race;
}

/* Each turn may spend part of the time that is left on what is undecided. The last
 * gives the highest rate the samples that would show a rare stall. */
static bool race_rates(rates *self, double found, int64_t deadline_ns, gt_error *error)
{
    gt_race all = {0};
    for (size_t i = 0; i < GT_COUNT(first_shares); i++)
        enter(self, &all, first_shares[i] * found);
    for (size_t turn = 0; turn < MOST_TURNS && self->own->failure == NULL; turn++) {
        const double next = turn == 0 ? found : next_rate(self);
        if (next > 0)
            enter(self, &all, next);
        const gt_series *before = highest_within(self);
        gt_race race = race_of_open(self, deadline_ns);
        race.aim_ns = gt_clock_ns() + (deadline_ns - gt_clock_ns()) / (next > 0 ? 4 : 2);
        race.least_samples = next > 0 ? 0 : GT_LEAST_SAMPLES;
        if (!gt_race_run(&race, error))
            return false;
        if (next == 0 && highest_within(self) == before)
            break;
    }
    return true;
}

/* With none within the limits, the one that comes nearest; NULL if none was measured. */
static const gt_series *choose_rate(const rates *self)
{
    const gt_series *best = highest_within(self);
    if (best != NULL)
        return best;
    double least_miss = INFINITY;
    for (size_t i = 0; i < self->store.count; i++) {
        const gt_series *series = self->store.series[i];
        const double miss = fmax(gt_test_limits(series, self->tuner->goal).miss, 1);
        if (series->failure == NULL && series->successes > 0 && miss < least_miss) {
            best = series;
            least_miss = miss;
        }
    }
    return best;
}

/* Its figures become those at the chosen rate. */
static void restate(const rates *self, gt_measured *measured)
{
    const gt_goal *goal = self->tuner->goal;
    const gt_series *chosen = choose_rate(self);
    const gt_metric *open =
        chosen != NULL ? gt_test_limits(chosen, goal).limit : goal->limits.items;
    measured->open_limit = open != NULL ? open->name : NULL;
    if (chosen != NULL)
        measured->result = gt_series_figures(chosen, goal, 1).result;
}

/* Whether time ran out with a wide gap above the highest rate within the limits. */
static bool is_coarse(const rates *self)
{
    const gt_series *best = highest_within(self);
    const gt_series *above = best != NULL ? next_above(self, rate_of(best)) : NULL;
    return best != NULL && (above == NULL || first_shares[2] * rate_of(above) > rate_of(best));
}

static bool is_drawn(const rates *self, double rate)
{
    const gt_series *next = next_above(self, rate / GT_WORTH_ADVISING);
    return next != NULL && rate_of(next) < rate * GT_WORTH_ADVISING;
}

/* Each is a race of its own, so that one overload ends no other. */
static bool draw_rates(rates *self, double capacity, int64_t deadline_ns, gt_error *error)
{
    for (size_t i = 0; i < GT_COUNT(drawn_shares) && self->own->failure == NULL; i++) {
        gt_race race = race_until(self, 2 * GT_RACE_WINDOW_NS, deadline_ns);
        if (!is_drawn(self, drawn_shares[i] * capacity))
            enter(self, &race, drawn_shares[i] * capacity);
        race.least_rounds = DRAWN_ROUNDS;
        if (!gt_race_run(&race, error))
            return false;
    }
    return true;
}

static gt_curve curve_of(const rates *self, const gt_measured *measured, double capacity)
{
    gt_curve curve = {.capacity = capacity};
    for (const gt_series *series = next_above(self, 0); series != NULL;
         series = next_above(self, rate_of(series))) {
        const gt_result result = gt_series_figures(series, self->tuner->goal, 1).result;
        if (result.status == GT_STATUS_OK && !result.rough)
            *GT_PUSH(self->tuner->arena, curve.points, curve.count) = result.metrics;
    }
    if (measured->result.status != GT_STATUS_OK ||
        gt_load_seeks_rate(&self->tuner->session->workload->load))
        return curve;
    size_t place = curve.count;
    const double rate = gt_metrics_get(&measured->result.metrics, GT_THROUGHPUT);
    *GT_PUSH(self->tuner->arena, curve.points, curve.count) = (gt_metrics){0};
    for (; place > 0 && gt_metrics_get(&curve.points[place - 1], GT_THROUGHPUT) > rate; place--)
        curve.points[place] = curve.points[place - 1];
    curve.points[place] = measured->result.metrics;
    return curve;
}

static bool examine(gt_tuner *tuner, gt_measured *measured, int64_t deadline_ns, gt_curve *curve,
                    gt_error *error)
{
    const gt_metrics *metrics = &measured->result.metrics;
    gt_series overloaded = {.setting = &measured->setting};
    rates self = {{take, cost_ns, gt_clock_ns, NULL},
                  tuner,
                  measured->result.status == GT_STATUS_OK
                      ? gt_store_find(&tuner->session->store, &measured->setting)
                      : &overloaded,
                  {GT_TRIAL_RATE, GT_PHASE_CONFIRM, .setting = measured->setting},
                  {.arena = tuner->arena, .goal = tuner->goal},
                  gt_min_ns(gt_load_settling_ns(metrics), tuner->rates_ns / 40)};
    const bool seeks = gt_load_seeks_rate(&tuner->session->workload->load) &&
                       measured->result.status == GT_STATUS_OK &&
                       gt_goal_broken_limit(tuner->goal, metrics) == NULL;
    if (seeks) {
        const int64_t raced_ns = deadline_ns - (deadline_ns - gt_clock_ns()) / 6;
        if (!race_rates(&self, gt_metrics_get(metrics, GT_THROUGHPUT), raced_ns, error))
            return false;
        restate(&self, measured);
        tuner->evidence->cut_short |= curve == &tuner->evidence->winner_curve && is_coarse(&self);
    }
    measured->throughput_margin = INFINITY; /* a rate is offered, not measured */
    const double capacity = gt_metrics_get(metrics, GT_CAPACITY);
    if (capacity > 0 && !draw_rates(&self, capacity, deadline_ns, error))
        return false;
    *curve = capacity > 0 ? curve_of(&self, measured, capacity) : (gt_curve){0};
    return true;
}

/* The gain stays that of the rounds which the two shared, unless these rates contradict it. */
static void judge_rates(gt_tuner *tuner, gt_verdict *verdict)
{
    const gt_metrics *ours = &verdict->winner.result.metrics;
    const gt_metrics *theirs = &verdict->baseline.result.metrics;
    verdict->goal_met = verdict->goal_met && gt_goal_broken_limit(tuner->goal, ours) == NULL;
    if (gt_goal_broken_limit(tuner->goal, theirs) != NULL)
        verdict->gain.ratio = NAN;
    const bool contradicted = verdict->baseline.open_limit == NULL && verdict->gain.ratio > 1 &&
                              gt_goal_gain(tuner->goal, ours, theirs) < 1;
    if (verdict->goal_met && (verdict->winner.open_limit != NULL || contradicted)) {
        verdict->confirmed = false;
        verdict->budget_needed_ns = gt_min_ns(3 * tuner->budget_ns, GT_FOREVER);
    }
}

static bool examine_both(gt_tuner *tuner, gt_verdict *verdict, int64_t time_ns, gt_error *error)
{
    gt_evidence *evidence = tuner->evidence;
    const bool same = gt_setting_equal(&verdict->winner.setting, &verdict->baseline.setting);
    const int64_t end_ns = gt_clock_ns() + time_ns;
    tuner->session->cutoff_ns = end_ns;
    if (!examine(tuner, &verdict->winner, end_ns - (same ? 0 : time_ns / 3),
                 &evidence->winner_curve, error))
        return false;
    if (same)
        verdict->baseline = verdict->winner;
    return same || examine(tuner, &verdict->baseline, end_ns, &evidence->baseline_curve, error);
}

/* Its time was set aside, so the steps that follow are put off by as much. */
bool gt_tuner_try_rates(gt_tuner *tuner, gt_error *error)
{
    gt_evidence *evidence = tuner->evidence;
    if (tuner->rates_ns == 0)
        return true;
    const bool seeks = gt_load_seeks_rate(&evidence->load);
    const int64_t start_ns = gt_clock_ns();
    gt_verdict verdict = evidence->verdict;
    evidence->verdict.confirmed = verdict.confirmed && !seeks;
    const gt_candidate *nearest = gt_tuner_least_overloaded(tuner, NULL);
    if (verdict.winner.result.status == GT_STATUS_OVERLOADED && nearest != NULL)
        verdict.winner = gt_series_figures(nearest->series, tuner->goal, 1);
    evidence->winner_curve = evidence->baseline_curve = (gt_curve){0};
    if (!examine_both(tuner, &verdict, tuner->rates_ns, error))
        return false;
    if (seeks)
        judge_rates(tuner, &verdict);
    evidence->verdict = verdict;
    const int64_t spent_ns = gt_min_ns(gt_clock_ns() - start_ns, tuner->rates_ns - 1);
    tuner->rates_ns -= spent_ns;
    tuner->session->start_ns += spent_ns;
    tuner->search_end_ns += spent_ns;
    return true;
}
