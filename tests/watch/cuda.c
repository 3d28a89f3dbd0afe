#include "cuda.h"

#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>

typedef int look_up_function(const char *, void **, int, uint64_t, unsigned *);

typedef struct kernel {
    void *module;
    void *function;
    int extra_rounds;
} kernel;

bool cuda_uses_thread_streams;
static look_up_function *look_up;
static void *context;

void *cuda_function(const char *name, int version)
{
    void *function = NULL;
    EXPECT(look_up(name, &function, version, cuda_uses_thread_streams ? 2 : 0, NULL) == 0);
    return function;
}

static void enter_thread(void)
{
    CU(cuCtxSetCurrent, (void *), context);
}

static void open_device(void)
{
    void *driver = dlopen("libcuda.so.1", RTLD_NOW);
    EXPECT(driver != NULL);
    look_up = (look_up_function *)dlsym(driver, "cuGetProcAddress_v2");
    look_up = (look_up_function *)cuda_function("cuGetProcAddress", 12000);
    CU(cuInit, (unsigned), 0);
    CU(cuDevicePrimaryCtxRetain, (void **, int), &context, 0);
    enter_thread();
}

static void close_device(void)
{
    CU(cuDevicePrimaryCtxRelease, (int), 0);
}

static void *queue_new(int number)
{
    void *stream = NULL;
    if (number > 0)
        CU(cuStreamCreate, (void **, unsigned), &stream, 1);
    return stream;
}

static void finish(void *queue)
{
    CU(cuStreamSynchronize, (void *), queue);
}

static void queue_free(void *queue)
{
    finish(queue);
    if (queue != NULL)
        CU(cuStreamDestroy, (void *), queue);
}

static void *memory_new(size_t bytes)
{
    void *memory = NULL;
    return CU_STATUS(cuMemAlloc, (void **, size_t), &memory, bytes) == 0 ? memory : NULL;
}

static void memory_free(void *memory)
{
    CU(cuMemFree, (void *), memory);
}

static void *pinned_new(void *queue, size_t bytes, void **handle)
{
    (void)queue;
    CU(cuMemHostAlloc, (void **, size_t, unsigned), handle, bytes, 0);
    return *handle;
}

static void pinned_free(void *queue, void *host, void *handle)
{
    (void)queue;
    (void)handle;
    CU(cuMemFreeHost, (void *), host);
}

static void upload(void *queue, void *to, size_t offset, const void *from, size_t bytes,
                   bool blocks)
{
    if (blocks && queue == NULL) {
        CU(cuMemcpyHtoD, (void *, const void *, size_t), (char *)to + offset, from, bytes);
        return;
    }
    CU(cuMemcpyHtoDAsync, (void *, const void *, size_t, void *), (char *)to + offset, from, bytes,
       queue);
    if (blocks)
        finish(queue);
}

/* By the calls that leave the direction to the driver. */
static void download(void *queue, void *to, void *from, size_t offset, size_t bytes, bool blocks)
{
    if (blocks && queue == NULL) {
        CU(cuMemcpy, (void *, void *, size_t), to, (char *)from + offset, bytes);
        return;
    }
    CU(cuMemcpyAsync, (void *, void *, size_t, void *), to, (char *)from + offset, bytes, queue);
    if (blocks)
        finish(queue);
}

static void copy(void *queue, void *to, void *from, size_t bytes)
{
    download(queue, to, from, 0, bytes, false);
}

/* For a real driver. The stand-in runs its own `blend`. */
static const char blend_ptx[] =
    ".target sm_52\n.address_size 64\n"
    ".visible .entry blend(.param .u64 from, .param .u64 to, .param .u32 rounds) {\n"
    "  .reg .u32 i, block, left; .reg .u64 at, a, b; .reg .f32 x; .reg .pred done;\n"
    "  ld.param.u64 a, [from]; ld.param.u64 b, [to]; ld.param.u32 left, [rounds];\n"
    "  mov.u32 i, %tid.x; mov.u32 block, %ctaid.x; mad.lo.u32 i, block, 64, i;\n"
    "  mul.wide.u32 at, i, 4; add.u64 a, a, at; add.u64 b, b, at; ld.global.f32 x, [a];\n"
    "again: setp.eq.u32 done, left, 0; @done bra end;\n"
    "  mul.rn.f32 x, x, 0f3F7FBE77; add.rn.f32 x, x, 0f3F000000; sub.u32 left, left, 1; bra "
    "again;\n"
    "end: st.global.f32 [b], x; ret; }\n";

static void *kernel_new(int variant)
{
    char text[sizeof blend_ptx + 32];
    snprintf(text, sizeof text, ".version 7.%d\n%s", variant, blend_ptx);
    kernel *made = malloc(sizeof *made);
    if (made == NULL)
        abort();
    made->extra_rounds = variant;
    CU(cuModuleLoadData, (void **, const void *), &made->module, text);
    CU(cuModuleGetFunction, (void **, void *, const char *), &made->function, made->module,
       "blend");
    return made;
}

static void kernel_free(void *made)
{
    CU(cuModuleUnload, (void *), ((kernel *)made)->module);
    free(made);
}

static void launch(void *queue, void *made, void *to, void *from, size_t floats, int32_t rounds)
{
    const kernel *blend = made;
    rounds += blend->extra_rounds;
    void *arguments[] = {&from, &to, &rounds};
    CU(cuLaunchKernel,
       (void *, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned, void *,
        void **, void **),
       blend->function, (unsigned)floats / 64, 1, 1, 64, 1, 1, 0, queue, arguments, NULL);
}

static void flush(void *queue)
{
    (void)queue;
}

static void finish_by_event(void *queue, bool polls)
{
    void *event = NULL;
    CU(cuEventCreate, (void **, unsigned), &event, 2);
    CU(cuEventRecord, (void *, void *), event, queue);
    while (polls && CU_STATUS(cuEventQuery, (void *), event) != 0)
        continue;
    CU(cuEventSynchronize, (void *), event);
    CU(cuEventDestroy, (void *), event);
}

const test_api cuda_api = {open_device, close_device, enter_thread,   queue_new,   queue_free,
                           memory_new,  memory_free,  pinned_new,     pinned_free, upload,
                           download,    copy,         kernel_new,     kernel_free, launch,
                           flush,       finish,       finish_by_event};
