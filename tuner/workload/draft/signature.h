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
    gt_formals fields; /* of a struct: its numbers, with those of the structs in it */
    size_t bytes;      /* of one value; 0 if that is unknown */
    size_t alignment;
    size_t length;        /* of an array, else 1 */
    size_t offset;        /* of a field */
    const char *obstacle; /* why a workload can't pass it, to follow its name; or NULL */
    bool read_only;
    bool write_only;
    bool constant_memory;
    bool has_depth; /* a 3D image */
} gt_formal;

typedef struct gt_signature {
    const char *name; /* as a step calls it: "blur", "ops::scale<float>" */
    const char *bare_name;
    bool is_template;
    gt_formals formals;
    size_t group[3]; /* as reqd_work_group_size gives it, or 0 */
    gt_tokens body;
} gt_signature;

enum {
    GT_MOST_KERNELS = 2048
};

/* `source` has been preprocessed. It stops at the first kernel past the limit. */
gt_signature *gt_signatures_find(gt_arena *arena, const char *source, bool cuda, size_t *count);

#endif
