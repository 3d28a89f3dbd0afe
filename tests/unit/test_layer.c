/* The faults of tests/layer are real, so the tests that plant them can fail. */
#include "suite.h"

#include <limits.h>
#include <stdlib.h>
#include <unistd.h>

#include "tests/plain/opencl.h"

typedef cl_mem create_buffer_nv(cl_context, cl_mem_flags, cl_bitfield, size_t, void *, cl_int *);

/* The loader reads its layers once, so this relies on Check's process for each test. */
static plain_cl open_with(const char *faults)
{
    char self[PATH_MAX];
    ck_assert_ptr_nonnull(realpath("/proc/self/exe", self));
    *strrchr(self, '/') = '\0';
    setenv("OPENCL_LAYERS", gt_arena_format(test_arena(), "%s/../layer/layer.so", self), 1);
    setenv("GPUTUNE_LAYER_FAULTS", faults, 1);
    return plain_open(CL_DEVICE_TYPE_GPU, "tests/fixtures/blend.cl", "");
}

static cl_mem host_buffer(const plain_cl *cl, cl_int *value)
{
    cl_platform_id platform = NULL;
    MUST(clGetDeviceInfo(cl->device, CL_DEVICE_PLATFORM, sizeof(cl_platform_id), &platform, NULL));
    create_buffer_nv *create =
        (create_buffer_nv *)clGetExtensionFunctionAddressForPlatform(platform, "clCreateBufferNV");
    ck_assert(create != NULL);
    return create(cl->context, CL_MEM_COPY_HOST_PTR, 1, sizeof *value, value, NULL);
}

START_TEST(a_map_of_host_memory_completes_before_held_work_has_run)
{
    const plain_cl cl = open_with("nvidia,hold");
    cl_command_queue queue = plain_queue(&cl);
    cl_int before = 1, after = 2;
    cl_mem memory = host_buffer(&cl, &before);
    cl_event filled = NULL, mapped = NULL;
    MUST(clEnqueueFillBuffer(queue, memory, &after, sizeof after, 0, sizeof after, 0, NULL,
                             &filled));
    cl_int *host = clEnqueueMapBuffer(queue, memory, CL_FALSE, CL_MAP_READ, 0, sizeof after, 0,
                                      NULL, &mapped, NULL);
    MUST(clWaitForEvents(1, &mapped));
    usleep(50000); /* time for the work to run, were it not held */
    ck_assert_int_eq(*host, before);
    MUST(clWaitForEvents(1, &filled));
    ck_assert_int_eq(*host, after);

    MUST(clEnqueueUnmapMemObject(queue, memory, host, 0, NULL, NULL));
    MUST(clFinish(queue));
    MUST(clReleaseEvent(filled));
    MUST(clReleaseEvent(mapped));
    MUST(clReleaseMemObject(memory));
    MUST(clReleaseCommandQueue(queue));
    plain_close(&cl);
}
END_TEST

const char *add_tests(TCase *tests)
{
    tcase_add_test(tests, a_map_of_host_memory_completes_before_held_work_has_run);
    return "layer";
}
