/* Which reference a trial needs, where it is kept, and how it stands to the others. */
#include "engines/pipeline/reference.h"

#include <stdio.h>

#include "engines/pipeline/reference_make.h"

enum {
    MOST_STAND_INS = 16
}; /* values of one parameter */

/* A batch of 0 names the reference by item. `variant` tells apart those of other parameters. */
static const char *file_path(const gt_plan *plan, const gt_device_info *device, uint64_t batch,
                             const char *variant)
{
    return gt_plan_shared_path(plan, device, "reference", batch, variant);
}

/* Holds the first `places` items of one reference against another's, or all if that is 0. */
static bool references_agree(const gt_pipeline *pipeline, const gt_bytes *ours,
                             const gt_bytes *theirs, size_t buffer, uint64_t places,
                             gt_error *error)
{
    const gt_reference_entry *entry = &gt_reference_header_of(ours)->entries[buffer];
    const gt_expected expected =
        gt_reference_expected(pipeline, theirs, buffer, GT_LAYOUT_FIXED,
                              places > 0 ? places : entry->items, entry->item_bytes);
    return gt_compare_output(&expected, 0, (const uint8_t *)ours->data + entry->offset, error);
}

static void compare_devices(const gt_plan *plan, uint64_t key, const gt_bytes *ours)
{
    gt_reference_header *header = (gt_reference_header *)(void *)ours->data;
    gt_bytes theirs = {0};
    gt_error difference;
    if (!gt_file_map(file_path(plan, plan->pipeline->spec.baseline_device, key, ""), &theirs,
                     &difference))
        return;
    for (size_t i = 0; i < plan->buffer_count && header->devices_differ[0] == '\0'; i++) {
        if (header->entries[i].offset != 0 &&
            !references_agree(plan->pipeline, ours, &theirs, i, 0, &difference))
            snprintf(header->devices_differ, sizeof header->devices_differ, "%.255s",
                     difference.message);
    }
    gt_file_unmap(&theirs);
}

/* The items that a batch shares with the baseline's must come out the same, and none unwritten. */
static bool agrees_with_baseline_batch(const gt_plan *plan, const gt_bytes *ours,
                                       const gt_bytes *theirs, gt_error *error)
{
    const gt_pipeline *pipeline = plan->pipeline;
    const gt_reference_header *header = gt_reference_header_of(ours);
    const gt_reference_header *baseline = gt_reference_header_of(theirs);
    const uint64_t least = header->batch < baseline->batch ? header->batch : baseline->batch;
    const uint64_t shared = pipeline->rotation.layout == GT_LAYOUT_PROBED ? 1 : least;
    for (size_t i = 0; i < plan->buffer_count; i++) {
        const gt_buffer *buffer = plan->buffers[i].buffer;
        if (header->entries[i].offset == 0 || !buffer->per_item || !buffer->verify.across_batches)
            continue;
        if (header->incomplete && !baseline->incomplete)
            return GT_FAIL(error, GT_ERROR_WRONG, "at this batch size %s", header->doubt);
        if (!references_agree(pipeline, ours, theirs, i, shared, error)) {
            gt_error_append(error, ", as at the baseline's batch size. If results are meant to "
                                   "depend on it, set `verify: {across_batches: false}`");
            return false;
        }
    }
    return true;
}

static bool compare_batches(const gt_plan *plan, const gt_bytes *ours, gt_error *error)
{
    const gt_pipeline *pipeline = plan->pipeline;
    const uint64_t batch = (uint64_t)gt_setting_count(pipeline->spec.baseline, GT_KNOB_BATCH);
    gt_bytes theirs = {0};
    if (pipeline->rotation.batch_alters_data ||
        !gt_file_map(file_path(plan, pipeline->spec.device, batch, ""), &theirs, error))
        return true;
    const bool ok = agrees_with_baseline_batch(plan, ours, &theirs, error);
    gt_file_unmap(&theirs);
    return ok;
}

static bool fill_draft(const gt_plan *plan, gt_reference_kind kind, const gt_reference_draft *draft,
                       const char *doubt, gt_error *error)
{
    const bool by_batch = kind.truth == GT_TRUTH_BY_BATCH;
    if (!gt_reference_make(plan, kind, draft, error))
        return false;
    if (kind.only_allowances)
        return true;
    if (by_batch && !compare_batches(plan, &draft->file, error))
        return false;
    compare_devices(plan, by_batch ? plan->batch : 0, &draft->file);
    if (doubt != NULL)
        snprintf(draft->header->doubt, sizeof draft->header->doubt, "%s", doubt);
    return true;
}

static bool make_file(const gt_plan *trial, gt_reference_kind kind, const gt_setting *setting,
                      const char *path, const char *doubt, gt_error *error)
{
    gt_plan plan;
    if (!gt_plan_init(&plan, trial->arena, trial->pipeline, setting, &(gt_setting){0}, error))
        return false;
    plan.guarded = true;
    gt_reference_draft draft;
    const bool ok = gt_reference_draft_init(&draft, &plan, kind, path, error) &&
                    fill_draft(&plan, kind, &draft, doubt, error) &&
                    gt_reference_draft_keep(&draft, path, error);
    gt_reference_draft_release(&draft);
    return ok;
}

/* The baseline's parameters, at its own batch size if that serves, else at the trial's. */
static bool make_from_baseline(const gt_plan *plan, gt_reference_kind kind, const char *path,
                               gt_error *error)
{
    const gt_pipeline_spec *spec = &plan->pipeline->spec;
    const uint64_t batch = (uint64_t)gt_setting_count(spec->baseline, GT_KNOB_BATCH);
    const bool by_item = kind.truth == GT_TRUTH_BY_ITEM;
    const char *first = by_item ? path : file_path(plan, spec->device, batch, "");
    const bool made =
        gt_file_exists(first) || make_file(plan, kind, spec->baseline, first, NULL, error);
    if (batch == plan->batch || (made ? by_item : error->kind != GT_ERROR_UNSUPPORTED))
        return made;
    gt_setting setting = *spec->baseline;
    gt_setting_put(&setting, "batch", gt_integer((int64_t)plan->batch));
    return make_file(plan, kind, &setting, path, NULL, error);
}

/* Where the baseline's parameters are refused, the first values in the workload's order that run
 * stand in for them, so that the variants are still held against one another. */
static bool make_stand_in(const gt_plan *plan, gt_reference_kind kind, const char *path,
                          gt_error *error)
{
    const gt_workload *workload = plan->pipeline->workload;
    gt_setting setting = *plan->pipeline->spec.baseline;
    gt_setting_put(&setting, "batch", gt_integer((int64_t)plan->batch));
    for (size_t i = 0; i < workload->parameter_count; i++) {
        const gt_axis *parameter = &workload->parameters[i];
        for (size_t j = 0; j < parameter->values.count && j < MOST_STAND_INS; j++) {
            gt_setting other = setting;
            gt_setting_put(&other, parameter->name, parameter->values.items[j]);
            if (make_file(plan, kind, &other, path, NULL, error))
                return true;
            if (error->kind != GT_ERROR_UNSUPPORTED)
                return false;
        }
    }
    return make_file(plan, kind, &plan->setting, path,
                     "the baseline's parameters can't run here, so the reference came from the "
                     "first others that did",
                     error);
}

static bool make_announced(const gt_plan *plan, gt_reference_kind kind, const char *path,
                           gt_error *error)
{
    plan->pipeline->spec.on_reference(true);
    const bool made = make_from_baseline(plan, kind, path, error);
    if (made || error->kind == GT_ERROR_UNSUPPORTED)
        plan->pipeline->spec.on_reference(false);
    return made;
}

/* The right values are known, so any parameters that run can tell how they cancel. */
static bool open_allowances(const gt_plan *plan, gt_reference_kind kind, uint64_t key,
                            gt_bytes *file, gt_error *error)
{
    const char *path = file_path(plan, plan->pipeline->spec.device, key, "allowances");
    return (gt_file_exists(path) || make_file(plan, kind, &plan->setting, path, NULL, error)) &&
           gt_file_map(path, file, error);
}

bool gt_reference_open(const gt_plan *plan, gt_reference_kind kind, gt_bytes *file, gt_error *error)
{
    const gt_pipeline_spec *spec = &plan->pipeline->spec;
    const uint64_t key = kind.truth == GT_TRUTH_BY_BATCH ? plan->batch : 0;
    if (kind.only_allowances)
        return open_allowances(plan, kind, key, file, error);
    const char *path = file_path(plan, spec->device, key, "");
    if (gt_file_exists(path) || make_announced(plan, kind, path, error))
        return gt_file_map(path, file, error);
    const gt_setting own = gt_setting_parameters(&plan->setting);
    if (gt_setting_changes(&own, spec->baseline).count == 0)
        return false;
    if (error->kind == GT_ERROR_BUILD || error->kind == GT_ERROR_FAILED)
        gt_error_set(error, GT_ERROR_FAILED,
                     "the baseline's parameters, which give the reference, failed: %s",
                     gt_result_from_error(plan->arena, error).detail);
    if (error->kind != GT_ERROR_UNSUPPORTED)
        return false;
    path = file_path(plan, spec->device, key, "stand-in");
    return (gt_file_exists(path) || make_stand_in(plan, kind, path, error)) &&
           gt_file_map(path, file, error);
}
