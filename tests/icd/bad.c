/* An OpenCL driver with no devices, which breaks as GPUTUNE_BAD_DRIVER says: "crash" or "hang", and
 * then "_load", "_platforms" or "_devices". */
#include <CL/cl_icd.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static void break_in(const char *place)
{
    const char *fault = getenv("GPUTUNE_BAD_DRIVER");
    if (fault == NULL || strstr(fault, place) == NULL)
        return;
    while (strstr(fault, "hang") != NULL)
        pause();
    abort();
}

__attribute__((constructor)) static void load(void)
{
    break_in("_load");
}

static cl_int get_info(cl_platform_id platform, cl_platform_info name, size_t room, void *value,
                       size_t *needed)
{
    (void)platform;
    const char *text = name == CL_PLATFORM_EXTENSIONS ? "cl_khr_icd" : "Bad";
    const size_t bytes = strlen(text) + 1;
    if (value != NULL && room >= bytes)
        memcpy(value, text, bytes);
    if (needed != NULL)
        *needed = bytes;
    return CL_SUCCESS;
}

static cl_int get_devices(cl_platform_id platform, cl_device_type type, cl_uint room,
                          cl_device_id *devices, cl_uint *count)
{
    (void)platform, (void)type, (void)room, (void)devices;
    break_in("_devices");
    if (count != NULL)
        *count = 0;
    return CL_DEVICE_NOT_FOUND;
}

static cl_int get_platforms(cl_uint room, cl_platform_id *platforms, cl_uint *count)
{
    static const cl_icd_dispatch table = {.clGetPlatformInfo = get_info,
                                          .clGetDeviceIDs = get_devices};
    static const cl_icd_dispatch *platform = &table;
    break_in("_platforms");
    if (platforms != NULL && room > 0)
        platforms[0] = (cl_platform_id)(void *)&platform;
    if (count != NULL)
        *count = 1;
    return CL_SUCCESS;
}

void *clGetExtensionFunctionAddress(const char *func_name)
{
    if (strcmp(func_name, "clIcdGetPlatformIDsKHR") == 0)
        return (void *)get_platforms;
    return strcmp(func_name, "clGetPlatformInfo") == 0 ? (void *)get_info : NULL;
}
