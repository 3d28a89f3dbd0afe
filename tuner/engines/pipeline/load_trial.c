#include "engines/pipeline/load_trial.h"

#include <math.h>

#include "base/clock.h"
#include "engines/pipeline/open_loop.h"

/* At low rates a run lasts up to so many windows, to see this many items and gatherings. A trial
 * that tries several rates shares as many among them. */
enum {
    MOST_WINDOWS = 8,
    WANTED_ITEMS = 100,
    WANTED_GATHERINGS = 8,
    MOST_HALVINGS = 3,
};

/* The shares of its capacity at which a setting is tried, until one keeps the limits. They fall,
 * since a batch that has to gather can miss a limit at low rates too. */
static const double shares[] = {0.96, 0.8, 0.55, 0.3, 0.12, 0.03};
static const double close_enough = 1.05;
static const int64_t enough_for_capacity_ns = 50 * GT_MS;

typedef struct load_trial {
    gt_arena *arena;
    gt_service *service;
    const gt_workload *workload;
    gt_arrivals arrivals;
    int64_t window_ns; /* the shortest run */
    int64_t longest_ns;
    int64_t settle_by_ns; /* from then on, a rate that keeps the limits will do */
    double capacity;
} load_trial;

/* What one rate gave. */
typedef struct attempt {
    double rate;
    gt_served served;
    gt_metrics metrics;
    double miss; /* infinite for an overload */
} attempt;

/* A recording is played whole where that fits. Otherwise its worst part stands for it. */
static int64_t choose_stretch(load_trial *self)
{
    gt_arrivals *arrivals = &self->arrivals;
    const double window_ns = (double)self->window_ns;
    const double longest_ns = (double)self->longest_ns;
    const double gathering_ns =
        fmin((double)self->service->batch * arrivals->gap_ns, (double)self->service->max_wait_ns);
    const double wanted_ns =
        fmax(window_ns, fmax(WANTED_ITEMS * arrivals->gap_ns, WANTED_GATHERINGS * gathering_ns));
    if (self->workload->load.arrivals != GT_ARRIVALS_RECORDED)
        return (int64_t)fmin(wanted_ns, longest_ns);
    const double whole_ns = (double)arrivals->count * arrivals->gap_ns;
    const double plays = ceil(fmin(wanted_ns, longest_ns) / whole_ns);
    arrivals->first = 0;
    if (whole_ns <= longest_ns)
        return (int64_t)(plays * whole_ns - arrivals->gap_ns / 2);
    gt_arrivals_start_at_busiest(arrivals, (int64_t)longest_ns);
    return (int64_t)longest_ns;
}

/* Of the limits that a lower rate may help to keep. */
static double miss_of(const gt_goal *goal, const gt_metrics *metrics)
{
    double miss = 0;
    for (const gt_metric *limit = goal->limits.items;
         limit < goal->limits.items + goal->limits.count; limit++) {
        const gt_metric *own = gt_metrics_find(metrics, limit->name);
        if (own != NULL && !gt_goal_is_floor(goal, limit))
            miss = fmax(miss, gt_goal_miss(goal, limit, own->value));
    }
    return miss;
}

/* NULL on failure. */
static const attempt *run_at(load_trial *self, double rate, int64_t least_ns, gt_error *error)
{
    attempt *made = GT_NEW(self->arena, attempt, 1);
    const gt_served *served = &made->served;
    made->rate = rate;
    self->arrivals.gap_ns = GT_SECOND / rate;
    const int64_t length_ns = gt_max_ns(choose_stretch(self), least_ns);
    if (!gt_open_loop_run(self->service, &self->arrivals, length_ns, &made->served, error))
        return NULL;
    gt_metrics_put(&made->metrics, GT_THROUGHPUT, GT_UNIT_NONE, rate);
    gt_metrics_put_latencies(&made->metrics, &served->latencies);
    gt_metrics_put(&made->metrics, GT_HOST_CORES, GT_UNIT_NONE, served->cores);
    gt_metrics_put(&made->metrics, GT_ARRIVAL_LAG, GT_UNIT_TIME,
                   gt_histogram_quantile_ns(&served->lags, 0.99));
    made->miss =
        served->overload_rate > 0 ? INFINITY : miss_of(&self->workload->goal, &made->metrics);
    return made;
}

/* A queue takes many latencies to reach its usual length, so a shorter run that keeps the limits
 * is made again. */
static const attempt *try_rate(load_trial *self, double rate, gt_error *error)
{
    const attempt *made = run_at(self, rate, 0, error);
    while (made != NULL && made->miss <= 1) {
        const int64_t spent_ns = made->served.to_ns - made->served.from_ns;
        const int64_t needed_ns =
            gt_min_ns(gt_load_settling_ns(&made->metrics), 4 * self->longest_ns);
        if (3 * spent_ns >= 2 * needed_ns)
            break;
        made = run_at(self, rate, needed_ns, error);
    }
    return made;
}

/* Whether most items are late, and hardly less so than at the last, higher rate. */
static bool is_hopeless(const load_trial *self, const attempt *last, const attempt *next)
{
    const double limit_ns = gt_goal_latency_limit_ns(&self->workload->goal);
    const double median_ns = gt_metrics_get(&next->metrics, GT_LATENCY_P50);
    return last != NULL && isfinite(next->miss) && median_ns > limit_ns &&
           median_ns * close_enough > gt_metrics_get(&last->metrics, GT_LATENCY_P50);
}

/* Between a rate that keeps the limits and one that doesn't. */
static const attempt *narrow(load_trial *self, const attempt *kept, double missed_rate,
                             gt_error *error)
{
    for (size_t i = 0; i < MOST_HALVINGS && missed_rate > close_enough * kept->rate &&
                       self->service->now_ns(self->service) < self->settle_by_ns;
         i++) {
        const attempt *middle = try_rate(self, sqrt(kept->rate * missed_rate), error);
        if (middle == NULL)
            return NULL;
        if (middle->miss <= 1)
            kept = middle;
        else
            missed_rate = middle->rate;
    }
    return kept;
}

/* The nearest miss, if no rate keeps the limits. */
static const attempt *seek_rate(load_trial *self, double give_up_below, gt_error *error)
{
    const attempt *nearest = NULL;
    const attempt *last = NULL;
    for (size_t i = 0; i < GT_COUNT(shares); i++) {
        const attempt *next = try_rate(self, shares[i] * self->capacity, error);
        if (next == NULL)
            return NULL;
        if (next->miss <= 1)
            return last != NULL && last->rate > give_up_below
                       ? narrow(self, next, last->rate, error)
                       : next;
        nearest = nearest == NULL || next->miss < nearest->miss ? next : nearest;
        if (is_hopeless(self, last, next))
            break;
        last = next;
    }
    return nearest;
}

static void report_overload(const load_trial *self, double capacity, gt_result *result)
{
    result->status = GT_STATUS_OVERLOADED;
    result->detail = "items arrive faster than they are served, so the queue grows without end";
    result->metrics = (gt_metrics){0};
    gt_metrics_put(&result->metrics, GT_CAPACITY, GT_UNIT_NONE, fmin(capacity, self->capacity));
}

/* A stall can spoil a short timing, so a setting that seems too slow is timed again; and then for
 * longer, unless it is far from the rate. */
static bool find_capacity(load_trial *self, double rate, gt_error *error)
{
    static const struct {
        int64_t lengths;
        double least_share;
    } timings[] = {{1, 0}, {1, 0}, {4, 0.3}};
    const int64_t length_ns = gt_min_ns(self->window_ns / 2, enough_for_capacity_ns);
    for (size_t i = 0; i < GT_COUNT(timings) && (i == 0 || self->capacity < rate) &&
                       self->capacity >= timings[i].least_share * rate;
         i++) {
        double capacity = 0;
        const int64_t window_ns = timings[i].lengths * length_ns;
        if (!self->service->find_capacity(self->service, window_ns, &capacity, error))
            return false;
        self->capacity = fmax(self->capacity, capacity);
    }
    return true;
}

/* Settings that share a round meet the same arrivals. */
bool gt_load_trial_run(gt_arena *arena, gt_service *service, const gt_workload *workload,
                       const gt_request *request, gt_result *result, gt_histogram *latencies,
                       gt_error *error)
{
    const double rate = request->rate > 0 ? request->rate : workload->load.rate;
    load_trial self = {arena, service, workload, .window_ns = request->window_ns};
    if (!find_capacity(&self, rate, error))
        return false;
    if (self.capacity < rate) {
        report_overload(&self, self.capacity, result);
        return true;
    }
    self.arrivals = gt_arrivals_make(arena, &workload->load, request->round);
    /* An energy counter needs the whole window at one rate. */
    if (rate == 0 && gt_metrics_find(&workload->goal.limits, GT_ENERGY_PER_ITEM) == NULL)
        self.window_ns /= self.capacity < request->give_up_below ? 4 : 2;
    self.longest_ns = MOST_WINDOWS * self.window_ns / (rate == 0 ? 2 : 1);
    if (!service->prepare(service, error))
        return false;
    const int64_t start_ns = service->now_ns(service);
    self.settle_by_ns = start_ns + MOST_WINDOWS * request->window_ns;
    const attempt *found =
        rate > 0 ? run_at(&self, rate, 0, error) : seek_rate(&self, request->give_up_below, error);
    if (found == NULL)
        return false;
    result->loaded_ns = service->now_ns(service) - start_ns;
    result->timed = (gt_timed){.from_ns = found->served.from_ns, .to_ns = found->served.to_ns};
    result->requests = found->served.latencies.total;
    result->metrics = found->metrics;
    gt_metrics_put(&result->metrics, GT_CAPACITY, GT_UNIT_NONE, self.capacity);
    if (found->served.overload_rate > 0)
        report_overload(&self, found->served.overload_rate, result);
    else if (rate > 0)
        gt_histogram_merge(latencies, &found->served.latencies);
    return true;
}
