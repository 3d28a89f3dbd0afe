/* CUDA for the request loop. The driver and NVRTC are opened at run time. */
#ifndef GT_ENGINES_CUDA_CUDA_H
#define GT_ENGINES_CUDA_CUDA_H

#include "engines/pipeline/device.h"

extern const gt_device_ops gt_cuda_ops;

#endif
