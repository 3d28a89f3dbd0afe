/* `init` and `verify`. */
#include <math.h>
#include <string.h>

#include "workload/data_file.h"
#include "workload/reader.h"

/* A formula of `i` alone is tried at both ends of the first item, where it most often overflows. */
static bool try_formula(gt_reader *r, const gt_buffer *buffer, const gt_expr *formula)
{
    const gt_scope *scope = &r->names->start;
    gt_extent extent = {0};
    int64_t ends[2] = {0};
    if (gt_read_fixed_extent(r, buffer, &extent))
        ends[1] = (int64_t)(extent.item_scalars / gt_buffer_lanes(r->workload, buffer)) - 1;
    for (size_t end = 0; formula->uses == GT_USES_ELEMENT && end < GT_COUNT(ends); end++) {
        scope->slots[r->names->element_slot] = gt_integer(ends[end]);
        if (!gt_expr_store(formula, scope, buffer->type.scalar, &(uint64_t){0}, r->error))
            return false;
    }
    return true;
}

static bool read_formula(gt_reader *r, const gt_node *node, const gt_buffer *buffer, gt_data *data)
{
    r->locals[r->local_count++] = r->names->element_slot;
    const bool ok = gt_read_scalar(r, node, "expr", buffer->type.scalar, &data->value);
    r->local_count--;
    if (!ok)
        return false;
    data->kind = (data->value->uses & GT_USES_ELEMENT) != 0 ? GT_DATA_EXPR : GT_DATA_NUMBER;
    return try_formula(r, buffer, data->value);
}

static bool read_random(gt_reader *r, const gt_node *node, const gt_buffer *buffer, gt_data *data)
{
    const gt_scalar scalar = buffer->type.scalar;
    if (node->kind != GT_NODE_LIST || node->count != 2)
        return GT_REFUSE(r, node, "random takes two numbers: [low, high]");
    data->kind = GT_DATA_RANDOM;
    gt_value bounds[2];
    return gt_read_scalar(r, node->items[0], "low", scalar, &data->low) &&
           gt_read_scalar(r, node->items[1], "high", scalar, &data->high) &&
           ((data->low->uses | data->high->uses) != 0 ||
            gt_data_bounds(data, &r->names->start, scalar, bounds, r->error));
}

static bool read_file(gt_reader *r, const gt_node *node, const gt_buffer *buffer, gt_data *data)
{
    const uint8_t lanes = gt_buffer_lanes(r->workload, buffer);
    gt_file_layout *layout = GT_NEW(r->arena, gt_file_layout, 1);
    gt_bytes content;
    data->path = gt_read_path(r, node, "file");
    if (data->path == NULL || !gt_file_map(data->path, &content, r->error))
        return false;
    const bool ok = gt_file_layout_read(content, data->path, buffer->type, lanes, layout, r->error);
    gt_file_unmap(&content);
    if (!ok)
        return gt_read_blame(r, node);
    data->kind = GT_DATA_FILE;
    data->layout = layout;
    data->file_scalars = layout->scalars / layout->lanes * lanes;
    gt_extent extent = {0};
    return !gt_read_fixed_extent(r, buffer, &extent) ||
           gt_data_check_length(r->workload, buffer, data, &extent, r->error) ||
           gt_read_blame(r, node);
}

bool gt_read_data(gt_reader *r, const gt_node *node, const gt_buffer *buffer, bool init,
                  gt_data *data)
{
    static bool (*const readers[])(gt_reader *, const gt_node *, const gt_buffer *,
                                   gt_data *) = {read_file, read_formula, read_random};
    const char *const keys[] = {"file", "expr", init ? "random" : NULL, NULL};
    const char *what = init ? "init" : "expect";
    *data = (gt_data){.position = node->start};
    if (node->kind == GT_NODE_SCALAR && init && strcmp(node->text, "random") == 0)
        return GT_REFUSE(r, node, "write {random: [low, high]}");
    if (node->kind == GT_NODE_SCALAR)
        return gt_read_text(r, node, what) != NULL && read_formula(r, node, buffer, data);
    size_t kind = 0;
    return gt_read_map(r, node, what, keys) && gt_read_choice(r, node, what, keys, &kind) &&
           readers[kind](r, gt_read_find(node, keys[kind]), buffer, data);
}

/* Integers stay small and never negative, so that they fit every type and their sums don't wrap. */
bool gt_read_default_data(gt_reader *r, const gt_node *node, gt_buffer *buffer)
{
    const bool real = gt_scalar_is_real(buffer->type.scalar);
    buffer->init =
        (gt_data){GT_DATA_RANDOM, node->start, .low = gt_read_expr_text(r, node, real ? "-1" : "0"),
                  .high = gt_read_expr_text(r, node, real ? "1" : "100")};
    return buffer->init.low != NULL && buffer->init.high != NULL;
}

static bool read_checks(gt_reader *r, const gt_node *node, gt_verify *verify)
{
    if (node == NULL || gt_node_is_flag(node, &verify->enabled))
        return true;
    size_t by = verify->by_sum;
    const bool ok =
        gt_read_map(r, node, "verify",
                    GT_WORDS("rtol", "atol", "by", "expect", "across_batches")) &&
        gt_read_tolerance(r, node, "rtol", &verify->rtol) &&
        gt_read_tolerance(r, node, "atol", &verify->atol) &&
        gt_read_word(r, gt_read_find(node, "by"), "by", GT_WORDS("element", "sum"), &by) &&
        gt_read_flag(r, gt_read_find(node, "across_batches"), "across_batches",
                     &verify->across_batches);
    verify->enabled = true;
    verify->by_sum = by == 1;
    return ok;
}

bool gt_read_verify(gt_reader *r, const gt_node *shared, const gt_node *own, gt_buffer *buffer)
{
    const double tolerance = gt_scalar_default_rtol(buffer->type.scalar);
    gt_verify *verify = &buffer->verify;
    *verify = (gt_verify){.enabled = true,
                          .across_batches = true,
                          .rtol = tolerance,
                          .atol = tolerance > 0 ? NAN : 0,
                          .rms_share = tolerance};
    if (!read_checks(r, shared, verify))
        return false;
    if (!gt_scalar_is_real(buffer->type.scalar)) /* only its own `verify` loosens an integer */
        verify->rtol = verify->atol = 0;
    if (!read_checks(r, own, verify))
        return false;
    const gt_node *expect = gt_read_find(own, "expect");
    if (expect == NULL && verify->enabled)
        expect = gt_read_find(shared, "expect");
    return expect == NULL || gt_read_data(r, expect, buffer, false, &verify->expect);
}
