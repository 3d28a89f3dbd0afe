/* reuse_programs, for OpenCL: a built program is kept, and stands in for later ones whose source,
 * headers, options and devices are the same. */
#include <stdlib.h>

#include "watch/fixes/build_inputs.h"
#include "watch/fixes/contexts.h"
#include "watch/fixes/fix.h"
#include "watch/fixes/stand_ins.h"
#include "watch/opencl/arguments.h"

enum {
    MOST_KEPT = 32,
    MOST_DEVICES = 64,
};

typedef struct kept_program {
    const gt_driver *driver;
    void *context;
    gt_build_inputs *inputs;
    cl_program built; /* retained */
    uint64_t used;
} kept_program;

/* Under GT_LOCK_OBJECTS. */
static kept_program kept[MOST_KEPT];
static uint64_t builds;

static bool discard(kept_program entry)
{
    if (entry.built != NULL)
        (void)GT_CL(clReleaseProgram)(entry.built);
    gt_build_inputs_free(entry.inputs);
    return entry.built != NULL;
}

static bool give_up(gt_owner owner)
{
    bool held = false;
    for (kept_program *at = kept; at < kept + MOST_KEPT; at++) {
        gt_lock(GT_LOCK_OBJECTS);
        const kept_program taken =
            gt_owner_has(owner, at->driver, at->context) ? *at : (kept_program){0};
        if (taken.built != NULL)
            *at = (kept_program){0};
        gt_unlock(GT_LOCK_OBJECTS);
        held = discard(taken) || held;
    }
    return held;
}

/* Free it. `bytes` doesn't count the final NUL. */
static char *source_of(cl_program program, size_t *bytes)
{
    if (GT_CL(clGetProgramInfo)(program, CL_PROGRAM_SOURCE, 0, NULL, bytes) != CL_SUCCESS ||
        *bytes == 0)
        return NULL;
    char *source = malloc(*bytes);
    if (source != NULL &&
        GT_CL(clGetProgramInfo)(program, CL_PROGRAM_SOURCE, *bytes, source, NULL) == CL_SUCCESS) {
        --*bytes;
        return source;
    }
    free(source);
    return NULL;
}

/* From 2.0 on a program may have variables of its own, which two mustn't share, and not every
 * driver that allows them admits to them. */
static bool may_have_variables(const char *options)
{
    for (const char *at = options; (at = strstr(at, "-cl-std=")) != NULL; at++) {
        if (strncmp(at, "-cl-std=CL1.", strlen("-cl-std=CL1.")) != 0)
            return true;
    }
    return false;
}

static bool has_variables(cl_program program)
{
    cl_device_id devices[MOST_DEVICES];
    size_t device_bytes = 0;
    size_t bytes = 0;
    if (GT_CL(clGetProgramInfo)(program, CL_PROGRAM_DEVICES, sizeof devices, devices,
                                &device_bytes) != CL_SUCCESS)
        return true;
    for (size_t i = 0; i < device_bytes / sizeof(cl_device_id) && bytes == 0; i++)
        (void)GT_CL(clGetProgramBuildInfo)(program, devices[i],
                                           CL_PROGRAM_BUILD_GLOBAL_VARIABLE_TOTAL_SIZE,
                                           sizeof bytes, &bytes, NULL);
    return bytes > 0;
}

static gt_build_inputs *inputs_of(const gt_api_call *call)
{
    const gt_cl_build *build = call->more;
    const char *options = call->text != NULL ? call->text : "";
    size_t bytes = 0;
    char *source = may_have_variables(options) ? NULL : source_of(call->given_object, &bytes);
    gt_build_inputs *inputs =
        source != NULL
            ? gt_build_inputs_new(build->devices, build->device_count * sizeof(cl_device_id),
                                  options, source, bytes)
            : NULL;
    free(source);
    return inputs;
}

/* Retained. Retaining can't call the program back, so it is done under the lock. */
static cl_program find_built(const void *context, const gt_build_inputs *inputs)
{
    cl_program built = NULL;
    gt_lock(GT_LOCK_OBJECTS);
    for (kept_program *at = kept; at < kept + MOST_KEPT && built == NULL; at++) {
        if (at->context == context && gt_build_inputs_equal(at->inputs, inputs) &&
            GT_CL(clRetainProgram)(at->built) == CL_SUCCESS) {
            built = at->built;
            at->used = ++builds;
        }
    }
    gt_unlock(GT_LOCK_OBJECTS);
    return built;
}

static void keep(kept_program entry)
{
    (void)GT_CL(clRetainProgram)(entry.built);
    gt_lock(GT_LOCK_OBJECTS);
    if (gt_context_is_held(entry.driver, entry.context)) {
        kept_program *oldest = kept;
        for (kept_program *at = kept; at < kept + MOST_KEPT; at++)
            oldest = at->used < oldest->used ? at : oldest;
        const kept_program evicted = *oldest;
        entry.used = ++builds;
        *oldest = entry;
        entry = evicted;
    }
    gt_unlock(GT_LOCK_OBJECTS);
    (void)discard(entry);
}

/* Free it. NULL unless the program is built for that device. */
static char *options_of(cl_program program, cl_device_id device)
{
    __typeof__(clGetProgramBuildInfo) *ask = GT_CL(clGetProgramBuildInfo);
    cl_build_status status = CL_BUILD_NONE;
    size_t bytes = 0;
    (void)ask(program, device, CL_PROGRAM_BUILD_STATUS, sizeof status, &status, NULL);
    if (status != CL_BUILD_SUCCESS)
        return NULL;
    (void)ask(program, device, CL_PROGRAM_BUILD_OPTIONS, 0, NULL, &bytes);
    char *options = calloc(bytes + 1, 1);
    if (options != NULL)
        (void)ask(program, device, CL_PROGRAM_BUILD_OPTIONS, bytes, options, NULL);
    return options;
}

/* Returns how many devices the program is built for and the call leaves as they are. If there is a
 * `copy`, it gets the same builds. */
static size_t other_builds(const gt_api_call *call, cl_context context, cl_program copy)
{
    const gt_cl_build *build = call->more;
    cl_device_id devices[MOST_DEVICES] = {0};
    size_t count = 0;
    if (build->devices != NULL)
        (void)GT_CL(clGetContextInfo)(context, CL_CONTEXT_DEVICES, sizeof devices, devices, NULL);
    for (size_t i = 0; i < MOST_DEVICES && devices[i] != NULL; i++) {
        size_t listed = 0;
        while (listed < build->device_count && build->devices[listed] != devices[i])
            listed++;
        char *options = listed == build->device_count ? options_of(call->object, devices[i]) : NULL;
        if (options != NULL && copy != NULL)
            (void)GT_CL(clBuildProgram)(copy, 1, &devices[i], options, NULL, NULL);
        count += options != NULL;
        free(options);
    }
    return count;
}

/* Others rely on the program as it is, so a copy of it is built instead, and stands in for it. */
static void build_a_copy(gt_api_call *call, cl_context context)
{
    size_t bytes = 0;
    cl_int status = CL_OUT_OF_HOST_MEMORY;
    char *source = source_of(call->given_object, &bytes);
    cl_program copy =
        source != NULL
            ? GT_CL(clCreateProgramWithSource)(context, 1, (const char **)&source, &bytes, &status)
            : NULL;
    free(source);
    if (copy == NULL) {
        gt_call_answer(call, status);
        return;
    }
    (void)other_builds(call, context, copy);
    gt_program_set_stand_in(call->given_object, call->object = copy);
    gt_program_set_shared(call->given_object, false);
}

/* What the driver is sure to refuse. */
static bool is_malformed(const gt_cl_build *build)
{
    return (build->devices == NULL) != (build->device_count == 0) ||
           (build->notify == NULL && build->notify_data != NULL);
}

static void begin_build(gt_api_call *call)
{
    gt_cl_build *build = call->more;
    const gt_program_state state = gt_program_state_of(call->object);
    if (state.context == NULL || is_malformed(build))
        return;
    const bool is_mended = state.stand_in != NULL || state.is_shared;
    if (state.kernel_count > 0) {
        if (is_mended)
            gt_call_answer(call, CL_INVALID_OPERATION);
        return;
    }
    call->object = state.stand_in != NULL ? state.stand_in : call->object;
    if (call->function == GT_CL_clBuildProgram &&
        gt_fixes_get(call->fixes, GT_FIX_REUSE_PROGRAMS) != 0 &&
        other_builds(call, state.context, NULL) == 0)
        call->build = inputs_of(call);
    /* The callback must get the program's own handle, so the build is waited for. */
    if (call->build != NULL || is_mended) {
        build->owed = build->notify;
        build->owed_data = build->notify_data;
        build->notify = NULL;
        build->notify_data = NULL;
    }
    cl_program built = find_built(state.context, call->build);
    if (built != NULL) {
        gt_program_set_stand_in(call->given_object, built);
        gt_program_set_shared(call->given_object, true);
        gt_call_answer(call, CL_SUCCESS);
        gt_count_applied(GT_FIX_REUSE_PROGRAMS);
    } else if (state.is_shared) {
        build_a_copy(call, state.context);
    }
}

static void end_build(gt_api_call *call)
{
    const gt_cl_build *build = call->more;
    /* A header may have changed while the compiler read it. */
    gt_build_inputs *inputs = call->build != NULL && !call->answered && call->status == CL_SUCCESS
                                  ? inputs_of(call)
                                  : NULL;
    if (gt_build_inputs_equal(inputs, call->build) && !has_variables(call->object)) {
        gt_program_set_shared(call->given_object, true);
        keep((kept_program){call->driver, gt_program_state_of(call->given_object).context, inputs,
                            call->object, 0});
    } else {
        gt_build_inputs_free(inputs);
    }
    gt_build_inputs_free(call->build);
    if (build->owed != NULL &&
        (call->status == CL_SUCCESS || call->status == CL_BUILD_PROGRAM_FAILURE ||
         call->status == CL_COMPILE_PROGRAM_FAILURE))
        build->owed(call->given_object, build->owed_data);
}

static bool builds_a_program(const gt_api_call *call)
{
    return call->function == GT_CL_clBuildProgram || call->function == GT_CL_clCompileProgram;
}

static void before(gt_api_call *call)
{
    if (call->driver->api == GT_API_OPENCL)
        (builds_a_program(call) ? begin_build : gt_stand_ins_before)(call);
}

static void after(gt_api_call *call)
{
    if (call->driver->api == GT_API_OPENCL)
        (builds_a_program(call) ? end_build : gt_stand_ins_after)(call);
}

const gt_fix_hooks gt_fix_reuse_programs = {.before = before, .after = after, .give_up = give_up};
