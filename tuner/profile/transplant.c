#include "profile/transplant.h"

#include <string.h>

#include "base/text.h"
#include "base/yaml_text.h"
#include "profile/fields.h"
#include "profile/splice.h"

static const gt_node *machines_of(const gt_document *document)
{
    return gt_node_get(document->tree, "machines");
}

static const char *text_of(const gt_document *document)
{
    return document->tree->start.source->text.data;
}

static size_t line_end(const char *text, size_t at)
{
    return at + strcspn(text + at, "\r\n");
}

static const char *line_break(const gt_document *document)
{
    return strstr(text_of(document), "\r\n") != NULL ? "\r\n" : "\n";
}

static bool become(gt_arena *arena, gt_document *document, gt_bytes text, const json_t *meant)
{
    gt_document edited = {0};
    gt_error ignored;
    const bool ok =
        gt_document_parse(arena, document->tree->start.source->path, text, &edited, &ignored) &&
        (meant == NULL || json_equal(edited.values, meant));
    json_decref(ok ? document->values : edited.values);
    if (ok)
        *document = edited;
    return ok;
}

bool gt_document_edit(gt_arena *arena, gt_document *document, size_t start, size_t end,
                      const char *text, const json_t *meant)
{
    const char *old = text_of(document);
    const char *edited = gt_arena_format(arena, "%.*s%s%s", (int)start, old, text, old + end);
    return become(arena, document, (gt_bytes){edited, strlen(edited)}, meant);
}

static bool is_in_scalar(const gt_node *node, size_t at)
{
    if (at < node->start.offset || at >= node->end_offset)
        return false;
    for (size_t i = 0; i < node->count; i++) {
        if (is_in_scalar(node->items[i], at) ||
            (node->kind == GT_NODE_MAP && is_in_scalar(node->keys[i], at)))
            return true;
    }
    return node->kind == GT_NODE_SCALAR;
}

/* A comment is the entry's that it stands in, beside or indented below; else the next one's. */
static size_t owner_of(const gt_document *document, size_t at)
{
    const gt_node *list = machines_of(document);
    size_t next = 0;
    while (next < list->count && list->items[next]->start.offset < at)
        next++;
    if (next == 0)
        return 0;
    const bool attached =
        next == list->count || at < list->items[next - 1]->end_offset ||
        gt_source_position(document->tree->start.source, at).column > list->start.column;
    return attached ? next - 1 : next;
}

/* The comments of one entry; with `outer`, also those before the first entry and after the last. */
static gt_values comments_of(gt_arena *arena, const gt_document *document, size_t index, bool outer)
{
    const gt_node *list = machines_of(document);
    const char *text = text_of(document);
    const size_t first = gt_source_start(document->tree->start.source);
    gt_values comments = {0};
    for (size_t at = first; text[at] != '\0'; at++) {
        if (text[at] != '#' || (at > first && strchr(" \t\r\n", text[at - 1]) == NULL) ||
            is_in_scalar(document->tree, at))
            continue;
        const size_t end = line_end(text, at);
        if (owner_of(document, at) == index ||
            (outer && (at < list->start.offset || at > list->end_offset)))
            *GT_PUSH(arena, comments.items, comments.count) =
                gt_string(gt_arena_slice(arena, text + at, end - at));
        at = end - 1;
    }
    return comments;
}

/* The entry's text and a comment on its last line, moved sideways to begin at `column`. */
static const char *shifted(gt_arena *arena, const gt_document *from, const gt_node *item,
                           uint32_t column, const char *newline)
{
    const char *text = text_of(from);
    size_t end = item->end_offset;
    if (text[end + strspn(text + end, " \t")] == '#')
        end = line_end(text, end);
    gt_text moved = {.arena = arena};
    for (size_t at = item->start.offset; at < end;) {
        const size_t stop = line_end(text, at) < end ? line_end(text, at) : end;
        gt_text_add_bytes(&moved, text + at, stop - at);
        if (stop == end)
            break;
        at = stop + (strncmp(text + stop, "\r\n", 2) == 0 ? 2 : 1);
        const size_t indent = strspn(text + at, " ");
        const int wanted = (int)(indent + column) - (int)item->start.column;
        at += indent;
        gt_text_format(&moved, "%s%*s", newline, wanted > 0 && line_end(text, at) > at ? wanted : 0,
                       "");
    }
    return gt_text_string(&moved);
}

static bool add_comments(gt_arena *arena, gt_document *into, size_t place,
                         const gt_values *comments)
{
    const gt_values present = comments_of(arena, into, place, true);
    const gt_node *list = machines_of(into);
    gt_text lines = {.arena = arena};
    for (size_t i = 0; i < comments->count; i++) {
        if (gt_values_find(&present, comments->items[i]) == present.count)
            gt_text_format(&lines, "%*s%s%s", list->flow ? 0 : (int)list->start.column - 1, "",
                           comments->items[i].string, line_break(into));
    }
    const size_t at = (size_t)(gt_position_line(list->items[place]->start).data - text_of(into));
    return lines.length == 0 || gt_document_edit(arena, into, at, at, lines.bytes, into->values);
}

bool gt_transplant_entry(gt_arena *arena, gt_document *into, const gt_document *from, size_t index,
                         gt_error *error)
{
    const json_t *entry = json_array_get(json_object_get(from->values, "machines"), index);
    const char *id = gt_field_string(entry, "id");
    const size_t place = gt_document_find(into, id);
    bool ok = true;
    if (!json_equal(entry, json_array_get(json_object_get(into->values, "machines"), place))) {
        gt_bytes spliced = {0};
        if (!gt_splice_entry(arena, into, entry, &spliced, error))
            return false;
        ok = become(arena, into, spliced, NULL);
        if (ok) {
            const gt_node *put = machines_of(into)->items[place];
            const char *written = shifted(arena, from, machines_of(from)->items[index],
                                          put->start.column, line_break(into));
            gt_document_edit(arena, into, put->start.offset, put->end_offset, written,
                             into->values);
        }
    }
    const gt_values comments = comments_of(arena, from, index, false);
    return (ok && add_comments(arena, into, place, &comments)) ||
           GT_FAIL(error, GT_ERROR_INPUT,
                   "the entry for %s in %s can't be moved with its comments. Write the list of "
                   "machines with a '-' for each.",
                   id, from->tree->start.source->path);
}
