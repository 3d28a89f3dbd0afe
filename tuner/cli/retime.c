#include "cli/retime.h"

#include <math.h>

#include "base/clock.h"
#include "cli/machine.h"
#include "profile/entry.h"
#include "profile/fields.h"
#include "tune/pooled.h"

enum {
    WINDOWS = 5,
    MOST_ROUNDS = 4 /* of that many windows, while noise alone excuses a figure */
};

/* A figure that the new measurement must reach, or stay under. */
typedef struct bound {
    gt_metric metric;
    double noise; /* of the stored figure */
    bool floor;
    const char *field; /* where the entry has it */
} bound;

typedef struct bounds {
    bound items[GT_MAX_METRICS + 2];
    size_t count;
} bounds;

static bounds bounds_of(gt_arena *arena, const json_t *entry, const gt_goal *goal)
{
    const json_t *result = json_object_get(entry, "result");
    const gt_metrics stored = gt_field_metrics(arena, result);
    const gt_metric *rate = gt_metrics_find(&stored, GT_THROUGHPUT);
    const gt_metric *aim = gt_metrics_find(&stored, goal->metric);
    double low = 0;
    double high = 0;
    const bool spread = gt_field_interval(result, "throughput_ci", &low, &high);
    bounds all = {0};
    if (rate != NULL)
        all.items[all.count++] = (bound){*rate, spread ? high - rate->value : 0, true, "result"};
    if (aim != NULL && aim != rate)
        all.items[all.count++] = (bound){*aim, 0, goal->maximize, "result"};
    for (size_t i = 0; i < goal->limits.count; i++) {
        const gt_metric *limit = &goal->limits.items[i];
        all.items[all.count++] = (bound){*limit, 0, gt_goal_is_floor(goal, limit), "goal.limits"};
    }
    return all;
}

static double measured_value(const gt_pooled *pooled, const bound *held)
{
    return gt_metrics_get(&pooled->measured.result.metrics, held->metric.name);
}

/* Compares logarithms, so that a wide interval round a slow result can't excuse any slowdown. */
static bool is_worse(const gt_pooled *pooled, const bound *held, double tolerance, bool past_noise)
{
    const gt_samples samples = gt_pooled_samples(pooled, held->metric.name);
    const double now = measured_value(pooled, held);
    const double was = held->metric.value;
    const double allowed = was + (held->floor ? -tolerance : tolerance) * fabs(was);
    const double excess = held->floor ? allowed - now : now - allowed;
    if (!past_noise || !(excess > 0) || !(now > 0 && allowed > 0))
        return !(excess <= 0);
    const double noise = hypot(fmax(gt_samples_margin(&samples), 0) / now, held->noise / was);
    return fabs(log(now / allowed)) > log1p(noise);
}

static bool is_in_doubt(const gt_pooled *pooled, const bounds *all, double tolerance)
{
    for (size_t i = 0; i < all->count; i++) {
        if (is_worse(pooled, &all->items[i], tolerance, false) !=
            is_worse(pooled, &all->items[i], tolerance, true))
            return true;
    }
    return false;
}

static bool take_round(gt_session *session, gt_pooled *pooled, int64_t time_ns, gt_error *error)
{
    const int64_t end_ns = gt_clock_ns() + time_ns;
    const bool command = session->workload->engine == GT_ENGINE_COMMAND;
    for (size_t taken = 0; taken < WINDOWS || (command && gt_clock_ns() < end_ns); taken++) {
        if (!gt_pooled_measure(pooled, session, GT_PHASE_CONFIRM, time_ns / WINDOWS, error))
            return false;
        if (!gt_pooled_is_ok(pooled))
            break;
    }
    return true;
}

/* Both figures are written as the entry writes that metric, with its unit in the key. */
static void add_change(gt_arena *arena, json_t *changes, const bound *held, double now)
{
    json_t *before = json_object();
    json_t *after = json_object();
    gt_field_put_metric(before, &held->metric, 15);
    if (!isnan(now))
        gt_field_put_metric(after, &(gt_metric){held->metric.name, held->metric.unit, now}, 3);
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
    const bounds all = bounds_of(session->arena, entry, goal);
    gt_pooled *pooled = gt_pooled_new(session->arena, &setting);
    size_t rounds = 0;
    do {
        if (!take_round(session, pooled, retiming->time_ns, error))
            return false;
    } while (++rounds < MOST_ROUNDS && gt_pooled_is_ok(pooled) &&
             is_in_doubt(pooled, &all, retiming->tolerance));

    const gt_result *result = &pooled->measured.result;
    json_t *changes = json_object_get(verdict, "changes");
    json_object_set_new(verdict, "result",
                        gt_entry_result_for_goal_new(&pooled->measured, goal, true));
    if (!gt_pooled_is_ok(pooled)) {
        gt_print_note("gputune: %s: %s\n", gt_status_name(result->status), result->detail);
        gt_print_log(result->log);
        json_array_append_new(changes, json_pack("{ss ss ss}", "field", "result.status", "before",
                                                 "ok", "after", gt_status_name(result->status)));
        return true;
    }
    for (size_t i = 0; i < all.count; i++) {
        if (is_worse(pooled, &all.items[i], retiming->tolerance, true))
            add_change(session->arena, changes, &all.items[i],
                       measured_value(pooled, &all.items[i]));
    }
    if (is_in_doubt(pooled, &all, retiming->tolerance))
        gt_print_note("A figure is past the tolerance, but not beyond noise. A longer --time or a "
                      "quieter machine would tell\n");
    return true;
}
