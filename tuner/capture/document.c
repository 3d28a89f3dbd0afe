/* Writes workload.yaml. */
#include <string.h>

#include "capture/steps.h"
#include "program/lines.h"
#include "workload/draft/write.h"

enum {
    COLUMNS = 100
};

static void add_comment(gt_text *text, const char *first, const char *words)
{
    for (const char *start = first; *words != '\0'; start = first[2] != '\0' ? "#   " : first) {
        size_t length = strcspn(words, "\n");
        const char *space =
            length + strlen(start) > COLUMNS ? memrchr(words, ' ', COLUMNS - strlen(start)) : NULL;
        length = space != NULL ? (size_t)(space - words) : length;
        gt_text_format(text, "%s%.*s\n", start, (int)length, words);
        words += length + (words[length] != '\0');
    }
}

static void add_heading(gt_captured *self, gt_text *text)
{
    gt_capture_take_notes(self);
    add_comment(
        text, "# ",
        gt_arena_format(self->arena, "Written by 'gputune capture'. %s", gt_capture_summary(self)));
    for (size_t i = 0; i < self->notes.count; i++)
        add_comment(text, "# - ", self->notes.items[i].string);
    gt_text_format(text, "# The files here hold the program's own code and data.\nname: %s\n",
                   gt_draft_quote(self->arena, self->spec->program));
}

static void add_program(const gt_captured *self, const gt_captured_program *program, gt_text *text)
{
    gt_text_format(text, "{source: %s", program->file);
    for (size_t i = 0; i < program->options.count; i++) {
        gt_text_add(text, i == 0 ? ", options: [" : ", ");
        gt_text_add(text, gt_draft_quote(self->arena, program->options.items[i].string));
    }
    gt_text_add(text, program->options.count > 0 ? "]}\n" : "}\n");
}

static bool add_programs(const gt_captured *self, gt_text *text, gt_error *error)
{
    const char *moves = gt_capture_moves_file(self);
    const bool has_moves = self->moves.length > 0;
    gt_text_format(text, "%s:", gt_engine_name(self->engine));
    if (self->program_count == 1 && !has_moves) {
        gt_text_add(text, " ");
        add_program(self, self->programs, text);
    } else if (self->engine == GT_ENGINE_CUDA) {
        for (size_t i = 0; i < self->program_count; i++)
            gt_text_format(text, "%s%s", i == 0 ? " {source: [" : ", ", self->programs[i].file);
        gt_text_format(text, "%s%s]}\n", has_moves ? ", " : "", has_moves ? moves : "");
    } else {
        gt_text_add(text, "\n  programs:\n");
        for (size_t i = 0; i < self->program_count; i++) {
            gt_text_format(text, "    %s: ", self->programs[i].name);
            add_program(self, &self->programs[i], text);
        }
        if (has_moves)
            gt_text_format(text, "    " GT_MOVES_STEM ": {source: %s}\n", moves);
    }
    return !has_moves || gt_capture_write_file(
                             self, moves, (gt_bytes){self->moves.bytes, self->moves.length}, error);
}

static void add_size(const gt_captured *self, const gt_captured_buffer *buffer, gt_text *text)
{
    const gt_logged_image *image = &buffer->is.image;
    if (image->channels == 0) {
        gt_text_format(text, "%s: %" PRIu64,
                       gt_captured_is_per_item(self, buffer) ? "per_item" : "count",
                       buffer->is.bytes / gt_scalar_bytes(buffer->scalar));
        return;
    }
    gt_text_format(text, "image: {width: %" PRIu64 ", height: %" PRIu64, image->size[0],
                   image->size[1]);
    if (image->size[2] > 0)
        gt_text_format(text, ", depth: %" PRIu64, image->size[2]);
    gt_text_format(text, ", channels: %d%s%s}", image->channels,
                   image->normalized ? ", normalized: true" : "",
                   image->bgra ? ", order: bgra" : "");
}

static bool add_buffer(const gt_captured *self, size_t index, gt_text *text, gt_error *error)
{
    static const char *const roles[] = {"input", "output", "inout", "constant", "scratch"};
    const gt_captured_buffer *buffer = &self->items[0].buffers[index];
    const char *start =
        gt_captured_has_start(buffer) ? gt_capture_write_data(self, index, false, error) : "";
    const char *result =
        buffer->is_output && start != NULL ? gt_capture_write_data(self, index, true, error) : "";
    if (start == NULL || result == NULL)
        return false;
    gt_text_format(text, "  %s: {role: %s, type: %s, ", buffer->name,
                   roles[gt_captured_role(buffer)],
                   gt_type_name(self->arena, (gt_type){buffer->scalar, 1}));
    add_size(self, buffer, text);
    if (start[0] != '\0')
        gt_text_format(text, ", init: %s", start);
    if (result[0] != '\0')
        gt_text_format(text, ", verify: {expect: %s}", result);
    gt_text_add(text, "}\n");
    return true;
}

/* The copy that moves the most, in one direction. */
static const gt_logged *largest_copy(const gt_iteration *request, bool downloads)
{
    const gt_logged *largest = NULL;
    for (const gt_captured_buffer *one = request->buffers;
         one < request->buffers + request->buffer_count; one++) {
        const gt_logged *copy = downloads ? one->download : one->upload;
        largest =
            copy != NULL && (largest == NULL || copy->bytes >= largest->bytes) ? copy : largest;
    }
    return largest;
}

static void add_host(const gt_captured *self, gt_text *text)
{
    static const char *const words[] = {GT_BLOCKING_WORDS};
    const gt_logged *upload = largest_copy(&self->items[0], false);
    const gt_logged *download = largest_copy(&self->items[0], true);
    const size_t blocking =
        (upload != NULL && upload->returns_early ? 0U : GT_BLOCKING_UPLOADS) |
        (download != NULL && download->returns_early ? 0U : GT_BLOCKING_DOWNLOADS);
    gt_text_add(text, "host: {touch: sample");
    if (self->engine == GT_ENGINE_OPENCL)
        gt_text_format(text, ", blocking: %s", words[blocking]);
    gt_text_add(text, "}\n");
}

static void add_baseline(const gt_captured *self, gt_text *text)
{
    static const char *const modes[] = {[GT_LOGGED_PAGEABLE] = "pageable",
                                        [GT_LOGGED_PINNED] = "pinned",
                                        [GT_LOGGED_MAPPED] = "mapped",
                                        [GT_LOGGED_HOST_PTR] = "host_ptr"};
    const gt_logged *upload = largest_copy(&self->items[0], false);
    const gt_logged *download = largest_copy(&self->items[0], true);
    const gt_logged *first = upload != NULL ? upload : download;
    const gt_machine *machine = &self->machine;
    const char *kind = gt_device_type_name(self->device->type);
    const char *device = kind;
    for (const gt_device_info *other = machine->devices;
         other < machine->devices + machine->device_count; other++) {
        if (other->engine == self->engine && strcmp(gt_device_type_name(other->type), kind) == 0 &&
            strcmp(other->label, self->device->label) != 0)
            device = gt_draft_quote(self->arena, self->device->label);
    }
    gt_text_format(text, "baseline: {device: %s, %stransfer: %s", device,
                   self->batching != GT_BATCH_NONE ? "batch: 1, " : "",
                   modes[first != NULL ? first->transfer : GT_LOGGED_PAGEABLE]);
    if (download != NULL && download->transfer != first->transfer)
        gt_text_format(text, ", transfer_out: %s", modes[download->transfer]);
    gt_text_add(text, "}\n");
}

static void add_lines(const gt_captured *self, gt_text *text)
{
    static const char *const keys[] = {"upload", "launch", "download"};
    const gt_work *launch = self->items[0].works;
    while (launch->head->kind != GT_LOGGED_LAUNCH)
        launch++;
    const gt_logged *const calls[] = {largest_copy(&self->items[0], false), launch->head,
                                      largest_copy(&self->items[0], true)};
    gt_lines lines = {.arena = self->arena};
    size_t count = 0;
    for (size_t i = 0; i < GT_COUNT(calls); i++) {
        const char *where =
            calls[i] != NULL ? gt_lines_place(&lines, gt_recorded_text(self->log, calls[i]->stack),
                                              gt_logged_function(calls[i]))
                                   .where
                             : NULL;
        if (where != NULL)
            gt_text_format(text, "%s%s: %s", count++ == 0 ? "lines: {" : ", ", keys[i],
                           gt_draft_quote(self->arena, where));
    }
    gt_text_add(text, count > 0 ? "}\n" : "");
    gt_lines_release(&lines);
}

bool gt_capture_write_workload(gt_captured *self, gt_error *error)
{
    gt_text text = {.arena = self->arena};
    gt_capture_remove_data(self);
    add_heading(self, &text);
    if (!add_programs(self, &text, error))
        return false;
    if (self->parameters[0] != '\0')
        gt_text_format(&text, "parameters: # a local size of 0 is the driver's choice\n%s",
                       self->parameters);
    if (self->rules[0] != '\0')
        gt_text_format(&text, "where:\n%s", self->rules);
    gt_text_add(&text, "buffers:\n");
    for (size_t i = 0; i < self->items[0].buffer_count; i++) {
        if (!add_buffer(self, i, &text, error))
            return false;
    }
    gt_text_add(&text, "steps:\n");
    gt_capture_add_steps(self, &text);
    add_host(self, &text);
    gt_text_add(&text, self->batching == GT_BATCH_NONE ? "sweep: {batch: 1}\n" : "");
    add_baseline(self, &text);
    add_lines(self, &text);
    return gt_capture_write_file(self, GT_CAPTURED_WORKLOAD, (gt_bytes){text.bytes, text.length},
                                 error);
}
