#include "engines/command/output.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/text.h"

bool gt_output_open(gt_output *output, int *writer, gt_error *error)
{
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) != 0)
        return GT_FAIL(error, GT_ERROR_FAILED, "can't make a pipe: %s", strerror(errno));
    fcntl(ends[0], F_SETFL, O_NONBLOCK);
    *output = (gt_output){.descriptor = ends[0]};
    *writer = ends[1];
    return true;
}

static void close_pipe(gt_output *output)
{
    if (output->descriptor >= 0)
        close(output->descriptor);
    output->descriptor = -1;
}

void gt_output_release(gt_output *output)
{
    close_pipe(output);
    free(output->bytes);
    output->bytes = NULL;
}

size_t gt_output_read(gt_output *output)
{
    const size_t largest_pipe_bytes = 1 << 20;
    if (output->descriptor < 0)
        return 0;
    if (output->capacity - output->length < largest_pipe_bytes) {
        output->capacity = 2 * (output->length + largest_pipe_bytes);
        char *grown = realloc(output->bytes, output->capacity);
        if (grown == NULL)
            abort();
        output->bytes = grown;
    }
    const ssize_t got =
        read(output->descriptor, output->bytes + output->length, largest_pipe_bytes);
    if (got == 0)
        close_pipe(output);
    if (got <= 0)
        return 0;
    output->length += (size_t)got;
    return (size_t)got;
}

/* The length of a code at `at` that gt_text_clean doesn't know, or 0: a choice of character set,
 * which `tput sgr0` prints, or a window title or link. `at` ends in a NUL. */
static size_t rare_code_length(const char *at)
{
    if (at[0] != '\x1b')
        return 0;
    if (at[1] == '(' && at[2] != '\0')
        return 3;
    if (at[1] != ']')
        return 0;
    const size_t end = 2 + strcspn(at + 2, "\a\x1b\n");
    if (at[end] == '\a')
        return end + 1;
    return at[end] == '\x1b' && at[end + 1] == '\\' ? end + 2 : 0;
}

static char *plain_text(gt_arena *arena, const gt_output *output, size_t start, size_t end)
{
    const size_t length = end - start;
    const char *bytes = length > 0 ? gt_arena_slice(arena, output->bytes + start, length) : "";
    char *lines = gt_arena_alloc(arena, length + 1, 1);
    size_t used = 0;
    for (size_t i = 0; i < length; i++) {
        const size_t code = rare_code_length(bytes + i);
        if (code > 0)
            i += code - 1;
        else if (bytes[i] == '\r' && bytes[i + 1] != '\n' && bytes[i + 1] != '\r')
            lines[used++] = '\n'; /* a progress line, about to be drawn over */
        else
            lines[used++] = bytes[i];
    }
    return gt_text_clean(arena, lines, used);
}

/* The start of the line after `at`, if that is near; else `at`. */
static size_t line_start(const gt_output *output, size_t at)
{
    const char *line_end = memchr(output->bytes + at, '\n', GT_OUTPUT_WINDOW_BYTES / 32);
    return line_end != NULL ? (size_t)(line_end + 1 - output->bytes) : at;
}

const char *gt_output_window(gt_arena *arena, const gt_output *output, size_t *end)
{
    const size_t stop = *end;
    const size_t start =
        stop > GT_OUTPUT_WINDOW_BYTES ? line_start(output, stop - GT_OUTPUT_WINDOW_BYTES) : 0;
    *end = start > 0 ? line_start(output, start + GT_OUTPUT_WINDOW_BYTES / 2) : 0;
    return plain_text(arena, output, start, stop);
}

const char *gt_output_text(gt_arena *arena, const gt_output *output)
{
    return plain_text(arena, output, 0, output->length);
}

const char *gt_output_tail(gt_arena *arena, const gt_output *output)
{
    const size_t most_bytes = 2000;
    const size_t most_lines = 20;
    const size_t end = output->length;
    char *text = plain_text(arena, output, end > most_bytes ? end - most_bytes : 0, end);
    size_t at = strlen(text);
    while (at > 0 && text[at - 1] == '\n')
        text[--at] = '\0';
    for (size_t lines = 0; at > 0; at--) {
        if (text[at - 1] == '\n' && ++lines == most_lines)
            break;
    }
    return text + at;
}
