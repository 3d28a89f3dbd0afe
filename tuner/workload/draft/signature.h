/* The kernels that a source file defines, and what they take. */
#ifndef GT_WORKLOAD_DRAFT_SIGNATURE_H
#define GT_WORKLOAD_DRAFT_SIGNATURE_H

#include "workload/draft/token.h"
#include "workload/type.h"

typedef enum gt_formal_kind {
    GT_FORMAL_VALUE,
    GT_FORMAL_POINTER,
    GT_FORMAL_IMAGE,
    GT_FORMAL_LOCAL,
    GT_FORMAL_SAMPLER,
} gt_formal_kind;

typedef struct gt_formals {
    struct gt_formal *items;
    size_t count;
} gt_formals;

/* A kernel's parameter, or a struct's field. */
typedef struct gt_formal {
    const char *name;
    gt_formal_kind kind;
    const char *spelling; /* of its type's last word */
    bool known;           /* it is, or points to, a `type` */
    bool renamed;         /* through a typedef */
    gt_type type;
    gt_formals fields; /* of a struct that the file defines */
    bool read_only;
    bool write_only;
    bool constant_memory;
} gt_formal;

typedef struct gt_signature {
    const char *name; /* as a step calls it: "blur", "ops::scale<float>" */
    const char *bare_name;
    bool is_template;
    gt_formals formals;
    gt_tokens group_size; /* the arguments of reqd_work_group_size, if any */
    gt_tokens body;
} gt_signature;

enum {
    GT_MOST_KERNELS = 2048
};

/* It stops at the first kernel past that. */
gt_signature *gt_signatures_find(gt_arena *arena, const char *source, bool cuda, size_t *count);

#endif
