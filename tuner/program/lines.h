/* Turns a stack into the program's own line, with elfutils' libdw. */
#ifndef GT_PROGRAM_LINES_H
#define GT_PROGRAM_LINES_H

#include "model/facts.h"

/* Keeps open the files that it has read. Start with the arena. */
typedef struct gt_lines {
    gt_arena *arena;
    struct gt_debug_file *files;
    size_t file_count;
} gt_lines;

void gt_lines_release(gt_lines *lines);

/* `stack` is as in watch/segment.h, or NULL. `function` is the API's that it called. */
gt_place gt_lines_place(gt_lines *lines, const char *stack, const char *function);

#endif
