/* The program runs, and so has its memory, on another NUMA node than the device's. */
#include <math.h>
#include <string.h>

#include "advisors/program.h"
#include "advisors/watched.h"
#include "model/cpus.h"

static gt_finding *report(gt_advisor *advisor, gt_severity severity, const gt_device_info *device,
                          const char *cpus)
{
    gt_arena *arena = advisor->arena;
    const bool all_far = gt_cpus_shared(cpus, device->near_cpus) == 0;
    gt_finding *finding = gt_find(advisor, severity, "The process %s on cores far from %s.",
                                  all_far ? "runs" : "may run", device->label);
    const bool has_near = device->near_cpus[0] != '\0';
    finding->evidence = gt_arena_format(arena, "It has %s, and the device at %s is next to %s.",
                                        gt_cores_phrase(arena, cpus), device->pci,
                                        has_near ? gt_cores_phrase(arena, device->near_cpus)
                                                 : "none of its cgroup's cores");
    finding->cause = "Memory lies where it is first touched, so copies cross between NUMA nodes.";
    finding->action =
        has_near ? gt_arena_format(arena,
                                   "Start it with `numactl --physcpubind=%s --localalloc`, or "
                                   "under Slurm with `srun --gres-flags=enforce-binding`.",
                                   device->near_cpus)
                 : "Give it cores of the device's node: `docker run --cpuset-cpus`, or `srun "
                   "--gres-flags=enforce-binding`.";
    return finding;
}

static bool has_far_cores(const gt_device_info *device, const char *cpus)
{
    return device->near_cpus != NULL &&
           gt_cpus_shared(cpus, device->near_cpus) < gt_cpus_count(cpus);
}

static bool is_out_of_reach(const gt_machine *machine, const gt_device_info *device)
{
    return gt_cpus_shared(machine->inherited_cpus, device->near_cpus) == 0;
}

static void report_out_of_reach(gt_advisor *advisor, const gt_device_info *device)
{
    report(advisor, GT_SEVERITY_MEDIUM, device, advisor->evidence->machine->inherited_cpus)
        ->not_tried = "The inherited mask has none of the device's cores.";
}

/* With cards on every node some are always far, so the preferred one speaks for them. */
static void judge_machine(gt_advisor *advisor)
{
    const gt_machine *machine = advisor->evidence->machine;
    const gt_device_info *device = machine->devices;
    if (machine->device_count == 0 || !has_far_cores(device, machine->inherited_cpus))
        return;
    if (is_out_of_reach(machine, device))
        report_out_of_reach(advisor, device);
    else
        report(advisor, GT_SEVERITY_INFO, device, machine->inherited_cpus)->not_tried =
            GT_NEEDS_A_WORKLOAD;
}

static void try_nearer(gt_advisor *advisor, const gt_device_info *device, const char *cpus)
{
    const gt_setting *baseline = &advisor->evidence->verdict.baseline.setting;
    const gt_setting near = gt_with_word(baseline, GT_KNOB_AFFINITY, "device_local");
    const gt_change *tried = gt_ask_change(advisor, baseline, &near, 1.2);
    if (tried == NULL)
        return;
    if (isnan(tried->gain.ratio))
        gt_find_unmeasured(advisor, "What the cores next to the device would gain. %s",
                           tried->not_tried);
    else if (gt_change_gains(tried))
        gt_finding_prove(report(advisor, gt_severity_of_gain(tried->gain.ratio), device, cpus),
                         tried);
    else
        gt_find_no_change(advisor, tried, "Keeping to the cores next to the device");
}

static void judge_program(gt_advisor *advisor)
{
    const gt_facts *facts = advisor->facts;
    const gt_device_info *device = gt_facts_device(facts, advisor->evidence->machine);
    const char *cpus = facts->observed.cpus;
    if (device == NULL || cpus == NULL || !has_far_cores(device, cpus))
        return;
    const bool all_far = gt_cpus_shared(cpus, device->near_cpus) == 0;
    gt_find_no_cost(advisor,
                    report(advisor, all_far ? GT_SEVERITY_MEDIUM : GT_SEVERITY_INFO, device, cpus),
                    (gt_place){0});
}

static void judge_workload(gt_advisor *advisor)
{
    const gt_evidence *evidence = advisor->evidence;
    const gt_setting *baseline = &evidence->verdict.baseline.setting;
    if (evidence->workload_digest == NULL) {
        judge_machine(advisor);
        return;
    }
    const gt_device_info *device = gt_device_of(advisor, baseline);
    const char *cpus = evidence->machine->inherited_cpus;
    if (!gt_has_workload(evidence) || device == NULL || !has_far_cores(device, cpus))
        return;
    if (is_out_of_reach(evidence->machine, device)) {
        report_out_of_reach(advisor, device);
        return;
    }
    if (strcmp(gt_setting_word(baseline, GT_KNOB_AFFINITY), "inherit") != 0) {
        const gt_trial *trial = gt_ask_watched(advisor, baseline, 1.2);
        cpus = trial != NULL ? trial->result.observed.cpus : NULL;
    }
    if (cpus != NULL && has_far_cores(device, cpus))
        try_nearer(advisor, device, cpus);
}

void gt_rule_remote_numa(gt_advisor *advisor)
{
    (advisor->facts != NULL ? judge_program : judge_workload)(advisor);
}
