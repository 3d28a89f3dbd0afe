/* Finds a figure in a JSON document that a program has printed. */
#ifndef GT_ENGINES_COMMAND_JSON_H
#define GT_ENGINES_COMMAND_JSON_H

#include "base/arena.h"

/* A copy in which NaN and Infinity, which Python prints and JSON lacks, are empty lists. */
const char *gt_json_make_standard(gt_arena *arena, const char *text);

typedef struct gt_json_document {
    const char *end;   /* just past it, or where it breaks */
    const char *fault; /* NULL if it is sound */
    bool has_path;     /* a broken one has it if it has the first key, up to the end of that line */
    const char *value; /* a number or a string's content; NULL for anything else */
} gt_json_document;

/* Reads the document that `text` starts with, and follows `path` in it. */
gt_json_document gt_json_read(gt_arena *arena, const char *text, const char *path);

#endif
