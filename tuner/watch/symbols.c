#include "watch/symbols.h"

#include <dlfcn.h>
#include <limits.h>
#include <link.h>
#include <stdio.h>

/* Sanitizers and allocators call this before they can serve it, so it uses nothing of theirs. */
GT_UNSANITIZED gt_dlsym_function *gt_real_dlsym(void)
{
    static const char *const versions[] = {"GLIBC_2.34", "GLIBC_2.17", "GLIBC_2.2.5"};
    static void *found;
    void *real = __atomic_load_n(&found, __ATOMIC_RELAXED);
    for (size_t i = 0; real == NULL && i < GT_LENGTH(versions); i++) {
        real = dlvsym(RTLD_NEXT, "dlsym", versions[i]);
        __atomic_store_n(&found, real, __ATOMIC_RELAXED);
    }
    return (gt_dlsym_function *)real;
}

GT_UNSANITIZED gt_dlopen_function *gt_real_dlopen(void)
{
    static void *found;
    void *real = __atomic_load_n(&found, __ATOMIC_RELAXED);
    if (real == NULL) {
        real = gt_real_dlsym()(RTLD_NEXT, "dlopen");
        __atomic_store_n(&found, real, __ATOMIC_RELAXED);
    }
    return (gt_dlopen_function *)real;
}

static Dl_info object_of(const void *address)
{
    Dl_info object;
    return dladdr(address, &object) != 0 ? object : (Dl_info){0};
}

const void *gt_object_base(const void *address)
{
    return object_of(address).dli_fbase;
}

const char *gt_object_path(const void *address)
{
    return object_of(address).dli_fname;
}

bool gt_is_own_address(const void *address)
{
    /* NOLINTBEGIN(bugprone-reserved-identifier): the linker names them */
    extern const char __ehdr_start[] __attribute__((visibility("hidden")));
    extern const char __etext[] __attribute__((visibility("hidden")));
    /* NOLINTEND(bugprone-reserved-identifier) */
    return (uintptr_t)address >= (uintptr_t)__ehdr_start && (uintptr_t)address < (uintptr_t)__etext;
}

static void *open_loaded(const char *path)
{
    return path != NULL && path[0] != '\0' ? gt_real_dlopen()(path, RTLD_LAZY | RTLD_NOLOAD) : NULL;
}

/* In the object or those that it needs. */
static void *symbol_in(const char *path, const char *symbol)
{
    void *object = open_loaded(path);
    void *address = object != NULL ? gt_real_dlsym()(object, symbol) : NULL;
    if (object != NULL)
        dlclose(object);
    return gt_is_own_address(address) ? NULL : address;
}

typedef struct nth_object {
    size_t left;
    char path[PATH_MAX];
} nth_object;

static int take_nth(struct dl_phdr_info *object, size_t size, void *context)
{
    (void)size;
    nth_object *wanted = context;
    return wanted->left-- == 0 &&
           snprintf(wanted->path, sizeof wanted->path, "%s", object->dlpi_name) >= 0;
}

/* One object at a time, since dlopen may not be called while they are listed. */
static void *symbol_anywhere(const char *symbol)
{
    void *address = NULL;
    for (size_t i = 0; address == NULL; i++) {
        nth_object object = {.left = i};
        if (dl_iterate_phdr(take_nth, &object) == 0)
            break;
        address = symbol_in(object.path, symbol);
    }
    return address;
}

void *gt_symbol_for(const char *symbol, const void *caller)
{
    void *address = gt_real_dlsym()(RTLD_NEXT, symbol);
    if (address == NULL)
        address = symbol_in(gt_object_path(caller), symbol);
    (void)dlerror();
    return address;
}

static void publish_names(const gt_library *library)
{
    gt_segment *segment = gt_this_process()->segment;
    for (size_t i = 0; segment != NULL && i < library->count; i++)
        strncpy(segment->functions[library->first_entry + i].name, library->symbols[i].name,
                GT_FUNCTION_NAME_BYTES - 1);
}

static void fill(gt_library *library, void *object)
{
    for (size_t i = 0; i < library->count; i++) {
        void *unset = NULL;
        void *address = gt_real_dlsym()(object, library->symbols[i].symbol);
        if (!gt_is_own_address(address))
            atomic_compare_exchange_strong(&library->real[i], &unset, address);
    }
    library->is_filled = true;
}

bool gt_library_adopt(gt_library *library, const void *address)
{
    const Dl_info found = object_of(address);
    const void *base = library->base;
    if (library->is_filled)
        return library->base == found.dli_fbase;
    void *object = base == NULL || base == found.dli_fbase ? open_loaded(found.dli_fname) : NULL;
    if (object == NULL)
        return false;
    const bool holds_api = gt_real_dlsym()(object, library->proof) != NULL;
    if (holds_api && base == NULL &&
        atomic_compare_exchange_strong(&library->base, &base, found.dli_fbase))
        publish_names(library);
    const bool adopted = library->base == found.dli_fbase;
    if (adopted)
        fill(library, object);
    else
        dlclose(object);
    (void)dlerror();
    return adopted;
}

void *gt_library_look_up(gt_library *library, size_t function, const void *caller)
{
    const char *symbol = library->symbols[function].symbol;
    void *address = gt_symbol_for(symbol, caller);
    /* After a tail call, the return address is not the caller's. */
    if (address == NULL)
        address = symbol_anywhere(symbol);
    (void)dlerror();
    if (address == NULL)
        return NULL;
    (void)gt_library_adopt(library, address);
    void *unset = NULL;
    atomic_compare_exchange_strong(&library->real[function], &unset, address);
    return library->real[function];
}
