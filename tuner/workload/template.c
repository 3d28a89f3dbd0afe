/* Text with {placeholders}. */
#include <string.h>

#include "base/text.h"
#include "workload/reader.h"

size_t gt_placeholder_length(const char *text)
{
    for (const char *at = text + 1; at != NULL && *at != '\0' && *at != '{';) {
        if (*at == '}')
            return (size_t)(at + 1 - text);
        if (*at == '\'' || *at == '"')
            at = strchr(at + 1, *at);
        at = at != NULL ? at + 1 : NULL;
    }
    return 0;
}

const char *gt_read_line(gt_reader *r, const gt_node *node, const char *what)
{
    if (node->kind == GT_NODE_MAP && node->flow) {
        gt_error_at(r->error, node->start,
                    "YAML takes a leading '{' for a map: put the text in quotes, like \"{%s}\"",
                    node->count > 0 ? node->keys[0]->text : "batch");
        return NULL;
    }
    const char *text = gt_read_text(r, node, what);
    if (text == NULL || strlen(text) <= GT_MAX_LINE_BYTES)
        return text;
    gt_error_at(r->error, node->start, "%s is over the limit of %d characters", what,
                GT_MAX_LINE_BYTES);
    return NULL;
}

static const gt_expr *read_placeholder(gt_reader *r, const gt_node *node, const char *at)
{
    const size_t length = gt_placeholder_length(at);
    if (length == 0) {
        gt_error_at(r->error, gt_node_locate(node, at, 0), "this '{' is not closed");
    } else {
        gt_node inner = *node;
        inner.text = gt_arena_slice(r->arena, at + 1, length - 2);
        const gt_expr *expr = NULL;
        if (gt_read_expr(r, &inner, "a placeholder", &expr))
            return expr;
    }
    gt_error_append(r->error, "\nBraces hold an expression. For a plain brace, write {{.");
    return NULL;
}

const gt_template *gt_read_template(gt_reader *r, const gt_node *node, const char *text)
{
    gt_template *first = GT_NEW(r->arena, gt_template, 1);
    for (gt_template *piece = first;;) {
        gt_text plain = {.arena = r->arena};
        while (*text != '\0' && (text[0] != '{' || text[1] == '{')) {
            gt_text_add_bytes(&plain, text, 1);
            text += (text[0] == '{' || text[0] == '}') && text[1] == text[0] ? 2 : 1;
        }
        piece->text = gt_text_string(&plain);
        if (*text == '\0')
            return first;
        piece->placeholder = read_placeholder(r, node, text);
        if (piece->placeholder == NULL)
            return NULL;
        text += gt_placeholder_length(text);
        gt_template *next = GT_NEW(r->arena, gt_template, 1);
        piece->next = next;
        piece = next;
    }
}

const char *gt_template_fill(gt_arena *arena, const gt_template *word, const gt_scope *scope,
                             bool *dropped, gt_error *error)
{
    gt_text text = {.arena = arena};
    for (const gt_template *piece = word; piece != NULL; piece = piece->next) {
        gt_value value = gt_string("");
        if (piece->placeholder != NULL && !gt_expr_eval(piece->placeholder, scope, &value, error))
            return NULL;
        gt_text_add(&text, piece->text);
        gt_text_add(&text, gt_value_text(arena, value));
        if (text.length > GT_MAX_LINE_BYTES) {
            gt_error_set(error, GT_ERROR_UNSUPPORTED,
                         "once filled in, '%.40s...' is over the limit of %d characters",
                         text.bytes, GT_MAX_LINE_BYTES);
            return NULL;
        }
    }
    *dropped = word != NULL && word->placeholder != NULL && text.length == 0;
    return gt_text_string(&text);
}

bool gt_template_is_fixed(const gt_template *word)
{
    for (; word != NULL; word = word->next) {
        if (word->placeholder != NULL && word->placeholder->uses != 0)
            return false;
    }
    return true;
}
