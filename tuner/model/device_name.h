/* What a device's name says beside its model. */
#ifndef GT_MODEL_DEVICE_NAME_H
#define GT_MODEL_DEVICE_NAME_H

#include "base/file.h"

/* AMD's driver gives many boards one name, that of their instruction set. gputune's name for such
 * a device is "BOARD [NAME]". Returns the driver's name: that part, or else the whole. */
gt_bytes gt_device_name_of_driver(const char *name);

/* Whether two names may be of one model. Padding plays no part, nor do the versions of LLVM and of
 * the kernel that Mesa adds in brackets, nor a board that only one of them has. Accepts NULL, which
 * is no name. Allocates nothing. */
bool gt_device_names_agree(const char *a, const char *b);

#endif
