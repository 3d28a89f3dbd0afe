#include "base/yaml_text.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "base/text.h"

static size_t put_utf8(char *to, uint32_t code)
{
    static const uint8_t leads[] = {0, 0x00, 0xc0, 0xe0, 0xf0};
    const size_t length = code < 0x80 ? 1 : code < 0x800 ? 2 : code < 0x10000 ? 3 : 4;
    for (size_t i = length - 1; i > 0; i--, code >>= 6)
        to[i] = (char)(0x80 | (code & 0x3f));
    to[0] = (char)(leads[length] | code);
    return length;
}

static uint32_t utf16_unit(gt_bytes text, size_t at, bool big_endian)
{
    const uint8_t *pair = (const uint8_t *)text.data + at;
    return (uint32_t)pair[!big_endian] << 8 | pair[big_endian];
}

/* Half of a surrogate pair passes through, for the parser to refuse where it stands. */
static gt_bytes from_utf16(gt_arena *arena, gt_bytes text, bool big_endian)
{
    char *utf8 = gt_arena_alloc(arena, text.length / 2 + 1, 3);
    size_t used = 0;
    for (size_t at = 0; at + 1 < text.length; at += 2) {
        uint32_t code = utf16_unit(text, at, big_endian);
        const uint32_t next = at + 3 < text.length ? utf16_unit(text, at + 2, big_endian) : 0;
        if ((code & 0xfc00) == 0xd800 && (next & 0xfc00) == 0xdc00) {
            code = 0x10000 + ((code & 0x3ff) << 10 | (next & 0x3ff));
            at += 2;
        }
        used += put_utf8(utf8 + used, code);
    }
    return (gt_bytes){utf8, used};
}

const gt_source *gt_source_new(gt_arena *arena, const char *path, gt_bytes text, gt_error *error)
{
    if (text.length > GT_YAML_MAX_BYTES) {
        gt_error_set(error, GT_ERROR_INPUT, "%s is over the limit of %d bytes", path,
                     GT_YAML_MAX_BYTES);
        return NULL;
    }
    /* Without a byte order mark, YAML takes the first character to be ASCII. */
    const uint32_t first = text.length >= 2 ? utf16_unit(text, 0, true) : 0;
    const bool big_endian = first == 0xfeff || (first > 0 && first < 0x80);
    const bool little_endian = first == 0xfffe || (first > 0 && (first & 0x80ff) == 0);
    if ((big_endian || little_endian) && text.length % 2 != 0) {
        gt_error_set(error, GT_ERROR_INPUT, "%s starts as UTF-16 but ends in half a character",
                     path);
        return NULL;
    }
    gt_source *source = GT_NEW(arena, gt_source, 1);
    source->path = gt_arena_copy(arena, path);
    source->text = big_endian || little_endian
                       ? from_utf16(arena, text, big_endian)
                       : (gt_bytes){gt_arena_slice(arena, text.data, text.length), text.length};
    return source;
}

size_t gt_source_start(const gt_source *source)
{
    return strncmp(source->text.data, "\xef\xbb\xbf", 3) == 0 ? 3 : 0;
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
    if (memmem(line.data, line.length, GT_NO_BREAK_SPACE, strlen(GT_NO_BREAK_SPACE)) != NULL)
        gt_error_append(error,
                        "\nThis line has a no-break space (U+00A0) that looks like a plain one.");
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
