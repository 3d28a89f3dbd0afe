/* The built-in functions through which a kernel reads and writes an image. No driver tells, and
 * none refuses one that doesn't suit the image's format: its values are just undefined. */
#ifndef GT_ENGINES_OPENCL_IMAGE_CALLS_H
#define GT_ENGINES_OPENCL_IMAGE_CALLS_H

#include "engines/opencl/tokens.h"

typedef struct gt_cl_misfit {
    const char *call; /* one that doesn't suit the image, or NULL */
    const char *suitable;
    bool also_suitable; /* the kernel has that call too, so it may choose between them as it runs */
} gt_cl_misfit;

/* Follows the kernel's parameter `index`, an image of `scalar`, through functions and macros. */
gt_cl_misfit gt_cl_find_misfit(const gt_cl_code *code, const char *kernel, size_t index,
                               gt_scalar scalar);

#endif
