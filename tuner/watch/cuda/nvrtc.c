/* A process may hold several versions, and a program's handle suits only its own. So a linked call
 * goes to the one that its caller links, and of those that are opened only the first is watched. */
#include "watch/cuda/nvrtc.h"

#include "watch/driver.h"
#include "watch/hash.h"
#include "watch/intercept.h"
#include "watch/symbols.h"

enum {
    CREATE,
    COMPILE,
    FUNCTION_COUNT,
    INTERNAL_ERROR = 11,
};

GT_EXPORT int nvrtcCreateProgram(void **program, const char *source, const char *name, int count,
                                 const char *const *headers, const char *const *names);
GT_EXPORT int nvrtcCompileProgram(void *program, int count, const char *const *options);

static const gt_symbol symbols[] = {{"nvrtcCreateProgram", "nvrtcCreateProgram"},
                                    {"nvrtcCompileProgram", "nvrtcCompileProgram"}};
static _Atomic(void *) adopted[FUNCTION_COUNT];
static gt_library library = {"nvrtcCompileProgram", symbols, adopted, FUNCTION_COUNT,
                             .first_entry = GT_FIRST_NVRTC_ENTRY};

static bool is_out_of_memory(const gt_api_call *call)
{
    (void)call;
    return false;
}

static const gt_driver driver = {GT_API_CUDA, &library, .is_out_of_memory = is_out_of_memory};

static uint64_t hash_texts(uint64_t hash, int count, const char *const *texts)
{
    for (int i = 0; texts != NULL && i < count; i++)
        hash = gt_hash_text(hash, texts[i]);
    return hash;
}

static void *linked(size_t function, const void *caller)
{
    void *first = gt_library_function(&library, function, caller);
    void *callers = gt_symbol_for(symbols[function].symbol, caller);
    return callers != NULL ? callers : first;
}

/* Each is part of the function that the program calls, for the return address's sake. */
#define INLINED __attribute__((always_inline)) static inline

INLINED int create(void *function, void **program, const char *source, const char *name, int count,
                   const char *const *headers, const char *const *names)
{
    __typeof__(nvrtcCreateProgram) *real = (__typeof__(real))function;
    gt_api_call call = {&driver,
                        CREATE,
                        GT_CALL_PROGRAM_NEW,
                        .status = INTERNAL_ERROR,
                        .made = program,
                        .detail = hash_texts(gt_hash_text(0, source), count, headers)};
    if (real != NULL)
        GT_INTERCEPT(call, call.status = real(program, source, name, count, headers, names));
    return call.status;
}

INLINED int compile(void *function, void *program, int count, const char *const *options)
{
    __typeof__(nvrtcCompileProgram) *real = (__typeof__(real))function;
    gt_api_call call = {&driver,
                        COMPILE,
                        GT_CALL_BUILD,
                        GT_CALL_INTERMEDIATE,
                        INTERNAL_ERROR,
                        .object = program,
                        .detail = hash_texts(1, count, options)};
    if (real != NULL)
        GT_INTERCEPT(call, call.status = real(program, count, options));
    return call.status;
}

int nvrtcCreateProgram(void **program, const char *source, const char *name, int count,
                       const char *const *headers, const char *const *names)
{
    return create(linked(CREATE, GT_CALLER), program, source, name, count, headers, names);
}

int nvrtcCompileProgram(void *program, int count, const char *const *options)
{
    return compile(linked(COMPILE, GT_CALLER), program, count, options);
}

static int create_opened(void **program, const char *source, const char *name, int count,
                         const char *const *headers, const char *const *names)
{
    return create(adopted[CREATE], program, source, name, count, headers, names);
}

static int compile_opened(void *program, int count, const char *const *options)
{
    return compile(adopted[COMPILE], program, count, options);
}

void *gt_nvrtc_substitute(const char *symbol, void *real)
{
    static void *const opened[] = {(void *)create_opened, (void *)compile_opened};
    for (size_t i = 0; i < FUNCTION_COUNT; i++) {
        if (strcmp(symbol, symbols[i].symbol) == 0 && gt_library_adopt(&library, real))
            return opened[i];
    }
    return real;
}
