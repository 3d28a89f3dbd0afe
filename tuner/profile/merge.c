#include "profile/merge.h"

#include <string.h>

#include "profile/emit.h"
#include "profile/fields.h"
#include "profile/store.h"
#include "profile/three_way.h"

typedef struct profile {
    gt_document document;
    gt_layout layout;
} profile;

typedef struct merging {
    const gt_merge *merge;
    gt_arena *arena;
    profile *inputs;
    profile base;
    profile output;             /* as it was found; {0} if it had no entries to keep */
    const gt_entry_text *first; /* of all the inputs' entries that have a digest */
} merging;

static const char *path_of(const gt_node *node)
{
    return node->start.source->path;
}

static const char *workload_field(const gt_document *document, const char *key)
{
    return gt_field_string(json_object_get(document->values, "workload"), key);
}

static const char *digest_of(const gt_entry_text *entry)
{
    return gt_field_string(entry->value, "workload_digest");
}

static bool is_stale(const merging *job, const gt_entry_text *entry)
{
    return job->first != NULL && digest_of(entry) != NULL &&
           !gt_text_equal(digest_of(entry), digest_of(job->first));
}

static bool check_input(merging *job, const profile *input, gt_error *error)
{
    const char *name = workload_field(&job->inputs->document, "name");
    if (!gt_text_equal(workload_field(&input->document, "name"), name))
        return GT_FAIL(error, GT_ERROR_INPUT,
                       "these were made for different workloads: %s for '%s', and %s for '%s'.",
                       job->merge->inputs[0], name, path_of(input->document.tree),
                       workload_field(&input->document, "name"));
    for (size_t i = 0; i < input->layout.list->count; i++) {
        const gt_entry_text *entry = &input->layout.entries[i];
        if (job->first == NULL && digest_of(entry) != NULL)
            job->first = entry;
        if (is_stale(job, entry))
            return GT_FAIL(error, GT_ERROR_INPUT,
                           "these were made for different workloads: workload_digest is %s for %s "
                           "in %s, and %s for %s in %s.\n'gputune check --workload-only' tells "
                           "which is stale. Tune that again, or delete it.",
                           digest_of(job->first), job->first->id, path_of(job->first->node),
                           digest_of(entry), entry->id, path_of(entry->node));
    }
    return true;
}

static bool parse(gt_arena *arena, const char *path, gt_bytes bytes, profile *into, gt_error *error)
{
    if (!gt_document_parse(arena, path, bytes, &into->document, error))
        return false;
    into->layout = gt_layout_of(arena, &into->document);
    return true;
}

/* Git gives an empty base where both sides added the file. */
static bool load(merging *job, const char *path, profile *into, gt_error *error)
{
    gt_bytes bytes = {0};
    return gt_file_read(job->arena, path, GT_YAML_MAX_BYTES, &bytes, error) &&
           ((into == &job->base && bytes.length == 0) ||
            parse(job->arena, path, bytes, into, error));
}

static bool load_output(merging *job, gt_error *error)
{
    profile *output = &job->output;
    if (!gt_store_read_target(job->arena, job->merge->output,
                              workload_field(&job->inputs->document, "name"), &output->document,
                              error))
        return false;
    if (output->document.values != NULL)
        output->layout = gt_layout_of(job->arena, &output->document);
    return true;
}

/* The text of `from`, leading to its workload from the output's folder. A profile that was copied
 * away from its workload keeps the path that it had. */
static gt_bytes redirected(const merging *job, const gt_document *from)
{
    const gt_bytes text = from->tree->start.source->text;
    const char *file = workload_field(from, "file");
    const char *output = job->merge->output;
    const char *path =
        file != NULL ? gt_store_resolve_path(job->arena, path_of(from->tree), file) : "";
    if (!gt_file_exists(path) || gt_file_is_stream(output) ||
        gt_text_equal(gt_store_relative_path(job->arena, output, path), file))
        return text;
    const gt_node *node = gt_node_get(gt_node_get(from->tree, "workload"), "file");
    json_t *moved = gt_field_string_new(gt_store_relative_path(job->arena, output, path));
    gt_text changed = {.arena = job->arena};
    gt_text_add_bytes(&changed, text.data, node->start.offset);
    gt_emit_flow(&changed, moved);
    gt_text_add(&changed, text.data + node->end_offset);
    json_decref(moved);
    return (gt_bytes){changed.bytes, changed.length};
}

/* The output's text: `frame` with the chosen entries in it. */
static bool write_out(const merging *job, gt_bytes frame, const gt_selection *selection,
                      gt_bytes *text, gt_error *error)
{
    profile target = {0};
    const bool ok =
        parse(job->arena, job->merge->output, frame, &target, error) &&
        gt_splice(job->arena, &target.layout, selection->entries, selection->count, text, error);
    json_decref(target.document.values);
    return ok;
}

/* The comments outside its entries go with the first or the last, unless the frame has them. */
static void select_all(gt_selection *selection, const gt_layout *input, const gt_layout *frame)
{
    gt_arena *arena = selection->arena;
    const gt_comments known = gt_comments_union(arena, frame->before, frame->after);
    for (size_t i = 0; i < input->list->count; i++) {
        gt_comments comments = input->entries[i].comments;
        if (i == 0)
            comments =
                gt_comments_union(arena, gt_comments_minus(arena, input->before, known), comments);
        if (i + 1 == input->list->count)
            comments =
                gt_comments_union(arena, comments, gt_comments_minus(arena, input->after, known));
        gt_selection_put(selection, &input->entries[i], comments);
    }
}

static bool merge_in_turn(merging *job, gt_bytes *text, gt_error *error)
{
    const bool fresh = job->output.document.values == NULL;
    const profile *frame = fresh ? job->inputs : &job->output;
    gt_selection selection = gt_selection_init(job->arena);
    select_all(&selection, &frame->layout, &frame->layout);
    for (size_t i = 0; i < job->merge->input_count; i++)
        select_all(&selection, &job->inputs[i].layout, &frame->layout);
    for (size_t i = 0; i < selection.count; i++)
        json_object_set_new(json_array_get(selection.records, i), "stale",
                            json_boolean(is_stale(job, selection.entries[i].entry)));
    json_array_extend(job->merge->entries, selection.records);
    const bool ok =
        write_out(job, fresh ? redirected(job, &frame->document) : frame->document.bytes,
                  &selection, text, error);
    gt_selection_release(&selection);
    return ok;
}

/* What the output has of its own: entries that no side knows, and comments on the others. */
static void keep_own(const merging *job, const gt_sides *sides, gt_selection *selection)
{
    const gt_layout *output = &job->output.layout;
    for (size_t i = 0; i < output->list->count; i++) {
        const gt_entry_text *entry = &output->entries[i];
        if (gt_layout_entry(sides->base, entry->id) == NULL ||
            (gt_layout_entry(sides->first, entry->id) != NULL &&
             gt_layout_entry(sides->second, entry->id) != NULL))
            gt_selection_put(selection, entry, entry->comments);
    }
}

static bool output_is(const merging *job, const profile *side)
{
    return json_equal(job->output.document.values, side->document.values) &&
           strcmp(job->output.layout.text, side->layout.text) == 0;
}

/* The output's text if every conflict went to `sides->first`. Only `ours` is reported. */
static bool merge_for(merging *job, const gt_sides *sides, bool ours, gt_bytes *text,
                      gt_error *error)
{
    json_t *conflicts = ours ? job->merge->conflicts : NULL;
    const bool fresh = job->output.document.values == NULL;
    const bool apart =
        !fresh && !output_is(job, &job->inputs[0]) && !output_is(job, &job->inputs[1]);
    gt_selection selection = gt_selection_init(job->arena);
    if (apart)
        keep_own(job, sides, &selection);
    gt_three_way_select(sides, &selection, conflicts);
    if (ours)
        json_array_extend(job->merge->entries, selection.records);
    const gt_document *frame =
        apart ? &job->output.document : gt_three_way_frame(sides, conflicts)->document;
    const bool ok = write_out(job, fresh ? redirected(job, frame) : frame->tree->start.source->text,
                              &selection, text, error);
    gt_selection_release(&selection);
    return ok;
}

static bool merge_from_base(merging *job, gt_bytes *text, gt_error *error)
{
    const gt_layout *ours = &job->inputs[0].layout;
    const gt_layout *theirs = &job->inputs[1].layout;
    gt_bytes other = {0};
    if (!load(job, job->merge->base, &job->base, error) ||
        !merge_for(job, &(gt_sides){&job->base.layout, ours, theirs}, true, text, error))
        return false;
    if (json_array_size(job->merge->conflicts) == 0)
        return true;
    if (!merge_for(job, &(gt_sides){&job->base.layout, theirs, ours}, false, &other, error))
        return false;
    *text = gt_three_way_mark(job->arena, *text, other);
    return true;
}

/* The inputs are read under the lock too, since the output may be one of them. Branches may well
 * differ in the workload, so with a base it is left to `check` to tell which entries are stale. */
static bool merge_locked(gt_arena *arena, void *context, gt_error *error)
{
    const gt_merge *merge = context;
    merging job = {merge, arena, .inputs = GT_NEW(arena, profile, merge->input_count)};
    bool ok = true;
    for (size_t i = 0; ok && i < merge->input_count; i++)
        ok = load(&job, merge->inputs[i], &job.inputs[i], error) &&
             (merge->base != NULL || check_input(&job, &job.inputs[i], error));
    gt_bytes text = {0};
    ok = ok && load_output(&job, error) &&
         (merge->base != NULL ? merge_from_base : merge_in_turn)(&job, &text, error) &&
         gt_file_replace(merge->output, text.data, text.length, error);
    for (size_t i = 0; i < merge->input_count; i++)
        json_decref(job.inputs[i].document.values);
    json_decref(job.base.document.values);
    json_decref(job.output.document.values);
    return ok;
}

bool gt_profile_merge(const gt_merge *merge, gt_error *error)
{
    return gt_file_check_writable(merge->output, error) &&
           gt_store_locked(merge->output, merge_locked, (void *)merge, error);
}
