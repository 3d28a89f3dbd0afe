/* OpenCL's functions as the program gets them. */
#ifndef GT_WATCH_OPENCL_CALLS_H
#define GT_WATCH_OPENCL_CALLS_H

/* What dlsym is to answer, having found `real`. */
void *gt_opencl_substitute(const char *symbol, void *real);

#endif
