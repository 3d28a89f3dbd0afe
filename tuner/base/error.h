/* The one way to fail: return false (or NULL) and fill the caller's gt_error. */
#ifndef GT_BASE_ERROR_H
#define GT_BASE_ERROR_H

#include <stdbool.h>

#define GT_PRINTF(format_index, first_index)                                                       \
    __attribute__((format(printf, format_index, first_index)))

/* Whose fault it is. The command line turns each into an exit code. */
typedef enum gt_error_kind {
    GT_ERROR_NONE,
    GT_ERROR_FAILED,      /* it ran and went wrong */
    GT_ERROR_INPUT,       /* bad usage, or a mistake in a file */
    GT_ERROR_MISSING,     /* this machine lacks something */
    GT_ERROR_INTERRUPTED, /* a signal asked us to stop */
    GT_ERROR_UNSUPPORTED, /* this setting can't be had here; others may */
    GT_ERROR_BUILD,       /* a kernel didn't compile: the message is the compiler's log */
    GT_ERROR_WRONG,       /* an output differs from its reference */
} gt_error_kind;

enum {
    GT_ERROR_BYTES = 4096
};

typedef struct gt_error {
    gt_error_kind kind;
    char message[GT_ERROR_BYTES]; /* cut if longer; no final newline */
} gt_error;

void gt_error_set(gt_error *error, gt_error_kind kind, const char *format, ...) GT_PRINTF(3, 4);

/* Add context before or after the message. */
void gt_error_prepend(gt_error *error, const char *format, ...) GT_PRINTF(2, 3);
void gt_error_append(gt_error *error, const char *format, ...) GT_PRINTF(2, 3);

/* For `return GT_FAIL(error, kind, format, ...)`. A macro, so that analysers see the false. */
#define GT_FAIL(...) (gt_error_set(__VA_ARGS__), false)

#endif
