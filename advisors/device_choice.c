/* Devices compared fairly: at one setting, and each at its own best. */
#include <math.h>

#include "advisors/settings.h"
#include "advisors/words.h"
#include "base/text.h"

typedef struct entrant {
    gt_setting best_setting;
    const gt_result *best;
    gt_setting same_setting; /* the baseline, on this device */
    const gt_change *move;   /* to that from the baseline; NULL for its own device */
} entrant;

typedef struct field {
    gt_advisor *advisor;
    entrant *entrants; /* the baseline's device is the first */
    size_t count;
} field;

static void enter(field *all, const gt_setting *setting, const gt_result *result, bool winner)
{
    const gt_evidence *evidence = all->advisor->evidence;
    const gt_value *device = gt_setting_get(setting, "device");
    size_t at = 0;
    while (at < all->count &&
           !gt_value_equal(*gt_setting_get(&all->entrants[at].best_setting, "device"), *device))
        at++;
    if (at == all->count)
        *GT_PUSH(all->advisor->arena, all->entrants, all->count) =
            (entrant){*setting, result, evidence->verdict.baseline.setting, NULL};
    entrant *one = &all->entrants[at];
    gt_setting_put(&one->same_setting, "device", *device);
    const double miss = fmax(gt_goal_worst_miss(&evidence->goal, &result->metrics), 1);
    const double best_miss = fmax(gt_goal_worst_miss(&evidence->goal, &one->best->metrics), 1);
    if (winner || miss < best_miss ||
        (miss == best_miss &&
         gt_goal_gain(&evidence->goal, &result->metrics, &one->best->metrics) > 1)) {
        one->best_setting = *setting;
        one->best = result;
    }
}

/* The advisors' own trials are left out, so that the field is the same in every round. */
static field gather(gt_advisor *advisor)
{
    const gt_evidence *evidence = advisor->evidence;
    field all = {.advisor = advisor};
    enter(&all, &evidence->verdict.baseline.setting, &evidence->verdict.baseline.result, false);
    for (size_t i = 0; i < evidence->trials.count; i++) {
        const gt_trial *trial = evidence->trials.items[i];
        if (trial->request.kind == GT_TRIAL_THROUGHPUT && trial->result.status == GT_STATUS_OK &&
            trial->request.phase != GT_PHASE_ADVISE)
            enter(&all, &trial->request.setting, &trial->result, false);
    }
    enter(&all, &evidence->verdict.winner.setting, &evidence->verdict.winner.result, true);
    return all;
}

static const char *name_of(const field *all, const entrant *one)
{
    return gt_say_device(all->advisor, &one->same_setting);
}

static int64_t best_batch(const entrant *one)
{
    return gt_setting_count(&one->best_setting, GT_KNOB_BATCH);
}

static const char *standings(const field *all)
{
    gt_text text = {.arena = all->advisor->arena};
    for (size_t best = 0; best < 2; best++) {
        gt_text_add(&text,
                    best ? ". Each at the best setting tried: " : "At the baseline's setting: ");
        for (const entrant *one = all->entrants; one < all->entrants + all->count; one++)
            gt_text_format(
                &text, "%s%s on %s", one > all->entrants ? ", " : "",
                gt_say_figure(all->advisor, best ? one->best
                                            : one->move != NULL
                                                ? &one->move->to.result
                                                : &all->advisor->evidence->verdict.baseline.result),
                name_of(all, one));
    }
    gt_text_add(&text, ".");
    return gt_text_string(&text);
}

/* `early` leads at the baseline's setting, and `late` at its own best. NULL while it is pending. */
static const char *reversal(const field *all, const entrant *early, const entrant *late)
{
    const int64_t batch = gt_setting_count(&early->same_setting, GT_KNOB_BATCH);
    const gt_flip flip = gt_ask_flip(all->advisor, &early->same_setting, &late->same_setting, batch,
                                     best_batch(late));
    if (flip.below > 0)
        return gt_arena_format(all->advisor->arena, " The order flips between batch %lld and %lld.",
                               (long long)flip.below, (long long)flip.above);
    return flip.pending ? NULL : flip.measured ? " The batch alone doesn't flip the order." : "";
}

static const char *how_to_select(const gt_advisor *advisor)
{
    if (advisor->evidence->engine == GT_ENGINE_COMMAND)
        return "That is {device} in the command.";
    return gt_say_for_engine(advisor,
                             "Choose it from clGetDeviceIDs by CL_DEVICE_NAME, never by index.",
                             "Choose it with cudaSetDevice or CUDA_VISIBLE_DEVICES.");
}

/* A finding with the gain of `advised`. NULL if the move to the rival doesn't pay, or is pending.
 */
static gt_finding *find_move(const field *all, const entrant *rival, const gt_change *change,
                             const gt_change *advised, const char *flip, const char *summary)
{
    gt_advisor *advisor = all->advisor;
    if (change == NULL || flip == NULL)
        return NULL;
    if (!gt_change_pays(advisor, change)) {
        gt_find_no_change(advisor, change,
                          gt_arena_format(advisor->arena, "A move to %s", name_of(all, rival)));
        return NULL;
    }
    gt_finding *finding = gt_find_change(advisor, advised, summary);
    finding->evidence = gt_arena_format(advisor->arena, "%s%s", standings(all), flip);
    return finding;
}

/* Another device has won. */
static void advise_move(field *all, const entrant *rival)
{
    gt_advisor *advisor = all->advisor;
    const entrant *own = &all->entrants[0];
    const double lead = rival->move->gain.ratio;
    const bool at_once = gt_change_gains(rival->move);
    const gt_change *change =
        at_once ? gt_ask_change(advisor, &own->same_setting, &rival->same_setting, lead)
                : gt_ask_change(advisor, &own->best_setting, &rival->best_setting, 2);
    const char *flip = lead < 1 ? reversal(all, own, rival) : "";
    const char *name = name_of(all, rival);
    gt_finding *finding =
        find_move(all, rival, change, change, flip,
                  gt_arena_format(advisor->arena, "This work runs better on %s%s.", name,
                                  at_once ? "" : ", once it has a setting of its own"));
    if (finding == NULL)
        return;
    if (lead < 1)
        finding->cause = "The devices need different settings, so a comparison at one misleads.";
    const bool doubted = gt_advice_find(&advisor->advice, "devices-disagree") != NULL;
    finding->action = gt_arena_format(
        advisor->arena, "Run it on %s%s%s. %s", name, at_once ? "" : ", with the winning setting",
        doubted ? ", if its results prove right" : "", how_to_select(advisor));
}

/* The baseline's device has won, but another beats it at the baseline's setting. */
static void advise_stay(field *all, const entrant *rival)
{
    gt_advisor *advisor = all->advisor;
    const entrant *own = &all->entrants[0];
    const double worth = rival->move->gain.ratio;
    const gt_change *change =
        gt_ask_change(advisor, &own->same_setting, &rival->same_setting, worth);
    const gt_change *tuning = gt_ask_change(advisor, &own->same_setting, &own->best_setting, worth);
    const char *flip = reversal(all, rival, own);
    if (tuning == NULL)
        return;
    if (!gt_change_pays(advisor, tuning)) {
        gt_find_no_change(advisor, tuning, "The winning setting");
        return;
    }
    const char *name = name_of(all, rival);
    gt_finding *finding = find_move(
        all, rival, change, tuning, flip,
        gt_arena_format(advisor->arena, "At the baseline's setting %s beats %s; tuned, it doesn't.",
                        name, name_of(all, own)));
    if (finding == NULL)
        return;
    finding->cause = "The devices need different settings, so a comparison at one misleads.";
    finding->action = gt_arena_format(
        advisor->arena,
        "Stay on %s, and use the winning setting. Only a program that can change nothing else "
        "should move to %s, which is %s.",
        name_of(all, own), name, gt_say_change(advisor, change));
}

static bool others_were_tried(const gt_evidence *evidence)
{
    const gt_value own = *gt_setting_get(&evidence->verdict.baseline.setting, "device");
    for (size_t i = 0; i < evidence->trials.count; i++) {
        const gt_value *device =
            gt_setting_get(&evidence->trials.items[i]->request.setting, "device");
        if (device != NULL && !gt_value_equal(*device, own))
            return true;
    }
    return false;
}

void gt_rule_device_choice(gt_advisor *advisor)
{
    const gt_measured *baseline = gt_working_baseline(advisor);
    if (baseline == NULL || gt_setting_get(&baseline->setting, "device") == NULL)
        return;
    field all = gather(advisor);
    if (all.count < 2) {
        if (others_were_tried(advisor->evidence))
            gt_find_unmeasured(advisor, "No other device gave a figure.");
        return;
    }
    bool pending = false;
    for (entrant *one = all.entrants + 1; one < all.entrants + all.count; one++) {
        one->move = gt_ask_glance(advisor, &baseline->setting, &one->same_setting, 4);
        pending = pending || one->move == NULL;
    }
    if (pending)
        return;
    const entrant *leader = all.entrants;
    const entrant *winner = all.entrants;
    bool complete = true;
    for (const entrant *one = all.entrants + 1; one < all.entrants + all.count; one++) {
        leader =
            one->move->gain.ratio > (leader->move ? leader->move->gain.ratio : 1) ? one : leader;
        winner = one->best == &advisor->evidence->verdict.winner.result ? one : winner;
        complete = complete && one->move->to.result.status != GT_STATUS_NOT_MEASURED;
    }
    if (winner != all.entrants)
        advise_move(&all, winner);
    else if (leader != all.entrants)
        advise_stay(&all, leader);
    else if (!complete)
        gt_find_unmeasured(advisor, GT_NO_TIME_LEFT);
    else
        gt_find_fine(advisor, "The baseline is on the right device. %s", standings(&all));
}
