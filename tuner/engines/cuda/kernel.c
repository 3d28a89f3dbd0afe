/* A kernel's arguments, and the shape of its launch. */
#include <limits.h>
#include <stdlib.h>
#include <string.h>

#include "engines/cuda/objects.h"

enum {
    WARP_THREADS = 32,
    USUAL_BLOCK_THREADS = 256,
    UNTOLD_PARAMETERS = 64, /* room for a kernel whose code doesn't tell how many it has */
};

typedef struct slot {
    size_t bytes;
    bool exact; /* else `bytes` is only the room that it has */
} slot;

struct gt_kernel {
    gt_arena arena;
    gt_device *device;
    gt_cu_function *function;
    const char *name;
    int most_threads;
    int static_shared_bytes;
    int allowed_shared_bytes; /* dynamic; more must be asked for */
    size_t count;
    slot *slots;
    void **values; /* as cuLaunchKernel takes them */
};

static void make_slots(gt_kernel *kernel, const gt_signature *signature)
{
    kernel->count = signature->known ? signature->count : UNTOLD_PARAMETERS;
    kernel->slots = GT_NEW(&kernel->arena, slot, kernel->count);
    kernel->values = GT_NEW(&kernel->arena, void *, kernel->count);
    for (size_t i = 0; i < kernel->count; i++) {
        const size_t told = signature->known ? signature->parameters[i].bytes : 0;
        kernel->slots[i] = (slot){told != 0 ? told : GT_MAX_ARGUMENT_BYTES, told != 0};
        kernel->values[i] = gt_arena_alloc(&kernel->arena, 1, kernel->slots[i].bytes);
    }
}

static bool read_attribute(const gt_kernel *kernel, gt_cu_function_attribute attribute, int *value,
                           gt_error *error)
{
    const gt_cu_driver *cu = &kernel->device->cu;
    return gt_cu_check(cu, cu->function_attribute(value, attribute, kernel->function),
                       "reading a kernel's limits", error);
}

gt_kernel *gt_cuda_kernel_of(gt_device *device, gt_cu_function *function,
                             const gt_cuda_entry *entry, gt_error *error)
{
    gt_kernel *kernel = gt_cuda_object_new(sizeof *kernel, error);
    if (kernel == NULL)
        return NULL;
    kernel->device = device;
    kernel->function = function;
    kernel->name = gt_arena_copy(&kernel->arena, entry->name);
    make_slots(kernel, &entry->signature);
    if (read_attribute(kernel, GT_CU_MOST_THREADS, &kernel->most_threads, error) &&
        read_attribute(kernel, GT_CU_STATIC_SHARED_BYTES, &kernel->static_shared_bytes, error) &&
        read_attribute(kernel, GT_CU_MOST_DYNAMIC_SHARED_BYTES, &kernel->allowed_shared_bytes,
                       error))
        return kernel;
    gt_cuda_kernel_free(kernel);
    return NULL;
}

void gt_cuda_kernel_free(gt_kernel *kernel)
{
    if (kernel != NULL)
        gt_arena_release(&kernel->arena);
    free(kernel);
}

bool gt_cuda_kernel_set(gt_kernel *kernel, uint32_t index, const gt_kernel_argument *argument,
                        gt_error *error)
{
    const void *bytes = argument->bytes;
    size_t length = argument->length;
    if (argument->memory != NULL) {
        bytes = &argument->memory->address;
        length = sizeof argument->memory->address;
    }
    if (bytes == NULL)
        return GT_FAIL(error, GT_ERROR_INPUT,
                       "a CUDA kernel takes no sampler or local memory; for dynamic shared memory, "
                       "give the step `shared`");
    if (index >= kernel->count)
        return GT_FAIL(error, GT_ERROR_INPUT, "%s takes no more than %zu arguments", kernel->name,
                       kernel->count);
    const slot *room = &kernel->slots[index];
    if (room->exact ? length != room->bytes : length > room->bytes)
        return GT_FAIL(error, GT_ERROR_INPUT, "argument %u of %s has %zu bytes, but it takes %zu",
                       index + 1, kernel->name, length, room->bytes);
    memcpy(kernel->values[index], bytes, length);
    return true;
}

/* The largest divisor of `threads` up to `most`; whole warps if any number of them divides it. */
static size_t block_side(size_t threads, size_t most)
{
    if (threads % WARP_THREADS == 0) {
        for (size_t side = most - most % WARP_THREADS; side > 0; side -= WARP_THREADS) {
            if (threads % side == 0)
                return side;
        }
    }
    size_t side = threads < most ? threads : most;
    while (side > 1 && threads % side != 0)
        side--;
    return side > 1 ? side : 1;
}

static void choose_block(const gt_kernel *kernel, const gt_range *range, size_t block[3])
{
    const size_t most_deep = 64; /* CUDA's limit on a block's third side */
    size_t room = kernel->most_threads < USUAL_BLOCK_THREADS ? (size_t)kernel->most_threads
                                                             : USUAL_BLOCK_THREADS;
    for (uint32_t d = 0; d < range->dimensions && d < 3; d++) {
        block[d] = block_side(range->global[d], d == 2 && room > most_deep ? most_deep : room);
        room /= block[d];
    }
}

/* The limit belongs to the function, which other kernels share, so it is only ever set to the most
 * that the device has. */
static bool allow_shared(gt_kernel *kernel, size_t bytes, gt_error *error)
{
    const gt_cu_driver *cu = &kernel->device->cu;
    const int most = kernel->device->most_shared_bytes - kernel->static_shared_bytes;
    if (most < 0 || bytes > (size_t)most)
        return GT_FAIL(error, GT_ERROR_UNSUPPORTED,
                       "%s asks for %zu bytes of dynamic shared memory, and can have %d",
                       kernel->name, bytes, most);
    if (!gt_cu_check(cu, cu->function_set(kernel->function, GT_CU_MOST_DYNAMIC_SHARED_BYTES, most),
                     "allowing more shared memory", error))
        return false;
    kernel->allowed_shared_bytes = most;
    return true;
}

static void explain_refusal(const gt_kernel *kernel, gt_cu_status status, const size_t grid[3],
                            const size_t block[3], gt_error *error)
{
    gt_cu_error_set(&kernel->device->cu, status, "launching a kernel", error);
    if (status != GT_CU_INVALID_VALUE && status != GT_CU_LAUNCH_OUT_OF_RESOURCES &&
        status != GT_CU_INVALID_CLUSTER_SIZE)
        return;
    error->kind = GT_ERROR_UNSUPPORTED;
    gt_error_prepend(error,
                     "%s can't run as %zu x %zu x %zu blocks of %zu x %zu x %zu threads (its "
                     "blocks hold at most %d): ",
                     kernel->name, grid[0], grid[1], grid[2], block[0], block[1], block[2],
                     kernel->most_threads);
}

bool gt_cuda_kernel_launch(gt_kernel *kernel, const gt_range *range, gt_cu_stream *stream,
                           gt_error *error)
{
    size_t block[3] = {1, 1, 1};
    size_t grid[3] = {1, 1, 1};
    if (range->local[0] == 0)
        choose_block(kernel, range, block);
    bool fits = true;
    for (uint32_t d = 0; d < range->dimensions && d < 3; d++) {
        if (range->offset[d] != 0)
            return GT_FAIL(error, GT_ERROR_UNSUPPORTED, "a CUDA launch takes no `offset`");
        if (range->local[d] != 0)
            block[d] = range->local[d];
        grid[d] = range->global[d] / block[d];
        fits = fits && (grid[d] | block[d]) <= UINT_MAX;
    }
    if (range->shared_bytes > (size_t)kernel->allowed_shared_bytes &&
        !allow_shared(kernel, range->shared_bytes, error))
        return false;
    const gt_cu_status status =
        fits ? kernel->device->cu.launch(kernel->function, (unsigned)grid[0], (unsigned)grid[1],
                                         (unsigned)grid[2], (unsigned)block[0], (unsigned)block[1],
                                         (unsigned)block[2], (unsigned)range->shared_bytes, stream,
                                         kernel->count > 0 ? kernel->values : NULL, NULL)
             : GT_CU_INVALID_VALUE;
    if (status != GT_CU_SUCCESS)
        explain_refusal(kernel, status, grid, block, error);
    return status == GT_CU_SUCCESS;
}
