/* Small programs, each of which ends with an error if the API doesn't do what it promises. */
#ifndef TESTS_WATCH_CASES_H
#define TESTS_WATCH_CASES_H

#include "api.h"

enum {
    FLOATS = 64 << 10,
    BYTES = 4 * FLOATS,
};

typedef struct test_case {
    const char *name;
    /* `words` are the rest of the command line. */
    void (*run)(const test_api *api, void *queue, char **words);
} test_case;

/* Each ends in {0}. */
extern const test_case opencl_program_cases[];
extern const test_case opencl_memory_cases[];
extern const test_case cuda_cases[];

/* Whether the device's memory begins with these floats. */
bool device_holds(const test_api *api, void *queue, void *memory, const float *floats,
                  size_t count);

#endif
