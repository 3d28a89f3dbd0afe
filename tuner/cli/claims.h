/* Keeps a command's output files off everything else that it reads, runs or writes. */
#ifndef GT_CLI_CLAIMS_H
#define GT_CLI_CLAIMS_H

#include "base/error.h"
#include "model/value.h"

typedef struct gt_output_file {
    const char *option;
    const char *path;
    const char *opening; /* of every file of its kind, which may be replaced */
    int opens;           /* tells of each use of any other file that was there; or -1 */
} gt_output_file;

typedef struct gt_claims {
    gt_arena *arena;
    gt_values paths; /* without links */
    gt_output_file *outputs;
    size_t output_count;
} gt_claims;

void gt_claims_add(gt_claims *claims, const char *path);
void gt_claims_add_all(gt_claims *claims, gt_values paths);
/* All that a command line runs or names. */
void gt_claims_add_command(gt_claims *claims, const char *const *words, size_t count);

/* Claims the file, and fails if it is claimed already. */
bool gt_claims_take(gt_claims *claims, const char *option, const char *path, gt_error *error);

/* Before anything runs: takes the file, if it can be written and nothing would be lost. */
bool gt_claims_take_output(gt_claims *claims, const char *option, const char *path,
                           const char *opening, gt_error *error);

/* Writes the output that `option` took, unless its file has been read or made since. No search of a
 * command finds every name that its program works out. */
bool gt_claims_write(gt_claims *claims, const char *option, const char *text, gt_error *error);

#endif
