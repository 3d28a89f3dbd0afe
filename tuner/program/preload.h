/* The environment that puts the library, and its fixes, into a program. */
#ifndef GT_PROGRAM_PRELOAD_H
#define GT_PROGRAM_PRELOAD_H

#include "model/machine.h"
#include "model/setting.h"
#include "watch/fix_names.h"

/* Names a library to use in place of the one that lies beside gputune. */
#define GT_LIBRARY_VARIABLE "GPUTUNE_WATCH_LIBRARY"

typedef struct gt_preload {
    gt_fixes fixes;               /* see gt_fixes_set */
    const char *device;           /* selects one for the program to see first; or NULL */
    const gt_machine *machine;    /* that it is one of */
    const char *const *variables; /* the program's own: NULL-ended "K=V"; or NULL */
} gt_preload;

/* What those knobs of the setting come to. False if one has a value that no fix has. */
bool gt_preload_choose(gt_arena *arena, const gt_setting *setting, const gt_values *knobs,
                       gt_preload *preload, gt_error *error);

/* NULL-ended "K=V", to go on top of ours: the program's own, and then the library's. Without a
 * segment, nothing is recorded. GT_ERROR_MISSING if the library can't be found, and
 * GT_ERROR_UNSUPPORTED if the device can't. */
const char **gt_preload_environment(gt_arena *arena, const gt_preload *preload,
                                    const char *segment_path, gt_error *error);

/* The fixes that the library will have in the end. */
gt_fixes gt_preload_fixes(const gt_preload *preload);

/* "reuse_buffers=true,wait=sleep". */
const char *gt_fixes_text(gt_arena *arena, gt_fixes fixes);

#endif
