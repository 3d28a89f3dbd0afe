/* Generates the data of `init` and `expect`. */
#include <inttypes.h>
#include <xxhash.h>

#include "base/pcg32.h"
#include "workload/data_file.h"
#include "workload/names.h"
#include "workload/scalar.h"

/* One call of gt_data_generate. */
typedef struct job {
    const gt_buffer *buffer;
    const gt_data *data;
    const gt_scope *scope;
    gt_extent extent;
    gt_scalar scalar;
    size_t scalar_bytes;
    uint8_t lanes; /* as stored */
    uint64_t item_elements;
    uint64_t first;
    uint64_t count;
    uint8_t *to;
} job;

/* Repeats the first `filled` bytes to the end, in copies that double. */
static void replicate(uint8_t *bytes, size_t filled, size_t length)
{
    for (; filled < length; filled *= 2)
        memcpy(bytes + filled, bytes, filled < length - filled ? filled : length - filled);
}

static bool generate_number(const job *j, gt_error *error)
{
    if (!gt_expr_store(j->data->value, j->scope, j->scalar, j->to, error))
        return false;
    replicate(j->to, j->scalar_bytes, j->count * j->extent.item_bytes);
    return true;
}

static bool generate_expr(const job *j, gt_error *error)
{
    const gt_expr *expr = j->data->value;
    const size_t element_bytes = j->lanes * j->scalar_bytes;
    gt_arena scratch = {0};
    const gt_scope scope = gt_scope_copy(&scratch, j->scope);
    bool ok = true;
    for (uint64_t i = 0; ok && i < j->count * j->item_elements; i++) {
        scope.slots[expr->names->element_slot] =
            gt_integer((int64_t)(j->first * j->item_elements + i));
        ok = gt_expr_store(expr, &scope, j->scalar, j->to + i * element_bytes, error);
        if (ok)
            replicate(j->to + i * element_bytes, j->scalar_bytes, element_bytes);
    }
    gt_arena_release(&scratch);
    return ok;
}

static uint64_t next_64(gt_pcg32 *random)
{
    const uint64_t high = gt_pcg32_next(random);
    return high << 32 | gt_pcg32_next(random);
}

static void draw_reals(const job *j, gt_pcg32 random, double low, double high, uint8_t *to)
{
    const gt_scalar scalar = j->scalar;
    const size_t step = j->scalar_bytes;
    for (const uint8_t *end = to + j->extent.item_bytes; to < end; to += step) {
        const double unit = scalar == GT_DOUBLE ? (double)(next_64(&random) >> 11) * 0x1p-53
                                                : gt_pcg32_unit(&random);
        gt_put_real(scalar, low * (1 - unit) + high * unit, to);
    }
}

static void draw_integers(const job *j, gt_pcg32 random, int64_t low, int64_t high, uint8_t *to)
{
    const uint64_t span = (uint64_t)high - (uint64_t)low;
    const size_t step = j->scalar_bytes;
    for (const uint8_t *end = to + j->extent.item_bytes; to < end; to += step) {
        /* Scaling one draw is quick, and even to 1 part in 256 while the span is this small. */
        uint64_t drawn =
            span < 1 << 24 ? gt_pcg32_next(&random) * (span + 1) >> 32 : next_64(&random);
        if (drawn > span)
            drawn %= span + 1;
        gt_put_integer(step, (uint64_t)low + drawn, to);
    }
}

static bool read_bound(const gt_expr *expr, const gt_scope *scope, gt_scalar scalar,
                       gt_value *bound, gt_error *error)
{
    return gt_expr_store(expr, scope, scalar, &(uint64_t){0}, error) &&
           gt_expr_eval(expr, scope, bound, error) &&
           (gt_scalar_is_real(scalar) ? gt_value_as_number(bound) : gt_value_as_whole(bound));
}

bool gt_data_bounds(const gt_data *data, const gt_scope *scope, gt_scalar scalar,
                    gt_value bounds[2], gt_error *error)
{
    gt_value ordered = {0};
    if (!read_bound(data->low, scope, scalar, &bounds[0], error) ||
        !read_bound(data->high, scope, scalar, &bounds[1], error))
        return false;
    if (gt_op_apply(GT_OP_AT_MOST, bounds[0], bounds[1], &ordered) == NULL && ordered.integer != 0)
        return true;
    gt_error_set(error, GT_ERROR_UNSUPPORTED, "random takes [low, high], but %.15g is above %.15g",
                 gt_value_number(bounds[0]), gt_value_number(bounds[1]));
    return gt_expr_blame(data->high, scope, error);
}

/* The buffer's name seeds it, so that the order of buffers in the file makes no difference. */
static bool generate_random(const job *j, gt_error *error)
{
    gt_value bounds[2] = {0};
    if (!gt_data_bounds(j->data, j->scope, j->scalar, bounds, error))
        return false;
    const uint64_t seed = XXH3_64bits(j->buffer->name, strlen(j->buffer->name));
    for (uint64_t i = 0; i < j->count; i++) {
        const uint64_t item = j->first + i;
        const gt_pcg32 random =
            gt_pcg32_seeded(XXH3_64bits_withSeed(&item, sizeof item, seed), item);
        uint8_t *to = j->to + i * j->extent.item_bytes;
        if (gt_scalar_is_real(j->scalar))
            draw_reals(j, random, gt_value_number(bounds[0]), gt_value_number(bounds[1]), to);
        else
            draw_integers(j, random, bounds[0].integer, bounds[1].integer, to);
    }
    return true;
}

bool gt_data_check_length(const gt_workload *workload, const gt_buffer *buffer, const gt_data *data,
                          const gt_extent *extent, gt_error *error)
{
    if (gt_buffer_takes_turns(buffer) ? data->file_scalars % extent->item_scalars == 0
                                      : data->file_scalars == extent->item_scalars)
        return true;
    const uint8_t lanes = gt_buffer_lanes(workload, buffer);
    return GT_FAIL(error, GT_ERROR_UNSUPPORTED,
                   "%s holds %" PRIu64 " elements, but the buffer '%s' takes %s%" PRIu64,
                   gt_path_name(data->path), data->file_scalars / lanes, buffer->name,
                   gt_buffer_takes_turns(buffer) ? "whole items of " : "",
                   extent->item_scalars / lanes);
}

static bool generate_file(const job *j, gt_error *error)
{
    const gt_data *data = j->data;
    gt_bytes content;
    if (!gt_file_map(data->path, &content, error))
        return false;
    const bool same = content.length == data->layout->file_bytes;
    const uint64_t items = data->file_scalars / j->extent.item_scalars;
    for (uint64_t done = 0; same && done < j->count;) {
        const uint64_t item = (j->first + done) % items;
        const uint64_t run = items - item < j->count - done ? items - item : j->count - done;
        gt_file_layout_copy(data->layout, content, j->scalar_bytes, j->lanes,
                            item * j->item_elements, run * j->item_elements,
                            j->to + done * j->extent.item_bytes);
        done += run;
    }
    gt_file_unmap(&content);
    return same || GT_FAIL(error, GT_ERROR_INPUT, "%s changed during the run", data->path);
}

static void clear_padding(const job *j)
{
    for (uint64_t i = 0; i < j->count * j->item_elements; i++)
        gt_put_integer(j->scalar_bytes, 0, j->to + (4 * i + 3) * j->scalar_bytes);
}

static bool generate_zeros(const job *j, gt_error *error)
{
    (void)error;
    memset(j->to, 0, j->count * j->extent.item_bytes);
    return true;
}

bool gt_data_generate(const gt_workload *workload, const gt_buffer *buffer, const gt_data *data,
                      const gt_scope *scope, uint64_t first, uint64_t count, void *to,
                      gt_error *error)
{
    static bool (*const generators[])(const job *, gt_error *) = {
        [GT_DATA_NONE] = generate_zeros,    [GT_DATA_NUMBER] = generate_number,
        [GT_DATA_RANDOM] = generate_random, [GT_DATA_EXPR] = generate_expr,
        [GT_DATA_FILE] = generate_file,
    };
    job j = {buffer,         data,           scope,   .scalar = buffer->type.scalar,
             .first = first, .count = count, .to = to};
    if (!gt_buffer_extent(workload, buffer, scope, &j.extent, error) ||
        (data->kind == GT_DATA_FILE &&
         !gt_data_check_length(workload, buffer, data, &j.extent, error)))
        return false;
    j.scalar_bytes = gt_scalar_bytes(j.scalar);
    j.lanes = gt_buffer_lanes(workload, buffer);
    j.item_elements = j.extent.item_scalars / j.lanes;
    if (count > 0 && !generators[data->kind](&j, error))
        return false;
    if (j.lanes != buffer->type.lanes)
        clear_padding(&j);
    return true;
}
