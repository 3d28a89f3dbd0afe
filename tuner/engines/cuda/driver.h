/* The part of CUDA's driver API that is used, declared here so that no toolkit is needed. */
#ifndef GT_ENGINES_CUDA_DRIVER_H
#define GT_ENGINES_CUDA_DRIVER_H

#include <stddef.h>
#include <stdint.h>

#include "base/error.h"

typedef int gt_cu_status;
typedef uint64_t gt_cu_address;
typedef struct gt_cu_context gt_cu_context;
typedef struct gt_cu_module gt_cu_module;
typedef struct gt_cu_function gt_cu_function;
typedef struct gt_cu_stream gt_cu_stream;
typedef struct gt_cu_event gt_cu_event;
typedef struct gt_cu_graph gt_cu_graph;
typedef struct gt_cu_graph_exec gt_cu_graph_exec;

enum {
    GT_CU_SUCCESS = 0,
    GT_CU_INVALID_VALUE = 1,
    GT_CU_OUT_OF_MEMORY = 2,
    GT_CU_NO_DEVICE = 100,
    GT_CU_INVALID_IMAGE = 200,
    GT_CU_NO_BINARY_FOR_GPU = 209,
    GT_CU_INVALID_PTX = 218,
    GT_CU_UNSUPPORTED_PTX_VERSION = 222,
    GT_CU_INVALID_SOURCE = 300,
    GT_CU_NOT_READY = 600,
    GT_CU_LAUNCH_OUT_OF_RESOURCES = 701,
    GT_CU_INVALID_CLUSTER_SIZE = 912,
};

typedef enum gt_cu_device_attribute {
    GT_CU_MULTIPROCESSORS = 16,
    GT_CU_INTEGRATED = 18,
    GT_CU_CAN_MAP_HOST_MEMORY = 19,
    GT_CU_PCI_BUS = 33,
    GT_CU_PCI_DEVICE = 34,
    GT_CU_PCI_DOMAIN = 50,
    GT_CU_CAPABILITY_MAJOR = 75,
    GT_CU_CAPABILITY_MINOR = 76,
    GT_CU_SHARED_BYTES_OPT_IN = 97,
} gt_cu_device_attribute;

typedef enum gt_cu_function_attribute {
    GT_CU_MOST_THREADS = 0,
    GT_CU_STATIC_SHARED_BYTES = 1,
    GT_CU_MOST_DYNAMIC_SHARED_BYTES = 8,
} gt_cu_function_attribute;

typedef enum gt_cu_jit_option {
    GT_CU_JIT_ERROR_LOG = 5,
    GT_CU_JIT_ERROR_LOG_BYTES = 6,
} gt_cu_jit_option;

enum {
    GT_CU_STREAM_NON_BLOCKING = 1,
    GT_CU_EVENT_BLOCKING_SYNC = 1,
    GT_CU_EVENT_DISABLE_TIMING = 2,
    GT_CU_HOST_ALLOC_DEVICE_MAP = 2,
    GT_CU_CAPTURE_RELAXED = 2,
    GT_CU_UUID_BYTES = 16,
};

typedef struct gt_cu_driver {
    gt_cu_status (*init)(unsigned flags);
    gt_cu_status (*version)(int *version);
    gt_cu_status (*error_name)(gt_cu_status status, const char **name);
    gt_cu_status (*error_text)(gt_cu_status status, const char **text);

    gt_cu_status (*device_count)(int *count);
    gt_cu_status (*device_get)(int *device, int ordinal);
    gt_cu_status (*device_name)(char *name, int bytes, int device);
    gt_cu_status (*device_uuid)(uint8_t *uuid, int device);
    gt_cu_status (*device_memory)(size_t *bytes, int device);
    gt_cu_status (*device_attribute)(int *value, gt_cu_device_attribute attribute, int device);
    gt_cu_status (*context_retain)(gt_cu_context **context, int device);
    gt_cu_status (*context_release)(int device);
    gt_cu_status (*context_set)(gt_cu_context *context);

    gt_cu_status (*module_load)(gt_cu_module **module, const void *image, unsigned option_count,
                                gt_cu_jit_option *options, void **values);
    gt_cu_status (*module_unload)(gt_cu_module *module);
    gt_cu_status (*function_get)(gt_cu_function **function, gt_cu_module *module, const char *name);
    gt_cu_status (*function_attribute)(int *value, gt_cu_function_attribute attribute,
                                       gt_cu_function *function);
    gt_cu_status (*function_set)(gt_cu_function *function, gt_cu_function_attribute attribute,
                                 int value);
    /* NULL before CUDA 12.4. */
    gt_cu_status (*function_parameter)(gt_cu_function *function, size_t index, size_t *offset,
                                       size_t *bytes);

    gt_cu_status (*memory_alloc)(gt_cu_address *address, size_t bytes);
    gt_cu_status (*memory_free)(gt_cu_address address);
    gt_cu_status (*host_alloc)(void **host, size_t bytes, unsigned flags);
    gt_cu_status (*host_free)(void *host);
    gt_cu_status (*host_address)(gt_cu_address *address, void *host, unsigned flags);

    gt_cu_status (*stream_create)(gt_cu_stream **stream, unsigned flags);
    gt_cu_status (*stream_destroy)(gt_cu_stream *stream);
    gt_cu_status (*stream_wait)(gt_cu_stream *stream);
    gt_cu_status (*event_create)(gt_cu_event **event, unsigned flags);
    gt_cu_status (*event_destroy)(gt_cu_event *event);
    gt_cu_status (*event_record)(gt_cu_event *event, gt_cu_stream *stream);
    gt_cu_status (*event_query)(gt_cu_event *event);
    gt_cu_status (*event_wait)(gt_cu_event *event);
    gt_cu_status (*event_elapsed)(float *ms, gt_cu_event *start, gt_cu_event *end);

    gt_cu_status (*upload)(gt_cu_address to, const void *from, size_t bytes, gt_cu_stream *stream);
    gt_cu_status (*download)(void *to, gt_cu_address from, size_t bytes, gt_cu_stream *stream);
    gt_cu_status (*copy)(gt_cu_address to, gt_cu_address from, size_t bytes, gt_cu_stream *stream);
    gt_cu_status (*set8)(gt_cu_address to, uint8_t value, size_t count, gt_cu_stream *stream);
    gt_cu_status (*set16)(gt_cu_address to, uint16_t value, size_t count, gt_cu_stream *stream);
    gt_cu_status (*set32)(gt_cu_address to, uint32_t value, size_t count, gt_cu_stream *stream);
    gt_cu_status (*set32_rows)(gt_cu_address to, size_t pitch_bytes, uint32_t value, size_t width,
                               size_t height, gt_cu_stream *stream);
    gt_cu_status (*launch)(gt_cu_function *function, unsigned grid_x, unsigned grid_y,
                           unsigned grid_z, unsigned block_x, unsigned block_y, unsigned block_z,
                           unsigned shared_bytes, gt_cu_stream *stream, void **arguments,
                           void **extra);

    gt_cu_status (*capture_begin)(gt_cu_stream *stream, unsigned mode);
    gt_cu_status (*capture_end)(gt_cu_stream *stream, gt_cu_graph **graph);
    gt_cu_status (*graph_instantiate)(gt_cu_graph_exec **launchable, gt_cu_graph *graph,
                                      unsigned long long flags);
    gt_cu_status (*graph_launch)(gt_cu_graph_exec *launchable, gt_cu_stream *stream);
    gt_cu_status (*graph_exec_destroy)(gt_cu_graph_exec *launchable);
    gt_cu_status (*graph_destroy)(gt_cu_graph *graph);
    bool has_graphs; /* else one of those is NULL */
} gt_cu_driver;

/* Loads and starts the driver. GT_ERROR_MISSING if there is none, or it has no device. */
bool gt_cu_open(gt_cu_driver *driver, gt_error *error);

/* Lack of memory is GT_ERROR_UNSUPPORTED. All else is GT_ERROR_FAILED, since any call may report
 * an earlier kernel's fault, after which the process can't use the device again. */
void gt_cu_error_set(const gt_cu_driver *driver, gt_cu_status status, const char *action,
                     gt_error *error);

static inline bool gt_cu_check(const gt_cu_driver *driver, gt_cu_status status, const char *action,
                               gt_error *error)
{
    if (status == GT_CU_SUCCESS)
        return true;
    gt_cu_error_set(driver, status, action, error);
    return false;
}

#endif
