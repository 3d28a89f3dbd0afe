/* Values that are words and numbers at once. Private to this folder. */
#ifndef GT_WORKLOAD_SPELLING_H
#define GT_WORKLOAD_SPELLING_H

#include <stdbool.h>

#include "model/value.h"

/* The number that the text spells, with `true` and `false` as 1 and 0. If none, `value` stays. */
bool gt_spelt_number(const char *text, gt_value *value);

/* Whether it spells a number, but a program may take it for something else than that number's usual
 * digits: a version (3.10), a mask (0x0f, 0011), an offset (+3) or a long serial number. */
bool gt_spelling_matters(const char *text);

#endif
