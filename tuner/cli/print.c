/* Everything printed passes through here, since any part of it may be someone else's text. */
#include <signal.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/text.h"
#include "base/units.h"
#include "cli/cli.h"

static void print_clean(FILE *stream, const char *format, va_list arguments) GT_PRINTF(2, 0);

static void print_clean(FILE *stream, const char *format, va_list arguments)
{
    char *text = NULL;
    const int length = vasprintf(&text, format, arguments);
    if (length < 0)
        return;
    gt_arena arena = {0};
    fputs(gt_text_clean(&arena, text, (size_t)length), stream);
    gt_arena_release(&arena);
    free(text);
}

void gt_print(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    print_clean(stdout, format, arguments);
    va_end(arguments);
}

void gt_print_note(const char *format, ...)
{
    fflush(stdout);
    va_list arguments;
    va_start(arguments, format);
    print_clean(stderr, format, arguments);
    va_end(arguments);
}

/* Fifteen digits show 0.1 as it was written; a parameter's value may need more. */
static size_t digits_needed(const json_t *value)
{
    size_t digits = 15;
    const double real = json_real_value(value);
    while (digits < 17 && gt_round_digits(real, (int)digits) != real)
        digits++;
    for (size_t i = 0; i < json_array_size(value); i++) {
        const size_t inner = digits_needed(json_array_get(value, i));
        digits = inner > digits ? inner : digits;
    }
    const char *key = NULL;
    const json_t *member = NULL;
    json_object_foreach ((json_t *)value, key, member) {
        const size_t inner = digits_needed(member);
        digits = inner > digits ? inner : digits;
    }
    return digits;
}

void gt_call_print_json(gt_call *call, json_t *document)
{
    json_dumpf(document, stdout,
               JSON_INDENT(2) | JSON_ENSURE_ASCII | JSON_REAL_PRECISION(digits_needed(document)));
    putchar('\n');
    json_decref(document);
    call->printed_json = true;
}

static void mask_broken_pipe(int how)
{
    sigset_t signals;
    sigemptyset(&signals);
    sigaddset(&signals, SIGPIPE);
    sigprocmask(how, &signals, NULL);
}

void gt_print_defer_broken_pipe(void)
{
    mask_broken_pipe(SIG_BLOCK);
}

bool gt_print_finish(void)
{
    const bool written = fflush(stdout) == 0 && ferror(stdout) == 0;
    mask_broken_pipe(SIG_UNBLOCK);
    return written;
}
