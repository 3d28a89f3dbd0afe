#include "engines/cuda/driver.h"

#include "base/arena.h"
#include "engines/cuda/library.h"

static const gt_symbol symbols[] = {
    {"cuInit", offsetof(gt_cu_driver, init)},
    {"cuDriverGetVersion", offsetof(gt_cu_driver, version)},
    {"cuGetErrorName", offsetof(gt_cu_driver, error_name)},
    {"cuGetErrorString", offsetof(gt_cu_driver, error_text)},
    {"cuDeviceGetCount", offsetof(gt_cu_driver, device_count)},
    {"cuDeviceGet", offsetof(gt_cu_driver, device_get)},
    {"cuDeviceGetName", offsetof(gt_cu_driver, device_name)},
    {"cuDeviceGetUuid_v2", offsetof(gt_cu_driver, device_uuid)},
    {"cuDeviceTotalMem_v2", offsetof(gt_cu_driver, device_memory)},
    {"cuDeviceGetAttribute", offsetof(gt_cu_driver, device_attribute)},
    {"cuDevicePrimaryCtxRetain", offsetof(gt_cu_driver, context_retain)},
    {"cuDevicePrimaryCtxRelease_v2", offsetof(gt_cu_driver, context_release)},
    {"cuCtxSetCurrent", offsetof(gt_cu_driver, context_set)},
    {"cuModuleLoadDataEx", offsetof(gt_cu_driver, module_load)},
    {"cuModuleUnload", offsetof(gt_cu_driver, module_unload)},
    {"cuModuleGetFunction", offsetof(gt_cu_driver, function_get)},
    {"cuFuncGetAttribute", offsetof(gt_cu_driver, function_attribute)},
    {"cuFuncSetAttribute", offsetof(gt_cu_driver, function_set)},
    {"cuMemAlloc_v2", offsetof(gt_cu_driver, memory_alloc)},
    {"cuMemFree_v2", offsetof(gt_cu_driver, memory_free)},
    {"cuMemHostAlloc", offsetof(gt_cu_driver, host_alloc)},
    {"cuMemFreeHost", offsetof(gt_cu_driver, host_free)},
    {"cuMemHostGetDevicePointer_v2", offsetof(gt_cu_driver, host_address)},
    {"cuStreamCreate", offsetof(gt_cu_driver, stream_create)},
    {"cuStreamDestroy_v2", offsetof(gt_cu_driver, stream_destroy)},
    {"cuStreamSynchronize", offsetof(gt_cu_driver, stream_wait)},
    {"cuEventCreate", offsetof(gt_cu_driver, event_create)},
    {"cuEventDestroy_v2", offsetof(gt_cu_driver, event_destroy)},
    {"cuEventRecord", offsetof(gt_cu_driver, event_record)},
    {"cuEventQuery", offsetof(gt_cu_driver, event_query)},
    {"cuEventSynchronize", offsetof(gt_cu_driver, event_wait)},
    {"cuEventElapsedTime", offsetof(gt_cu_driver, event_elapsed)},
    {"cuMemcpyHtoDAsync_v2", offsetof(gt_cu_driver, upload)},
    {"cuMemcpyDtoHAsync_v2", offsetof(gt_cu_driver, download)},
    {"cuMemcpyAsync", offsetof(gt_cu_driver, copy)},
    {"cuMemsetD8Async", offsetof(gt_cu_driver, set8)},
    {"cuMemsetD16Async", offsetof(gt_cu_driver, set16)},
    {"cuMemsetD32Async", offsetof(gt_cu_driver, set32)},
    {"cuMemsetD2D32Async", offsetof(gt_cu_driver, set32_rows)},
    {"cuLaunchKernel", offsetof(gt_cu_driver, launch)},
};

static const gt_symbol newer_symbols[] = {
    {"cuFuncGetParamInfo", offsetof(gt_cu_driver, function_parameter)},
};

static const gt_symbol graph_symbols[] = {
    {"cuStreamBeginCapture_v2", offsetof(gt_cu_driver, capture_begin)},
    {"cuStreamEndCapture", offsetof(gt_cu_driver, capture_end)},
    {"cuGraphInstantiateWithFlags", offsetof(gt_cu_driver, graph_instantiate)},
    {"cuGraphLaunch", offsetof(gt_cu_driver, graph_launch)},
    {"cuGraphExecDestroy", offsetof(gt_cu_driver, graph_exec_destroy)},
    {"cuGraphDestroy", offsetof(gt_cu_driver, graph_destroy)},
};

bool gt_cu_open(gt_cu_driver *driver, gt_error *error)
{
    *driver = (gt_cu_driver){0};
    void *library = gt_library_open("libcuda.so.1");
    if (library == NULL)
        return GT_FAIL(
            error, GT_ERROR_MISSING,
            "CUDA is not installed: libcuda.so.1 can't be loaded. It comes with NVIDIA's "
            "driver (Debian: libcuda1; a container needs --gpus)");
    const char *lacking = gt_library_bind(library, symbols, GT_COUNT(symbols), driver);
    if (lacking != NULL)
        return GT_FAIL(error, GT_ERROR_MISSING,
                       "the CUDA driver lacks %s: install NVIDIA's driver 470 or later", lacking);
    (void)gt_library_bind(library, newer_symbols, GT_COUNT(newer_symbols), driver);
    driver->has_graphs =
        gt_library_bind(library, graph_symbols, GT_COUNT(graph_symbols), driver) == NULL;

    const gt_cu_status status = driver->init(0);
    if (gt_cu_check(driver, status, "starting the driver", error))
        return true;
    error->kind = GT_ERROR_MISSING;
    gt_error_append(error, ". See whether nvidia-smi lists a GPU%s",
                    status == GT_CU_NO_DEVICE ? ", and CUDA_VISIBLE_DEVICES hides it" : "");
    return false;
}

void gt_cu_error_set(const gt_cu_driver *driver, gt_cu_status status, const char *action,
                     gt_error *error)
{
    const gt_error_kind kind =
        status == GT_CU_OUT_OF_MEMORY ? GT_ERROR_UNSUPPORTED : GT_ERROR_FAILED;
    const char *name = NULL;
    const char *text = NULL;
    if (driver->error_name(status, &name) == GT_CU_SUCCESS &&
        driver->error_text(status, &text) == GT_CU_SUCCESS)
        gt_error_set(error, kind, "%s while %s: %s", name, action, text);
    else
        gt_error_set(error, kind, "CUDA error %d while %s", status, action);
}
