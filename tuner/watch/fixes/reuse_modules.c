/* reuse_programs, for CUDA: an unloaded module is kept for the next load of the same image. A load
 * resets a module's variables and its kernels' attributes, so it must have had neither. */
#include <stdlib.h>

#include "watch/cuda/image.h"
#include "watch/cuda/real.h"
#include "watch/fixes/fix.h"
#include "watch/gates.h"

enum {
    MOST_MODULES = 32,
    MOST_IMAGE_BYTES = 8 << 20,
};

typedef struct module {
    const gt_driver *driver; /* NULL in a free entry */
    void *context;
    void *handle;
    void *image;
    size_t bytes;
    bool is_unloaded; /* by the program */
} module;

/* Under GT_LOCK_OBJECTS. */
static module modules[MOST_MODULES];

static module take(module *entry)
{
    const module taken = *entry;
    *entry = (module){0};
    free(taken.image);
    return taken;
}

static bool give_up(gt_owner owner)
{
    bool held = false;
    for (module *at = modules; at < modules + MOST_MODULES; at++) {
        gt_lock(GT_LOCK_OBJECTS);
        const module taken = at->is_unloaded && gt_owner_has(owner, at->driver, at->context)
                                 ? take(at)
                                 : (module){0};
        gt_unlock(GT_LOCK_OBJECTS);
        CUcontext popped = NULL;
        if (taken.is_unloaded && GT_CU(cuCtxPushCurrent_v2)(taken.context) == 0) {
            (void)GT_CU(cuModuleUnload)(taken.handle);
            (void)GT_CU(cuCtxPopCurrent_v2)(&popped);
        }
        held = held || taken.is_unloaded;
    }
    return held;
}

static void forget_loaded(void)
{
    gt_lock(GT_LOCK_OBJECTS);
    for (module *at = modules; at < modules + MOST_MODULES; at++) {
        if (!at->is_unloaded)
            (void)take(at);
    }
    gt_unlock(GT_LOCK_OBJECTS);
}

static bool is_on(const gt_api_call *call)
{
    return call->reusable && gt_fixes_get(call->fixes, GT_FIX_REUSE_PROGRAMS) != 0 &&
           !gt_is_gated(call->driver);
}

static void load(gt_api_call *call)
{
    const void *context = call->driver->context_of(call);
    const size_t bytes = gt_cuda_image_bytes(call->text);
    gt_lock(GT_LOCK_OBJECTS);
    for (module *at = modules; at < modules + MOST_MODULES && !call->answered; at++) {
        if (at->is_unloaded && at->context == context && at->bytes == bytes &&
            memcmp(at->image, call->text, bytes) == 0) {
            at->is_unloaded = false;
            gt_call_answer_with(call, at->handle);
            gt_count_applied(GT_FIX_REUSE_PROGRAMS);
        }
    }
    gt_unlock(GT_LOCK_OBJECTS);
}

static module *find(const void *handle)
{
    for (module *at = modules; at < modules + MOST_MODULES; at++) {
        if (at->handle == handle)
            return at;
    }
    return NULL;
}

/* An unload waits for the kernels that are running. */
static void unload(gt_api_call *call)
{
    gt_lock(GT_LOCK_OBJECTS);
    const module *known = find(call->object);
    const void *context = known != NULL ? known->context : NULL;
    gt_unlock(GT_LOCK_OBJECTS);
    const bool keeps = context != NULL && is_on(call) &&
                       context == call->driver->context_of(call) && call->driver->drain(call);
    gt_lock(GT_LOCK_OBJECTS);
    module *entry = find(call->object);
    if (entry != NULL && keeps && !entry->is_unloaded) {
        entry->is_unloaded = true;
        gt_call_answer(call, 0);
    } else if (entry != NULL) {
        (void)take(entry);
    }
    gt_unlock(GT_LOCK_OBJECTS);
}

static void before(gt_api_call *call)
{
    if (call->driver->api != GT_API_CUDA)
        return;
    if (call->kind == GT_CALL_BUILD && is_on(call) && call->text != NULL && call->made != NULL)
        load(call);
    else if (call->kind == GT_CALL_PROGRAM_RELEASE && call->object != NULL)
        unload(call);
    else if (call->kind == GT_CALL_KERNEL_CHANGE || call->kind == GT_CALL_CONTEXT_END)
        forget_loaded();
}

static void after(gt_api_call *call)
{
    if (call->driver->api != GT_API_CUDA || call->kind != GT_CALL_BUILD || call->answered ||
        gt_call_made(call) == NULL || !is_on(call) || gt_cuda_image_may_have_variables(call->text))
        return;
    const size_t bytes = gt_cuda_image_bytes(call->text);
    void *context = call->driver->context_of(call);
    void *image = bytes <= MOST_IMAGE_BYTES ? malloc(bytes) : NULL;
    if (image == NULL)
        return;
    memcpy(image, call->text, bytes);
    gt_lock(GT_LOCK_OBJECTS);
    module *entry = find(NULL);
    if (entry != NULL)
        *entry = (module){call->driver, context, gt_call_made(call), image, bytes, false};
    gt_unlock(GT_LOCK_OBJECTS);
    if (entry == NULL)
        free(image);
}

const gt_fix_hooks gt_fix_reuse_modules = {.before = before, .after = after, .give_up = give_up};
