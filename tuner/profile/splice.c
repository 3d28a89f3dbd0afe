#include "profile/splice.h"

#include <string.h>

#include "profile/emit.h"
#include "profile/fields.h"

/* Bytes from `start` to `end` of the source give way to `text`. */
typedef struct edit {
    size_t start;
    size_t end;
    gt_text text;
} edit;

static const char *margin(gt_arena *arena, gt_bytes source, size_t indent)
{
    const bool crlf = memmem(source.data, source.length, "\r\n", 2) != NULL;
    return gt_arena_format(arena, "%s%*s", crlf ? "\r\n" : "\n", (int)indent, "");
}

static void add_item(gt_text *text, gt_bytes source, size_t indent, const json_t *entry)
{
    gt_text_format(text, "%s- ", margin(text->arena, source, indent));
    gt_emit_block(text, entry, margin(text->arena, source, indent + 2));
}

gt_bytes gt_splice_first(gt_arena *arena, const json_t *workload, const json_t *entry)
{
    gt_text text = {.arena = arena};
    gt_text_format(&text, "gputune_profile: %d\nworkload: ", GT_PROFILE_FORMAT);
    gt_emit_flow(&text, workload);
    gt_text_add(&text, "\nmachines:");
    add_item(&text, (gt_bytes){"", 0}, 2, entry);
    gt_text_add(&text, "\n");
    return (gt_bytes){text.bytes, text.length};
}

static size_t line_end(gt_bytes source, size_t at)
{
    while (at < source.length && source.data[at] != '\r' && source.data[at] != '\n')
        at++;
    return at;
}

/* The end of the line of an item's last byte, or of the comments indented below it. */
static size_t item_end(gt_bytes source, const gt_node *item, size_t list_indent)
{
    size_t end = line_end(source, item->end_offset - 1);
    for (;;) {
        const size_t next = end + strspn(source.data + end, "\r\n");
        const size_t indent = strspn(source.data + next, " ");
        if (indent <= list_indent || source.data[next + indent] != '#')
            return end;
        end = line_end(source, next);
    }
}

static void replace_item(edit *change, gt_bytes source, const gt_node *list, const gt_node *item,
                         const json_t *entry)
{
    change->start = item->start.offset;
    change->end = item->end_offset;
    if (list->flow)
        gt_emit_flow(&change->text, entry);
    else
        gt_emit_block(&change->text, entry,
                      margin(change->text.arena, source, item->start.column - 1));
}

static void append_item(edit *change, gt_bytes source, const gt_node *list, const json_t *entry)
{
    const gt_node *last = list->items[list->count - 1];
    const size_t indent = list->start.column - 1;
    change->start = change->end = list->flow ? last->end_offset : item_end(source, last, indent);
    if (list->flow) {
        gt_text_add(&change->text, ", ");
        gt_emit_flow(&change->text, entry);
    } else {
        add_item(&change->text, source, indent, entry);
    }
}

/* For `machines: []`, and for `machines:` with nothing after it. */
static void start_list(edit *change, gt_bytes source, const gt_node *tree, const gt_node *list,
                       const json_t *entry)
{
    change->start = list->start.offset;
    change->end = list->end_offset;
    if (tree->flow) {
        gt_text_add(&change->text, "[");
        gt_emit_flow(&change->text, entry);
        gt_text_add(&change->text, "]");
        return;
    }
    const size_t end = line_end(source, change->end);
    while (source.data[change->start - 1] == ' ')
        change->start--;
    gt_text_add_bytes(&change->text, source.data + change->end, end - change->end);
    change->end = end;
    add_item(&change->text, source, tree->start.column + 1, entry);
}

bool gt_splice_check(const gt_document *document, gt_error *error)
{
    const gt_source *source = document->tree->start.source;
    const gt_bytes bytes = document->bytes;
    return (source->text.length == bytes.length &&
            memcmp(source->text.data, bytes.data, bytes.length) == 0) ||
           GT_FAIL(error, GT_ERROR_INPUT, "%s can be updated only if it is saved as UTF-8.",
                   source->path);
}

static bool reads_as_meant(gt_arena *arena, const gt_document *old, size_t index,
                           const json_t *entry, gt_bytes spliced, gt_error *error)
{
    const char *path = old->tree->start.source->path;
    json_t *meant = json_deep_copy(old->values);
    json_t *entries = json_object_get(meant, "machines");
    json_array_remove(entries, index);
    json_array_insert_new(entries, index, json_deep_copy(entry));
    gt_document now = {0};
    const bool ok =
        gt_document_parse(arena, path, spliced, &now, error) && json_equal(now.values, meant);
    json_decref(now.values);
    json_decref(meant);
    return ok || GT_FAIL(error, GT_ERROR_INPUT,
                         "the entry for %s can't be put into %s without changing the rest, so the "
                         "file is left as it is. If it uses YAML anchors, write them out.",
                         gt_field_string(entry, "id"), path);
}

bool gt_splice_entry(gt_arena *arena, const gt_document *document, const json_t *entry,
                     gt_bytes *spliced, gt_error *error)
{
    if (!gt_splice_check(document, error))
        return false;
    const gt_bytes source = document->tree->start.source->text;
    const gt_node *list = gt_node_get(document->tree, "machines");
    const size_t index = gt_document_find(document, gt_field_string(entry, "id"));
    edit change = {.text = {.arena = arena}};
    if (index < list->count)
        replace_item(&change, source, list, list->items[index], entry);
    else if (list->count > 0)
        append_item(&change, source, list, entry);
    else
        start_list(&change, source, document->tree, list, entry);

    gt_text text = {.arena = arena};
    gt_text_add_bytes(&text, source.data, change.start);
    gt_text_add(&text, gt_text_string(&change.text));
    gt_text_add_bytes(&text, source.data + change.end, source.length - change.end);
    *spliced = (gt_bytes){text.bytes, text.length};
    return reads_as_meant(arena, document, index, entry, *spliced, error);
}
