/* Kernels that work on host memory, against copying: for inputs, for outputs and for both. */
#include <math.h>

#include "advisors/settings.h"
#include "advisors/words.h"
#include "base/text.h"
#include "decide/constants.h"
#include "model/timeline.h"

/* Of the time. On shared memory, no more than the copies can be saved. */
static const double least_copying = 0.05;
/* Larger requests than this, and than a few of the baseline's, behave no differently. */
static const double large_request_bytes = 8 << 20;
enum {
    MOST_WAYS = 3,
    FEW = 4
};

typedef struct way {
    const char *name;
    gt_setting setting;
    const gt_change *lead; /* from copying */
} way;

typedef struct inquiry {
    gt_advisor *advisor;
    const gt_measured *baseline;
    const gt_device_info *device;
    gt_transfer copy; /* the mode to beat */
    gt_setting copying;
    way ways[MOST_WAYS]; /* the last copies nothing */
    size_t way_count;
    const way *best;
    bool behind; /* even that is clearly worse than copying */
    gt_flip flip;
} inquiry;

static void list_ways(inquiry *self)
{
    const gt_setting *base = &self->baseline->setting;
    const bool in = self->baseline->result.traffic.upload_bytes > 0;
    const bool out = self->baseline->result.traffic.download_bytes > 0;
    const gt_transfer zero = GT_TRANSFER_ZERO_COPY;
    const bool as_it_is =
        self->device->shares_host_memory && gt_transfer_copies(gt_setting_transfer(base));
    self->copy = as_it_is ? gt_setting_transfer(base) : GT_TRANSFER_PINNED;
    self->copying = gt_with_transfers(base, self->copy, self->copy);
    if (in && out) {
        self->ways[self->way_count++] =
            (way){"inputs", gt_with_transfers(base, zero, self->copy), NULL};
        self->ways[self->way_count++] =
            (way){"outputs", gt_with_transfers(base, self->copy, zero), NULL};
    }
    const char *name = !in ? "outputs" : !out ? "inputs" : "inputs and outputs";
    self->ways[self->way_count++] = (way){name, gt_with_transfers(base, zero, zero), NULL};
}

/* False if there is nothing to go on, or not yet. */
static bool glance_at_ways(inquiry *self)
{
    bool pending = false;
    for (way *one = self->ways; one < self->ways + self->way_count; one++) {
        one->lead = gt_ask_glance(self->advisor, &self->copying, &one->setting, 1.2);
        pending = pending || one->lead == NULL;
        if (!pending && one->lead->gain.ratio > (self->best ? self->best->lead->gain.ratio : 0))
            self->best = one;
    }
    if (!pending && self->best == NULL)
        gt_find_no_change(self->advisor, self->ways[self->way_count - 1].lead, "Host memory");
    return !pending && self->best != NULL;
}

static double request_bytes(const inquiry *self, int64_t batch)
{
    const gt_traffic *traffic = &self->baseline->result.traffic;
    return (double)(traffic->upload_bytes + traffic->download_bytes) * (double)batch /
           (double)gt_setting_count(&self->baseline->setting, GT_KNOB_BATCH);
}

/* Host memory saves a copy's fixed cost, so it can only lose its lead as requests grow. */
static void look_for_flip(inquiry *self)
{
    const int64_t batch = gt_setting_count(&self->baseline->setting, GT_KNOB_BATCH);
    const gt_values known = gt_known_batches(self->advisor);
    self->behind = self->best->lead->gain.order == GT_ORDER_WORSE;
    if (self->device->shares_host_memory || known.count == 0)
        return;
    int64_t largest = batch;
    for (size_t i = 0; i < known.count; i++) {
        const int64_t other = known.items[i].integer;
        if (other > largest &&
            (other <= FEW * batch || request_bytes(self, other) <= large_request_bytes))
            largest = other;
    }
    const gt_setting *zero = &self->best->setting;
    if (!self->behind)
        self->flip = gt_ask_flip(self->advisor, zero, &self->copying, batch, largest);
    else
        self->flip =
            gt_ask_flip(self->advisor, &self->copying, zero, batch, known.items[0].integer);
}

static const char *observation(const inquiry *self)
{
    const gt_advisor *advisor = self->advisor;
    const int64_t batch = gt_setting_count(&self->baseline->setting, GT_KNOB_BATCH);
    gt_text text = {.arena = advisor->arena};
    gt_text_format(&text, "In short trials at %s a request, against %s copies, host memory is",
                   gt_say_bytes(advisor, request_bytes(self, batch)), gt_transfer_name(self->copy));
    const char *said = NULL;
    for (size_t i = 0; i < self->way_count; i++) {
        const way *one = &self->ways[i];
        const char *lead = gt_say_change(advisor, one->lead);
        const char *name = i + 1 == MOST_WAYS ? "both" : one->name;
        if (gt_text_equal(lead, said))
            gt_text_format(&text, " and for %s", name);
        else
            gt_text_format(&text, "%s %s for %s", i > 0 ? "," : "", lead, name);
        said = lead;
    }
    gt_text_add(&text, ".");
    if (self->flip.below > 0)
        gt_text_format(&text, " For %s, copying takes the lead between %s and %s a request.",
                       self->best->name,
                       gt_say_bytes(advisor, request_bytes(self, self->flip.below)),
                       gt_say_bytes(advisor, request_bytes(self, self->flip.above)));
    else if (self->flip.measured)
        gt_text_format(&text, " %s doesn't %s sizes tried.",
                       self->way_count > 1
                           ? gt_arena_format(advisor->arena, "For %s, it", self->best->name)
                           : "It",
                       self->behind ? "win at the smaller" : "lose at the larger");
    return gt_text_string(&text);
}

static const char *zero_copy_calls(const inquiry *self)
{
    if (self->advisor->evidence->engine == GT_ENGINE_CUDA)
        return "Allocate them with cudaHostAlloc and cudaHostAllocMapped, and give the kernel the "
               "pointer from cudaHostGetDevicePointer.";
    if (self->device->shares_host_memory)
        return "Create them with CL_MEM_ALLOC_HOST_PTR, and reach them with clEnqueueMapBuffer and "
               "clEnqueueUnmapMemObject.";
    return "Create them with clCreateBufferNV and CL_MEM_LOCATION_HOST_NV (NVIDIA) or with "
           "CL_MEM_FORCE_HOST_MEMORY_INTEL, and map them. Wait for the kernel's event as well as "
           "the map's, which can complete first.";
}

static void advise(const inquiry *self, const gt_change *change, bool to_host)
{
    gt_advisor *advisor = self->advisor;
    gt_finding *finding = gt_find_change(advisor, change,
                                         to_host ? "Working on host memory beats copying."
                                                 : "Copying beats working on host memory.");
    finding->evidence = observation(self);
    if (!to_host) {
        finding->cause =
            "The kernels reach host memory across the link, each time that they touch it.";
        finding->action =
            gt_arena_format(advisor->arena, "Keep the buffers on the device, and copy. %s",
                            gt_say_pinned_calls(advisor));
        return;
    }
    finding->cause =
        self->device->shares_host_memory
            ? "The device shares the host's memory, so a copy only adds work."
            : "The data crosses the link while the kernels run, with no copy to wait for.";
    finding->action = gt_arena_format(advisor->arena, "Keep the %s in host memory. %s",
                                      self->best->name, zero_copy_calls(self));
}

/* The question is a common one, so a clear no is worth telling too. */
static void answer(const inquiry *self)
{
    if (self->device->shares_host_memory) {
        gt_find_no_change(self->advisor, self->best->lead, "Doing without copies");
        return;
    }
    if (gt_moves_by(self->baseline, GT_TRANSFER_ZERO_COPY) ||
        (!self->behind && self->flip.below == 0)) {
        gt_find_fine(self->advisor, "%s", observation(self));
        return;
    }
    gt_finding *finding = gt_find(self->advisor, GT_SEVERITY_INFO,
                                  "Working on host memory doesn't beat copying at this size.");
    finding->evidence = observation(self);
    const gt_measured *winner = &self->advisor->evidence->verdict.winner;
    finding->action = gt_moves_by(winner, GT_TRANSFER_ZERO_COPY)
                          ? "Don't change the transfer alone. The winner works on host memory, "
                            "but together with its other changes."
                          : "Keep copying.";
}

/* Tries a change that a glance has made promising. False if it is settled and isn't advised. */
static bool try_change(inquiry *self, way *glanced, bool to_host)
{
    gt_advisor *advisor = self->advisor;
    const gt_setting *today = &self->baseline->setting;
    const double worth = pow(glanced->lead->gain.ratio, to_host ? 1 : -1);
    const gt_change *fair = to_host
                                ? gt_ask_change(advisor, &self->copying, &glanced->setting, worth)
                                : gt_ask_change(advisor, today, &self->copying, worth);
    /* What pinning alone gains has been told already. */
    const gt_finding *overlap = gt_advice_find(&advisor->advice, "no-overlap");
    const bool beyond_pinning = gt_advice_find(&advisor->advice, "pageable-copies") != NULL ||
                                (overlap != NULL && gt_setting_equal(&overlap->to, &self->copying));
    const gt_change *change =
        to_host && !beyond_pinning ? gt_ask_change(advisor, today, &glanced->setting, worth) : fair;
    if (fair == NULL || change == NULL || self->flip.pending)
        return true;
    if (isnan(fair->gain.ratio) || isnan(change->gain.ratio)) {
        gt_find_no_change(advisor, isnan(fair->gain.ratio) ? fair : change, "Host memory");
        return true;
    }
    glanced->lead = to_host ? fair : glanced->lead;
    if (!gt_change_pays(advisor, fair) || !gt_change_pays(advisor, change))
        return false;
    advise(self, change, to_host);
    return true;
}

/* A glance can flatter, so when the best way fails a fair trial, the next gets one. */
static bool try_leading_ways(inquiry *self, const way *own)
{
    bool tried[MOST_WAYS] = {false};
    for (;;) {
        way *next = NULL;
        for (way *one = self->ways; one < self->ways + self->way_count; one++) {
            if (!tried[one - self->ways] &&
                one->lead->gain.ratio > (next ? next->lead->gain.ratio : GT_WORTH_ADVISING))
                next = one;
        }
        if (next == NULL || next == own)
            return false;
        tried[next - self->ways] = true;
        if (next != self->best) {
            self->best = next;
            look_for_flip(self);
        }
        if (try_change(self, next, true))
            return true;
    }
}

void gt_rule_zero_copy(gt_advisor *advisor)
{
    const gt_measured *baseline = gt_working_baseline(advisor);
    const gt_device_info *device = baseline ? gt_device_of(advisor, &baseline->setting) : NULL;
    if (device == NULL ||
        baseline->result.traffic.upload_bytes + baseline->result.traffic.download_bytes == 0)
        return;
    if (!device->transfers[GT_TRANSFER_ZERO_COPY]) {
        gt_find_unmeasured(advisor, "This driver has no way to keep a buffer in host memory.");
        return;
    }
    gt_activity activity;
    if (device->shares_host_memory &&
        gt_activity_of(advisor->evidence->baseline_timeline, &activity) &&
        activity.copying < least_copying) {
        gt_find_fine(advisor, "Transfers take %.0f%% of the time.", 100 * activity.copying);
        return;
    }
    inquiry self = {.advisor = advisor, .baseline = baseline, .device = device};
    list_ways(&self);
    if (!glance_at_ways(&self))
        return;
    look_for_flip(&self);
    way *own = NULL;
    for (way *one = self.ways; one < self.ways + self.way_count; one++)
        own = gt_setting_equal(&one->setting, &baseline->setting) ? one : own;
    /* On shared memory, a baseline that maps copies nothing already. */
    const bool copies = !device->shares_host_memory ||
                        gt_moves_by(baseline, GT_TRANSFER_PAGEABLE) ||
                        gt_moves_by(baseline, GT_TRANSFER_PINNED);
    if (copies && try_leading_ways(&self, own))
        return;
    if (!device->shares_host_memory && own != NULL &&
        own->lead->gain.ratio * GT_WORTH_ADVISING < 1 && try_change(&self, own, false))
        return;
    if (!self.flip.pending)
        answer(&self);
}
