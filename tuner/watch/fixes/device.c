/* device: the chosen OpenCL device, and its platform, come first in every list that has them. CUDA
 * has CUDA_VISIBLE_DEVICES for that. */
#include <stdio.h>
#include <stdlib.h>

#include "watch/fixes/fix.h"
#include "watch/opencl/arguments.h"
#include "watch/opencl/real.h"

enum {
    MOST_LISTED = 64,
    NAME_BYTES = 256,
};

typedef struct choice {
    cl_platform_id platform;
    cl_device_id device;
} choice;

/* Some drivers pad their names. */
static const char *trimmed(char *name)
{
    size_t length = strlen(name);
    while (length > 0 && name[length - 1] == ' ')
        name[--length] = '\0';
    return name + strspn(name, " ");
}

static void describe(cl_platform_id platform, cl_device_id device, char *text, size_t room)
{
    char platform_name[NAME_BYTES] = "", name[NAME_BYTES] = "";
    (void)GT_CL(clGetPlatformInfo)(platform, CL_PLATFORM_NAME, NAME_BYTES - 1, platform_name, NULL);
    (void)GT_CL(clGetDeviceInfo)(device, CL_DEVICE_NAME, NAME_BYTES - 1, name, NULL);
    snprintf(text, room, "\t%s\t%s", trimmed(platform_name), trimmed(name));
}

static choice find_choice(const char *wanted)
{
    char *names = NULL;
    unsigned long ordinal = strtoul(wanted, &names, 10);
    cl_platform_id platforms[MOST_LISTED];
    cl_uint platform_count = 0;
    (void)GT_CL(clGetPlatformIDs)(MOST_LISTED, platforms, &platform_count);
    for (size_t i = 0; i < gt_smaller(platform_count, MOST_LISTED); i++) {
        cl_device_id devices[MOST_LISTED];
        cl_uint count = 0;
        (void)GT_CL(clGetDeviceIDs)(platforms[i], CL_DEVICE_TYPE_ALL, MOST_LISTED, devices, &count);
        for (size_t k = 0; k < gt_smaller(count, MOST_LISTED); k++) {
            char text[2 * NAME_BYTES + 2];
            describe(platforms[i], devices[k], text, sizeof text);
            if (strcmp(text, names) == 0 && ordinal-- == 0)
                return (choice){platforms[i], devices[k]};
        }
    }
    return (choice){0};
}

/* The program's list may have been too short to reach it. The others keep their order. */
static void put_first(const gt_cl_listing *listing, void *const *all, size_t count, void *chosen)
{
    size_t place = 0;
    while (place < count && all[place] != chosen)
        place++;
    if (place == count)
        return;
    void **shown = listing->items;
    for (size_t i = 0; i < gt_smaller(listing->room, place + 1); i++)
        shown[i] = i == 0 ? chosen : all[i - 1];
    gt_count_applied(GT_FIX_DEVICE);
}

static void after(gt_api_call *call)
{
    const char *wanted = gt_this_process()->device;
    const gt_cl_listing *listing = call->more;
    if (call->kind != GT_CALL_DISCOVER || call->driver->api != GT_API_OPENCL || call->status != 0 ||
        wanted == NULL || gt_fixes_get(call->fixes, GT_FIX_DEVICE) == 0 || listing->items == NULL)
        return;
    const choice chosen = find_choice(wanted);
    const bool lists_platforms = call->function == GT_CL_clGetPlatformIDs;
    void *all[MOST_LISTED];
    cl_uint count = 0;
    if (lists_platforms)
        (void)GT_CL(clGetPlatformIDs)(MOST_LISTED, (cl_platform_id *)all, &count);
    else
        (void)GT_CL(clGetDeviceIDs)(call->object, call->options, MOST_LISTED, (cl_device_id *)all,
                                    &count);
    put_first(listing, all, gt_smaller(count, MOST_LISTED),
              lists_platforms ? (void *)chosen.platform : chosen.device);
}

const gt_fix_hooks gt_fix_device = {.after = after};
