#include "engines/pipeline/guard_zones.h"

#include <string.h>

/* A stray write that goes further than a zone nearly always passes through it first. */
enum {
    ZONE_BYTES = 64 << 10
};

/* 0 where the device has no larger buffer to give. */
static size_t choose_zone_bytes(const gt_pipeline *pipeline, size_t bytes)
{
    const size_t alignment = pipeline->ops->view_alignment(pipeline->device);
    const size_t zone_bytes = (ZONE_BYTES + alignment - 1) / alignment * alignment;
    const uint64_t most_bytes = pipeline->spec.device->largest_buffer_bytes;
    return most_bytes > 0 && bytes + GT_GUARD_ZONES * zone_bytes > most_bytes ? 0 : zone_bytes;
}

/* As a float it is small, so that adding to it shows. It differs between buffers, so that a copy
 * from one zone to another shows too. */
static void choose_pattern(gt_guarded *guarded, size_t index)
{
    const gt_scalar scalar = guarded->buffer->type.scalar;
    gt_error ignored;
    memset(guarded->pattern, (int)(0x93 + index % 0x40), sizeof guarded->pattern);
    if (gt_scalar_is_real(scalar))
        gt_scalar_store(scalar, gt_real(-0.0173 * (double)(1 + index % 0x40)), guarded->pattern,
                        &ignored);
}

bool gt_guarded_init(gt_guarded *guarded, const gt_plan *plan, size_t index, size_t bytes,
                     gt_lane *lane, gt_error *error)
{
    const gt_device_ops *ops = plan->pipeline->ops;
    const size_t zone_bytes = choose_zone_bytes(plan->pipeline, bytes);
    const gt_memory_spec spec = {.bytes = bytes + GT_GUARD_ZONES * zone_bytes};
    *guarded = (gt_guarded){plan->buffers[index].buffer, bytes, .zone_bytes = zone_bytes};
    choose_pattern(guarded, index);
    gt_block block;
    bool ok = gt_memory_cache_take_memory(&plan->pipeline->memory_cache, &spec, &block, error);
    guarded->whole = block.memory; /* no trial has a use for its size, so it isn't given back */
    ok = ok && (guarded->inner = ops->view_new(guarded->whole, zone_bytes, bytes, error)) != NULL;
    for (size_t i = 0; ok && zone_bytes > 0 && i < GT_GUARD_ZONES; i++) {
        guarded->zones[i] =
            ops->view_new(guarded->whole, i * (zone_bytes + bytes), zone_bytes, error);
        ok = guarded->zones[i] != NULL &&
             ops->fill(lane, guarded->zones[i], guarded->pattern,
                       gt_scalar_bytes(guarded->buffer->type.scalar), true, error);
    }
    return ok;
}

void gt_guarded_release(const gt_device_ops *ops, gt_guarded *guarded)
{
    for (size_t i = 0; i < GT_GUARD_ZONES; i++)
        ops->memory_free(guarded->zones[i]);
    ops->memory_free(guarded->inner);
    ops->memory_free(guarded->whole);
}

/* Names the changed scalar that is nearest to the buffer. */
static bool check_zone(const gt_guarded *guarded, bool past, const uint8_t *zone, gt_error *error)
{
    const size_t size = gt_scalar_bytes(guarded->buffer->type.scalar);
    const size_t count = guarded->zone_bytes / size;
    if (memcmp(zone, guarded->pattern, size) == 0 &&
        memcmp(zone, zone + size, guarded->zone_bytes - size) == 0)
        return true;
    size_t distance = 0;
    while (memcmp(zone + (past ? distance : count - 1 - distance) * size, guarded->pattern, size) ==
           0)
        distance++;
    const char *name = guarded->buffer->name;
    if (!past)
        return GT_FAIL(error, GT_ERROR_WRONG, "a kernel wrote %s[-%zu], before the buffer's start",
                       name, distance + 1);
    return GT_FAIL(error, GT_ERROR_WRONG, "a kernel wrote %s[%zu], past the end of its %zu values",
                   name, guarded->bytes / size + distance, guarded->bytes / size);
}

bool gt_guarded_check(const gt_guarded *guarded, const gt_plan *plan, gt_lane *lane,
                      gt_error *error)
{
    const gt_device_ops *ops = plan->pipeline->ops;
    bool ok = true;
    for (size_t i = 0; ok && guarded->zone_bytes > 0 && i < GT_GUARD_ZONES; i++) {
        uint8_t *zone = GT_NEW(plan->arena, uint8_t, guarded->zone_bytes);
        ok = ops->download(lane, zone, guarded->zones[i], guarded->zone_bytes, true, error) &&
             ops->seal(lane, error) && ops->wait(lane, error) &&
             check_zone(guarded, i > 0, zone, error);
    }
    return ok;
}
