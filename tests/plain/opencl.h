/* OpenCL by hand, for the tests and benchmarks that must owe nothing to gputune's own engine.
 * Any failure ends the program with a message. */
#ifndef TESTS_PLAIN_OPENCL_H
#define TESTS_PLAIN_OPENCL_H

#include <CL/cl.h>

#define MUST(call) plain_require((call), #call)

typedef struct plain_cl {
    cl_device_id device;
    cl_context context;
    cl_program program;
} plain_cl;

void plain_require(cl_int status, const char *what);

/* Builds a source file for the first device of that type, on any platform. */
plain_cl plain_open(cl_device_type type, const char *path, const char *options);
void plain_close(const plain_cl *cl);

cl_command_queue plain_queue(const plain_cl *cl);
cl_kernel plain_kernel(const plain_cl *cl, const char *name);
cl_mem plain_buffer(const plain_cl *cl, cl_mem_flags flags, size_t bytes, void *host);

#endif
