/* The stand-in's cuGetProcAddress, and the functions that only choose a default stream. */
#include <dlfcn.h>
#include <stdio.h>
#include <string.h>

#include "stand_in.h"

enum {
    PER_THREAD = 2,
    NEWEST = 13000,
};

#define SYNCHRONOUS(name, submit, to_type, from_type, stream)                                      \
    gt_cu_status name(to_type to, from_type from, size_t bytes)                                    \
    {                                                                                              \
        const gt_cu_status status = submit(to, from, bytes, stream);                               \
        return status != GT_CU_SUCCESS ? status : cuStreamSynchronize(stream);                     \
    }
#define COPY(name, submit, to_type, from_type)                                                     \
    SYNCHRONOUS(name, submit, to_type, from_type, NULL)                                            \
    SYNCHRONOUS(name##_ptds, submit, to_type, from_type, THREAD_STREAM)                            \
    gt_cu_status submit##_ptsz(to_type to, from_type from, size_t bytes, gt_cu_stream *stream)     \
    {                                                                                              \
        return submit(to, from, bytes, stream != NULL ? stream : THREAD_STREAM);                   \
    }
COPY(cuMemcpyHtoD_v2, cuMemcpyHtoDAsync_v2, gt_cu_address, const void *)
COPY(cuMemcpyDtoH_v2, cuMemcpyDtoHAsync_v2, void *, gt_cu_address)
COPY(cuMemcpy, cuMemcpyAsync, gt_cu_address, gt_cu_address)

gt_cu_status cuStreamSynchronize_ptsz(gt_cu_stream *stream)
{
    return cuStreamSynchronize(stream != NULL ? stream : THREAD_STREAM);
}

gt_cu_status cuEventRecord_ptsz(gt_cu_event *event, gt_cu_stream *stream)
{
    return cuEventRecord(event, stream != NULL ? stream : THREAD_STREAM);
}

gt_cu_status cuLaunchKernel_ptsz(gt_cu_function *function, unsigned grid_x, unsigned grid_y,
                                 unsigned grid_z, unsigned block_x, unsigned block_y,
                                 unsigned block_z, unsigned shared_bytes, gt_cu_stream *stream,
                                 void **arguments, void **extra)
{
    return cuLaunchKernel(function, grid_x, grid_y, grid_z, block_x, block_y, block_z, shared_bytes,
                          stream != NULL ? stream : THREAD_STREAM, arguments, extra);
}

/* What a later CUDA might make of cuCtxSynchronize: it writes to an argument that is new. */
static gt_cu_status synchronize_anew(int a, int b, int *sum)
{
    *sum = a + b;
    return GT_CU_SUCCESS;
}

/* Past any dlsym that is preloaded, as the real driver's table is. */
static void *own_symbol(const char *symbol)
{
    void *(*find)(void *, const char *) = dlvsym(RTLD_DEFAULT, "dlsym", "GLIBC_2.34");
    void *self = dlopen("libcuda.so.1", RTLD_LAZY | RTLD_NOLOAD);
    void *address = (find != NULL ? find : dlsym)(self, symbol);
    dlclose(self);
    return address;
}

gt_cu_status cuGetProcAddress_v2(const char *name, void **function, int version, uint64_t flags,
                                 unsigned *outcome)
{
    static const char *const suffixes[] = {"_v2_ptds", "_v2_ptsz", "_ptds", "_ptsz", "_v2", ""};
    *function = version > NEWEST && strcmp(name, "cuCtxSynchronize") == 0 ? synchronize_anew : NULL;
    for (size_t i = flags & PER_THREAD ? 0 : 4; i < 6 && *function == NULL; i++) {
        char symbol[64];
        snprintf(symbol, sizeof symbol, "%s%s", name, suffixes[i]);
        *function = own_symbol(symbol);
    }
    if (outcome != NULL)
        *outcome = *function == NULL;
    return *function != NULL ? GT_CU_SUCCESS : NOT_FOUND;
}
