#include "workload/draft/token.h"

#include <ctype.h>
#include <string.h>

#include "base/text.h"

static bool in_name(char letter)
{
    return isalnum((unsigned char)letter) || letter == '_';
}

/* The length of the blank, quotation or pragma at `at`, or 0. */
static size_t gap_length(const char *at)
{
    if (at[0] == '#')
        return strcspn(at, "\n");
    if (at[0] != '"' && at[0] != '\'')
        return !isgraph((unsigned char)at[0]);
    size_t length = 1;
    while (at[length] != at[0] && at[length] != '\n' && at[length] != '\0')
        length += at[length] == '\\' && at[length + 1] != '\0' ? 2 : 1;
    return length + (at[length] == at[0]);
}

static size_t token_length(const char *at)
{
    const bool number = isdigit((unsigned char)at[at[0] == '.']);
    size_t length = 0;
    while (in_name(at[length]) || (number && at[length] == '.'))
        length++;
    if (length > 0)
        return length;
    const bool pair = (at[1] == '=' && strchr("+-*/%&|^<>=!", at[0]) != NULL) ||
                      (at[1] == at[0] && strchr("+-&|:<>", at[0]) != NULL) ||
                      (at[0] == '-' && at[1] == '>');
    return pair ? 2 : 1;
}

gt_tokens gt_tokens_split(gt_arena *arena, const char *text)
{
    gt_tokens tokens = {0};
    while (*text != '\0') {
        const size_t gap = gap_length(text);
        const size_t length = gap > 0 ? gap : token_length(text);
        if (gap == 0)
            *GT_PUSH(arena, tokens.items, tokens.count) = gt_arena_slice(arena, text, length);
        text += length;
    }
    return tokens;
}

void gt_tokens_add(gt_arena *arena, gt_tokens *tokens, const char *token)
{
    *GT_PUSH(arena, tokens->items, tokens->count) = token;
}

const char *gt_tokens_listed(gt_arena *arena, gt_tokens tokens)
{
    gt_text text = {.arena = arena};
    for (size_t i = 0; i < tokens.count; i++)
        gt_text_add_listed(&text, tokens.items[i], i, tokens.count, "and");
    return gt_text_string(&text);
}

const char *gt_token(gt_tokens tokens, size_t at)
{
    return at < tokens.count ? tokens.items[at] : "";
}

bool gt_word_among(const char *word, const char *choices)
{
    const size_t length = strlen(word);
    for (; *choices != '\0'; choices += *choices == ' ') {
        const size_t choice = strcspn(choices, " ");
        if (choice == length && strncmp(choices, word, length) == 0)
            return true;
        choices += choice;
    }
    return false;
}

bool gt_token_is(gt_tokens tokens, size_t at, const char *choices)
{
    return gt_word_among(gt_token(tokens, at), choices);
}

bool gt_token_is_name(gt_tokens tokens, size_t at)
{
    const char first = gt_token(tokens, at)[0];
    return in_name(first) && !isdigit((unsigned char)first);
}

size_t gt_tokens_find(gt_tokens tokens, size_t from, const char *choices)
{
    while (from < tokens.count && !gt_token_is(tokens, from, choices))
        from++;
    return from < tokens.count ? from : tokens.count;
}

size_t gt_tokens_find_outer(gt_tokens tokens, size_t from, const char *choices)
{
    for (size_t depth = 0; from < tokens.count; from++) {
        if (depth == 0 && gt_token_is(tokens, from, choices))
            return from;
        depth += gt_token_is(tokens, from, "( [ {");
        depth -= depth > 0 && gt_token_is(tokens, from, ") ] }");
    }
    return tokens.count;
}

bool gt_tokens_have(gt_tokens tokens, const char *choices)
{
    return gt_tokens_find(tokens, 0, choices) < tokens.count;
}

gt_tokens gt_tokens_slice(gt_tokens tokens, size_t from, size_t to)
{
    to = to < tokens.count ? to : tokens.count;
    return from < to ? (gt_tokens){tokens.items + from, to - from} : (gt_tokens){0};
}

gt_tokens gt_tokens_inside(gt_tokens tokens, size_t open)
{
    return gt_tokens_slice(tokens, open + 1, gt_tokens_find_outer(tokens, open + 1, ") ] }"));
}

gt_tokens gt_tokens_take(gt_tokens *rest, const char *separator)
{
    const size_t end = gt_tokens_find_outer(*rest, 0, separator);
    const gt_tokens taken = gt_tokens_slice(*rest, 0, end);
    *rest = gt_tokens_slice(*rest, end + 1, rest->count);
    return taken;
}
