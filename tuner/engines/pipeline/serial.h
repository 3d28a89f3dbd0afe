/* A built program as bytes, for a later worker of the same run. Things are taken in the order that
 * they were put, and a serial that has run out gives empty ones. */
#ifndef GT_ENGINES_PIPELINE_SERIAL_H
#define GT_ENGINES_PIPELINE_SERIAL_H

#include "engines/pipeline/device.h"

void gt_serial_put(gt_text *serial, const void *bytes, size_t length);
void gt_serial_put_string(gt_text *serial, const char *text);
void gt_serial_put_count(gt_text *serial, size_t count);
void gt_serial_put_signature(gt_text *serial, const gt_signature *signature);

/* A copy that is aligned for any type, and followed by a NUL. */
gt_bytes gt_serial_take(gt_arena *arena, gt_bytes *serial);
size_t gt_serial_take_count(gt_bytes *serial);
gt_signature gt_serial_take_signature(gt_arena *arena, gt_bytes *serial);

#endif
