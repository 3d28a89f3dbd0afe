/* The calls don't tell which bytes the work depends on. So these are guessed to be needless:
 * what lies past the end of a buffer's copies, as in memory from a pool, and what a buffer holds
 * before the request. A guess stands if spoiling those bytes changes nothing.
 *
 * That is held against all the memory that the request writes, not only what the program reads
 * back. A search may read back one flag, which is set whatever its state is. */
#include <stdlib.h>
#include <string.h>

#include "capture/steps.h"

enum {
    MOST_TRIES = 24, /* of one kind of guess */
    SPOILING = 0x40, /* in each byte, this moves a float far, even 0 */
};

typedef struct study {
    gt_captured *captured;
    uint64_t *used_bytes; /* by buffer */
    bool checks_scratch;
    bool is_scratch_steady; /* a replay was seen to leave in it what the program did */
    int tries_left;
} study;

typedef struct guess {
    bool (*suits)(const gt_captured *captured, size_t buffer);
    void (*set)(study *self, size_t buffer, bool holds);
} guess;

static gt_captured copy_of(const gt_captured *captured)
{
    gt_captured copy = *captured;
    for (gt_iteration *item = copy.items; item < copy.items + copy.item_count; item++)
        item->buffers = memcpy(GT_NEW(copy.arena, gt_captured_buffer, item->buffer_count),
                               item->buffers, item->buffer_count * sizeof *item->buffers);
    return copy;
}

static bool is_checkable_scratch(const study *self, size_t buffer)
{
    const gt_captured *captured = self->captured;
    bool is = self->checks_scratch && !captured->items[0].buffers[buffer].is_output;
    for (size_t i = 0; i < captured->item_count; i++) {
        const gt_captured_buffer *own = &captured->items[i].buffers[buffer];
        is = is && own->is_written && own->start != NULL && own->end != NULL;
    }
    return is;
}

/* Buffers without a start hold poison. What a kernel leaves of that can't be foreseen. */
static bool holds_with_poison(const study *self, gt_error *error)
{
    gt_captured tried = copy_of(self->captured);
    for (size_t i = 0; i < tried.items[0].buffer_count; i++) {
        gt_captured_buffer *own = &tried.items[0].buffers[i];
        own->is_output =
            own->is_output || (is_checkable_scratch(self, i) && gt_captured_has_start(own));
    }
    return gt_capture_replay(&tried, 1, error);
}

/* Its start and its end, one after the other. NULL if memory is short. */
static uint8_t *spoil(gt_captured_buffer *buffer, uint64_t used_bytes, bool spoils_changes)
{
    const size_t bytes = buffer->is.bytes, step = gt_scalar_bytes(buffer->scalar);
    const uint8_t *old_end = buffer->end != NULL ? buffer->end : buffer->start;
    uint8_t *both = malloc(2 * bytes);
    for (size_t at = 0; both != NULL && at < bytes; at++) {
        const size_t first = at - at % step;
        const bool changes =
            spoils_changes && memcmp(buffer->start + first, old_end + first, step) != 0;
        both[at] = buffer->start[at] ^ (at >= used_bytes || changes ? SPOILING : 0);
        both[bytes + at] = at >= used_bytes ? both[at] : old_end[at];
    }
    buffer->start = both;
    buffer->end = both != NULL ? both + bytes : NULL;
    buffer->needs_start = buffer->varies = true;
    return both;
}

/* With only unused bytes and those that the work changes spoilt, every result can be foreseen. */
static bool holds_when_spoilt(const study *self, gt_error *error)
{
    gt_captured tried = copy_of(self->captured);
    const size_t count = tried.items[0].buffer_count;
    uint8_t **spoilt = GT_NEW(tried.arena, uint8_t *, count);
    bool ok = true, has_any = false;
    tried.item_count = 1;
    for (size_t i = 0; ok && i < count; i++) {
        gt_captured_buffer *own = &tried.items[0].buffers[i];
        const bool is_checked = is_checkable_scratch(self, i);
        const bool is_unset = is_checked && !gt_captured_has_start(own) && !own->is_overwritten;
        own->is_output = own->is_output || is_checked;
        own->needs_start = own->needs_start || is_checked;
        if (!is_unset && self->used_bytes[i] == own->is.bytes)
            continue;
        has_any = true;
        ok = (spoilt[i] = spoil(own, self->used_bytes[i], is_unset)) != NULL ||
             GT_FAIL(error, GT_ERROR_FAILED, "there is not enough memory for a replay");
    }
    ok = ok && (!has_any || gt_capture_replay(&tried, 1, error));
    for (size_t i = 0; i < count; i++)
        free(spoilt[i]);
    return ok;
}

static bool is_trimming(const study *self)
{
    const gt_iteration *request = &self->captured->items[0];
    for (size_t i = 0; i < request->buffer_count; i++) {
        if (self->used_bytes[i] < request->buffers[i].is.bytes)
            return true;
    }
    return false;
}

static bool holds(const study *self, gt_error *error)
{
    return (is_trimming(self) || holds_with_poison(self, error)) && holds_when_spoilt(self, error);
}

static void set_all(study *self, const guess *kind, const size_t *buffers, size_t count, bool holds)
{
    for (size_t i = 0; i < count; i++)
        kind->set(self, buffers[i], holds);
}

/* Halves are tried where the whole fails. */
static bool try_guess(study *self, const guess *kind, const size_t *buffers, size_t count,
                      gt_error *error)
{
    if (count == 0 || self->tries_left-- <= 0)
        return true;
    set_all(self, kind, buffers, count, true);
    if (holds(self, error))
        return true;
    set_all(self, kind, buffers, count, false);
    if (error->kind == GT_ERROR_WRONG && self->checks_scratch && !self->is_scratch_steady) {
        self->checks_scratch = self->is_scratch_steady = holds_with_poison(self, error);
        if (!self->checks_scratch)
            return error->kind == GT_ERROR_WRONG && try_guess(self, kind, buffers, count, error);
    } else if (error->kind != GT_ERROR_WRONG) {
        return false;
    }
    return count == 1 || (try_guess(self, kind, buffers, count / 2, error) &&
                          try_guess(self, kind, buffers + count / 2, count - count / 2, error));
}

static bool try_on_all(study *self, const guess *kind, gt_error *error)
{
    const gt_captured *captured = self->captured;
    size_t *buffers = NULL;
    size_t count = 0;
    for (size_t i = 0; i < captured->items[0].buffer_count; i++) {
        if (kind->suits(captured, i))
            *GT_PUSH(captured->arena, buffers, count) = i;
    }
    self->tries_left = MOST_TRIES;
    return try_guess(self, kind, buffers, count, error);
}

static uint64_t copied_bytes(const gt_captured *captured, size_t buffer)
{
    const gt_captured_buffer *own = &captured->items[0].buffers[buffer];
    return own->upload_bytes > own->download_bytes ? own->upload_bytes : own->download_bytes;
}

static bool may_be_padded(const gt_captured *captured, size_t buffer)
{
    const gt_captured_buffer *first = &captured->items[0].buffers[buffer];
    const uint64_t used = copied_bytes(captured, buffer);
    bool may = used > 0 && used < first->is.bytes && first->is.image.channels == 0 &&
               used % gt_scalar_bytes(first->scalar) == 0;
    for (size_t i = 0; may && i < captured->item_count; i++) {
        const gt_captured_buffer *own = &captured->items[i].buffers[buffer];
        may = own->start != NULL && (own->end == NULL || memcmp(own->start + used, own->end + used,
                                                                own->is.bytes - used) == 0);
    }
    return may;
}

static void set_padded(study *self, size_t buffer, bool holds)
{
    self->used_bytes[buffer] = holds ? copied_bytes(self->captured, buffer)
                                     : self->captured->items[0].buffers[buffer].is.bytes;
}

static bool may_lack_start(const gt_captured_buffer *buffer)
{
    return buffer->needs_start && buffer->upload == NULL && buffer->is_written;
}

static bool is_written_first(const gt_captured *captured, size_t buffer)
{
    const gt_captured_buffer *own = &captured->items[0].buffers[buffer];
    return may_lack_start(own) && !own->is_read_first;
}

/* A kernel may be given a buffer that only a later one uses. */
static bool is_written_later(const gt_captured *captured, size_t buffer)
{
    const gt_captured_buffer *own = &captured->items[0].buffers[buffer];
    return may_lack_start(own) && own->is_read_first;
}

static void set_startless(study *self, size_t buffer, bool holds)
{
    self->captured->items[0].buffers[buffer].needs_start = !holds;
}

/* One that is written in part, such as a grid with a fixed border, needs only one start. A replay
 * tells that only if another input makes it go through the items. */
static bool may_start_alike(const gt_captured *captured, size_t buffer)
{
    const gt_captured_buffer *own = &captured->items[0].buffers[buffer];
    bool is_told = captured->item_count == 1;
    for (size_t i = 0; i < captured->items[0].buffer_count; i++) {
        const gt_captured_buffer *other = &captured->items[0].buffers[i];
        is_told = is_told || (other->upload != NULL && other->varies);
    }
    return is_told && may_lack_start(own) && own->is_output && own->varies;
}

static void set_alike(study *self, size_t buffer, bool holds)
{
    self->captured->items[0].buffers[buffer].varies = !holds;
}

static void use_whole_buffers(const study *self)
{
    for (size_t i = 0; i < self->captured->items[0].buffer_count; i++)
        self->used_bytes[i] = self->captured->items[0].buffers[i].is.bytes;
}

/* Only once the ends are known not to matter does a kernel run without them. */
static bool trim(study *self, gt_error *error)
{
    if (!try_on_all(self, &(guess){may_be_padded, set_padded}, error))
        return false;
    if (!is_trimming(self))
        return true;
    gt_captured less = copy_of(self->captured);
    for (gt_iteration *item = less.items; item < less.items + less.item_count; item++) {
        for (size_t i = 0; i < item->buffer_count; i++)
            item->buffers[i].is.bytes = self->used_bytes[i];
    }
    const bool ok = gt_capture_spell_steps(&less, error) && gt_capture_replay(&less, 1, error);
    *self->captured = ok ? less : *self->captured;
    use_whole_buffers(self);
    return ok || error->kind == GT_ERROR_WRONG;
}

bool gt_capture_drop_needless(gt_captured *self, gt_error *error)
{
    const size_t count = self->items[0].buffer_count;
    study own = {self, GT_NEW(self->arena, uint64_t, count), .checks_scratch = true};
    bool has_scratch = false;
    for (size_t i = 0; i < count; i++)
        has_scratch = has_scratch || is_checkable_scratch(&own, i);
    own.checks_scratch = has_scratch;
    use_whole_buffers(&own);
    return trim(&own, error) &&
           try_on_all(&own, &(guess){is_written_first, set_startless}, error) &&
           try_on_all(&own, &(guess){is_written_later, set_startless}, error) &&
           try_on_all(&own, &(guess){may_start_alike, set_alike}, error);
}
