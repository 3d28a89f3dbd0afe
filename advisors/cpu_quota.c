/* A cgroup's limit on CPU time, which stops every thread once it is used up. */
#include "advisors/watched.h"

static const double often = 0.2;
static const double nearly_all = 0.9;

static gt_finding *report(gt_advisor *advisor, gt_severity severity, const char *summary)
{
    gt_finding *finding = gt_find(advisor, severity, "%s", summary);
    finding->cause = "Once the quota is used up, every thread stops until the next period, and "
                     "the device runs dry.";
    finding->action =
        "Raise the CPU quota. It is `docker run --cpus`, resources.limits.cpu in Kubernetes, "
        "or CPUQuota in systemd. Or use less CPU: fewer threads, and waits that sleep.";
    finding->not_tried = "A process can't raise its own quota.";
    return finding;
}

/* NULL if the trial shows no such thing. */
static const char *sign_of_limit(gt_arena *arena, const gt_result *result, double quota)
{
    const gt_figure stops = result->observed.quota_stops;
    const double cores = gt_metrics_get(&result->metrics, GT_HOST_CORES);
    if (stops.known && stops.value >= often)
        return gt_arena_format(arena, "used it up in %.0f%% of its periods", 100 * stops.value);
    if (!stops.known && cores >= nearly_all * quota)
        return gt_arena_format(arena, "used %.2g cores", cores);
    return NULL;
}

static void judge_workload(gt_advisor *advisor, double quota)
{
    const gt_evidence *evidence = advisor->evidence;
    const char *const names[] = {"the winner", "the baseline"};
    const gt_trial *const trials[] = {
        gt_ask_watched(advisor, &evidence->verdict.winner.setting, 2),
        gt_ask_watched(advisor, &evidence->verdict.baseline.setting, 2)};
    if (trials[0] == NULL || trials[1] == NULL)
        return;
    for (size_t i = 0; i < GT_COUNT(trials); i++) {
        const char *sign = sign_of_limit(advisor->arena, &trials[i]->result, quota);
        if (sign == NULL)
            continue;
        report(advisor, GT_SEVERITY_MEDIUM, "The CPU quota holds the program back.")->evidence =
            gt_arena_format(advisor->arena, "The cgroup's quota is %.3g cores, and %s %s.", quota,
                            names[i], sign);
        return;
    }
    if (trials[0]->result.status == GT_STATUS_OK)
        gt_find_fine(advisor, "The CPU quota of %.3g cores is enough.", quota);
    else
        gt_find_unmeasured(advisor, "Whether the CPU quota of %.3g cores is enough.", quota);
}

void gt_rule_cpu_quota(gt_advisor *advisor)
{
    const gt_machine *machine = advisor->evidence->machine;
    const double quota = machine->cpu_quota;
    if (quota == 0 || quota >= machine->inherited_count)
        return;
    if (gt_has_workload(advisor->evidence))
        judge_workload(advisor, quota);
    else
        report(advisor, GT_SEVERITY_LOW, "The CPU quota is less than the cores in view.")
            ->evidence = gt_arena_format(advisor->arena,
                                         "The cgroup's quota is %.3g cores, and programs that size "
                                         "their thread pools by the mask see %u.",
                                         quota, machine->inherited_count);
}
