/* How text, values and metrics are written in an entry, and read back. */
#ifndef GT_PROFILE_FIELDS_H
#define GT_PROFILE_FIELDS_H

#include <jansson.h>

#include "model/goal.h"
#include "model/setting.h"

/* The text as it is, unless it isn't UTF-8: then it is cleaned. */
json_t *gt_field_string_new(const char *text);

/* A message from a driver or program, cut to one short line in which no path has its folders. */
json_t *gt_field_detail_new(const char *detail);

json_t *gt_field_value_new(gt_value value);

/* A finite figure, rounded to that many significant digits. */
json_t *gt_field_figure_new(double value, int digits);

/* Sets a key that may be anyone's text, and takes the reference. */
void gt_field_put(json_t *object, const char *key, json_t *value);

/* Sets the key of the metric's name and unit: latency_p50_us, device_memory_bytes. */
void gt_field_put_metric(json_t *object, const gt_metric *metric, int digits);

json_t *gt_field_settings_new(const gt_setting *setting);
json_t *gt_field_goal_new(const gt_goal *goal);

/* The readers take NULL for an object, and borrow its strings. What is absent is NULL or NaN. */
const char *gt_field_string(const json_t *object, const char *key);
double gt_field_number(const json_t *object, const char *key);

/* False unless the key holds two numbers. */
bool gt_field_interval(const json_t *object, const char *key, double *low, double *high);

/* How far the interval under KEY_ci reaches from the figure, as a logarithm; infinite if there is
 * none. */
double gt_field_margin(const json_t *object, const char *key);

/* Of a number or a string. */
gt_value gt_field_value(const json_t *value);

/* Like json_equal, but 5 is 5.0, as another tool may have rewritten it. */
bool gt_field_equal(const json_t *a, const json_t *b);

/* Of a `result` or of a goal's `limits`. */
gt_metrics gt_field_metrics(gt_arena *arena, const json_t *object);

gt_goal gt_field_goal(gt_arena *arena, const json_t *entry);

#endif
