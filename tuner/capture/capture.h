/* Turns what the library has recorded of a program into a workload's folder. */
#ifndef GT_CAPTURE_CAPTURE_H
#define GT_CAPTURE_CAPTURE_H

#include "base/text.h"
#include "model/value.h"

#define GT_CAPTURED_WORKLOAD "workload.yaml"

typedef struct gt_capture_spec {
    const char *program;     /* its name */
    const char *recorded;    /* the folder of watch/capture/log.h */
    const char *folder;      /* an empty one, to write to */
    const char *kernel;      /* to take alone, or NULL */
    int64_t batch_dimension; /* or -1 */
    const char *other_size;  /* the folder of a capture at another size, or NULL */
    uint64_t limit_bytes;    /* of the recording */
} gt_capture_spec;

typedef struct gt_capture {
    const char *summary; /* a sentence on what a request is */
    gt_values notes;     /* a sentence on each way in which it isn't the program */
    size_t items;        /* iterations whose data it has */
    bool has_batch;
} gt_capture;

/* Succeeds only once a replay has given the program's results. If that is what fails, the error is
 * GT_ERROR_WRONG and the folder is whole. GT_ERROR_UNSUPPORTED names what can't be captured. */
bool gt_capture_make(gt_arena *arena, const gt_capture_spec *spec, gt_capture *capture,
                     gt_error *error);

#endif
