/* Holds one output against what it should be. */
#ifndef GT_ENGINES_PIPELINE_COMPARE_H
#define GT_ENGINES_PIPELINE_COMPARE_H

#include "engines/pipeline/table.h"
#include "workload/workload.h"

typedef struct gt_sum {
    double real;
    double squares;
    uint64_t whole; /* of integers, wrapping as a kernel's own sums do */
} gt_sum;

typedef struct gt_expected {
    const gt_buffer *buffer;
    gt_table table;
    size_t item_bytes; /* of the output, which parameters may make differ from the table's */
    size_t scalar_bytes;
    bool padded; /* every fourth scalar means nothing */
    double atol;
    gt_sum sums[GT_FEW_VARIANTS]; /* for `by: sum` */
} gt_expected;

/* `rms` is the table's: see gt_table_rms. */
gt_expected gt_expected_make(const gt_workload *workload, const gt_buffer *buffer,
                             const gt_table *table, size_t item_bytes, double rms);

/* Over its scalars that were written, but for those of 1e30 and more. */
double gt_table_rms(const gt_table *table, gt_scalar scalar);

bool gt_is_poison(const uint8_t *bytes, size_t length);

/* How much of each item both the output and the table have. */
size_t gt_compared_bytes(const gt_expected *expected);

/* `offset` is the scalar's, in bytes within its item. */
bool gt_scalars_agree(const gt_expected *expected, size_t offset, const uint8_t *got,
                      const uint8_t *wanted);

/* Each fails with GT_ERROR_WRONG, and says where and by how much. `output` is a whole request's. */
bool gt_compare_scalar(const gt_expected *expected, uint64_t variant, const uint8_t *output,
                       uint64_t place, size_t offset, gt_error *error);
bool gt_compare_sum(const gt_expected *expected, uint64_t variant, const uint8_t *output,
                    gt_error *error);
/* Element by element, or by sum if the buffer says so. */
bool gt_compare_output(const gt_expected *expected, uint64_t variant, const uint8_t *output,
                       gt_error *error);

/* The `atol` at which the output would pass; infinite if none would. */
double gt_atol_needed(const gt_expected *expected, uint64_t variant, const uint8_t *output);

/* A round figure with room to spare. */
double gt_atol_suggested(double needed);

#endif
