/* A fresh process compiles for long before its first result. */
#include <math.h>
#include <stdlib.h>

#include "advisors/program.h"
#include "advisors/watched.h"
#include "advisors/words.h"
#include "base/clock.h"
#include "base/text.h"

/* Compiling that is paid once matters from here on, and from a tenth of it if paid every time. */
static const int64_t slow_ns = GT_SECOND;
/* A start this much faster than one with an empty cache was helped by its own. */
static const double helped = 1.5;
enum {
    MOST_NAMED_KERNELS = 3
};

static const char *time_of(const gt_advisor *advisor, int64_t time_ns)
{
    return gt_say_time(advisor, (double)time_ns);
}

static gt_severity severity_of(int64_t lost_ns, bool at_every_start)
{
    const int64_t weight_ns = at_every_start ? 5 * lost_ns : lost_ns;
    return weight_ns >= 5 * slow_ns   ? GT_SEVERITY_HIGH
           : weight_ns >= 2 * slow_ns ? GT_SEVERITY_MEDIUM
                                      : GT_SEVERITY_LOW;
}

static const gt_measured *subject(const gt_evidence *evidence)
{
    return evidence->verdict.baseline.result.status == GT_STATUS_OK ? &evidence->verdict.baseline
                                                                    : &evidence->verdict.winner;
}

static const gt_trial *ask_start(gt_advisor *advisor, gt_start start)
{
    const gt_request request = {
        .kind = GT_TRIAL_START, .setting = subject(advisor->evidence)->setting, .start = start};
    return gt_ask_trial(advisor, gt_arena_format(advisor->arena, "%d", start), &request, 1.1);
}

static bool worked(const gt_trial *trial)
{
    return trial != NULL && trial->result.status == GT_STATUS_OK;
}

static int64_t start_ns(const gt_trial *trial)
{
    return trial->result.startup.context_ns + gt_startup_compile_ns(&trial->result.startup);
}

static int by_cost(const void *left, const void *right)
{
    const int64_t a = ((const gt_first_launch *)left)->extra_ns;
    const int64_t b = ((const gt_first_launch *)right)->extra_ns;
    return (a < b) - (a > b);
}

static void name_costs(const gt_advisor *advisor, const gt_startup *startup, gt_text *text)
{
    const int64_t compile_ns = gt_startup_compile_ns(startup);
    gt_text_format(text, "%s for the context, %s to build and %s in first launches",
                   time_of(advisor, startup->context_ns), time_of(advisor, startup->build_ns),
                   time_of(advisor, compile_ns - startup->build_ns));
    gt_first_launch *kernels = GT_NEW(advisor->arena, gt_first_launch, startup->kernel_count);
    size_t count = 0;
    for (size_t i = 0; i < startup->kernel_count; i++) {
        if (startup->kernels[i].extra_ns >= compile_ns / 20)
            kernels[count++] = startup->kernels[i];
    }
    qsort(kernels, count, sizeof *kernels, by_cost);
    count = count < MOST_NAMED_KERNELS ? count : MOST_NAMED_KERNELS;
    for (size_t i = 0; i < count; i++)
        gt_text_format(text, "%s%s %s%s", i == 0 ? " (" : ", ", kernels[i].kernel,
                       time_of(advisor, kernels[i].extra_ns), i + 1 == count ? ")" : "");
}

/* By gt_start. The filled cache is tried only where the user's own is at fault. */
typedef struct starts {
    const gt_trial *from[GT_START_COUNT];
} starts;

static const char *describe_starts(const gt_advisor *advisor, const starts *tried)
{
    static const char *const leads[GT_START_COUNT] = {
        [GT_START_FILLED_CACHE] = "With a cache that is on and filled",
        [GT_START_OWN_CACHE] = "With your own cache",
        [GT_START_BINARIES] = "From saved binaries",
    };
    const gt_measured *measured = subject(advisor->evidence);
    const gt_startup *cold = &tried->from[GT_START_EMPTY_CACHE]->result.startup;
    gt_text text = {.arena = advisor->arena};
    gt_text_format(&text, "With an empty cache a start takes %s: ",
                   time_of(advisor, start_ns(tried->from[GT_START_EMPTY_CACHE])));
    name_costs(advisor, cold, &text);
    gt_text_add(&text, ".");
    for (gt_start start = GT_START_FILLED_CACHE; start < GT_START_COUNT; start++) {
        if (tried->from[start] != NULL && worked(tried->from[start]))
            gt_text_format(&text, " %s: %s.", leads[start],
                           time_of(advisor, start_ns(tried->from[start])));
    }
    const double requests = gt_metrics_get(&measured->result.metrics, GT_THROUGHPUT) /
                            (double)gt_setting_count(&measured->setting, GT_KNOB_BATCH) *
                            (double)gt_startup_compile_ns(cold) / GT_SECOND;
    if (requests >= 2)
        gt_text_format(&text, " Only after %s requests has it worked for as long as it compiled.",
                       gt_format_number(advisor->arena, gt_round_digits(ceil(requests), 2)));
    return gt_text_string(&text);
}

static const char *choose_action(const gt_advisor *advisor, const gt_device_info *device,
                                 bool binaries_help)
{
    static const char ahead[] = "Compile while installing, or in the background.";
    if (binaries_help)
        return gt_say_for_engine(
            advisor,
            "Save the built binaries, and start from them. Get them after the first launches, with "
            "clGetProgramInfo and CL_PROGRAM_BINARIES, and load them with "
            "clCreateProgramWithBinary. Build anew, in the background, when CL_DRIVER_VERSION "
            "changes.",
            "Start from cubins. Ship one for each architecture (`nvcc -cubin`), or save what "
            "nvrtcGetCUBIN gives, and load it with cuModuleLoadData.");
    if (device == NULL || device->cache_variable == NULL)
        return ahead;
    return gt_arena_format(advisor->arena,
                           "%s Keep the driver's cache between starts: %s says where it is.", ahead,
                           device->cache_variable);
}

static bool helps(const gt_trial *start, const gt_trial *slow)
{
    return start != NULL && worked(start) &&
           helped * (double)start_ns(start) < (double)start_ns(slow);
}

/* The gain is that of the action's first step. */
static void state_gain(gt_finding *finding, const starts *tried, const gt_trial *slow)
{
    static const gt_start fixes[] = {GT_START_FILLED_CACHE, GT_START_BINARIES, GT_START_OWN_CACHE};
    for (size_t i = 0; i < GT_COUNT(fixes); i++) {
        const gt_trial *fixed = tried->from[fixes[i]];
        if (fixed != NULL && helps(fixed, slow)) {
            finding->gain = (double)start_ns(slow) / (double)start_ns(fixed);
            finding->gain_in = "start-up time";
            return;
        }
    }
    const gt_status status = tried->from[GT_START_BINARIES]->result.status;
    if (status != GT_STATUS_OK)
        finding->not_tried =
            status == GT_STATUS_NOT_MEASURED ? GT_NO_TIME_LEFT : "Saved binaries didn't work here.";
}

static void report_pipeline(gt_advisor *advisor, const gt_device_info *device, const starts *tried)
{
    const gt_trial *cold = tried->from[GT_START_EMPTY_CACHE];
    const gt_trial *own = tried->from[GT_START_OWN_CACHE];
    const gt_trial *filled = tried->from[GT_START_FILLED_CACHE];
    const int64_t own_ns = worked(own) ? gt_startup_compile_ns(&own->result.startup) : 0;
    const bool always =
        device->cache_fault != NULL || own_ns >= slow_ns ||
        helped * (double)own_ns > (double)gt_startup_compile_ns(&cold->result.startup);
    const gt_trial *slow = always && worked(own) ? own : cold;
    const int64_t paid_ns = gt_startup_compile_ns(&slow->result.startup);
    gt_finding *finding =
        gt_find(advisor, severity_of(paid_ns, always), "%s compiles for %s.",
                always ? "Every start" : "The first start after an install or a driver update",
                time_of(advisor, paid_ns));
    finding->evidence = describe_starts(advisor, tried);
    finding->cause = always ? "The kernels are built from source, and no cache spares that work."
                            : "The kernels are built from source until a cache holds them.";
    finding->action = choose_action(advisor, device, helps(tried->from[GT_START_BINARIES], slow));
    state_gain(finding, tried, slow);
    /* A cache that is off is not to blame if one that is on does no better. */
    if (device->cache_fault != NULL &&
        (helps(filled, slow) || (!worked(filled) && isnan(finding->gain)))) {
        finding->cause = device->cache_fault;
        finding->action =
            gt_arena_format(advisor->arena, "%s %s", device->cache_remedy, finding->action);
    }
}

static void judge_pipeline(gt_advisor *advisor, const gt_device_info *device, const gt_trial *cold)
{
    const bool faulty = device->cache_fault != NULL;
    if (gt_startup_compile_ns(&cold->result.startup) < (faulty ? slow_ns / 10 : slow_ns)) {
        gt_find_fine(advisor, "A start with an empty cache takes only %s.",
                     time_of(advisor, start_ns(cold)));
        return;
    }
    starts tried = {.from[GT_START_EMPTY_CACHE] = cold};
    if (faulty)
        tried.from[GT_START_FILLED_CACHE] = ask_start(advisor, GT_START_FILLED_CACHE);
    tried.from[GT_START_OWN_CACHE] = ask_start(advisor, GT_START_OWN_CACHE);
    tried.from[GT_START_BINARIES] = ask_start(advisor, GT_START_BINARIES);
    if (tried.from[GT_START_BINARIES] != NULL)
        report_pipeline(advisor, device, &tried);
}

/* Any device's, since a command may use any. NULL if all are sound. */
static const gt_device_info *device_with_faulty_cache(const gt_machine *machine)
{
    for (size_t i = 0; i < machine->device_count; i++) {
        if (machine->devices[i].cache_fault != NULL)
            return &machine->devices[i];
    }
    return NULL;
}

static int64_t usual_run_ns(const gt_advisor *advisor, const gt_setting *setting)
{
    const gt_trials *log = &advisor->evidence->trials;
    int64_t least_ns = GT_FOREVER;
    for (size_t i = 0; i < log->count; i++) {
        const gt_trial *trial = log->items[i];
        if (trial->request.kind == GT_TRIAL_THROUGHPUT && worked(trial) &&
            gt_setting_equal(&trial->request.setting, setting))
            least_ns = gt_min_ns(least_ns, trial->cost_ns);
    }
    return least_ns;
}

/* One run may be slow by chance, so a second with the caches that it filled must be faster too. */
static void judge_command(gt_advisor *advisor, const gt_trial *cold)
{
    const gt_device_info *faulty = device_with_faulty_cache(advisor->evidence->machine);
    const int64_t least_ns = gt_max_ns(slow_ns, cold->cost_ns / 10);
    int64_t warm_ns = usual_run_ns(advisor, &cold->request.setting);
    if (cold->cost_ns - warm_ns >= least_ns || faulty != NULL) {
        const gt_trial *filled = ask_start(advisor, GT_START_FILLED_CACHE);
        if (filled == NULL)
            return;
        warm_ns = worked(filled) ? filled->cost_ns : warm_ns;
    }
    const int64_t extra_ns = cold->cost_ns - warm_ns;
    if (extra_ns < least_ns) {
        gt_find_unmeasured(advisor, "Emptying the drivers' caches changes little, but the program "
                                    "may keep a cache of its own.");
        return;
    }
    const bool always =
        faulty != NULL && usual_run_ns(advisor, &cold->request.setting) - warm_ns >= least_ns;
    gt_finding *finding =
        gt_find(advisor, severity_of(extra_ns, always), "%s takes %s longer than a warm one.",
                always ? "Every run" : "A run after an install or a driver update",
                time_of(advisor, extra_ns));
    finding->evidence = gt_arena_format(
        advisor->arena, "It took %s with empty kernel caches, and %s with warm ones.",
        time_of(advisor, cold->cost_ns), time_of(advisor, warm_ns));
    finding->cause = always ? faulty->cache_fault : NULL;
    finding->action = always
                          ? faulty->cache_remedy
                          : "Run it once while installing, and keep the kernel caches. "
                            "In a container, put them on a volume: CUDA_CACHE_PATH, NEO_CACHE_DIR, "
                            "POCL_CACHE_DIR, TRITON_CACHE_DIR and the like.";
    finding->gain = (double)cold->cost_ns / (double)warm_ns;
    finding->gain_in = "time for a whole run";
}

static void judge_machine(gt_advisor *advisor)
{
    const gt_device_info *device = device_with_faulty_cache(advisor->evidence->machine);
    if (device == NULL)
        return;
    gt_finding *finding = gt_find(advisor, GT_SEVERITY_MEDIUM,
                                  "Kernels for %s are compiled at every start.", device->label);
    finding->evidence = device->cache_fault;
    finding->action = device->cache_remedy;
    finding->not_tried = GT_NEEDS_A_WORKLOAD;
}

/* A cold start may take all the time that is left, so it waits for the one round after which an
 * urgent watch can claim time for its comparison. */
static bool must_give_way(const gt_advisor *advisor)
{
    for (size_t i = 0; i < advisor->question_count && advisor->no_trials == NULL; i++) {
        const gt_question *other = advisor->questions[i];
        if (!other->answered && other->request.watched && other->worth >= GT_WORTH_URGENT)
            return true;
    }
    return false;
}

/* Some OpenCL drivers compile a kernel when it first runs, which shows in the wait for it. */
static double hidden_compile_ns(const gt_facts *facts)
{
    const gt_amount *first = &facts->run.tallies[GT_PATTERN_FIRST_WAIT];
    const gt_amount *usual = &facts->loop.tallies[GT_PATTERN_WAIT];
    if (facts->engine != GT_ENGINE_OPENCL || facts->iterations == 0 || usual->count < 1)
        return 0;
    return fmax(first->ns - first->count * usual->ns / usual->count, 0);
}

static const char *spare_compiling(const gt_advisor *advisor)
{
    static const gt_wordings caches = {
        .frameworks = {
            [GT_FRAMEWORK_OPENCV] =
                "Keep OpenCV's cache between runs: OPENCV_OPENCL_CACHE_DIR says where it is.",
            [GT_FRAMEWORK_PYOPENCL] =
                "Keep PyOpenCL's and the driver's caches between runs. They are under ~/.cache.",
            [GT_FRAMEWORK_CUPY] =
                "Keep CuPy's cache between runs: CUPY_CACHE_DIR says where it is.",
            [GT_FRAMEWORK_JAX] = "Keep compiled code between runs, with JAX_COMPILATION_CACHE_DIR.",
            [GT_FRAMEWORK_PYTORCH] =
                ("Keep the process alive between jobs. Use a build of PyTorch that has this GPU's "
                 "architecture, and keep CUDA_CACHE_PATH and TORCHINDUCTOR_CACHE_DIR between "
                 "runs."),
        }};
    const char *own = gt_say_in_language(advisor, &caches);
    const gt_amount *tallies = advisor->facts->run.tallies;
    if (2 * tallies[GT_PATTERN_BINARY_BUILD].ns > tallies[GT_PATTERN_BUILD].ns)
        return "Keep the process alive between jobs. Most of that time goes on loading binaries "
               "that are built already.";
    return own != NULL ? own : choose_action(advisor, NULL, true);
}

/* No cache spares a loop the programs that are new each time. */
static bool judge_loop(gt_advisor *advisor)
{
    const gt_facts *facts = advisor->facts;
    const gt_amount *built = &facts->loop.tallies[GT_PATTERN_BUILD];
    const bool goes_on = gt_is_habit(facts, GT_PATTERN_BUILD) ||
                         (built->count >= 2 && 2 * built->ns > facts->loop.ns);
    if (facts->iterations == 0 || !goes_on || !gt_is_worth_mending(&facts->loop, built->ns))
        return false;
    gt_finding *finding = gt_find(advisor, GT_SEVERITY_LOW, "The loop builds new programs.");
    finding->evidence = gt_arena_format(
        advisor->arena, "It builds another source, or with other options, %s. That takes %s.",
        gt_say_how_often(advisor, built->count), gt_say_part(advisor, built->ns));
    finding->action = "Pass what changes as a kernel's argument, and build once, before the loop. "
                      "If shapes vary, pad them to a few.";
    gt_find_cost(advisor, finding, &facts->loop, GT_PATTERN_BUILD, built->ns);
    return true;
}

static void judge_program(gt_advisor *advisor)
{
    const gt_stretch *run = &advisor->facts->run;
    const gt_amount *built = &run->tallies[GT_PATTERN_BUILD];
    const gt_amount *unused = &run->tallies[GT_PATTERN_UNUSED_BUILD];
    const double hidden_ns = hidden_compile_ns(advisor->facts);
    const bool is_slow = built->ns + hidden_ns >= (double)slow_ns;
    const bool wastes = unused->count >= 1 && unused->ns >= (double)slow_ns / 10 &&
                        advisor->facts->dropped_calls == 0 &&
                        run->tallies[GT_PATTERN_LAUNCH].count > 0;
    if (judge_loop(advisor) || (!is_slow && !wastes))
        return;
    gt_finding *finding = gt_find(advisor, GT_SEVERITY_LOW, "It compiles and loads kernels for %s.",
                                  gt_say_time(advisor, built->ns + hidden_ns));
    gt_text text = {.arena = advisor->arena};
    gt_text_format(&text, "With the queries and first launches that follow, its %.0f %s %s.",
                   built->count, built->count == 1 ? "build takes" : "builds take",
                   gt_say_time(advisor, built->ns));
    if (hidden_ns >= built->ns / 10)
        gt_text_format(&text, " The waits for first launches take %s longer than later ones.",
                       gt_say_time(advisor, hidden_ns));
    if (wastes)
        gt_text_format(&text, " Of the builds, %.0f took %s and none of their kernels ran.",
                       unused->count, gt_say_time(advisor, unused->ns));
    finding->evidence = gt_text_string(&text);
    finding->cause =
        "A run with no cache to draw on pays this. Watch it again to see what a warm one pays.";
    finding->action = gt_arena_format(
        advisor->arena, "%s%s",
        wastes ? "Build a program only when one of its kernels is first needed. " : "",
        spare_compiling(advisor));
    const gt_pattern culprit = !is_slow                ? GT_PATTERN_UNUSED_BUILD
                               : hidden_ns > built->ns ? GT_PATTERN_FIRST_WAIT
                                                       : GT_PATTERN_BUILD;
    gt_find_cost(advisor, finding, run, culprit, is_slow ? built->ns + hidden_ns : unused->ns);
}

static void judge_workload(gt_advisor *advisor)
{
    const gt_evidence *evidence = advisor->evidence;
    if (!gt_has_workload(evidence)) {
        judge_machine(advisor);
        return;
    }
    const gt_trial *cold = must_give_way(advisor) ? NULL : ask_start(advisor, GT_START_EMPTY_CACHE);
    if (cold == NULL)
        return;
    const gt_device_info *device = gt_device_of(advisor, &cold->request.setting);
    if (worked(cold) && device != NULL)
        judge_pipeline(advisor, device, cold);
    else if (worked(cold))
        judge_command(advisor, cold);
    else if (cold->result.status != GT_STATUS_NOT_MEASURED)
        gt_find_unmeasured(advisor, "A start with an empty cache: it %s.",
                           gt_status_phrase(cold->result.status, false));
    else if (cold->cost_ns >= slow_ns)
        gt_find_unmeasured(advisor,
                           "A start with an empty cache: it hadn't ended after %s. Give a larger "
                           "--budget.",
                           time_of(advisor, cold->cost_ns));
    else if (!advisor->evidence->watched) /* or else its calls have told */
        gt_find_unmeasured(advisor, "A start with an empty cache: the budget had no time for it.");
}

void gt_rule_cold_start(gt_advisor *advisor)
{
    if (advisor->evidence->has_server)
        gt_find_unmeasured(advisor, "A server's start is no part of a trial.");
    else
        (advisor->facts != NULL ? judge_program : judge_workload)(advisor);
}
