#include "pipeline.h"

#include <err.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#define CHECK(call) check((call), #call)

enum {
    ITEM_FLOATS = 1024,
    PASSES = 8,
    PAGE_BYTES = 4096,
    MEM_LOCATION_HOST_NV = 1,
    MEM_FORCE_HOST_MEMORY_INTEL = 1 << 20
};

/* A buffer, and where the host reaches its data while the slot is idle. */
typedef struct channel {
    cl_mem buffer;
    cl_mem pinned;
    float *owned;
    float *host;
} channel;

typedef struct slot {
    cl_command_queue queue;
    cl_kernel kernel;
    channel in, out;
    cl_event awaited[3];
    cl_uint awaited_count;
    size_t probe; /* the sample that tells this request from the last */
    float level;
} slot;

struct pipeline {
    settings chosen;
    cl_device_id device;
    cl_context context;
    cl_program program;
    size_t floats, bytes;
    size_t submitted, wrong;
    slot slots[];
};

static void check(cl_int status, const char *what)
{
    if (status != CL_SUCCESS)
        errx(EXIT_FAILURE, "%s: OpenCL error %d", what, status);
}

static void *present(void *memory)
{
    if (memory == NULL)
        errx(EXIT_FAILURE, "out of memory");
    return memory;
}

static bool copies(const pipeline *p)
{
    return p->chosen.transfer == PAGEABLE || p->chosen.transfer == PINNED;
}

static cl_mem create(const pipeline *p, cl_mem_flags flags, void *host)
{
    cl_int status = CL_SUCCESS;
    cl_mem buffer = clCreateBuffer(p->context, CL_MEM_READ_WRITE | flags, p->bytes, host, &status);
    check(status, "clCreateBuffer");
    return buffer;
}

/* A buffer that stays in host memory while kernels use it. Each vendor has its own way. */
static cl_mem create_in_host_memory(const pipeline *p)
{
    char extensions[16384];
    cl_bool unified = CL_FALSE;
    cl_platform_id platform = NULL;
    CHECK(clGetDeviceInfo(p->device, CL_DEVICE_EXTENSIONS, sizeof extensions, extensions, NULL));
    CHECK(clGetDeviceInfo(p->device, CL_DEVICE_PLATFORM, sizeof(cl_platform_id), &platform, NULL));
    clGetDeviceInfo(p->device, CL_DEVICE_HOST_UNIFIED_MEMORY, sizeof unified, &unified, NULL);
    if (strstr(extensions, "cl_nv_create_buffer") == NULL) {
        const bool intel = !unified && strstr(extensions, "cl_intel_mem_force_host_memory") != NULL;
        return create(p, intel ? MEM_FORCE_HOST_MEMORY_INTEL : CL_MEM_ALLOC_HOST_PTR, NULL);
    }
    cl_mem (*create_nv)(cl_context, cl_mem_flags, cl_bitfield, size_t, void *, cl_int *) = NULL;
    void *address = clGetExtensionFunctionAddressForPlatform(platform, "clCreateBufferNV");
    if (address == NULL)
        errx(EXIT_FAILURE, "the driver has no clCreateBufferNV");
    memcpy(&create_nv, &address, sizeof create_nv);
    cl_int status = CL_SUCCESS;
    cl_mem buffer =
        create_nv(p->context, CL_MEM_READ_WRITE, MEM_LOCATION_HOST_NV, p->bytes, NULL, &status);
    check(status, "clCreateBufferNV");
    return buffer;
}

/* Blocks if `done` is NULL. */
static float *map(const pipeline *p, const slot *s, cl_mem buffer, cl_map_flags flags,
                  cl_event *done)
{
    cl_int status = CL_SUCCESS;
    float *host = clEnqueueMapBuffer(s->queue, buffer, done == NULL, flags, 0, p->bytes, 0, NULL,
                                     done, &status);
    check(status, "clEnqueueMapBuffer");
    return host;
}

static channel channel_open(const pipeline *p, const slot *s)
{
    const transfer_mode mode = p->chosen.transfer;
    channel c = {0};
    if (mode == PAGEABLE || mode == HOST_PTR)
        c.owned = present(aligned_alloc(PAGE_BYTES, p->bytes));
    if (mode == PINNED)
        c.pinned = create(p, CL_MEM_ALLOC_HOST_PTR, NULL);
    if (mode == ZERO_COPY)
        c.buffer = create_in_host_memory(p);
    else if (mode == HOST_PTR)
        c.buffer = create(p, CL_MEM_USE_HOST_PTR, c.owned);
    else
        c.buffer = create(p, mode == MAPPED ? CL_MEM_ALLOC_HOST_PTR : 0, NULL);
    c.host = mode == PAGEABLE ? c.owned
                              : map(p, s, mode == PINNED ? c.pinned : c.buffer,
                                    CL_MAP_READ | CL_MAP_WRITE, NULL);
    memset(c.host, 0, p->bytes);
    return c;
}

static void channel_close(const pipeline *p, const slot *s, const channel *c)
{
    if (p->chosen.transfer != PAGEABLE)
        CHECK(clEnqueueUnmapMemObject(s->queue, copies(p) ? c->pinned : c->buffer, c->host, 0, NULL,
                                      NULL));
    CHECK(clFinish(s->queue));
    if (c->pinned != NULL)
        CHECK(clReleaseMemObject(c->pinned));
    CHECK(clReleaseMemObject(c->buffer));
    free(c->owned);
}

static void launch(const pipeline *p, const slot *s, cl_event *done)
{
    const size_t *group = p->chosen.group > 0 ? &p->chosen.group : NULL;
    CHECK(clEnqueueNDRangeKernel(s->queue, s->kernel, 1, NULL, &p->floats, group, 0, NULL, done));
}

static void submit(pipeline *p, slot *s)
{
    s->probe = p->submitted % 2 == 0 ? p->submitted % 16 : p->floats - 1 - p->submitted % 16;
    s->level = s->in.host[s->probe] = (float)(1 + p->submitted % 1009);
    p->submitted++;
    if (copies(p)) {
        CHECK(clEnqueueWriteBuffer(s->queue, s->in.buffer, CL_FALSE, 0, p->bytes, s->in.host, 0,
                                   NULL, NULL));
        launch(p, s, NULL);
        CHECK(clEnqueueReadBuffer(s->queue, s->out.buffer, CL_FALSE, 0, p->bytes, s->out.host, 0,
                                  NULL, &s->awaited[0]));
        s->awaited_count = 1;
    } else {
        CHECK(clEnqueueUnmapMemObject(s->queue, s->in.buffer, s->in.host, 0, NULL, NULL));
        CHECK(clEnqueueUnmapMemObject(s->queue, s->out.buffer, s->out.host, 0, NULL, NULL));
        /* Await the kernel too: on NVIDIA, a map of host memory completes before it has. */
        launch(p, s, &s->awaited[0]);
        s->out.host = map(p, s, s->out.buffer, CL_MAP_READ, &s->awaited[1]);
        s->in.host = map(p, s, s->in.buffer, CL_MAP_WRITE_INVALIDATE_REGION, &s->awaited[2]);
        s->awaited_count = 3;
    }
    if (!p->chosen.flush_late)
        CHECK(clFlush(s->queue));
}

static bool is_running(cl_event event)
{
    cl_int state = CL_COMPLETE;
    CHECK(clGetEventInfo(event, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof state, &state, NULL));
    return state > CL_COMPLETE;
}

static bool is_faded(float result, float level)
{
    for (int pass = 0; pass < PASSES; pass++)
        level = 0.999F * level + 0.5F;
    return fabsf(result - level) <= 1e-4F * level;
}

static void complete(pipeline *p, slot *s)
{
    if (p->chosen.flush_late)
        CHECK(clFlush(s->queue));
    for (cl_uint i = 0; p->chosen.wait != BLOCK && i < s->awaited_count; i++) {
        while (is_running(s->awaited[i])) {
            if (p->chosen.wait == SLEEP)
                nanosleep(&(struct timespec){.tv_nsec = 20000}, NULL);
        }
    }
    /* Also after polling, which makes no result visible. */
    CHECK(clWaitForEvents(s->awaited_count, s->awaited));
    for (cl_uint i = 0; i < s->awaited_count; i++)
        CHECK(clReleaseEvent(s->awaited[i]));
    p->wrong += !is_faded(s->out.host[s->probe], s->level);
}

static void slot_open(pipeline *p, size_t index)
{
    const cl_int passes = PASSES;
    cl_int status = CL_SUCCESS;
    slot *s = &p->slots[index];
    if (index < p->chosen.queues)
        s->queue = clCreateCommandQueue(p->context, p->device, 0, &status);
    else
        status = clRetainCommandQueue(s->queue = p->slots[index - p->chosen.queues].queue);
    check(status, "clCreateCommandQueue");
    s->in = channel_open(p, s);
    s->out = channel_open(p, s);
    s->kernel = clCreateKernel(p->program, "fade", &status);
    check(status, "clCreateKernel");
    CHECK(clSetKernelArg(s->kernel, 0, sizeof(cl_mem), &s->in.buffer));
    CHECK(clSetKernelArg(s->kernel, 1, sizeof(cl_mem), &s->out.buffer));
    CHECK(clSetKernelArg(s->kernel, 2, sizeof passes, &passes));
}

pipeline *pipeline_open(cl_device_id device, const char *source, const settings *chosen)
{
    pipeline *p = present(calloc(1, sizeof *p + chosen->in_flight * sizeof(slot)));
    p->chosen = *chosen;
    p->device = device;
    p->floats = chosen->batch * ITEM_FLOATS;
    p->bytes = p->floats * sizeof(float);
    cl_int status = CL_SUCCESS;
    p->context = clCreateContext(NULL, 1, &device, NULL, NULL, &status);
    check(status, "clCreateContext");
    p->program = clCreateProgramWithSource(p->context, 1, &source, NULL, &status);
    check(status, "clCreateProgramWithSource");
    CHECK(clBuildProgram(p->program, 1, &device, "", NULL, NULL));
    for (size_t i = 0; i < chosen->in_flight; i++)
        slot_open(p, i);
    for (size_t i = 0; i < chosen->in_flight; i++)
        submit(p, &p->slots[i]);
    return p;
}

void pipeline_turn(pipeline *p)
{
    for (size_t i = 0; i < p->chosen.in_flight; i++) {
        complete(p, &p->slots[i]);
        submit(p, &p->slots[i]);
    }
}

static void check_whole(pipeline *p, slot *s)
{
    for (size_t i = 0; i < p->floats; i++)
        s->in.host[i] = (float)(i % 251);
    submit(p, s);
    complete(p, s);
    bool right = true;
    for (size_t i = 0; right && i < p->floats; i++)
        right = i == s->probe || is_faded(s->out.host[i], (float)(i % 251));
    p->wrong += !right;
}

size_t pipeline_close(pipeline *p)
{
    for (size_t i = 0; i < p->chosen.in_flight; i++) {
        slot *s = &p->slots[i];
        complete(p, s);
        check_whole(p, s);
        channel_close(p, s, &s->in);
        channel_close(p, s, &s->out);
        CHECK(clReleaseKernel(s->kernel));
        CHECK(clReleaseCommandQueue(s->queue));
    }
    CHECK(clReleaseProgram(p->program));
    CHECK(clReleaseContext(p->context));
    const size_t wrong = p->wrong;
    free(p);
    return wrong;
}
