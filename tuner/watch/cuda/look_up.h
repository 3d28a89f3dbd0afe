/* The two ways in which a program asks for a function of the driver: dlsym and cuGetProcAddress. */
#ifndef GT_WATCH_CUDA_LOOK_UP_H
#define GT_WATCH_CUDA_LOOK_UP_H

/* What dlsym is to answer, having found `real`. */
void *gt_cuda_substitute(const char *symbol, void *real);

#endif
