#include "profile/merge.h"

#include "profile/emit.h"
#include "profile/fields.h"
#include "profile/store.h"
#include "profile/transplant.h"

typedef struct merging {
    const char *const *paths;
    size_t count;
    const char *output;
    json_t *entries;
    gt_document *inputs;
    gt_document merged;
    const json_t *first; /* of all the inputs' entries that have a digest */
    const char *first_path;
} merging;

static json_t *entries_of(const gt_document *document)
{
    return json_object_get(document->values, "machines");
}

static const char *workload_field(const gt_document *document, const char *key)
{
    return gt_field_string(json_object_get(document->values, "workload"), key);
}

static const char *digest_of(const json_t *entry)
{
    return gt_field_string(entry, "workload_digest");
}

static bool is_stale(const merging *job, const json_t *entry)
{
    return job->first != NULL && digest_of(entry) != NULL &&
           !gt_text_equal(digest_of(entry), digest_of(job->first));
}

static bool check_input(merging *job, size_t index, gt_error *error)
{
    const gt_document *input = &job->inputs[index];
    const char *name = workload_field(job->inputs, "name");
    if (!gt_text_equal(workload_field(input, "name"), name))
        return GT_FAIL(error, GT_ERROR_INPUT,
                       "these were made for different workloads: %s for '%s', and %s for '%s'.",
                       job->paths[0], name, job->paths[index], workload_field(input, "name"));
    for (size_t i = 0; i < json_array_size(entries_of(input)); i++) {
        const json_t *entry = json_array_get(entries_of(input), i);
        if (job->first == NULL && digest_of(entry) != NULL) {
            job->first = entry;
            job->first_path = job->paths[index];
        }
        if (is_stale(job, entry))
            return GT_FAIL(error, GT_ERROR_INPUT,
                           "these were made for different workloads: workload_digest is %s for %s "
                           "in %s, and %s for %s in %s.\n'gputune check --workload-only' tells "
                           "which is stale. Tune that again, or delete it.",
                           digest_of(job->first), gt_field_string(job->first, "id"),
                           job->first_path, digest_of(entry), gt_field_string(entry, "id"),
                           job->paths[index]);
    }
    return true;
}

/* A profile that was copied away from its workload keeps the path that it had. */
static void redirect(gt_arena *arena, merging *job)
{
    const char *file = workload_field(&job->merged, "file");
    const char *path = file != NULL ? gt_store_resolve_path(arena, job->paths[0], file) : "";
    if (!gt_file_exists(path) || gt_file_is_stream(job->output))
        return;
    json_t *meant = json_deep_copy(job->merged.values);
    json_t *moved = gt_field_string_new(gt_store_relative_path(arena, job->output, path));
    json_object_set_new(json_object_get(meant, "workload"), "file", moved);
    gt_text text = {.arena = arena};
    gt_emit_flow(&text, moved);
    const gt_node *node = gt_node_get(gt_node_get(job->merged.tree, "workload"), "file");
    if (!json_equal(meant, job->merged.values))
        gt_document_edit(arena, &job->merged, node->start.offset, node->end_offset, text.bytes,
                         meant);
    json_decref(meant);
}

static json_t *record_new(const json_t *entry, const char *path, bool stale)
{
    return json_pack("{sO so s[] sb}", "id", json_object_get(entry, "id"), "from",
                     gt_field_string_new(path), "replaced", "stale", stale);
}

/* The result starts as the output's text, or else as the first input's, in UTF-8. */
static bool begin(gt_arena *arena, merging *job, gt_error *error)
{
    const char *origin = job->output;
    if (!gt_store_read_target(arena, job->output, workload_field(job->inputs, "name"), &job->merged,
                              error))
        return false;
    if (job->merged.values == NULL) {
        origin = job->paths[0];
        if (!gt_document_parse(arena, job->output, job->inputs->tree->start.source->text,
                               &job->merged, error))
            return false;
        redirect(arena, job);
    }
    for (size_t i = 0; i < json_array_size(entries_of(&job->merged)); i++) {
        const json_t *entry = json_array_get(entries_of(&job->merged), i);
        json_array_append_new(job->entries, record_new(entry, origin, is_stale(job, entry)));
    }
    return true;
}

static void note_origin(merging *job, const json_t *entry, const char *path)
{
    const size_t place = gt_document_find(&job->merged, gt_field_string(entry, "id"));
    const json_t *old = json_array_get(job->entries, place);
    json_t *record = record_new(entry, path, false);
    if (old == NULL) {
        json_array_append_new(job->entries, record);
        return;
    }
    json_t *replaced = json_object_get(old, "replaced");
    if (!json_equal(entry, json_array_get(entries_of(&job->merged), place)))
        json_array_append(replaced, json_object_get(old, "from"));
    for (size_t i = json_array_size(replaced); i-- > 0;) { /* the output, named last, wins back */
        if (json_equal(json_array_get(replaced, i), json_object_get(record, "from")))
            json_array_remove(replaced, i);
    }
    json_object_set(record, "replaced", replaced);
    json_array_set_new(job->entries, place, record);
}

static bool add_input(gt_arena *arena, merging *job, size_t index, gt_error *error)
{
    const gt_document *input = &job->inputs[index];
    for (size_t i = 0; i < json_array_size(entries_of(input)); i++) {
        note_origin(job, json_array_get(entries_of(input), i), job->paths[index]);
        if (!gt_transplant_entry(arena, &job->merged, input, i, error))
            return false;
    }
    return true;
}

/* The inputs are read under the lock too, since the output may be one of them. */
static bool merge(gt_arena *arena, void *context, gt_error *error)
{
    merging *job = context;
    job->inputs = GT_NEW(arena, gt_document, job->count);
    bool ok = true;
    for (size_t i = 0; ok && i < job->count; i++) {
        gt_bytes bytes = {0};
        ok = gt_file_read(arena, job->paths[i], GT_YAML_MAX_BYTES, &bytes, error) &&
             gt_document_parse(arena, job->paths[i], bytes, &job->inputs[i], error) &&
             check_input(job, i, error);
    }
    ok = ok && begin(arena, job, error);
    for (size_t i = 0; ok && i < job->count; i++)
        ok = add_input(arena, job, i, error);
    ok =
        ok && gt_file_replace(job->output, job->merged.bytes.data, job->merged.bytes.length, error);
    for (size_t i = 0; i < job->count; i++)
        json_decref(job->inputs[i].values);
    json_decref(job->merged.values);
    return ok;
}

bool gt_profile_merge(const char *const *inputs, size_t count, const char *output, json_t *entries,
                      gt_error *error)
{
    merging job = {.paths = inputs, .count = count, .output = output, .entries = entries};
    return gt_file_check_writable(output, error) && gt_store_locked(output, merge, &job, error);
}
