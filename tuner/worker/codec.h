/* The model's data as JSON, for the messages between parent and worker. Reading copies strings into
 * the arena, and takes what is absent or of the wrong type for zero. */
#ifndef GT_WORKER_CODEC_H
#define GT_WORKER_CODEC_H

#include <jansson.h>

#include "model/machine.h"
#include "model/trial.h"

/* Takes NULL, and text that is not UTF-8. */
json_t *gt_encode_string(const char *text);

json_t *gt_encode_setting(const gt_setting *setting);
gt_setting gt_decode_setting(gt_arena *arena, json_t *json);

json_t *gt_encode_device(const gt_device_info *device);
gt_device_info gt_decode_device(gt_arena *arena, json_t *json);

/* Without the environment, which a worker is started with. */
json_t *gt_encode_request(const gt_request *request);
gt_request gt_decode_request(gt_arena *arena, json_t *json);

json_t *gt_encode_result(const gt_result *result);
gt_result gt_decode_result(gt_arena *arena, json_t *json);

json_t *gt_encode_histogram(const gt_histogram *histogram);
void gt_decode_histogram_into(json_t *json, gt_histogram *histogram);

json_t *gt_encode_error(const gt_error *error);
void gt_decode_error(json_t *json, gt_error *error);

#endif
