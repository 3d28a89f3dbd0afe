#include "worker/codec.h"

#include <string.h>

#include "base/text.h"

typedef enum field_type {
    BOOLEAN,
    ENUM,
    UINT32,
    INT64,
    REAL,
    STRING
} field_type;

/* A member of a struct. An enum has a count of values, and the largest is never exceeded. */
typedef struct field {
    const char *key;
    size_t offset;
    field_type type;
    uint32_t values;
} field;

#define FIELD(type, member, ...)                                                                   \
    {                                                                                              \
#member, offsetof(type, member), __VA_ARGS__                                               \
    }

/* NOLINTBEGIN(bugprone-macro-parentheses): offsetof takes no parentheses round a member */
#define FIGURE(type, member)                                                                       \
    FIELD(type, member.known, BOOLEAN, 0), FIELD(type, member.value, REAL, 0)
/* NOLINTEND(bugprone-macro-parentheses) */

static const field device_fields[] = {
    FIELD(gt_device_info, engine, ENUM, GT_ENGINE_COMMAND),
    FIELD(gt_device_info, type, ENUM, GT_DEVICE_CPU + 1),
    FIELD(gt_device_info, name, STRING, 0),
    FIELD(gt_device_info, platform, STRING, 0),
    FIELD(gt_device_info, driver, STRING, 0),
    FIELD(gt_device_info, pci, STRING, 0),
    FIELD(gt_device_info, uuid, STRING, 0),
    FIELD(gt_device_info, ordinal, UINT32, 0),
    FIELD(gt_device_info, compute_units, UINT32, 0),
    FIELD(gt_device_info, memory_bytes, INT64, 0),
    FIELD(gt_device_info, largest_buffer_bytes, INT64, 0),
    FIELD(gt_device_info, shares_host_memory, BOOLEAN, 0),
    FIELD(gt_device_info, has_graphs, BOOLEAN, 0),
};

static const field request_fields[] = {
    FIELD(gt_request, kind, ENUM, GT_TRIAL_KIND_COUNT),
    FIELD(gt_request, phase, ENUM, GT_PHASE_COUNT),
    FIELD(gt_request, window_ns, INT64, 0),
    FIELD(gt_request, allowance_ns, INT64, 0),
    FIELD(gt_request, give_up_below, REAL, 0),
    FIELD(gt_request, rate, REAL, 0),
    FIELD(gt_request, round, UINT32, 0),
    FIELD(gt_request, launches, INT64, 0),
    FIELD(gt_request, waits, INT64, 0),
    FIELD(gt_request, start, ENUM, GT_START_COUNT),
    FIELD(gt_request, watched, BOOLEAN, 0),
};

static const field result_fields[] = {
    FIELD(gt_result, status, ENUM, GT_STATUS_COUNT),
    FIELD(gt_result, detail, STRING, 0),
    FIELD(gt_result, log, STRING, 0),
    FIELD(gt_result, wrong_like, INT64, 0),
    FIELD(gt_result, idle_parameters, STRING, 0),
    FIELD(gt_result, requests, INT64, 0),
    FIELD(gt_result, timed.from_ns, INT64, 0),
    FIELD(gt_result, timed.to_ns, INT64, 0),
    FIELD(gt_result, loaded_ns, INT64, 0),
    FIELD(gt_result, rough, BOOLEAN, 0),
    FIELD(gt_result, verified, BOOLEAN, 0),
    FIELD(gt_result, unverified_reason, STRING, 0),
    FIELD(gt_result, devices_differ, STRING, 0),
    FIELD(gt_result, traffic.launches, REAL, 0),
    FIELD(gt_result, traffic.waits, REAL, 0),
    FIELD(gt_result, traffic.upload_bytes, INT64, 0),
    FIELD(gt_result, traffic.download_bytes, INT64, 0),
    FIELD(gt_result, traffic.host_bytes, INT64, 0),
    FIELD(gt_result, link.up, REAL, 0),
    FIELD(gt_result, link.down, REAL, 0),
    FIELD(gt_result, link.both, REAL, 0),
};

static const field startup_fields[] = {
    FIELD(gt_startup, context_ns, INT64, 0),
    FIELD(gt_startup, build_ns, INT64, 0),
    FIELD(gt_startup, empty_launch_ns, INT64, 0),
};

static const field first_launch_fields[] = {
    FIELD(gt_first_launch, kernel, STRING, 0),
    FIELD(gt_first_launch, extra_ns, INT64, 0),
};

static const field observed_fields[] = {
    FIELD(gt_observed, cpus, STRING, 0),
    FIELD(gt_observed, threads, UINT32, 0),
    FIGURE(gt_observed, waiting),
    FIELD(gt_observed, waiting_sampled, BOOLEAN, 0),
    FIGURE(gt_observed, other_cores),
    FIGURE(gt_observed, quota_stops),
    FIGURE(gt_observed, cpu_overheats),
    FIGURE(gt_observed, hot),
    FIGURE(gt_observed, capped),
    FIGURE(gt_observed, clock_mhz),
    FIGURE(gt_observed, top_clock_mhz),
    FIELD(gt_observed, link.generation, UINT32, 0),
    FIELD(gt_observed, link.lanes, UINT32, 0),
    FIELD(gt_observed, top_link.generation, UINT32, 0),
    FIELD(gt_observed, top_link.lanes, UINT32, 0),
    FIGURE(gt_observed, other_processes),
};

static const field metric_fields[] = {
    FIELD(gt_metric, name, STRING, 0),
    FIELD(gt_metric, unit, ENUM, GT_UNIT_BYTES + 1),
    FIELD(gt_metric, value, REAL, 0),
};

static const field span_fields[] = {
    FIELD(gt_span, stage, ENUM, GT_STAGE_COUNT), FIELD(gt_span, name, STRING, 0),
    FIELD(gt_span, request, UINT32, 0),          FIELD(gt_span, queue, UINT32, 0),
    FIELD(gt_span, start_ns, INT64, 0),          FIELD(gt_span, end_ns, INT64, 0),
};

json_t *gt_encode_string(const char *text)
{
    json_t *json = text != NULL ? json_string(text) : json_null();
    if (json != NULL || text == NULL)
        return json;
    gt_arena arena = {0}; /* it is not UTF-8 */
    json = json_string(gt_text_clean(&arena, text, strlen(text)));
    gt_arena_release(&arena);
    return json;
}

static json_t *encode_field(const field *member, const void *place)
{
    switch (member->type) {
    case BOOLEAN:
        return json_boolean(*(const bool *)place);
    case INT64:
        return json_integer(*(const int64_t *)place);
    case REAL:
        return json_real(*(const double *)place);
    case STRING:
        return gt_encode_string(*(const char *const *)place);
    default:
        return json_integer(*(const uint32_t *)place);
    }
}

static void decode_field(gt_arena *arena, const field *member, const json_t *json, void *place)
{
    const uint32_t small = (uint32_t)json_integer_value(json);
    if (member->type == BOOLEAN)
        *(bool *)place = json_is_true(json);
    else if (member->type == INT64)
        *(int64_t *)place = json_integer_value(json);
    else if (member->type == REAL)
        *(double *)place = json_number_value(json);
    else if (member->type != STRING)
        *(uint32_t *)place = member->type == UINT32 || small < member->values ? small : 0;
    else if (json_is_string(json))
        *(const char **)place = gt_arena_copy(arena, json_string_value(json));
}

static json_t *encode(const field *fields, size_t count, const void *record)
{
    json_t *json = json_object();
    for (size_t i = 0; i < count; i++)
        json_object_set_new(json, fields[i].key,
                            encode_field(&fields[i], (const char *)record + fields[i].offset));
    return json;
}

static void decode(gt_arena *arena, const field *fields, size_t count, const json_t *json,
                   void *record)
{
    for (size_t i = 0; i < count; i++)
        decode_field(arena, &fields[i], json_object_get(json, fields[i].key),
                     (char *)record + fields[i].offset);
}

#define ENCODE(fields, record) encode((fields), GT_COUNT(fields), (record))
#define DECODE(arena, fields, json, record)                                                        \
    decode((arena), (fields), GT_COUNT(fields), (json), (record))

json_t *gt_encode_setting(const gt_setting *setting)
{
    json_t *json = json_object();
    for (size_t i = 0; i < setting->count; i++) {
        const gt_value value = setting->choices[i].value;
        json_t *encoded = value.kind == GT_VALUE_STRING ? gt_encode_string(value.string)
                          : value.kind == GT_VALUE_REAL ? json_real(value.real)
                                                        : json_integer(value.integer);
        json_object_set_new(json, setting->choices[i].name, encoded);
    }
    return json;
}

gt_setting gt_decode_setting(gt_arena *arena, json_t *json)
{
    gt_setting setting = {0};
    const char *name = NULL;
    json_t *item = NULL;
    json_object_foreach (json, name, item) {
        gt_value value = gt_integer(json_integer_value(item));
        if (json_is_string(item))
            value = gt_string(gt_arena_copy(arena, json_string_value(item)));
        else if (json_is_real(item))
            value = gt_real(json_real_value(item));
        if (setting.count < GT_MAX_KNOBS)
            gt_setting_put(&setting, gt_arena_copy(arena, name), value);
    }
    return setting;
}

json_t *gt_encode_device(const gt_device_info *device)
{
    json_t *json = ENCODE(device_fields, device);
    for (gt_transfer mode = 0; mode < GT_TRANSFER_COUNT; mode++)
        json_object_set_new(json, gt_transfer_name(mode), json_boolean(device->transfers[mode]));
    return json;
}

gt_device_info gt_decode_device(gt_arena *arena, json_t *json)
{
    gt_device_info device = {
        .name = "", .platform = "", .driver = "", .pci = "", .uuid = "", .label = ""};
    DECODE(arena, device_fields, json, &device);
    for (gt_transfer mode = 0; mode < GT_TRANSFER_COUNT; mode++)
        device.transfers[mode] = json_is_true(json_object_get(json, gt_transfer_name(mode)));
    return device;
}

json_t *gt_encode_request(const gt_request *request)
{
    json_t *json = ENCODE(request_fields, request);
    json_object_set_new(json, "setting", gt_encode_setting(&request->setting));
    return json;
}

gt_request gt_decode_request(gt_arena *arena, json_t *json)
{
    gt_request request = {.setting = gt_decode_setting(arena, json_object_get(json, "setting"))};
    DECODE(arena, request_fields, json, &request);
    return request;
}

static json_t *encode_startup(const gt_startup *startup)
{
    json_t *json = ENCODE(startup_fields, startup);
    json_t *kernels = json_array();
    for (size_t i = 0; i < startup->kernel_count; i++)
        json_array_append_new(kernels, ENCODE(first_launch_fields, &startup->kernels[i]));
    json_object_set_new(json, "kernels", kernels);
    return json;
}

static void decode_startup(gt_arena *arena, const json_t *json, gt_startup *startup)
{
    DECODE(arena, startup_fields, json, startup);
    const json_t *kernels = json_object_get(json, "kernels");
    for (size_t i = 0; i < json_array_size(kernels); i++) {
        gt_first_launch *launch = GT_PUSH(arena, startup->kernels, startup->kernel_count);
        launch->kernel = "";
        DECODE(arena, first_launch_fields, json_array_get(kernels, i), launch);
    }
}

json_t *gt_encode_result(const gt_result *result)
{
    json_t *json = ENCODE(result_fields, result);
    json_t *metrics = json_array();
    json_t *spans = json_array();
    for (size_t i = 0; i < result->metrics.count; i++)
        json_array_append_new(metrics, ENCODE(metric_fields, &result->metrics.items[i]));
    for (size_t i = 0; i < result->span_count; i++)
        json_array_append_new(spans, ENCODE(span_fields, &result->spans[i]));
    json_object_set_new(json, "metrics", metrics);
    json_object_set_new(json, "spans", spans);
    if (result->startup.context_ns > 0)
        json_object_set_new(json, "startup", encode_startup(&result->startup));
    if (result->observed.cpus != NULL)
        json_object_set_new(json, "observed", ENCODE(observed_fields, &result->observed));
    return json;
}

/* A long run keeps no copy of a built-in name for each of its trials. */
static void decode_metric(gt_arena *arena, json_t *json, gt_metrics *metrics)
{
    gt_arena scratch = {0};
    gt_metric metric = {.name = ""};
    DECODE(&scratch, metric_fields, json, &metric);
    const gt_metric *builtin = gt_metrics_find(&gt_builtin_metrics, metric.name);
    gt_metrics_put(metrics, builtin != NULL ? builtin->name : gt_arena_copy(arena, metric.name),
                   metric.unit, metric.value);
    gt_arena_release(&scratch);
}

gt_result gt_decode_result(gt_arena *arena, json_t *json)
{
    gt_result result = {0};
    DECODE(arena, result_fields, json, &result);
    decode_startup(arena, json_object_get(json, "startup"), &result.startup);
    DECODE(arena, observed_fields, json_object_get(json, "observed"), &result.observed);
    const json_t *metrics = json_object_get(json, "metrics");
    for (size_t i = 0; i < json_array_size(metrics) && i < GT_MAX_METRICS; i++)
        decode_metric(arena, json_array_get(metrics, i), &result.metrics);
    const json_t *spans = json_object_get(json, "spans");
    for (size_t i = 0; i < json_array_size(spans); i++)
        DECODE(arena, span_fields, json_array_get(spans, i),
               GT_PUSH(arena, result.spans, result.span_count));
    return result;
}

/* Pairs of a bucket and its count, one after another. */
json_t *gt_encode_histogram(const gt_histogram *histogram)
{
    json_t *json = json_array();
    for (size_t i = 0; i < GT_HISTOGRAM_BUCKETS; i++) {
        if (histogram->counts[i] == 0)
            continue;
        json_array_append_new(json, json_integer((json_int_t)i));
        json_array_append_new(json, json_integer(histogram->counts[i]));
    }
    return json;
}

void gt_decode_histogram_into(json_t *json, gt_histogram *histogram)
{
    for (size_t i = 0; i + 1 < json_array_size(json); i += 2) {
        const size_t bucket = (size_t)json_integer_value(json_array_get(json, i));
        const uint32_t count = (uint32_t)json_integer_value(json_array_get(json, i + 1));
        histogram->counts[bucket % GT_HISTOGRAM_BUCKETS] += count;
        histogram->total += count;
    }
}

json_t *gt_encode_error(const gt_error *error)
{
    return json_pack("{siso}", "kind", (int)error->kind, "message",
                     gt_encode_string(error->message));
}

void gt_decode_error(json_t *json, gt_error *error)
{
    const char *message = json_string_value(json_object_get(json, "message"));
    gt_error_set(error, (gt_error_kind)json_integer_value(json_object_get(json, "kind")), "%s",
                 message != NULL ? message : "");
}
