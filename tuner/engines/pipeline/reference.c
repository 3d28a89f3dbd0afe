/* Which reference a trial needs, where it is kept, and how it stands to the others. */
#include "engines/pipeline/reference.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <xxhash.h>

enum {
    MOST_STAND_INS = 16
}; /* values of one parameter */

/* A batch of 0 names the reference by item. `variant` tells apart those of other parameters. */
static const char *file_path(const gt_plan *plan, const gt_device_info *device, uint64_t batch,
                             const char *variant)
{
    const char *key = gt_arena_format(plan->arena, "%s\n%s\n%" PRIu32 "\n%s", device->platform,
                                      device->name, device->ordinal, variant);
    return gt_arena_format(plan->arena, "%s/reference-%016" PRIx64 "-%" PRIu64,
                           plan->pipeline->spec.folder, (uint64_t)XXH3_64bits(key, strlen(key)),
                           batch);
}

static bool store(gt_arena *arena, const char *path, const gt_bytes *content, gt_error *error)
{
    const char *draft = gt_arena_format(arena, "%s.draft", path);
    const int descriptor = open(draft, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0600);
    const bool ok = descriptor >= 0 && gt_write_all(descriptor, content->data, content->length) &&
                    rename(draft, path) == 0;
    if (!ok)
        gt_error_set(error, GT_ERROR_MISSING,
                     "can't keep reference outputs in the temporary folder: %s. Set TMPDIR to "
                     "another.",
                     strerror(errno));
    if (descriptor >= 0)
        close(descriptor);
    return ok;
}

/* Holds the first `places` items of one reference against another's, or all if that is 0. */
static bool references_agree(const gt_pipeline *pipeline, const gt_bytes *ours,
                             const gt_bytes *theirs, size_t buffer, uint64_t places,
                             gt_error *error)
{
    const gt_reference_entry *entry = &gt_reference_header_of(ours)->entries[buffer];
    const gt_expected whole = gt_reference_expected(pipeline, theirs, buffer, 1, entry->item_bytes);
    gt_table table = whole.table;
    table.layout = GT_LAYOUT_FIXED;
    table.places = places > 0 ? places : entry->items;
    const gt_expected expected =
        gt_expected_make(pipeline->workload, whole.buffer, &table, entry->item_bytes,
                         gt_reference_header_of(theirs)->entries[buffer].rms);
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
        if (header->doubt[0] != '\0' && baseline->doubt[0] == '\0')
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

static bool make_file(const gt_plan *trial, gt_truth truth, const gt_setting *setting,
                      const char *path, const char *doubt, gt_error *error)
{
    gt_plan plan;
    gt_bytes content = {0};
    if (!gt_plan_init(&plan, trial->arena, trial->pipeline, setting, &(gt_setting){0}, error) ||
        !gt_reference_make(&plan, truth, &content, error))
        return false;
    gt_reference_header *header = (gt_reference_header *)(void *)content.data;
    const bool by_batch = truth == GT_TRUTH_BY_BATCH;
    const bool ok = !by_batch || compare_batches(&plan, &content, error);
    compare_devices(&plan, by_batch ? plan.batch : 0, &content);
    if (doubt != NULL)
        snprintf(header->doubt, sizeof header->doubt, "%s", doubt);
    const bool stored = ok && store(plan.arena, path, &content, error);
    free(header);
    return stored;
}

/* The baseline's parameters, at its own batch size if that serves, else at the trial's. */
static bool make_from_baseline(const gt_plan *plan, gt_truth truth, const char *path,
                               gt_error *error)
{
    const gt_pipeline_spec *spec = &plan->pipeline->spec;
    const uint64_t batch = (uint64_t)gt_setting_count(spec->baseline, GT_KNOB_BATCH);
    const bool by_item = truth == GT_TRUTH_BY_ITEM;
    const char *first = by_item ? path : file_path(plan, spec->device, batch, "");
    const bool made =
        gt_file_exists(first) || make_file(plan, truth, spec->baseline, first, NULL, error);
    if (batch == plan->batch || (made ? by_item : error->kind != GT_ERROR_UNSUPPORTED))
        return made;
    gt_setting setting = *spec->baseline;
    gt_setting_put(&setting, "batch", gt_integer((int64_t)plan->batch));
    return make_file(plan, truth, &setting, path, NULL, error);
}

/* Where the baseline's parameters are refused, the first values in the workload's order that run
 * stand in for them, so that the variants are still held against one another. */
static bool make_stand_in(const gt_plan *plan, gt_truth truth, const char *path, gt_error *error)
{
    const gt_workload *workload = plan->pipeline->workload;
    gt_setting setting = *plan->pipeline->spec.baseline;
    gt_setting_put(&setting, "batch", gt_integer((int64_t)plan->batch));
    for (size_t i = 0; i < workload->parameter_count; i++) {
        const gt_axis *parameter = &workload->parameters[i];
        for (size_t j = 0; j < parameter->values.count && j < MOST_STAND_INS; j++) {
            gt_setting other = setting;
            gt_setting_put(&other, parameter->name, parameter->values.items[j]);
            if (make_file(plan, truth, &other, path, NULL, error))
                return true;
            if (error->kind != GT_ERROR_UNSUPPORTED)
                return false;
        }
    }
    return make_file(plan, truth, &plan->setting, path,
                     "the baseline's parameters can't run here, so the reference came from the "
                     "first others that did",
                     error);
}

static bool make_announced(const gt_plan *plan, gt_truth truth, const char *path, gt_error *error)
{
    plan->pipeline->spec.on_reference(true);
    const bool made = make_from_baseline(plan, truth, path, error);
    if (made || error->kind == GT_ERROR_UNSUPPORTED)
        plan->pipeline->spec.on_reference(false);
    return made;
}

bool gt_reference_open(const gt_plan *plan, gt_truth truth, gt_bytes *file, gt_error *error)
{
    const gt_pipeline_spec *spec = &plan->pipeline->spec;
    const uint64_t key = truth == GT_TRUTH_BY_BATCH ? plan->batch : 0;
    const char *path = file_path(plan, spec->device, key, "");
    if (gt_file_exists(path) || make_announced(plan, truth, path, error))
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
    return (gt_file_exists(path) || make_stand_in(plan, truth, path, error)) &&
           gt_file_map(path, file, error);
}
