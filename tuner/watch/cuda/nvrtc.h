/* NVRTC, where a CUDA program's compiling happens. Its calls are recorded and never changed. */
#ifndef GT_WATCH_CUDA_NVRTC_H
#define GT_WATCH_CUDA_NVRTC_H

/* What dlsym is to answer, having found `real`. */
void *gt_nvrtc_substitute(const char *symbol, void *real);

#endif
