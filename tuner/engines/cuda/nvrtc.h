/* The part of NVRTC that is used, and where to find it. */
#ifndef GT_ENGINES_CUDA_NVRTC_H
#define GT_ENGINES_CUDA_NVRTC_H

#include "base/arena.h"

typedef struct gt_nvrtc_program gt_nvrtc_program;

/* Each call returns 0 for success. */
typedef struct gt_nvrtc {
    const char *(*error_text)(int status);
    int (*architecture_count)(int *count);
    int (*architectures)(int *architectures);
    int (*create)(gt_nvrtc_program **program, const char *source, const char *name,
                  int header_count, const char *const *headers, const char *const *header_names);
    int (*destroy)(gt_nvrtc_program **program);
    int (*add_name)(gt_nvrtc_program *program, const char *expression);
    int (*compile)(gt_nvrtc_program *program, int option_count, const char *const *options);
    int (*lowered_name)(gt_nvrtc_program *program, const char *expression, const char **symbol);
    int (*log_bytes)(gt_nvrtc_program *program, size_t *bytes);
    int (*log)(gt_nvrtc_program *program, char *log);
    int (*ptx_bytes)(gt_nvrtc_program *program, size_t *bytes);
    int (*ptx)(gt_nvrtc_program *program, char *ptx);
    int (*cubin_bytes)(gt_nvrtc_program *program, size_t *bytes);
    int (*cubin)(gt_nvrtc_program *program, char *cubin);

    const char *include_folder; /* the toolkit's, or NULL */
} gt_nvrtc;

/* The newest that a driver of that CUDA version runs, and that compiles for the architecture: 70
 * for sm_70. GT_ERROR_MISSING if there is none. */
bool gt_nvrtc_open(gt_arena *arena, int driver_major, int architecture, gt_nvrtc *nvrtc,
                   gt_error *error);

/* The latest that it compiles for and that is not past `architecture`; 0 if all are. */
int gt_nvrtc_nearest_architecture(gt_arena *arena, const gt_nvrtc *nvrtc, int architecture);

#endif
