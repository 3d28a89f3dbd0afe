/* Runs a workload's steps for one request. */
#include <inttypes.h>

#include "engines/pipeline/resources.h"

/* An event costs time, so only the request's last work gets one, where that is known. */
static bool count_work(gt_slot *slot)
{
    const gt_plan *plan = slot->resources->plan;
    slot->work_done++;
    return slot->resources->awaits_work && (plan->has_until || slot->work_done == plan->work_count);
}

static bool run_fill(gt_slot *slot, const gt_step *step, gt_error *error)
{
    const gt_scalar scalar = slot->resources->plan->buffers[step->buffer].buffer->type.scalar;
    gt_value value;
    uint8_t pattern[8];
    if (!gt_expr_eval(step->value, &slot->scope, &value, error) ||
        !gt_scalar_store(scalar, value, pattern, error))
        return false;
    gt_slot_note(slot, GT_STAGE_KERNELS, "fill");
    return slot->resources->ops->fill(slot->lane, slot->held[slot->names[step->buffer]].memory,
                                      pattern, gt_scalar_bytes(scalar), count_work(slot), error);
}

static bool read_flag(gt_slot *slot, size_t name, bool *zero, gt_error *error)
{
    const gt_device_ops *ops = slot->resources->ops;
    const gt_buffer *buffer = slot->resources->plan->buffers[name].buffer;
    gt_slot_note(slot, GT_STAGE_DOWNLOAD, buffer->name);
    slot->flushed = false;
    slot->waits_done++;
    if (!ops->download(slot->lane, &slot->until_flag, slot->held[slot->names[name]].memory,
                       gt_scalar_bytes(buffer->type.scalar), true, error) ||
        !ops->seal(slot->lane, error) || !gt_slot_wait(slot, error))
        return false;
    *zero = gt_scalar_load(buffer->type.scalar, &slot->until_flag) == 0;
    return true;
}

/* A flag has to be cleared before each pass, which is a call too. */
static bool wait_for_nothing(gt_slot *slot, gt_error *error)
{
    const gt_plan *plan = slot->resources->plan;
    size_t name = 0;
    while (plan->buffers[name].buffer->role == GT_ROLE_CONSTANT)
        name++;
    bool zero = false;
    return slot->resources->ops->fill(slot->lane, slot->held[name].memory, &(uint8_t){0}, 1, false,
                                      error) &&
           read_flag(slot, name, &zero, error);
}

bool gt_slot_run_empty_steps(gt_slot *slot, gt_error *error)
{
    static const gt_range one_thread = {.dimensions = 1, .global = {1, 1, 1}, .local = {1, 1, 1}};
    const gt_resources *resources = slot->resources;
    const uint64_t launches = resources->plan->empty_launches;
    uint64_t waited = 0;
    for (uint64_t done = 1; done <= launches; done++) {
        if (!resources->ops->launch(slot->lane, resources->empty, &one_thread,
                                    resources->awaits_work && done == launches, error))
            return false;
        slot->launches_done++;
        for (; waited * launches < done * resources->plan->empty_waits; waited++) {
            if (!wait_for_nothing(slot, error))
                return false;
        }
    }
    return true;
}

static bool run_repeat(gt_slot *slot, const gt_step *step, gt_error *error)
{
    int64_t passes = 0;
    if (!gt_expr_count(step->value, &slot->scope, 0, &passes, error))
        return false;
    bool ended = false;
    for (int64_t pass = 0; pass < passes && !ended; pass++) {
        slot->scope.slots[step->index_slot] = gt_integer(pass);
        if (!gt_slot_run_steps(slot, &step->body, error) ||
            (step->has_until && !read_flag(slot, step->buffer, &ended, error)))
            return false;
    }
    return ended || !step->has_until ||
           GT_FAIL(error, GT_ERROR_FAILED,
                   "'%s' was still not zero after all %" PRId64
                   " passes of `repeat`, so its `until` never held",
                   slot->resources->plan->buffers[step->buffer].buffer->name, passes);
}

static bool run_step(gt_slot *slot, const gt_step *step, gt_error *error)
{
    if (step->kind == GT_STEP_KERNEL && slot->resources->plan->pipeline->launch_times != NULL)
        return gt_slot_launch_timed(slot, step, count_work(slot), error);
    if (step->kind == GT_STEP_KERNEL)
        return gt_slot_launch(slot, step, count_work(slot), error);
    if (step->kind == GT_STEP_FILL)
        return run_fill(slot, step, error);
    if (step->kind == GT_STEP_REPEAT)
        return run_repeat(slot, step, error);
    const size_t first = slot->names[step->buffer];
    slot->names[step->buffer] = slot->names[step->other];
    slot->names[step->other] = first;
    return true;
}

bool gt_slot_run_steps(gt_slot *slot, const gt_steps *steps, gt_error *error)
{
    for (size_t i = 0; i < steps->count; i++) {
        const gt_step *step = &steps->items[i];
        bool runs = true;
        if (step->condition != NULL && !gt_expr_test(step->condition, &slot->scope, &runs, error))
            return false;
        if (runs && !run_step(slot, step, error))
            return false;
    }
    return true;
}
