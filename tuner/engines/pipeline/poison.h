/* What outputs and scratch buffers hold before a kernel has written them.
 *
 * Any one value may happen to be the right one, or be lost in a `max`, so a setting runs on two. As
 * floats they are huge and of opposite signs, but finite, so that a kernel which multiplies its old
 * output by zero still works. */
#ifndef GT_ENGINES_PIPELINE_POISON_H
#define GT_ENGINES_PIPELINE_POISON_H

#include "workload/type.h"

typedef enum gt_poison {
    GT_POISON_FIRST,
    GT_POISON_SECOND,
    GT_POISON_ZEROS, /* shows what a kernel adds, which the others would swallow */
} gt_poison;

/* Every byte of the poison has this value. */
uint8_t gt_poison_byte(gt_poison poison, gt_scalar scalar);

/* Whether all `length` bytes, of which there is at least one, are that poison. */
bool gt_is_poison(gt_poison poison, gt_scalar scalar, const uint8_t *bytes, size_t length);

/* Whether one scalar is the first or the second poison, in a type where few right values are. */
bool gt_looks_unwritten(gt_scalar scalar, const uint8_t *value);

/* Whether any scalar of the `length` bytes is the first poison, in such a type. */
bool gt_holds_poison(gt_scalar scalar, const uint8_t *bytes, size_t length);

#endif
