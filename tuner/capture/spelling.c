#include "capture/spelling.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

void gt_spell_piece(const gt_spelling *self, gt_piece_kind kind, const char *text, int64_t number)
{
    *GT_PUSH(self->arena, self->step->pieces, self->step->count) =
        (gt_piece){kind, text, .number = number};
}

void gt_spell_text(const gt_spelling *self, const char *text)
{
    gt_spell_piece(self, GT_PIECE_TEXT, text, 0);
}

void gt_spell_count(const gt_spelling *self, const char *before, uint64_t count)
{
    gt_spell_text(self, before);
    gt_spell_piece(self, GT_PIECE_NUMBER, "", (int64_t)count);
}

/* With the fewest digits that give the same bits. NULL for what is not finite. */
static const char *real_text(gt_arena *arena, gt_scalar scalar, const uint8_t *bytes)
{
    const double value = gt_scalar_load(scalar, bytes);
    for (int digits = 1; isfinite(value) && digits <= 17; digits++) {
        const double rounded = strtod(gt_arena_format(arena, "%.*g", digits, value), NULL);
        uint8_t stored[sizeof(double)];
        gt_error ignored;
        if (gt_scalar_store(scalar, gt_real(rounded), stored, &ignored) &&
            memcmp(stored, bytes, gt_scalar_bytes(scalar)) == 0)
            return gt_value_text(arena, gt_real(rounded));
    }
    return NULL;
}

/* False if no expression has that value. */
static bool add_scalar(const gt_spelling *self, gt_scalar scalar, const uint8_t *bytes)
{
    int64_t number = 0;
    if (gt_scalar_is_real(scalar)) {
        const char *text = real_text(self->arena, scalar, bytes);
        gt_spell_text(self, text != NULL ? text : "");
        return text != NULL;
    }
    if (gt_scalar_bytes(scalar) == sizeof number)
        memcpy(&number, bytes, sizeof number);
    else
        number = (int64_t)gt_scalar_load(scalar, bytes);
    gt_spell_piece(self, GT_PIECE_NUMBER, "", number);
    return number >= 0 || (scalar != GT_ULONG && number != INT64_MIN);
}

bool gt_spell_scalars(const gt_spelling *self, gt_scalar scalar, const uint8_t *bytes, size_t count)
{
    bool ok = true;
    for (size_t i = 0; i < count; i++) {
        gt_spell_text(self, i > 0 ? ", " : count > 1 ? "[" : "");
        ok = add_scalar(self, scalar, bytes + i * gt_scalar_bytes(scalar)) && ok;
    }
    gt_spell_text(self, count > 1 ? "]" : "");
    return ok;
}

void gt_spell_bits(const gt_spelling *self, const uint8_t *bytes, size_t length)
{
    const gt_scalar word = length % sizeof(int32_t) == 0 ? GT_INT : GT_UCHAR;
    gt_spell_text(self, word == GT_INT ? "{bits: {int: " : "{bits: {uchar: ");
    (void)gt_spell_scalars(self, word, bytes, length / gt_scalar_bytes(word));
    gt_spell_text(self, "}}");
}
