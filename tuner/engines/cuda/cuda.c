/* The commands, and the table. A lane's wait covers all its commands, `awaited` or not. */
#include "engines/cuda/cuda.h"

#include <string.h>

#include "engines/cuda/graph.h"

static inline bool mark(gt_lane *lane, gt_error *error)
{
    return lane->epoch == NULL || gt_cuda_mark(lane, error);
}

static inline bool issued(gt_lane *lane, gt_cu_status status, const char *action, gt_error *error)
{
    return gt_cu_check(lane->cu, status, action, error) && mark(lane, error);
}

/* Here and in `download`, zero_copy memory goes through the call that finds the direction itself.
 */
static bool upload(gt_lane *lane, gt_memory *to, const void *from, size_t bytes, bool awaited,
                   gt_error *error)
{
    (void)awaited;
    return mark(lane, error) &&
           issued(lane,
                  to->host == NULL
                      ? lane->cu->upload(to->address, from, bytes, lane->stream)
                      : lane->cu->copy(to->address, (uintptr_t)from, bytes, lane->stream),
                  "uploading", error);
}

static bool download(gt_lane *lane, void *to, gt_memory *from, size_t bytes, bool awaited,
                     gt_error *error)
{
    (void)awaited;
    return mark(lane, error) &&
           issued(lane,
                  from->host == NULL
                      ? lane->cu->download(to, from->address, bytes, lane->stream)
                      : lane->cu->copy((uintptr_t)to, from->address, bytes, lane->stream),
                  "downloading", error);
}

static bool copy(gt_lane *lane, gt_memory *to, size_t to_offset, gt_memory *from,
                 size_t from_offset, size_t bytes, bool awaited, gt_error *error)
{
    (void)awaited;
    return mark(lane, error) &&
           issued(lane,
                  lane->cu->copy(to->address + to_offset, from->address + from_offset, bytes,
                                 lane->stream),
                  "copying", error);
}

static gt_cu_status set_memory(const gt_lane *lane, const gt_memory *memory, const void *pattern,
                               size_t pattern_bytes)
{
    const gt_cu_driver *cu = lane->cu;
    const size_t count = memory->bytes / pattern_bytes;
    union {
        uint8_t byte;
        uint16_t half_word;
        uint32_t words[2];
    } value = {0};
    memcpy(&value, pattern, pattern_bytes);
    if (pattern_bytes == 1)
        return cu->set8(memory->address, value.byte, count, lane->stream);
    if (pattern_bytes == 2)
        return cu->set16(memory->address, value.half_word, count, lane->stream);
    /* The driver sets no more than a word: an 8-byte pattern's second is a column set afterwards.
     */
    const gt_cu_status status =
        cu->set32(memory->address, value.words[0], memory->bytes / 4, lane->stream);
    if (status != GT_CU_SUCCESS || pattern_bytes == 4 || value.words[1] == value.words[0])
        return status;
    return cu->set32_rows(memory->address + 4, 8, value.words[1], 1, count, lane->stream);
}

static bool fill(gt_lane *lane, gt_memory *memory, const void *pattern, size_t pattern_bytes,
                 bool awaited, gt_error *error)
{
    (void)awaited;
    return mark(lane, error) &&
           issued(lane, set_memory(lane, memory, pattern, pattern_bytes), "filling", error);
}

/* zero_copy memory is the host's all along, so there is nothing to ask of the driver. */
static bool unmap(gt_lane *lane, gt_memory *memory, void *host, gt_error *error)
{
    (void)host;
    if (memory->host == NULL)
        return GT_FAIL(error, GT_ERROR_UNSUPPORTED, "CUDA can't map device memory");
    return mark(lane, error) && issued(lane, GT_CU_SUCCESS, "mapping", error);
}

static bool map(gt_lane *lane, gt_memory *memory, gt_access access, void **host, gt_error *error)
{
    (void)access;
    *host = memory->host;
    return unmap(lane, memory, *host, error);
}

static bool launch(gt_lane *lane, gt_kernel *kernel, const gt_range *range, bool awaited,
                   gt_error *error)
{
    (void)awaited;
    return mark(lane, error) && gt_cuda_kernel_launch(kernel, range, lane->stream, error) &&
           mark(lane, error);
}

static bool launch_graph(gt_lane *lane, gt_graph *graph, gt_error *error)
{
    return mark(lane, error) &&
           issued(lane, lane->cu->graph_launch(graph->launchable, lane->stream),
                  "launching a graph", error);
}

/* CUDA has no such call: on Linux its driver holds no command back. */
static bool flush(gt_lane *lane, gt_error *error)
{
    (void)lane;
    (void)error;
    return true;
}

const gt_device_ops gt_cuda_ops = {
    .list = gt_cuda_list,
    .device_new = gt_cuda_device_new,
    .device_free = gt_cuda_device_free,
    .attach_thread = gt_cuda_attach_thread,
    .program_new = gt_cuda_program_new,
    .program_save = gt_cuda_program_save,
    .program_load = gt_cuda_program_load,
    .program_hash = gt_cuda_program_hash,
    .program_free = gt_cuda_program_free,
    .signature = gt_cuda_signature,
    .kernel_new = gt_cuda_kernel_new,
    .empty_kernel_new = gt_cuda_empty_kernel_new,
    .kernel_free = gt_cuda_kernel_free,
    .kernel_set = gt_cuda_kernel_set,
    .memory_new = gt_cuda_memory_new,
    .view_new = gt_cuda_view_new,
    .view_alignment = gt_cuda_view_alignment,
    .memory_free = gt_cuda_memory_free,
    .pinned_new = gt_cuda_pinned_new,
    .pinned_free = gt_cuda_pinned_free,
    .queue_new = gt_cuda_queue_new,
    .queue_free = gt_cuda_queue_free,
    .finish = gt_cuda_finish,
    .lane_new = gt_cuda_lane_new,
    .lane_free = gt_cuda_lane_free,
    .upload = upload,
    .download = download,
    .copy = copy,
    .fill = fill,
    .map = map,
    .unmap = unmap,
    .launch = launch,
    .graph_begin = gt_cuda_graph_begin,
    .graph_end = gt_cuda_graph_end,
    .graph_free = gt_cuda_graph_free,
    .graph_launch = launch_graph,
    .records_pinned = true,
    .seal = gt_cuda_seal,
    .flush = flush,
    .ready = gt_cuda_ready,
    .wait = gt_cuda_wait,
    .take_times = gt_cuda_take_times,
};
