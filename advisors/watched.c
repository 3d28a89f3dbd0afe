#include "advisors/watched.h"

#include "base/clock.h"
#include "model/cpus.h"

static const int64_t window_ns = 100 * GT_MS;
/* A quota is enforced in periods of 100 ms. */
static const int64_t quota_window_ns = 350 * GT_MS;
static const double usual_worth = 1.5;

bool gt_has_workload(const gt_evidence *evidence)
{
    return evidence->workload_digest != NULL &&
           evidence->verdict.winner.result.status == GT_STATUS_OK;
}

const gt_device_info *gt_watched_device(const gt_advisor *advisor, const gt_trial *trial)
{
    const gt_evidence *evidence = advisor->evidence;
    const gt_value *name = gt_setting_get(&trial->request.setting, gt_knobs[GT_KNOB_DEVICE].name);
    if (name == NULL || evidence->engine == GT_ENGINE_COMMAND)
        return NULL;
    const gt_device_info *device = gt_device_of(advisor, &trial->request.setting);
    return device != NULL ? device
                          : gt_machine_device(evidence->machine, GT_ENGINE_CUDA, name->string);
}

static bool was_watched(const gt_trial *trial)
{
    return trial->result.status == GT_STATUS_OK && trial->result.observed.cpus != NULL;
}

const gt_trial *gt_ask_watched(gt_advisor *advisor, const gt_setting *setting, double worth)
{
    const gt_evidence *evidence = advisor->evidence;
    for (size_t i = evidence->trials.count; i-- > 0;) {
        const gt_trial *trial = evidence->trials.items[i];
        if (trial->request.kind == GT_TRIAL_THROUGHPUT && was_watched(trial) &&
            gt_setting_equal(&trial->request.setting, setting))
            return trial;
    }
    const gt_request request = {
        .setting = *setting,
        .window_ns = evidence->machine->cpu_quota > 0 ? quota_window_ns : window_ns,
        .watched = true,
    };
    const char *rule = advisor->rule;
    advisor->rule = "watched"; /* so that every rule's question is the same one */
    const gt_trial *trial =
        gt_ask_trial(advisor, gt_setting_text(advisor->arena, setting), &request, worth);
    advisor->rule = rule;
    return trial;
}

gt_trials gt_watched_trials(gt_advisor *advisor)
{
    const gt_evidence *evidence = advisor->evidence;
    const gt_trial *winner = NULL;
    gt_trials among = evidence->workload_digest == NULL ? evidence->trials : (gt_trials){0};
    if (gt_has_workload(evidence)) {
        winner = gt_ask_watched(advisor, &evidence->verdict.winner.setting, usual_worth);
        among = (gt_trials){&winner, winner != NULL};
    }
    gt_trials found = {0};
    for (size_t i = 0; i < among.count; i++) {
        if (was_watched(among.items[i]))
            *GT_PUSH(advisor->arena, found.items, found.count) = among.items[i];
    }
    return found;
}

const char *gt_cores_phrase(gt_arena *arena, const char *cpus)
{
    return gt_arena_format(arena, "%s %s", gt_cpus_count(cpus) == 1 ? "core" : "cores", cpus);
}
