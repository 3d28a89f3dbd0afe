/* Uploads, kernels, downloads and the host take turns, where they could work at once. */
#include <math.h>

#include "advisors/pinning.h"
#include "advisors/program.h"
#include "advisors/settings.h"
#include "advisors/words.h"
#include "base/clock.h"
#include "base/text.h"
#include "model/timeline.h"

/* A stage that is this busy leaves the others nothing to hide. */
static const double saturated_share = 0.9;
/* Of the time: less is not told apart between two timelines. */
static const double least_shift = 0.05;
static const double notable_share = 0.2;
enum {
    DEPTH = 4 /* a request in each stage, and one with the host */
};

typedef enum obstacle {
    PAGEABLE,
    ONE_QUEUE,
    ONE_REQUEST,
    OBSTACLE_COUNT,
} obstacle;

static const struct {
    const char *name;
    const char *cause;
} obstacles[OBSTACLE_COUNT] = {
    [PAGEABLE] = {"pageable memory", "A copy of pageable memory holds up the calling thread."},
    [ONE_QUEUE] = {"one queue", "One queue runs one command at a time."},
    [ONE_REQUEST] = {"one request in flight",
                     "With one request in flight, nothing else is there to be worked on."},
};

static const char summary[] = "Copies and kernels take turns.";

typedef struct inquiry {
    gt_advisor *advisor;
    const gt_setting *baseline;
    gt_activity before;
    gt_activity after;
    gt_setting cure;
    bool present[OBSTACLE_COUNT];
    size_t present_count;
    const gt_change *put_back[OBSTACLE_COUNT]; /* from the cure to itself with this obstacle */
} inquiry;

static void find_obstacles(inquiry *self, const gt_measured *baseline)
{
    const gt_device_info *device = gt_device_of(self->advisor, self->baseline);
    const int64_t in_flight = gt_setting_count(self->baseline, GT_KNOB_IN_FLIGHT);
    self->present[PAGEABLE] = device != NULL && !device->shares_host_memory &&
                              gt_moves_by(baseline, GT_TRANSFER_PAGEABLE);
    self->present[ONE_QUEUE] = gt_setting_count(self->baseline, GT_KNOB_QUEUES) == 1 &&
                               self->before.copying >= least_shift;
    self->present[ONE_REQUEST] = in_flight == 1;
    self->cure = *self->baseline;
    if (self->present[PAGEABLE])
        self->cure = gt_with_pinned_for(&self->cure, GT_TRANSFER_PAGEABLE);
    if (self->present[ONE_REQUEST])
        self->cure = gt_with_count(&self->cure, GT_KNOB_IN_FLIGHT, DEPTH);
    if (self->present[ONE_QUEUE])
        self->cure = gt_with_count(&self->cure, GT_KNOB_QUEUES,
                                   in_flight > 1 && in_flight < DEPTH ? in_flight : DEPTH);
    for (obstacle one = 0; one < OBSTACLE_COUNT; one++)
        self->present_count += self->present[one];
}

static gt_setting cure_but(const inquiry *self, obstacle kept)
{
    if (kept == PAGEABLE)
        return gt_with_transfers(&self->cure, gt_setting_transfer(self->baseline),
                                 gt_setting_transfer_out(self->baseline));
    const gt_setting one_queue = gt_with_count(&self->cure, GT_KNOB_QUEUES, 1);
    return kept == ONE_QUEUE ? one_queue : gt_with_count(&one_queue, GT_KNOB_IN_FLIGHT, 1);
}

/* Puts each obstacle back alone. False while that is pending. */
static bool weigh_obstacles(inquiry *self, const gt_change *change)
{
    bool known = true;
    for (obstacle one = 0; one < OBSTACLE_COUNT; one++) {
        const gt_setting hindered = cure_but(self, one);
        const bool asked = self->present[one] && self->present_count > 1;
        self->put_back[one] =
            asked ? gt_ask_glance(self->advisor, &self->cure, &hindered, change->gain.ratio) : NULL;
        known = known && (!asked || self->put_back[one] != NULL);
    }
    return known;
}

static bool put_back_is(const inquiry *self, obstacle one, gt_order order)
{
    return self->put_back[one] != NULL && self->put_back[one]->gain.order == order;
}

static const char *observation(const inquiry *self)
{
    gt_text text = {.arena = self->advisor->arena};
    gt_text_format(&text,
                   "Uploads, kernels and downloads overlap for %.0f%% of the time, and the device "
                   "idles for %.0f%%; after the change, %.0f%% and %.0f%%.",
                   100 * self->before.overlap, 100 * self->before.idle, 100 * self->after.overlap,
                   100 * self->after.idle);
    size_t told = 0;
    for (obstacle one = 0; one < OBSTACLE_COUNT; one++) {
        if (self->put_back[one] != NULL)
            gt_text_format(&text, "%s%s is %s", told++ == 0 ? " Put back alone, " : "; ",
                           obstacles[one].name, gt_say_change(self->advisor, self->put_back[one]));
    }
    gt_text_add(&text, told > 0 ? "." : "");
    return gt_text_string(&text);
}

static const char *cause(const inquiry *self)
{
    gt_text text = {.arena = self->advisor->arena};
    for (obstacle one = 0; one < OBSTACLE_COUNT; one++) {
        if (self->present[one] &&
            (self->present_count == 1 || put_back_is(self, one, GT_ORDER_WORSE)))
            gt_text_format(&text, "%s%s", text.length > 0 ? " " : "", obstacles[one].cause);
    }
    return text.length > 0 ? gt_text_string(&text) : NULL;
}

static const char *action(const inquiry *self, long long in_flight, long long queues)
{
    const gt_advisor *advisor = self->advisor;
    if (self->present[PAGEABLE] && self->present_count == 1)
        return gt_arena_format(advisor->arena, "Copy through pinned memory. %s",
                               gt_say_pinned_calls(advisor));
    gt_text text = {.arena = advisor->arena};
    gt_text_format(&text, "Keep %lld requests in flight", in_flight);
    if (queues > 1)
        gt_text_format(&text, " on %lld %s", queues,
                       gt_say_for_engine(advisor, "queues", "streams"));
    gt_text_add(&text, self->present[PAGEABLE] ? ", in pinned memory." : ".");
    if (self->present[ONE_QUEUE])
        gt_text_add(&text,
                    gt_say_for_engine(
                        advisor, " Make the queues with clCreateCommandQueue and use them in turn.",
                        " Make the streams with cudaStreamCreateWithFlags and "
                        "cudaStreamNonBlocking, and use them in turn."));
    if (self->present[ONE_REQUEST])
        gt_text_add(&text, gt_say_for_engine(
                               advisor,
                               " Give each request its own buffers, enqueue with CL_FALSE for "
                               "blocking, and call clWaitForEvents on the oldest one only.",
                               " Give each request its own buffers, copy with cudaMemcpyAsync, and "
                               "call cudaEventSynchronize on the oldest one only."));
    return gt_text_string(&text);
}

/* A gain that the timelines don't account for is left to the rule for its own cause. */
static void conclude(inquiry *self, const gt_change *change)
{
    gt_advisor *advisor = self->advisor;
    const bool overlaps = self->after.overlap >= self->before.overlap + least_shift;
    const bool idles_less = self->after.idle <= self->before.idle - least_shift &&
                            self->present[ONE_REQUEST] &&
                            gt_advice_find(&advisor->advice, "late-submit") == NULL;
    const bool only_pinning = put_back_is(self, PAGEABLE, GT_ORDER_WORSE) &&
                              !put_back_is(self, ONE_QUEUE, GT_ORDER_WORSE) &&
                              !put_back_is(self, ONE_REQUEST, GT_ORDER_WORSE);
    if (only_pinning || !(overlaps || idles_less))
        return;
    gt_finding *finding = gt_find_change(
        advisor, change, overlaps ? summary : "The device waits for the host between requests.");
    finding->evidence = observation(self);
    finding->cause = cause(self);
    finding->action = action(self, gt_setting_count(&self->cure, GT_KNOB_IN_FLIGHT),
                             gt_setting_count(&self->cure, GT_KNOB_QUEUES));
}

/* Its gain and its obstacles' costs. NULL if that is pending, or it is not to be advised. */
static const gt_change *weigh_cure(inquiry *self, double worth)
{
    gt_advisor *advisor = self->advisor;
    const gt_change *change = gt_ask_change(advisor, self->baseline, &self->cure, worth);
    if (change == NULL)
        return NULL;
    if (gt_change_pays(advisor, change))
        return weigh_obstacles(self, change) ? change : NULL;
    const gt_setting changes = gt_setting_changes(&self->cure, self->baseline);
    gt_find_no_change(advisor, change,
                      gt_arena_format(advisor->arena, "Overlapping (%s)",
                                      gt_setting_text(advisor->arena, &changes)));
    return NULL;
}

static void try_cure(inquiry *self, double busiest)
{
    gt_advisor *advisor = self->advisor;
    const double worth = fmin(1 / busiest, DEPTH);
    const gt_change *change = weigh_cure(self, worth);
    if (change != NULL && put_back_is(self, ONE_QUEUE, GT_ORDER_BETTER)) { /* more queues do harm */
        self->cure = cure_but(self, ONE_QUEUE);
        self->present[ONE_QUEUE] = false;
        self->present_count--;
        change = weigh_cure(self, worth);
    }
    if (change == NULL)
        return;
    const gt_request request = {.kind = GT_TRIAL_TIMELINE, .setting = self->cure};
    const gt_trial *timeline = gt_ask_trial(advisor, "timeline", &request, change->gain.ratio);
    if (timeline == NULL)
        return;
    if (gt_activity_of(&timeline->result, &self->after))
        conclude(self, change);
    else
        gt_find_no_result(advisor, &timeline->result, "The timeline after the change");
}

/* A device that is kept waiting has nothing to overlap; a busy one that doesn't is worth a word. */
static void judge_unhindered(const inquiry *self)
{
    gt_advisor *advisor = self->advisor;
    const gt_activity *seen = &self->before;
    const gt_device_info *device = gt_device_of(advisor, self->baseline);
    if (device == NULL || device->shares_host_memory || seen->overlap >= least_shift ||
        fmin(seen->copying, seen->busy[GT_STAGE_KERNELS]) < notable_share ||
        seen->idle > notable_share) {
        gt_find_fine(
            advisor,
            "Nothing in the setting prevents it. The stages overlap for %.0f%% of the time, "
            "and the device idles for %.0f%%.",
            100 * seen->overlap, 100 * seen->idle);
        return;
    }
    gt_finding *finding =
        gt_find(advisor, GT_SEVERITY_LOW,
                "Copies and kernels take turns, though the setting lets them overlap.");
    finding->evidence = gt_arena_format(
        advisor->arena,
        "Copies run for %.0f%% of the time and kernels for %.0f%%, but both at once for %.0f%%.",
        100 * seen->copying, 100 * seen->busy[GT_STAGE_KERNELS], 100 * seen->overlap);
    finding->action =
        gt_say_for_engine(advisor,
                          "Find out whether this device and driver can copy during a kernel. Its "
                          "vendor's OpenCL guide says so.",
                          "Find out whether this device can copy during a kernel. It can if "
                          "asyncEngineCount from cudaGetDeviceProperties is above 0.");
    finding->not_tried = "The usual obstacles are gone already.";
}

static gt_stage busiest_stage(const gt_activity *activity)
{
    gt_stage busiest = GT_STAGE_KERNELS;
    for (gt_stage stage = 0; stage < GT_STAGE_COUNT; stage++)
        busiest = activity->busy[stage] > activity->busy[busiest] ? stage : busiest;
    return busiest;
}

/* Says so if it is. */
static bool is_saturated(gt_advisor *advisor, const gt_activity *activity)
{
    const gt_stage busiest = busiest_stage(activity);
    if (activity->busy[busiest] >= saturated_share)
        gt_find_fine(advisor,
                     "One stage (%s) is busy %.0f%% of the time, so overlap has little to win.",
                     gt_stage_name(busiest), 100 * activity->busy[busiest]);
    return activity->busy[busiest] >= saturated_share;
}

/* As it would be with pinned copies, whose gain is another finding's. A copy that isn't waited for
 * by itself takes its time out of a later wait. */
static gt_activity activity_of(const gt_facts *facts)
{
    const gt_stretch *loop = &facts->loop;
    gt_activity activity = {.busy[GT_STAGE_KERNELS] = loop->use_ns[GT_USE_WAIT] / loop->ns};
    for (gt_stage stage = GT_STAGE_UPLOAD; stage <= GT_STAGE_DOWNLOAD; stage += GT_STAGE_DOWNLOAD) {
        const bool up = stage == GT_STAGE_UPLOAD;
        const gt_amount *copies = &loop->tallies[up ? GT_PATTERN_UPLOAD : GT_PATTERN_DOWNLOAD];
        const double seen = (copies->ns - gt_pinnable_copies(facts, stage).saved_ns) / loop->ns;
        const double bare =
            copies->bytes / (up ? facts->link.up : facts->link.down) * GT_SECOND / loop->ns;
        const double hidden = fmin(fmax(bare - seen, 0), activity.busy[GT_STAGE_KERNELS]);
        activity.busy[stage] = seen + hidden;
        activity.busy[GT_STAGE_KERNELS] -= hidden;
        activity.copying += activity.busy[stage];
    }
    return activity;
}

static void judge_program(gt_advisor *advisor)
{
    static const gt_wordings in_frameworks = {
        .frameworks = {
            [GT_FRAMEWORK_CUPY] = "Copy the next batch on a second cupy.cuda.Stream while this one "
                                  "computes, from pinned memory.",
            [GT_FRAMEWORK_PYTORCH] = "Copy the next batch on a second torch.cuda.Stream while this "
                                     "one computes, from pinned memory and with non_blocking=True.",
        }};
    const gt_facts *facts = advisor->facts;
    if (facts->iterations == 0 || facts->device.shares_host_memory || facts->link.up <= 0 ||
        gt_is_habit(facts, GT_PATTERN_OVERLAP))
        return;
    const inquiry self = {advisor, .before = activity_of(facts),
                          .present = {[ONE_QUEUE] = true, [ONE_REQUEST] = true},
                          .present_count = 2};
    const gt_activity *seen = &self.before;
    const double hidden_ns =
        (seen->copying + seen->busy[GT_STAGE_KERNELS] - seen->busy[busiest_stage(seen)]) *
        facts->loop.ns;
    if (seen->copying < least_shift || is_saturated(advisor, seen) ||
        !gt_is_worth_mending(&facts->loop, hidden_ns))
        return;
    gt_finding *finding = gt_find(advisor, GT_SEVERITY_LOW, "%s", summary);
    finding->evidence =
        gt_arena_format(advisor->arena,
                        "At the pace of pinned memory, uploads take %.0f%% of the time, waits for "
                        "kernels %.0f%% and downloads %.0f%%, one after the other. "
                        "They can overlap if no iteration needs the result of the one before.",
                        100 * seen->busy[GT_STAGE_UPLOAD], 100 * seen->busy[GT_STAGE_KERNELS],
                        100 * seen->busy[GT_STAGE_DOWNLOAD]);
    finding->cause = obstacles[ONE_QUEUE].cause;
    const char *own = gt_say_in_language(advisor, &in_frameworks);
    finding->action = own != NULL ? own : action(&self, DEPTH, DEPTH);
    gt_find_cost(advisor, finding, &facts->loop,
                 seen->busy[GT_STAGE_UPLOAD] > 0 ? GT_PATTERN_UPLOAD : GT_PATTERN_DOWNLOAD,
                 hidden_ns);
}

static void judge_workload(gt_advisor *advisor)
{
    const gt_measured *baseline = gt_working_baseline(advisor);
    if (baseline == NULL)
        return;
    inquiry self = {.advisor = advisor, .baseline = &baseline->setting};
    if (!gt_activity_of(advisor->evidence->baseline_timeline, &self.before)) {
        gt_find_unmeasured(advisor, "The baseline's timeline could not be taken.");
        return;
    }
    const gt_stage busiest = busiest_stage(&self.before);
    find_obstacles(&self, baseline);
    if (is_saturated(advisor, &self.before))
        return;
    if (self.present_count == 0)
        judge_unhindered(&self);
    else
        try_cure(&self, self.before.busy[busiest]);
}

void gt_rule_no_overlap(gt_advisor *advisor)
{
    (advisor->facts != NULL ? judge_program : judge_workload)(advisor);
}
