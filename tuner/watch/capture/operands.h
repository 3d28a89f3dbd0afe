/* The arguments that only a capture needs, as rows of an API's table pass them. */
#ifndef GT_WATCH_CAPTURE_OPERANDS_H
#define GT_WATCH_CAPTURE_OPERANDS_H

#include <stddef.h>

typedef struct gt_call_place {
    const size_t *origin;
    size_t row_bytes;
    size_t slice_bytes;
} gt_call_place;

typedef struct gt_call_operands {
    /* Of a copy or a fill on the device. */
    void *to;
    void *from;
    size_t to_offset;
    size_t from_offset;
    size_t bytes;
    const size_t *region; /* of an image or a rectangle, with these two */
    gt_call_place to_place;
    gt_call_place from_place;
    /* A fill's pattern, or a kernel's argument. */
    const void *value;
    size_t value_bytes;
    size_t index;
    /* Of a launch. In CUDA, `global` counts blocks. */
    size_t dimensions;
    const size_t *offset;
    const size_t *global;
    const size_t *local;
    size_t shared_bytes;
    const void *config; /* in place of those */
    void **values;
    void **extra;
} gt_call_operands;

#define GT_OPERANDS(...) .operands = (&(const gt_call_operands){__VA_ARGS__})

#endif
