/* Compiled device code, and what it tells of its kernels. None of this needs a driver. */
#ifndef GT_ENGINES_CUDA_CODE_H
#define GT_ENGINES_CUDA_CODE_H

#include "engines/pipeline/device.h"

typedef struct gt_cuda_entry {
    const char *symbol; /* as the driver knows it */
    const char *name;   /* as C++ spells it: "ns::scale<float>" */
    gt_signature signature;
} gt_cuda_entry;

typedef struct gt_cuda_code {
    const char *path;  /* for messages */
    const char *image; /* a cubin, or PTX text */
    size_t image_bytes;
    gt_cuda_entry *entries;
    size_t entry_count;
} gt_cuda_code;

/* Adds the kernels of PTX text, with what their `.param`s say. */
void gt_ptx_read(gt_arena *arena, const char *ptx, gt_cuda_code *code);

/* Adds the kernels of a cubin, with no signatures. False if it is no cubin, or is cut short. */
bool gt_cubin_read(gt_arena *arena, gt_bytes cubin, gt_cuda_code *code);

/* For a later process: see pipeline/serial.h. */
void gt_cuda_code_put(gt_text *serial, const gt_cuda_code *code);
gt_cuda_code gt_cuda_code_take(gt_arena *arena, gt_bytes *serial);

/* A parameter of which only the size is known. */
gt_parameter gt_cuda_parameter_of_size(size_t bytes);

/* The C++ text of a mangled symbol. NULL for any other, and where libstdc++ isn't installed. */
const char *gt_cuda_demangle(gt_arena *arena, const char *symbol);

/* Refines a signature from C++ text whose last brackets hold the parameters' types. */
void gt_cuda_read_types(gt_arena *arena, const char *declaration, gt_signature *signature);

/* Gives an entry the name and the types that its symbol holds, if that is mangled. */
void gt_cuda_read_symbol(gt_arena *arena, gt_cuda_entry *entry);

#endif
