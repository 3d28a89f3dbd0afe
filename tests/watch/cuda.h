/* The CUDA driver as cudart gets it: dlopen, one dlsym, and cuGetProcAddress for the rest. */
#ifndef TESTS_WATCH_CUDA_H
#define TESTS_WATCH_CUDA_H

#include "api.h"

extern bool cuda_uses_thread_streams;

void *cuda_function(const char *name, int version);

/* Calls a function with these types and arguments, and gives its status. */
#define CU_STATUS(name, types, ...) ((int(*) types)cuda_function(#name, 12000))(__VA_ARGS__)
#define CU(name, types, ...) EXPECT(CU_STATUS(name, types, __VA_ARGS__) == 0)

#endif
