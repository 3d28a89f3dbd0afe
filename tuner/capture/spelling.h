/* Adds to the text of one step. */
#ifndef GT_CAPTURE_SPELLING_H
#define GT_CAPTURE_SPELLING_H

#include "capture/steps.h"

typedef struct gt_spelling {
    gt_captured *captured;
    gt_arena *arena;
    gt_step_text *step;
    const size_t *bindings;
} gt_spelling;

void gt_spell_piece(const gt_spelling *self, gt_piece_kind kind, const char *text, int64_t number);
void gt_spell_text(const gt_spelling *self, const char *text);
void gt_spell_count(const gt_spelling *self, const char *before, uint64_t count);

/* One value, or a list. False if no expression has one of them. */
bool gt_spell_scalars(const gt_spelling *self, gt_scalar scalar, const uint8_t *bytes,
                      size_t count);

/* An argument of any type. */
void gt_spell_bits(const gt_spelling *self, const uint8_t *bytes, size_t length);

/* moves.c: the step for a copy or a fill on the device. */
bool gt_spell_move(const gt_spelling *self, gt_error *error);

#endif
