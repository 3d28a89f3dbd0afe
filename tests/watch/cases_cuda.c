/* CUDA's own, on the stand-in driver. */
#include <stdlib.h>

#include "cases.h"
#include "cuda.h"

/* Any wait of the library's own would spoil the capture. */
static void graph(const test_api *api, void *queue, char **words)
{
    (void)words;
    void *pinned = NULL, *captured = NULL, *launchable = NULL;
    float *results = api->pinned_new(queue, BYTES, &pinned), *floats = floats_new(FLOATS, 1);
    void *kernel = api->kernel_new(0), *memory = api->memory_new(BYTES);
    void *stream = api->queue_new(1);
    CU(cuStreamBeginCapture, (void *, unsigned), stream, 2);
    api->launch(stream, kernel, memory, memory, FLOATS, 1);
    api->download(stream, results, memory, 0, BYTES, false);
    api->upload(queue, memory, 0, floats, BYTES, true);
    CU(cuStreamEndCapture, (void *, void **), stream, &captured);
    CU(cuGraphInstantiateWithFlags, (void **, void *, uint64_t), &launchable, captured, 0);
    for (int i = 0; i < 5; i++) {
        api->upload(stream, memory, 0, floats, BYTES, true);
        CU(cuGraphLaunch, (void *, void *), launchable, stream);
        api->finish(stream);
        EXPECT(results[0] == floats[0] * 0.999F + 0.5F);
    }
    CU(cuGraphExecDestroy, (void *), launchable);
    CU(cuGraphDestroy, (void *), captured);
    api->queue_free(stream);
    api->memory_free(memory);
    api->kernel_free(kernel);
    api->pinned_free(queue, results, pinned);
    free(floats);
}

/* Programs rely on cuMemFree's wait, and on cuMemGetInfo's figure. */
static void frees(const test_api *api, void *queue, char **words)
{
    (void)words;
    void *pinned = NULL;
    size_t before = 0, after = 0, total = 0;
    float *results = api->pinned_new(queue, BYTES, &pinned);
    void *stream = api->queue_new(1);
    CU(cuMemGetInfo, (size_t *, size_t *), &before, &total);
    for (uint32_t i = 0; i < 3; i++) {
        float *floats = floats_new(FLOATS, i);
        void *memory = api->memory_new(BYTES);
        api->upload(queue, memory, 0, floats, BYTES, true);
        api->download(stream, results, memory, 0, BYTES, false);
        api->memory_free(memory);
        EXPECT(results[7] == floats[7]);
        free(floats);
    }
    CU(cuMemGetInfo, (size_t *, size_t *), &after, &total);
    EXPECT(after == before);
    api->queue_free(stream);
    api->pinned_free(queue, results, pinned);
}

/* A reset frees everything, and the stand-in aborts if anything is freed again. */
static void resets(const test_api *api, void *queue, char **words)
{
    (void)words;
    float *floats = floats_new(FLOATS, 1);
    for (int round = 0; round < 3; round++) {
        for (int i = 0; i < 4; i++) {
            void *memory = api->memory_new(BYTES);
            api->upload(queue, memory, 0, floats, BYTES, true);
            EXPECT(device_holds(api, queue, memory, floats, FLOATS));
            if (i != 2)
                api->memory_free(memory);
        }
        CU(cuDevicePrimaryCtxReset, (int), 0);
    }
    free(floats);
}

/* Modules that a load would make differ from the one that was unloaded. */
static void modules(const test_api *api, void *queue, char **words)
{
    (void)api, (void)queue, (void)words;
    enum {
        SHARED_BYTES = 8
    };
    for (int i = 0; i < 4; i++) {
        void *module = NULL, *function = NULL;
        int bytes = 0;
        CU(cuModuleLoadData, (void **, const void *), &module,
           i < 2 ? ".version 7.0\n.global .u32 n;" : ".version 7.0");
        CU(cuModuleGetFunction, (void **, void *, const char *), &function, module, "blend");
        CU(cuFuncGetAttribute, (int *, int, void *), &bytes, SHARED_BYTES, function);
        EXPECT(bytes != 1);
        if (i >= 2)
            CU(cuFuncSetAttribute, (void *, int, int), function, SHARED_BYTES, 1);
        CU(cuModuleUnload, (void *), module);
    }
}

/* Under a later CUDA, one function has other parameters and another has not. */
static void newer(const test_api *api, void *queue, char **words)
{
    (void)api, (void)words;
    int sum = 0;
    EXPECT(((int (*)(int, int, int *))cuda_function("cuCtxSynchronize", 99000))(2, 3, &sum) == 0 &&
           sum == 5);
    EXPECT(((int (*)(void *))cuda_function("cuStreamQuery", 99000))(queue) == 0);
}

const test_case cuda_cases[] = {
    {"graph", graph},     {"frees", frees}, {"resets", resets},
    {"modules", modules}, {"newer", newer}, {0},
};
