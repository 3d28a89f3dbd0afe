/* What a setting's trial takes of each memory, worked out before anything is allocated. */
#include <math.h>

#include "engines/pipeline/rotation.h"
#include "sweep/sweep.h"

/* The driver and other programs need some too. */
static const double usable_share = 0.8;

static bool measure_buffers(gt_sweep *sweep, const gt_setting *setting, gt_footprint *footprint,
                            gt_error *error)
{
    const gt_workload *workload = sweep->workload;
    const double in_flight = (double)gt_setting_count(setting, GT_KNOB_IN_FLIGHT);
    double up = 0;
    double down = 0;
    *footprint = (gt_footprint){0};
    for (size_t i = 0; i < workload->buffer_count; i++) {
        const gt_role role = workload->buffers[i].role;
        gt_extent extent;
        if (!gt_buffer_extent(workload, &workload->buffers[i], &sweep->scope, &extent, error))
            return false;
        const double bytes = (double)extent.bytes;
        up += gt_role_is_uploaded(role) ? bytes : 0;
        down += gt_role_is_downloaded(role) ? bytes : 0;
        footprint->largest_bytes = fmax(footprint->largest_bytes, bytes);
        footprint->device_bytes += role == GT_ROLE_CONSTANT ? bytes : bytes * in_flight;
    }
    footprint->request_bytes = fmax(up, down);
    footprint->host_bytes = (up + down) * in_flight;
    return true;
}

bool gt_sweep_footprint(gt_sweep *sweep, const gt_setting *setting, gt_footprint *footprint,
                        gt_error *error)
{
    const gt_expr *broken = NULL;
    return gt_scope_bind(&sweep->scope, sweep->workload, setting, &broken, error) &&
           (broken == NULL ||
            GT_FAIL(error, GT_ERROR_INPUT, "it breaks `%s`", gt_expr_text(broken))) &&
           measure_buffers(sweep, setting, footprint, error);
}

/* The data that a worker generates, and the reference, with room for its allowances. */
static double kept_items(const gt_rotation *rotation, const gt_buffer *buffer, size_t index,
                         uint64_t places)
{
    const gt_data *expect = &buffer->verify.expect;
    const bool expect_varies =
        expect->kind == GT_DATA_FILE && buffer->per_item && rotation->files_vary;
    const bool referred = rotation->truths[index] != GT_TRUTH_EXPECT;
    double items = referred ? 2 * (double)gt_rotation_reference_items(rotation, index, places) : 0;
    if (buffer->init.kind != GT_DATA_NONE)
        items += (double)gt_rotation_table_items(rotation, buffer, &buffer->init,
                                                 rotation->varies[index], places);
    if (rotation->truths[index] == GT_TRUTH_EXPECT)
        items += (double)gt_rotation_table_items(rotation, buffer, expect, expect_varies, places);
    return items;
}

static bool has_original(const gt_buffer *buffer)
{
    const gt_data *init = &buffer->init;
    return buffer->role == GT_ROLE_INOUT ||
           (buffer->role != GT_ROLE_INPUT && buffer->role != GT_ROLE_CONSTANT &&
            init->kind != GT_DATA_NONE && init->kind != GT_DATA_NUMBER);
}

/* A constant, and the original that resets a buffer, go to the device through a copy on the host.
 */
static void add_kept(gt_sweep *sweep, const gt_setting *setting, gt_footprint *needs)
{
    const gt_workload *workload = sweep->workload;
    const gt_setting *reference = sweep->reference.count > 0 ? &sweep->reference : setting;
    gt_arena arena = {0};
    gt_rotation rotation;
    gt_extent extent;
    gt_error ignored;
    double passing_bytes = 0;
    const bool known = gt_rotation_init(&rotation, &arena, workload, reference, &ignored);
    for (size_t i = 0; known && i < workload->buffer_count; i++) {
        const gt_buffer *buffer = &workload->buffers[i];
        if (!gt_buffer_extent(workload, buffer, &sweep->scope, &extent, &ignored))
            break;
        needs->host_bytes +=
            kept_items(&rotation, buffer, i, extent.items) * (double)extent.item_bytes;
        needs->device_bytes += has_original(buffer) ? (double)extent.bytes : 0;
        if (has_original(buffer) || buffer->role == GT_ROLE_CONSTANT)
            passing_bytes = fmax(passing_bytes, (double)extent.bytes);
    }
    needs->host_bytes += passing_bytes;
    gt_arena_release(&arena);
}

static void explain(double bytes, double room, const char *what, gt_error *why_not)
{
    if (why_not != NULL)
        gt_error_set(why_not, GT_ERROR_UNSUPPORTED, "it needs %.0f MiB %s, and %.0f MiB can be had",
                     bytes / 0x1p20, what, room / 0x1p20);
}

/* A size of 0 is unknown. */
static double share(double bytes, uint64_t size_bytes, const char *what, gt_error *why_not)
{
    const double room = usable_share * (double)size_bytes;
    if (room > 0 && bytes > room)
        explain(bytes, room, what, why_not);
    return room > 0 ? bytes / room : 0;
}

double gt_sweep_bound_share(gt_sweep *sweep, const gt_setting *setting, gt_error *why_not)
{
    const gt_device_info *device = gt_sweep_device(sweep, setting);
    gt_footprint needs;
    gt_error ignored;
    if (device == NULL || !measure_buffers(sweep, setting, &needs, &ignored))
        return 0;
    add_kept(sweep, setting, &needs);
    if (needs.largest_bytes > (double)device->largest_buffer_bytes &&
        device->largest_buffer_bytes > 0) {
        explain(needs.largest_bytes, (double)device->largest_buffer_bytes, "in one buffer",
                why_not);
        return INFINITY;
    }
    const double host_bytes =
        needs.host_bytes + (device->shares_host_memory ? needs.device_bytes : 0);
    const double of_host = share(host_bytes, sweep->machine->memory_bytes, "on the host", why_not);
    return fmax(of_host, share(needs.device_bytes, device->memory_bytes, "on the device", why_not));
}

/* The kernels are timed alone with a second request waiting. */
double gt_sweep_memory_share(gt_sweep *sweep, const gt_request *request, gt_error *why_not)
{
    gt_setting feed = request->setting;
    const gt_expr *broken = NULL;
    gt_error ignored;
    if (!gt_scope_bind(&sweep->scope, sweep->workload, &feed, &broken, &ignored) || broken != NULL)
        return 0;
    if (request->kind == GT_TRIAL_KERNELS && gt_setting_count(&feed, GT_KNOB_IN_FLIGHT) == 1)
        gt_setting_put(&feed, "in_flight", gt_integer(2));
    return gt_sweep_bound_share(sweep, &feed, why_not);
}
