/* OpenCL's status codes, by name and by what they mean for a trial. */
#include "engines/opencl/internal.h"

typedef struct status_row {
    cl_int status;
    const char *name;
    const char *declined; /* why, if it only says that the device can't have this setting */
} status_row;

#define ROW(status, declined)                                                                      \
    {                                                                                              \
        status, #status, declined                                                                  \
    }

static const status_row rows[] = {
    ROW(CL_DEVICE_NOT_FOUND, NULL),
    ROW(CL_DEVICE_NOT_AVAILABLE, NULL),
    ROW(CL_COMPILER_NOT_AVAILABLE, NULL),
    ROW(CL_MEM_OBJECT_ALLOCATION_FAILURE, "the device is out of memory"),
    ROW(CL_OUT_OF_RESOURCES, NULL),
    ROW(CL_OUT_OF_HOST_MEMORY, NULL),
    ROW(CL_PROFILING_INFO_NOT_AVAILABLE, NULL),
    ROW(CL_MEM_COPY_OVERLAP, NULL),
    ROW(CL_IMAGE_FORMAT_NOT_SUPPORTED, "the device lacks this image format"),
    ROW(CL_BUILD_PROGRAM_FAILURE, NULL),
    ROW(CL_MAP_FAILURE, NULL),
    ROW(CL_MISALIGNED_SUB_BUFFER_OFFSET, NULL),
    ROW(CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST, NULL),
    ROW(CL_INVALID_VALUE, NULL),
    ROW(CL_INVALID_DEVICE, NULL),
    ROW(CL_INVALID_CONTEXT, NULL),
    ROW(CL_INVALID_COMMAND_QUEUE, NULL),
    ROW(CL_INVALID_MEM_OBJECT, NULL),
    ROW(CL_INVALID_IMAGE_FORMAT_DESCRIPTOR, "the device lacks this image format"),
    ROW(CL_INVALID_IMAGE_SIZE, "the image is too large for the device"),
    ROW(CL_INVALID_SAMPLER, NULL),
    ROW(CL_INVALID_BINARY, NULL),
    ROW(CL_INVALID_BUILD_OPTIONS, NULL),
    ROW(CL_INVALID_PROGRAM_EXECUTABLE, NULL),
    ROW(CL_INVALID_KERNEL_NAME, NULL),
    ROW(CL_INVALID_ARG_INDEX, NULL),
    ROW(CL_INVALID_ARG_VALUE, NULL),
    ROW(CL_INVALID_ARG_SIZE, NULL),
    ROW(CL_INVALID_KERNEL_ARGS, NULL),
    ROW(CL_INVALID_WORK_GROUP_SIZE, "the device or kernel doesn't take this work-group size"),
    ROW(CL_INVALID_WORK_ITEM_SIZE, "the work-group is too large in one dimension"),
    ROW(CL_INVALID_GLOBAL_OFFSET, "the offset is too large for the device"),
    ROW(CL_INVALID_EVENT, NULL),
    ROW(CL_INVALID_OPERATION, NULL),
    ROW(CL_INVALID_BUFFER_SIZE, "the buffer is too large for the device"),
    ROW(CL_INVALID_GLOBAL_WORK_SIZE, "the global size is too large for the device"),
};

void gt_cl_set_error(cl_int status, const char *call, gt_error *error)
{
    gt_error_set(error, GT_ERROR_FAILED, "%s gave error %d", call, status);
    for (size_t i = 0; i < GT_COUNT(rows); i++) {
        if (rows[i].status == status && rows[i].declined != NULL)
            gt_error_set(error, GT_ERROR_UNSUPPORTED, "%s (%s)", rows[i].declined, rows[i].name);
        else if (rows[i].status == status)
            gt_error_set(error, GT_ERROR_FAILED, "%s gave %s", call, rows[i].name);
    }
}
