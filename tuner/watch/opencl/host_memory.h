/* Hooks for the rows of calls.def that name host memory: which bytes, and whether they are the
 * driver's own. OpenCL can't be asked that, so maps and shared virtual memory are followed. */
#ifndef GT_WATCH_OPENCL_HOST_MEMORY_H
#define GT_WATCH_OPENCL_HOST_MEMORY_H

#include "watch/opencl/arguments.h"

void gt_cl_describe_host(gt_api_call *call);
void gt_cl_describe_rectangle(gt_api_call *call);
void gt_cl_describe_image_copy(gt_api_call *call);
void gt_cl_conclude_map(gt_api_call *call);
void gt_cl_describe_unmap(gt_api_call *call);
void gt_cl_conclude_svm(gt_api_call *call);
void gt_cl_describe_svm_free(gt_api_call *call);
void gt_cl_describe_svm_copy(gt_api_call *call);

#endif
