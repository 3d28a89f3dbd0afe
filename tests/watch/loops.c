/* Usage: loops NAME [NUMBER]. Programs to capture. */
#include <CL/cl.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "cuda.h"

enum {
    FLOATS = 256,
    BYTES = FLOATS * sizeof(float),
    ITERATIONS = 6,
    PASSES = 9,
};

static cl_context context;
static cl_command_queue queue;

static void open_opencl(void)
{
    cl_platform_id platform;
    cl_device_id device;
    EXPECT(clGetPlatformIDs(1, &platform, NULL) == 0);
    EXPECT(clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL) == 0);
    context = clCreateContext(NULL, 1, &device, NULL, NULL, NULL);
    queue = clCreateCommandQueue(context, device, 0, NULL);
}

static cl_kernel build(const char *source, const char *options, const char *name)
{
    cl_program program = clCreateProgramWithSource(context, 1, &source, NULL, NULL);
    EXPECT(clBuildProgram(program, 0, NULL, options, NULL, NULL) == 0);
    return clCreateKernel(program, name, NULL);
}

static cl_mem buffer(cl_mem_flags flags, size_t bytes)
{
    return clCreateBuffer(context, flags, bytes, NULL, NULL);
}

static cl_mem part_of(cl_mem whole, size_t offset, size_t bytes)
{
    return clCreateSubBuffer(whole, 0, CL_BUFFER_CREATE_TYPE_REGION,
                             &(cl_buffer_region){offset, bytes}, NULL);
}

static void launch(cl_kernel kernel, cl_mem to, cl_mem from, const size_t *local)
{
    EXPECT(clSetKernelArg(kernel, 0, sizeof(cl_mem), &to) == 0);
    EXPECT(clSetKernelArg(kernel, 1, sizeof(cl_mem), &from) == 0);
    EXPECT(clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &(size_t){FLOATS}, local, 0, NULL,
                                  NULL) == 0);
}

static void upload(cl_mem to, uint32_t seed)
{
    float *values = floats_new(FLOATS, seed);
    EXPECT(clEnqueueWriteBuffer(queue, to, CL_TRUE, 0, BYTES, values, 0, NULL, NULL) == 0);
    free(values);
}

static void download(cl_mem from)
{
    float values[FLOATS];
    EXPECT(clEnqueueReadBuffer(queue, from, CL_FALSE, 0, BYTES, values, 0, NULL, NULL) == 0);
    EXPECT(clFinish(queue) == 0);
}

/* The test writes include/scale.h. */
static cl_kernel build_step(const char *define)
{
    char folder[2048], options[8192];
    EXPECT(getcwd(folder, sizeof folder) != NULL);
    snprintf(options, sizeof options, "-I %s/include %s -DSCALE_H=<%s/include/scale.h>", folder,
             define, folder);
    return build("#include SCALE_H\n#include \"scale.h\"\n"
                 "kernel void step_on(global real *to, global const real *from, int pass)\n"
                 "{ size_t i = get_global_id(0); to[i] = from[i] * SCALE + SHIFT * pass; }",
                 options, "step_on");
}

static cl_kernel build_tint(void)
{
    cl_kernel kernel = build(
        "typedef struct { int skip; float gain; } knobs;\n"
        "kernel void tint(global float *sum, global const float *from, read_only image3d_t cube,\n"
        "                 sampler_t how, knobs with, local float *near) {\n"
        "  int i = get_global_id(0), own = get_local_id(0);\n"
        "  near[own] = from[i]; barrier(CLK_LOCAL_MEM_FENCE);\n"
        "  sum[i] += near[(own + with.skip) % 16] * with.gain + read_imagef(cube, how, (int4)(i % "
        "4, 1, i % 3, 0)).x; }",
        "", "tint");
    cl_uchar texels[4 * 2 * 3 * 4];
    for (size_t i = 0; i < sizeof texels; i++)
        texels[i] = (cl_uchar)(7 * i);
    cl_mem cube = clCreateImage(
        context, CL_MEM_COPY_HOST_PTR, &(cl_image_format){CL_BGRA, CL_UNORM_INT8},
        &(cl_image_desc){CL_MEM_OBJECT_IMAGE3D, 4, 2, .image_depth = 3}, texels, NULL);
    cl_sampler how = clCreateSampler(context, CL_FALSE, CL_ADDRESS_CLAMP, CL_FILTER_NEAREST, NULL);
    const struct {
        cl_int skip;
        cl_float gain;
    } with = {3, 0.1F};
    EXPECT(clSetKernelArg(kernel, 2, sizeof(cl_mem), &cube) == 0);
    EXPECT(clSetKernelArg(kernel, 3, sizeof(cl_sampler), &how) == 0);
    EXPECT(clSetKernelArg(kernel, 4, sizeof with, &with) == 0);
    EXPECT(clSetKernelArg(kernel, 5, 16 * sizeof(float), NULL) == 0);
    return kernel;
}

static void everything(int number)
{
    (void)number;
    open_opencl();
    cl_kernel step = build_step("-D SHIFT=1"), other = build_step("-DSHIFT=2"), tint = build_tint();
    cl_mem halves = buffer(0, BYTES + BYTES), sum = buffer(CL_MEM_HOST_NO_ACCESS, BYTES),
           out = buffer(0, BYTES);
    cl_mem sides[] = {part_of(halves, 0, BYTES), part_of(halves, BYTES, BYTES)};
    for (uint32_t i = 0; i < ITERATIONS; i++) {
        upload(sides[0], i);
        for (cl_int pass = 0; pass < PASSES; pass++) {
            clSetKernelArg(step, 2, sizeof pass, &pass);
            launch(step, sides[1 - pass % 2], sides[pass % 2], NULL);
        }
        clEnqueueFillBuffer(queue, sum, &(float){0.3F}, sizeof(float), 0, BYTES, 0, NULL, NULL);
        clEnqueueFillBuffer(queue, sum, (float[]){1, 2}, 2 * sizeof(float), 64, 128, 0, NULL, NULL);
        clEnqueueCopyBuffer(queue, sides[0], sum, 16, 512, 256, 0, NULL, NULL);
        launch(tint, sum, sides[1], &(size_t){16});
        clSetKernelArg(other, 2, sizeof(cl_int), &(cl_int){1});
        launch(other, out, sum, NULL);
        download(out);
    }
}

/* Its results are addresses, which no other process has. */
static void placed(int number)
{
    (void)number;
    open_opencl();
    cl_kernel kernel = build("kernel void locate(global ulong *to, global const float *from)\n"
                             "{ if (get_global_id(0) < 128) to[get_global_id(0)] = (ulong)from; }",
                             "", "locate");
    cl_mem in = buffer(0, BYTES), out = buffer(0, BYTES);
    upload(in, 1);
    launch(kernel, out, in, &(size_t){16});
    download(out);
}

static cl_mem image(cl_channel_order order)
{
    return clCreateImage(context, 0, &(cl_image_format){order, CL_UNORM_INT8},
                         &(cl_image_desc){CL_MEM_OBJECT_IMAGE2D, 16, .image_height = 8}, NULL,
                         NULL);
}

/* From the binary of a build, as libraries with a cache do. `linked` leaves no source to be seen.
 */
static cl_kernel rebuild(const char *source, const char *name, bool linked)
{
    cl_device_id device;
    size_t bytes = 0;
    cl_program program = clCreateProgramWithSource(context, 1, &source, NULL, NULL);
    clGetContextInfo(context, CL_CONTEXT_DEVICES, sizeof(cl_device_id), &device, NULL);
    if (linked) {
        EXPECT(clCompileProgram(program, 1, &device, "-D WIDE=0", 0, NULL, NULL, NULL, NULL) == 0);
        return clCreateKernel(clLinkProgram(context, 1, &device, "", 1, &program, NULL, NULL, NULL),
                              name, NULL);
    }
    EXPECT(clBuildProgram(program, 1, &device, "-D WIDE=0", NULL, NULL) == 0);
    clGetProgramInfo(program, CL_PROGRAM_BINARY_SIZES, sizeof bytes, &bytes, NULL);
    unsigned char *binary = malloc(bytes);
    clGetProgramInfo(program, CL_PROGRAM_BINARIES, sizeof binary, &binary, NULL);
    program = clCreateProgramWithBinary(context, 1, &device, &bytes,
                                        (const unsigned char **)&binary, NULL, NULL);
    free(binary);
    EXPECT(clBuildProgram(program, 1, &device, "", NULL, NULL) == 0);
    return clCreateKernel(program, name, NULL);
}

/* In the manner of a library: memory from a pool, types chosen by macros, and optional arguments.
 */
static void library(int linked)
{
    open_opencl();
    cl_kernel clip = rebuild(
        "#if WIDE\ntypedef double real;\n#else\ntypedef float real;\n#endif\n"
        "kernel void clip(global real *to, global const real *from, global const real *mask,\n"
        "                 real low, float high, ulong seed)\n"
        "{ size_t i = get_global_id(0); to[i] = clamp(from[i], low, high) + (mask ? 1 : seed >> "
        "60); }",
        "clip", linked);
    cl_mem in = buffer(0, BYTES + BYTES), out = buffer(0, BYTES + BYTES), unused = buffer(0, BYTES);
    clSetKernelArg(clip, 2, sizeof(cl_mem), NULL);
    clSetKernelArg(clip, 3, sizeof(float), &(float){0.25F});
    clSetKernelArg(clip, 4, sizeof(float), &(float){INFINITY});
    clSetKernelArg(clip, 5, sizeof(cl_ulong), &(cl_ulong){CL_ULONG_MAX - 1});
    for (uint32_t i = 0; i < ITERATIONS; i++) {
        upload(in, i);
        launch(clip, out, in, &(size_t){16});
        upload(unused, i);
        download(out);
    }
}

/* Every copy and fill of images and rectangles. */
static void regions(int number)
{
    static const size_t zero[3], whole[] = {16, 8, 1};
    (void)number;
    open_opencl();
    cl_kernel flip = build("kernel void flip(global int *to, global const int *from)\n"
                           "{ to[get_global_id(0)] = ~from[get_global_id(0)]; }",
                           "", "flip");
    cl_mem in = buffer(0, BYTES), out = buffer(0, BYTES), first = image(CL_BGRA),
           second = image(CL_BGRA);
    for (uint32_t i = 0; i < ITERATIONS; i++) {
        upload(in, i);
        launch(flip, out, in, &(size_t){16});
        clEnqueueCopyBufferToImage(queue, in, first, 32, zero, whole, 0, NULL, NULL);
        clEnqueueFillImage(queue, second, (float[]){0, 1, 1, 0}, zero, whole, 0, NULL, NULL);
        clEnqueueCopyImage(queue, first, second, (size_t[]){1, 2, 0}, (size_t[]){3, 1, 0},
                           (size_t[]){8, 4, 1}, 0, NULL, NULL);
        clEnqueueCopyImageToBuffer(queue, second, out, zero, whole, 64, 0, NULL, NULL);
        clEnqueueCopyBufferRect(queue, in, out, (size_t[]){5, 1, 0}, (size_t[]){8, 2, 5},
                                (size_t[]){9, 2, 2}, 16, 64, 32, 128, 0, NULL, NULL);
        download(out);
    }
}

/* Clears its sums first. Items that shared a launch would all read the first. */
static void cleared(int number)
{
    (void)number;
    open_opencl();
    cl_kernel add = build("kernel void add(global float *sum, global const float *from)\n"
                          "{ sum[get_global_id(0)] += from[get_global_id(0) % 256]; }",
                          "", "add");
    cl_mem in = buffer(0, BYTES), sum = buffer(0, BYTES);
    for (uint32_t i = 0; i < ITERATIONS; i++) {
        upload(in, i);
        clEnqueueFillBuffer(queue, sum, &(float){0}, sizeof(float), 0, BYTES, 0, NULL, NULL);
        launch(add, sum, in, &(size_t){16});
        download(sum);
    }
}

/* The test writes the module. */
static void *load_blend(void)
{
    static _Alignas(16) char image[1 << 16];
    FILE *file = fopen("module", "rb");
    void *module = NULL, *function = NULL;
    EXPECT(file != NULL && fread(image, 1, sizeof image - 1, file) > 0 && fclose(file) == 0);
    (void)api_named("cuda");
    CU(cuModuleLoadData, (void **, const void *), &module, image);
    CU(cuModuleGetFunction, (void **, void *, const char *), &function, module, "blend");
    return function;
}

static void blend(void *function, void *to, void *from, size_t floats, int32_t rounds)
{
    const unsigned block = floats > FLOATS ? 128 : 64;
    CU(cuLaunchKernel,
       (void *, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned, void *,
        void **, void **),
       function, (unsigned)floats / block, 1, 1, block, 1, 1, 0, NULL,
       (void *[]){&from, &to, &rounds}, NULL);
}

/* Each result is read an iteration late, from halves of one allocation that take turns. */
static void overlapped(int floats)
{
    void *function = load_blend();
    const size_t bytes = (size_t)floats * sizeof(float);
    char *in = cuda_api.memory_new(bytes), *out = cuda_api.memory_new(2 * bytes);
    for (uint32_t i = 0; i <= ITERATIONS; i++) {
        float *values = floats_new((size_t)floats, i);
        if (i < ITERATIONS) {
            cuda_api.upload(NULL, in, 0, values, bytes, true);
            blend(function, out + i % 2 * bytes, in, (size_t)floats, 3);
        }
        if (i > 0)
            cuda_api.download(NULL, values, out, (i - 1) % 2 * bytes, bytes, true);
        free(values);
    }
}

/* Works on its own last result. With 1 its argument counts up, with 2 its memory holds a pointer,
 * and with 3 its arguments overlap. */
static void carried(int number)
{
    void *function = load_blend();
    char *state = cuda_api.memory_new(number == 3 ? BYTES + BYTES : BYTES);
    float *values = floats_new(FLOATS, 1);
    cuda_api.upload(NULL, state, 0, values, BYTES, true);
    for (int32_t i = 0; i < ITERATIONS; i++) {
        if (number == 2)
            cuda_api.upload(NULL, state, 0, (const void *)&state, sizeof state, true);
        blend(function, state, state + (number == 3 ? 64 : 0), FLOATS, number == 1 ? i + 1 : 2);
        cuda_api.download(NULL, values, state, 0, BYTES, true);
    }
    free(values);
}

/* What it reads back doesn't depend on its state, though its work does. */
static void search(int number)
{
    (void)number;
    void *function = load_blend();
    char *state = cuda_api.memory_new(BYTES), *fixed = cuda_api.memory_new(BYTES),
         *flag = cuda_api.memory_new(BYTES);
    float *values = floats_new(FLOATS, 1);
    cuda_api.upload(NULL, state, 0, values, BYTES, true);
    cuda_api.upload(NULL, fixed, 0, values, BYTES, true);
    for (int i = 0; i < ITERATIONS; i++) {
        blend(function, state, state, FLOATS, 2);
        blend(function, flag, fixed, FLOATS, 2);
        cuda_api.download(NULL, values, flag, 0, BYTES, true);
    }
    free(values);
}

/* Leaves the second half of its result as it was set up. */
static void bordered(int number)
{
    (void)number;
    void *function = load_blend();
    char *in = cuda_api.memory_new(BYTES), *out = cuda_api.memory_new(BYTES);
    for (uint32_t i = 0; i < ITERATIONS; i++) {
        float *values = floats_new(FLOATS, i);
        cuda_api.upload(NULL, i > 0 ? in : out, 0, values, BYTES, true);
        blend(function, out, in, FLOATS / 2, 2);
        cuda_api.download(NULL, values, out, 0, BYTES, true);
        free(values);
    }
}

/* Reads back only the last of many results. */
static void chain(int floats)
{
    void *function = load_blend();
    const size_t bytes = (size_t)floats * sizeof(float);
    char *state = cuda_api.memory_new(bytes);
    float *values = floats_new((size_t)floats, 1);
    cuda_api.upload(NULL, state, 0, values, bytes, true);
    for (int i = 0; i < PASSES; i++)
        blend(function, state, state, (size_t)floats, 2);
    cuda_api.download(NULL, values, state, 0, bytes, true);
    free(values);
}

int main(int argc, char **argv)
{
    static const struct {
        const char *name;
        void (*run)(int number);
    } loops[] = {{"everything", everything}, {"placed", placed},   {"library", library},
                 {"regions", regions},       {"search", search},   {"chain", chain},
                 {"bordered", bordered},     {"cleared", cleared}, {"overlapped", overlapped},
                 {"carried", carried}};
    for (size_t i = 0; argc > 1 && i < sizeof loops / sizeof *loops; i++) {
        if (strcmp(argv[1], loops[i].name) != 0)
            continue;
        loops[i].run(argc > 2 ? (int)strtol(argv[2], NULL, 10) : 0);
        puts("done");
        return 0;
    }
    return 2;
}
