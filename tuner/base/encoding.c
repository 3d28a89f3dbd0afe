#include "base/encoding.h"

#include <stdint.h>
#include <string.h>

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

/* Half of a surrogate pair passes through, for a parser to refuse where it stands. */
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

bool gt_encoding_to_utf8(gt_arena *arena, const char *path, gt_bytes *text, gt_error *error)
{
    const uint32_t first = text->length >= 2 ? utf16_unit(*text, 0, true) : 0;
    const bool big_endian = first == 0xfeff || (first > 0 && first < 0x80);
    const bool little_endian = first == 0xfffe || (first > 0 && (first & 0x80ff) == 0);
    if (!big_endian && !little_endian)
        return true;
    if (text->length % 2 != 0)
        return GT_FAIL(error, GT_ERROR_INPUT, "%s starts as UTF-16 but ends in half a character",
                       path);
    *text = from_utf16(arena, *text, big_endian);
    return true;
}

size_t gt_encoding_mark_length(gt_bytes text)
{
    return text.length >= 3 && memcmp(text.data, "\xef\xbb\xbf", 3) == 0 ? 3 : 0;
}

bool gt_file_read_text(gt_arena *arena, const char *path, size_t limit_bytes, gt_bytes *text,
                       gt_error *error)
{
    if (!gt_file_read(arena, path, limit_bytes, text, error) ||
        !gt_encoding_to_utf8(arena, path, text, error))
        return false;
    const size_t mark = gt_encoding_mark_length(*text);
    *text = (gt_bytes){text->data + mark, text->length - mark};
    return strlen(text->data) == text->length ||
           GT_FAIL(error, GT_ERROR_INPUT, "%s is not text. Save it in UTF-8.", path);
}
