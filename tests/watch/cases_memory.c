/* OpenCL's memory, events and queues. */
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "cases.h"
#include "opencl.h"

static void *filled(const test_api *api, void *queue, const float *floats)
{
    void *memory = api->memory_new(BYTES);
    api->upload(queue, memory, 0, floats, BYTES, true);
    api->finish(queue);
    return memory;
}

static void note_memory(cl_mem memory, void *flag)
{
    (void)memory;
    *(atomic_bool *)flag = true;
}

static void note_context(cl_context ended, void *flag)
{
    (void)ended;
    *(atomic_bool *)flag = true;
}

/* The test's own patience ends it if the flag never comes. */
static void await_flag(const atomic_bool *flag)
{
    while (!*flag)
        usleep(100);
}

/* Buffers that the program has released, and that live on. */
static void survivors(const test_api *api, void *queue, char **words)
{
    (void)words;
    float *old = floats_new(FLOATS, 1), *new = floats_new(FLOATS, 2);
    cl_mem parent = filled(api, queue, old), retained = filled(api, queue, old);
    cl_mem watched = filled(api, queue, old);
    cl_mem part = clCreateSubBuffer(parent, 0, CL_BUFFER_CREATE_TYPE_REGION,
                                    &(cl_buffer_region){0, BYTES}, NULL);
    atomic_bool ended = false;
    CL(clRetainMemObject(retained));
    CL(clSetMemObjectDestructorCallback(watched, note_memory, &ended));
    api->memory_free(parent);
    api->memory_free(retained);
    api->memory_free(watched);
    await_flag(&ended);
    cl_mem others[] = {filled(api, queue, new), filled(api, queue, new), filled(api, queue, new)};
    EXPECT(device_holds(api, queue, part, old, FLOATS) &&
           device_holds(api, queue, retained, old, FLOATS));
    for (size_t i = 0; i < 3; i++)
        api->memory_free(others[i]);
    api->memory_free(part);
    api->memory_free(retained);
    free(old);
    free(new);
}

/* A released buffer that a command, held back by a user event, has yet to read. */
static void gated(const test_api *api, void *queue, char **words)
{
    float *old = floats_new(FLOATS, 1), *new = floats_new(FLOATS, 2), *read = floats_new(FLOATS, 3);
    cl_mem memory = filled(api, queue, old);
    cl_event gate = clCreateUserEvent(context, NULL), done = NULL;
    void *other_queue = api->queue_new(1);
    CL(clEnqueueReadBuffer(other_queue, memory, CL_FALSE, 0, BYTES, read, 1, &gate, &done));
    api->memory_free(memory);
    if (words[0] != NULL)
        api->queue_free(other_queue);
    memory = filled(api, queue, new);
    CL(clSetUserEventStatus(gate, CL_COMPLETE));
    CL(clWaitForEvents(1, &done));
    EXPECT(memcmp((char *)read, (char *)old, BYTES) == 0);
    if (words[0] == NULL)
        api->queue_free(other_queue);
    CL(clReleaseEvent(gate));
    CL(clReleaseEvent(done));
    api->memory_free(memory);
    free(old);
    free(new);
    free(read);
}

/* Nothing that a fix keeps may keep a context alive. Its last hold is a queue. */
static void context_ends(const test_api *api, void *queue, char **words)
{
    (void)words;
    float *floats = floats_new(FLOATS, 1);
    cl_context first = context;
    atomic_bool ended = false;
    context = clCreateContext(NULL, 1, &device, NULL, NULL, NULL);
    CL(clSetContextDestructorCallback(context, note_context, &ended));
    queue = api->queue_new(1);
    CL(clReleaseContext(context));
    for (int i = 0; i < 4; i++) {
        api->memory_free(filled(api, queue, floats));
        api->kernel_free(api->kernel_new(0));
    }
    api->queue_free(queue);
    await_flag(&ended);
    context = first;
    free(floats);
}

static void expect_event(cl_event event, cl_command_type wanted)
{
    cl_command_type type = 0;
    cl_ulong time = 0;
    CL(clWaitForEvents(1, &event));
    CL(clGetEventInfo(event, CL_EVENT_COMMAND_TYPE, sizeof type, &type, NULL));
    EXPECT(type == wanted);
    EXPECT(clGetEventProfilingInfo(event, CL_PROFILING_COMMAND_END, sizeof time, &time, NULL) ==
           CL_PROFILING_INFO_NOT_AVAILABLE);
    CL(clReleaseEvent(event));
}

/* Errors, events and properties are the ones that the driver would give. */
static void answers(const test_api *api, void *queue, char **words)
{
    (void)words;
    float *old = floats_new(FLOATS, 1), *new = floats_new(FLOATS, 2);
    cl_mem memory = filled(api, queue, old);
    cl_mem closed = clCreateBuffer(context, CL_MEM_HOST_NO_ACCESS, BYTES, NULL, NULL);
    cl_event event = NULL;
    for (int i = 0; i < 4; i++) {
        EXPECT(clEnqueueWriteBuffer(queue, memory, CL_TRUE, 4, BYTES, new, 0, NULL, NULL) ==
               CL_INVALID_VALUE);
        EXPECT(clEnqueueWriteBuffer(queue, memory, CL_TRUE, 0, BYTES, new, 1, NULL, NULL) ==
               CL_INVALID_EVENT_WAIT_LIST);
        EXPECT(clEnqueueWriteBuffer(queue, closed, CL_TRUE, 0, BYTES, old, 0, NULL, NULL) ==
               CL_INVALID_OPERATION);
        CL(clEnqueueReadBuffer(queue, memory, CL_FALSE, 0, BYTES, old, 0, NULL, &event));
        expect_event(event, CL_COMMAND_READ_BUFFER);
        EXPECT(old[1] != new[1]);
        CL(clEnqueueWriteBuffer(queue, memory, CL_FALSE, 0, BYTES, old, 0, NULL, &event));
        expect_event(event, CL_COMMAND_WRITE_BUFFER);
    }
    cl_command_queue listed =
        clCreateCommandQueueWithProperties(context, device, (cl_queue_properties[]){0}, NULL);
    cl_command_queue_properties properties = 1;
    CL(clGetCommandQueueInfo(listed, CL_QUEUE_PROPERTIES, sizeof properties, &properties, NULL));
    EXPECT(properties == 0);
    api->queue_free(listed);
    api->memory_free(closed);
    api->memory_free(memory);
    free(old);
    free(new);
}

typedef struct released_later {
    cl_mem memory;
    atomic_bool done;
} released_later;

static void release_in_callback(cl_event event, cl_int state, void *context_data)
{
    (void)event, (void)state;
    released_later *later = context_data;
    CL(clReleaseMemObject(later->memory));
    later->done = true;
}

/* The program flushes, and then waits for a callback without another call. */
static void callbacks(const test_api *api, void *queue, char **words)
{
    (void)words;
    float *floats = floats_new(FLOATS, 1);
    for (int i = 0; i < 4; i++) {
        released_later later = {api->memory_new(BYTES), false};
        cl_event event = NULL;
        CL(clEnqueueWriteBuffer(queue, later.memory, CL_FALSE, 0, BYTES, floats, 0, NULL, &event));
        CL(clSetEventCallback(event, CL_COMPLETE, release_in_callback, &later));
        CL(clFlush(queue));
        await_flag(&later.done);
        CL(clWaitForEvents(1, &event));
        CL(clReleaseEvent(event));
    }
    free(floats);
}

/* Has the driver's own thread call back, behind enough work that it isn't done yet. */
static void call_back_later(void *queue, cl_mem memory, const float *floats,
                            void (*function)(cl_event, cl_int, void *), void *data)
{
    cl_event gate = clCreateUserEvent(context, NULL), event = NULL;
    for (cl_uint i = 0; i < 200; i++)
        CL(clEnqueueWriteBuffer(queue, memory, CL_FALSE, 0, BYTES, floats, i == 0,
                                i == 0 ? &gate : NULL, i == 199 ? &event : NULL));
    CL(clSetEventCallback(event, CL_COMPLETE, function, data));
    CL(clSetUserEventStatus(gate, CL_COMPLETE));
    CL(clFlush(queue));
    CL(clReleaseEvent(event));
    CL(clReleaseEvent(gate));
}

typedef struct relayed {
    cl_command_queue queue;
    cl_mem memory;
    float *to;
    atomic_bool is_done;
} relayed;

static void read_in_callback(cl_event event, cl_int state, void *data)
{
    (void)event, (void)state;
    relayed *self = data;
    CL(clEnqueueReadBuffer(self->queue, self->memory, CL_FALSE, 0, BYTES, self->to, 0, NULL, NULL));
    self->is_done = true;
}

static void end_in_callback(cl_event event, cl_int state, void *data)
{
    (void)event, (void)state;
    relayed *self = data;
    CL(clReleaseCommandQueue(self->queue));
    self->is_done = true;
}

/* Callbacks submit a copy and end a context. No work runs while one has the driver's only thread.
 */
static void relay(const test_api *api, void *queue, char **words)
{
    (void)words;
    float *floats = floats_new(FLOATS, 1);
    cl_context first = context;
    context = clCreateContext(NULL, 1, &device, NULL, NULL, NULL);
    relayed end = {.queue = api->queue_new(1)};
    api->memory_free(filled(api, end.queue, floats));
    CL(clReleaseContext(context));
    context = first;
    relayed read = {api->queue_new(1), filled(api, queue, floats), floats_new(FLOATS, 2), false};
    call_back_later(queue, read.memory, floats, read_in_callback, &read);
    await_flag(&read.is_done);
    api->finish(read.queue);
    EXPECT(memcmp((char *)read.to, (char *)floats, BYTES) == 0);
    call_back_later(queue, read.memory, floats, end_in_callback, &end);
    await_flag(&end.is_done);
    api->finish(queue);
    api->queue_free(read.queue);
    api->memory_free(read.memory);
    free(read.to);
    free(floats);
}

/* Here a blocking read waits for no earlier command, which may be waiting for the program. */
static void unordered(const test_api *api, void *queue, char **words)
{
    (void)words;
    float *floats = floats_new(FLOATS, 1);
    cl_mem memory = filled(api, queue, floats);
    queue = clCreateCommandQueue(context, device, CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE, NULL);
    EXPECT(device_holds(api, queue, memory, floats, FLOATS));
    api->queue_free(queue);
    api->memory_free(memory);
    free(floats);
}

static void made_full(const test_api *api, void *queue, char **words)
{
    (void)words;
    float *floats = floats_new(FLOATS, 1);
    for (int i = 0; i < 8; i++) {
        cl_mem memory = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, BYTES, floats, NULL);
        EXPECT(device_holds(api, queue, memory, floats, FLOATS));
        api->memory_free(memory);
        api->memory_free(clCreateBuffer(context, CL_MEM_USE_HOST_PTR, BYTES, floats, NULL));
    }
    free(floats);
}

enum {
    SIDE = 64,
    PITCH = 1024, /* in bytes: the rest of each row is never written, and differs from run to run */
};

static void through_shared_memory(void *queue, const float *floats, float *read)
{
    float *shared = clSVMAlloc(context, CL_MEM_READ_WRITE, BYTES, 0);
    CL(clEnqueueSVMMemcpy(queue, CL_FALSE, shared, floats, BYTES, 0, NULL, NULL));
    CL(clEnqueueSVMMemcpy(queue, CL_TRUE, read, shared, BYTES, 0, NULL, NULL));
    CL(clEnqueueSVMMap(queue, CL_TRUE, CL_MAP_READ, shared, BYTES, 0, NULL, NULL));
    EXPECT(shared[5] == floats[5] && read[5] == floats[5]);
    CL(clEnqueueSVMUnmap(queue, shared, 0, NULL, NULL));
    CL(clFinish(queue));
    clSVMFree(context, shared);
}

/* reads SEED: six ways of reading back, of data that depend on the seed. */
static void reads(const test_api *api, void *queue, char **words)
{
    float *floats = floats_new(FLOATS, (uint32_t)strtoul(words[0], NULL, 10));
    float *read = floats_new(FLOATS, (uint32_t)getpid());
    const size_t origin[3] = {0}, pixels[3] = {SIDE, SIDE, 1},
                 box[3] = {sizeof(float[SIDE]), SIDE, 1};
    cl_mem memory = filled(api, queue, floats);
    cl_mem image = clCreateImage(context, 0, &(cl_image_format){CL_RGBA, CL_UNORM_INT8},
                                 &(cl_image_desc){.image_type = CL_MEM_OBJECT_IMAGE2D, SIDE, SIDE},
                                 NULL, NULL);
    void *kernel = api->kernel_new(0);
    api->launch(queue, kernel, memory, memory, FLOATS, 0);
    CL(clEnqueueWriteImage(queue, image, CL_FALSE, origin, pixels, 0, 0, floats, 0, NULL, NULL));
    CL(clEnqueueReadImage(queue, image, CL_FALSE, origin, pixels, PITCH, 0, read, 0, NULL, NULL));
    CL(clEnqueueReadBufferRect(queue, memory, CL_TRUE, origin, (size_t[]){4, 1, 0}, box, 0, 0,
                               PITCH, 0, read, 0, NULL, NULL));
    EXPECT(read[0] == floats[0] && read[PITCH / 4 + 1] == floats[0]);
    size_t pitch = 0;
    float *mapped[] = {
        clEnqueueMapBuffer(queue, memory, CL_FALSE, CL_MAP_READ, 0, BYTES, 0, NULL, NULL, NULL),
        clEnqueueMapImage(queue, image, CL_TRUE, CL_MAP_READ, origin, pixels, &pitch, NULL, 0, NULL,
                          NULL, NULL)};
    EXPECT(mapped[0][9] == floats[9] && mapped[1][9] == floats[9]);
    CL(clEnqueueUnmapMemObject(queue, memory, mapped[0], 0, NULL, NULL));
    CL(clEnqueueUnmapMemObject(queue, image, mapped[1], 0, NULL, NULL));
    through_shared_memory(queue, floats, read);
    api->kernel_free(kernel);
    api->memory_free(image);
    api->memory_free(memory);
    free(floats);
    free(read);
}

const test_case opencl_memory_cases[] = {
    {"survivors", survivors},  {"gated", gated},
    {"context", context_ends}, {"answers", answers},
    {"callbacks", callbacks},  {"relay", relay},
    {"unordered", unordered},  {"made", made_full},
    {"reads", reads},          {0},
};
