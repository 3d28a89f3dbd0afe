/* Takes one device's code out of a CUDA fat binary. */
#ifndef GT_CAPTURE_FATBIN_H
#define GT_CAPTURE_FATBIN_H

#include <stdint.h>

#include "base/file.h"

/* Replaces a fat binary with the cubin that the driver would take for that architecture (90 for
 * sm_90), or else the PTX. Any other image stays as it is. */
bool gt_fatbin_open(gt_arena *arena, gt_bytes *image, uint32_t architecture, gt_error *error);

#endif
