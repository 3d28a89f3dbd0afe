#include "engines/pipeline/rotation.h"

/* Each distinct item costs a request's worth of reference, so large items get few. A period that
 * is prime divides no stride that a wrong index is likely to have. */
enum {
    RANDOM_POOL_BYTES = 256 << 10,
    FILE_POOL_BYTES = 8 << 20,
    MOST_FILE_ITEMS = 1024,
    HUGE_ITEM_BYTES = 64 << 20, /* in and out together */
    LEAST_VARIANTS = 2,         /* that tell a stale result from a fresh one */
};
static const uint64_t periods[] = {5, 7, 13, 31, 61, 251, 1021, 4093, 16381, 65521};

typedef struct survey {
    bool varies;
    bool count_varies;     /* an input that isn't per_item */
    bool depends_on_place; /* some data stays in its place while the items rotate */
    uint64_t file_items;
    uint64_t item_bytes; /* of the varying per_item inputs together */
    uint64_t moved_item_bytes;
} survey;

bool gt_buffer_data_uses(const gt_buffer *buffer, const gt_data *data, const char *knob)
{
    const gt_expr *const parts[] = {buffer->size, buffer->width, buffer->height, buffer->depth,
                                    data->value,  data->low,     data->high};
    for (size_t i = 0; i < GT_COUNT(parts); i++) {
        if (gt_expr_uses(parts[i], knob))
            return true;
    }
    return false;
}

uint64_t gt_rotation_table_items(const gt_rotation *rotation, const gt_buffer *buffer,
                                 const gt_data *data, bool varies, uint64_t places)
{
    if (!varies)
        return data->kind == GT_DATA_NUMBER ? 1 : places;
    if (!buffer->per_item)
        return rotation->variants;
    return rotation->period > 0 ? rotation->period : places + rotation->variants;
}

uint64_t gt_rotation_reference_items(const gt_rotation *rotation, size_t buffer, uint64_t places)
{
    if (rotation->references[buffer] == GT_TRUTH_BY_ITEM)
        return rotation->period;
    return rotation->references[buffer] == GT_TRUTH_BY_BATCH ? rotation->variants * places : 0;
}

static void survey_buffer(const gt_buffer *buffer, const gt_extent *extent, bool *varies,
                          survey *seen)
{
    const gt_data *init = &buffer->init;
    const bool is_file = init->kind == GT_DATA_FILE && gt_buffer_takes_turns(buffer);
    const uint64_t file_items = is_file ? init->file_scalars / extent->item_scalars : 0;
    const bool several = init->kind == GT_DATA_RANDOM || file_items > 1;
    *varies = several && gt_role_is_uploaded(buffer->role);
    seen->moved_item_bytes += gt_role_is_uploaded(buffer->role) ? extent->item_bytes : 0;
    seen->moved_item_bytes += gt_role_is_downloaded(buffer->role) ? extent->item_bytes : 0;
    if (*varies) {
        seen->varies = true;
        seen->count_varies = seen->count_varies || !buffer->per_item;
        seen->item_bytes += gt_buffer_takes_turns(buffer) ? extent->item_bytes : 0;
        seen->file_items = file_items > seen->file_items ? file_items : seen->file_items;
    } else if (several || init->kind == GT_DATA_EXPR) {
        seen->depends_on_place =
            seen->depends_on_place || buffer->per_item || gt_expr_uses(buffer->size, "batch");
    }
}

static bool batch_alters_data(const gt_buffer *buffer)
{
    if (buffer->per_item)
        return gt_buffer_data_uses(buffer, &buffer->init, "batch");
    const gt_data *init = &buffer->init;
    return gt_expr_uses(init->value, "batch") || gt_expr_uses(init->low, "batch") ||
           gt_expr_uses(init->high, "batch");
}

static bool argument_uses_batch(const gt_argument *argument)
{
    bool uses = gt_expr_uses(argument->item, "batch") || gt_expr_uses(argument->value, "batch");
    for (size_t i = 0; i < argument->field_count; i++) {
        for (size_t lane = 0; lane < argument->fields[i].type.lanes; lane++)
            uses = uses || gt_expr_uses(argument->fields[i].lanes[lane], "batch");
    }
    return uses;
}

static bool steps_use_batch(const gt_steps *steps)
{
    bool uses = false;
    for (const gt_step *step = steps->items; step < steps->items + steps->count; step++) {
        uses = uses || gt_expr_uses(step->condition, "batch") ||
               gt_expr_uses(step->value, "batch") ||
               (step->body.count > 0 && steps_use_batch(&step->body));
        for (size_t i = 0; i < step->dimensions; i++)
            uses = uses || gt_expr_uses(step->global[i], "batch");
        for (size_t i = 0; i < step->argument_count; i++)
            uses = uses || argument_uses_batch(&step->arguments[i]);
    }
    return uses;
}

static bool kernels_ignore_batch(const gt_workload *workload)
{
    bool told = steps_use_batch(&workload->steps);
    for (size_t i = 0; i < workload->kernels.define_count; i++)
        told = told || gt_expr_uses(workload->kernels.defines[i].value, "batch");
    return !told;
}

static gt_truth choose_reference(const gt_buffer *buffer, bool items_stand_alone)
{
    return items_stand_alone && buffer->per_item && buffer->verify.across_batches
               ? GT_TRUTH_BY_ITEM
               : GT_TRUTH_BY_BATCH;
}

static gt_truth choose_truth(const gt_buffer *buffer, bool items_stand_alone)
{
    if (!gt_role_is_downloaded(buffer->role) || !buffer->verify.enabled)
        return GT_TRUTH_NONE;
    if (buffer->verify.expect.kind != GT_DATA_NONE)
        return GT_TRUTH_EXPECT;
    return choose_reference(buffer, items_stand_alone);
}

/* An `expect` doesn't change how the inputs vary, so it takes a reference only where one fits. */
static gt_truth choose_for_expect(const gt_rotation *rotation, const gt_buffer *buffer,
                                  bool items_stand_alone)
{
    const gt_truth truth = choose_reference(buffer, items_stand_alone && rotation->period > 0);
    return truth == GT_TRUTH_BY_ITEM || rotation->variants <= GT_FEW_VARIANTS ? truth
                                                                              : GT_TRUTH_NONE;
}

static uint64_t choose_period(const survey *seen, bool by_item, uint64_t baseline_batch)
{
    if (seen->file_items > 1) {
        const uint64_t fit = FILE_POOL_BYTES / seen->item_bytes + periods[0];
        const uint64_t most = fit < MOST_FILE_ITEMS ? fit : MOST_FILE_ITEMS;
        return seen->file_items < most ? seen->file_items : most;
    }
    if (!by_item)
        return 0;
    uint64_t period = periods[0];
    for (size_t i = 1; i < GT_COUNT(periods); i++) {
        if (periods[i] * seen->item_bytes <= RANDOM_POOL_BYTES && periods[i] < 32 * baseline_batch)
            period = periods[i];
    }
    return period;
}

static void settle(gt_rotation *rotation, const gt_workload *workload, const survey *seen,
                   uint64_t baseline_batch)
{
    const bool items_stand_alone = seen->varies && !seen->count_varies && !seen->depends_on_place &&
                                   !rotation->batch_alters_data;
    bool by_item = false;
    bool few_variants = !workload->touch_all || seen->count_varies;
    for (size_t i = 0; i < workload->buffer_count; i++) {
        const gt_truth truth = choose_truth(&workload->buffers[i], items_stand_alone);
        rotation->truths[i] = truth;
        by_item = by_item || truth == GT_TRUTH_BY_ITEM;
        few_variants = few_variants || truth == GT_TRUTH_BY_BATCH ||
                       (truth != GT_TRUTH_NONE && workload->buffers[i].verify.by_sum);
    }
    rotation->files_vary = seen->file_items > 1;
    rotation->period = choose_period(seen, by_item, baseline_batch);
    rotation->huge_items = seen->moved_item_bytes >= HUGE_ITEM_BYTES;
    const uint64_t few = rotation->huge_items ? LEAST_VARIANTS : GT_FEW_VARIANTS;
    if (rotation->huge_items && rotation->period > few)
        rotation->period = few;
    rotation->layout = workload->touch_all ? GT_LAYOUT_ROTATED : GT_LAYOUT_PROBED;
    rotation->variants = rotation->period;
    if (rotation->period == 0 || (few_variants && rotation->period > few))
        rotation->variants = seen->varies ? few : 1;
    for (size_t i = 0; i < workload->buffer_count; i++)
        rotation->references[i] =
            rotation->truths[i] == GT_TRUTH_EXPECT
                ? choose_for_expect(rotation, &workload->buffers[i], items_stand_alone)
                : rotation->truths[i];
}

bool gt_rotation_init(gt_rotation *rotation, gt_arena *arena, const gt_workload *workload,
                      const gt_setting *baseline, gt_error *error)
{
    *rotation = (gt_rotation){.varies = GT_NEW(arena, bool, workload->buffer_count),
                              .truths = GT_NEW(arena, gt_truth, workload->buffer_count),
                              .references = GT_NEW(arena, gt_truth, workload->buffer_count)};
    gt_scope scope = gt_scope_new(arena, workload);
    const gt_expr *broken = NULL;
    if (!gt_scope_bind(&scope, workload, baseline, &broken, error))
        return false;
    if (broken != NULL)
        return GT_FAIL(error, GT_ERROR_INPUT, "the baseline breaks `%s`", gt_expr_text(broken));
    survey seen = {0};
    for (size_t i = 0; i < workload->buffer_count; i++) {
        const gt_buffer *buffer = &workload->buffers[i];
        gt_extent extent;
        if (!gt_buffer_extent(workload, buffer, &scope, &extent, error))
            return false;
        survey_buffer(buffer, &extent, &rotation->varies[i], &seen);
        rotation->batch_alters_data = rotation->batch_alters_data || batch_alters_data(buffer);
    }
    rotation->kernels_ignore_batch = !rotation->batch_alters_data && kernels_ignore_batch(workload);
    settle(rotation, workload, &seen, (uint64_t)gt_setting_count(baseline, GT_KNOB_BATCH));
    return true;
}
