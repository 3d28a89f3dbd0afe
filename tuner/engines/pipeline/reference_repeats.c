/* Makes sure that the reference agrees with itself, whatever its memory held before. */
#include <inttypes.h>
#include <stdio.h>

#include "engines/pipeline/looser.h"
#include "engines/pipeline/reference_make.h"

/* Runs that must all agree before a cause is named that isn't a race. */
enum {
    CONFIRMATIONS = 3
};

typedef struct repeat {
    const gt_making *work;
    uint64_t variant;
    size_t buffer;
    gt_expected expected;
} repeat;

static repeat repeat_of(const gt_making *work, uint64_t variant, size_t buffer)
{
    return (repeat){work, variant, buffer, gt_making_expected(work, buffer)};
}

static const uint8_t *output_of(const repeat *self)
{
    return gt_slot_output(self->work->slot, self->buffer);
}

static bool run_on(const gt_making *work, uint64_t variant, gt_poison poison, gt_error *error)
{
    return gt_slot_poison(work->slot, poison, error) && gt_slot_run(work->slot, variant, error);
}

/* Whether the output is right time after time, or wrong time after time, on that poison. */
static bool is_always(const repeat *self, bool right, gt_poison poison)
{
    gt_error ignored;
    for (size_t i = 0; i < CONFIRMATIONS; i++) {
        if (!run_on(self->work, self->variant, poison, &ignored) ||
            gt_compare_output(&self->expected, self->variant, output_of(self), &ignored) != right)
            return false;
    }
    return true;
}

/* The scalars that were the first poison in the reference, and are now the one that it ran on. */
static uint64_t count_untouched(const repeat *self, gt_poison poison)
{
    const gt_expected *expected = &self->expected;
    const gt_scalar scalar = expected->buffer->type.scalar;
    const size_t size = expected->scalar_bytes;
    const uint8_t first = gt_poison_byte(GT_POISON_FIRST, scalar);
    const uint8_t own = gt_poison_byte(poison, scalar);
    uint64_t count = 0;
    for (uint64_t place = 0; place < expected->table.places; place++) {
        const uint8_t *before = gt_table_item(&expected->table, self->variant, place);
        const uint8_t *now = output_of(self) + place * expected->item_bytes;
        for (size_t at = 0; at < expected->item_bytes; at += size) {
            gt_expected_pass(expected, at);
            count += now[at] == own && before[at] == first &&
                     !(expected->padded && at / size % 4 == 3) &&
                     gt_is_poison(GT_POISON_FIRST, scalar, before + at, size) &&
                     gt_is_poison(poison, scalar, now + at, size);
        }
    }
    return count;
}

static bool fail_left_behind(const repeat *self, gt_error *error)
{
    gt_error_append(error,
                    ". It depends on what the request before left behind: give '%s', or the "
                    "scratch buffer that it comes from, `init: 0`",
                    self->expected.buffer->name);
    return false;
}

static bool doubt_unwritten(const repeat *self, uint64_t count, gt_error *error)
{
    const gt_expected *expected = &self->expected;
    gt_reference_header *header = self->work->draft->header;
    const uint64_t stored = expected->table.places * expected->item_bytes / expected->scalar_bytes;
    const uint64_t all = expected->padded ? stored / 4 * 3 : stored;
    const char *name = expected->buffer->name;
    if (!run_on(self->work, self->variant, GT_POISON_ZEROS, error))
        return false;
    if (count_untouched(self, GT_POISON_ZEROS) < count) {
        gt_error_set(error, GT_ERROR_WRONG,
                     "the baseline disagrees with itself: the kernels add to what '%s' holds",
                     name);
        return fail_left_behind(self, error);
    }
    header->incomplete = true;
    if (count == all)
        snprintf(header->doubt, sizeof header->doubt, "the kernels never write '%s'", name);
    else
        snprintf(header->doubt, sizeof header->doubt,
                 "the kernels leave %" PRIu64 " of the %" PRIu64 " values of '%s' unwritten. If "
                 "that is as intended, give it `init: 0`",
                 count, all, name);
    return true;
}

static void name_tolerance(const repeat *self, gt_looser looser, gt_error *error)
{
    const char *name = self->expected.buffer->name;
    if (looser.key != NULL)
        gt_error_append(error, ". %s If that is as intended, give '%s' `verify: {%s: %g}`",
                        looser.rounding ? "Floats added in another order would do this."
                                        : "That is too much for rounding, and may be a race.",
                        name, looser.key, looser.value);
    else
        gt_error_append(error, ". That may be a race. If it is intended, give '%s' `verify: false`",
                        name);
}

/* The slot holds an output that differs, as `error` says. After the second poison, that is only a
 * doubt if the poison is the cause: a program whose buffers start as zeros may well be right. */
static bool explain(const repeat *self, bool on_second_poison, gt_error *error)
{
    const gt_looser looser = gt_looser_tolerance(&self->expected, self->variant, output_of(self));
    gt_reference_header *header = self->work->draft->header;
    const char *name = self->expected.buffer->name;
    gt_error ignored;
    const bool same_sum = gt_compare_sum(&self->expected, self->variant, output_of(self), &ignored);
    const bool right_when_reset = !looser.rounding && is_always(self, true, GT_POISON_FIRST);
    if (right_when_reset && on_second_poison && is_always(self, false, GT_POISON_SECOND)) {
        header->incomplete = true;
        snprintf(header->doubt, sizeof header->doubt,
                 "'%s' depends on memory that the kernels leave unwritten. Give it, or the scratch "
                 "buffer that it comes from, `init: 0`",
                 name);
        return true;
    }
    gt_error_prepend(error, "the baseline disagrees with itself: when run again, ");
    if (right_when_reset && !on_second_poison)
        return fail_left_behind(self, error);
    if (!looser.rounding && same_sum)
        gt_error_append(error,
                        ". Its sum is the same, so if only the order varies, give '%s' "
                        "`verify: {by: sum}`",
                        name);
    else
        name_tolerance(self, looser, error);
    return false;
}

/* The slot holds a result on the second poison, before and after. */
static bool check_poison_hidden(const gt_making *work, uint64_t variant, size_t buffer,
                                gt_error *error)
{
    const repeat self = repeat_of(work, variant, buffer);
    const uint64_t unwritten = count_untouched(&self, GT_POISON_SECOND);
    work->draft->header->entries[buffer].has_unwritten = unwritten > 0;
    if (unwritten == 0 && gt_compare_output(&self.expected, variant, output_of(&self), error))
        return true;
    return (unwritten > 0 ? doubt_unwritten(&self, unwritten, error)
                          : explain(&self, true, error)) &&
           run_on(work, variant, GT_POISON_SECOND, error);
}

static bool check_same_again(const gt_making *work, uint64_t variant, size_t buffer,
                             gt_error *error)
{
    const repeat self = repeat_of(work, variant, buffer);
    return gt_compare_output(&self.expected, variant, output_of(&self), error) ||
           explain(&self, false, error);
}

/* The second run starts from what another left behind, as timed requests do. */
bool gt_reference_check_repeats(const gt_making *work, uint64_t variant, gt_error *error)
{
    const gt_reference_header *header = work->draft->header;
    const size_t count = work->plan->buffer_count;
    bool ok = run_on(work, variant, GT_POISON_SECOND, error);
    for (size_t i = 0; ok && i < count; i++)
        ok = header->entries[i].offset == 0 || check_poison_hidden(work, variant, i, error);
    ok = ok && (!header->incomplete || run_on(work, variant, GT_POISON_FIRST, error)) &&
         gt_slot_run(work->slot, variant, error);
    for (size_t i = 0; ok && i < count; i++)
        ok = header->entries[i].offset == 0 || check_same_again(work, variant, i, error);
    return ok;
}
