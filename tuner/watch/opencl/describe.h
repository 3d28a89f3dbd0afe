/* Hooks for the rows of calls.def. */
#ifndef GT_WATCH_OPENCL_DESCRIBE_H
#define GT_WATCH_OPENCL_DESCRIBE_H

#include "watch/opencl/arguments.h"

void gt_cl_conclude_extension(gt_api_call *call);
void gt_cl_describe_queue(gt_api_call *call);
void gt_cl_conclude_queue(gt_api_call *call);
void gt_cl_conclude_image(gt_api_call *call);
void gt_cl_conclude_program(gt_api_call *call);
void gt_cl_describe_build(gt_api_call *call);
void gt_cl_conclude_kernels(gt_api_call *call);
void gt_cl_describe_poll(gt_api_call *call);
void gt_cl_conclude_poll(gt_api_call *call);

#endif
