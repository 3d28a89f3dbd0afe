#include "opencl.h"

#include <err.h>
#include <stdio.h>
#include <stdlib.h>

enum {
    MOST_PLATFORMS = 16,
    MOST_TEXT_BYTES = 1 << 16
};

void plain_require(cl_int status, const char *what)
{
    if (status != CL_SUCCESS)
        errx(EXIT_FAILURE, "OpenCL error %d from %s", status, what);
}

static cl_device_id first_device(cl_device_type type)
{
    cl_platform_id platforms[MOST_PLATFORMS];
    cl_uint count = 0;
    MUST(clGetPlatformIDs(MOST_PLATFORMS, platforms, &count));
    for (cl_uint i = 0; i < count && i < MOST_PLATFORMS; i++) {
        cl_device_id device = NULL;
        if (clGetDeviceIDs(platforms[i], type, 1, &device, NULL) == CL_SUCCESS)
            return device;
    }
    errx(EXIT_FAILURE, "no OpenCL %s", type == CL_DEVICE_TYPE_CPU ? "CPU" : "GPU");
}

static cl_program build(const plain_cl *cl, const char *path, const char *options)
{
    char text[MOST_TEXT_BYTES];
    FILE *file = fopen(path, "r");
    if (file == NULL)
        err(EXIT_FAILURE, "%s", path);
    const size_t length = fread(text, 1, sizeof text, file);
    if (!feof(file) || fclose(file) != 0)
        errx(EXIT_FAILURE, "%s: could not read it whole", path);

    const char *source = text;
    cl_int status = CL_SUCCESS;
    cl_program program = clCreateProgramWithSource(cl->context, 1, &source, &length, &status);
    plain_require(status, "clCreateProgramWithSource");
    if (clBuildProgram(program, 1, &cl->device, options, NULL, NULL) != CL_SUCCESS) {
        MUST(clGetProgramBuildInfo(program, cl->device, CL_PROGRAM_BUILD_LOG, sizeof text, text,
                                   NULL));
        errx(EXIT_FAILURE, "%s does not build:\n%s", path, text);
    }
    return program;
}

plain_cl plain_open(cl_device_type type, const char *path, const char *options)
{
    plain_cl cl = {.device = first_device(type)};
    cl_int status = CL_SUCCESS;
    cl.context = clCreateContext(NULL, 1, &cl.device, NULL, NULL, &status);
    plain_require(status, "clCreateContext");
    cl.program = build(&cl, path, options);
    return cl;
}

void plain_close(const plain_cl *cl)
{
    MUST(clReleaseProgram(cl->program));
    MUST(clReleaseContext(cl->context));
}

cl_command_queue plain_queue(const plain_cl *cl)
{
    cl_int status = CL_SUCCESS;
    cl_command_queue queue = clCreateCommandQueue(cl->context, cl->device, 0, &status);
    plain_require(status, "clCreateCommandQueue");
    return queue;
}

cl_kernel plain_kernel(const plain_cl *cl, const char *name)
{
    cl_int status = CL_SUCCESS;
    cl_kernel kernel = clCreateKernel(cl->program, name, &status);
    plain_require(status, "clCreateKernel");
    return kernel;
}

cl_mem plain_buffer(const plain_cl *cl, cl_mem_flags flags, size_t bytes, void *host)
{
    cl_int status = CL_SUCCESS;
    cl_mem buffer = clCreateBuffer(cl->context, flags, bytes, host, &status);
    plain_require(status, "clCreateBuffer");
    return buffer;
}
