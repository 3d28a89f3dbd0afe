#include "base/encoding.h"

#include <errno.h>
#include <iconv.h>
#include <stdint.h>
#include <string.h>

/* By the first character, as YAML has it: a byte order mark, or ASCII. NULL if it is no UTF-16. */
static const char *utf16_name(gt_bytes text)
{
    const uint8_t *bytes = (const uint8_t *)text.data;
    const int first = text.length >= 2 ? bytes[0] << 8 | bytes[1] : 0;
    if (first == 0xfeff || (first > 0 && first < 0x80))
        return "UTF-16BE";
    return first == 0xfffe || (first > 0 && (first & 0x80ff) == 0) ? "UTF-16LE" : NULL;
}

bool gt_encoding_to_utf8(gt_arena *arena, const char *path, gt_bytes *text, gt_error *error)
{
    const char *name = utf16_name(*text);
    if (name == NULL)
        return true;
    size_t room = text->length / 2 * 3;
    char *utf8 = GT_NEW(arena, char, room + 1);
    iconv_t converter = iconv_open("UTF-8", name);
    if ((intptr_t)converter == -1)
        return gt_file_fail("convert the UTF-16 of", path, errno, error);
    char *from = (char *)text->data;
    char *to = utf8;
    const size_t outcome = iconv(converter, &from, &(size_t){text->length}, &to, &room);
    iconv_close(converter);
    *text = (gt_bytes){utf8, (size_t)(to - utf8)};
    return outcome != (size_t)-1 ||
           GT_FAIL(error, GT_ERROR_INPUT, "%s starts as UTF-16 but has half a character", path);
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
