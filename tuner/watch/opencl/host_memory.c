#include "watch/opencl/host_memory.h"

#include <search.h>
#include <stdlib.h>

#include "watch/gates.h"
#include "watch/hash.h"

typedef struct range {
    uintptr_t start;
    size_t bytes;
    size_t uses; /* ranges that overlap count as one */
} range;

/* Trees of ranges, under GT_LOCK_MAPPINGS. */
static void *mapped;
static void *shared;

static int compare_ranges(const void *left, const void *right)
{
    const range *a = left;
    const range *b = right;
    return a->start + a->bytes <= b->start ? -1 : b->start + b->bytes <= a->start;
}

static void add_range(void **tree, const void *start, size_t bytes)
{
    range *added = bytes > 0 ? malloc(sizeof *added) : NULL;
    if (added == NULL)
        return;
    *added = (range){(uintptr_t)start, bytes, 0};
    gt_lock(GT_LOCK_MAPPINGS);
    range **found = tsearch(added, tree, compare_ranges);
    if (found != NULL)
        (*found)->uses++;
    if (found == NULL || *found != added)
        free(added);
    gt_unlock(GT_LOCK_MAPPINGS);
}

/* The size of the range that holds the address, or 0. */
static size_t look_up(void **tree, const void *address, bool removes)
{
    gt_lock(GT_LOCK_MAPPINGS);
    range *const *node = tfind(&(range){(uintptr_t)address, 1, 0}, tree, compare_ranges);
    range *found = node != NULL ? *node : NULL;
    const size_t bytes = found != NULL ? found->bytes : 0;
    if (found != NULL && removes && --found->uses == 0) {
        tdelete(found, tree, compare_ranges);
        free(found);
    }
    gt_unlock(GT_LOCK_MAPPINGS);
    return bytes;
}

void gt_cl_describe_host(gt_api_call *call)
{
    if (look_up(&mapped, call->span.start, false) == 0 &&
        look_up(&shared, call->span.start, false) == 0)
        call->flags |= GT_CALL_PAGEABLE;
}

static gt_host_span span_of(const gt_cl_region *region, size_t element_bytes, bool rows_are_slices)
{
    gt_host_span span = {(char *)region->host, region->size[0] * element_bytes, region->size[1],
                         .slices = region->size[2]};
    const size_t row_pitch = region->row_pitch != NULL ? *region->row_pitch : 0;
    const size_t slice_pitch = region->slice_pitch != NULL ? *region->slice_pitch : 0;
    span.row_pitch = rows_are_slices && slice_pitch > 0 ? slice_pitch
                     : row_pitch > 0                    ? row_pitch
                                                        : span.row_bytes;
    span.slice_pitch = slice_pitch > 0 ? slice_pitch : span.row_pitch * span.rows;
    return span;
}

static gt_host_span image_span(cl_mem image, const gt_cl_region *region)
{
    size_t element_bytes = 0;
    cl_mem_object_type type = 0;
    (void)GT_CL(clGetImageInfo)(image, CL_IMAGE_ELEMENT_SIZE, sizeof element_bytes, &element_bytes,
                                NULL);
    (void)GT_CL(clGetMemObjectInfo)(image, CL_MEM_TYPE, sizeof type, &type, NULL);
    return span_of(region, element_bytes, type == CL_MEM_OBJECT_IMAGE1D_ARRAY);
}

static bool is_complete(const gt_cl_region *region)
{
    return region->host != NULL && region->origin != NULL && region->size != NULL;
}

/* An offset here only tells one part of the memory from another. */
static void describe_region(gt_api_call *call, const gt_cl_region *region)
{
    call->bytes = gt_span_bytes(&call->span);
    call->offset = gt_hash_bytes(0, region->origin, 3 * sizeof *region->origin);
    gt_cl_describe_host(call);
}

void gt_cl_describe_rectangle(gt_api_call *call)
{
    const gt_cl_region *region = call->more;
    const size_t *origin = region->host_origin;
    if (!is_complete(region) || origin == NULL)
        return;
    gt_host_span *span = &call->span;
    *span = span_of(region, 1, false);
    span->start += origin[0] + origin[1] * span->row_pitch + origin[2] * span->slice_pitch;
    describe_region(call, region);
}

void gt_cl_describe_image_copy(gt_api_call *call)
{
    if (!is_complete(call->more))
        return;
    call->span = image_span(call->object, call->more);
    describe_region(call, call->more);
}

void gt_cl_conclude_map(gt_api_call *call)
{
    gt_cl_region *region = call->more;
    gt_host_span span = gt_linear_span(gt_call_made(call), call->bytes);
    if (region != NULL) {
        region->host = span.start;
        span = image_span(call->object, region);
        call->bytes = gt_span_bytes(&span);
    }
    add_range(&mapped, span.start, call->bytes);
    if (call->options & CL_MAP_READ)
        call->span = span;
    call->made = NULL;
}

void gt_cl_describe_unmap(gt_api_call *call)
{
    call->bytes = look_up(&mapped, call->more, true);
}

void gt_cl_conclude_svm(gt_api_call *call)
{
    add_range(&shared, gt_call_made(call), call->bytes);
    if (call->options & CL_MEM_SVM_FINE_GRAIN_BUFFER) {
        call->flags |= GT_CALL_HOST_VISIBLE;
        gt_note_unseen_work(call);
    }
}

void gt_cl_describe_svm_free(gt_api_call *call)
{
    (void)look_up(&shared, call->object, true);
}

/* An extension's memory is neither shared nor the host's, so then no bytes are read. */
void gt_cl_describe_svm_copy(gt_api_call *call)
{
    const bool to_device = look_up(&shared, call->object, false) > 0;
    if (to_device == (look_up(&shared, call->more, false) > 0))
        return;
    call->kind = to_device ? GT_CALL_UPLOAD : GT_CALL_DOWNLOAD;
    call->span = gt_linear_span(to_device ? call->more : call->object, call->bytes);
    gt_cl_describe_host(call);
    if (gt_has_unseen_work(call->driver))
        call->span.start = NULL;
}
