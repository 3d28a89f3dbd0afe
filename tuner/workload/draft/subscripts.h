/* Follows a kernel's arithmetic once, from top to bottom, to find how far its subscripts reach. */
#ifndef GT_WORKLOAD_DRAFT_SUBSCRIPTS_H
#define GT_WORKLOAD_DRAFT_SUBSCRIPTS_H

#include "workload/draft/polynomial.h"
#include "workload/draft/token.h"

/* What an expression may come to. A pointer is a range of subscripts. */
typedef struct gt_range {
    gt_polynomial least;
    gt_polynomial most;
    bool loose;    /* it rests on data, or on something that wasn't followed */
    size_t buffer; /* the parameter that it points into, from 1; or 0 */
    size_t lanes;  /* of the vector that such a pointer was cast to; or 0 */
} gt_range;

typedef struct gt_named_range {
    const char *name;
    const char *member; /* or "" */
    gt_range range;
    gt_tokens declaration; /* of an array: from its first bracket on */
} gt_named_range;

typedef enum gt_sighting_kind {
    GT_SEEN_SUBSCRIPT,  /* `subject` is a place in a buffer that is read or written */
    GT_SEEN_ELEMENT,    /* it is a subscript of an array whose length is `bound` */
    GT_SEEN_COMPARISON, /* it is compared with `bound` */
    GT_SEEN_LOOP,       /* it is the first value of a loop that ends at `bound` */
} gt_sighting_kind;

typedef void gt_on_sighting(void *context, gt_sighting_kind kind, const gt_range *subject,
                            const gt_polynomial *bound);

/* The call get_global_id(1) has the value that is given for "get_global_id" and member "y". */
void gt_subscripts_follow(gt_tokens body, const gt_named_range *given, size_t count,
                          gt_on_sighting *seen, void *context);

/* The value of arithmetic on whole numbers; 0 if it is anything else. */
size_t gt_constant_of(gt_tokens expression);

#endif
