/* The latest of what a program printed to one pipe, in bounded memory. */
#ifndef GT_ENGINES_COMMAND_OUTPUT_H
#define GT_ENGINES_COMMAND_OUTPUT_H

#include <stdint.h>

#include "base/text.h"

enum {
    GT_OUTPUT_WINDOW_BYTES = 2 << 20,
    GT_OUTPUT_MOST_BYTES = 64 << 20,
};

typedef struct gt_output {
    int descriptor; /* doesn't block; -1 once it is closed */
    gt_text window;
    uint64_t total_bytes;
} gt_output;

/* `writer` gets the pipe's other end. */
bool gt_output_open(gt_output *output, gt_arena *arena, int *writer, gt_error *error);
void gt_output_close(gt_output *output);

/* Adds a little to the window. False if there was nothing to add just now. */
bool gt_output_read(gt_output *output);

/* Forgets all but the whole lines among the last `kept_bytes`. */
void gt_output_slide(gt_output *output, size_t kept_bytes);

/* The window as plain text: no terminal codes, and a newline for every kind of line end. */
const char *gt_output_text(gt_arena *arena, const gt_output *output);

/* Its last few lines, likewise, with no final newline. */
const char *gt_output_tail(gt_arena *arena, const gt_output *output);

#endif
