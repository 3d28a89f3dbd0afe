/* What serves arriving items: a setting's slots on a device. */
#ifndef GT_ENGINES_PIPELINE_SERVICE_H
#define GT_ENGINES_PIPELINE_SERVICE_H

#include "base/error.h"
#include "model/knob.h"

/* Each slot is used by one thread: the one whose number is the slot's modulo `threads`. */
typedef struct gt_service {
    size_t slots;
    size_t threads;
    uint64_t batch;
    int64_t max_wait_ns;
    gt_wait wait;

    /* Items a second when there is always a full batch. */
    bool (*find_capacity)(struct gt_service *self, int64_t window_ns, double *capacity,
                          gt_error *error);
    /* Called once, after that and before any of the rest. */
    bool (*prepare)(struct gt_service *self, gt_error *error);
    /* Called by each thread before it starts a request. */
    bool (*attach)(struct gt_service *self, size_t thread, gt_error *error);
    bool (*start)(struct gt_service *self, size_t slot, uint64_t items, gt_error *error);
    /* Whether `finish` would wait. */
    bool (*is_running)(struct gt_service *self, size_t slot, bool *running, gt_error *error);
    /* Waits for the result, checks it and reads it. */
    bool (*finish)(struct gt_service *self, size_t slot, gt_error *error);

    int64_t (*now_ns)(struct gt_service *self);
    /* No request can start before that moment. It may return sooner, and must if the thread has
     * one `running` that ends meanwhile. */
    void (*pause)(struct gt_service *self, int64_t until_ns, bool running);
} gt_service;

#endif
