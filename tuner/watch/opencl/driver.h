#ifndef GT_WATCH_OPENCL_DRIVER_H
#define GT_WATCH_OPENCL_DRIVER_H

#include "watch/driver.h"

extern const gt_driver gt_opencl_driver;

#endif
