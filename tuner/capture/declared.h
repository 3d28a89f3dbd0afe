/* Drivers give a typedef or a struct only by its name. This asks the source what it means. */
#ifndef GT_CAPTURE_DECLARED_H
#define GT_CAPTURE_DECLARED_H

#include "model/value.h"
#include "workload/type.h"

typedef struct gt_declared_field {
    gt_type type;
    size_t length; /* of an array, else 1 */
    size_t offset;
} gt_declared_field;

/* A parameter's type, or the one that it points to. All 0 if that isn't known. */
typedef struct gt_declared {
    const gt_declared_field *fields;
    size_t count;
    bool is_struct;
    size_t bytes; /* 0 unless a workload would lay these fields out as they lie */
} gt_declared;

/* One for each of the kernel's `count` parameters; NULL if the file doesn't tell. It leaves files
 * of its own in `scratch`. */
gt_declared *gt_declared_find(gt_arena *arena, const char *path, const gt_values *options,
                              const char *kernel, size_t count, const char *scratch);

#endif
