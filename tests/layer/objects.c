/* Contexts, queues, images, programs and kernels. */
#include "layer.h"

#include <stdlib.h>
#include <string.h>
#include <time.h>

static cl_context CreateContext(const cl_context_properties *properties, cl_uint count,
                                const cl_device_id *devices,
                                void (*notify)(const char *, const void *, size_t, void *),
                                void *data, cl_int *status)
{
    ENTER_CREATE(status, NO_DETAILS);
    if (layer_is_taken()) {
        layer_log("taken", NO_DETAILS);
        *status = CL_INVALID_DEVICE;
        return NULL;
    }
    return layer_next->clCreateContext(properties, count, devices, notify, data, status);
}

static cl_int ReleaseContext(cl_context context)
{
    layer_break(FAULT_CRASH_CLOSE, FAULT_HANG_CLOSE, 1);
    return layer_next->clReleaseContext(context);
}

static cl_command_queue CreateCommandQueue(cl_context context, cl_device_id device,
                                           cl_command_queue_properties properties, cl_int *status)
{
    ENTER_CREATE(status, "\"properties\":%lu", properties);
    return layer_next->clCreateCommandQueue(context, device, properties, status);
}

static cl_mem CreateSubBuffer(cl_mem whole, cl_mem_flags flags, cl_buffer_create_type type,
                              const void *region, cl_int *status)
{
    ENTER_CREATE(status, "\"flags\":%lu", flags);
    return layer_next->clCreateSubBuffer(whole, flags, type, region, status);
}

static cl_mem CreateImage(cl_context context, cl_mem_flags flags, const cl_image_format *format,
                          const cl_image_desc *shape, void *host, cl_int *status)
{
    ENTER_CREATE(status, "\"flags\":%lu", flags);
    return layer_next->clCreateImage(context, flags, format, shape, host, status);
}

static cl_program CreateProgramWithSource(cl_context context, cl_uint count, const char **texts,
                                          const size_t *lengths, cl_int *status)
{
    static const char define[] = "#define VARIANT ";
    ENTER_CREATE(status, NO_DETAILS);
    if (lengths == NULL && strncmp(texts[0], define, sizeof define - 1) == 0)
        layer_break(FAULT_CRASH_BUILD, FAULT_HANG_BUILD,
                    strtoul(texts[0] + sizeof define - 1, NULL, 10));
    return layer_next->clCreateProgramWithSource(context, count, texts, lengths, status);
}

static cl_int BuildProgram(cl_program program, cl_uint count, const cl_device_id *devices,
                           const char *options, void (*notify)(cl_program, void *), void *data)
{
    size_t source_bytes = 0;
    layer_next->clGetProgramInfo(program, CL_PROGRAM_SOURCE, 0, NULL, &source_bytes);
    const long delay_ms = source_bytes > 1 ? (long)layer_planted(FAULT_SLOW_BUILD_MS) : 0;
    ENTER("\"delay_ms\":%ld,\"program\":\"%p\",\"device\":\"%p\"", delay_ms, (void *)program,
          count > 0 ? (void *)devices[0] : NULL);
    nanosleep(&(struct timespec){delay_ms / 1000, delay_ms % 1000 * 1000000}, NULL);
    return layer_next->clBuildProgram(program, count, devices, options, notify, data);
}

static cl_kernel CreateKernel(cl_program program, const char *name, cl_int *status)
{
    ENTER_CREATE(status, NO_DETAILS);
    return layer_next->clCreateKernel(program, name, status);
}

static cl_int GetKernelArgInfo(cl_kernel kernel, cl_uint index, cl_kernel_arg_info name,
                               size_t room, void *value, size_t *needed)
{
    ENTER("\"index\":%u", index);
    return layer_next->clGetKernelArgInfo(kernel, index, name, room, value, needed);
}

static cl_int SetKernelArg(cl_kernel kernel, cl_uint index, size_t bytes, const void *value)
{
    ENTER("\"index\":%u", index);
    return layer_next->clSetKernelArg(kernel, index, bytes, value);
}

void layer_install_objects(cl_icd_dispatch *table)
{
    table->clCreateContext = CreateContext;
    table->clReleaseContext = ReleaseContext;
    table->clCreateCommandQueue = CreateCommandQueue;
    table->clCreateSubBuffer = CreateSubBuffer;
    table->clCreateImage = CreateImage;
    table->clCreateProgramWithSource = CreateProgramWithSource;
    table->clBuildProgram = BuildProgram;
    table->clCreateKernel = CreateKernel;
    table->clGetKernelArgInfo = GetKernelArgInfo;
    table->clSetKernelArg = SetKernelArg;
}
