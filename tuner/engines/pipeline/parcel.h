/* A built program as bytes, for a later worker of the same run. Things are taken in the order that
 * they were put, and a parcel that has run out gives empty ones. */
#ifndef GT_ENGINES_PIPELINE_PARCEL_H
#define GT_ENGINES_PIPELINE_PARCEL_H

#include "engines/pipeline/device.h"

void gt_parcel_put(gt_text *parcel, const void *bytes, size_t length);
void gt_parcel_put_string(gt_text *parcel, const char *text);
void gt_parcel_put_count(gt_text *parcel, size_t count);
void gt_parcel_put_signature(gt_text *parcel, const gt_signature *signature);

/* A copy that is aligned for any type, and followed by a NUL. */
gt_bytes gt_parcel_take(gt_arena *arena, gt_bytes *parcel);
size_t gt_parcel_take_count(gt_bytes *parcel);
gt_signature gt_parcel_take_signature(gt_arena *arena, gt_bytes *parcel);

#endif
