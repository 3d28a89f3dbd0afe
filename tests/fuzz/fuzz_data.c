/* A data file, read as each scalar type, with one lane and with three. */
#include <stdlib.h>

#include "fuzz.h"
#include "workload/data_file.h"

static void read_as(gt_bytes input, gt_type type)
{
    const uint8_t stored_lanes = gt_type_stored_lanes(type, false);
    const size_t scalar_bytes = gt_scalar_bytes(type.scalar);
    gt_file_layout layout;
    gt_error error;
    if (!gt_file_layout_read(input, "input", type, stored_lanes, &layout, &error)) {
        require_refusal(&error);
        return;
    }
    require(layout.offset + layout.scalars * scalar_bytes == input.length, "every byte is used",
            "");
    const uint64_t elements = layout.scalars / layout.lanes;
    uint8_t *copy = malloc(elements * stored_lanes * scalar_bytes);
    gt_file_layout_copy(&layout, input, scalar_bytes, stored_lanes, 0, elements, copy);
    free(copy);
}

void fuzz(gt_arena *arena, gt_bytes input)
{
    (void)arena;
    for (gt_scalar scalar = 0; scalar < GT_SCALAR_COUNT; scalar++)
        read_as(input, (gt_type){scalar, input.length % 2 == 0 ? 1 : 3});
    read_as(input, (gt_type){GT_FLOAT, 3});
}
