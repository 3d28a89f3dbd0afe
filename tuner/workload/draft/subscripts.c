#include "workload/draft/subscripts.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum {
    MOST_VARIABLES = 1024,
    MOST_LEVELS = 64,
    GREATEST_DATUM = 100, /* of a workload's random integers */
};

typedef struct walk {
    gt_arena arena;
    gt_named_range *variables;
    size_t count;
    gt_polynomial passes; /* of the innermost loop */
    size_t level;
    gt_on_sighting *seen;
    void *context;
} walk;

typedef struct cursor {
    gt_tokens tokens;
    size_t at;
} cursor;

static gt_range expression(walk *self, cursor *from, size_t level);
static gt_range operand(walk *self, cursor *from);
static gt_range statements(walk *self, gt_tokens tokens);

static gt_range exactly(double number)
{
    return (gt_range){gt_polynomial_number(number), gt_polynomial_number(number), .loose = false};
}

static gt_range datum(void)
{
    return (gt_range){.most = gt_polynomial_number(GREATEST_DATUM), .loose = true};
}

static bool is_number(const gt_range *range, double *number)
{
    double least = 0;
    return !range->loose && gt_polynomial_is_number(&range->least, &least) &&
           gt_polynomial_is_number(&range->most, number) && least == *number;
}

static bool accept(cursor *from, const char *choices)
{
    const bool found = gt_token_is(from->tokens, from->at, choices);
    from->at += found;
    return found;
}

/* Steps over the brackets that open here. */
static gt_tokens brackets(cursor *from)
{
    const gt_tokens inside = gt_tokens_inside(from->tokens, from->at);
    from->at += inside.count + 2;
    return inside;
}

static gt_named_range *find(const walk *self, const char *name, const char *member)
{
    for (size_t i = self->count; i-- > 0;) {
        gt_named_range *variable = &self->variables[i];
        if (strcmp(variable->name, name) == 0 && strcmp(variable->member, member) == 0)
            return variable;
    }
    return NULL;
}

static void store(walk *self, gt_named_range variable)
{
    gt_named_range *old = find(self, variable.name, variable.member);
    if (old != NULL)
        *old = variable;
    else if (self->count < MOST_VARIABLES)
        *GT_PUSH(&self->arena, self->variables, self->count) = variable;
}

static gt_range load(const walk *self, const gt_range *place)
{
    if (place->buffer > 0)
        self->seen(self->context, GT_SEEN_SUBSCRIPT, place, NULL);
    return datum();
}

static gt_range either(const gt_range *a, const gt_range *b)
{
    gt_range both = gt_polynomial_exceeds(&b->most, &a->most) ? *b : *a;
    both.least = gt_polynomial_exceeds(&a->least, &b->least) ? b->least : a->least;
    both.loose = a->loose || b->loose;
    both.buffer = b->buffer > 0 ? b->buffer : a->buffer;
    return both;
}

static gt_range at_most(const gt_range *a, const gt_range *b)
{
    const bool second = a->loose != b->loose ? a->loose : gt_polynomial_exceeds(&a->most, &b->most);
    gt_range lesser = second ? *b : *a;
    lesser.least = gt_polynomial_exceeds(&a->least, &b->least) ? b->least : a->least;
    return lesser;
}

static gt_range divide(const gt_range *a, const gt_range *b)
{
    double x = 0;
    double y = 0;
    if (is_number(a, &x) && is_number(b, &y) && y != 0)
        return exactly(trunc(x / y));
    gt_range quotient = {.most = gt_polynomial_over(&a->most, &b->least), .loose = a->loose};
    quotient.least = gt_polynomial_over(&a->least, &b->most);
    return quotient.most.lost || quotient.least.lost
               ? (gt_range){.most = a->most, .loose = a->loose}
               : quotient;
}

/* Numbers are taken not to be negative. */
static gt_range combine(const char *mark, const gt_range *a, const gt_range *b)
{
    gt_range c = {.loose = a->loose || b->loose};
    double shift = 0;
    if (gt_word_among(mark, "<< >>")) {
        const bool fixed = is_number(b, &shift);
        const gt_range power = fixed ? exactly(exp2(shift)) : datum();
        c = combine(mark[0] == '<' ? "*" : "/", a, &power);
    } else if (gt_word_among(mark, "+ | ^ -")) {
        const bool less = mark[0] == '-';
        c.least = gt_polynomial_add(&a->least, less ? -1 : 1, less ? &b->most : &b->least);
        c.most = gt_polynomial_add(&a->most, less ? -1 : 1, less ? &b->least : &b->most);
        c.buffer = a->buffer > 0 ? a->buffer : b->buffer;
        c.lanes = a->lanes;
    } else if (strcmp(mark, "*") == 0) {
        c.least = gt_polynomial_times(&a->least, &b->least);
        c.most = gt_polynomial_times(&a->most, &b->most);
    } else if (strcmp(mark, "/") == 0) {
        c = divide(a, b);
    } else if (strcmp(mark, "%") == 0) {
        c = (gt_range){.most = gt_polynomial_plus(&b->most, -1), .loose = b->loose};
    } else if (strcmp(mark, "&") == 0) {
        c = at_most(a, b);
        c.least = gt_polynomial_number(0);
    } else {
        c = (gt_range){.most = gt_polynomial_number(1)};
    }
    if (!c.least.lost && !c.most.lost)
        return c;
    gt_range unknown = datum();
    unknown.buffer = c.buffer;
    return unknown;
}

static size_t lanes_in(const char *name)
{
    const size_t lanes = strtoul(name + strcspn(name, "0123456789"), NULL, 10);
    return lanes >= 2 && lanes <= 16 ? lanes : 1;
}

/* vload4(i, p) reaches p[4 * i + 3]. */
static gt_range load_vector(const walk *self, const char *name, const gt_range *index,
                            const gt_range *pointer)
{
    const gt_range lanes = exactly((double)lanes_in(name));
    gt_range place = combine("*", index, &lanes);
    place.most = gt_polynomial_plus(&place.most, (double)lanes_in(name) - 1);
    place = combine("+", pointer, &place);
    return load(self, &place);
}

static gt_range call(walk *self, const char *name, gt_tokens list)
{
    static const char *const axes[] = {"x", "y", "z"};
    const size_t axis = strtoul(gt_token(list, 0), NULL, 10);
    const gt_named_range *given = axis < 3 ? find(self, name, axes[axis]) : NULL;
    if (given != NULL && strncmp(name, "get_", 4) == 0)
        return given->range;
    const bool vector = strncmp(name, "vload", 5) == 0 || strncmp(name, "vstore", 6) == 0;
    gt_range values[3] = {datum(), datum(), datum()};
    for (size_t i = 0; list.count > 0; i++) {
        gt_range *value = &values[i < 2 ? i : 2];
        *value = statements(self, gt_tokens_take(&list, ","));
        value->loose |= value->buffer > 0 && !vector && strncmp(name, "atom", 4) != 0;
        load(self, value);
    }
    if (vector)
        return load_vector(self, name, &values[name[1] == 's'], &values[1 + (name[1] == 's')]);
    if (gt_word_among(name, "min clamp"))
        return at_most(&values[0], &values[name[0] == 'm' ? 1 : 2]);
    if (gt_word_among(name, "max"))
        return either(&values[0], &values[1]);
    if (!gt_word_among(name, "mul24 __mul24 __umul24 mad24"))
        return gt_word_among(name, "abs int") ? values[0] : datum();
    const gt_range product = combine("*", &values[0], &values[1]);
    return strcmp(name, "mad24") == 0 ? combine("+", &product, &values[2]) : product;
}

/* Any branch may be taken, so a variable keeps the range of its earlier values too. */
static gt_range assign(walk *self, cursor *from, gt_named_range variable, bool declared)
{
    const char *mark = gt_token(from->tokens, from->at++);
    const gt_named_range *old = declared ? NULL : find(self, variable.name, variable.member);
    const gt_range before = old != NULL ? old->range : datum();
    const bool keeps = old != NULL;
    gt_range value = mark[0] == mark[1] ? exactly(1) : expression(self, from, 0);
    if (mark[0] == '+') {
        const gt_range passes = {.most = self->passes};
        const gt_range total = combine("*", &value, &passes);
        value = combine("+", &before, &total);
    } else if (mark[0] == '*') {
        value = combine("*", &before, &value);
    } else if (mark[0] != '=') {
        value = before;
    }
    variable.range = keeps ? either(&before, &value) : value;
    store(self, variable);
    return mark[0] == mark[1] ? before : value;
}

static void subscript_array(walk *self, cursor *from, gt_tokens declaration)
{
    cursor lengths = {declaration, 0};
    while (gt_token_is(from->tokens, from->at, "[")) {
        const gt_range index = statements(self, brackets(from));
        const gt_polynomial length =
            gt_polynomial_number((double)gt_constant_of(brackets(&lengths)));
        self->seen(self->context, GT_SEEN_ELEMENT, &index, &length);
    }
}

static gt_range named(walk *self, cursor *from)
{
    const gt_tokens tokens = from->tokens;
    const bool declared = gt_token_is(tokens, from->at - 1, ", *") ||
                          (gt_token_is_name(tokens, from->at - 1) &&
                           !gt_token_is(tokens, from->at - 1, "else return do"));
    gt_named_range variable = {.name = tokens.items[from->at++], .member = ""};
    if (gt_token_is(tokens, from->at, "("))
        return call(self, variable.name, brackets(from));
    const gt_named_range *known = find(self, variable.name, "");
    const bool pointer = known != NULL && known->range.buffer > 0;
    if (accept(from, "."))
        variable.member = gt_token(tokens, from->at++);
    if (gt_token_is(tokens, from->at, "= += -= *= /= ++ --") &&
        !(pointer && gt_token_is(tokens, from->at - 2, "*") &&
          !gt_token_is(tokens, from->at, "++") && !gt_token_is_name(tokens, from->at - 3)))
        return assign(self, from, variable, declared && gt_token_is(tokens, from->at, "="));
    if (known != NULL && known->declaration.count > 0) {
        subscript_array(self, from, known->declaration);
    } else if (known == NULL && gt_token_is(tokens, from->at, "[") &&
               gt_token_is_name(tokens, from->at - 2)) {
        variable.declaration = gt_tokens_slice(tokens, from->at, tokens.count);
        variable.range = datum();
        store(self, variable);
    }
    known = find(self, variable.name, variable.member);
    return known != NULL ? known->range : datum();
}

static bool is_cast(const walk *self, gt_tokens inside, const cursor *after)
{
    size_t at = 0;
    while (gt_token_is_name(inside, at) && find(self, inside.items[at], "") == NULL)
        at++;
    if (at > 0 && gt_token_is(inside, at, "*"))
        return at + 1 == inside.count;
    const char next = gt_token(after->tokens, after->at)[0];
    return at > 0 && at == inside.count &&
           (gt_token_is_name(after->tokens, after->at) || next == '(' ||
            (next >= '0' && next <= '9'));
}

static gt_range primary(walk *self, cursor *from)
{
    if (gt_token_is_name(from->tokens, from->at))
        return named(self, from);
    if (gt_token_is(from->tokens, from->at, "(")) {
        const gt_tokens inside = brackets(from);
        if (!is_cast(self, inside, from))
            return statements(self, inside);
        gt_range value = operand(self, from);
        if (value.buffer > 0)
            value.lanes = lanes_in(gt_token(inside, inside.count - 2));
        return value;
    }
    const char *token = gt_token(from->tokens, from->at);
    char *end = NULL;
    const double number = (double)strtoull(token, &end, 0);
    from->at += end != token;
    return end != token && end[strspn(end, "uUlL")] == '\0' && number < 1e11 ? exactly(number)
                                                                             : datum();
}

/* With `address`, the last subscript only moves the pointer. */
static gt_range postfixed(walk *self, cursor *from, bool address)
{
    gt_range value = primary(self, from);
    while (gt_token_is(from->tokens, from->at, "[ . ->")) {
        if (accept(from, ". ->")) {
            from->at++;
        } else {
            const gt_range index = statements(self, brackets(from));
            value = combine("+", &value, &index);
            if (address && !gt_token_is(from->tokens, from->at, "[ ."))
                break;
        }
        value = load(self, &value);
    }
    return value;
}

static gt_range operand(walk *self, cursor *from)
{
    if (self->level >= MOST_LEVELS)
        return datum();
    self->level++;
    const char *mark = gt_token(from->tokens, from->at);
    const bool prefixed = accept(from, "- * ! ~ + ++ --");
    gt_range value = prefixed ? operand(self, from) : postfixed(self, from, accept(from, "&"));
    self->level--;
    if (strcmp(mark, "-") == 0) {
        const gt_range zero = exactly(0);
        return combine("-", &zero, &value);
    }
    return gt_word_among(mark, "* ! ~") ? load(self, &value) : value;
}

/* Of the binary operator at the cursor, from 1 for the loosest; else 0. */
static size_t level_at(const cursor *from)
{
    static const char *const levels[] = {
        "|| &&", "| ^", "&", "== !=", "< <= > >=", "<< >>", "+ -", "* / %"};
    for (size_t i = 0; i < GT_COUNT(levels); i++) {
        if (gt_token_is(from->tokens, from->at, levels[i]))
            return i + 1;
    }
    return 0;
}

/* Takes the operators that are tighter than `level`. */
static gt_range expression(walk *self, cursor *from, size_t level)
{
    gt_range value = operand(self, from);
    for (size_t next = 0; (next = level_at(from)) > level;) {
        const char *mark = from->tokens.items[from->at++];
        const gt_range other = expression(self, from, next);
        const bool last = gt_polynomial_plus(&other.most, 1).count < other.most.count; /* n - 1 */
        if (gt_word_among(mark, "< <= > >=") || (last && gt_word_among(mark, "== !="))) {
            self->seen(self->context, GT_SEEN_COMPARISON, &value, &other.most);
            self->seen(self->context, GT_SEEN_COMPARISON, &other, &value.most);
        }
        value = combine(mark, &value, &other);
    }
    if (level > 0 || self->level >= MOST_LEVELS || !accept(from, "?"))
        return value;
    self->level++;
    const gt_range first = expression(self, from, 0);
    const gt_range second = accept(from, ":") ? expression(self, from, 0) : first;
    self->level--;
    return either(&first, &second);
}

/* In "k < n", k goes up to n - 1. Gives the number of passes. */
static gt_polynomial bound_loop(walk *self, gt_tokens condition)
{
    statements(self, condition);
    cursor rest = {condition, 2};
    if (!gt_token_is(condition, 1, "< <= !="))
        return self->passes;
    const gt_range end = expression(self, &rest, level_at(&(cursor){condition, 1}));
    gt_named_range *index = find(self, gt_token(condition, 0), "");
    if (index == NULL)
        return end.most;
    self->seen(self->context, GT_SEEN_LOOP, &index->range, &end.most);
    index->range.most = gt_polynomial_plus(&end.most, gt_token_is(condition, 1, "<=") ? 0 : -1);
    index->range.loose = end.loose;
    return gt_polynomial_add(&end.most, -1, &index->range.least);
}

static void loop(walk *self, cursor *from)
{
    const bool starts = gt_token_is(from->tokens, from->at - 1, "for");
    gt_tokens head = brackets(from);
    if (starts)
        statements(self, gt_tokens_take(&head, ";"));
    const gt_polynomial outer = self->passes;
    self->passes = bound_loop(self, gt_tokens_take(&head, ";"));
    gt_tokens_take(&head, ","); /* the index's own step */
    statements(self, head);
    if (gt_token_is(from->tokens, from->at, "{"))
        statements(self, brackets(from));
    self->passes = outer;
}

/* Gives the value of the last expression. Types and keywords pass for unknown values. */
static gt_range statements(walk *self, gt_tokens tokens)
{
    gt_range last = datum();
    cursor from = {tokens, self->level < MOST_LEVELS ? 0 : tokens.count};
    self->level++;
    while (from.at < tokens.count) {
        const size_t start = from.at;
        if (accept(&from, "for while"))
            loop(self, &from);
        else if (accept(&from, "if switch"))
            statements(self, brackets(&from));
        else
            last = expression(self, &from, 0);
        from.at += from.at == start;
    }
    self->level--;
    return last;
}

void gt_subscripts_follow(gt_tokens body, const gt_named_range *given, size_t count,
                          gt_on_sighting *seen, void *context)
{
    walk self = {.passes = gt_polynomial_number(1), .seen = seen, .context = context};
    for (size_t i = 0; i < count; i++)
        store(&self, given[i]);
    statements(&self, body);
    gt_arena_release(&self.arena);
}

size_t gt_constant_of(gt_tokens expression)
{
    for (size_t at = 0; at < expression.count; at++) {
        if (gt_token_is_name(expression, at) || gt_token_is(expression, at, "< <= > >="))
            return 0;
    }
    walk self = {.level = 0};
    const gt_range range = statements(&self, expression);
    double number = 0;
    return is_number(&range, &number) && number > 0 && number < INT32_MAX ? (size_t)number : 0;
}
