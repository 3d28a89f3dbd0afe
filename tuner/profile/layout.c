#include "profile/layout.h"

#include <string.h>
#include <sys/param.h>

#include "profile/fields.h"

static size_t line_end(const char *text, size_t at)
{
    return at + strcspn(text + at, "\r\n");
}

static size_t item_end(const gt_layout *layout, const gt_node *item)
{
    if (layout->list->flow)
        return item->end_offset;
    const char *text = layout->text;
    for (size_t end = line_end(text, item->end_offset - 1);;) {
        const size_t next = end + strspn(text + end, " \t\r\n");
        const char *line_start = (const char *)memrchr(text + end, '\n', next - end);
        if (text[next] != '#' || line_start == NULL ||
            (size_t)(text + next - line_start) <= layout->list->start.column)
            return end;
        end = line_end(text, next);
    }
}

static size_t list_start(const gt_layout *layout)
{
    const gt_node *tree = layout->document->tree;
    const gt_node *list = layout->list;
    if (list->count == 0)
        return list->start.offset;
    size_t key = 0;
    while (tree->items[key] != list)
        key++;
    const size_t start =
        list->flow ? list->start.offset + 1 : line_end(layout->text, tree->keys[key]->start.offset);
    return MIN(start, list->items[0]->start.offset);
}

/* Takes those that start before `end` off the front. */
static gt_comments take_until(gt_comments *rest, size_t end)
{
    gt_comments taken = {rest->items, 0};
    for (; rest->count > 0 && rest->items->offset < end; rest->items++, rest->count--)
        taken.count++;
    return taken;
}

gt_layout gt_layout_of(gt_arena *arena, const gt_document *document)
{
    gt_layout layout = {document, document->tree->start.source->text.data,
                        .list = gt_node_get(document->tree, "machines")};
    layout.entries = GT_NEW(arena, gt_entry_text, layout.list->count);
    layout.start = layout.end = list_start(&layout);
    layout.after = gt_comments_find(arena, document->tree);
    layout.before = take_until(&layout.after, layout.start);
    for (size_t i = 0; i < layout.list->count; i++) {
        const gt_node *node = layout.list->items[i];
        const json_t *value = json_array_get(json_object_get(document->values, "machines"), i);
        const size_t start = MIN(layout.end, node->start.offset);
        layout.end = item_end(&layout, node);
        layout.entries[i] =
            (gt_entry_text){gt_field_string(value, "id"),         value, node, start, layout.end,
                            take_until(&layout.after, layout.end)};
        gt_comments_attach(arena, node, &layout.entries[i].comments);
    }
    if (layout.list->count == 0)
        layout.end = MAX(layout.list->end_offset, layout.start);
    return layout;
}

const gt_entry_text *gt_layout_entry(const gt_layout *layout, const char *id)
{
    if (layout->document == NULL)
        return NULL;
    const size_t index = gt_document_find(layout->document, id);
    return index < layout->list->count ? &layout->entries[index] : NULL;
}
