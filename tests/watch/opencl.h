/* What opencl_api has opened, for the cases that call OpenCL themselves. */
#ifndef TESTS_WATCH_OPENCL_H
#define TESTS_WATCH_OPENCL_H

#include <CL/cl.h>

#include "api.h"

#define CL(call) EXPECT((call) == CL_SUCCESS)

extern cl_device_id device;
extern cl_context context;

cl_program program_from(const char *source);

#endif
