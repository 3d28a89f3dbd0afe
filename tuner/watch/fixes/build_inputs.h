/* Every byte that a build of OpenCL C depends on, in one string. Equal strings give equal programs.
 */
#ifndef GT_WATCH_FIXES_BUILD_INPUTS_H
#define GT_WATCH_FIXES_BUILD_INPUTS_H

#include "watch/process.h"

typedef struct gt_build_inputs {
    char *bytes;
    size_t length;
    bool unsure;
} gt_build_inputs;

/* The headers are whatever an #include could mean, in any branch and any folder that is searched.
 * NULL if there may be more: a header that a macro names or that is nowhere, or the time of day. */
gt_build_inputs *gt_build_inputs_new(const void *devices, size_t device_bytes, const char *options,
                                     const char *source, size_t source_bytes);
void gt_build_inputs_free(gt_build_inputs *inputs);

/* NULL equals nothing. */
bool gt_build_inputs_equal(const gt_build_inputs *a, const gt_build_inputs *b);

#endif
