#include "engines/opencl/source.h"

#include <stdlib.h>
#include <string.h>

#include "base/encoding.h"
#include "base/text.h"

/* As a compiler does, for which a carriage return alone also ends a line. */
static size_t count_lines(const char *text)
{
    size_t lines = 0;
    for (; *text != '\0'; text++)
        lines += *text == '\n' || (*text == '\r' && text[1] != '\n');
    return lines;
}

static void begin_part(gt_cl_source *source, gt_text *text, const char *name)
{
    *GT_PUSH(text->arena, source->parts, source->part_count) =
        (gt_cl_part){name, count_lines(gt_text_string(text))};
}

/* The #line makes the compiler's log name the user's file and line. */
static bool add_file(gt_cl_source *source, gt_text *text, const char *path, gt_error *error)
{
    gt_bytes content = {0};
    if (!gt_file_read_text(text->arena, path, GT_LARGEST_SOURCE_BYTES, &content, error))
        return false;
    char *name = gt_arena_copy(text->arena, gt_path_name(path));
    for (char *at = name; (at = strpbrk(at, "\"\\\n\r")) != NULL;)
        *at = '?';
    gt_text_format(text, "#line 1 \"%s\"\n", name);
    begin_part(source, text, name);
    gt_text_format(text, "%s\n\n", content.data);
    return true;
}

/* Defines go in the text, since drivers disagree on how a -D with a space is quoted. */
bool gt_cl_source_join(gt_cl_source *source, gt_arena *arena, const gt_build *build,
                       gt_error *error)
{
    gt_text text = {.arena = arena};
    *source = (gt_cl_source){0};
    begin_part(source, &text, "<defines>");
    for (size_t i = 0; i < build->define_count; i++) {
        const char *define = build->defines[i];
        const size_t name = strcspn(define, "=");
        gt_text_format(&text, "#define %.*s %s\n", (int)name, define,
                       define[name] == '=' ? define + name + 1 : "1");
    }
    for (size_t i = 0; i < build->kernels->source_count; i++) {
        if (!add_file(source, &text, build->kernels->sources[i], error))
            return false;
    }
    source->text = gt_text_string(&text);
    return true;
}

const char *gt_cl_source_locate(const gt_cl_source *source, gt_arena *arena, const char *log)
{
    static const char whole[] = "<kernel>:";
    gt_text text = {.arena = arena};
    for (const char *place; (place = strstr(log, whole)) != NULL;) {
        const char *digits = place + sizeof whole - 1;
        const size_t length = strspn(digits, "0123456789");
        const size_t line = length > 0 ? strtoul(digits, NULL, 10) : 0;
        const gt_cl_part *part = source->parts + source->part_count - 1;
        while (part > source->parts && part->lines_before >= line)
            part--;
        gt_text_add_bytes(&text, log, (size_t)((length > 0 ? place : digits) - log));
        if (length > 0)
            gt_text_format(&text, "%s:%zu", part->name, line - part->lines_before);
        log = digits + length;
    }
    gt_text_add(&text, log);
    return gt_text_string(&text);
}
