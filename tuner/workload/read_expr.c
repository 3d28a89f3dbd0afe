/* Compiles an expression: C's grammar, by precedence climbing. */
#include <ctype.h>

#include "base/text.h"
#include "workload/reader.h"
#include "workload/scalar.h"

enum {
    MAX_LENGTH = 4096,
    MAX_DEPTH = 64,
    MAX_TERMS = 100000, /* of a whole workload */
};

typedef struct parser {
    gt_reader *r;
    const gt_node *node;
    gt_expr *expr;
    const char *at; /* never on a space */
    int depth;
} parser;

static const gt_term *refuse(parser *p, const char *at, const char *cause)
{
    const char *text = p->expr->text;
    gt_error_at(p->r->error, gt_node_locate(p->node, text, (size_t)(at - text)), "%s", cause);
    return NULL;
}

#define REFUSE(p, at, ...) refuse((p), (at), gt_arena_format((p)->r->arena, __VA_ARGS__))

static const gt_term *expected(parser *p, const char *wanted)
{
    static const char *const hints[][2] = {
        {"=", " Compare with '=='."},
        {"*", " For a power, write pow(a, b)."},
        {",", " Write decimals with a point, and thousands without a mark."},
        {"and ", " Write '&&'."},
        {"or ", " Write '||'."},
    };
    const char *hint = "";
    for (size_t i = 0; i < GT_COUNT(hints); i++)
        hint = strncmp(p->at, hints[i][0], strlen(hints[i][0])) == 0 ? hints[i][1] : hint;
    if (*p->at == '\0')
        return REFUSE(p, p->at, "expected %s at the end of '%s'", wanted, p->expr->text);
    return REFUSE(p, p->at, "expected %s, not '%.40s'.%s", wanted, p->at, hint);
}

static void skip(parser *p, size_t length)
{
    p->at += length;
    p->at += strspn(p->at, " \t\r\n");
}

static bool accept(parser *p, char mark)
{
    const bool there = *p->at == mark;
    if (there)
        skip(p, 1);
    return there;
}

static const char *take_word(parser *p)
{
    const char *word = gt_arena_slice(p->r->arena, p->at, strspn(p->at, GT_NAME_LETTERS));
    skip(p, strlen(word));
    return word;
}

static const gt_term *make(parser *p, gt_term term)
{
    if (++p->r->names->term_count > MAX_TERMS)
        return REFUSE(p, p->at, "the expressions are over the limit of %d terms in all", MAX_TERMS);
    return memcpy(GT_NEW(p->r->arena, gt_term, 1), &term, sizeof term);
}

static const gt_term *literal(parser *p, gt_value value)
{
    return make(p, (gt_term){GT_OP_LITERAL, .literal = value});
}

static const gt_term *reference(parser *p, size_t slot)
{
    *GT_PUSH(p->r->arena, p->expr->slots, p->expr->slot_count) = slot;
    p->expr->uses |= p->r->names->items[slot].uses;
    return make(p, (gt_term){GT_OP_SLOT, .slot = slot});
}

static size_t number_length(const char *text, bool hex)
{
    size_t length = strspn(text, hex ? "0123456789abcdefABCDEFxX_" : "0123456789._");
    if (hex || tolower((unsigned char)text[length]) != 'e')
        return length;
    const size_t sign = text[length + 1] == '+' || text[length + 1] == '-';
    const size_t digits = strspn(text + length + 1 + sign, "0123456789");
    return digits > 0 ? length + 1 + sign + digits : length;
}

/* Alone, 1e3 is the integer that people mean. In arithmetic it is C's real, so 1 / 1e3 isn't 0. */
static const gt_term *parse_number(parser *p)
{
    const char *start = p->at;
    const bool hex = strncasecmp(start, "0x", 2) == 0;
    const char *digits = gt_arena_slice(p->r->arena, start, number_length(start, hex));
    const bool suffix = !hex && tolower((unsigned char)start[strlen(digits)]) == 'f';
    const bool real = suffix || (!hex && strpbrk(digits, ".eE") != NULL);
    skip(p, strlen(digits) + suffix);
    gt_value value = gt_integer(0);
    if ((real && strcmp(digits, p->expr->text) != 0) || !gt_parse_integer(digits, &value.integer)) {
        value = gt_real(0);
        if (!real || !gt_parse_real(digits, &value.real))
            return REFUSE(p, start, "'%.40s' is not a number that fits in 64 bits", digits);
    }
    const char *after = p->at;
    gt_unit unit = GT_UNIT_NONE;
    double scale = 1;
    if (!gt_unit_find(take_word(p), &unit, &scale) || unit != GT_UNIT_BYTES) {
        p->at = after;
        return literal(p, value);
    }
    value = gt_real(gt_value_number(value) * scale);
    return gt_value_as_whole(&value) ? literal(p, value)
                                     : refuse(p, start, "this is no whole number of bytes");
}

static const gt_term *parse_string(parser *p)
{
    const char *end = strchr(p->at + 1, *p->at);
    if (end == NULL)
        return refuse(p, p->at, "this string has no closing quote");
    const char *text = gt_arena_slice(p->r->arena, p->at + 1, (size_t)(end - p->at - 1));
    skip(p, (size_t)(end + 1 - p->at));
    return literal(p, gt_string(text));
}

static const gt_term *unknown_name(parser *p, const char *start, const char *word)
{
    const gt_reader *r = p->r;
    const char **known = GT_NEW(r->arena, const char *, r->names->global_count + r->local_count);
    size_t count = 0;
    for (size_t slot = 0; slot < r->names->global_count; slot++)
        known[count++] = r->names->items[slot].text;
    for (size_t i = 0; i < r->local_count; i++)
        known[count++] = r->names->items[r->locals[i]].text;
    const char *hint = gt_read_hint(p->r, word, known, count);
    if (strcmp(word, p->expr->text) == 0)
        return REFUSE(p, start, "unknown name '%s'.%s A string is written \"'%s'\".", word, hint,
                      word);
    return REFUSE(p, start, "unknown name '%s'.%s A string is written '%s', in quotes.", word, hint,
                  word);
}

static const gt_term *parse_name(parser *p, const char *start, const char *word)
{
    const gt_names *names = p->r->names;
    for (size_t i = 0; i < p->r->local_count; i++) {
        if (strcmp(names->items[p->r->locals[i]].text, word) == 0)
            return reference(p, p->r->locals[i]);
    }
    const size_t slot = gt_names_find(names, word);
    gt_value flag = gt_string(word);
    if (slot == GT_NO_SLOT)
        return gt_value_as_number(&flag) ? literal(p, flag) : unknown_name(p, start, word);
    if (names->items[slot].kind == GT_NAME_BUFFER)
        return REFUSE(p, start, "'%s' is a buffer, not a number. Its length is len(%s).", word,
                      word);
    return reference(p, slot);
}

static const gt_term *parse_length(parser *p)
{
    gt_node name = *p->node;
    name.text = take_word(p);
    size_t index = 0;
    if (name.text[0] == '\0')
        return expected(p, "the name of a buffer");
    if (gt_read_buffer_name(p->r, &name, &index) == NULL)
        return NULL;
    return accept(p, ')') ? reference(p, gt_names_find(p->r->names, name.text))
                          : expected(p, "')'");
}

static const gt_term *parse_choice(parser *p);

/* min and max take any number of arguments past the first. */
static const gt_term *parse_arguments(parser *p, const char *start, gt_op op)
{
    const gt_term *result = parse_choice(p);
    size_t count = 1;
    for (; result != NULL && accept(p, ','); count++) {
        const gt_term *next = parse_choice(p);
        result = next != NULL ? make(p, (gt_term){op, .operands = {result, next}}) : NULL;
    }
    if (result == NULL)
        return NULL;
    if (!accept(p, ')'))
        return expected(p, "',' or ')'");
    const size_t wanted = gt_operations[op].operands;
    if (count < wanted || (count > wanted && op != GT_OP_MIN && op != GT_OP_MAX))
        return REFUSE(p, start, "%s takes %s, not %zu", gt_operations[op].spelling,
                      wanted == 1 ? "one argument" : "two arguments", count);
    return count == 1 ? make(p, (gt_term){op, .operands = {result}}) : result;
}

static const gt_term *parse_call(parser *p, const char *start, const char *word)
{
    const char *known[GT_OP_COUNT];
    size_t count = 0;
    for (gt_op op = 0; op < GT_OP_COUNT; op++) {
        if (gt_operations[op].form != GT_FORM_CALL)
            continue;
        if (strcmp(word, gt_operations[op].spelling) == 0)
            return op == GT_OP_LEN ? parse_length(p) : parse_arguments(p, start, op);
        known[count++] = gt_operations[op].spelling;
    }
    gt_text all = {.arena = p->r->arena};
    for (size_t i = 0; i < count; i++)
        gt_text_add_listed(&all, known[i], i, count, "and");
    return REFUSE(p, start, "unknown function '%s'.%s The functions are %s.", word,
                  gt_read_hint(p->r, word, known, count), gt_text_string(&all));
}

/* The longest operator of that form that stands here, or GT_OP_COUNT. */
static gt_op peek_operator(const parser *p, gt_op_form form)
{
    gt_op found = GT_OP_COUNT;
    size_t longest = 0;
    for (gt_op op = 0; op < GT_OP_COUNT; op++) {
        const char *spelling = gt_operations[op].spelling;
        if (gt_operations[op].form == form && spelling[0] == *p->at && strlen(spelling) > longest &&
            strncmp(p->at, spelling, strlen(spelling)) == 0) {
            found = op;
            longest = strlen(spelling);
        }
    }
    return found;
}

static const gt_term *nested(parser *p, const gt_term *(*parse)(parser *))
{
    if (p->depth == MAX_DEPTH)
        return REFUSE(p, p->at, "the expression is over the limit of %d levels", MAX_DEPTH);
    p->depth++;
    const gt_term *term = parse(p);
    p->depth--;
    return term;
}

static const gt_term *parse_operand(parser *p)
{
    const char *start = p->at;
    const gt_op prefix = peek_operator(p, GT_FORM_PREFIX);
    if (prefix != GT_OP_COUNT || *start == '+') {
        skip(p, 1);
        const gt_term *operand = nested(p, parse_operand);
        return operand == NULL || *start == '+' ? operand
                                                : make(p, (gt_term){prefix, .operands = {operand}});
    }
    if (accept(p, '(')) {
        const gt_term *inner = parse_choice(p);
        return inner == NULL || accept(p, ')') ? inner : expected(p, "')'");
    }
    if (isdigit((unsigned char)start[*start == '.']))
        return parse_number(p);
    if (*start == '\'' || *start == '"')
        return parse_string(p);
    const char *word = take_word(p);
    if (word[0] == '\0')
        return expected(p, "a number, a name or '('");
    return accept(p, '(') ? parse_call(p, start, word) : parse_name(p, start, word);
}

/* A misspelt word would never equal the knob, so it is checked and given its plain spelling. */
static const gt_term *as_value_of(parser *p, const char *at, const gt_term *knob,
                                  const gt_term *word)
{
    if (knob->op != GT_OP_SLOT || knob->slot >= GT_KNOB_COUNT || word->op != GT_OP_LITERAL ||
        word->literal.kind != GT_VALUE_STRING)
        return word;
    gt_reader *r = p->r;
    gt_value value;
    if (!gt_knob_parse(&gt_knobs[knob->slot], r->workload->engine, r->arena, word->literal.string,
                       &value, r->error))
        return refuse(p, at, gt_arena_copy(r->arena, r->error->message));
    return literal(p, value);
}

static const gt_term *combine(parser *p, const char *at, gt_op op, const gt_term *left,
                              const gt_term *right)
{
    if (op == GT_OP_EQUAL || op == GT_OP_UNEQUAL) {
        right = as_value_of(p, at, left, right);
        left = right != NULL ? as_value_of(p, at, right, left) : NULL;
    }
    return left != NULL ? make(p, (gt_term){op, .operands = {left, right}}) : NULL;
}

static const gt_term *parse_infix(parser *p, int least_precedence)
{
    const gt_term *left = parse_operand(p);
    for (int previous = 0; left != NULL;) {
        const char *at = p->at;
        const gt_op op = peek_operator(p, GT_FORM_INFIX);
        if (op == GT_OP_COUNT || gt_operations[op].precedence < least_precedence)
            break;
        const gt_operation *operation = &gt_operations[op];
        if (operation->domain == GT_DOMAIN_ORDER && operation->precedence == previous)
            return refuse(p, at, "comparisons don't chain: join them with '&&'");
        previous = operation->precedence;
        skip(p, strlen(operation->spelling));
        const gt_term *right = parse_infix(p, operation->precedence + 1);
        left = right != NULL ? combine(p, at, op, left, right) : NULL;
    }
    return left;
}

static const gt_term *parse_branches(parser *p)
{
    const gt_term *condition = parse_infix(p, 1);
    if (condition == NULL || !accept(p, '?'))
        return condition;
    const gt_term *yes = parse_choice(p);
    if (yes == NULL)
        return NULL;
    const gt_term *no = accept(p, ':') ? parse_choice(p) : expected(p, "':'");
    return no != NULL ? make(p, (gt_term){GT_OP_CHOOSE, .operands = {condition, yes, no}}) : NULL;
}

static const gt_term *parse_choice(parser *p)
{
    return nested(p, parse_branches);
}

gt_expr *gt_read_expr_text(gt_reader *r, const gt_node *node, const char *text)
{
    gt_expr *expr = GT_NEW(r->arena, gt_expr, 1);
    *expr = (gt_expr){.names = r->names, .text = text, .position = node->start};
    parser p = {r, node, expr, text, 0};
    if (strlen(text) > MAX_LENGTH) {
        REFUSE(&p, text, "the expression is over the limit of %d characters", MAX_LENGTH);
        return NULL;
    }
    skip(&p, 0);
    expr->root = parse_choice(&p);
    if (expr->root != NULL && *p.at != '\0')
        expr->root = expected(&p, "an operator");
    expr->text = gt_text_clean(r->arena, text, strlen(text));
    return expr->root != NULL ? expr : NULL;
}
