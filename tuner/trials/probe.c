#include "trials/probe.h"

#include "base/clock.h"
#include "trials/survey.h"

static const int64_t patience_ns = 15 * GT_SECOND;
static const int64_t link_window_ns = 10 * GT_MS;
/* No device takes longer over an empty launch. */
static const double longest_empty_launch_ns = 100 * GT_US;

/* A CPU's threads are slow to start, which says nothing of its copies. */
static bool needs_empty_launch(const gt_facts *facts)
{
    const double waits = facts->loop.tallies[GT_PATTERN_WAIT].count;
    return !facts->device.is_cpu ||
           (facts->iterations > 0 && waits * longest_empty_launch_ns > facts->loop.ns);
}

static bool needs_link(const gt_facts *facts)
{
    const gt_amount *tallies = facts->loop.tallies;
    const double copies = tallies[GT_PATTERN_UPLOAD].count + tallies[GT_PATTERN_DOWNLOAD].count +
                          tallies[GT_PATTERN_MAP].count;
    return (facts->device.shares_host_memory ? tallies[GT_PATTERN_UNTOUCHED_DOWNLOAD].count
                                             : copies) > 0;
}

static void measure(gt_arena *arena, gt_worker *worker, gt_facts *facts, int64_t deadline_ns)
{
    const gt_patience patience = gt_patience_until(deadline_ns);
    if (worker->started && needs_empty_launch(facts)) {
        const gt_result start =
            gt_worker_run(worker, arena, &(gt_request){.kind = GT_TRIAL_START}, patience, NULL)
                .result;
        if (start.status == GT_STATUS_OK)
            facts->empty_launch_ns = gt_figure_of((double)start.startup.empty_launch_ns);
    }
    if (worker->started && needs_link(facts)) {
        const gt_request request = {.kind = GT_TRIAL_LINK, .window_ns = link_window_ns};
        const gt_result link = gt_worker_run(worker, arena, &request, patience, NULL).result;
        facts->link = link.status == GT_STATUS_OK ? link.link : facts->link;
    }
}

void gt_probe_for(gt_arena *arena, gt_facts *facts, gt_machine *machine)
{
    gt_error ignored;
    gt_machine surveyed = {0};
    gt_listers listers = {0};
    if (facts->device.name == NULL || !(needs_empty_launch(facts) || needs_link(facts)))
        return;
    if (gt_machine_survey_keeping(arena, &surveyed, &listers, &ignored))
        *machine = surveyed;
    const gt_device_info *device = gt_facts_device(facts, machine);
    const gt_worker_spec spec = {
        .digest = "",
        .baseline = &(gt_setting){0},
        .device = device,
        .baseline_device = device,
        .binding = {machine->inherited_cpus, "", machine->inherited_count}};
    gt_worker worker;
    if (device != NULL && gt_worker_start(&worker, &spec, &ignored)) {
        const int64_t deadline_ns = gt_clock_ns() + patience_ns;
        gt_worker_ask_opening(&worker, &spec);
        (void)gt_worker_take_opening(&worker, arena, deadline_ns);
        measure(arena, &worker, facts, deadline_ns);
        gt_worker_stop(&worker, 0);
    }
    gt_listers_stop(&listers);
}
