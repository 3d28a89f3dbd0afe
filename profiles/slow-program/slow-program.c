/* Denoises a stream of pictures with OpenCL, in the way that a first version often does.
 *
 *   cc -O2 -g slow-program.c -o slow-program -lOpenCL
 *   gputune watch -- ./slow-program [PICTURES] [mended]
 *
 * `mended` follows the advice, and prints the same sum. */
#ifndef CL_TARGET_OPENCL_VERSION
#define CL_TARGET_OPENCL_VERSION 120
#endif
#include <CL/cl.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum {
    WIDTH = 512,
    HEIGHT = 256,
    PIXELS = WIDTH * HEIGHT,
    BYTES = PIXELS * sizeof(float),
};

static const char *const source =
    "kernel void denoise(global const float *picture, global const float *dark, global float "
    "*out)\n"
    "{\n"
    "    const int width = get_global_size(0), x = get_global_id(0);\n"
    "    const int row = get_global_id(1) * width;\n"
    "    float sum = 0;\n"
    "    for (int dx = -1; dx <= 1; dx++) {\n"
    "        const int i = row + clamp(x + dx, 0, width - 1);\n"
    "        sum += picture[i] - dark[i];\n"
    "    }\n"
    "    out[row + x] = sum / 3;\n"
    "}\n";

typedef struct denoiser {
    cl_device_id device;
    cl_context context;
    cl_command_queue queue;
    cl_kernel kernel;
    cl_mem buffers[3]; /* the picture, the sensor's dark frame and the result */
} denoiser;

static float picture[PIXELS], dark[PIXELS], result[PIXELS];

static void check(cl_int status, const char *action)
{
    if (status == CL_SUCCESS)
        return;
    fprintf(stderr, "slow-program: can't %s: OpenCL error %d\n", action, status);
    exit(EXIT_FAILURE);
}

/* The first GPU, or else whatever there is. */
static denoiser open_device(void)
{
    static const cl_device_type types[] = {CL_DEVICE_TYPE_GPU, CL_DEVICE_TYPE_ALL};
    denoiser self = {0};
    cl_platform_id platforms[8];
    cl_uint count = 0;
    cl_int status = clGetPlatformIDs(8, platforms, &count);
    check(status, "find a platform");
    status = CL_DEVICE_NOT_FOUND;
    for (size_t type = 0; type < 2; type++) {
        for (size_t i = 0; i < count && i < 8 && status != CL_SUCCESS; i++)
            status = clGetDeviceIDs(platforms[i], types[type], 1, &self.device, NULL);
    }
    check(status, "find a device");
    self.context = clCreateContext(NULL, 1, &self.device, NULL, NULL, &status);
    check(status, "make a context");
    self.queue = clCreateCommandQueue(self.context, self.device, 0, &status);
    check(status, "make a queue");
    return self;
}

static void prepare(denoiser *self)
{
    cl_int status = CL_SUCCESS;
    cl_program program =
        clCreateProgramWithSource(self->context, 1, (const char **)&source, NULL, NULL);
    check(clBuildProgram(program, 1, &self->device, "", NULL, NULL), "build");
    self->kernel = clCreateKernel(program, "denoise", &status);
    check(status, "make the kernel");
    clReleaseProgram(program);
    for (cl_uint i = 0; i < 3; i++) {
        self->buffers[i] = clCreateBuffer(self->context, CL_MEM_READ_WRITE, BYTES, NULL, &status);
        check(status, "allocate");
        clSetKernelArg(self->kernel, i, sizeof(cl_mem), &self->buffers[i]);
    }
    status =
        clEnqueueWriteBuffer(self->queue, self->buffers[1], CL_TRUE, 0, BYTES, dark, 0, NULL, NULL);
    check(status, "upload the dark frame");
}

static void clean_up(const denoiser *self)
{
    for (size_t i = 0; i < 3; i++)
        clReleaseMemObject(self->buffers[i]);
    clReleaseKernel(self->kernel);
}

static void denoise(const denoiser *self, bool waits_early)
{
    cl_command_queue queue = self->queue;
    const size_t size[] = {WIDTH, HEIGHT};
    check(clEnqueueWriteBuffer(queue, self->buffers[0], CL_TRUE, 0, BYTES, picture, 0, NULL, NULL),
          "upload");
    check(clEnqueueNDRangeKernel(queue, self->kernel, 2, NULL, size, NULL, 0, NULL, NULL),
          "launch");
    if (waits_early)
        clFinish(queue);
    check(clEnqueueReadBuffer(queue, self->buffers[2], CL_TRUE, 0, BYTES, result, 0, NULL, NULL),
          "download");
}

static double now_s(void)
{
    struct timespec now;
    timespec_get(&now, TIME_UTC);
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

int main(int argc, char **argv)
{
    const bool mended = strcmp(argv[argc - 1], "mended") == 0;
    const long pictures = argc - mended > 1 ? strtol(argv[1], NULL, 10) : 100;
    for (size_t i = 0; i < PIXELS; i++) {
        dark[i] = (float)(i % 5);
        picture[i] = (float)(i % 251);
    }
    denoiser self = open_device();
    double sum = 0, start_s = now_s();
    /* The first picture isn't timed, since the driver compiles for it. */
    for (long n = 0; n <= pictures; n++) {
        picture[n * WIDTH % PIXELS] += 30;
        if (n == 0 || !mended)
            prepare(&self);
        denoise(&self, !mended);
        if (n == pictures || !mended)
            clean_up(&self);
        sum += result[n * WIDTH % PIXELS];
        start_s = n == 0 ? now_s() : start_s;
    }
    printf("%.1f pictures/s, sum %.1f\n", (double)pictures / (now_s() - start_s), sum);
    clReleaseCommandQueue(self.queue);
    clReleaseContext(self.context);
    return EXIT_SUCCESS;
}
