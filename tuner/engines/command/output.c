#include "engines/command/output.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

bool gt_output_open(gt_output *output, gt_arena *arena, int *writer, gt_error *error)
{
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) != 0)
        return GT_FAIL(error, GT_ERROR_FAILED, "can't make a pipe: %s", strerror(errno));
    fcntl(ends[0], F_SETFL, O_NONBLOCK);
    *output = (gt_output){.descriptor = ends[0], .window = {.arena = arena}};
    *writer = ends[1];
    return true;
}

void gt_output_close(gt_output *output)
{
    if (output->descriptor >= 0)
        close(output->descriptor);
    output->descriptor = -1;
}

bool gt_output_read(gt_output *output)
{
    if (output->descriptor < 0)
        return false;
    char chunk[65536];
    const ssize_t got = read(output->descriptor, chunk, sizeof chunk);
    if (got == 0)
        gt_output_close(output);
    if (got <= 0)
        return false;
    gt_text_add_bytes(&output->window, chunk, (size_t)got);
    output->total_bytes += (uint64_t)got;
    return true;
}

void gt_output_slide(gt_output *output, size_t kept_bytes)
{
    gt_text *window = &output->window;
    if (window->length <= kept_bytes)
        return;
    const char *end = window->bytes + window->length;
    const char *line_end = memchr(end - kept_bytes, '\n', kept_bytes);
    const char *first = line_end != NULL ? line_end + 1 : end - kept_bytes;
    window->length = (size_t)(end - first);
    memmove(window->bytes, first, window->length + 1);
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

static char *plain_text(gt_arena *arena, const char *bytes, size_t length)
{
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

const char *gt_output_text(gt_arena *arena, const gt_output *output)
{
    return plain_text(arena, gt_text_string(&output->window), output->window.length);
}

const char *gt_output_tail(gt_arena *arena, const gt_output *output)
{
    const size_t most_bytes = 2000;
    const size_t most_lines = 20;
    const size_t length = output->window.length;
    const size_t skipped = length > most_bytes ? length - most_bytes : 0;
    char *text = plain_text(arena, gt_text_string(&output->window) + skipped, length - skipped);
    size_t at = strlen(text);
    while (at > 0 && text[at - 1] == '\n')
        text[--at] = '\0';
    for (size_t lines = 0; at > 0; at--) {
        if (text[at - 1] == '\n' && ++lines == most_lines)
            break;
    }
    return text + at;
}
