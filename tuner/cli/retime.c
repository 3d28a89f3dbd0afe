#include "cli/retime.h"

#include <math.h>

#include "base/clock.h"
#include "cli/machine.h"
#include "decide/figures.h"
#include "profile/entry.h"
#include "profile/fields.h"
#include "trials/sampler.h"

enum {
    LEAST_RUNS = 5,
    MOST_TIMES = 4 /* the time asked for, while a figure is undecided */
};

/* A figure of the entry, and as a goal's one limit, what a new measurement must keep to. */
typedef struct bound {
    gt_metric metric;
    gt_goal goal;
    const char *field; /* where the entry has it */
} bound;

typedef struct bounds {
    bound items[GT_MAX_METRICS + 2];
    size_t count;
} bounds;

static void add_bound(bounds *all, const gt_goal *goal, const gt_metric *metric, double slack,
                      const char *field)
{
    bound *held = &all->items[all->count++];
    *held = (bound){*metric, *goal, field};
    held->goal.limits = (gt_metrics){1, {*metric}};
    held->goal.limits.items[0].value +=
        (gt_goal_is_floor(goal, metric) ? -slack : slack) * fabs(metric->value);
}

/* The stored throughput is only known to within its interval. */
static bounds *bounds_of(gt_arena *arena, const json_t *entry, const gt_goal *goal,
                         double tolerance)
{
    const json_t *result = json_object_get(entry, "result");
    const gt_metrics stored = gt_field_metrics(arena, result);
    const gt_metric *rate = gt_metrics_find(&stored, GT_THROUGHPUT);
    const gt_metric *aim = gt_metrics_find(&stored, goal->metric);
    const double margin = gt_field_margin(result, GT_THROUGHPUT);
    bounds *all = GT_NEW(arena, bounds, 1);
    if (rate != NULL)
        add_bound(all, goal, rate, 1 - (1 - tolerance) / (isfinite(margin) ? exp(margin) : 1),
                  "result");
    if (aim != NULL && aim != rate)
        add_bound(all, goal, aim, tolerance, "result");
    for (size_t i = 0; i < goal->limits.count; i++)
        add_bound(all, goal, &goal->limits.items[i], tolerance, "goal.limits");
    return all;
}

/* Whether noise alone excuses a figure that is past its bound. */
static bool is_in_doubt(const gt_series *series, const bounds *all)
{
    for (size_t i = 0; series->failure == NULL && i < all->count; i++) {
        const gt_limit_test test = gt_test_limits(series, &all->items[i].goal);
        if (test.standing == GT_STANDING_UNDECIDED && test.miss > 1)
            return true;
    }
    return false;
}

/* Both figures are written as the entry writes that metric, with its unit in the key. */
static void add_change(gt_arena *arena, json_t *changes, const bound *held, double now)
{
    json_t *before = json_object();
    json_t *after = json_object();
    gt_field_put_metric(before, &held->metric, 15);
    if (!isnan(now))
        gt_field_put_metric(after, &(gt_metric){held->metric.name, held->metric.unit, .value = now},
                            3);
    const char *key = json_object_iter_key(json_object_iter(before));
    json_array_append_new(changes, json_pack("{ss sO sO?}", "field",
                                             gt_arena_format(arena, "%s.%s", held->field, key),
                                             "before", json_object_get(before, key), "after",
                                             json_object_get(after, key)));
    json_decref(before);
    json_decref(after);
}

bool gt_retime(gt_session *session, const char *profile_path, const json_t *entry,
               const gt_retiming *retiming, json_t *verdict, gt_error *error)
{
    gt_setting setting;
    if (!gt_plan_aloud(session, &(gt_overrides){0}, error) ||
        !gt_session_stored_setting(session, profile_path, &setting, error) ||
        !gt_sweep_admits(&session->sweep, &setting, error))
        return false;
    const gt_goal *goal = &session->workload->goal;
    const bounds *all = bounds_of(session->arena, entry, goal, retiming->tolerance);
    const gt_series *series = gt_session_series(session, &setting);
    for (size_t times = 1; times == 1 || (times <= MOST_TIMES && is_in_doubt(series, all));
         times++) {
        gt_race race = gt_session_race_alone(session, &setting, retiming->time_ns, LEAST_RUNS);
        race.terms.from_round = session->store.rounds + 1;
        if (!gt_race_run(&race, error))
            return false;
    }
    const gt_measured measured = gt_series_figures(series, goal, 1);
    const gt_result *result = &measured.result;
    json_t *changes = json_object_get(verdict, "changes");
    json_object_set_new(verdict, "result", gt_entry_result_for_goal_new(&measured, goal, true));
    if (result->status != GT_STATUS_OK) {
        gt_print_note("gputune: %s: %s\n", gt_status_name(result->status), result->detail);
        gt_print_log(result->log);
        json_array_append_new(changes, json_pack("{ss ss ss}", "field", "result.status", "before",
                                                 "ok", "after", gt_status_name(result->status)));
        return true;
    }
    for (const bound *held = all->items; held < all->items + all->count; held++) {
        if (gt_test_limits(series, &held->goal).standing == GT_STANDING_BEYOND)
            add_change(session->arena, changes, held,
                       gt_metrics_get(&result->metrics, held->metric.name));
    }
    if (is_in_doubt(series, all)) {
        json_object_set_new(verdict, "undecided", json_true());
        gt_print_note("A figure is past the tolerance, but not beyond noise. A longer --time or a "
                      "quieter machine would tell\n");
    }
    return true;
}
