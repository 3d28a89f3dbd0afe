/* A line to run: that of a command, its `prepare` or its server. */
#include <string.h>

#include "workload/reader.h"

/* Words that only a shell would understand, and the program would get as arguments. */
static bool check_no_shell(gt_reader *r, const gt_word *word, bool first)
{
    const char *text = word->text;
    if (!word->bare)
        return true;
    const size_t name = strspn(text, GT_NAME_LETTERS);
    if (first && name > 0 && text[name] == '=')
        return GT_REFUSE(r, word->node, "no shell sees this command: set %.*s under 'env'",
                         (int)name, text);
    const char *mark = text + (text[0] == '1' || text[0] == '2');
    if (*mark == '>' || (text[0] != '\0' && text[strspn(text, "|&;<")] == '\0'))
        return GT_FAIL_AT(r->error, gt_node_locate(word->node, text, 0),
                          "no shell sees this command, so '%s' would be an argument. Put it in "
                          "quotes if it is one; otherwise run a script.",
                          text);
    return true;
}

bool gt_read_command_line(gt_reader *r, const gt_node *node, const char *key,
                          const gt_template ***templates, size_t *count)
{
    gt_word *words = NULL;
    if (node == NULL || !gt_read_words(r, node, key, true, &words, count))
        return false;
    if (*count == 0 || words[0].text[0] == '\0')
        return GT_REFUSE(r, node, "%s names no program", key);
    *templates = GT_NEW(r->arena, const gt_template *, *count);
    for (size_t i = 0; i < *count; i++) {
        if (!check_no_shell(r, &words[i], i == 0))
            return false;
        (*templates)[i] = gt_read_template(r, words[i].node, words[i].text);
        if ((*templates)[i] == NULL)
            return false;
    }
    return true;
}
