/* Lets a built OpenCL program stand in for one that the program made and that was never built.
 *
 * Kernels are made from the stand-in and questions go to it, but the program only ever sees its own
 * handle. Only programs that were made from source are followed. */
#ifndef GT_WATCH_FIXES_STAND_INS_H
#define GT_WATCH_FIXES_STAND_INS_H

#include "watch/opencl/real.h"

typedef struct gt_program_state {
    void *context; /* NULL for a program that isn't followed */
    cl_program stand_in;
    size_t kernel_count;
    bool is_shared; /* its stand-in, or else itself, serves others too and must stay as it is */
} gt_program_state;

gt_program_state gt_program_state_of(cl_program handle);

/* Takes the reference. */
void gt_program_set_stand_in(cl_program handle, cl_program stand_in);
void gt_program_set_shared(cl_program handle, bool is_shared);

void gt_stand_ins_before(gt_api_call *call);
void gt_stand_ins_after(gt_api_call *call);

#endif
