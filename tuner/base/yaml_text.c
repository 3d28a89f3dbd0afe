#include "base/yaml_text.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "base/encoding.h"
#include "base/text.h"

const gt_source *gt_source_new(gt_arena *arena, const char *path, gt_bytes text, gt_error *error)
{
    if (text.length > GT_YAML_MAX_BYTES) {
        gt_error_set(error, GT_ERROR_INPUT, "%s is over the limit of %d bytes", path,
                     GT_YAML_MAX_BYTES);
        return NULL;
    }
    const char *given = text.data;
    if (!gt_encoding_to_utf8(arena, path, &text, error))
        return NULL;
    if (text.data == given)
        text.data = gt_arena_slice(arena, text.data, text.length);
    gt_source *source = GT_NEW(arena, gt_source, 1);
    *source = (gt_source){gt_arena_copy(arena, path), text};
    return source;
}

size_t gt_source_start(const gt_source *source)
{
    return gt_encoding_mark_length(source->text);
}

gt_position gt_source_position(const gt_source *source, size_t offset)
{
    gt_position position = {source, 1, 1, gt_source_start(source)};
    for (; position.offset < offset && position.offset < source->text.length; position.offset++) {
        const char byte = source->text.data[position.offset];
        position.line += byte == '\n';
        position.column = byte == '\n' ? 1 : position.column + !gt_utf8_continues(byte);
    }
    return position;
}

gt_position gt_node_locate(const gt_node *node, const char *part, size_t at)
{
    const gt_source *source = node->start.source;
    const char *found = source == NULL
                            ? NULL
                            : memmem(source->text.data + node->start.offset,
                                     node->end_offset - node->start.offset, part, strlen(part));
    if (found == NULL)
        return node->start;
    return gt_source_position(source, (size_t)(found - source->text.data) + at);
}

static bool ends_line(char byte)
{
    return byte == '\n' || byte == '\r';
}

gt_bytes gt_position_line(gt_position position)
{
    const gt_bytes text = position.source->text;
    const size_t first = gt_source_start(position.source);
    size_t start = position.offset;
    size_t end = position.offset;
    while (start > first && !ends_line(text.data[start - 1]))
        start--;
    while (end < text.length && !ends_line(text.data[end]))
        end++;
    return (gt_bytes){text.data + start, end - start};
}

typedef struct false_space {
    const char *first; /* a range of characters of one length */
    const char *last;
    const char *name;
} false_space;

/* They come with text from a web page, a word processor or an input method. */
static const false_space false_spaces[] = {
    {GT_NO_BREAK_SPACE, GT_NO_BREAK_SPACE, "a no-break space (U+00A0)"},
    {"\u202f", "\u202f", "a narrow no-break space (U+202F)"},
    {"\u2000", "\u200a", "a typographic space (U+2000 to U+200A)"},
    {"\u200b", "\u200b", "a zero-width space (U+200B)"},
    {"\u2060", "\u2060", "a zero-width no-break space (U+2060)"},
    {"\ufeff", "\ufeff", "a zero-width no-break space (U+FEFF)"},
    {"\u3000", "\u3000", "an ideographic space (U+3000)"},
};

static const false_space *false_space_at(const char *at)
{
    for (size_t i = 0; (uint8_t)*at >= 0x80 && i < GT_COUNT(false_spaces); i++) {
        const false_space *row = &false_spaces[i];
        const size_t length = strlen(row->first);
        if (strncmp(at, row->first, length) >= 0 && strncmp(at, row->last, length) <= 0)
            return row;
    }
    return NULL;
}

bool gt_source_check_spaces(const gt_source *source, size_t start, size_t end, gt_error *error)
{
    const char *text = source->text.data;
    for (size_t at = start; at < end; at++) {
        const false_space *space = false_space_at(text + at);
        if (space == NULL)
            continue;
        const size_t next = at + strlen(space->first);
        if (at == start || next >= end || strchr(" \t\r\n:,-[{", text[at - 1]) != NULL ||
            strchr(" \t\r\n#", text[next]) != NULL)
            return GT_FAIL_AT(error, gt_source_position(source, at),
                              "this is %s: type a plain space, or put the value in quotes",
                              space->name);
    }
    return true;
}

/* Of a long line, only the part round the position is shown. */
static void append_excerpt(gt_error *error, gt_arena *arena, gt_position position)
{
    const ptrdiff_t reach = 100;
    const gt_bytes line = gt_position_line(position);
    const char *at = position.source->text.data + position.offset;
    const char *line_end = line.data + line.length;
    const char *start = at - line.data > reach ? at - reach : line.data;
    const char *end = line_end - at > reach ? at + reach : line_end;
    while (start < at && gt_utf8_continues(*start))
        start++;
    while (end > at && gt_utf8_continues(*end))
        end--;
    if (start == end)
        return;
    const char *before = gt_text_clean(arena, start, (size_t)(at - start));
    gt_error_append(error, "\n  %s%s\n  ", before, gt_text_clean(arena, at, (size_t)(end - at)));
    for (; *before != '\0'; before++) {
        if (!gt_utf8_continues(*before))
            gt_error_append(error, "%c", *before == '\t' ? '\t' : ' ');
    }
    gt_error_append(error, "^");
    for (const char *byte = line.data; byte < line_end; byte++) {
        const false_space *space = false_space_at(byte);
        if (space != NULL) {
            gt_error_append(error, "\nThis line has %s, which is no space to YAML.", space->name);
            return;
        }
    }
}

void gt_error_at(gt_error *error, gt_position position, const char *format, ...)
{
    char cause[GT_ERROR_BYTES / 2]; /* leaves room for the excerpt */
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(cause, sizeof cause, format, arguments);
    va_end(arguments);
    gt_arena scratch = {0};
    gt_error_set(error, GT_ERROR_INPUT, "%s", gt_text_clean(&scratch, cause, strlen(cause)));
    if (position.source != NULL) {
        const char *path = position.source->path;
        gt_error_prepend(error, "%s:%u:%u: ", gt_text_clean(&scratch, path, strlen(path)),
                         position.line, position.column);
        append_excerpt(error, &scratch, position);
    }
    gt_arena_release(&scratch);
}

void gt_error_suggest_quotes(gt_error *error, gt_position position)
{
    const gt_bytes line = position.source != NULL ? gt_position_line(position) : (gt_bytes){"", 0};
    for (size_t i = 0; i < line.length; i++) {
        if (strchr("?!('", line.data[i]) != NULL) {
            gt_error_append(error, "\nYAML needs quotes round a value that has ',', '?' or ': ', "
                                   "or starts with '!' or a string, as in \"min(a, b)\".");
            return;
        }
    }
}
