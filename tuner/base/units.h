/* Numbers, times and sizes, as people write and read them. */
#ifndef GT_BASE_UNITS_H
#define GT_BASE_UNITS_H

#include <stdint.h>

#include "base/arena.h"

/* What a figure measures. Times are held in nanoseconds and sizes in bytes. */
typedef enum gt_unit {
    GT_UNIT_NONE,
    GT_UNIT_TIME,
    GT_UNIT_BYTES,
} gt_unit;

/* The whole text must be the number: "1024", "1_024", "0x400", "1e3". No locale applies. */
bool gt_parse_integer(const char *text, int64_t *value);
bool gt_parse_real(const char *text, double *value);

#define GT_COMMA_ADVICE "write decimals with a point, and thousands without a mark"

/* Whether the text has "024" of "1,024" at that offset. Without the zero it may be a list's item.
 */
bool gt_is_thousands_group(const char *text, size_t offset);

/* "ms" is GT_UNIT_TIME and 1e6; "MiB" is GT_UNIT_BYTES and 1048576. False if it is no unit. */
bool gt_unit_find(const char *name, gt_unit *unit, double *scale);

/* "2.5ms" or "4 MiB". A time needs its unit, unless it is 0. Errors name the cause and the fix. */
bool gt_parse_quantity(const char *text, gt_unit unit, double *value, gt_error *error);

double gt_round_digits(double value, int digits);
double gt_round_up_digits(double value, int digits);

/* To three significant digits: "11,100,000", "0.53"; "183 us"; "4 MiB"; "46.1 GB/s". */
const char *gt_format_number(gt_arena *arena, double value);
const char *gt_format_quantity(gt_arena *arena, double value, gt_unit unit);
const char *gt_format_bandwidth(gt_arena *arena, double bytes_per_second);

#endif
