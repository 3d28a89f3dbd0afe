/* Drafts a workload for kernels, and tries it in a worker. */
#ifndef GT_CLI_TRIED_DRAFT_H
#define GT_CLI_TRIED_DRAFT_H

#include "workload/draft/kernels.h"

#define GT_NOT_TRIED "not_tried"

typedef struct gt_tried_draft {
    const char *text;
    const char *status; /* a trial's, or "not_verified" or GT_NOT_TRIED */
    gt_tokens notes;    /* sentences for the terminal, which may quote a compiler */
} gt_tried_draft;

/* A draft that doesn't run is no error. `path` is where it will lie. */
bool gt_draft_and_try(gt_tried_draft *tried, gt_arena *arena, gt_sources *sources, gt_tokens wanted,
                      const char *path, bool tries, gt_error *error);

#endif
