/* The text under a YAML tree: its encoding and its lines. Private to the YAML reader. */
#ifndef GT_BASE_YAML_TEXT_H
#define GT_BASE_YAML_TEXT_H

#include "base/yaml.h"

/* A copy of the text in UTF-8, followed by a NUL. */
const gt_source *gt_source_new(gt_arena *arena, const char *path, gt_bytes text, gt_error *error);

/* The offset past a byte order mark. */
size_t gt_source_start(const gt_source *source);

gt_position gt_source_position(const gt_source *source, size_t offset);

/* Without its line ending. */
gt_bytes gt_position_line(gt_position position);

/* Refuses a character that only looks like a space, unless it stands within a word or between two.
 */
bool gt_source_check_spaces(const gt_source *source, size_t start, size_t end, gt_error *error);

static inline bool gt_utf8_continues(char byte)
{
    return ((unsigned char)byte & 0xc0) == 0x80;
}

#endif
