/* Finds values in JSON text where it lies. A tree of a document can take 70 times its size.
 * The text ends in a NUL. NaN and Infinity, which Python prints, count as numbers. */
#ifndef GT_ENGINES_COMMAND_JSON_H
#define GT_ENGINES_COMMAND_JSON_H

#include "base/arena.h"

/* Moves `*at` past the value that it points to. If that is broken: false, and to where it broke. */
bool gt_json_pass(const char **at);

/* The start of what `path` names within `value`, or NULL. A broken value is searched up to where it
 * breaks. */
const char *gt_json_follow(const char *value, const char *path);

/* A number as it is written, or a string's content. NULL for any other value. */
const char *gt_json_scalar(gt_arena *arena, const char *value);

#endif
