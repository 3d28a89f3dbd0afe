#include "profile/splice.h"

#include <string.h>

#include "profile/emit.h"
#include "profile/fields.h"

gt_bytes gt_splice_first(gt_arena *arena, const json_t *workload, const json_t *entry)
{
    gt_text text = {.arena = arena};
    gt_text_format(&text, "gputune_profile: %d\nworkload: ", GT_PROFILE_FORMAT);
    gt_emit_flow(&text, workload);
    gt_text_add(&text, "\nmachines:\n  - ");
    gt_emit_block(&text, entry, "\n    ");
    gt_text_add(&text, "\n");
    return (gt_bytes){text.bytes, text.length};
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

typedef struct writer {
    const gt_layout *target;
    gt_text text;
    const char *newline;
    bool flow;
    int indent;    /* of the list's dashes */
    bool cautious; /* no entry leans on another's anchor, and no comment goes into copied text */
    size_t written;
} writer;

/* The entry as it is written, moved to the first column; NULL if it can't stand alone. */
static const char *copied_text(gt_arena *arena, const gt_entry_text *entry)
{
    const gt_position start = entry->node->start;
    const char *end = start.source->text.data + entry->end;
    gt_text moved = {.arena = arena};
    for (const char *at = start.source->text.data + start.offset; at < end;) {
        const size_t length = strcspn(at, "\r\n");
        gt_text_add_bytes(&moved, at, at + length < end ? length : (size_t)(end - at));
        at += length;
        if (at >= end)
            break;
        gt_text_add(&moved, "\n");
        at += strncmp(at, "\r\n", 2) == 0 ? 2 : 1;
        for (uint32_t column = 1; column < start.column && *at == ' '; column++)
            at++;
    }
    gt_error ignored;
    const gt_bytes text = {gt_text_string(&moved), moved.length};
    return gt_yaml_parse(arena, "", text, &ignored) != NULL ? text.data : NULL;
}

static gt_comments comments_above(const gt_entry_text *entry)
{
    gt_comments above = {entry->comments.items, 0};
    while (above.count < entry->comments.count && above.items[above.count].path == NULL)
        above.count++;
    return above;
}

static gt_comments comments_within(gt_arena *arena, const gt_entry_text *entry)
{
    gt_comments within = {0};
    for (size_t i = comments_above(entry).count; i < entry->comments.count; i++)
        *GT_PUSH(arena, within.items, within.count) = entry->comments.items[i];
    return within;
}

/* The entry's text from the first column, with `comments` in it or else added to `above`. */
static const char *body_of(const writer *out, gt_arena *arena, const gt_entry_text *entry,
                           gt_comments comments, gt_comments *above)
{
    gt_text fresh = {.arena = arena};
    if (out->flow) {
        *above = comments;
        gt_emit_flow(&fresh, entry->value);
        return fresh.bytes;
    }
    const gt_comments within = comments_within(arena, entry);
    const gt_comments more = gt_comments_minus(arena, comments, within);
    const bool copyable = entry->node != NULL && more.count + within.count == comments.count &&
                          !(out->cautious && more.count > 0);
    const char *copied = copyable ? copied_text(arena, entry) : NULL;
    if (copied != NULL)
        return gt_comments_insert(arena, copied, more, above);
    gt_emit_block(&fresh, entry->value, "\n");
    return gt_comments_insert(arena, fresh.bytes, comments, above);
}

static void add_indented(writer *out, const char *body, int indent)
{
    for (;; body++) {
        const size_t length = strcspn(body, "\n");
        gt_text_add_bytes(&out->text, body, length);
        if (*(body += length) == '\0')
            return;
        gt_text_format(&out->text, "%s%*s", out->newline, body[1] == '\n' ? 0 : indent, "");
    }
}

/* `lead` is what comes before the entry: a comma, or any lines and then its dash. */
static void add_lead(writer *out, const char *lead, gt_comments above)
{
    const char *last = out->flow ? NULL : strrchr(lead, out->newline[0]);
    last = last != NULL ? last : strchr(lead, '\0');
    gt_text_add_bytes(&out->text, lead, (size_t)(last - lead));
    for (size_t i = 0; i < above.count; i++)
        gt_text_format(&out->text, "%s%*s%s", out->newline, out->flow ? 0 : out->indent, "",
                       above.items[i].text);
    if (out->flow && above.count > 0)
        gt_text_format(&out->text, "%s%*s", out->newline, out->indent + 2, "");
    gt_text_add(&out->text, last);
}

/* Whether what comes before the old entry can stay: its comments are wanted, and its comma is. */
static bool keeps_lead(const writer *out, gt_arena *arena, const gt_entry_text *old,
                       const gt_wanted *wanted)
{
    return old != NULL && (!out->flow || (old == out->target->entries) == (out->written == 0)) &&
           gt_comments_minus(arena, comments_above(old), wanted->comments).count == 0;
}

static void add_anew(writer *out, gt_arena *arena, const gt_entry_text *old,
                     const gt_wanted *wanted)
{
    const char *lead = out->flow ? (out->written > 0 ? ", " : "")
                                 : gt_arena_format(arena, "%s%*s- ", out->newline, out->indent, "");
    int indent = out->indent + 2;
    gt_comments comments = wanted->comments;
    if (keeps_lead(out, arena, old, wanted)) {
        lead = gt_arena_slice(arena, out->target->text + old->start,
                              old->node->start.offset - old->start);
        indent = (int)old->node->start.column - 1;
        comments = gt_comments_minus(arena, comments, comments_above(old));
    }
    gt_comments above = {0};
    const char *body = body_of(out, arena, wanted->entry, comments, &above);
    add_lead(out, lead, above);
    add_indented(out, body, indent);
}

/* `old` is the target's entry of that id, or NULL. */
static void add_entry(writer *out, const gt_entry_text *old, const gt_wanted *wanted)
{
    gt_arena scratch = {0};
    if (keeps_lead(out, &scratch, old, wanted) && json_equal(old->value, wanted->entry->value) &&
        gt_comments_equal(old->comments, wanted->comments) &&
        (!out->cautious || copied_text(&scratch, old) != NULL))
        gt_text_add_bytes(&out->text, out->target->text + old->start, old->end - old->start);
    else
        add_anew(out, &scratch, old, wanted);
    out->written++;
    gt_arena_release(&scratch);
}

/* Adds what comes before the entries, and returns what follows them. `machines: []` and `machines:`
 * with nothing after it become a list. */
static const char *add_head(writer *out)
{
    const gt_layout *target = out->target;
    const char *tail = target->text + target->end;
    size_t start = target->start;
    if (target->list->count > 0) {
        gt_text_add_bytes(&out->text, target->text, start);
        return tail;
    }
    const gt_node *tree = target->document->tree;
    out->flow = tree->flow;
    out->indent = (int)tree->start.column + 1;
    while (!out->flow && target->text[start - 1] == ' ')
        start--;
    gt_text_add_bytes(&out->text, target->text, start);
    if (out->flow) {
        gt_text_add(&out->text, "[");
        return gt_arena_format(out->text.arena, "]%s", tail);
    }
    gt_text_add_bytes(&out->text, tail, strcspn(tail, "\r\n"));
    return tail + strcspn(tail, "\r\n");
}

/* The target's entries in their order, and then the new ones. A deleted one leaves a NULL. */
static const gt_wanted **in_order(gt_arena *arena, const gt_layout *target, const gt_wanted *wanted,
                                  size_t *count)
{
    size_t used = target->list->count;
    const gt_wanted **order = GT_NEW(arena, const gt_wanted *, used + *count);
    for (size_t i = 0; i < *count; i++) {
        const gt_entry_text *old = gt_layout_entry(target, wanted[i].entry->id);
        order[old != NULL ? (size_t)(old - target->entries) : used++] = &wanted[i];
    }
    *count = used;
    return order;
}

static gt_bytes text_with(gt_arena *arena, const gt_layout *target, const gt_wanted *const *order,
                          size_t count, bool cautious)
{
    writer out = {target,
                  {.arena = arena},
                  strstr(target->text, "\r\n") != NULL ? "\r\n" : "\n",
                  target->list->flow,
                  target->list->flow ? 0 : (int)target->list->start.column - 1,
                  .cautious = cautious};
    const char *tail = add_head(&out);
    for (size_t i = 0; i < count; i++) {
        if (order[i] != NULL)
            add_entry(&out, i < target->list->count ? &target->entries[i] : NULL, order[i]);
    }
    gt_text_add(&out.text, tail);
    return (gt_bytes){out.text.bytes, out.text.length};
}

static bool reads_as(const char *path, gt_bytes text, const json_t *meant, gt_error *error)
{
    gt_arena scratch = {0};
    gt_document now = {0};
    const bool ok =
        gt_document_parse(&scratch, path, text, &now, error) &&
        (json_equal(now.values, meant) || GT_FAIL(error, GT_ERROR_INPUT,
                                                  "another part of it would change its meaning. "
                                                  "If it uses YAML anchors, write them out."));
    json_decref(now.values);
    gt_arena_release(&scratch);
    return ok;
}

bool gt_splice(gt_arena *arena, const gt_layout *target, const gt_wanted *wanted, size_t count,
               gt_bytes *spliced, gt_error *error)
{
    const char *path = target->document->tree->start.source->path;
    const gt_wanted **order = in_order(arena, target, wanted, &count);
    json_t *entries = json_array();
    for (size_t i = 0; i < count; i++) {
        if (order[i] != NULL)
            json_array_append(entries, (json_t *)order[i]->entry->value);
    }
    json_t *meant = json_copy(target->document->values);
    json_object_set_new(meant, "machines", entries);
    bool ok = false;
    for (int attempt = 0; attempt < 2 && !ok; attempt++) {
        *spliced = text_with(arena, target, order, count, attempt > 0);
        ok = reads_as(path, *spliced, meant, error);
    }
    json_decref(meant);
    return ok || GT_FAIL(error, GT_ERROR_INPUT, "%s is left as it is. With what is new, %.*s", path,
                         (int)strcspn(error->message, "\n"), error->message);
}

static json_t *with_unknown_keys(const json_t *entry, const json_t *old)
{
    json_t *whole = json_copy((json_t *)entry);
    const char *key = NULL;
    json_t *value = NULL;
    json_object_foreach ((json_t *)old, key, value) {
        if (!gt_document_is_entry_key(key) && json_object_get(whole, key) == NULL)
            json_object_set(whole, key, value);
    }
    return whole;
}

bool gt_splice_entry(gt_arena *arena, const gt_document *document, const json_t *entry,
                     gt_bytes *spliced, gt_error *error)
{
    if (!gt_splice_check(document, error))
        return false;
    const gt_layout target = gt_layout_of(arena, document);
    const size_t stored = target.list->count;
    gt_wanted *wanted = GT_NEW(arena, gt_wanted, stored + 1);
    for (size_t i = 0; i < stored; i++)
        wanted[i] = (gt_wanted){&target.entries[i], target.entries[i].comments};
    const char *id = gt_field_string(entry, "id");
    const size_t index = gt_document_find(document, id);
    json_t *whole = with_unknown_keys(entry, index < stored ? target.entries[index].value : NULL);
    const gt_entry_text fresh = {.id = id, .value = whole};
    wanted[index].entry = &fresh;
    const bool ok = gt_splice(arena, &target, wanted, stored + (index == stored), spliced, error);
    json_decref(whole);
    return ok;
}
