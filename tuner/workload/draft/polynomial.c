#include "workload/draft/polynomial.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static const double largest_coefficient = 1e12;
static const double large_size = 256;

gt_polynomial gt_polynomial_number(double number)
{
    return (gt_polynomial){
        {{.coefficient = number}}, number != 0, !(fabs(number) < largest_coefficient)};
}

gt_polynomial gt_polynomial_size(int size)
{
    return (gt_polynomial){{{1, {(int16_t)size}, 1}}, 1, false};
}

static void add_product(gt_polynomial *sum, gt_product product)
{
    size_t at = 0;
    while (at < sum->count &&
           memcmp(sum->products[at].factors, product.factors, sizeof product.factors) != 0)
        at++;
    if (at < sum->count)
        product.coefficient += sum->products[at].coefficient;
    if (at == GT_MOST_PRODUCTS || !(fabs(product.coefficient) < largest_coefficient)) {
        sum->lost = true;
        return;
    }
    sum->count += at == sum->count;
    sum->products[at] = product;
    if (fabs(product.coefficient) < 1 / largest_coefficient)
        sum->products[at] = sum->products[--sum->count];
}

gt_polynomial gt_polynomial_add(const gt_polynomial *a, double scale, const gt_polynomial *b)
{
    gt_polynomial sum = *a;
    sum.lost |= b->lost;
    for (size_t i = 0; i < b->count; i++) {
        gt_product product = b->products[i];
        product.coefficient *= scale;
        add_product(&sum, product);
    }
    return sum;
}

gt_polynomial gt_polynomial_plus(const gt_polynomial *a, double number)
{
    const gt_polynomial b = gt_polynomial_number(number);
    return gt_polynomial_add(a, 1, &b);
}

static bool add_factor(gt_product *product, int16_t factor)
{
    int16_t *factors = product->factors;
    size_t at = 0;
    while (at < product->count && abs(factors[at]) < abs(factor))
        at++;
    if (at < product->count && factors[at] == -factor) {
        memmove(factors + at, factors + at + 1, (--product->count - at) * sizeof factor);
        factors[product->count] = 0;
        return true;
    }
    if (product->count == GT_MOST_FACTORS)
        return false;
    memmove(factors + at + 1, factors + at, (product->count++ - at) * sizeof factor);
    factors[at] = factor;
    return true;
}

gt_polynomial gt_polynomial_times(const gt_polynomial *a, const gt_polynomial *b)
{
    gt_polynomial sum = {.lost = a->lost || b->lost};
    for (size_t i = 0; i < a->count * b->count; i++) {
        gt_product product = a->products[i / b->count];
        const gt_product *other = &b->products[i % b->count];
        product.coefficient *= other->coefficient;
        for (size_t k = 0; k < other->count; k++)
            sum.lost |= !add_factor(&product, other->factors[k]);
        add_product(&sum, product);
    }
    return sum;
}

gt_polynomial gt_polynomial_over(const gt_polynomial *a, const gt_polynomial *b)
{
    if (b->count != 1)
        return (gt_polynomial){.lost = true};
    gt_polynomial inverse = *b;
    gt_product *product = &inverse.products[0];
    product->coefficient = 1 / product->coefficient;
    for (size_t k = 0; k < product->count; k++)
        product->factors[k] = (int16_t)-product->factors[k];
    return gt_polynomial_times(a, &inverse);
}

bool gt_polynomial_is_number(const gt_polynomial *a, double *number)
{
    *number = a->count == 1 ? a->products[0].coefficient : 0;
    return !a->lost && (a->count == 0 || (a->count == 1 && a->products[0].count == 0));
}

bool gt_polynomial_exceeds(const gt_polynomial *a, const gt_polynomial *b)
{
    const gt_polynomial difference = gt_polynomial_add(a, -1, b);
    double sum = 0;
    for (size_t i = 0; i < difference.count; i++) {
        const gt_product *product = &difference.products[i];
        double value = product->coefficient;
        for (size_t k = 0; k < product->count; k++)
            value *= product->factors[k] > 0 ? large_size : 1 / large_size;
        sum += value;
    }
    return sum > 0;
}

int gt_product_power(const gt_product *product, int size)
{
    int power = 0;
    for (size_t k = 0; k < product->count; k++)
        power += (product->factors[k] == size) - (product->factors[k] == -size);
    return power;
}
