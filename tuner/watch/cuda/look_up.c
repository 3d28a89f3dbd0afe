#include "watch/cuda/look_up.h"

#include "watch/cuda/calls.h"
#include "watch/intercept.h"

enum {
    /* The table has every version of its names up to this one. */
    NEWEST_KNOWN = 13000,
    TWINS_SINCE = 7000,
    SECOND_LOOK_UP_SINCE = 12000,
};

GT_EXPORT CUresult cuGetProcAddress(const char *name, void **function, int version, uint64_t flags);
GT_EXPORT CUresult cuGetProcAddress_v2(const char *name, void **function, int version,
                                       uint64_t flags, unsigned *outcome);

static const char *const look_up_symbols[] = {"cuGetProcAddress", "cuGetProcAddress_v2"};
static void *const own_look_ups[] = {(void *)cuGetProcAddress, (void *)cuGetProcAddress_v2};
static _Atomic(void *) real_look_ups[2];

static void *real_look_up(bool second, const void *caller)
{
    if (real_look_ups[second] == NULL) {
        void *real = gt_symbol_for(look_up_symbols[second], caller);
        if (real != NULL && gt_library_adopt(&gt_cuda_library, real))
            real_look_ups[second] = real;
        return real;
    }
    return real_look_ups[second];
}

static void *own_look_up(bool second, void *real)
{
    void *unset = NULL;
    atomic_compare_exchange_strong(&real_look_ups[second], &unset, real);
    return own_look_ups[second];
}

/* GT_CU_ROW_COUNT if that version of the name isn't watched. */
static size_t row_of(const char *name, int version, bool per_thread)
{
    size_t found = GT_CU_ROW_COUNT;
    for (size_t row = 0; row < GT_CU_ROW_COUNT; row++) {
        const gt_cu_watched *watched = &gt_cu_watched_rows[row];
        if (watched->function != NULL && watched->since <= version &&
            (!watched->has_twin || watched->is_per_thread == per_thread) &&
            strcmp(gt_cuda_library.symbols[row].name, name) == 0 &&
            (found == GT_CU_ROW_COUNT || watched->since > gt_cu_watched_rows[found].since))
            found = row;
    }
    return found;
}

/* A newer version may have other parameters, unless it is the very function that is known. */
static bool is_known(const char *name, const void *real, int version, uint64_t flags)
{
    void *known = NULL;
    __typeof__(cuGetProcAddress_v2) *look_up = (__typeof__(look_up))real_look_ups[true];
    return version <= NEWEST_KNOWN ||
           (look_up != NULL && look_up(name, &known, NEWEST_KNOWN, flags, NULL) == 0 &&
            known == real);
}

static void substitute(const char *name, void **function, int version, uint64_t flags)
{
    if (*function == NULL || gt_is_own_address(*function) || gt_is_intercepting() ||
        gt_cuda_library.base == NULL || !is_known(name, *function, version, flags))
        return;
    if (strcmp(name, "cuGetProcAddress") == 0) {
        *function = own_look_up(version >= SECOND_LOOK_UP_SINCE, *function);
        return;
    }
    const size_t row = row_of(name, version, flags & GT_CU_LOOK_UP_PER_THREAD);
    if (row == GT_CU_ROW_COUNT || (gt_cu_watched_rows[row].is_per_thread && version < TWINS_SINCE))
        return;
    gt_cuda_library.real[row] = *function;
    *function = gt_cu_watched_rows[row].function;
}

CUresult cuGetProcAddress(const char *name, void **function, int version, uint64_t flags)
{
    __typeof__(cuGetProcAddress) *real = (__typeof__(real))real_look_up(false, GT_CALLER);
    const CUresult status =
        real != NULL ? real(name, function, version, flags) : GT_CU_ERROR_NOT_INITIALIZED;
    if (status == 0)
        substitute(name, function, version, flags);
    return status;
}

CUresult cuGetProcAddress_v2(const char *name, void **function, int version, uint64_t flags,
                             unsigned *outcome)
{
    __typeof__(cuGetProcAddress_v2) *real = (__typeof__(real))real_look_up(true, GT_CALLER);
    const CUresult status =
        real != NULL ? real(name, function, version, flags, outcome) : GT_CU_ERROR_NOT_INITIALIZED;
    if (status == 0)
        substitute(name, function, version, flags);
    return status;
}

void *gt_cuda_substitute(const char *symbol, void *real)
{
    for (size_t i = 0; i < GT_LENGTH(look_up_symbols); i++) {
        if (strcmp(symbol, look_up_symbols[i]) == 0)
            return gt_library_adopt(&gt_cuda_library, real) ? own_look_up(i > 0, real) : real;
    }
    for (size_t row = 0; row < GT_CU_ROW_COUNT; row++) {
        if (strcmp(symbol, gt_cuda_library.symbols[row].symbol) == 0 &&
            gt_cu_watched_rows[row].function != NULL && gt_library_adopt(&gt_cuda_library, real))
            return gt_cu_watched_rows[row].function;
    }
    return real;
}
