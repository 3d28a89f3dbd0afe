#ifndef GT_ENGINES_OPENCL_OPENCL_H
#define GT_ENGINES_OPENCL_OPENCL_H

#include "engines/pipeline/device.h"

extern const gt_device_ops gt_opencl_ops;

#endif
