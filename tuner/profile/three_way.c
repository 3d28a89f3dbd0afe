#include "profile/three_way.h"

#include "profile/fields.h"

/* NULL is an entry that a side lacks. */
static bool same_value(const gt_entry_text *a, const gt_entry_text *b)
{
    return a == NULL || b == NULL ? a == b : gt_field_equal(a->value, b->value);
}

static gt_comments comments_of(const gt_entry_text *entry)
{
    return entry != NULL ? entry->comments : (gt_comments){0};
}

static bool is_unchanged(const gt_entry_text *entry, const gt_entry_text *base)
{
    return same_value(entry, base) && gt_comments_equal(comments_of(entry), comments_of(base));
}

/* Those of the winner's that the other side didn't delete, and those that it added. */
static gt_comments joined_comments(gt_arena *arena, gt_comments base, gt_comments winner,
                                   gt_comments other)
{
    const gt_comments kept =
        gt_comments_minus(arena, winner, gt_comments_minus(arena, base, other));
    return gt_comments_union(arena, kept, gt_comments_minus(arena, other, base));
}

static void select_one(const gt_sides *sides, const char *id, gt_selection *selection,
                       json_t *conflicts)
{
    const gt_entry_text *base = gt_layout_entry(sides->base, id);
    const gt_entry_text *first = gt_layout_entry(sides->first, id);
    const gt_entry_text *second = gt_layout_entry(sides->second, id);
    /* A deletion mustn't take a new comment with it. */
    bool (*const stands)(const gt_entry_text *, const gt_entry_text *) =
        first != NULL && second != NULL ? same_value : is_unchanged;
    const bool second_wins = stands(first, base) && !is_unchanged(second, base);
    const gt_entry_text *winner = second_wins ? second : first;
    const gt_entry_text *loser = second_wins ? first : second;
    if (!stands(loser, base) && !same_value(winner, loser))
        json_array_append_new(conflicts, json_string(id));
    if (winner == NULL)
        return;
    gt_selection_put(selection, winner,
                     loser != NULL ? joined_comments(selection->arena, comments_of(base),
                                                     winner->comments, loser->comments)
                                   : winner->comments);
    if (loser != NULL)
        gt_selection_note_loser(selection, loser);
}

void gt_three_way_select(const gt_sides *sides, gt_selection *selection, json_t *conflicts)
{
    for (size_t i = 0; i < sides->first->list->count; i++)
        select_one(sides, sides->first->entries[i].id, selection, conflicts);
    for (size_t i = 0; i < sides->second->list->count; i++) {
        if (gt_layout_entry(sides->first, sides->second->entries[i].id) == NULL)
            select_one(sides, sides->second->entries[i].id, selection, conflicts);
    }
}

static json_t *outer_values_new(const gt_layout *layout)
{
    json_t *values = json_copy(layout->document->values);
    json_object_del(values, "machines");
    return values;
}

static bool same_frame(const gt_layout *a, const gt_layout *b)
{
    if (a->document == NULL || b->document == NULL)
        return false;
    gt_arena scratch = {0};
    json_t *ours = outer_values_new(a);
    json_t *theirs = outer_values_new(b);
    const bool same = gt_field_equal(ours, theirs) &&
                      gt_comments_equal(gt_comments_union(&scratch, a->before, a->after),
                                        gt_comments_union(&scratch, b->before, b->after));
    json_decref(ours);
    json_decref(theirs);
    gt_arena_release(&scratch);
    return same;
}

const gt_layout *gt_three_way_frame(const gt_sides *sides, json_t *conflicts)
{
    if (same_frame(sides->second, sides->base) || same_frame(sides->second, sides->first))
        return sides->first;
    if (same_frame(sides->first, sides->base))
        return sides->second;
    json_array_append_new(conflicts, json_null());
    return sides->first;
}

static bool starts_line(gt_bytes text, size_t at)
{
    return at == 0 || text.data[at - 1] == '\n';
}

static void add_lines(gt_text *text, gt_bytes from, size_t start, size_t end, const char *marker)
{
    gt_text_add_bytes(text, from.data + start, end - start);
    gt_text_format(text, "%s%s\n", starts_line(from, end) ? "" : "\n", marker);
}

gt_bytes gt_three_way_mark(gt_arena *arena, gt_bytes ours, gt_bytes theirs)
{
    const size_t shorter = ours.length < theirs.length ? ours.length : theirs.length;
    size_t head = 0;
    while (head < shorter && ours.data[head] == theirs.data[head])
        head++;
    while (!starts_line(ours, head))
        head--;
    size_t tail = 0;
    while (head + tail < shorter &&
           ours.data[ours.length - 1 - tail] == theirs.data[theirs.length - 1 - tail])
        tail++;
    while (tail > 0 &&
           !(starts_line(ours, ours.length - tail) && starts_line(theirs, theirs.length - tail)))
        tail--;
    gt_text text = {.arena = arena};
    add_lines(&text, ours, 0, head, "<<<<<<< ours");
    add_lines(&text, ours, head, ours.length - tail, "=======");
    add_lines(&text, theirs, head, theirs.length - tail, ">>>>>>> theirs");
    gt_text_add_bytes(&text, ours.data + ours.length - tail, tail);
    return (gt_bytes){text.bytes, text.length};
}
