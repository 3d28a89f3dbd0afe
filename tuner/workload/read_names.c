/* Declares a workload's names, orders its constants, and checks expressions for their place. */
#include "base/text.h"
#include "workload/reader.h"
#include "workload/scalar.h"

static const char *const kind_names[] = {"a built-in knob", "a parameter", "a constant", "a buffer",
                                         "a loop index"};

static size_t declare(gt_reader *r, gt_name name)
{
    gt_names *names = r->names;
    const size_t slot = names->count;
    if (name.kind <= GT_NAME_PARAMETER)
        name.uses = GT_USES(names->knob_count++);
    names->global_count += name.kind != GT_NAME_LOCAL;
    *GT_PUSH(r->arena, names->items, names->count) = name;
    return slot;
}

static const char *reserved_use(const gt_reader *r, const char *text, gt_name_kind kind)
{
    const bool command = r->workload->engine == GT_ENGINE_COMMAND;
    if (gt_value_as_number(&(gt_value){GT_VALUE_STRING, .string = text}))
        return "a truth value";
    if (command && (strcmp(text, "copy") == 0 || strcmp(text, "cores") == 0))
        return "a placeholder's own name";
    if (!command && kind < GT_NAME_BUFFER && strcmp(text, "i") == 0)
        return "the element's index in init and expect";
    const gt_knob *knob = gt_workload_knob(r->workload, text);
    if (kind == GT_NAME_PARAMETER && knob != NULL && !knob->optional)
        return "a built-in knob, whose values go under 'sweep'";
    const size_t slot = gt_names_find(r->names, text);
    if (slot != GT_NO_SLOT && !(slot < GT_KNOB_COUNT && gt_knobs[slot].optional))
        return kind_names[r->names->items[slot].kind];
    for (size_t i = 0; i < r->local_count; i++) {
        if (strcmp(r->names->items[r->locals[i]].text, text) == 0)
            return "the index of an outer loop";
    }
    return NULL;
}

static bool check_free(gt_reader *r, const gt_node *name, gt_name_kind kind)
{
    if (!gt_read_identifier(r, name, kind_names[kind]))
        return false;
    const char *use = reserved_use(r, name->text, kind);
    return use == NULL ||
           GT_REFUSE(r, name, "'%s' can't name %s: it is %s", name->text, kind_names[kind], use);
}

static bool declare_keys(gt_reader *r, const gt_node *root, const char *section, gt_name_kind kind)
{
    const gt_node *map = gt_read_find(root, section);
    if (!gt_read_map(r, map, section, NULL))
        return false;
    for (size_t i = 0; i < gt_node_count(map); i++) {
        const gt_node *key = map->keys[i];
        if (kind == GT_NAME_PARAMETER && r->names->count == GT_MAX_KNOBS)
            return GT_REFUSE(r, key, "the workload is over the limit of %d parameters",
                             GT_MAX_KNOBS - GT_KNOB_COUNT);
        if (!check_free(r, key, kind))
            return false;
        const size_t hidden = gt_names_find(r->names, key->text); /* an optional knob */
        if (hidden != GT_NO_SLOT)
            r->names->items[hidden].text = "";
        declare(r, (gt_name){key->text, kind, key->start, .buffer = i});
    }
    return true;
}

bool gt_read_declarations(gt_reader *r, const gt_node *root)
{
    gt_names *names = r->names;
    for (size_t i = 0; i < GT_KNOB_COUNT; i++) {
        const bool absent = gt_knobs[i].needs_load && !gt_load_is_given(&r->workload->load);
        declare(r, (gt_name){absent ? "" : gt_knobs[i].name, .kind = GT_NAME_KNOB});
    }
    if (!declare_keys(r, root, "parameters", GT_NAME_PARAMETER) || !gt_read_watch(r, root))
        return false;
    const gt_values *fixes = &r->workload->command.fixes;
    for (size_t i = 0; i < fixes->count; i++)
        declare(r, (gt_name){fixes->items[i].string, .kind = GT_NAME_PARAMETER});
    if (!declare_keys(r, root, "constants", GT_NAME_CONSTANT) ||
        !declare_keys(r, root, "buffers", GT_NAME_BUFFER))
        return false;
    names->element_slot = declare(r, (gt_name){"i", GT_NAME_LOCAL, .uses = GT_USES_ELEMENT});
    names->copy_slot = declare(r, (gt_name){"copy", GT_NAME_LOCAL, .uses = GT_USES_COPY});
    declare(r, (gt_name){"cores", GT_NAME_LOCAL, .uses = GT_USES_COPY});
    declare(r, (gt_name){"port", GT_NAME_LOCAL, .uses = GT_USES_PORT});
    names->start = (gt_scope){GT_NEW(r->arena, gt_value, names->count), names->count};
    for (size_t i = 0; i < GT_KNOB_COUNT; i++) {
        const char *word = gt_setting_word(&r->workload->baseline, (gt_knob_id)i);
        names->start.slots[i] = gt_knobs[i].most > 0 ? gt_integer(1) : gt_string(word);
    }
    names->start.slots[GT_KNOB_MAX_WAIT] = gt_integer(0);
    gt_scope_bind_copy(&names->start, r->workload, 0, 1);
    gt_scope_bind_port(&names->start, r->workload, GT_SHOWN_PORT);
    return true;
}

bool gt_read_index(gt_reader *r, const gt_node *name, size_t *slot)
{
    if (name != NULL && !check_free(r, name, GT_NAME_LOCAL))
        return false;
    *slot =
        declare(r, (gt_name){name != NULL ? name->text : "", GT_NAME_LOCAL, .uses = GT_USES_LOOP});
    r->locals[r->local_count++] = *slot;
    return true;
}

/* A walk through the constants and lengths that finishes each after those that it needs. */
typedef struct walk {
    gt_reader *r;
    size_t *path;
    size_t depth;
    bool *finished;
} walk;

static bool refuse_cycle(const walk *w, size_t from)
{
    const gt_name *items = w->r->names->items;
    gt_text cycle = {.arena = w->r->arena};
    for (size_t i = from; i <= w->depth; i++) {
        const gt_name *name = &items[w->path[i < w->depth ? i : from]];
        const bool length = name->kind == GT_NAME_BUFFER;
        gt_text_format(&cycle, "%s%s%s%s", i > from ? " -> " : "", length ? "len(" : "", name->text,
                       length ? ")" : "");
    }
    const gt_name *first = &items[w->path[from]];
    return GT_FAIL_AT(w->r->error, first->position, "'%s' depends on itself: %s", first->text,
                      gt_text_string(&cycle));
}

static bool finish(walk *w, size_t slot);

/* The expression was compiled before its names' own dependencies were known. */
static bool finish_expr(walk *w, const gt_expr *compiled, gt_uses *uses)
{
    gt_expr *expr = (gt_expr *)compiled;
    for (size_t i = 0; expr != NULL && i < expr->slot_count; i++) {
        if (!finish(w, expr->slots[i]))
            return false;
        expr->uses |= expr->names->items[expr->slots[i]].uses;
        *uses |= expr->uses;
    }
    return true;
}

static bool finish(walk *w, size_t slot)
{
    gt_names *names = w->r->names;
    gt_name *name = &names->items[slot];
    if (slot < names->knob_count || w->finished[slot])
        return true;
    for (size_t i = 0; i < w->depth; i++) {
        if (w->path[i] == slot)
            return refuse_cycle(w, i);
    }
    w->path[w->depth++] = slot;
    if (name->kind == GT_NAME_BUFFER) {
        const gt_buffer *buffer = &w->r->workload->buffers[name->buffer];
        name->uses = buffer->per_item ? GT_USES(GT_KNOB_BATCH) : 0;
        if (!finish_expr(w, buffer->image ? buffer->width : buffer->size, &name->uses) ||
            !finish_expr(w, buffer->height, &name->uses) ||
            !finish_expr(w, buffer->depth, &name->uses))
            return false;
        names->used |= name->uses;
    } else if (!finish_expr(w, name->value, &name->uses)) {
        return false;
    }
    w->depth--;
    w->finished[slot] = true;
    if (name->uses == 0)
        return gt_scope_derive(&names->start, w->r->workload, slot, w->r->error);
    *GT_PUSH(w->r->arena, names->derived, names->derived_count) = slot;
    return true;
}

const gt_expr *gt_read_unchecked(gt_reader *r, const gt_node *node, const char *what)
{
    const char *text = gt_read_text(r, node, what);
    return text != NULL ? gt_read_expr_text(r, node, text) : NULL;
}

bool gt_read_constants(gt_reader *r, const gt_node *constants)
{
    gt_names *names = r->names;
    for (size_t i = 0; i < gt_node_count(constants); i++) {
        gt_name *name = &names->items[names->knob_count + i];
        name->value = gt_read_unchecked(r, constants->items[i], name->text);
        if (name->value == NULL)
            return false;
    }
    walk w = {r, GT_NEW(r->arena, size_t, names->count), 0, GT_NEW(r->arena, bool, names->count)};
    for (size_t slot = 0; slot < names->global_count; slot++) {
        if (!finish(&w, slot))
            return false;
    }
    return true;
}

bool gt_read_rules(gt_reader *r, const gt_node *where)
{
    gt_names *names = r->names;
    const gt_nodes list = gt_read_list(r, where);
    for (size_t i = 0; i < list.count; i++) {
        const gt_expr *rule = gt_read_unchecked(r, list.items[i], "a rule");
        bool holds = true;
        if (rule == NULL ||
            (rule->uses == 0 && !gt_expr_test(rule, &names->start, &holds, r->error)))
            return false;
        if (!holds)
            return GT_REFUSE(r, list.items[i], "'%s' is false for every setting", rule->text);
        *GT_PUSH(r->arena, names->rules, names->rule_count) = rule;
    }
    return true;
}

static bool is_fixed(const gt_expr *expr)
{
    return expr != NULL && expr->uses == 0;
}

bool gt_read_fixed(gt_reader *r, const gt_expr *expr, gt_value *value)
{
    return is_fixed(expr) && gt_expr_eval(expr, &r->names->start, value, r->error);
}

bool gt_read_expr(gt_reader *r, const gt_node *node, const char *what, const gt_expr **expr)
{
    if (node == NULL)
        return true;
    *expr = gt_read_unchecked(r, node, what);
    if (*expr == NULL)
        return false;
    r->names->used |= (*expr)->uses;
    return !is_fixed(*expr) || gt_read_fixed(r, *expr, &(gt_value){0});
}

bool gt_read_check_count(gt_reader *r, const gt_expr *expr, int64_t least)
{
    return !is_fixed(expr) || gt_expr_count(expr, &r->names->start, least, &(int64_t){0}, r->error);
}

bool gt_read_count(gt_reader *r, const gt_node *node, const char *what, int64_t least,
                   const gt_expr **expr)
{
    return gt_read_expr(r, node, what, expr) && gt_read_check_count(r, *expr, least);
}

bool gt_read_scalar(gt_reader *r, const gt_node *node, const char *what, gt_scalar scalar,
                    const gt_expr **expr)
{
    return gt_read_expr(r, node, what, expr) &&
           (!is_fixed(*expr) ||
            gt_expr_store(*expr, &r->names->start, scalar, &(uint64_t){0}, r->error));
}

bool gt_read_condition(gt_reader *r, const gt_node *node, const char *what, const gt_expr **expr)
{
    return gt_read_expr(r, node, what, expr) &&
           (!is_fixed(*expr) || gt_expr_test(*expr, &r->names->start, &(bool){0}, r->error));
}
