/* OpenCL's programs and kernels. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "cases.h"
#include "opencl.h"

#define KERNEL(value) "kernel void put(global int *to) { *to = " value "; }"

static int result_of_kernel(void *queue, cl_kernel kernel)
{
    int result = 0;
    cl_mem memory = clCreateBuffer(context, 0, sizeof result, NULL, NULL);
    CL(clSetKernelArg(kernel, 0, sizeof(cl_mem), &memory));
    CL(clEnqueueTask(queue, kernel, 0, NULL, NULL));
    CL(clEnqueueReadBuffer(queue, memory, CL_TRUE, 0, sizeof result, &result, 0, NULL, NULL));
    CL(clReleaseMemObject(memory));
    CL(clFinish(queue));
    return result;
}

static int result_of(void *queue, cl_program program)
{
    cl_kernel kernel = clCreateKernel(program, "put", NULL);
    const int result = result_of_kernel(queue, kernel);
    CL(clReleaseKernel(kernel));
    return result;
}

static cl_program built(const char *source, const char *options)
{
    cl_program program = program_from(source);
    CL(clBuildProgram(program, 1, &device, options, NULL, NULL));
    return program;
}

static int result_of_source(void *queue, const char *source, const char *options)
{
    cl_program program = built(source, options);
    const int result = result_of(queue, program);
    CL(clReleaseProgram(program));
    return result;
}

static void write_file(const char *path, const char *text)
{
    FILE *file = fopen(path, "we");
    EXPECT(file != NULL && fputs(text, file) >= 0 && fclose(file) == 0);
}

/* Two builds are the same as one before them. The rest only look it. */
static void headers(const test_api *api, void *queue, char **words)
{
    (void)api, (void)words;
    static const char plain[] = "# /* a comment */ inc\\\nlude \"outer.h\"\n" KERNEL("VALUE");
    static const char by_macro[] = "#define NAME \"outer.h\"\n#include NAME\n" KERNEL("VALUE");
    static const char options[] = "-I first -Isecond";
    mkdir("first", 0700);
    mkdir("second", 0700);
    remove("first/outer.h");
    write_file("second/outer.h", "#include \"inner.h\"\n");
    for (int value = 1; value <= 2; value++) {
        write_file("second/inner.h", value == 1 ? "#define VALUE 1\n" : "#define VALUE 2\n");
        EXPECT(result_of_source(queue, plain, options) == value);
        EXPECT(result_of_source(queue, plain, options) == value);
        EXPECT(result_of_source(queue, by_macro, options) == value);
    }
    write_file("first/outer.h", "#define VALUE 3\n");
    EXPECT(result_of_source(queue, plain, options) == 3);
}

static void note_build(cl_program program, void *seen)
{
    cl_build_status status = CL_BUILD_NONE;
    CL(clGetProgramBuildInfo(program, device, CL_PROGRAM_BUILD_STATUS, sizeof status, &status,
                             NULL));
    *(cl_program *)seen = status == CL_BUILD_SUCCESS ? program : NULL;
}

static void expect_binary_works(void *queue, cl_program program, int value)
{
    size_t bytes = 0;
    CL(clGetProgramInfo(program, CL_PROGRAM_BINARY_SIZES, sizeof bytes, &bytes, NULL));
    unsigned char *binary = malloc(bytes);
    CL(clGetProgramInfo(program, CL_PROGRAM_BINARIES, sizeof binary, &binary, NULL));
    cl_program loaded = clCreateProgramWithBinary(context, 1, &device, &bytes,
                                                  (const unsigned char **)&binary, NULL, NULL);
    CL(clBuildProgram(loaded, 0, NULL, NULL, NULL, NULL));
    EXPECT(result_of(queue, loaded) == value);
    CL(clReleaseProgram(loaded));
    free(binary);
}

/* A program that was served by another's build is still its own. */
static void handles(const test_api *api, void *queue, char **words)
{
    (void)api, (void)words;
    cl_program first = built(KERNEL("V"), "-DV=1"), second = program_from(KERNEL("V")), seen = NULL;
    CL(clBuildProgram(second, 1, &device, "-DV=1", note_build, &seen));
    EXPECT(seen == second);
    expect_binary_works(queue, second, 1);

    cl_kernel kernel = NULL;
    CL(clCreateKernelsInProgram(second, 1, &kernel, NULL));
    cl_kernel clone = clCloneKernel(kernel, NULL);
    EXPECT(clBuildProgram(second, 1, &device, "-DV=2", NULL, NULL) == CL_INVALID_OPERATION);
    CL(clReleaseProgram(second));
    CL(clReleaseKernel(kernel));
    CL(clGetKernelInfo(clone, CL_KERNEL_PROGRAM, sizeof(cl_program), &seen, NULL));
    EXPECT(seen == second && result_of(queue, seen) == 1);

    CL(clBuildProgram(first, 1, &device, "-DV=2", NULL, NULL));
    EXPECT(result_of(queue, first) == 2 && result_of_kernel(queue, clone) == 1);
    EXPECT(result_of_source(queue, KERNEL("V"), "-DV=1") == 1);
    CL(clReleaseKernel(clone));
    CL(clReleaseProgram(first));
}

static void linked(const test_api *api, void *queue, char **words)
{
    (void)api, (void)words;
    cl_program part = built(KERNEL("V"), "-DV=1");
    CL(clCompileProgram(part, 0, NULL, "-DV=4", 0, NULL, NULL, NULL, NULL));
    cl_program whole = clLinkProgram(context, 0, NULL, NULL, 1, &part, NULL, NULL, NULL);
    EXPECT(result_of(queue, whole) == 4 && result_of_source(queue, KERNEL("V"), "-DV=1") == 1);
    CL(clReleaseProgram(whole));
    CL(clReleaseProgram(part));
}

/* Each of three devices gets a build of its own, of one program. */
static void apart(const test_api *api, void *queue, char **words)
{
    (void)api, (void)queue, (void)words;
    cl_platform_id platform = NULL;
    cl_device_id devices[3];
    CL(clGetPlatformIDs(1, &platform, NULL));
    CL(clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 3, devices, NULL));
    cl_context all = clCreateContext(NULL, 3, devices, NULL, NULL, NULL);
    cl_program program =
        clCreateProgramWithSource(all, 1, &(const char *){KERNEL("1")}, NULL, NULL);
    for (size_t i = 0; i < 3; i++)
        CL(clBuildProgram(program, 1, &devices[i], NULL, NULL, NULL));
    CL(clReleaseProgram(program));
    CL(clReleaseContext(all));
}

static void variables(const test_api *api, void *queue, char **words)
{
    (void)api, (void)words;
    for (int i = 0; i < 2; i++)
        CL(clReleaseProgram(built("global int runs;" KERNEL("++runs"), "-cl-std=CL2.0")));
    (void)queue;
}

static void fails(const test_api *api, void *queue, char **words)
{
    (void)api, (void)queue, (void)words;
    for (int i = 0; i < 2; i++) {
        cl_program program = program_from(KERNEL("nothing"));
        EXPECT(clBuildProgram(program, 0, NULL, NULL, NULL, NULL) == CL_BUILD_PROGRAM_FAILURE);
        CL(clReleaseProgram(program));
    }
}

static void device_name(const test_api *api, void *queue, char **words)
{
    (void)api, (void)queue, (void)words;
    char name[256];
    CL(clGetDeviceInfo(device, CL_DEVICE_NAME, sizeof name, name, NULL));
    puts(name);
}

const test_case opencl_program_cases[] = {
    {"headers", headers},     {"handles", handles}, {"linked", linked},      {"apart", apart},
    {"variables", variables}, {"fails", fails},     {"device", device_name}, {0},
};
