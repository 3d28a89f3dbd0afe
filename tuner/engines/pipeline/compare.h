/* Holds one output against what it should be. */
#ifndef GT_ENGINES_PIPELINE_COMPARE_H
#define GT_ENGINES_PIPELINE_COMPARE_H

#include <sys/mman.h>

#include "base/file.h"
#include "engines/pipeline/magnitudes.h"
#include "engines/pipeline/table.h"
#include "workload/workload.h"

enum {
    GT_LITTLE_CANCELLATION = 64, /* terms that are at most so many times their sum */
    GT_PASS_BYTES = 4 << 20,
};

typedef struct gt_sum {
    double real;
    double squares;
    uint64_t whole; /* of integers, wrapping as a kernel's own sums do */
    bool has_unwritten;
} gt_sum;

typedef struct gt_expected {
    const gt_buffer *buffer;
    gt_table table;
    size_t item_bytes; /* of the output, which parameters may make differ from the table's */
    size_t scalar_bytes;
    bool padded;        /* every fourth scalar means nothing */
    bool has_unwritten; /* where the table holds the first poison, any value will do */
    gt_magnitudes magnitudes;
    double atol;
    /* For each scalar, what its own cancellation adds to `atol`; without bytes if nothing does. */
    gt_table allowances;
    gt_sum sums[GT_FEW_VARIANTS]; /* for `by: sum` */
    gt_bytes huge_file;           /* the mapping that holds the tables, if its items are huge */
} gt_expected;

gt_expected gt_expected_make(const gt_workload *workload, const gt_buffer *buffer,
                             const gt_table *table, size_t item_bytes, gt_magnitudes magnitudes);

/* For a pass over its tables that has come `at` bytes far. Every so often, gives back the memory of
 * a huge file, whose content stays. */
static inline void gt_expected_pass(const gt_expected *expected, size_t at)
{
    if (at % GT_PASS_BYTES == 0 && expected->huge_file.length > 0)
        madvise((void *)expected->huge_file.data, expected->huge_file.length, MADV_DONTNEED);
}

bool gt_buffer_is_padded(const gt_workload *workload, const gt_buffer *buffer);

/* Whether an output of those magnitudes is compared with allowances. */
bool gt_buffer_needs_allowances(const gt_buffer *buffer, gt_magnitudes magnitudes);

/* How much of each item both the output and the table have. */
size_t gt_compared_bytes(const gt_expected *expected);

/* One scalar of one variant of a request. `offset` is in bytes, within its item. */
typedef struct gt_spot {
    uint64_t variant;
    uint64_t place;
    size_t offset;
} gt_spot;

/* By how much `got` differs from the value wanted there, beyond what `rtol` allows. */
double gt_scalar_excess(const gt_expected *expected, gt_spot spot, const uint8_t *got);
double gt_scalar_atol(const gt_expected *expected, gt_spot spot);

/* Moves the spot's offset on to the first scalar of `item` that is out of tolerance, if any is. */
bool gt_find_mismatch(const gt_expected *expected, const uint8_t *item, gt_spot *spot);

/* Each fails with GT_ERROR_WRONG, and says where and by how much. `output` is a whole request's. */
bool gt_compare_scalar(const gt_expected *expected, gt_spot spot, const uint8_t *output,
                       gt_error *error);
bool gt_compare_sum(const gt_expected *expected, uint64_t variant, const uint8_t *output,
                    gt_error *error);
/* Element by element, or by sum if the buffer says so. */
bool gt_compare_output(const gt_expected *expected, uint64_t variant, const uint8_t *output,
                       gt_error *error);

gt_sum gt_output_sum(const gt_expected *expected, const uint8_t *output);
gt_sum gt_wanted_sum(const gt_expected *expected, uint64_t variant);

#endif
