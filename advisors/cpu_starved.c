/* More threads want to run than the process has cores, on a machine that has more. */
#include <math.h>
#include <string.h>

#include "advisors/program.h"
#include "advisors/watched.h"
#include "base/text.h"
#include "model/cpus.h"

/* Threads waiting, for each core, from which they are in each other's way. */
static const double crowded = 0.25;
/* Other programs' share of the cores, from which a trial on them shows little. */
static const double contested = 0.3;

static bool inherits(const gt_setting *setting)
{
    return strcmp(gt_setting_word(setting, GT_KNOB_AFFINITY), "inherit") == 0;
}

/* Whether anything but the program may have narrowed the cores that it inherited. */
static bool is_placed(const gt_advisor *advisor)
{
    const gt_setting *baseline = &advisor->evidence->verdict.baseline.setting;
    return advisor->facts == NULL &&
           (!inherits(baseline) || gt_setting_count(baseline, GT_KNOB_COPIES) > 1);
}

static bool pins_itself(const gt_advisor *advisor, const gt_observed *seen)
{
    return !is_placed(advisor) && seen->cpus != NULL &&
           gt_cpus_count(seen->cpus) < advisor->evidence->machine->inherited_count;
}

static bool is_crowded(const gt_observed *seen)
{
    const uint32_t cores = gt_cpus_count(seen->cpus);
    return seen->threads > cores && seen->waiting.value >= crowded * cores;
}

static const char *more_cores(const gt_advisor *advisor, uint32_t threads)
{
    const gt_machine *machine = advisor->evidence->machine;
    const uint32_t wanted = threads < machine->total_count ? threads : machine->total_count;
    const char *srun =
        gt_arena_format(advisor->arena, "`srun --cpus-per-task=%u --cpu-bind=cores`", wanted);
    if (gt_text_equal(machine->scheduler, "Slurm"))
        return gt_arena_format(advisor->arena, "Ask for more cores, in the job and its step: %s.",
                               srun);
    if (machine->scheduler != NULL)
        return gt_arena_format(advisor->arena, "Ask %s for %u cores for each process.",
                               machine->scheduler, wanted);
    if (machine->inherited_count == machine->allowed_count &&
        machine->allowed_count < machine->total_count)
        return gt_arena_format(advisor->arena,
                               "Give its cgroup %u cores: `docker run --cpuset-cpus`, or "
                               "AllowedCPUs in a systemd unit.",
                               wanted);
    return gt_arena_format(advisor->arena,
                           "Start it on more cores, as with `taskset -c %s`. Under Slurm, use %s.",
                           machine->allowed_cpus, srun);
}

static void judge_machine(gt_advisor *advisor)
{
    const gt_machine *machine = advisor->evidence->machine;
    advisor->subject = NULL;
    if (machine->inherited_count > 1 || machine->total_count <= 1) {
        gt_find_fine(advisor, "The process may use %u of the machine's %u core%s.",
                     machine->inherited_count, machine->total_count,
                     machine->total_count == 1 ? "" : "s");
        return;
    }
    gt_finding *finding = gt_find(advisor, GT_SEVERITY_MEDIUM, "This process is held to one core.");
    finding->evidence =
        gt_arena_format(advisor->arena, "It inherited core %s alone, of the machine's %u.",
                        machine->inherited_cpus, machine->total_count);
    finding->cause = "A driver has threads of its own, which must then take turns with yours.";
    finding->action = more_cores(advisor, 2);
    finding->not_tried = GT_NEEDS_A_WORKLOAD;
}

static const char *why_not_wider(const gt_advisor *advisor, const gt_observed *seen)
{
    const gt_machine *machine = advisor->evidence->machine;
    const uint32_t cores = gt_cpus_count(seen->cpus);
    if (pins_itself(advisor, seen))
        return "The program chooses its own cores.";
    if (machine->scheduler != NULL)
        return gt_arena_format(advisor->arena,
                               "This is a %s job, and the other cores may be another's.",
                               machine->scheduler);
    if (cores >= machine->total_count)
        return "There are no more cores, and only the program can start fewer threads.";
    return cores >= machine->allowed_count ? "The cgroup has no more cores." : NULL;
}

static const char *describe_crowd(const gt_advisor *advisor, const gt_observed *seen)
{
    const gt_evidence *evidence = advisor->evidence;
    const gt_machine *machine = evidence->machine;
    const gt_setting *setting = &evidence->verdict.baseline.setting;
    const int64_t copies = gt_setting_count(setting, GT_KNOB_COPIES);
    gt_text text = {.arena = advisor->arena};
    gt_text_format(&text, "The process inherited %s, of the machine's %u",
                   gt_cores_phrase(advisor->arena, machine->inherited_cpus), machine->total_count);
    if (pins_itself(advisor, seen))
        gt_text_format(&text, ", and keeps itself to %s",
                       gt_cores_phrase(advisor->arena, seen->cpus));
    else if (is_placed(advisor))
        gt_text_format(&text, ", and the baseline runs %lld %s on %u of them", (long long)copies,
                       copies > 1 ? "copies" : "process", gt_cpus_count(seen->cpus));
    gt_text_format(&text, ". %u threads were at work, and on average %.1f of them waited to run%s.",
                   seen->threads, seen->waiting.value,
                   seen->waiting_sampled ? ", going by samples of their states" : "");
    return gt_text_string(&text);
}

static const char *choose_action(const gt_advisor *advisor, const gt_observed *seen)
{
    const gt_evidence *evidence = advisor->evidence;
    gt_text text = {.arena = advisor->arena};
    const bool has_all = gt_cpus_count(seen->cpus) >= evidence->machine->total_count;
    if (pins_itself(advisor, seen))
        return gt_arena_format(advisor->arena,
                               "Let it use %u cores where it sets its affinity, or start fewer "
                               "threads. Look for sched_setaffinity, OMP_PLACES and OMP_PROC_BIND.",
                               seen->threads < evidence->machine->inherited_count
                                   ? seen->threads
                                   : evidence->machine->inherited_count);
    if (!has_all)
        gt_text_format(&text, "%s ", more_cores(advisor, seen->threads));
    if (evidence->engine == GT_ENGINE_COMMAND)
        gt_text_format(&text,
                       "%s no more threads than each process has cores, as with `env: "
                       "{OMP_NUM_THREADS: \"{cores}\"}`.",
                       has_all ? "Start" : "Or start");
    else
        gt_text_add(&text, "Leave a core for the driver beside each thread that feeds it.");
    return gt_text_string(&text);
}

static bool polls(const gt_advisor *advisor)
{
    const gt_evidence *evidence = advisor->evidence;
    if (advisor->facts != NULL)
        return gt_is_habit(advisor->facts, GT_PATTERN_POLL);
    return evidence->engine != GT_ENGINE_COMMAND &&
           gt_setting_wait(&evidence->verdict.baseline.setting) == GT_WAIT_POLL;
}

static gt_finding *report(gt_advisor *advisor, const gt_observed *seen, gt_severity severity)
{
    const uint32_t cores = gt_cpus_count(seen->cpus);
    gt_finding *finding = gt_find(advisor, severity, "%u threads take turns on %u %s.",
                                  seen->threads, cores, cores == 1 ? "core" : "cores");
    finding->evidence = describe_crowd(advisor, seen);
    finding->cause = polls(advisor)
                         ? "A thread that polls keeps its core from the threads that it waits for."
                         : "Each thread stands still while another has its core.";
    finding->action = choose_action(advisor, seen);
    return finding;
}

/* Threads that take turns may lose nothing by it, and then only a fair trial clears them. */
static void try_wider(gt_advisor *advisor, const gt_observed *seen)
{
    const gt_setting *baseline = &advisor->evidence->verdict.baseline.setting;
    const gt_setting wider = gt_with_word(baseline, GT_KNOB_AFFINITY, "all");
    const gt_change *tried = gt_ask_change(advisor, baseline, &wider, GT_WORTH_URGENT);
    if (tried == NULL)
        return;
    if (isnan(tried->gain.ratio) || gt_change_gains(tried)) {
        const gt_severity severity =
            isnan(tried->gain.ratio) ? GT_SEVERITY_MEDIUM : gt_severity_of_gain(tried->gain.ratio);
        gt_finding_prove(report(advisor, seen, severity), tried);
    } else if (polls(advisor) || seen->other_cores.value >= contested * gt_cpus_count(seen->cpus)) {
        gt_finding *finding = report(advisor, seen, GT_SEVERITY_LOW);
        finding->evidence = gt_arena_format(
            advisor->arena, "%s A trial on all cores showed no clear gain.", finding->evidence);
    } else {
        gt_find_no_change(advisor, tried,
                          gt_arena_format(advisor->arena, "Threads take turns on %s, but all cores",
                                          gt_cores_phrase(advisor->arena, seen->cpus)));
    }
}

static void judge_baseline(gt_advisor *advisor, const gt_trial *trial)
{
    const gt_observed *seen = &trial->result.observed;
    if (!seen->waiting.known) {
        gt_find_unmeasured(advisor, "Whether the baseline's threads wait for a core: %s.",
                           trial->result.status == GT_STATUS_OK
                               ? "it ended too soon, or /proc doesn't show them"
                               : "its trial didn't run to its end");
        return;
    }
    const char *obstacle = why_not_wider(advisor, seen);
    if (!is_crowded(seen))
        gt_find_fine(advisor, "The baseline's threads have enough cores.");
    else if (obstacle != NULL)
        report(advisor, seen, GT_SEVERITY_MEDIUM)->not_tried = obstacle;
    else
        try_wider(advisor, seen);
}

/* The threads that wait are the part of the work that more cores would take over. */
static void judge_program(gt_advisor *advisor)
{
    const gt_facts *facts = advisor->facts;
    const gt_observed *seen = &facts->observed;
    const uint32_t cores = seen->waiting.known ? gt_cpus_count(seen->cpus) : 0;
    if (cores == 0 || cores >= advisor->evidence->machine->total_count || !is_crowded(seen))
        return;
    const double waiting_share = seen->waiting.value / (seen->waiting.value + cores);
    gt_find_cost(advisor, report(advisor, seen, GT_SEVERITY_LOW), &facts->run, GT_PATTERN_POLL,
                 waiting_share * facts->run.ns);
}

static void judge_workload(gt_advisor *advisor)
{
    const gt_evidence *evidence = advisor->evidence;
    const gt_machine *machine = evidence->machine;
    const bool has_all = machine->inherited_count >= machine->total_count && !is_placed(advisor);
    /* A command's trials are all watched, so it costs nothing to see whether it pins itself. */
    if (!gt_has_workload(evidence) ||
        gt_status_is_failure(evidence->verdict.baseline.result.status) ||
        (has_all && evidence->engine != GT_ENGINE_COMMAND)) {
        judge_machine(advisor);
        return;
    }
    const gt_trial *trial =
        gt_ask_watched(advisor, &evidence->verdict.baseline.setting, GT_WORTH_URGENT);
    if (trial != NULL && has_all && !pins_itself(advisor, &trial->result.observed))
        judge_machine(advisor);
    else if (trial != NULL)
        judge_baseline(advisor, trial);
}

void gt_rule_cpu_starved(gt_advisor *advisor)
{
    (advisor->facts != NULL ? judge_program : judge_workload)(advisor);
}
