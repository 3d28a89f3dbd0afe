/* The integers that decide how large a draft's buffers and launches are. Kernels share them by
 * name, and each becomes a constant of the workload. */
#ifndef GT_WORKLOAD_DRAFT_SIZES_H
#define GT_WORKLOAD_DRAFT_SIZES_H

#include "base/text.h"
#include "workload/draft/polynomial.h"

/* A later one overrules an earlier. */
typedef enum gt_size_use {
    GT_USE_UNKNOWN,
    GT_USE_PITCH,  /* it lies between rows, so it is large */
    GT_USE_MARGIN, /* it is taken from a thread's bound, so it is small */
    GT_USE_THREADS,
} gt_size_use;

typedef struct gt_size {
    const char *name;
    const char *constant; /* its name in the workload, once it has been written there */
    gt_size_use use;
    bool ends_loop;
    bool batched; /* kernels are given it times `batch` */
    size_t multiple;
} gt_size;

/* The first few stand for a launch's sizes until it is known which parameters give them. */
enum {
    GT_SIZE_GLOBAL = 1,
    GT_SIZE_LOCAL = GT_SIZE_GLOBAL + 3,
    GT_SIZE_FIRST_NAMED = GT_SIZE_LOCAL + 3,
    GT_MOST_SIZES = 1024,
};

typedef struct gt_sizes {
    gt_arena *arena;
    gt_size items[GT_MOST_SIZES];
    int named;
    size_t side;        /* the value of the large ones */
    const char **taken; /* the workload's names */
    size_t taken_count;
} gt_sizes;

/* Those of a buffer's subscripts, plus one, that may be the greatest. */
typedef struct gt_reach {
    gt_polynomial *items;
    size_t count;
} gt_reach;

void gt_reach_add(gt_reach *reach, gt_arena *arena, const gt_polynomial *length);

/* The number of the size with that name, which is added if new. 0 if there are too many. */
int gt_sizes_find(gt_sizes *sizes, const char *name);

/* `wanted` if it is free in the workload, or else that after `prefix`. It is then taken. */
const char *gt_sizes_claim_name(gt_sizes *sizes, const char *prefix, const char *wanted);

bool gt_size_is_large(const gt_size *size);
size_t gt_size_value(const gt_sizes *sizes, int size);
double gt_reach_value(const gt_sizes *sizes, const gt_reach *reach);

/* The greatest number of batched factors in one product. */
int gt_reach_batch_power(const gt_sizes *sizes, const gt_reach *reach);

/* As a workload's expression in YAML, for one item, and times `scale`. It names the constants in
 * it. */
const char *gt_reach_text(gt_sizes *sizes, const gt_reach *reach, size_t scale);

#endif
