#include "profile/fields.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

#include "base/text.h"

enum {
    LONGEST_DETAIL = 240,
    EXACT_DIGITS = 15,
};

static const struct {
    const char *suffix;
    double scale;
} units[] = {
    [GT_UNIT_NONE] = {"", 1}, [GT_UNIT_TIME] = {"_us", 1e3}, [GT_UNIT_BYTES] = {"_bytes", 1}};

/* A result's keys that are not metrics. A command's metric of such a name gets the prefix. */
static const char *const reserved_keys[] = {"status",        "detail",
                                            "throughput_ci", "latency_p99_requests",
                                            "speedup",       "speedup_ci",
                                            "verified",      "confirmed",
                                            "rough",         "unverified_reason",
                                            "broken_limit",  "undecided_limit"};
static const char clash_prefix[] = "metric_";

static bool is_reserved(const char *key)
{
    for (size_t i = 0; i < GT_COUNT(reserved_keys); i++) {
        if (strcmp(key, reserved_keys[i]) == 0)
            return true;
    }
    return false;
}

json_t *gt_field_string_new(const char *text)
{
    json_t *string = json_string(text);
    if (string != NULL)
        return string;
    gt_arena scratch = {0};
    string = json_string(gt_text_clean(&scratch, text, strlen(text)));
    gt_arena_release(&scratch);
    return string;
}

/* The length of the folders of the absolute path that starts at `at`, or 0. A path in quotes may
 * hold spaces. */
static size_t folders_length(const char *at, char before)
{
    if (at[0] != '/' || strchr(" \t\n'\"`([<=:,", before) == NULL)
        return 0;
    const char *ends = before == '\'' || before == '"' ? "'\"\n" : " \t\n'\"`,:";
    size_t length = strcspn(at, ends);
    while (length > 0 && at[length - 1] == '/')
        length--;
    const char *last_slash = memrchr(at, '/', length);
    return last_slash != NULL ? (size_t)(last_slash - at) + 1 : 0;
}

json_t *gt_field_detail_new(const char *detail)
{
    gt_arena scratch = {0};
    gt_text line = {.arena = &scratch};
    const char *at = gt_text_clean(&scratch, detail, strlen(detail));
    for (char before = ' '; *at != '\0'; before = at[-1]) {
        const size_t blanks = strspn(at, " \t\n");
        const size_t folders = folders_length(at, before);
        if (line.length >= LONGEST_DETAIL && (*at & 0xc0) != 0x80) {
            gt_text_add(&line, "...");
            break;
        }
        if (blanks > 0 && line.length > 0 && at[blanks] != '\0')
            gt_text_add(&line, " ");
        if (blanks + folders == 0)
            gt_text_add_bytes(&line, at++, 1);
        at += blanks + folders;
    }
    json_t *string = json_string(gt_text_string(&line));
    gt_arena_release(&scratch);
    return string;
}

json_t *gt_field_value_new(gt_value value)
{
    if (value.kind == GT_VALUE_STRING)
        return gt_field_string_new(value.string);
    return value.kind == GT_VALUE_REAL ? json_real(value.real) : json_integer(value.integer);
}

json_t *gt_field_figure_new(double value, int digits)
{
    const double rounded = gt_round_digits(value, digits);
    const bool whole = rounded == floor(rounded) && fabs(rounded) < 1e15 &&
                       (fabs(rounded) >= 100 || digits == EXACT_DIGITS);
    return whole ? json_integer((json_int_t)rounded) : json_real(rounded);
}

void gt_field_put(json_t *object, const char *key, json_t *value)
{
    json_t *valid_key = gt_field_string_new(key);
    json_object_set_new(object, json_string_value(valid_key), value);
    json_decref(valid_key);
}

void gt_field_put_metric(json_t *object, const gt_metric *metric, int digits)
{
    gt_arena scratch = {0};
    const char *key = gt_arena_format(&scratch, "%s%s", metric->name, units[metric->unit].suffix);
    if (is_reserved(key))
        key = gt_arena_format(&scratch, "%s%s", clash_prefix, key);
    const bool counted = strcmp(metric->name, GT_DEVICE_MEMORY) == 0;
    gt_field_put(object, key,
                 gt_field_figure_new(metric->value / units[metric->unit].scale,
                                     counted ? EXACT_DIGITS : digits));
    gt_arena_release(&scratch);
}

/* Limits that point the unusual way have maps of their own. */
static const char *const limit_keys[] = {
    [GT_BOUND_USUAL] = "limits", [GT_BOUND_LEAST] = "at_least", [GT_BOUND_MOST] = "at_most"};

json_t *gt_field_goal_new(const gt_goal *goal)
{
    json_t *object = json_pack("{so}", goal->maximize ? "maximize" : "minimize",
                               gt_field_string_new(goal->metric));
    for (size_t i = 0; i < goal->limits.count; i++) {
        const gt_metric *limit = &goal->limits.items[i];
        const char *key = limit_keys[limit->bound];
        if (json_object_get(object, key) == NULL)
            json_object_set_new(object, key, json_object());
        gt_field_put_metric(json_object_get(object, key), limit, EXACT_DIGITS);
    }
    return object;
}

const char *gt_field_string(const json_t *object, const char *key)
{
    return json_string_value(json_object_get(object, key));
}

double gt_field_number(const json_t *object, const char *key)
{
    const json_t *number = json_object_get(object, key);
    return json_is_number(number) ? json_number_value(number) : NAN;
}

bool gt_field_interval(const json_t *object, const char *key, double *low, double *high)
{
    const json_t *pair = json_object_get(object, key);
    *low = json_number_value(json_array_get(pair, 0));
    *high = json_number_value(json_array_get(pair, 1));
    return json_array_size(pair) == 2;
}

gt_value gt_field_value(const json_t *value)
{
    if (json_is_string(value))
        return gt_string(json_string_value(value));
    return json_is_real(value) ? gt_real(json_real_value(value))
                               : gt_integer(json_integer_value(value));
}

bool gt_field_equal(const json_t *a, const json_t *b)
{
    if (json_is_number(a) && json_is_number(b))
        return gt_value_equal(gt_field_value(a), gt_field_value(b));
    if (!json_is_object(a) || !json_is_object(b))
        return a == b || json_equal(a, b);
    const char *key = NULL;
    const json_t *value = NULL;
    json_object_foreach ((json_t *)a, key, value) {
        if (!gt_field_equal(value, json_object_get(b, key)))
            return false;
    }
    return json_object_size(a) == json_object_size(b);
}

static gt_metric metric_of_key(gt_arena *arena, const char *key, double value)
{
    const size_t length = strlen(key);
    const size_t prefix = sizeof clash_prefix - 1;
    if (strncmp(key, clash_prefix, prefix) == 0 && is_reserved(key + prefix))
        return (gt_metric){key + prefix, GT_UNIT_NONE, .value = value};
    for (size_t unit = GT_UNIT_TIME; unit < GT_COUNT(units); unit++) {
        const size_t suffix = strlen(units[unit].suffix);
        if (length > suffix && strcmp(key + length - suffix, units[unit].suffix) == 0)
            return (gt_metric){gt_arena_slice(arena, key, length - suffix), (gt_unit)unit,
                               .value = value * units[unit].scale};
    }
    return (gt_metric){key, GT_UNIT_NONE, .value = value};
}

gt_metrics gt_field_metrics(gt_arena *arena, const json_t *object)
{
    gt_metrics metrics = {0};
    const char *key = NULL;
    const json_t *value = NULL;
    json_object_foreach ((json_t *)object, key, value) {
        if (!json_is_number(value) || is_reserved(key) || metrics.count == GT_MAX_METRICS)
            continue;
        const gt_metric metric = metric_of_key(arena, key, json_number_value(value));
        gt_metrics_put(&metrics, metric.name, metric.unit, metric.value);
    }
    return metrics;
}

gt_goal gt_field_goal(gt_arena *arena, const json_t *entry)
{
    const json_t *object = json_object_get(entry, "goal");
    const char *least = gt_field_string(object, "minimize");
    const char *name = least != NULL ? least : gt_field_string(object, "maximize");
    gt_goal goal = {.metric = name != NULL ? name : GT_THROUGHPUT, .maximize = least == NULL};
    for (size_t bound = 0; bound < GT_COUNT(limit_keys); bound++) {
        const gt_metrics limits =
            gt_field_metrics(arena, json_object_get(object, limit_keys[bound]));
        for (size_t i = 0; i < limits.count && goal.limits.count < GT_MAX_METRICS; i++) {
            goal.limits.items[goal.limits.count] = limits.items[i];
            goal.limits.items[goal.limits.count++].bound = (gt_bound)bound;
        }
    }
    const gt_metrics metrics = gt_field_metrics(arena, json_object_get(entry, "result"));
    if (gt_metrics_find(&metrics, goal.metric) == NULL) /* its own name may end like a unit */
        goal.metric = metric_of_key(arena, goal.metric, 0).name;
    const gt_metric *measured = gt_metrics_find(&metrics, goal.metric);
    goal.unit = measured != NULL ? measured->unit : GT_UNIT_NONE;
    return goal;
}

json_t *gt_field_settings_new(const gt_setting *setting)
{
    json_t *settings = json_object();
    for (size_t i = 0; i < setting->count; i++)
        gt_field_put(settings, setting->choices[i].name,
                     gt_field_value_new(setting->choices[i].value));
    return settings;
}

double gt_field_margin(const json_t *object, const char *key)
{
    char name[64];
    double low = 0;
    double high = 0;
    (void)snprintf(name, sizeof name, "%s_ci", key);
    return gt_field_interval(object, name, &low, &high) && low > 0 && high >= low
               ? log(high / low) / 2
               : INFINITY;
}
