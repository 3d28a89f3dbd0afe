/* Splits a line into words with a shell's quoting, and nothing else of a shell. */
#include <string.h>

#include "base/text.h"
#include "workload/reader.h"

static const char spaces[] = " \t\r\n";

/* Of the text at `at` that passes unchanged, whatever it holds. */
static size_t kept_length(const char *at, bool placeholders)
{
    if (!placeholders || at[0] != '{')
        return 1;
    const size_t length = at[1] == '{' ? 2 : gt_placeholder_length(at);
    return length > 0 ? length : 1;
}

static bool is_escape(const char *at, char quote)
{
    return at[0] == '\\' && at[1] != '\0' &&
           (quote == '\0' || (quote == '"' && strchr("\"\\", at[1]) != NULL));
}

/* Returns where the word ends, or NULL if a quote stays open. */
static const char *take_word(gt_arena *arena, const char *at, bool placeholders, gt_word *word)
{
    gt_text text = {.arena = arena};
    char quote = '\0';
    word->bare = strchr("'\"\\", *at) == NULL;
    while (*at != '\0' && (quote != '\0' || strchr(spaces, *at) == NULL)) {
        size_t length = 1;
        if (is_escape(at, quote)) {
            length = 2;
            gt_text_add_bytes(&text, at + 1, at[1] != '\n');
            gt_text_add(&text, placeholders && at[1] == '{' ? "{" : "");
        } else if (*at == quote) {
            quote = '\0';
        } else if (quote == '\0' && (*at == '"' || *at == '\'')) {
            quote = *at;
        } else {
            length = kept_length(at, placeholders);
            gt_text_add_bytes(&text, at, length);
        }
        at += length;
    }
    word->text = gt_text_string(&text);
    return quote == '\0' ? at : NULL;
}

/* A backslash that ends a line counts as a space between words. */
static const char *skip_spaces(const char *at)
{
    while ((*at != '\0' && strchr(spaces, *at) != NULL) || strncmp(at, "\\\n", 2) == 0)
        at++;
    return at;
}

bool gt_read_words(gt_reader *r, const gt_node *node, const char *what, bool placeholders,
                   gt_word **words, size_t *count)
{
    const gt_nodes list = gt_read_list(r, node);
    *words = NULL;
    *count = 0;
    for (size_t i = 0; i < list.count; i++) {
        const char *text = gt_read_line(r, list.items[i], what);
        if (text == NULL)
            return false;
        if (node->kind == GT_NODE_LIST) {
            *GT_PUSH(r->arena, *words, *count) = (gt_word){text, list.items[i], false};
            continue;
        }
        for (const char *at = skip_spaces(text); *at != '\0'; at = skip_spaces(at)) {
            gt_word *word = GT_PUSH(r->arena, *words, *count);
            word->node = node;
            at = take_word(r->arena, at, placeholders, word);
            if (at == NULL)
                return GT_REFUSE(r, node, "a quote in %s is not closed", what);
            if (word->bare && strstr(word->text, GT_NO_BREAK_SPACE) != NULL)
                return GT_REFUSE(r, node,
                                 "%s has a no-break space, which doesn't part words: put the word "
                                 "in quotes if it is meant",
                                 what);
        }
    }
    return *count <= GT_MAX_WORDS ||
           GT_REFUSE(r, node, "%s is over the limit of %d words", what, GT_MAX_WORDS);
}
