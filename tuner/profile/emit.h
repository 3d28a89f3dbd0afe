/* JSON values as YAML that readers of versions 1.1 and 1.2 take alike. */
#ifndef GT_PROFILE_EMIT_H
#define GT_PROFILE_EMIT_H

#include <jansson.h>

#include "base/text.h"

/* On one line. */
void gt_emit_flow(gt_text *text, const json_t *value);

/* A map that isn't empty, a key a line. The text so far ends where the first key goes, and each
 * later one follows `margin`: a line break and the indentation. No line break is added last. */
void gt_emit_block(gt_text *text, const json_t *map, const char *margin);

#endif
