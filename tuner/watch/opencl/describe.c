#include "watch/opencl/describe.h"

#include <stdio.h>
#include <stdlib.h>

#include "watch/gates.h"
#include "watch/hash.h"
#include "watch/opencl/profiling.h"
#include "watch/ring.h"

enum {
    NAME_BYTES = 256,
    DEVICE_PCI_BUS_INFO_KHR = 0x410f,
};

/* The program will call these through the address, past the library. */
void gt_cl_conclude_extension(gt_api_call *call)
{
    static const char *const starts[] = {"clEnqueue", "clCommand", "clCreateCommand", "clRetainMem",
                                         "clReleaseMem"};
    for (size_t i = 0; i < GT_LENGTH(starts); i++) {
        if (strncmp(call->text, starts[i], strlen(starts[i])) == 0)
            gt_note_unseen_work(call);
    }
    call->made = NULL;
}

void gt_cl_describe_queue(gt_api_call *call)
{
    gt_cl_queue_properties *list = call->more;
    for (const cl_queue_properties *at = list != NULL ? list->given : NULL; at != NULL; at += 2) {
        list->given_count = (size_t)(at - list->given) + 1;
        if (at[0] == 0)
            break;
        call->options |= at[0] == CL_QUEUE_PROPERTIES ? at[1] : 0;
    }
    if (call->options & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE)
        call->flags |= GT_CALL_OUT_OF_ORDER;
    gt_cl_add_profiling(call);
}

/* A question that fails may reach the program's callback for errors. */
static bool has_extension(cl_device_id device, const char *name)
{
    size_t bytes = 0;
    (void)GT_CL(clGetDeviceInfo)(device, CL_DEVICE_EXTENSIONS, 0, NULL, &bytes);
    char *names = calloc(bytes + 1, 1);
    const bool has =
        names != NULL &&
        GT_CL(clGetDeviceInfo)(device, CL_DEVICE_EXTENSIONS, bytes, names, NULL) == CL_SUCCESS &&
        strstr(names, name) != NULL;
    free(names);
    return has;
}

static void note_device(cl_device_id device)
{
    char name[NAME_BYTES] = "", text[2 * NAME_BYTES];
    cl_bool unified = CL_FALSE;
    cl_device_type type = 0;
    cl_uint pci[4];
    __typeof__(clGetDeviceInfo) *ask = GT_CL(clGetDeviceInfo);
    (void)ask(device, CL_DEVICE_NAME, sizeof name - 1, name, NULL);
    (void)ask(device, CL_DEVICE_HOST_UNIFIED_MEMORY, sizeof unified, &unified, NULL);
    (void)ask(device, CL_DEVICE_TYPE, sizeof type, &type, NULL);
    if (has_extension(device, "cl_khr_pci_bus_info") &&
        ask(device, DEVICE_PCI_BUS_INFO_KHR, sizeof pci, pci, NULL) == CL_SUCCESS)
        snprintf(text, sizeof text, "%s\t%04x:%02x:%02x.%x", name, pci[0], pci[1], pci[2], pci[3]);
    else
        snprintf(text, sizeof text, "%s\t", name);
    gt_ring_put_note((gt_record){.kind = GT_NOTE_DEVICE,
                                 .api = GT_API_OPENCL,
                                 .detail = (unified ? GT_NOTED_SHARES_HOST_MEMORY : 0U) |
                                           (type & CL_DEVICE_TYPE_CPU ? GT_NOTED_CPU : 0U)},
                     text);
}

void gt_cl_conclude_queue(gt_api_call *call)
{
    gt_cl_note_profiling(call);
    if (gt_this_process()->segment != NULL)
        note_device(call->object);
}

void gt_cl_conclude_image(gt_api_call *call)
{
    (void)GT_CL(clGetMemObjectInfo)(gt_call_made(call), CL_MEM_SIZE, sizeof call->bytes,
                                    &call->bytes, NULL);
}

void gt_cl_conclude_program(gt_api_call *call)
{
    const gt_cl_sources *sources = call->more;
    for (size_t i = 0; i < sources->count && gt_this_process()->segment != NULL; i++) {
        const size_t length = sources->lengths != NULL ? sources->lengths[i] : 0;
        call->detail = length > 0 ? gt_hash_bytes(call->detail, sources->parts[i], length)
                                  : gt_hash_text(call->detail, sources->parts[i]);
    }
}

void gt_cl_describe_build(gt_api_call *call)
{
    const gt_cl_build *build = call->more;
    cl_device_id devices[NAME_BYTES] = {0};
    if (gt_this_process()->segment == NULL)
        return;
    if (build->devices != NULL && build->device_count > 0)
        devices[0] = build->devices[0];
    else
        (void)GT_CL(clGetProgramInfo)(call->object, CL_PROGRAM_DEVICES, sizeof devices, devices,
                                      NULL);
    call->detail = gt_hash_text((uintptr_t)devices[0], call->text);
}

void gt_cl_conclude_kernels(gt_api_call *call)
{
    gt_cl_listing *listing = call->more;
    if (listing->items == NULL)
        return;
    (void)GT_CL(clGetProgramInfo)(call->object, CL_PROGRAM_NUM_KERNELS, sizeof listing->count,
                                  &listing->count, NULL);
    listing->count = gt_smaller(listing->count, listing->room);
    for (size_t i = 0; i < listing->count && gt_this_process()->segment != NULL; i++) {
        char name[NAME_BYTES] = "";
        cl_kernel kernel = ((cl_kernel *)listing->items)[i];
        (void)GT_CL(clGetKernelInfo)(kernel, CL_KERNEL_FUNCTION_NAME, sizeof name - 1, name, NULL);
        gt_ring_put_kernel(kernel, call->given_object, name);
    }
}

void gt_cl_describe_poll(gt_api_call *call)
{
    if (call->query.name != CL_EVENT_COMMAND_EXECUTION_STATUS || call->query.value == NULL)
        return;
    call->kind = GT_CALL_POLL;
    call->wait_count = 1;
}

void gt_cl_conclude_poll(gt_api_call *call)
{
    if (call->kind == GT_CALL_POLL && *(const cl_int *)call->query.value == CL_COMPLETE)
        call->flags |= GT_CALL_READY;
}
