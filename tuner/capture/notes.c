/* Says what a request is, and every way that is known in which it isn't what the program does. */
#include <string.h>

#include "base/units.h"
#include "capture/captured.h"

enum {
    MOST_LISTED = 6
};

#define NOTE(self, ...)                                                                            \
    gt_values_add((self)->arena, &(self)->notes,                                                   \
                  gt_string(gt_arena_format((self)->arena, __VA_ARGS__)))

const char *gt_capture_summary(const gt_captured *self)
{
    const size_t steps = self->items[0].count;
    const char *what =
        self->took == GT_TOOK_KERNEL
            ? gt_arena_format(self->arena, "one of %zu launches of %s", self->iterations,
                              gt_work_title(self->arena, self->items[0].works))
        : self->iterations > 1
            ? gt_arena_format(self->arena, "one of %zu iterations", self->iterations)
            : "the whole run";
    return gt_arena_format(
        self->arena,
        "A request is %s of %s: %zu command%s on the device, and the copies to "
        "and from it. The program's builds, allocations, waits and own work are left out.",
        what, self->spec->program, steps, steps == 1 ? "" : "s");
}

static const char *listed(gt_arena *arena, const gt_values *names)
{
    gt_text text = {.arena = arena};
    const size_t count = names->count > MOST_LISTED ? MOST_LISTED + 1 : names->count;
    for (size_t i = 0; i < count; i++)
        gt_text_add_listed(&text, i < MOST_LISTED ? names->items[i].string : "more", i, count,
                           "and");
    return gt_text_string(&text);
}

static bool is_carried(const gt_captured_buffer *buffer)
{
    return buffer->upload == NULL && gt_role_is_uploaded(gt_captured_role(buffer));
}

static bool is_reset(const gt_captured_buffer *buffer)
{
    return buffer->needs_start && !gt_role_is_uploaded(gt_captured_role(buffer)) &&
           (buffer->is_written || buffer->is_output);
}

static bool is_unread(const gt_captured_buffer *buffer)
{
    return buffer->is_output && buffer->download == NULL;
}

static bool is_copied_in_part(const gt_captured_buffer *buffer)
{
    return (buffer->upload != NULL && buffer->upload_bytes != buffer->is.bytes) ||
           (buffer->download != NULL && buffer->download_bytes != buffer->is.bytes);
}

static bool is_uploaded_again(const gt_captured_buffer *buffer)
{
    return buffer->upload != NULL && !buffer->varies && !buffer->is_written;
}

static bool is_untyped_output(const gt_captured_buffer *buffer)
{
    return buffer->is_output && !buffer->is_typed;
}

static const struct {
    bool (*holds)(const gt_captured_buffer *buffer);
    bool needs_iterations;
    const char *text;
} buffer_notes[] = {
    {is_carried, false,
     "Uploaded for each request, though the program keeps it on the device from earlier work"},
    {is_reset, false,
     "Set at the start of each request to what the program's memory held, since the results depend "
     "on that"},
    {is_unread, false,
     "Downloaded to be verified against the device's memory, though the program doesn't read it "
     "back there"},
    {is_copied_in_part, false,
     "Copied whole and once, though the program copies a part, or more than once"},
    {is_untyped_output, false, "Compared bit for bit, since the type of its values isn't known"},
    {is_uploaded_again, true,
     "Uploaded for each request as the program does, though the recorded bytes never changed "
     "('role: constant' would upload them once)"},
};

static void note_buffers(gt_captured *self)
{
    const gt_iteration *request = &self->items[0];
    for (size_t row = 0; row < GT_COUNT(buffer_notes); row++) {
        gt_values names = {0};
        for (size_t i = 0; i < request->buffer_count; i++) {
            if (buffer_notes[row].holds(&request->buffers[i]))
                gt_values_add(self->arena, &names, gt_string(request->buffers[i].name));
        }
        if (names.count > 0 && (self->iterations > 1 || !buffer_notes[row].needs_iterations))
            NOTE(self, "%s: %s.", buffer_notes[row].text, listed(self->arena, &names));
    }
}

/* Entries lie in the order of their calls. */
static bool is_read_before(const gt_work *work, const gt_work *later)
{
    for (size_t i = 0; i < work->count; i++) {
        if (work->operands[i].download != NULL && work->operands[i].download < later->head)
            return true;
    }
    return false;
}

static void note_steps(gt_captured *self)
{
    const gt_iteration *request = &self->items[0];
    const gt_work *last = request->works + request->count - 1;
    bool has_queues = false;
    bool has_devices = false;
    gt_values read_after = {0};
    for (const gt_work *work = request->works; work <= last; work++) {
        if (is_read_before(work, last) && read_after.count <= MOST_LISTED)
            gt_values_add(self->arena, &read_after, gt_string(gt_work_title(self->arena, work)));
        has_queues =
            has_queues || work->head->queue != self->items[self->item_count - 1].works->head->queue;
        has_devices = has_devices || (work->head->device != 0 &&
                                      strcmp(gt_recorded_text(self->log, work->head->device),
                                             self->device->name) != 0);
    }
    for (const gt_captured_buffer *one = request->buffers;
         one < request->buffers + request->buffer_count; one++)
        has_queues = has_queues ||
                     (one->upload != NULL && one->upload->queue != 0 &&
                      one->upload->queue != last->head->queue) ||
                     (one->download != NULL && one->download->queue != last->head->queue);
    if (read_after.count > 0)
        NOTE(self,
             "The program reads results of %s back, and then goes on. What the host makes of them "
             "is left out: the later uploads and launches are fixed as they were seen.",
             listed(self->arena, &read_after));
    if (has_queues)
        NOTE(self, "The program uses several queues, and the baseline one.");
    if (has_devices)
        NOTE(self, "The baseline runs all the steps on %s, though the program doesn't.",
             self->device->name);
    if (self->moves.length > 0)
        NOTE(self, "The move_ kernels stand in for the program's copies and fills on the device.");
}

static void note_values(gt_captured *self)
{
    const gt_iteration *request = &self->items[0];
    gt_values places = {0};
    for (size_t i = 0;
         self->other_values != NULL && i < request->count && places.count <= MOST_LISTED; i++) {
        const gt_work *own = &request->works[i];
        const gt_work *other = &self->other_values->works[i];
        if (memcmp(own->head->offset, other->head->offset, sizeof own->head->offset) != 0)
            gt_values_add(self->arena, &places,
                          gt_string(gt_arena_format(self->arena, "the offset of %s",
                                                    gt_work_title(self->arena, own))));
        for (size_t k = 0; k < own->count; k++) {
            if (own->operands[k].value != NULL &&
                memcmp(own->operands[k].value, other->operands[k].value,
                       own->operands[k].is.bytes) != 0)
                gt_values_add(self->arena, &places,
                              gt_string(gt_arena_format(self->arena, "argument %zu of %s", k + 1,
                                                        gt_work_title(self->arena, own))));
        }
    }
    if (places.count > 0)
        NOTE(self, "Fixed at one iteration's value, though the program changes it: %s.",
             listed(self->arena, &places));
    if (self->item_count == 1)
        NOTE(self, "Every request has the same inputs, so a stale result would pass.");
}

static void note_left_out(gt_captured *self)
{
    const gt_recorded *log = self->log;
    gt_values names = {0};
    for (size_t i = 0; i < log->kernel_count && self->took != GT_TOOK_KERNEL; i++) {
        if (!self->kernels[i].is_used)
            gt_values_add(self->arena, &names,
                          gt_string(gt_kernel_plain_name(self->arena, log->kernels[i].symbol)));
    }
    for (size_t i = 0; i < log->work_count && self->took != GT_TOOK_KERNEL; i++) {
        if (log->works[i].head->kind == GT_LOGGED_OTHER)
            gt_values_add(self->arena, &names, gt_string(gt_logged_function(log->works[i].head)));
    }
    const size_t outside = log->work_count - self->iterations * self->items[0].count;
    if (outside > 0 && self->took != GT_TOOK_KERNEL)
        NOTE(self, "%zu of the program's %zu commands lie outside what is repeated here%s%s.",
             outside, log->work_count, names.count > 0 ? ", with all of " : "",
             listed(self->arena, &names));
    if (log->idle_copies > 0 && self->took != GT_TOOK_KERNEL)
        NOTE(self, "Left out: %zu of the program's copies, to or from memory that no step uses.",
             log->idle_copies);
    if (log->end != NULL)
        NOTE(self, "The program's later work wasn't seen: %s.", log->end);
    if (log->other_processes > 0)
        NOTE(self, "Other processes launched kernels too. This is the busiest.");
    gt_values binaries = {0};
    for (size_t i = 0; i < self->program_count && self->engine == GT_ENGINE_OPENCL; i++) {
        if (self->programs[i].logged.is_binary)
            gt_values_add(self->arena, &binaries, gt_string(self->programs[i].file));
    }
    if (binaries.count > 0)
        NOTE(self, "Only for this driver, since no source was seen: %s.",
             listed(self->arena, &binaries));
}

void gt_capture_take_notes(gt_captured *self)
{
    self->notes = (gt_values){0};
    note_buffers(self);
    note_steps(self);
    note_values(self);
    note_left_out(self);
    if (self->batch_note != NULL)
        NOTE(self, "%s", self->batch_note);
}
