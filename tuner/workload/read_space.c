/* `parameters`, `sweep` and `baseline`, and the same values given on the command line. */
#include <ctype.h>
#include <inttypes.h>
#include <math.h>
#include <string.h>

#include "workload/reader.h"
#include "workload/spelling.h"

static bool read_whole(gt_reader *r, const gt_node *node, const char *what, int64_t least,
                       int64_t *whole)
{
    const gt_expr *expr = gt_read_unchecked(r, node, what);
    if (expr != NULL && expr->uses != 0)
        return GT_REFUSE(r, node, "%s can't depend on a knob or parameter", what);
    return expr != NULL && gt_expr_count(expr, &r->names->start, least, whole, r->error);
}

/* Whether the value means something only to a command, which gets it as text. */
static bool is_passed_on(const gt_reader *r, size_t slot)
{
    return r->workload->engine == GT_ENGINE_COMMAND &&
           (slot >= GT_KNOB_COUNT || slot == GT_KNOB_DEVICE);
}

static bool parse_value(gt_reader *r, const gt_node *node, size_t slot, const char *text,
                        gt_value *value)
{
    const gt_knob *fix = gt_command_fix(&r->workload->command, r->names->items[slot].text);
    if (fix != NULL)
        return fix->parse(fix, r->arena, text, value, r->error) || gt_read_blame(r, node);
    if (is_passed_on(r, slot) && gt_spelling_matters(text)) {
        *value = gt_string(text);
        return true;
    }
    if (slot >= GT_KNOB_COUNT) {
        *value = gt_value_guess(r->arena, text);
        return true;
    }
    return gt_knob_parse(&gt_knobs[slot], r->workload->engine, r->arena, text, value, r->error) ||
           gt_read_blame(r, node);
}

static bool parse_whole(gt_reader *r, const gt_node *node, size_t slot, int64_t whole,
                        gt_value *value)
{
    return parse_value(r, node, slot, gt_arena_format(r->arena, "%" PRId64, whole), value);
}

/* A command's counts may be words, such as `auto`: there only one that uses a name is worked out.
 */
static bool is_count_expr(gt_reader *r, const gt_node *node, size_t slot)
{
    if (slot >= GT_KNOB_COUNT || gt_knobs[slot].most == 0 ||
        gt_value_guess(r->arena, node->text).kind != GT_VALUE_STRING)
        return false;
    if (r->workload->engine != GT_ENGINE_COMMAND)
        return true;
    const gt_expr *expr = gt_read_expr_text(r, node, node->text);
    return expr != NULL && expr->slot_count > 0;
}

static bool read_value(gt_reader *r, const gt_node *node, size_t slot, gt_value *value)
{
    const char *name = r->names->items[slot].text;
    const char *what = gt_arena_format(r->arena, "a value of %s", name);
    if (gt_read_text(r, node, what) == NULL)
        return false;
    if (strlen(node->text) > GT_MAX_VALUE_BYTES)
        return GT_REFUSE(r, node, "%s is over the limit of %d characters", what,
                         GT_MAX_VALUE_BYTES);
    if (!is_count_expr(r, node, slot))
        return parse_value(r, node, slot, node->text, value);
    int64_t whole = 0;
    return read_whole(r, node, what, INT64_MIN, &whole) && parse_whole(r, node, slot, whole, value);
}

static bool refuse_length(gt_reader *r, const gt_node *node, const gt_axis *axis)
{
    return GT_REFUSE(r, node, "%s is over the limit of %d values", axis->name, GT_MAX_VALUES);
}

/* NaN unless it is a number that depends on no knob. `whole` is left alone unless it is none. */
static double range_number(gt_reader *r, const gt_node *node, double absent, bool *whole)
{
    if (node == NULL)
        return absent;
    const gt_expr *expr = gt_read_unchecked(r, node, "a range's number");
    gt_value value;
    if (expr == NULL || expr->uses != 0 || !gt_expr_eval(expr, &r->names->start, &value, r->error))
        return NAN;
    const double number = gt_value_number(value);
    *whole = *whole && number == floor(number);
    return number;
}

/* Each value is worked out afresh, and rounded to the digits that the range's own numbers can be
 * trusted for, so that 3 steps of 0.1 make 0.3. */
static bool read_fractions(gt_reader *r, const gt_node *map, size_t slot, const double numbers[3],
                           gt_axis *axis)
{
    const int digits = 12;
    const gt_node *times = gt_read_find(map, "times");
    const double first = numbers[0];
    const double last = numbers[1];
    const double by = numbers[2];
    if (by <= (times != NULL))
        return GT_REFUSE(r, map, "%s",
                         times != NULL ? "times must be above 1" : "step must be above 0");
    if (last < first || (times != NULL && first <= 0))
        return GT_REFUSE(r, map, "%s", last < first ? "to is below from" : "from must be above 0");
    for (size_t i = 0;; i++) {
        const double sum = gt_round_digits((double)i * by, digits) + first;
        const double size = fmax(fabs(first), fabs(sum));
        const int kept = sum == 0 ? 0 : digits - (int)floor(log10(size / fabs(sum)));
        const double value = times != NULL ? gt_round_digits(first * pow(by, (double)i), digits)
                             : kept > 0    ? gt_round_digits(sum, kept)
                                           : 0;
        if (i > 0 && value > gt_round_digits(last, digits))
            return true;
        if (i == GT_MAX_VALUES)
            return refuse_length(r, map, axis);
        gt_value parsed = {0};
        if (!parse_value(r, map, slot, gt_value_text(r->arena, gt_real(value)), &parsed))
            return false;
        gt_values_add(r->arena, &axis->values, parsed);
    }
}

static bool read_range(gt_reader *r, const gt_node *map, size_t slot, gt_axis *axis)
{
    const gt_node *step = gt_read_find(map, "step");
    const gt_node *times = gt_read_find(map, "times");
    int64_t at = 0;
    int64_t last = 0;
    int64_t by = 1;
    if (!gt_read_map(r, map, "a range", GT_WORDS("from", "to", "step", "times")))
        return false;
    if (step != NULL && times != NULL)
        return GT_REFUSE(r, times, "a range takes 'step' or 'times', not both");
    bool whole = true;
    const double numbers[] = {range_number(r, gt_read_find(map, "from"), NAN, &whole),
                              range_number(r, gt_read_find(map, "to"), NAN, &whole),
                              range_number(r, times != NULL ? times : step, 1, &whole)};
    if (!whole && isfinite(numbers[0] + numbers[1] + numbers[2]) &&
        (slot >= GT_KNOB_COUNT || r->workload->engine == GT_ENGINE_COMMAND))
        return read_fractions(r, map, slot, numbers, axis);
    if (!read_whole(r, gt_read_need(r, map, "from", "a range"), "from",
                    times != NULL ? 1 : INT64_MIN, &at) ||
        !read_whole(r, gt_read_need(r, map, "to", "a range"), "to", at, &last) ||
        (step != NULL && !read_whole(r, step, "step", 1, &by)) ||
        (times != NULL && !read_whole(r, times, "times", 2, &by)))
        return false;
    bool overflow = false;
    do {
        if (axis->values.count == GT_MAX_VALUES)
            return refuse_length(r, map, axis);
        if (!parse_whole(r, map, slot, at,
                         GT_PUSH(r->arena, axis->values.items, axis->values.count)))
            return false;
        overflow = times != NULL ? __builtin_mul_overflow(at, by, &at)
                                 : __builtin_add_overflow(at, by, &at);
    } while (!overflow && at <= last);
    return true;
}

/* Whether a comma has cut `part` off the list of cores that `before` began. */
static bool continues_cpus(const char *before, const char *part)
{
    return strncasecmp(before, "cpus:", 5) == 0 && isdigit((unsigned char)part[0]);
}

static bool read_axis(gt_reader *r, const gt_node *node, size_t slot, gt_axis *axis)
{
    *axis = (gt_axis){.name = r->names->items[slot].text};
    if (node->kind == GT_NODE_MAP)
        return read_range(r, node, slot, axis);
    const gt_nodes list = gt_read_list(r, node);
    if (list.count == 0)
        return GT_REFUSE(r, node, "%s has no values", axis->name);
    if (list.count > GT_MAX_VALUES)
        return refuse_length(r, node, axis);
    if (slot >= GT_KNOB_COUNT && !gt_node_check_decimal_commas(node, r->error))
        return false;
    for (size_t i = 0; i < list.count; i++) {
        const gt_node *item = list.items[i];
        if (slot == GT_KNOB_AFFINITY && i > 0 && item->kind == GT_NODE_SCALAR &&
            continues_cpus(list.items[i - 1]->text, item->text))
            return GT_REFUSE(r, list.items[i - 1],
                             "YAML splits this at its comma: put it in quotes, like \"%s,%s\"",
                             list.items[i - 1]->text, item->text);
        gt_value value = {0};
        if (!read_value(r, item, slot, &value))
            return false;
        gt_values_add(r->arena, &axis->values, value);
    }
    return true;
}

static bool find_knob(gt_reader *r, const gt_node *key, size_t *slot)
{
    const gt_names *names = r->names;
    const gt_knob *builtin = gt_workload_knob(r->workload, key->text);
    const char *known[GT_MAX_KNOBS];
    *slot = builtin != NULL ? (size_t)(builtin - gt_knobs) : gt_names_find(names, key->text);
    if (*slot < names->knob_count)
        return true;
    if (*slot != GT_NO_SLOT && names->items[*slot].kind == GT_NAME_CONSTANT)
        return GT_REFUSE(r, key, "'%s' is a constant: to vary it, move it to 'parameters'",
                         key->text);
    if (gt_knob_find(key->text) == &gt_knobs[GT_KNOB_MAX_WAIT] &&
        r->workload->engine != GT_ENGINE_COMMAND)
        return GT_REFUSE(r, key, "'%s' needs a 'load': without one, every batch is full",
                         key->text);
    for (size_t i = 0; i < names->knob_count; i++)
        known[i] = names->items[i].text;
    return GT_REFUSE(r, key, "'%s' is no built-in knob, and is not under 'parameters'.%s",
                     key->text, gt_read_hint(r, key->text, known, names->knob_count));
}

static bool find_new_knob(gt_reader *r, const gt_node *key, gt_uses *seen, size_t *slot)
{
    if (!find_knob(r, key, slot))
        return false;
    if ((*seen & GT_USES(*slot)) != 0)
        return GT_REFUSE(r, key, "duplicate key '%s'", r->names->items[*slot].text);
    *seen |= GT_USES(*slot);
    return true;
}

static bool read_parameters(gt_reader *r, const gt_node *map)
{
    gt_workload *workload = r->workload;
    for (size_t i = 0; i < gt_node_count(map); i++) {
        gt_axis *axis = GT_PUSH(r->arena, workload->parameters, workload->parameter_count);
        if (!read_axis(r, map->items[i], GT_KNOB_COUNT + i, axis))
            return false;
        r->names->start.slots[GT_KNOB_COUNT + i] = axis->values.items[0];
    }
    gt_read_add_fixes(r);
    return true;
}

/* What the sweep alone says of the baseline. */
static void assume_baseline(gt_reader *r, size_t slot, const gt_values *values)
{
    gt_value *baseline = &r->names->start.slots[slot];
    const bool command = r->workload->engine == GT_ENGINE_COMMAND;
    if (values->count == 1 || slot == GT_KNOB_BATCH || (command && slot == GT_KNOB_DEVICE))
        *baseline = values->items[0];
    for (size_t i = 0; slot == GT_KNOB_BATCH && i < values->count; i++) {
        if (gt_value_number(values->items[i]) < gt_value_number(*baseline))
            *baseline = values->items[i];
    }
}

static bool read_sweep(gt_reader *r, const gt_node *map)
{
    gt_workload *workload = r->workload;
    gt_uses seen = 0;
    for (size_t i = 0; i < gt_node_count(map); i++) {
        size_t slot = 0;
        gt_axis *axis = GT_PUSH(r->arena, workload->sweep, workload->sweep_count);
        if (!find_new_knob(r, map->keys[i], &seen, &slot) ||
            !read_axis(r, map->items[i], slot, axis))
            return false;
        assume_baseline(r, slot, &axis->values);
    }
    return true;
}

static bool read_baseline(gt_reader *r, const gt_node *map)
{
    gt_uses seen = 0;
    for (size_t i = 0; i < gt_node_count(map); i++) {
        size_t slot = 0;
        gt_value value = {0};
        if (!find_new_knob(r, map->keys[i], &seen, &slot) ||
            !read_value(r, map->items[i], slot, &value))
            return false;
        gt_setting_put(&r->workload->baseline, r->names->items[slot].text, value);
        r->names->start.slots[slot] = value;
        r->workload->baseline_known = true;
    }
    return true;
}

bool gt_read_space(gt_reader *r, const gt_node *root)
{
    const gt_node *sweep = gt_read_find(root, "sweep");
    const gt_node *baseline = gt_read_find(root, "baseline");
    return read_parameters(r, gt_read_find(root, "parameters")) &&
           gt_read_map(r, sweep, "sweep", NULL) && read_sweep(r, sweep) &&
           gt_read_map(r, baseline, "baseline", NULL) && read_baseline(r, baseline);
}

static gt_node *scalar_node(gt_arena *arena, const char *text, size_t length)
{
    const size_t lead = strspn(text, " ");
    while (length > lead && text[length - 1] == ' ')
        length--;
    gt_node *node = GT_NEW(arena, gt_node, 1);
    node->text = gt_arena_slice(arena, text + lead, length - lead);
    return node;
}

/* Of the axis's longest word that `text` starts with, up to a comma or its end; at least `least`.
 */
static size_t listed_length(const gt_axis *axis, const char *text, size_t least)
{
    for (size_t i = 0; axis != NULL && i < axis->values.count; i++) {
        const gt_value value = axis->values.items[i];
        const size_t length = value.kind == GT_VALUE_STRING ? strlen(value.string) : 0;
        if (length > least && strncmp(text, value.string, length) == 0 &&
            strchr(",", text[length]) != NULL)
            least = length;
    }
    return least;
}

/* A value that the workload lists stays whole, although it has commas as 1,3,224 has. */
static gt_node split_values(gt_arena *arena, const gt_workload *workload, const char *name,
                            const char *text)
{
    const gt_axis *own = gt_axis_find(workload->parameters, workload->parameter_count, name);
    const gt_axis *swept = gt_axis_find(workload->sweep, workload->sweep_count, name);
    gt_node list = {.kind = GT_NODE_LIST};
    do {
        size_t length = listed_length(swept, text, listed_length(own, text, strcspn(text, ",")));
        while (text[length] == ',' && continues_cpus(text + strspn(text, " "), text + length + 1))
            length += 1 + strcspn(text + length + 1, ",");
        *GT_PUSH(arena, list.items, list.count) = scalar_node(arena, text, length);
        text += length;
    } while (*text++ == ',');
    return list;
}

static bool read_set_values(gt_reader *r, const char *text, size_t slot, gt_axis *axis)
{
    const gt_node values = split_values(r->arena, r->workload, r->names->items[slot].text, text);
    const char *first = values.items[0]->text;
    if (first[0] == '[' && strchr(first, ']') == NULL && text[strlen(text) - 1] == ']')
        return GT_FAIL(r->error, GT_ERROR_INPUT, "write the values without brackets: %.*s",
                       (int)strlen(text) - 2, text + 1);
    return read_axis(r, &values, slot, axis);
}

bool gt_workload_parse_set(gt_arena *arena, const gt_workload *workload, const char *text,
                           gt_axis *axis, gt_error *error)
{
    const char *equals = strchr(text, '=');
    if (equals == NULL)
        return GT_FAIL(error, GT_ERROR_INPUT, "--set takes KNOB=V[,V...], not '%s'", text);
    for (size_t at = 0; text[at] != '\0'; at++) {
        if (gt_is_thousands_group(text, at))
            return GT_FAIL(error, GT_ERROR_INPUT,
                           "--set: a comma splits a number in '%s': " GT_COMMA_ADVICE, text);
    }
    gt_workload own_workload = *workload;
    gt_names own_names = *workload->names;
    own_names.loading = true;
    gt_reader r = {arena, error, &own_workload, .names = &own_names};
    size_t slot = 0;
    if (find_knob(&r, scalar_node(arena, text, (size_t)(equals - text)), &slot) &&
        read_set_values(&r, equals + 1, slot, axis))
        return true;
    gt_error_prepend(error, "--set: ");
    return false;
}
