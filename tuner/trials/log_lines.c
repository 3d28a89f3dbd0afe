/* A log outlasts the build that wrote it, so what workers send as numbers is stored by name. */
#include "trials/log_lines.h"

#include <string.h>

#include "base/clock.h"
#include "base/text.h"
#include "profile/entry.h"
#include "worker/codec.h"

static const char *const unit_names[] = {
    [GT_UNIT_NONE] = "", [GT_UNIT_TIME] = "ns", [GT_UNIT_BYTES] = "bytes"};

static void put_text(json_t *object, const char *key, const char *text)
{
    json_object_set_new(object, key, gt_encode_string(text));
}

static const char *drivers_text(gt_arena *arena, const gt_machine *machine)
{
    gt_text text = {.arena = arena};
    for (size_t i = 0; i < machine->device_count; i++) {
        const gt_device_info *device = &machine->devices[i];
        gt_text_format(&text, "%s%s (%s %s)", i > 0 ? ", " : "", device->name, device->platform,
                       device->driver);
    }
    return gt_text_string(&text);
}

static json_t *sweep_new(gt_arena *arena, const gt_space *space)
{
    json_t *sweep = json_object();
    for (const gt_axis *axis = space->axes; axis < space->axes + space->axis_count; axis++) {
        gt_text text = {.arena = arena};
        for (size_t i = 0; i < axis->values.count; i++)
            gt_text_format(&text, "%s%s", i > 0 ? "," : "",
                           gt_value_text(arena, axis->values.items[i]));
        put_text(sweep, axis->name, gt_text_string(&text));
    }
    return sweep;
}

json_t *gt_log_header_new(const gt_session *session)
{
    gt_arena arena = {0};
    const gt_shard *shard = &session->sweep.shard;
    json_t *header = json_pack("{si}", GT_LOG_MARK, GT_LOG_FORMAT);
    put_text(header, "workload", session->workload->name);
    put_text(header, "workload_digest", session->digest);
    gt_versions_put(&session->versions, header);
    put_text(header, "machine", gt_machine_id(&arena, &session->machine));
    put_text(header, "drivers", drivers_text(&arena, &session->machine));
    put_text(header, "cpus", session->machine.inherited_cpus);
    json_object_set_new(header, "timeout_ns", json_integer(session->workload->timeout_ns));
    json_object_set_new(header, "sweep", sweep_new(&arena, &session->sweep.space));
    if (shard->count > 0) {
        json_object_set_new(header, "shard", json_integer(shard->index));
        json_object_set_new(header, "shards", json_integer(shard->count));
    }
    gt_arena_release(&arena);
    return header;
}

const char *gt_log_text(const json_t *line, const char *key)
{
    const char *text = json_string_value(json_object_get(line, key));
    return text != NULL ? text : "";
}

/* `device` holds one value, or a sweep's with commas between. */
static void rename_devices(gt_arena *arena, json_t *setting, const gt_machine *before,
                           const gt_machine *now)
{
    const char *old = gt_log_text(setting, "device");
    gt_text renamed = {.arena = arena};
    for (const char *at = old; *at != '\0'; at += *at == ',') {
        const char *part = gt_arena_slice(arena, at, strcspn(at, ","));
        at += strlen(part);
        for (size_t i = 0; i < now->device_count; i++) {
            if (gt_text_equal(part, before->devices[i].name) &&
                !gt_text_equal(part, now->devices[i].name))
                part = now->devices[i].label;
        }
        gt_text_format(&renamed, "%s%s", part, *at == ',' ? "," : "");
    }
    if (old[0] != '\0')
        put_text(setting, "device", gt_text_string(&renamed));
}

void gt_log_line_migrate(json_t *line, const gt_machine *machine, gt_engine engine)
{
    gt_arena arena = {0};
    const gt_machine before = gt_machine_boardless(&arena, machine);
    if (gt_text_equal(gt_log_text(line, "machine"), gt_machine_id(&arena, &before)))
        put_text(line, "machine", gt_machine_id(&arena, machine));
    if (json_object_get(line, "drivers") != NULL &&
        gt_text_equal(gt_log_text(line, "drivers"), drivers_text(&arena, &before)))
        put_text(line, "drivers", drivers_text(&arena, machine));
    if (engine != GT_ENGINE_COMMAND) {
        rename_devices(&arena, json_object_get(line, "sweep"), &before, machine);
        rename_devices(&arena, json_object_get(line, "setting"), &before, machine);
    }
    gt_arena_release(&arena);
}

gt_shard gt_log_header_shard(const json_t *header)
{
    const json_int_t index = json_integer_value(json_object_get(header, "shard"));
    const json_int_t count = json_integer_value(json_object_get(header, "shards"));
    if (index < 0 || index >= count || count > GT_MOST_SHARDS)
        return (gt_shard){0};
    return (gt_shard){.index = (uint32_t)index, .count = (uint32_t)count};
}

static bool agree(const json_t *a, const json_t *b, const char *key)
{
    return gt_text_equal(gt_log_text(a, key), gt_log_text(b, key));
}

/* Which values of `affinity` are distinct depends on the cores that a job happened to get. */
static const char *differing_knob(json_t *sweep, const json_t *other, bool same_cpus)
{
    const char *knob = NULL;
    const json_t *values = NULL;
    json_object_foreach (sweep, knob, values) {
        if (!agree(sweep, other, knob) && (same_cpus || !gt_text_equal(knob, "affinity")))
            return knob;
    }
    return NULL;
}

bool gt_log_header_fits(const json_t *header, const json_t *own, gt_error *error)
{
    if (!agree(header, own, "workload_digest"))
        return GT_FAIL(error, GT_ERROR_INPUT,
                       "is of another workload, or of another version of this one: '%s' with the "
                       "digest %s, where this is '%s' with %s",
                       gt_log_text(header, "workload"), gt_log_text(header, "workload_digest"),
                       gt_log_text(own, "workload"), gt_log_text(own, "workload_digest"));
    if (!agree(header, own, "machine"))
        return GT_FAIL(error, GT_ERROR_INPUT, "is of another kind of machine: %s, where this is %s",
                       gt_log_text(header, "machine"), gt_log_text(own, "machine"));
    const char *changed = gt_versions_changed(header, own);
    if (changed != NULL)
        return GT_FAIL(error, GT_ERROR_INPUT, "was measured with another version of %s", changed);
    json_t *theirs = json_object_get(header, "sweep");
    json_t *ours = json_object_get(own, "sweep");
    const bool same_cpus = agree(header, own, "cpus");
    const char *knob = differing_knob(ours, theirs, same_cpus);
    knob = knob != NULL ? knob : differing_knob(theirs, ours, same_cpus);
    return knob == NULL ||
           GT_FAIL(error, GT_ERROR_INPUT,
                   "is of another sweep: it has %s=%.200s, where this run has %s=%.200s", knob,
                   gt_log_text(theirs, knob), knob, gt_log_text(ours, knob));
}

json_t *gt_log_trial_new(const gt_trial *trial)
{
    json_t *result = gt_encode_result(&trial->result);
    put_text(result, "status", gt_status_name(trial->result.status));
    json_object_del(result, "spans");
    const json_t *metrics = json_object_get(result, "metrics");
    for (size_t i = 0; i < trial->result.metrics.count; i++)
        put_text(json_array_get(metrics, i), "unit",
                 unit_names[trial->result.metrics.items[i].unit]);
    return json_pack("{ss ss so sI sI so}", "kind", gt_trial_kind_name(trial->request.kind),
                     "phase", gt_phase_name(trial->request.phase), "setting",
                     gt_encode_setting(&trial->request.setting), "window_ns",
                     (json_int_t)trial->request.window_ns, "cost_ns", (json_int_t)trial->cost_ns,
                     "result", result);
}

/* Leaves the setting with the sweep's own strings. */
static bool read_setting(const gt_sweep *sweep, json_t *json, gt_setting *setting)
{
    gt_arena arena = {0};
    const gt_setting read = gt_decode_setting(&arena, json);
    gt_point point;
    const bool swept = gt_space_locate(&sweep->space, &read, &point);
    *setting = swept ? gt_space_setting(&sweep->space, &point) : sweep->baseline;
    const bool known = gt_setting_equal(&read, setting);
    gt_arena_release(&arena);
    return known;
}

static gt_result read_result(gt_arena *arena, json_t *json, gt_status status)
{
    const json_t *metrics = json_object_get(json, "metrics");
    for (size_t i = 0; i < json_array_size(metrics); i++) {
        json_t *metric = json_array_get(metrics, i);
        size_t unit = GT_COUNT(unit_names) - 1;
        while (unit > 0 && !gt_text_equal(gt_log_text(metric, "unit"), unit_names[unit]))
            unit--;
        json_object_set_new(metric, "unit", json_integer((json_int_t)unit));
    }
    gt_result result = gt_decode_result(arena, json);
    result.status = status;
    if (status != GT_STATUS_OK && result.detail == NULL)
        result.detail = "the log gives no cause";
    return result;
}

static int64_t read_time_ns(const json_t *line, const char *key)
{
    const int64_t day_ns = 86400 * GT_SECOND; /* so that no sum of them overflows */
    return gt_min_ns(gt_max_ns(json_integer_value(json_object_get(line, key)), 0), day_ns);
}

const gt_trial *gt_log_trial_read(const gt_session *session, json_t *line)
{
    json_t *result = json_object_get(line, "result");
    gt_request request = {.window_ns = read_time_ns(line, "window_ns")};
    gt_status status = 0;
    while (status < GT_STATUS_COUNT &&
           !gt_text_equal(gt_log_text(result, "status"), gt_status_name(status)))
        status++;
    while (request.phase < GT_PHASE_ADVISE &&
           !gt_text_equal(gt_log_text(line, "phase"), gt_phase_name(request.phase)))
        request.phase++;
    if (status == GT_STATUS_COUNT || status == GT_STATUS_NOT_MEASURED ||
        request.phase == GT_PHASE_ADVISE ||
        (request.phase > GT_PHASE_SEARCH && status == GT_STATUS_OK) ||
        !gt_text_equal(gt_log_text(line, "kind"), gt_trial_kind_name(request.kind)) ||
        !read_setting(&session->sweep, json_object_get(line, "setting"), &request.setting))
        return NULL;
    gt_trial *trial = GT_NEW(session->arena, gt_trial, 1);
    *trial = (gt_trial){.request = request,
                        .result = read_result(session->arena, result, status),
                        .cost_ns = read_time_ns(line, "cost_ns")};
    return trial;
}
