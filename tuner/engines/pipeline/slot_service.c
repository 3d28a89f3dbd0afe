#include "engines/pipeline/slot_service.h"

#include <sys/prctl.h>

#include "base/clock.h"
#include "engines/pipeline/load_trial.h"
#include "engines/pipeline/loop.h"
#include "engines/pipeline/partial.h"

/* What a slot's memory last held. */
typedef struct occupant {
    const gt_request_size *size; /* NULL until the first request under the load */
    gt_slot *slot;
    volatile uint64_t sink;
    uint8_t apart[64];
} occupant;

typedef struct slot_service {
    gt_service service;
    gt_resources *resources;
    const gt_checker *checker;
    gt_pace pace;
    gt_request_sizes sizes; /* made when the first item is about to arrive */
    occupant *occupants;
} slot_service;

static bool check_last(const void *context, const gt_slot *slot, gt_error *error)
{
    const slot_service *self = context;
    const occupant *last = &self->occupants[slot->index];
    if (last->size == NULL)
        return gt_check_whole(self->checker, slot, error);
    return gt_check_whole(last->size->checker, last->slot, error) ||
           gt_request_size_blame(&self->sizes, last->size, error);
}

static bool find_capacity(gt_service *service, int64_t window_ns, double *capacity, gt_error *error)
{
    slot_service *self = (slot_service *)service;
    gt_result result = {0};
    self->pace.window_ns = window_ns;
    if (!gt_loop_run(self->resources, self->checker, &self->pace, &result, &(gt_histogram){0},
                     error))
        return false;
    *capacity = gt_metrics_get(&result.metrics, GT_THROUGHPUT);
    return gt_resources_each_slot(self->resources, check_last, self, error);
}

static bool prepare(gt_service *service, gt_error *error)
{
    slot_service *self = (slot_service *)service;
    if (!gt_request_sizes_init(&self->sizes, self->resources, self->checker, error))
        return false;
    const gt_request_size *last = &self->sizes.items[self->sizes.count - 1];
    for (size_t i = 0; i < service->slots; i++)
        self->occupants[i] = (occupant){.size = last, .slot = &last->resources->slots[i]};
    return true;
}

static bool attach(gt_service *service, size_t thread, gt_error *error)
{
    const gt_resources *resources = ((slot_service *)service)->resources;
    return thread == 0 || resources->ops->attach_thread(resources->device, error);
}

static bool start(gt_service *service, size_t slot, uint64_t items, gt_error *error)
{
    slot_service *self = (slot_service *)service;
    occupant *own = &self->occupants[slot];
    const uint64_t variant = own->slot->variant;
    own->size = gt_request_size_for(&self->sizes, items);
    own->slot = &own->size->resources->slots[slot];
    own->slot->variant = variant;
    return gt_slot_start(own->slot, error) || gt_request_size_blame(&self->sizes, own->size, error);
}

static bool is_running(gt_service *service, size_t index, bool *running, gt_error *error)
{
    gt_slot *slot = ((slot_service *)service)->occupants[index].slot;
    const gt_device_ops *ops = slot->resources->ops;
    bool done = false;
    const bool ok =
        (slot->flushed || ops->flush(slot->lane, error)) && ops->ready(slot->lane, &done, error);
    slot->flushed = true;
    *running = !done;
    return ok;
}

static bool finish(gt_service *service, size_t slot, gt_error *error)
{
    slot_service *self = (slot_service *)service;
    occupant *own = &self->occupants[slot];
    return gt_slot_end(own->slot, own->size->checker, &own->sink, error) ||
           gt_request_size_blame(&self->sizes, own->size, error);
}

static int64_t now_ns(gt_service *service)
{
    (void)service;
    return gt_clock_ns();
}

/* An arrival wakes a program at once, so here a timer may not be put off either. */
static void pause_until(gt_service *service, int64_t until_ns, bool running)
{
    if (service->wait == GT_WAIT_POLL)
        return;
    const int64_t left_ns = until_ns - gt_clock_ns();
    if (running && left_ns > GT_NAP_NS) {
        gt_sleep_ns(GT_NAP_NS);
    } else if (left_ns > 0) {
        prctl(PR_SET_TIMERSLACK, 1UL);
        gt_sleep_ns(left_ns);
        prctl(PR_SET_TIMERSLACK, 0UL);
    }
}

bool gt_slot_service_run(gt_resources *resources, const gt_checker *checker, const gt_pace *pace,
                         const gt_request *request, gt_result *result, gt_histogram *latencies,
                         gt_error *error)
{
    const gt_plan *plan = resources->plan;
    slot_service self = {
        .service = {plan->in_flight, plan->threads, plan->batch,
                    gt_setting_max_wait_ns(&plan->feed), resources->wait, find_capacity, prepare,
                    attach, start, is_running, finish, now_ns, pause_until},
        .resources = resources,
        .checker = checker,
        .pace = *pace,
        .occupants = GT_NEW(plan->arena, occupant, plan->in_flight),
    };
    const bool ok =
        gt_load_trial_run(plan->arena, &self.service, plan->pipeline->workload, request, result,
                          latencies, error) &&
        (self.sizes.count == 0 || gt_resources_each_slot(resources, check_last, &self, error));
    gt_request_sizes_release(&self.sizes);
    return ok;
}
