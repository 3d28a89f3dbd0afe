/* Sums of products of numbered sizes, such as rows * pitch + 1. */
#ifndef GT_WORKLOAD_DRAFT_POLYNOMIAL_H
#define GT_WORKLOAD_DRAFT_POLYNOMIAL_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum {
    GT_MOST_FACTORS = 6,
    GT_MOST_PRODUCTS = 16,
};

typedef struct gt_product {
    double coefficient;
    int16_t factors[GT_MOST_FACTORS]; /* sizes, from 1, in order; one that divides is negated */
    uint16_t count;
} gt_product;

/* {0} is zero. */
typedef struct gt_polynomial {
    gt_product products[GT_MOST_PRODUCTS];
    size_t count;
    bool lost; /* it grew too long or too large, and means nothing */
} gt_polynomial;

gt_polynomial gt_polynomial_number(double number);
gt_polynomial gt_polynomial_size(int size);

/* a + scale * b */
gt_polynomial gt_polynomial_add(const gt_polynomial *a, double scale, const gt_polynomial *b);
gt_polynomial gt_polynomial_plus(const gt_polynomial *a, double number);
gt_polynomial gt_polynomial_times(const gt_polynomial *a, const gt_polynomial *b);
/* Lost unless `b` is one product. */
gt_polynomial gt_polynomial_over(const gt_polynomial *a, const gt_polynomial *b);

bool gt_polynomial_is_number(const gt_polynomial *a, double *number);

/* Whether it is the greater one where all sizes are equal and large. */
bool gt_polynomial_exceeds(const gt_polynomial *a, const gt_polynomial *b);

/* How often a size is a factor, less how often it divides. */
int gt_product_power(const gt_product *product, int size);

#endif
