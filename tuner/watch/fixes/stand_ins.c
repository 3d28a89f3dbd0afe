#include "watch/fixes/stand_ins.h"

#include <stdlib.h>

#include "watch/handles.h"
#include "watch/opencl/arguments.h"

typedef struct program {
    gt_handle handle;
    gt_program_state state;
    size_t references;
} program;

typedef struct kernel {
    gt_handle handle;
    cl_program program;
    size_t references;
    bool holds_program; /* as the driver's kernel would, if it were that program's */
} kernel;

/* Under GT_LOCK_OBJECTS. */
static gt_handles programs;
static gt_handles kernels;

gt_program_state gt_program_state_of(cl_program handle)
{
    gt_lock(GT_LOCK_OBJECTS);
    const program *known = gt_handles_find(&programs, handle);
    const gt_program_state state = known != NULL ? known->state : (gt_program_state){0};
    gt_unlock(GT_LOCK_OBJECTS);
    return state;
}

static void release_program(cl_program handle)
{
    if (handle != NULL)
        (void)GT_CL(clReleaseProgram)(handle);
}

void gt_program_set_stand_in(cl_program handle, cl_program stand_in)
{
    gt_lock(GT_LOCK_OBJECTS);
    program *known = gt_handles_find(&programs, handle);
    cl_program old = known != NULL ? known->state.stand_in : stand_in;
    if (known != NULL)
        known->state.stand_in = stand_in;
    gt_unlock(GT_LOCK_OBJECTS);
    release_program(old);
}

void gt_program_set_shared(cl_program handle, bool is_shared)
{
    gt_lock(GT_LOCK_OBJECTS);
    program *known = gt_handles_find(&programs, handle);
    if (known != NULL)
        known->state.is_shared = is_shared;
    gt_unlock(GT_LOCK_OBJECTS);
}

static void drop_from_program(cl_program handle, bool is_kernel)
{
    cl_program stand_in = NULL;
    gt_lock(GT_LOCK_OBJECTS);
    program *known = gt_handles_find(&programs, handle);
    size_t *count = known == NULL ? NULL
                    : is_kernel   ? &known->state.kernel_count
                                  : &known->references;
    if (count != NULL && *count > 0 && --*count == 0 &&
        known->references + known->state.kernel_count == 0) {
        stand_in = known->state.stand_in;
        gt_handles_remove(&programs, handle);
    }
    gt_unlock(GT_LOCK_OBJECTS);
    release_program(stand_in);
}

static kernel kernel_of(const void *handle)
{
    gt_lock(GT_LOCK_OBJECTS);
    const kernel *known = gt_handles_find(&kernels, handle);
    const kernel copy = known != NULL ? *known : (kernel){0};
    gt_unlock(GT_LOCK_OBJECTS);
    return copy;
}

static void release_kernel(const void *handle)
{
    gt_lock(GT_LOCK_OBJECTS);
    kernel *known = gt_handles_find(&kernels, handle);
    const kernel ended = known != NULL && --known->references == 0 ? *known : (kernel){0};
    if (ended.program != NULL)
        gt_handles_remove(&kernels, handle);
    gt_unlock(GT_LOCK_OBJECTS);
    if (ended.program != NULL)
        drop_from_program(ended.program, true);
    release_program(ended.holds_program ? ended.program : NULL);
}

static void add_kernel(cl_kernel handle, cl_program source)
{
    gt_lock(GT_LOCK_OBJECTS);
    program *known = gt_handles_find(&programs, source);
    kernel *added = known != NULL ? gt_handles_add(&kernels, handle, sizeof *added) : NULL;
    const bool holds_program = added != NULL && known->state.stand_in != NULL;
    if (added != NULL) {
        *added = (kernel){added->handle, source, 1, holds_program};
        known->state.kernel_count++;
    }
    gt_unlock(GT_LOCK_OBJECTS);
    if (holds_program)
        (void)GT_CL(clRetainProgram)(source);
}

static cl_program built_for(cl_program handle)
{
    cl_program stand_in = gt_program_state_of(handle).stand_in;
    return stand_in != NULL ? stand_in : handle;
}

static void link_stand_ins(gt_cl_build *link)
{
    link->replaced = link->inputs != NULL ? calloc(link->input_count, sizeof(cl_program)) : NULL;
    if (link->replaced == NULL)
        return;
    for (size_t i = 0; i < link->input_count; i++)
        link->replaced[i] = built_for(link->inputs[i]);
    link->inputs = link->replaced;
}

void gt_stand_ins_before(gt_api_call *call)
{
    const bool asks_for_itself =
        call->function == GT_CL_clGetProgramInfo && call->query.name == CL_PROGRAM_REFERENCE_COUNT;
    if (call->kind == GT_CALL_PROGRAM_RELEASE)
        drop_from_program(call->object, false);
    else if (call->kind == GT_CALL_KERNEL_RELEASE)
        release_kernel(call->object);
    else if (call->function == GT_CL_clLinkProgram)
        link_stand_ins(call->more);
    else if ((call->kind == GT_CALL_PROGRAM_QUERY && !asks_for_itself) ||
             (call->kind == GT_CALL_KERNEL_NEW && call->function != GT_CL_clCloneKernel))
        call->object = built_for(call->object);
}

static void add_kernels(const gt_api_call *call)
{
    const gt_cl_listing *listing = call->more;
    if (call->function == GT_CL_clCloneKernel)
        add_kernel(gt_call_made(call), kernel_of(call->object).program);
    else if (call->function == GT_CL_clCreateKernel)
        add_kernel(gt_call_made(call), call->given_object);
    for (size_t i = 0; listing != NULL && i < listing->count; i++)
        add_kernel(((cl_kernel *)listing->items)[i], call->given_object);
}

static void count_reference(const gt_api_call *call)
{
    gt_lock(GT_LOCK_OBJECTS);
    program *owner = call->kind == GT_CALL_PROGRAM_NEW
                         ? gt_handles_add(&programs, gt_call_made(call), sizeof *owner)
                         : gt_handles_find(&programs, call->object);
    kernel *retained = gt_handles_find(&kernels, call->object);
    if (owner != NULL && call->kind == GT_CALL_PROGRAM_NEW)
        owner->state.context = call->context;
    if (owner != NULL)
        owner->references++;
    else if (retained != NULL)
        retained->references++;
    gt_unlock(GT_LOCK_OBJECTS);
}

void gt_stand_ins_after(gt_api_call *call)
{
    if (call->function == GT_CL_clLinkProgram)
        free(((gt_cl_build *)call->more)->replaced);
    if (call->status != CL_SUCCESS)
        return;
    if (call->function == GT_CL_clCreateProgramWithSource || call->kind == GT_CALL_PROGRAM_RETAIN ||
        call->kind == GT_CALL_KERNEL_RETAIN) {
        count_reference(call);
    } else if (call->kind == GT_CALL_KERNEL_NEW) {
        add_kernels(call);
    } else if (call->function == GT_CL_clGetKernelInfo && call->query.name == CL_KERNEL_PROGRAM &&
               call->query.value != NULL) {
        const kernel asked = kernel_of(call->object);
        if (asked.program != NULL)
            memcpy(call->query.value, &asked.program, sizeof(cl_program));
    }
}
