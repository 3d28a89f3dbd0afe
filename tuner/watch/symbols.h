/* Finds an API's real functions, wherever the program has loaded them. */
#ifndef GT_WATCH_SYMBOLS_H
#define GT_WATCH_SYMBOLS_H

#include "watch/process.h"

typedef struct gt_symbol {
    const char *symbol; /* "cuMemAlloc_v2" */
    const char *name;   /* "cuMemAlloc" */
} gt_symbol;

/* Where each API's functions begin in the segment's table. */
enum {
    GT_FIRST_OPENCL_ENTRY = 0,
    GT_FIRST_CUDA_ENTRY = 128,
    GT_FIRST_NVRTC_ENTRY = GT_MOST_FUNCTIONS - 8,
};

/* The first shared object that is seen to hold the API is adopted, and stays loaded. */
typedef struct gt_library {
    const char *proof; /* a symbol that any such object has */
    const gt_symbol *symbols;
    _Atomic(void *) *real;
    size_t count;
    uint16_t first_entry; /* of its functions in the segment */
    atomic_bool is_filled;
    _Atomic(const void *) base; /* of the adopted object */
} gt_library;

#define GT_UNSANITIZED __attribute__((no_sanitize("address", "thread", "undefined")))

/* libc's own. */
typedef void *gt_dlsym_function(void *handle, const char *symbol);
gt_dlsym_function *gt_real_dlsym(void);
typedef void *gt_dlopen_function(const char *path, int flags);
gt_dlopen_function *gt_real_dlopen(void);

/* Where the object that holds the address is loaded, and its path; NULL if there is none. */
const void *gt_object_base(const void *address);
const char *gt_object_path(const void *address);

bool gt_is_own_address(const void *address);

/* What the symbol would be for that caller without this library; NULL if nothing defines it. */
void *gt_symbol_for(const char *symbol, const void *caller);

/* Adopts the object that defines `address`, unless one has been. Whether that is the one. */
bool gt_library_adopt(gt_library *library, const void *address);

void *gt_library_look_up(gt_library *library, size_t function, const void *caller);

/* NULL if nothing defines it. */
static inline void *gt_library_function(gt_library *library, size_t function, const void *caller)
{
    void *real = atomic_load_explicit(&library->real[function], memory_order_acquire);
    return real != NULL ? real : gt_library_look_up(library, function, caller);
}

#endif
