/* dlsym and dlopen, for programs that open the API's library themselves, as cudart and OpenCV do.
 */
#include <dlfcn.h>

#include "watch/cuda/look_up.h"
#include "watch/cuda/nvrtc.h"
#include "watch/intercept.h"
#include "watch/opencl/calls.h"
#include "watch/ring.h"
#include "watch/symbols.h"

/* Each gives the watched function in place of the real one, or else the real one. */
static const struct {
    const char *prefix;
    void *(*substitute)(const char *symbol, void *real);
} apis[] = {
    {"cl", gt_opencl_substitute},
    {"cu", gt_cuda_substitute},
    {"nvrtc", gt_nvrtc_substitute},
};

/* Without libc, which a sanitizer may be in the middle of replacing. */
GT_UNSANITIZED static size_t api_of(const char *symbol)
{
    for (size_t api = 0; api < GT_LENGTH(apis); api++) {
        size_t i = 0;
        while (apis[api].prefix[i] != '\0' && apis[api].prefix[i] == symbol[i])
            i++;
        if (apis[api].prefix[i] == '\0' && symbol[i] >= 'A' && symbol[i] <= 'Z')
            return api;
    }
    return GT_LENGTH(apis);
}

/* NULL leaves the answer to libc. `handle` may become one under which libc finds nothing. */
__attribute__((noinline)) static void *look_up(void *handle, const char *symbol, size_t api,
                                               const void *caller, bool *hidden)
{
    void *found = gt_real_dlsym()(handle, symbol);
    if (gt_is_own_address(found)) {
        /* A program may ask only to learn whether the API is there. */
        found = gt_symbol_for(symbol, caller);
        *hidden = found == NULL;
    }
    return found == NULL || gt_is_intercepting() ? found : apis[api].substitute(symbol, found);
}

/* libc tells by the return address whose scope RTLD_NEXT and RTLD_DEFAULT mean, so its dlsym must
 * be reached by a tail call. watch.mk compiles this file so that it is. */
/* NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name) */
GT_EXPORT GT_UNSANITIZED void *dlsym(void *restrict handle, const char *restrict symbol)
{
    static GT_THREAD_LOCAL bool hidden; /* the address of a local would rule out the tail call */
    const size_t api = api_of(symbol);
    if (api == GT_LENGTH(apis) || handle == RTLD_NEXT)
        return gt_real_dlsym()(handle, symbol);
    hidden = false;
    void *found = look_up(handle, symbol, api, GT_CALLER, &hidden);
    if (found != NULL)
        return found;
    if (!hidden)
        return gt_real_dlsym()(handle, symbol);
    (void)gt_real_dlsym()(RTLD_NEXT, symbol); /* for dlerror */
    return NULL;
}

__attribute__((constructor)) static void note_earlier_definitions(void)
{
    static const char *const symbols[] = {"clEnqueueNDRangeKernel", "cuLaunchKernel"};
    for (size_t i = 0; i < GT_LENGTH(symbols) && gt_this_process()->segment != NULL; i++) {
        const void *first = gt_real_dlsym()(gt_real_dlopen()(NULL, RTLD_LAZY), symbols[i]);
        const char *path = gt_is_own_address(first) ? NULL : gt_object_path(first);
        if (path != NULL && strstr(path, GT_WATCH_LIBRARY_NAME) == NULL)
            gt_ring_put_note(
                (gt_record){.kind = GT_NOTE_HIDDEN, .detail = GT_HIDDEN_BY_EARLIER_DEFINITION},
                path);
    }
}

__attribute__((noinline)) static void note_deep_binding(const char *path)
{
    gt_ring_put_note((gt_record){.kind = GT_NOTE_HIDDEN, .detail = GT_HIDDEN_BY_DEEP_BINDING},
                     path);
}

/* Likewise a tail call, since the caller's own search path counts. */
/* NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name) */
GT_EXPORT GT_UNSANITIZED void *dlopen(const char *path, int flags)
{
    if ((flags & RTLD_DEEPBIND) != 0 && path != NULL)
        note_deep_binding(path);
    return gt_real_dlopen()(path, flags);
}
