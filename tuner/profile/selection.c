#include "profile/selection.h"

#include "profile/fields.h"

gt_selection gt_selection_init(gt_arena *arena)
{
    return (gt_selection){arena, .places = json_object(), .records = json_array()};
}

void gt_selection_release(gt_selection *selection)
{
    json_decref(selection->places);
    json_decref(selection->records);
}

static json_t *origin_new(const gt_entry_text *entry)
{
    return gt_field_string_new(entry->node->start.source->path);
}

static size_t place_of(gt_selection *selection, const gt_entry_text *entry)
{
    const json_t *place = json_object_get(selection->places, entry->id);
    if (place != NULL)
        return (size_t)json_integer_value(place);
    json_object_set_new(selection->places, entry->id, json_integer((json_int_t)selection->count));
    json_array_append_new(selection->records, json_pack("{ss sn s[] sb}", "id", entry->id, "from",
                                                        "replaced", "stale", false));
    GT_PUSH(selection->arena, selection->entries, selection->count)->entry = entry;
    return selection->count - 1;
}

void gt_selection_note_loser(gt_selection *selection, const gt_entry_text *loser)
{
    const size_t place = place_of(selection, loser);
    const json_t *record = json_array_get(selection->records, place);
    if (!json_equal(loser->value, selection->entries[place].entry->value))
        json_array_append_new(json_object_get(record, "replaced"), origin_new(loser));
}

void gt_selection_put(gt_selection *selection, const gt_entry_text *entry, gt_comments comments)
{
    const size_t place = place_of(selection, entry);
    gt_wanted *wanted = &selection->entries[place];
    const gt_entry_text *loser = wanted->entry;
    *wanted = (gt_wanted){entry, gt_comments_union(selection->arena, wanted->comments, comments)};
    gt_selection_note_loser(selection, loser);
    json_t *record = json_array_get(selection->records, place);
    json_t *replaced = json_object_get(record, "replaced");
    json_object_set_new(record, "from", origin_new(entry));
    for (size_t i = json_array_size(replaced); i-- > 0;) { /* the output, named last, wins back */
        if (json_equal(json_array_get(replaced, i), json_object_get(record, "from")))
            json_array_remove(replaced, i);
    }
}
