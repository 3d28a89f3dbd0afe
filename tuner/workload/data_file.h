/* Data files: NumPy's .npy, or raw bytes. Private to this folder. */
#ifndef GT_WORKLOAD_DATA_FILE_H
#define GT_WORKLOAD_DATA_FILE_H

#include "workload/workload.h"

enum {
    GT_MAX_DIMENSIONS = 32
};

typedef struct gt_file_layout {
    size_t file_bytes;
    size_t offset;    /* of the first scalar */
    uint64_t scalars; /* in the file */
    uint8_t lanes;    /* of an element in the file */
    bool swapped;     /* from this machine's byte order */
    bool fortran;     /* the first dimension varies fastest */
    size_t dimensions;
    uint64_t shape[GT_MAX_DIMENSIONS];
} gt_file_layout;

/* Checks that `content` holds whole elements of `type`, which takes `stored_lanes` in memory. */
bool gt_file_layout_read(gt_bytes content, const char *path, gt_type type, uint8_t stored_lanes,
                         gt_file_layout *layout, gt_error *error);

/* Copies elements [first, first + count), in C's order and this machine's byte order. Padding
 * lanes are left as they come. */
void gt_file_layout_copy(const gt_file_layout *layout, gt_bytes content, size_t scalar_bytes,
                         uint8_t stored_lanes, uint64_t first, uint64_t count, uint8_t *to);

#endif
