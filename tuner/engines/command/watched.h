/* One run of a command under the preloaded library. */
#ifndef GT_ENGINES_COMMAND_WATCHED_H
#define GT_ENGINES_COMMAND_WATCHED_H

#include "engines/command/command.h"
#include "engines/command/copies.h"
#include "engines/command/join.h"
#include "program/recording.h"

/* Start with the first three members. Without a request, it only gets its fixes. */
typedef struct gt_watched {
    gt_arena *arena;
    const gt_command_spec *spec;
    const gt_request *request;

    gt_launch *launches;
    gt_screen *screens; /* as those */
    size_t count;
} gt_watched;

/* The launches with the library in them, if the workload and the trial call for it. */
const gt_launch *gt_watched_begin(gt_watched *watched, const gt_setting *setting,
                                  const gt_launch *launches, size_t count, gt_error *error);
void gt_watched_release(gt_watched *watched);

/* Once the copies have ended well: puts the loop's rate among a copy's figures, if that is the
 * workload's throughput. False if it can't be compared with that of earlier trials. */
bool gt_watched_time_loop(const gt_watched *watched, const gt_copy *copy, gt_copy_figures *figures,
                          gt_error *error);

/* What the request's kind asks for, in `arena`: the first copy's, but with the reads of all. */
void gt_watched_finish(const gt_watched *watched, const gt_copies *copies, gt_arena *arena,
                       gt_result *result);

#endif
