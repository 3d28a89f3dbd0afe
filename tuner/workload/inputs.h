/* The files that a workload depends on without listing them: headers, programs and scripts. */
#ifndef GT_WORKLOAD_INPUTS_H
#define GT_WORKLOAD_INPUTS_H

#include "workload/workload.h"

/* Every header that a compiler may read for the sources, under any setting. In doubt, one counts.
 */
typedef struct gt_headers {
    gt_values paths;
    const char *digest; /* NULL if nothing is included */
} gt_headers;

bool gt_workload_headers(gt_arena *arena, const gt_workload *workload, gt_headers *headers,
                         gt_error *error);

typedef struct gt_program_file {
    const char *name; /* from the workload's folder, or bare; never an absolute path */
    const char *path;
    bool is_script;  /* text that comes with the workload, and so is alike on every machine */
    bool is_listed;  /* under `files`, so that the workload's digest has it */
    bool runs_first; /* before anything that could build it */
    const char *digest;
} gt_program_file;

/* Of the file as it is now; NULL if it can't be read. */
const char *gt_program_digest(gt_arena *arena, const gt_program_file *program);

typedef struct gt_command_files {
    /* What it runs, and what those run, import or load; less interpreters. */
    gt_program_file *programs;
    size_t program_count;
    gt_values named; /* the path of every file and folder that it or its scripts name */
} gt_command_files;

/* Under every setting of the workload, and with the values of the `more` axes. Runs nothing. */
gt_command_files gt_workload_command_files(gt_arena *arena, const gt_workload *workload,
                                           const gt_axis *more, size_t more_count);

/* Likewise, of a command line that runs in the current folder. */
gt_command_files gt_words_command_files(gt_arena *arena, const char *const *words, size_t count);

#endif
