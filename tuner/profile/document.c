#include "profile/document.h"

#include <string.h>

#include "base/text.h"
#include "base/units.h"
#include "profile/fields.h"

typedef enum field_kind {
    FIELD_ANY,
    FIELD_STRING,
    FIELD_NUMBER,
    FIELD_BOOLEAN,
    FIELD_VALUE, /* of a knob */
    FIELD_INTERVAL,
    FIELD_LIST,
    FIELD_MAP,
} field_kind;

/* A row describes one key. A table ends in a row with no key, which describes all the other keys of
 * a map, or the items of a list. */
typedef struct field {
    const char *key;
    field_kind kind;
    bool required;
    const struct field *inner;
} field;

static const field anything[] = {{.kind = FIELD_ANY}};
static const field strings[] = {{.kind = FIELD_STRING}};
static const field numbers[] = {{.kind = FIELD_NUMBER}};
static const field knob_values[] = {{.kind = FIELD_VALUE}};
static const field knob_value_lists[] = {{.kind = FIELD_LIST, .inner = knob_values}};

static const field goal_fields[] = {
    {"maximize", .kind = FIELD_STRING},
    {"minimize", .kind = FIELD_STRING},
    {"limits", FIELD_MAP, .inner = numbers},
    {0},
};

static const field result_fields[] = {
    {"status", .kind = FIELD_STRING},
    {"detail", .kind = FIELD_STRING},
    {"throughput", .kind = FIELD_NUMBER},
    {"throughput_ci", FIELD_INTERVAL, .inner = numbers},
    {"latency_p50_us", .kind = FIELD_NUMBER},
    {"latency_p99_us", .kind = FIELD_NUMBER},
    {"latency_p99_requests", .kind = FIELD_NUMBER},
    {"host_cores", .kind = FIELD_NUMBER},
    {"device_memory_bytes", .kind = FIELD_NUMBER},
    {"energy_per_item", .kind = FIELD_NUMBER},
    {"speedup", .kind = FIELD_NUMBER},
    {"speedup_ci", FIELD_INTERVAL, .inner = numbers},
    {"broken_limit", .kind = FIELD_STRING},
    {"rough", .kind = FIELD_BOOLEAN},
    {"verified", .kind = FIELD_BOOLEAN},
    {"unverified_reason", .kind = FIELD_STRING},
    {"confirmed", .kind = FIELD_BOOLEAN},
    {0},
};

static const field match_fields[] = {
    {"device", .kind = FIELD_STRING},
    {"platform", .kind = FIELD_STRING},
    {"driver", .kind = FIELD_STRING},
    {"cpu", .kind = FIELD_STRING},
    {0},
};

static const field baseline_fields[] = {
    {"assumed", .kind = FIELD_BOOLEAN},
    {"settings", FIELD_MAP, .inner = knob_values},
    {"result", FIELD_MAP, .inner = result_fields},
    {0},
};

static const field explanation_fields[] = {
    {"why", .kind = FIELD_STRING},
    {"relative", FIELD_MAP, .inner = numbers},
    {0},
};
static const field explanations[] = {{.kind = FIELD_MAP, .inner = explanation_fields}};

static const field failure_fields[] = {
    {"status", FIELD_STRING, .required = true}, {"when", FIELD_MAP, .inner = knob_value_lists},
    {"trials", .kind = FIELD_NUMBER},           {"sometimes", .kind = FIELD_BOOLEAN},
    {"detail", .kind = FIELD_STRING},           {0},
};
static const field failures[] = {{.kind = FIELD_MAP, .inner = failure_fields}};

static const field timeline_fields[] = {
    {"requests", .kind = FIELD_NUMBER},
    {"time_us", .kind = FIELD_NUMBER},
    {"busy", FIELD_MAP, .inner = numbers},
    {"upload", .kind = FIELD_STRING},
    {"kernels", .kind = FIELD_STRING},
    {"download", .kind = FIELD_STRING},
    {0},
};
static const field timelines[] = {{.kind = FIELD_MAP, .inner = timeline_fields}};

static const field points[] = {{.kind = FIELD_MAP, .inner = numbers}};
static const field curve_fields[] = {
    {"capacity", .kind = FIELD_NUMBER},
    {"rates", FIELD_LIST, .inner = points},
    {0},
};
static const field load_fields[] = {
    {"arrivals", .kind = FIELD_STRING},
    {"winner", FIELD_MAP, .inner = curve_fields},
    {"baseline", FIELD_MAP, .inner = curve_fields},
    {0},
};

static const field trade_off_fields[] = {
    {"changes", FIELD_MAP, .inner = knob_values},
    {"result", FIELD_MAP, .inner = numbers},
    {0},
};
static const field trade_offs[] = {{.kind = FIELD_MAP, .inner = trade_off_fields}};

static const field evidence_fields[] = {
    {"engine", .kind = FIELD_STRING},
    {"budget_needed_seconds", .kind = FIELD_NUMBER},
    {"cut_short", .kind = FIELD_BOOLEAN},
    {"devices_differ", .kind = FIELD_STRING},
    {"bottleneck", .kind = FIELD_STRING},
    {"share", .kind = FIELD_NUMBER},
    {"ceilings", FIELD_MAP, .inner = numbers},
    {"link_bytes_per_second", FIELD_MAP, .inner = numbers},
    {"load", FIELD_MAP, .inner = load_fields},
    {"trade_offs", FIELD_LIST, .inner = trade_offs},
    {"timelines", FIELD_MAP, .inner = timelines},
    {"failures", FIELD_LIST, .inner = failures},
    {"more_failures", .kind = FIELD_NUMBER},
    {"cut_off", .kind = FIELD_NUMBER},
    {"fixed", FIELD_MAP, .inner = strings},
    {0},
};

static const field copy_fields[] = {
    {"run", FIELD_LIST, .inner = strings},
    {"env", FIELD_MAP, .inner = strings},
    {0},
};
static const field copies[] = {{.kind = FIELD_MAP, .inner = copy_fields}};

static const field exec_fields[] = {
    {"run", FIELD_LIST, .inner = strings},
    {"env", FIELD_MAP, .inner = strings},
    {"copies", FIELD_LIST, .inner = copies},
    {"fixes", FIELD_LIST, .inner = strings},
    {0},
};

static const field entry_fields[] = {
    {"id", FIELD_STRING, .required = true},
    {"match", FIELD_MAP, .inner = match_fields},
    {"workload_digest", .kind = FIELD_STRING},
    {"headers_digest", .kind = FIELD_STRING},
    {"scripts", FIELD_MAP, .inner = strings},
    {"programs", FIELD_MAP, .inner = strings},
    {"goal", FIELD_MAP, .inner = goal_fields},
    {"settings", FIELD_MAP, .required = true, .inner = knob_values},
    {"command", .kind = FIELD_STRING},
    {"exec", FIELD_MAP, .inner = exec_fields},
    {"result", FIELD_MAP, .required = true, .inner = result_fields},
    {"baseline", FIELD_MAP, .inner = baseline_fields},
    {"explanations", FIELD_MAP, .inner = explanations},
    {"advice", FIELD_LIST, .inner = anything},
    {"evidence", FIELD_MAP, .inner = evidence_fields},
    {0},
};
static const field entries[] = {{.kind = FIELD_MAP, .inner = entry_fields}};

static const field workload_fields[] = {
    {"name", FIELD_STRING, .required = true},
    {"file", .kind = FIELD_STRING},
    {0},
};

static const field profile_fields[] = {
    {"gputune_profile", FIELD_NUMBER, .required = true},
    {"workload", FIELD_MAP, .required = true, .inner = workload_fields},
    {"machines", FIELD_LIST, .required = true, .inner = entries},
    {0},
};

static json_t *number_new(const char *text)
{
    int64_t integer = 0;
    double real = 0;
    if (strchr(text, '.') == NULL && gt_parse_integer(text, &integer))
        return json_integer(integer);
    return gt_parse_real(text, &real) ? json_real(real) : NULL;
}

static json_t *boolean_new(const char *text)
{
    if (strcasecmp(text, "true") == 0)
        return json_true();
    return strcasecmp(text, "false") == 0 ? json_false() : NULL;
}

static bool is_null(const gt_node *node)
{
    return node->kind == GT_NODE_SCALAR && !node->quoted &&
           (node->text[0] == '\0' || strcmp(node->text, "~") == 0 ||
            strcasecmp(node->text, "null") == 0);
}

/* NULL if the scalar is not of that kind. */
static json_t *scalar_new(const gt_node *node, field_kind kind)
{
    if (is_null(node) && kind == FIELD_LIST) /* its last item was deleted by hand */
        return json_array();
    if (is_null(node))
        return kind == FIELD_ANY ? json_null() : NULL;
    if (kind == FIELD_NUMBER)
        return number_new(node->text);
    if (kind == FIELD_BOOLEAN)
        return boolean_new(node->text);
    if (kind != FIELD_ANY && kind != FIELD_VALUE && kind != FIELD_STRING)
        return NULL;
    json_t *value = kind != FIELD_STRING && !node->quoted ? number_new(node->text) : NULL;
    if (value == NULL && kind == FIELD_ANY && !node->quoted)
        value = boolean_new(node->text);
    return value != NULL ? value : gt_field_string_new(node->text);
}

static json_t *value_new(const gt_node *node, const char *name, const field *row, gt_error *error);

static json_t *list_new(const gt_node *node, const char *name, const field *items, gt_error *error)
{
    json_t *list = json_array();
    for (size_t i = 0; i < node->count; i++) {
        if (json_array_append_new(list, value_new(node->items[i], name, items, error)) != 0) {
            json_decref(list);
            return NULL;
        }
    }
    return list;
}

static json_t *map_new(const gt_node *node, const field *table, gt_error *error)
{
    for (const field *row = table; row->key != NULL; row++) {
        if (row->required && gt_node_get(node, row->key) == NULL) {
            gt_error_at(error, node->start, "'%s' is missing here", row->key);
            return NULL;
        }
    }
    json_t *map = json_object();
    for (size_t i = 0; i < node->count; i++) {
        const char *key = node->keys[i]->text;
        const field *row = table;
        while (row->key != NULL && strcmp(row->key, key) != 0)
            row++;
        json_t *value = value_new(node->items[i], key, row, error);
        if (value == NULL) {
            json_decref(map);
            return NULL;
        }
        gt_field_put(map, key, value);
    }
    return map;
}

static json_t *value_new(const gt_node *node, const char *name, const field *row, gt_error *error)
{
    static const char *const wanted[] = {
        [FIELD_ANY] = "a value",
        [FIELD_STRING] = "a string",
        [FIELD_NUMBER] = "a number",
        [FIELD_BOOLEAN] = "true or false",
        [FIELD_VALUE] = "a number or a string",
        [FIELD_INTERVAL] = "two numbers, [low, high]",
        [FIELD_LIST] = "a list",
        [FIELD_MAP] = "a map",
    };
    const field_kind kind = row->kind;
    const field *inner = kind == FIELD_ANY ? anything : row->inner;
    if (node->kind == GT_NODE_MAP && (kind == FIELD_ANY || kind == FIELD_MAP))
        return map_new(node, inner, error);
    if (node->kind == GT_NODE_LIST &&
        (kind == FIELD_ANY || kind == FIELD_LIST || (kind == FIELD_INTERVAL && node->count == 2)))
        return list_new(node, name, inner, error);
    json_t *value = node->kind == GT_NODE_SCALAR ? scalar_new(node, kind) : NULL;
    if (value == NULL)
        gt_error_at(error, node->start, "'%s' needs %s here", name, wanted[kind]);
    return value;
}

bool gt_document_is_entry_key(const char *key)
{
    const field *row = entry_fields;
    while (row->key != NULL && strcmp(row->key, key) != 0)
        row++;
    return row->key != NULL;
}

size_t gt_document_find(const gt_document *document, const char *machine_id)
{
    return gt_ids_find(&document->ids, machine_id);
}

bool gt_document_parse(gt_arena *arena, const char *path, gt_bytes bytes, gt_document *document,
                       gt_error *error)
{
    const gt_node *tree = gt_yaml_parse(arena, path, bytes, error);
    if (tree == NULL || !gt_format_check(path, tree, error))
        return false;
    json_t *values = map_new(tree, profile_fields, error);
    gt_ids ids;
    if (values == NULL || !gt_ids_sort(arena, gt_node_get(tree, "machines"), &ids, error)) {
        json_decref(values);
        return false;
    }
    *document = (gt_document){bytes, tree, values, ids};
    return true;
}
