/* What a program prints to one pipe. It is only stored while the program runs: searching it then
 * would slow what is being timed. */
#ifndef GT_ENGINES_COMMAND_OUTPUT_H
#define GT_ENGINES_COMMAND_OUTPUT_H

#include "base/arena.h"

enum {
    GT_OUTPUT_WINDOW_BYTES = 2 << 20
};

typedef struct gt_output {
    int descriptor; /* doesn't block; -1 once it is closed */
    char *bytes;
    size_t length;
    size_t capacity;
} gt_output;

/* `writer` gets the pipe's other end. */
bool gt_output_open(gt_output *output, int *writer, gt_error *error);
void gt_output_release(gt_output *output);

/* Takes in as much as the pipe can hold, if it is there, and returns how much that was. */
size_t gt_output_read(gt_output *output);

/* The window that stops at `*end`, as plain text: no terminal codes, and a newline for every kind
 * of line end. Moves `*end` back for the next, which overlaps this one by half; to 0 if none is
 * left. Windows are cut between lines where they can be. */
const char *gt_output_window(gt_arena *arena, const gt_output *output, size_t *end);

/* All of it, likewise plain. */
const char *gt_output_text(gt_arena *arena, const gt_output *output);

/* Its last few lines, likewise plain, with no final newline. */
const char *gt_output_tail(gt_arena *arena, const gt_output *output);

#endif
