#include "profile/entry.h"

#include <math.h>
#include <string.h>

#include "base/clock.h"
#include "base/text.h"
#include "profile/advice.h"
#include "profile/failures.h"
#include "profile/fields.h"
#include "profile/invocation.h"
#include "profile/rates.h"
#include "profile/strips.h"

enum {
    DIGITS = 3,
};

/* These leave out a string that is NULL or empty, and a container that is empty. */
static void put_string(json_t *object, const char *key, const char *text)
{
    if (text != NULL && text[0] != '\0')
        json_object_set_new(object, key, gt_field_string_new(text));
}

static void put_detail(json_t *object, const char *key, const char *detail)
{
    if (detail != NULL && detail[0] != '\0')
        gt_field_put(object, key, gt_field_detail_new(detail));
}

static void put_filled(json_t *object, const char *key, json_t *map)
{
    if (json_object_size(map) > 0)
        json_object_set(object, key, map);
    json_decref(map);
}

static void put_figure(json_t *object, const char *key, double value, int digits)
{
    if (isfinite(value) && value > 0)
        gt_field_put(object, key, gt_field_figure_new(value, digits));
}

/* Rounding never narrows it. */
static void put_interval(json_t *object, const char *key, double figure, double margin)
{
    const double low = -gt_round_up_digits(-figure / exp(margin), DIGITS);
    const double high = gt_round_up_digits(figure * exp(margin), DIGITS);
    if (isfinite(high) && low > 0)
        json_object_set_new(
            object, key,
            json_pack("[oo]", gt_field_figure_new(low, DIGITS), gt_field_figure_new(high, DIGITS)));
}

bool gt_entry_setting(gt_arena *arena, const json_t *entry, gt_setting *setting, gt_error *error)
{
    json_t *settings = json_object_get(entry, "settings");
    if (!json_is_object(settings) || json_object_size(settings) > GT_MAX_KNOBS)
        return GT_FAIL(error, GT_ERROR_INPUT, "an entry's settings must be a map of up to %d knobs",
                       GT_MAX_KNOBS);
    *setting = (gt_setting){0};
    const char *knob = NULL;
    const json_t *field = NULL;
    json_object_foreach (settings, knob, field) {
        if (!json_is_string(field) && !json_is_number(field))
            return GT_FAIL(error, GT_ERROR_INPUT, "%s must be a number or a string", knob);
        gt_value value = gt_field_value(field);
        if (value.kind == GT_VALUE_STRING)
            value.string = gt_arena_copy(arena, value.string);
        gt_setting_put(setting, gt_arena_copy(arena, knob), value);
    }
    return true;
}

static void put_p99(json_t *result, const gt_metric *metric, uint64_t requests, const gt_goal *goal)
{
    const bool few = requests > 0 && requests < GT_REQUESTS_FOR_P99;
    const bool wanted = strcmp(goal->metric, metric->name) == 0 ||
                        gt_metrics_find(&goal->limits, metric->name) != NULL;
    if (!few || wanted)
        gt_field_put_metric(result, metric, DIGITS);
    if (few)
        json_object_set_new(result, "latency_p99_requests", json_integer((json_int_t)requests));
}

/* The built-in metrics in their fixed order, then a command's own. */
static void put_metrics(json_t *result, const gt_measured *measured, const gt_goal *goal)
{
    const gt_metrics *metrics = &measured->result.metrics;
    for (size_t i = 0; i < gt_builtin_metrics.count; i++) {
        const gt_metric *metric = gt_metrics_find(metrics, gt_builtin_metrics.items[i].name);
        if (metric == NULL)
            continue;
        if (strcmp(metric->name, GT_LATENCY_P99) == 0)
            put_p99(result, metric, measured->result.requests, goal);
        else
            gt_field_put_metric(result, metric, DIGITS);
        if (strcmp(metric->name, GT_THROUGHPUT) == 0)
            put_interval(result, "throughput_ci", metric->value, measured->throughput_margin);
    }
    for (size_t i = 0; i < metrics->count; i++) {
        if (gt_metrics_find(&gt_builtin_metrics, metrics->items[i].name) == NULL)
            gt_field_put_metric(result, &metrics->items[i], DIGITS);
    }
}

/* A ratio says nothing of a metric that is zero or below. */
static void put_speedup(json_t *result, const gt_goal *goal, const gt_verdict *verdict)
{
    if (!(gt_metrics_get(&verdict->winner.result.metrics, goal->metric) > 0 &&
          gt_metrics_get(&verdict->baseline.result.metrics, goal->metric) > 0))
        return;
    put_figure(result, "speedup", verdict->gain.ratio, DIGITS);
    if (!gt_setting_equal(&verdict->winner.setting, &verdict->baseline.setting))
        put_interval(result, "speedup_ci", verdict->gain.ratio, verdict->gain.margin);
}

/* `verdict`, which gives the speed-up, is NULL but for the winner. */
static json_t *result_new(const gt_measured *measured, const gt_goal *goal,
                          const gt_verdict *verdict, bool confirmed)
{
    const gt_result *from = &measured->result;
    if (from->status != GT_STATUS_OK) {
        json_t *failure = json_pack("{ss}", "status", gt_status_name(from->status));
        put_detail(failure, "detail", from->detail);
        if (from->status == GT_STATUS_OVERLOADED)
            put_figure(failure, GT_CAPACITY, gt_result_full_rate(from), DIGITS);
        json_object_update_new(failure, json_pack("{sbsb}", "verified", 0, "confirmed", 0));
        return failure;
    }
    json_t *result = json_object();
    put_metrics(result, measured, goal);
    if (verdict != NULL)
        put_speedup(result, goal, verdict);
    const gt_metric *broken = gt_goal_broken_limit(goal, &from->metrics);
    put_string(result, "broken_limit", broken != NULL ? broken->name : NULL);
    put_string(result, "undecided_limit", broken == NULL ? measured->open_limit : NULL);
    if (from->rough)
        json_object_set_new(result, "rough", json_true());
    json_object_set_new(result, "verified", json_boolean(from->verified));
    put_detail(result, "unverified_reason", from->verified ? NULL : from->unverified_reason);
    json_object_set_new(result, "confirmed", json_boolean(confirmed));
    return result;
}

json_t *gt_entry_result_for_goal_new(const gt_measured *measured, const gt_goal *goal,
                                     bool confirmed)
{
    return result_new(measured, goal, NULL, confirmed);
}

/* Which device a command uses is its own affair, so the machine's first GPU stands in. */
static const gt_device_info *device_in_use(const gt_evidence *evidence)
{
    const gt_machine *machine = evidence->machine;
    if (evidence->engine != GT_ENGINE_COMMAND)
        return gt_machine_device(
            machine, evidence->engine,
            gt_setting_word(&evidence->verdict.winner.setting, GT_KNOB_DEVICE));
    const bool has_gpu = machine->device_count > 0 && machine->devices[0].type != GT_DEVICE_CPU;
    return has_gpu ? &machine->devices[0] : NULL;
}

json_t *gt_entry_match_new(const gt_evidence *evidence)
{
    json_t *match = json_object();
    const gt_device_info *device = device_in_use(evidence);
    if (device != NULL) {
        put_string(match, "device", device->name);
        put_string(match, "platform", device->platform);
        put_string(match, "driver", device->driver);
    }
    put_string(match, "cpu", evidence->machine->cpu);
    return match;
}

static json_t *baseline_new(const gt_evidence *evidence)
{
    json_t *result =
        result_new(&evidence->verdict.baseline, &evidence->goal, NULL, evidence->verdict.confirmed);
    if (gt_text_equal(evidence->verdict.baseline.result.unverified_reason,
                      evidence->verdict.winner.result.unverified_reason))
        json_object_del(result, "unverified_reason");
    return json_pack("{sb so so}", "assumed", evidence->baseline_assumed, "settings",
                     gt_field_settings_new(&evidence->verdict.baseline.setting), "result", result);
}

static json_t *explanations_new(gt_arena *scratch, const gt_evidence *evidence)
{
    json_t *explanations = json_object();
    for (size_t i = 0; i < evidence->verdict.effect_count; i++) {
        const gt_effect *effect = &evidence->verdict.effects[i];
        json_t *relative = json_object();
        for (size_t k = 0; k < effect->count; k++) {
            const gt_variation *variation = &effect->variations[k];
            if (variation->status == GT_STATUS_OK)
                put_figure(relative, gt_value_text(scratch, variation->value),
                           variation->gain.ratio, variation->gain.ratio < 1 ? DIGITS - 1 : DIGITS);
        }
        json_t *explanation = json_object();
        put_string(explanation, "why", effect->why);
        json_object_set_new(explanation, "relative", relative);
        gt_field_put(explanations, effect->knob, explanation);
    }
    return explanations;
}

static void put_ceilings(json_t *object, const gt_ceilings *ceilings)
{
    if (ceilings->has_bottleneck) {
        put_string(object, "bottleneck", gt_ceiling_name(ceilings->bottleneck));
        put_figure(object, "share", ceilings->share, ceilings->share < 1 ? DIGITS - 1 : DIGITS);
    }
    json_t *parts = json_object();
    for (size_t part = 0; part < GT_CEILING_COUNT; part++) {
        if (ceilings->measured[part])
            put_figure(parts, gt_ceiling_name((gt_ceiling)part), ceilings->throughput[part],
                       DIGITS);
    }
    put_filled(object, "ceilings", parts);
    json_t *link = json_object();
    put_figure(link, "up", ceilings->link.up, DIGITS);
    put_figure(link, "down", ceilings->link.down, DIGITS);
    put_figure(link, "both", ceilings->link.both, DIGITS);
    put_filled(object, "link_bytes_per_second", link);
}

static json_t *evidence_new(const gt_evidence *evidence)
{
    json_t *object = json_pack("{ss}", "engine", gt_engine_name(evidence->engine));
    if (evidence->watched)
        json_object_set_new(object, "watched", json_true());
    if (!evidence->verdict.goal_met)
        json_object_set_new(object, "goal_met", json_false());
    if (!evidence->verdict.confirmed && evidence->verdict.budget_needed_ns > 0)
        json_object_set_new(object, "budget_needed_seconds",
                            json_integer((evidence->verdict.budget_needed_ns - 1) / GT_SECOND + 1));
    if (evidence->verdict.contender_ratio > 0) {
        const gt_setting changes =
            gt_setting_changes(&evidence->verdict.contender, &evidence->verdict.winner.setting);
        json_object_set_new(
            object, "contender",
            json_pack("{so so}", "settings", gt_field_settings_new(&changes), "ratio",
                      gt_field_figure_new(evidence->verdict.contender_ratio, DIGITS)));
    }
    if (evidence->cut_short)
        json_object_set_new(object, "cut_short", json_true());
    put_detail(object, "devices_differ", evidence->verdict.winner.result.devices_differ);
    put_ceilings(object, &evidence->ceilings);
    gt_rates_put(object, evidence);
    gt_strips_put(object, evidence);
    gt_failures_put(object, &evidence->trials);
    json_t *fixed = json_object();
    for (size_t i = 0; i < evidence->fixed_count; i++)
        put_detail(fixed, evidence->fixed[i].knob, evidence->fixed[i].reason);
    put_filled(object, "fixed", fixed);
    gt_advice_put_remarks(object, &evidence->advice);
    return object;
}

/* Each trial is only held against the baseline, so it takes all of them to doubt that. */
static void doubt_outvoted(json_t *entry, const gt_advice *advice)
{
    json_t *results[] = {json_object_get(entry, "result"),
                         json_object_get(json_object_get(entry, "baseline"), "result")};
    if (gt_advice_find(advice, "baseline-outvoted") == NULL)
        return;
    for (size_t i = 0; i < GT_COUNT(results); i++)
        json_object_set_new(results[i], "verified", json_false());
    put_detail(results[0], "unverified_reason",
               "other settings agree with each other against the baseline");
}

json_t *gt_entry_new(const gt_evidence *evidence)
{
    gt_arena scratch = {0};
    json_t *entry = json_pack("{ss so}", "id", gt_machine_id(&scratch, evidence->machine), "match",
                              gt_entry_match_new(evidence));
    put_string(entry, "workload_digest", evidence->workload_digest);
    json_object_set_new(entry, "goal", gt_field_goal_new(&evidence->goal));
    json_object_set_new(entry, "settings",
                        gt_field_settings_new(&evidence->verdict.winner.setting));
    put_string(entry, "command", evidence->command);
    if (evidence->invocation_count > 0)
        json_object_set_new(entry, "exec", gt_invocation_new(evidence));
    json_object_set_new(entry, "result",
                        result_new(&evidence->verdict.winner, &evidence->goal, &evidence->verdict,
                                   evidence->verdict.confirmed));
    json_object_set_new(entry, "baseline", baseline_new(evidence));
    doubt_outvoted(entry, &evidence->advice);
    json_object_set_new(entry, "explanations", explanations_new(&scratch, evidence));
    json_object_set_new(
        entry, "advice",
        gt_advice_findings_new(&evidence->advice, &evidence->verdict.baseline.setting));
    json_object_set_new(entry, "evidence", evidence_new(evidence));
    gt_arena_release(&scratch);
    return entry;
}
