/* The few things that the test programs do, on either API. Any failure ends the program. */
#ifndef TESTS_WATCH_API_H
#define TESTS_WATCH_API_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct test_api {
    void (*open)(void);
    void (*close)(void);
    void (*enter_thread)(void);
    void *(*queue_new)(int number); /* CUDA's number 0 is its default stream */
    void (*queue_free)(void *queue);
    void *(*memory_new)(size_t bytes); /* NULL if there is none left */
    void (*memory_free)(void *memory);
    void *(*pinned_new)(void *queue, size_t bytes, void **handle);
    void (*pinned_free)(void *queue, void *host, void *handle);
    void (*upload)(void *queue, void *to, size_t offset, const void *from, size_t bytes,
                   bool blocks);
    void (*download)(void *queue, void *to, void *from, size_t offset, size_t bytes, bool blocks);
    void (*copy)(void *queue, void *to, void *from, size_t bytes);
    /* Builds anew each time. A launch does x = x * 0.999 + 0.5 that many `rounds`. */
    void *(*kernel_new)(int variant);
    void (*kernel_free)(void *kernel);
    void (*launch)(void *queue, void *kernel, void *to, void *from, size_t floats, int32_t rounds);
    void (*flush)(void *queue);
    void (*finish)(void *queue);
    void (*finish_by_event)(void *queue, bool polls);
} test_api;

extern const test_api opencl_api;
extern const test_api cuda_api;

/* "opencl", "cuda", or "cuda-per-thread" for its other default stream. It is opened. */
const test_api *api_named(const char *name);

uint64_t hash_more(uint64_t hash, const void *bytes, size_t count);
/* Filled with floats that depend on the seed. */
float *floats_new(size_t count, uint32_t seed);

/* Ends the program unless it holds. */
#define EXPECT(condition) expect_true((condition), #condition, __FILE__, __LINE__)
void expect_true(bool holds, const char *condition, const char *file, int line);

#endif
