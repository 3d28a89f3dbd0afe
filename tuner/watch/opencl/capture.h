#ifndef GT_WATCH_OPENCL_CAPTURE_H
#define GT_WATCH_OPENCL_CAPTURE_H

#include "watch/capture/entry.h"

extern const gt_capture_api gt_opencl_capture;

#endif
