/* What can be told of a module's image: PTX, a cubin or a fat binary. */
#ifndef GT_WATCH_CUDA_IMAGE_H
#define GT_WATCH_CUDA_IMAGE_H

#include "watch/process.h"

/* Of a fat binary only the start is counted, which the driver is sure to have read. */
size_t gt_cuda_image_bytes(const void *image);

bool gt_cuda_image_may_have_variables(const void *image);

#endif
