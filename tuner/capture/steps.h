/* A request's steps as text, with the numbers and buffers in it kept apart. */
#ifndef GT_CAPTURE_STEPS_H
#define GT_CAPTURE_STEPS_H

#include "capture/captured.h"

typedef enum gt_piece_kind {
    GT_PIECE_TEXT,
    GT_PIECE_NUMBER, /* its text follows it */
    GT_PIECE_BUFFER, /* `number` is its index */
    GT_PIECE_CAST_BUFFER,
} gt_piece_kind;

typedef struct gt_piece {
    gt_piece_kind kind;
    const char *text;
    int64_t number;
    bool scales; /* with the batch, where items are stacked */
    bool is_local_size;
} gt_piece;

typedef struct gt_step_text {
    gt_piece *pieces;
    size_t count;
    const gt_work *work;
} gt_step_text;

/* steps.c: fills in `steps`. It fails on an argument that a workload can't spell. */
bool gt_capture_spell_steps(gt_captured *self, gt_error *error);

/* repeats.c: adds the lines of `steps`, with a `repeat` for what repeats. */
void gt_capture_add_steps(const gt_captured *self, gt_text *text);

#endif
