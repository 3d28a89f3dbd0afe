/* The one text that a workload's defines and sources are compiled as. */
#ifndef GT_ENGINES_OPENCL_SOURCE_H
#define GT_ENGINES_OPENCL_SOURCE_H

#include "engines/pipeline/device.h"

typedef struct gt_cl_part {
    const char *name;
    size_t lines_before; /* in the whole text */
} gt_cl_part;

typedef struct gt_cl_source {
    const char *text;
    gt_cl_part *parts;
    size_t part_count;
} gt_cl_source;

bool gt_cl_source_join(gt_cl_source *source, gt_arena *arena, const gt_build *build,
                       gt_error *error);

/* NVIDIA's compiler ignores #line, and counts the lines of the whole text as `<kernel>`. This gives
 * its log with the user's files and lines in their place. */
const char *gt_cl_source_locate(const gt_cl_source *source, gt_arena *arena, const char *log);

#endif
