/* For a timeline every queue is made with profiling on. The program sees the one it asked for. */
#ifndef GT_WATCH_OPENCL_PROFILING_H
#define GT_WATCH_OPENCL_PROFILING_H

#include "watch/opencl/arguments.h"

/* Before and after a queue is made. */
void gt_cl_add_profiling(gt_api_call *call);
void gt_cl_note_profiling(const gt_api_call *call);

/* Answers a question whose true answer would give that away. */
void gt_cl_hide_profiling(gt_api_call *call);

#endif
