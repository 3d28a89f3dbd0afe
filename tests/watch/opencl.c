#include "opencl.h"

#include <stdio.h>

cl_device_id device;
cl_context context;

static void open_device(void)
{
    cl_platform_id platform = NULL;
    CL(clGetPlatformIDs(1, &platform, NULL));
    CL(clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL));
    EXPECT((context = clCreateContext(NULL, 1, &device, NULL, NULL, NULL)) != NULL);
}

static void close_device(void)
{
    CL(clReleaseContext(context));
}

static void enter_thread(void)
{
}

static void *queue_new(int number)
{
    (void)number;
    return clCreateCommandQueue(context, device, 0, NULL);
}

static void queue_free(void *queue)
{
    CL(clReleaseCommandQueue(queue));
}

static void *memory_new(size_t bytes)
{
    return clCreateBuffer(context, CL_MEM_READ_WRITE, bytes, NULL, NULL);
}

static void memory_free(void *memory)
{
    CL(clReleaseMemObject(memory));
}

static void *pinned_new(void *queue, size_t bytes, void **handle)
{
    *handle = clCreateBuffer(context, CL_MEM_ALLOC_HOST_PTR, bytes, NULL, NULL);
    return clEnqueueMapBuffer(queue, *handle, CL_TRUE, CL_MAP_WRITE, 0, bytes, 0, NULL, NULL, NULL);
}

static void pinned_free(void *queue, void *host, void *handle)
{
    CL(clEnqueueUnmapMemObject(queue, handle, host, 0, NULL, NULL));
    memory_free(handle);
}

static void upload(void *queue, void *to, size_t offset, const void *from, size_t bytes,
                   bool blocks)
{
    CL(clEnqueueWriteBuffer(queue, to, blocks, offset, bytes, from, 0, NULL, NULL));
}

static void download(void *queue, void *to, void *from, size_t offset, size_t bytes, bool blocks)
{
    CL(clEnqueueReadBuffer(queue, from, blocks, offset, bytes, to, 0, NULL, NULL));
}

static void copy(void *queue, void *to, void *from, size_t bytes)
{
    CL(clEnqueueCopyBuffer(queue, from, to, 0, 0, bytes, 0, NULL, NULL));
}

cl_program program_from(const char *source)
{
    return clCreateProgramWithSource(context, 1, &source, NULL, NULL);
}

static void *kernel_new(int variant)
{
    char options[32];
    snprintf(options, sizeof options, "-DEXTRA=%d", variant);
    cl_program program =
        program_from("kernel void blend(global const float *from, global float *to, int rounds) {"
                     "  float x = from[get_global_id(0)];"
                     "  for (int i = 0; i < rounds + EXTRA; i++) x = x * 0.999f + 0.5f;"
                     "  to[get_global_id(0)] = x; }");
    CL(clBuildProgram(program, 0, NULL, options, NULL, NULL));
    cl_kernel kernel = clCreateKernel(program, "blend", NULL);
    CL(clReleaseProgram(program));
    return kernel;
}

static void kernel_free(void *kernel)
{
    CL(clReleaseKernel(kernel));
}

static void launch(void *queue, void *kernel, void *to, void *from, size_t floats, int32_t rounds)
{
    CL(clSetKernelArg(kernel, 0, sizeof from, &from));
    CL(clSetKernelArg(kernel, 1, sizeof to, &to));
    CL(clSetKernelArg(kernel, 2, sizeof rounds, &rounds));
    CL(clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &floats, &(size_t){64}, 0, NULL, NULL));
}

static void flush(void *queue)
{
    CL(clFlush(queue));
}

static void finish(void *queue)
{
    CL(clFinish(queue));
}

static void finish_by_event(void *queue, bool polls)
{
    cl_event event = NULL;
    CL(clEnqueueMarkerWithWaitList(queue, 0, NULL, &event));
    flush(queue);
    for (cl_int state = CL_QUEUED; polls && state != CL_COMPLETE;)
        CL(clGetEventInfo(event, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof state, &state, NULL));
    CL(clWaitForEvents(1, &event));
    CL(clReleaseEvent(event));
}

const test_api opencl_api = {open_device, close_device, enter_thread,   queue_new,   queue_free,
                             memory_new,  memory_free,  pinned_new,     pinned_free, upload,
                             download,    copy,         kernel_new,     kernel_free, launch,
                             flush,       finish,       finish_by_event};
