#include "api.h"

#include <err.h>
#include <stdlib.h>
#include <string.h>

#include "cuda.h"

const test_api *api_named(const char *name)
{
    const test_api *api = strcmp(name, "opencl") == 0 ? &opencl_api : &cuda_api;
    cuda_uses_thread_streams = strcmp(name, "cuda-per-thread") == 0;
    api->open();
    return api;
}

__attribute__((no_sanitize("thread"))) uint64_t hash_more(uint64_t hash, const void *bytes,
                                                          size_t count)
{
    const uint32_t *words = bytes;
    for (size_t i = 0; i < count / sizeof *words; i++)
        hash = (hash ^ words[i]) * UINT64_C(0x100000001b3);
    return hash;
}

float *floats_new(size_t count, uint32_t seed)
{
    float *floats = malloc(count * sizeof *floats);
    if (floats == NULL)
        abort();
    for (size_t i = 0; i < count; i++)
        floats[i] = (float)((i * 31 + (size_t)seed * 7919) % 10007);
    return floats;
}

void expect_true(bool holds, const char *condition, const char *file, int line)
{
    if (!holds)
        errx(1, "%s:%d: not so: %s", file, line, condition);
}
