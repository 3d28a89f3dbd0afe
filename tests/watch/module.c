/* A plugin that links both APIs itself, out of the sight of the program that opens it. */
#include <CL/cl.h>
#include <dlfcn.h>
#include <stdint.h>

int cuInit(unsigned flags);
int cuGetProcAddress_v2(const char *name, void **function, int version, uint64_t flags,
                        unsigned *outcome);
int call(void);

int call(void)
{
    cl_uint platforms = 0;
    int devices = 0;
    int (*count_devices)(int *) = NULL;
    /* Only from here is the next cuDeviceGet the driver's, and this function in the default scope.
     */
    return dlsym(RTLD_NEXT, "cuDeviceGet") == NULL || dlsym(RTLD_DEFAULT, "call") == NULL ||
           dlsym(RTLD_NEXT, "call") != NULL || dlsym(RTLD_DEFAULT, "cuInit") == NULL ||
           clGetPlatformIDs(0, NULL, &platforms) != CL_SUCCESS || cuInit(0) != 0 ||
           cuGetProcAddress_v2("cuDeviceGetCount", (void **)&count_devices, 12000, 0, NULL) != 0 ||
           count_devices(&devices) != 0;
}
