#include "profile/comments.h"

#include <jansson.h>
#include <string.h>

#include "base/yaml_text.h"

static void mark_scalars(const gt_node *node, bool *in_scalar)
{
    if (node->kind == GT_NODE_SCALAR && node->end_offset > node->start.offset)
        memset(in_scalar + node->start.offset, true, node->end_offset - node->start.offset);
    for (size_t i = 0; i < node->count; i++) {
        if (node->kind == GT_NODE_MAP)
            mark_scalars(node->keys[i], in_scalar);
        mark_scalars(node->items[i], in_scalar);
    }
}

/* libyaml drops comments. Outside the scalars, a '#' can be nothing else. */
gt_comments gt_comments_find(gt_arena *arena, const gt_node *tree)
{
    const gt_source *source = tree->start.source;
    const char *text = source->text.data;
    gt_arena scratch = {0};
    bool *in_scalar = GT_NEW(&scratch, bool, source->text.length + 1);
    mark_scalars(tree, in_scalar);
    gt_comments found = {0};
    for (size_t at = 0; at < source->text.length; at++) {
        if (text[at] != '#' || in_scalar[at])
            continue;
        const char *line = gt_position_line((gt_position){source, .offset = at}).data;
        const size_t length = strcspn(text + at, "\r\n");
        *GT_PUSH(arena, found.items, found.count) =
            (gt_comment){gt_arena_slice(arena, text + at, length), at,
                         .beside = line + strspn(line, " \t") < text + at};
        at += length;
    }
    gt_arena_release(&scratch);
    return found;
}

/* A key, or an item of a list. */
typedef struct place {
    const char *path;
    gt_position start;
} place;

typedef struct places {
    place *items;
    size_t count;
} places;

/* What an alias stands for lies further up, and is left out. */
static void list_places(gt_arena *arena, const gt_node *node, const char *path, places *all)
{
    for (size_t i = 0; i < node->count; i++) {
        const gt_node *item = node->items[i];
        const gt_node *name = node->kind == GT_NODE_MAP ? node->keys[i] : gt_node_get(item, "id");
        const gt_position start = node->kind == GT_NODE_MAP ? name->start : item->start;
        if (start.offset < (all->count > 0 ? all->items[all->count - 1].start : node->start).offset)
            continue;
        const char *inner = name != NULL && name->kind == GT_NODE_SCALAR
                                ? gt_arena_format(arena, "%s%s\n", path, name->text)
                                : gt_arena_format(arena, "%s%zu\n", path, i);
        *GT_PUSH(arena, all->items, all->count) = (place){inner, start};
        list_places(arena, item, inner, all);
    }
}

static size_t first_on_line(const places *all, size_t index)
{
    while (index > 0 && all->items[index - 1].start.line == all->items[index].start.line)
        index--;
    return index;
}

void gt_comments_attach(gt_arena *arena, const gt_node *entry, gt_comments *comments)
{
    places all = {0};
    if (comments->count > 0)
        list_places(arena, entry, "", &all);
    size_t next = 0;
    for (size_t i = 0; i < comments->count; i++) {
        gt_comment *comment = &comments->items[i];
        while (next < all.count && all.items[next].start.offset < comment->offset)
            next++;
        if (comment->offset < entry->start.offset)
            continue;
        if (comment->beside && next > 0)
            comment->path = all.items[first_on_line(&all, next - 1)].path;
        else
            comment->path = next < all.count ? all.items[next].path : "";
    }
}

/* The place with that path, or else with the longest start of it; `count` if there is none. */
static size_t nearest_place(const places *all, const char *path)
{
    size_t nearest = all->count;
    size_t longest = 0;
    for (size_t i = 0; path != NULL && i < all->count; i++) {
        const size_t length = strlen(all->items[i].path);
        if (length > longest && strncmp(path, all->items[i].path, length) == 0) {
            nearest = i;
            longest = length;
        }
    }
    return nearest;
}

typedef struct line {
    const char *text;
    gt_text before;
} line;

/* One more follows the last, for what goes below. */
static line *split_lines(gt_arena *arena, const char *text, size_t *count)
{
    line *lines = NULL;
    for (char *rest = gt_arena_copy(arena, text); rest != NULL;)
        *GT_PUSH(arena, lines, *count) = (line){strsep(&rest, "\n"), {.arena = arena}};
    *GT_PUSH(arena, lines, *count) = (line){"", {.arena = arena}};
    return lines;
}

/* False if it belongs above the entry. */
static bool put_comment(line *lines, size_t count, const places *all, const gt_comment *comment)
{
    const size_t index = nearest_place(all, comment->path);
    const bool below = gt_text_equal(comment->path, "");
    if (!below && (index == all->count || all->items[index].start.line >= count))
        return false;
    line *at = &lines[below ? count - 1 : all->items[index].start.line - 1];
    if (!below && comment->beside && strchr(at->text, '#') == NULL &&
        gt_text_equal(all->items[first_on_line(all, index)].path, comment->path))
        at->text = gt_arena_format(at->before.arena, "%s  %s", at->text, comment->text);
    else if (at != lines)
        gt_text_format(&at->before, "\n%*s%s", (int)strspn(at->text, " "), "", comment->text);
    else
        return false;
    return true;
}

const char *gt_comments_insert(gt_arena *arena, const char *entry, gt_comments comments,
                               gt_comments *above)
{
    gt_error ignored;
    const gt_node *tree = comments.count > 0
                              ? gt_yaml_parse(arena, "", (gt_bytes){entry, strlen(entry)}, &ignored)
                              : NULL;
    places all = {0};
    if (tree != NULL)
        list_places(arena, tree, "", &all);
    size_t count = 0;
    line *lines = split_lines(arena, entry, &count);
    for (size_t i = 0; i < comments.count; i++) {
        if (!put_comment(lines, count, &all, &comments.items[i]))
            *GT_PUSH(arena, above->items, above->count) = comments.items[i];
    }
    gt_text text = {.arena = arena};
    for (size_t i = 0; i < count; i++)
        gt_text_format(&text, "%s%s%s", gt_text_string(&lines[i].before),
                       i > 0 && i + 1 < count ? "\n" : "", lines[i].text);
    return gt_text_string(&text);
}

static json_int_t tally(json_t *counts, const char *text, json_int_t more)
{
    const json_int_t count = json_integer_value(json_object_get(counts, text)) + more;
    json_object_set_new_nocheck(counts, text, json_integer(count));
    return count;
}

static gt_comments add_lacking(gt_arena *arena, gt_comments to, gt_comments from, gt_comments known)
{
    json_t *counts = json_object();
    for (size_t i = 0; i < known.count; i++)
        tally(counts, known.items[i].text, 1);
    for (size_t i = 0; i < from.count; i++) {
        if (tally(counts, from.items[i].text, -1) < 0)
            *GT_PUSH(arena, to.items, to.count) = from.items[i];
    }
    json_decref(counts);
    return to;
}

gt_comments gt_comments_minus(gt_arena *arena, gt_comments a, gt_comments b)
{
    return add_lacking(arena, (gt_comments){0}, a, b);
}

gt_comments gt_comments_union(gt_arena *arena, gt_comments a, gt_comments b)
{
    return add_lacking(arena, gt_comments_minus(arena, a, (gt_comments){0}), b, a);
}

bool gt_comments_equal(gt_comments a, gt_comments b)
{
    for (size_t i = 0; a.count == b.count && i < a.count; i++) {
        if (strcmp(a.items[i].text, b.items[i].text) != 0)
            return false;
    }
    return a.count == b.count;
}
