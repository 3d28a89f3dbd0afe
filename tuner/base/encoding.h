/* Text files, as editors and spreadsheets save them. */
#ifndef GT_BASE_ENCODING_H
#define GT_BASE_ENCODING_H

#include "base/file.h"

/* Turns UTF-16 of either byte order into UTF-8, followed by a NUL, and leaves anything else as it
 * is. Without a byte order mark, the first character must be ASCII. */
bool gt_encoding_to_utf8(gt_arena *arena, const char *path, gt_bytes *text, gt_error *error);

/* The length of the byte order mark that UTF-8 text starts with, or 0. */
size_t gt_encoding_mark_length(gt_bytes text);

/* As gt_file_read, but in UTF-8 and without a byte order mark. A file with a NUL is refused. */
bool gt_file_read_text(gt_arena *arena, const char *path, size_t limit_bytes, gt_bytes *text,
                       gt_error *error);

#endif
