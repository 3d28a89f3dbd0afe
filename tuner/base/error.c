#include "base/error.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

void gt_error_set(gt_error *error, gt_error_kind kind, const char *format, ...)
{
    char message[GT_ERROR_BYTES]; /* an argument may be the old message */
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    error->kind = kind;
    memcpy(error->message, message, strlen(message) + 1);
}

void gt_error_prepend(gt_error *error, const char *format, ...)
{
    char prefix[GT_ERROR_BYTES];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(prefix, sizeof prefix, format, arguments);
    va_end(arguments);
    gt_error_set(error, error->kind, "%s%s", prefix, error->message);
}

void gt_error_append(gt_error *error, const char *format, ...)
{
    const size_t used = strlen(error->message);
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(error->message + used, sizeof error->message - used, format, arguments);
    va_end(arguments);
}
