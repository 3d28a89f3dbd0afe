#include "workload/draft/token.h"

#include <ctype.h>
#include <string.h>

enum {
    LONGEST_MACRO = 16, /* tokens: types and qualifiers are shorter */
    MOST_MACROS = 1024,
};

typedef struct macro {
    const char *name;
    gt_tokens tokens;
} macro;

typedef struct lexer {
    gt_arena *arena;
    const char *at;
    macro *macros;
    size_t macro_count;
} lexer;

static bool in_name(char letter)
{
    return isalnum((unsigned char)letter) || letter == '_';
}

/* The length of the blank, comment or quotation at `at`, or 0. A line's end is none of them. */
static size_t gap_length(const char *at)
{
    if (at[0] == '/' && at[1] == '/')
        return strcspn(at, "\n");
    if (at[0] == '/' && at[1] == '*') {
        const char *end = strstr(at + 2, "*/");
        return end != NULL ? (size_t)(end + 2 - at) : strlen(at);
    }
    if (at[0] == '\\')
        return 1 + strspn(at + 1, " \r") + (at[1 + strspn(at + 1, " \r")] == '\n');
    if (at[0] != '"' && at[0] != '\'')
        return at[0] != '\n' && !isgraph((unsigned char)at[0]);
    size_t length = 1;
    while (at[length] != at[0] && at[length] != '\n' && at[length] != '\0')
        length += at[length] == '\\' && at[length + 1] != '\0' ? 2 : 1;
    return length + (at[length] == at[0]);
}

static size_t token_length(const char *at)
{
    size_t length = 0;
    while (in_name(at[length]))
        length++;
    if (length > 0)
        return length;
    const bool pair = (at[1] == '=' && strchr("+-*/%&|^<>=!", at[0]) != NULL) ||
                      (at[1] == at[0] && strchr("+-&|:", at[0]) != NULL);
    return pair ? 2 : 1;
}

/* NULL at the end of the line. */
static const char *next_token(lexer *source)
{
    while (*source->at != '\0' && gap_length(source->at) > 0)
        source->at += gap_length(source->at);
    if (*source->at == '\0' || *source->at == '\n')
        return NULL;
    const size_t length = token_length(source->at);
    source->at += length;
    return gt_arena_slice(source->arena, source->at - length, length);
}

static void add_expanded(const lexer *source, const char *token, gt_tokens *tokens)
{
    gt_tokens meaning = {&token, 1};
    for (size_t i = source->macro_count; i-- > 0;) { /* of an #if's branches, the first wins */
        if (strcmp(source->macros[i].name, token) == 0)
            meaning = source->macros[i].tokens;
    }
    for (size_t i = 0; i < meaning.count; i++)
        *GT_PUSH(source->arena, tokens->items, tokens->count) = meaning.items[i];
}

static void read_directive(lexer *source)
{
    const char *verb = next_token(source);
    macro defined = {.name = next_token(source)};
    const bool plain = defined.name != NULL && strcmp(verb, "define") == 0 && *source->at != '(';
    for (const char *token = NULL; (token = next_token(source)) != NULL;) {
        if (defined.tokens.count <= LONGEST_MACRO)
            add_expanded(source, token, &defined.tokens);
    }
    if (plain && defined.tokens.count <= LONGEST_MACRO && source->macro_count < MOST_MACROS)
        *GT_PUSH(source->arena, source->macros, source->macro_count) = defined;
}

gt_tokens gt_tokens_split(gt_arena *arena, const char *text)
{
    lexer source = {.arena = arena, .at = text};
    gt_tokens tokens = {0};
    while (*source.at != '\0') {
        const char *token = next_token(&source);
        if (token == NULL)
            source.at += *source.at == '\n';
        else if (token[0] == '#')
            read_directive(&source);
        else
            add_expanded(&source, token, &tokens);
    }
    return tokens;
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
