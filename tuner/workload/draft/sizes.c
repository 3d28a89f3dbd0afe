#include "workload/draft/sizes.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "model/knob.h"
#include "workload/draft/token.h"

/* Names that mean something else in a workload, beside those of the knobs. */
#define RESERVED "i true false null True False Null TRUE FALSE NULL"

enum {
    MOST_LENGTHS = 32,
    LOOP_PASSES = 32,
    SMALL_SIZE = 4,
};

/* Whether `a` is at least `b` whatever the sizes are. */
static bool covers(const gt_polynomial *a, const gt_polynomial *b)
{
    const gt_polynomial rest = gt_polynomial_add(a, -1, b);
    for (size_t i = 0; i < rest.count; i++) {
        if (rest.products[i].coefficient < 0)
            return false;
    }
    return !rest.lost;
}

/* What is subtracted is left out, which errs on the safe side. */
void gt_reach_add(gt_reach *reach, gt_arena *arena, const gt_polynomial *length)
{
    gt_polynomial added = {0};
    for (size_t i = 0; i < length->count; i++) {
        if (length->products[i].coefficient > 0)
            added.products[added.count++] = length->products[i];
    }
    size_t least = 0;
    for (size_t i = 0; i < reach->count; i++) {
        if (covers(&reach->items[i], &added))
            return;
        if (covers(&added, &reach->items[i])) {
            reach->items[i] = added;
            return;
        }
        least = gt_polynomial_exceeds(&reach->items[least], &reach->items[i]) ? i : least;
    }
    if (reach->count < MOST_LENGTHS)
        *GT_PUSH(arena, reach->items, reach->count) = added;
    else if (gt_polynomial_exceeds(&added, &reach->items[least]))
        reach->items[least] = added;
}

int gt_sizes_find(gt_sizes *sizes, const char *name)
{
    int size = GT_SIZE_FIRST_NAMED;
    while (size < GT_SIZE_FIRST_NAMED + sizes->named && strcmp(sizes->items[size].name, name) != 0)
        size++;
    if (size == GT_MOST_SIZES)
        return 0;
    if (size == GT_SIZE_FIRST_NAMED + sizes->named) {
        sizes->items[size] = (gt_size){.name = name, .multiple = 1};
        sizes->named++;
    }
    return size;
}

static bool is_taken(const gt_sizes *sizes, const char *name)
{
    for (size_t i = 0; i < sizes->taken_count; i++) {
        if (strcmp(sizes->taken[i], name) == 0)
            return true;
    }
    return gt_word_among(name, RESERVED) || gt_knob_find(name) != NULL;
}

const char *gt_sizes_claim_name(gt_sizes *sizes, const char *prefix, const char *wanted)
{
    const char *name = wanted;
    if (is_taken(sizes, name))
        name = gt_arena_format(sizes->arena, "%s_%s", prefix, wanted);
    if (is_taken(sizes, name))
        return gt_sizes_claim_name(
            sizes, prefix, gt_arena_format(sizes->arena, "%s_%zu", name, sizes->taken_count));
    *GT_PUSH(sizes->arena, sizes->taken, sizes->taken_count) = name;
    return name;
}

bool gt_size_is_large(const gt_size *size)
{
    return size->use == GT_USE_PITCH || size->use == GT_USE_THREADS;
}

size_t gt_size_value(const gt_sizes *sizes, int size)
{
    const gt_size *item = &sizes->items[size];
    if (gt_size_is_large(item))
        return (sizes->side + item->multiple - 1) / item->multiple * item->multiple;
    if (!item->ends_loop || item->use == GT_USE_MARGIN)
        return SMALL_SIZE;
    return sizes->side < LOOP_PASSES ? sizes->side : LOOP_PASSES;
}

static double value_of(const gt_sizes *sizes, const gt_polynomial *length)
{
    double sum = 0;
    for (size_t i = 0; i < length->count; i++) {
        const gt_product *product = &length->products[i];
        double value = product->coefficient;
        for (size_t k = 0; k < product->count; k++) {
            const double factor = (double)gt_size_value(sizes, abs(product->factors[k]));
            value *= product->factors[k] > 0 ? factor : 1 / factor;
        }
        sum += value;
    }
    return sum;
}

double gt_reach_value(const gt_sizes *sizes, const gt_reach *reach)
{
    double most = 0;
    for (size_t i = 0; i < reach->count; i++)
        most = fmax(most, value_of(sizes, &reach->items[i]));
    return most;
}

int gt_reach_batch_power(const gt_sizes *sizes, const gt_reach *reach)
{
    int most = 0;
    for (size_t i = 0; i < reach->count; i++) {
        for (size_t j = 0; j < reach->items[i].count; j++) {
            const gt_product *product = &reach->items[i].products[j];
            int power = 0;
            for (size_t k = 0; k < product->count; k++)
                power += product->factors[k] > 0 && sizes->items[product->factors[k]].batched;
            most = power > most ? power : most;
        }
    }
    return most;
}

static void add_factor(gt_text *product, const char *factor)
{
    gt_text_format(product, "%s%s", product->length > 0 ? " * " : "", factor);
}

static const char *product_text(gt_sizes *sizes, const gt_product *product, size_t scale)
{
    gt_arena *arena = sizes->arena;
    gt_text above = {.arena = arena};
    gt_text below = {.arena = arena};
    const double coefficient = product->coefficient * (double)scale;
    if (coefficient > 1)
        add_factor(&above, gt_arena_format(arena, "%.0f", ceil(coefficient)));
    if (coefficient <= 0.5 && product->count > 0)
        add_factor(&below, gt_arena_format(arena, "%.0f", floor(1 / coefficient)));
    for (size_t k = 0; k < product->count; k++) {
        gt_size *size = &sizes->items[abs(product->factors[k])];
        if (size->constant == NULL)
            size->constant = gt_sizes_claim_name(sizes, "size", size->name);
        add_factor(product->factors[k] > 0 ? &above : &below, size->constant);
    }
    const char *whole = above.length > 0 ? gt_text_string(&above) : "1";
    return below.length > 0
               ? gt_arena_format(arena, "ceil_div(%s, %s)", whole, gt_text_string(&below))
               : whole;
}

/* Lengths that are less than the greatest at the guessed sizes are left out. */
const char *gt_reach_text(gt_sizes *sizes, const gt_reach *reach, size_t scale)
{
    const double most = gt_reach_value(sizes, reach);
    gt_text text = {.arena = sizes->arena};
    size_t written = 0;
    for (size_t i = 0; i < reach->count && most > 0; i++) {
        const gt_polynomial *length = &reach->items[i];
        if (value_of(sizes, length) < most)
            continue;
        gt_text_add(&text, written++ > 0 ? ", " : "");
        for (size_t j = 0; j < length->count; j++)
            gt_text_format(&text, "%s%s", j > 0 ? " + " : "",
                           product_text(sizes, &length->products[j], scale));
    }
    if (written == 0)
        return gt_arena_format(sizes->arena, "%zu", scale);
    const char *whole =
        gt_arena_format(sizes->arena, written > 1 ? "max(%s)" : "%s", gt_text_string(&text));
    return strchr(whole, ',') != NULL ? gt_arena_format(sizes->arena, "'%s'", whole) : whole;
}
