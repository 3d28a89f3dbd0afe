/* The CUDA driver API's types, declared here so that no toolkit is needed. Every enum is unsigned.
 */
#ifndef GT_WATCH_CUDA_TYPES_H
#define GT_WATCH_CUDA_TYPES_H

#include <stddef.h>
#include <stdint.h>

/* A test has cuda.h declare them instead, and holds the table to it. */
#ifndef CUDA_VERSION
typedef unsigned CUresult;
typedef int CUdevice;
typedef unsigned long long CUdeviceptr;
typedef struct CUctx_st *CUcontext;
typedef struct CUstream_st *CUstream;
typedef struct CUevent_st *CUevent;
typedef struct CUmod_st *CUmodule;
typedef struct CUlib_st *CUlibrary;
typedef struct CUfunc_st *CUfunction;
typedef struct CUkern_st *CUkernel;
typedef struct CUarray_st *CUarray;
typedef struct CUmipmappedArray_st *CUmipmappedArray;
typedef struct CUgraph_st *CUgraph;
typedef struct CUgraphExec_st *CUgraphExec;
typedef struct CUgraphNode_st *CUgraphNode;
typedef struct CUlinkState_st *CUlinkState;
typedef struct CUmemPoolHandle_st *CUmemoryPool;
typedef struct CUextSemaphore_st *CUexternalSemaphore;
typedef struct CUipcMemHandle_st CUipcMemHandle;
typedef struct CUDA_ARRAY_DESCRIPTOR_st CUDA_ARRAY_DESCRIPTOR;
typedef struct CUDA_ARRAY3D_DESCRIPTOR_st CUDA_ARRAY3D_DESCRIPTOR;
typedef struct CUDA_GRAPH_INSTANTIATE_PARAMS_st CUDA_GRAPH_INSTANTIATE_PARAMS;
typedef struct CUDA_EXTERNAL_SEMAPHORE_WAIT_PARAMS_st CUDA_EXTERNAL_SEMAPHORE_WAIT_PARAMS;
typedef struct CUDA_MEMCPY3D_PEER_st CUDA_MEMCPY3D_PEER;
typedef struct CUmemAllocationProp_st CUmemAllocationProp;
typedef struct CUmemcpyAttributes_st CUmemcpyAttributes;
typedef struct CUexecAffinityParam_st CUexecAffinityParam;
typedef struct CUctxCreateParams_st CUctxCreateParams;
typedef struct CUgraphEdgeData_st CUgraphEdgeData;
typedef union CUstreamBatchMemOpParams_union CUstreamBatchMemOpParams;
typedef void (*CUhostFn)(void *data);
typedef void (*CUstreamCallback)(CUstream stream, CUresult status, void *data);

typedef struct CUlaunchConfig_st {
    unsigned grid[3], block[3], sharedMemBytes;
    CUstream hStream;
} CUlaunchConfig;

typedef struct CUDA_MEMCPY2D_st {
    size_t srcXInBytes, srcY;
    unsigned srcMemoryType;
    const void *srcHost;
    CUdeviceptr srcDevice;
    CUarray srcArray;
    size_t srcPitch;
    size_t dstXInBytes, dstY;
    unsigned dstMemoryType;
    void *dstHost;
    CUdeviceptr dstDevice;
    CUarray dstArray;
    size_t dstPitch;
    size_t WidthInBytes, Height;
} CUDA_MEMCPY2D;

typedef struct CUDA_MEMCPY3D_st {
    size_t srcXInBytes, srcY, srcZ, srcLOD;
    unsigned srcMemoryType;
    const void *srcHost;
    CUdeviceptr srcDevice;
    CUarray srcArray;
    void *reserved0;
    size_t srcPitch, srcHeight;
    size_t dstXInBytes, dstY, dstZ, dstLOD;
    unsigned dstMemoryType;
    void *dstHost;
    CUdeviceptr dstDevice;
    CUarray dstArray;
    void *reserved1;
    size_t dstPitch, dstHeight;
    size_t WidthInBytes, Height, Depth;
} CUDA_MEMCPY3D;
#endif

enum {
    GT_CU_ERROR_INVALID_VALUE = 1,
    GT_CU_ERROR_OUT_OF_MEMORY = 2,
    GT_CU_ERROR_NOT_INITIALIZED = 3,
    GT_CU_ERROR_NOT_READY = 600,
    GT_CU_ERROR_CAPTURE_INVALIDATED = 901,
    GT_CU_ERROR_CAPTURE_UNJOINED = 904,

    GT_CU_LEGACY_STREAM = 1,
    GT_CU_THREAD_STREAM = 2,
    GT_CU_LOOK_UP_PER_THREAD = 2,
    GT_CU_NON_BLOCKING_STREAM = 1,
    GT_CU_SLEEPY_EVENT = 1,
    GT_CU_UNTIMED_EVENT = 2,
    GT_CU_PORTABLE = 1,
    GT_CU_WRITE_COMBINED_OR_IO = 4,
    GT_CU_ATTRIBUTE_INTEGRATED = 18,

    GT_CU_POINTER_TYPE = 2,
    GT_CU_POINTER_IS_MANAGED = 8,
    GT_CU_POINTER_RANGE_START = 11,
    GT_CU_POINTER_RANGE_BYTES = 12,
    GT_CU_MEMORY_UNKNOWN = 0,
    GT_CU_MEMORY_HOST = 1,
    GT_CU_MEMORY_DEVICE = 2,
    GT_CU_MEMORY_ARRAY = 3,
    GT_CU_MEMORY_UNIFIED = 4,
};

/* In the `options` of host memory, beside its flags. */
#define GT_CU_ON_HOST (UINT64_C(1) << 32)

static inline void *gt_cu_pointer(uint64_t address)
{
    return (void *)(uintptr_t)address; /* NOLINT(performance-no-int-to-ptr) */
}

#endif
