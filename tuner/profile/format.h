/* Which format a profile is in. It needs no Jansson, so that libgputune can share it. */
#ifndef GT_PROFILE_FORMAT_H
#define GT_PROFILE_FORMAT_H

#include "base/yaml.h"

enum {
    GT_PROFILE_FORMAT = 1
};

/* Comes before all else: in a newer format, any other key may mean something new. */
bool gt_format_check(const char *path, const gt_node *tree, gt_error *error);

/* Whether that is why the check fails. */
bool gt_format_is_newer(const gt_node *tree);

/* Of any format, and whether or not the rest of it is sound. */
bool gt_file_is_profile(const char *path);

#endif
