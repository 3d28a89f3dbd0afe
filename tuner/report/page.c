#include "report/page.h"

#include <string.h>

#include "model/trial.h"
#include "profile/fields.h"

enum {
    PAGE_COLUMNS = 80,
    INDENT = 2,
};

static const char no_break_space[] = "\u00a0";
static const char blanks[] = " \t\n";

gt_page gt_page_begin(gt_arena *arena, const char *workload_name, const json_t *entry)
{
    return (gt_page){
        .arena = arena,
        .text = {.arena = arena},
        .workload_name = workload_name,
        .entry = entry,
        .result = json_object_get(entry, "result"),
        .baseline = json_object_get(entry, "baseline"),
        .evidence = json_object_get(entry, "evidence"),
        .goal = gt_field_goal(arena, entry),
    };
}

static size_t character_length(const char *at)
{
    size_t length = 1;
    while ((at[length] & 0xc0) == 0x80)
        length++;
    return length;
}

/* Every wide character takes three bytes or more, so this never counts too few. */
static size_t columns_of(const char *text, size_t length)
{
    size_t columns = 0;
    for (const char *at = text; at < text + length; at += character_length(at))
        columns += character_length(at) > 2 ? 2 : 1;
    return columns;
}

static const char *clean(const gt_page *page, const char *text)
{
    return gt_text_clean(page->arena, text, strlen(text));
}

void gt_page_blank_line(gt_page *page)
{
    const gt_text *text = &page->text;
    if (text->length > 1 && text->bytes[text->length - 2] != '\n')
        gt_text_add(&page->text, "\n");
}

static void begin_line(gt_page *page, size_t indent)
{
    if (page->heading != NULL) {
        gt_page_blank_line(page);
        gt_text_format(&page->text, "%s\n", page->heading);
        page->heading = NULL;
    }
    gt_text_format(&page->text, "%*s", (int)indent, "");
}

static size_t break_line(gt_page *page, size_t indent)
{
    gt_text_format(&page->text, "\n%*s", (int)indent, "");
    return indent;
}

static size_t add_characters(gt_page *page, const char *text, size_t length, size_t column,
                             size_t indent)
{
    for (const char *at = text; at < text + length; at += character_length(at)) {
        const size_t bytes = character_length(at);
        if (column + columns_of(at, bytes) > PAGE_COLUMNS)
            column = break_line(page, indent);
        gt_text_add_bytes(&page->text, at, bytes);
        column += columns_of(at, bytes);
    }
    return column;
}

/* A new line in its place, if what follows needs one. */
static size_t add_space(gt_page *page, size_t next_columns, size_t column, size_t indent)
{
    return column + 1 + next_columns > PAGE_COLUMNS ? break_line(page, indent)
                                                    : add_characters(page, " ", 1, column, indent);
}

/* One that is too long for a line breaks at its no-break spaces, and only then within a part. */
static size_t add_word(gt_page *page, const char *word, size_t length, size_t column, size_t indent)
{
    const char *const end = word + length;
    for (const char *at = word;;) {
        const char *glue = memmem(at, (size_t)(end - at), no_break_space, strlen(no_break_space));
        const size_t part = (size_t)((glue != NULL ? glue : end) - at);
        if (at > word)
            column = add_space(page, columns_of(at, part), column, indent);
        column = add_characters(page, at, part, column, indent);
        if (glue == NULL)
            return column;
        at = glue + strlen(no_break_space);
    }
}

/* Goes on from `column` of the current line, and returns the column at which it ends. */
static size_t add_words(gt_page *page, const char *text, size_t column, size_t indent)
{
    const char *at = clean(page, text);
    at += strspn(at, blanks);
    for (bool first = true; *at != '\0'; first = false) {
        const size_t length = strcspn(at, blanks);
        if (!first)
            column = add_space(page, columns_of(at, length), column, indent);
        column = add_word(page, at, length, column, indent);
        at += length + strspn(at + length, blanks);
    }
    return column;
}

static bool hand_over(gt_page *page, gt_block block, const char *label, const char *text)
{
    if (page->add_block != NULL)
        page->add_block(page, block, label, text);
    return page->add_block != NULL;
}

void gt_page_paragraph(gt_page *page, const char *text)
{
    if (hand_over(page, GT_BLOCK_PARAGRAPH, NULL, text))
        return;
    begin_line(page, 0);
    add_words(page, text, 0, 0);
    gt_text_add(&page->text, "\n");
}

void gt_page_row(gt_page *page, const char *label, size_t label_columns, const char *text)
{
    if (hand_over(page, GT_BLOCK_ROW, label, text))
        return;
    const size_t indent = INDENT + label_columns + 1;
    begin_line(page, INDENT);
    const size_t column = add_words(page, label, INDENT, INDENT);
    if (column < indent)
        gt_text_format(&page->text, "%*s", (int)(indent - column), "");
    else
        break_line(page, indent);
    add_words(page, text, indent, indent);
    gt_text_add(&page->text, "\n");
}

void gt_page_bullet(gt_page *page, const char *text)
{
    gt_page_row(page, "-", 1, text);
}

void gt_page_verbatim(gt_page *page, const char *text)
{
    if (hand_over(page, GT_BLOCK_VERBATIM, NULL, text))
        return;
    begin_line(page, INDENT);
    gt_text_format(&page->text, "%s\n", clean(page, text));
}

const char *gt_page_unbroken(const gt_page *page, const char *text)
{
    gt_text glued = {.arena = page->arena};
    for (const char *at = text; *at != '\0'; at++) {
        if (*at == ' ')
            gt_text_add(&glued, no_break_space);
        else
            gt_text_add_bytes(&glued, at, 1);
    }
    return gt_text_string(&glued);
}

const char *gt_page_value(const gt_page *page, const json_t *value)
{
    const char *text = gt_value_text(page->arena, gt_field_value(value));
    if (text[0] != '\0' && strpbrk(text, " \t\n,") == NULL)
        return text;
    return gt_page_unbroken(page, gt_arena_format(page->arena, "\"%s\"", text));
}

const char *gt_page_status(const char *status, bool several)
{
    for (gt_status known = GT_STATUS_OK; known < GT_STATUS_COUNT; known++) {
        if (gt_text_equal(status, gt_status_name(known)))
            return gt_status_phrase(known, several);
    }
    return gt_status_phrase(GT_STATUS_FAILED, several);
}
