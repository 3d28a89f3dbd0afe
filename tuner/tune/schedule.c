/* How a run's time is shared out. The budget is a deadline. The run also has an earlier
 * aim, after which it takes only the rounds that an answer needs. */
#include <math.h>

#include "decide/constants.h"
#include "trials/energy.h"
#include "tune/tuner.h"

static const int64_t usual_budget_ns = 30 * GT_SECOND;
/* A window for energy is twenty times a race's usual one. */
static const int64_t energy_budget_ns = 240 * GT_SECOND;
/* Under `rate: max` a trial tries several rates, and the winner's has to be confirmed. */
static const int64_t seeking_budget_ns = 50 * GT_SECOND;
static const int64_t least_after_seeking_ns = 12 * GT_SECOND;
static const double seeking_share = 0.34;
static const double drawing_share = 0.1;
static const int64_t command_ceiling_ns = 1800 * GT_SECOND;
static const int64_t usual_aim_ns = 13600 * GT_MS;
static const int64_t least_after_search_ns = 6 * GT_SECOND;
/* A command's runs after the search: a few rounds of each step. Quick ones get enough to show a
 * rare stall. */
static const int64_t runs_after_search = 20;
static const size_t quick_runs = 100;
static const int64_t quick_runs_ns = 60 * GT_SECOND;

static const struct {
    gt_phase phase;
    double aim;      /* the share of the time after the search by which it ends */
    double deadline; /* the share of the budget */
    size_t least_rounds;
} steps[] = {
    [GT_RUN_SELECT] = {GT_PHASE_CONFIRM, 0.11, 0.75, 1},
    [GT_RUN_PUT_BACK] = {GT_PHASE_EXPLAIN, 0.19, 0.80, 1},
    [GT_RUN_EXPLAIN] = {GT_PHASE_EXPLAIN, 0.35, 0.85, 1},
    [GT_RUN_HEADLINE] = {GT_PHASE_CONFIRM, 0.83, GT_SHARE_ALL, GT_CONFIRMING_ROUNDS},
    [GT_RUN_EXPLAIN_REST] = {GT_PHASE_EXPLAIN, 0.83, 0.92, 1},
    [GT_RUN_ADVISE] = {GT_PHASE_ADVISE, 1, GT_SHARE_ALL, GT_CONFIRMING_ROUNDS},
};

static int64_t given_budget_ns(const gt_workload *workload, const gt_tune_options *options)
{
    if (options->budget_ns > 0 || workload->budget_ns > 0)
        return options->budget_ns > 0 ? options->budget_ns : workload->budget_ns;
    const bool usual = workload->engine != GT_ENGINE_COMMAND && !options->exhaustive;
    return usual && gt_energy_is_wanted(workload) ? energy_budget_ns : 0;
}

int64_t gt_tune_budget_ns(const gt_workload *workload, const gt_tune_options *options)
{
    if (given_budget_ns(workload, options) > 0)
        return given_budget_ns(workload, options);
    if (options->exhaustive)
        return GT_FOREVER;
    if (gt_load_seeks_rate(&workload->load))
        return seeking_budget_ns;
    return workload->engine == GT_ENGINE_COMMAND ? command_ceiling_ns : usual_budget_ns;
}

void gt_tuner_set_rates_aside(gt_tuner *tuner)
{
    const gt_load *load = &tuner->session->workload->load;
    if (!gt_load_is_given(load) || tuner->options->part == GT_PART_SEARCH)
        return;
    const bool endless = tuner->budget_ns == GT_FOREVER;
    tuner->rates_ns = (int64_t)((gt_load_seeks_rate(load) ? seeking_share : drawing_share) *
                                (double)(endless ? seeking_budget_ns : tuner->budget_ns));
    tuner->budget_ns -= endless ? 0 : tuner->rates_ns;
}

/* A thorough search gets all but what the later phases have of a usual budget. */
static int64_t shared_ns(const gt_tuner *tuner)
{
    const bool thorough = tuner->options->thorough && !tuner->command;
    return thorough ? gt_min_ns(tuner->budget_ns, usual_budget_ns) : tuner->budget_ns;
}

int64_t gt_tuner_moment(const gt_tuner *tuner, double share)
{
    if (tuner->options->part == GT_PART_SEARCH)
        share = fmin(share / (GT_SHARE_POLISH + 0.02), GT_SHARE_ALL);
    return tuner->session->start_ns + tuner->budget_ns -
           (int64_t)((1 - share) *
                     (double)gt_min_ns(shared_ns(tuner), tuner->budget_ns - tuner->setup_ns));
}

int64_t gt_tuner_left_ns(const gt_tuner *tuner, double share)
{
    return gt_tuner_moment(tuner, share) - gt_clock_ns();
}

int64_t gt_tuner_window_ns(const gt_tuner *tuner, int64_t usual_ns)
{
    const double pace = fmin(sqrt((double)shared_ns(tuner) / (double)usual_budget_ns), 4);
    return tuner->budget_ns == GT_FOREVER ? usual_ns : (int64_t)(pace * (double)usual_ns);
}

/* A command's trial takes seconds, so it gets about two for each value that there is to try. */
int64_t gt_tuner_most_command_trials(const gt_tuner *tuner)
{
    const gt_space *space = &tuner->sweep->space;
    int64_t values = 1;
    for (size_t i = 0; i < space->axis_count; i++)
        values += (int64_t)space->axes[i].values.count - 1;
    return (int64_t)fmin(2 * (double)values, gt_space_size(space));
}

/* A workload whose every request is slow must still be allowed a few of them. */
int64_t gt_tuner_allowance_ns(const gt_tuner *tuner, const gt_setting *setting)
{
    const gt_device_record *device = gt_session_device(tuner->session, setting);
    if (device == NULL)
        return 0;
    const int64_t share_ns =
        tuner->options->exhaustive ? tuner->session->timeout_ns / 2 : tuner->budget_ns / 60;
    return gt_max_ns(share_ns, (int64_t)(12 * device->least_latency_ns));
}

static gt_request request_of(const gt_tuner *tuner, gt_run_step step)
{
    const bool headline = step == GT_RUN_HEADLINE;
    const int64_t window_ns =
        gt_tuner_window_ns(tuner, headline ? GT_HEADLINE_WINDOW_NS : GT_RACE_WINDOW_NS);
    return (gt_request){.phase = steps[step].phase,
                        .window_ns = step == GT_RUN_ADVISE ? gt_max_ns(window_ns, GT_RACE_WINDOW_NS)
                                                           : window_ns,
                        .new_process = headline};
}

int64_t gt_tuner_headline_ns(const gt_tuner *tuner, const gt_series *winner, size_t rounds)
{
    const gt_request request = request_of(tuner, GT_RUN_HEADLINE);
    int64_t round_ns = gt_session_cost_ns(tuner->session, &request, winner);
    if (winner != tuner->baseline && tuner->baseline->failure == NULL)
        round_ns += gt_session_cost_ns(tuner->session, &request, tuner->baseline);
    return (int64_t)fmin((double)rounds * (double)round_ns, (double)GT_FOREVER);
}

/* The usual aim, half of a budget that was given, or the runs that a command needs: whichever is
 * latest. Each setting of a command's search runs twice. */
static int64_t run_aim_ns(const gt_tuner *tuner, int64_t search_end_ns)
{
    const bool given = given_budget_ns(tuner->session->workload, tuner->options) > 0;
    if (tuner->screened_only) /* a run has many iterations, and so shows their rare stalls */
        return given ? gt_max_ns(gt_tuner_moment(tuner, 0.5), search_end_ns) : search_end_ns;
    int64_t aim_ns =
        gt_max_ns(tuner->session->start_ns + usual_aim_ns, search_end_ns + least_after_search_ns);
    aim_ns = gt_max_ns(aim_ns, given ? gt_tuner_moment(tuner, 0.5) : 0);
    if (gt_load_seeks_rate(&tuner->session->workload->load))
        aim_ns = gt_max_ns(aim_ns, search_end_ns + least_after_seeking_ns);
    if (tuner->command) {
        const int64_t to_search =
            tuner->search_end_ns > 0
                ? 0
                : 2 * gt_tuner_most_command_trials(tuner) - (int64_t)tuner->session->trials.count;
        const size_t runs = (size_t)(runs_after_search + (to_search > 0 ? to_search : 0));
        aim_ns =
            gt_max_ns(aim_ns, search_end_ns + gt_tuner_headline_ns(tuner, tuner->baseline, runs));
        aim_ns = gt_max_ns(
            aim_ns,
            search_end_ns +
                gt_min_ns(gt_tuner_headline_ns(tuner, tuner->baseline, quick_runs), quick_runs_ns));
    }
    return gt_min_ns(aim_ns, gt_tuner_moment(tuner, 0.95));
}

int64_t gt_tuner_aim_ns(const gt_tuner *tuner, gt_run_step step)
{
    const int64_t from_ns = tuner->search_end_ns > 0 ? tuner->search_end_ns : gt_clock_ns();
    return from_ns + (int64_t)(steps[step].aim * (double)(run_aim_ns(tuner, from_ns) - from_ns));
}

int64_t gt_tuner_deadline_ns(const gt_tuner *tuner, gt_run_step step, const gt_series *winner)
{
    const int64_t own_ns = gt_tuner_moment(tuner, steps[step].deadline);
    if (step >= GT_RUN_HEADLINE || winner == NULL)
        return own_ns;
    return gt_min_ns(own_ns, gt_tuner_moment(tuner, GT_SHARE_ALL) -
                                 gt_tuner_headline_ns(tuner, winner, GT_CONFIRMING_ROUNDS + 1));
}

/* It leaves the advice some of the budget. A run that has no deadline, or is meant to take few
 * runs, still has to end soon. */
static int64_t insist_ns(const gt_tuner *tuner, const gt_series *first)
{
    const int64_t end_ns = gt_tuner_moment(tuner, steps[GT_RUN_EXPLAIN_REST].deadline);
    if (given_budget_ns(tuner->session->workload, tuner->options) > 0 ||
        (tuner->budget_ns < GT_FOREVER && !tuner->screened_only))
        return end_ns;
    /* A screened program has had no timed run yet, and its setup was one run. */
    const int64_t rounds_ns = tuner->screened_only
                                  ? tuner->setup_ns * 2 * GT_SHARPENING_ROUNDS
                                  : gt_tuner_headline_ns(tuner, first, GT_SHARPENING_ROUNDS);
    return gt_min_ns(end_ns, gt_clock_ns() + gt_max_ns(rounds_ns, usual_budget_ns));
}

void gt_tuner_enter(gt_tuner *tuner, gt_race *race, gt_series *series)
{
    for (size_t i = 0; i < race->count; i++) {
        if (race->entrants[i] == series)
            return;
    }
    race->terms.rivals = race->count;
    *GT_PUSH(tuner->arena, race->entrants, race->count) = series;
}

gt_race gt_tuner_race(gt_tuner *tuner, gt_run_step step, gt_series *first)
{
    gt_request request = request_of(tuner, step);
    if (step != GT_RUN_SELECT && step != GT_RUN_HEADLINE) /* nobody knows what a variant takes */
        request.allowance_ns = gt_max_ns(gt_tuner_allowance_ns(tuner, first->setting),
                                         3 * gt_session_cost_ns(tuner->session, &request, first));
    gt_race race = gt_session_race(tuner->session, &request);
    race.seed = tuner->options->seed;
    race.against_first = step != GT_RUN_SELECT;
    race.borrows_noise = step != GT_RUN_HEADLINE; /* new processes scatter more */
    race.terms.noise = race.borrows_noise ? gt_store_noise(race.store) : (gt_noise){0};
    race.least_rounds = steps[step].least_rounds;
    /* A fourth round more than halves the interval. */
    if (tuner->screened_only && first != tuner->baseline &&
        tuner->session->trials.count + 2 * (race.least_rounds + 1) <= GT_USUAL_WATCHED_RUNS)
        race.least_rounds++;
    if (step == GT_RUN_EXPLAIN || step > GT_RUN_HEADLINE)
        race.most_rounds = GT_SHARPENING_ROUNDS;
    race.aim_ns = gt_tuner_aim_ns(tuner, step);
    race.deadline_ns = gt_tuner_deadline_ns(tuner, step, first);
    tuner->session->cutoff_ns = race.deadline_ns;
    race.insist_ns = step == GT_RUN_HEADLINE ? insist_ns(tuner, first) : 0;
    gt_tuner_enter(tuner, &race, first);
    return race;
}
