/* The search phase: the baseline, likely starting points, the model's proposals, and then a look
 * around the best. */
#include <math.h>

#include "base/clock.h"
#include "base/text.h"
#include "tune/tuner.h"

/* The built-in knobs' effects are smooth, so a search over them and a few parameters that has
 * gained nothing for this long is over. Larger kernel spaces are rugged, and are left to the model.
 */
enum {
    STALL_TRIALS = 24,
    LATE_STALL_TRIALS = 8,
    MOST_SMOOTH_COMBINATIONS = 16
};
static const double stall_share = 0.04;
static const double late_share = 0.12; /* of the budget: from here on, a shorter stall will do */
static const int64_t usual_polish_ns = 1200 * GT_MS;
static const double worthwhile_gain = 1.03;

typedef struct headway {
    double loss;
    int64_t trials;
    int64_t moment_ns;
} headway;

/* Another binding needs another process, and on a GPU that costs as much as ten trials. So it is
 * left to the look around the best, and to the explanation. */
static bool rebinds_gpu(const gt_tuner *tuner, const gt_setting *setting)
{
    const gt_candidate *leader = tuner->leader;
    return !tuner->command && tuner->options->most_trials == 0 &&
           gt_tuner_rate_to_beat(tuner) > 0 && leader->in_space &&
           leader->device == gt_session_device(tuner->session, setting) &&
           !gt_sweep_device(tuner->sweep, setting)->shares_host_memory &&
           !gt_text_equal(gt_setting_word(setting, GT_KNOB_AFFINITY),
                          gt_setting_word(gt_candidate_setting(leader), GT_KNOB_AFFINITY));
}

static bool allows(void *context, const gt_point *point)
{
    gt_tuner *tuner = context;
    const gt_setting setting = gt_space_setting(&tuner->sweep->space, point);
    return !rebinds_gpu(tuner, &setting) && gt_tuner_is_worth_trying(tuner, &setting);
}

static bool has_seen_enough(const gt_tuner *tuner, headway *last)
{
    const double loss = gt_candidate_loss(tuner->leader);
    if (!(loss * worthwhile_gain > last->loss))
        *last = (headway){loss, tuner->search_trials, gt_clock_ns()};
    if (tuner->options->most_trials > 0 || tuner->options->thorough)
        return false;
    if (gt_search_settled(tuner->search))
        return true;
    if (tuner->command)
        return tuner->search_trials > gt_tuner_most_command_trials(tuner);
    const int64_t idle_trials = tuner->search_trials - last->trials;
    const int64_t late_stall = LATE_STALL_TRIALS / (gt_tuner_is_slow(tuner) ? 2 : 1);
    const bool stalled =
        gt_tuner_left_ns(tuner, late_share) <= 0
            ? idle_trials >= late_stall
            : idle_trials >= STALL_TRIALS && (double)(gt_clock_ns() - last->moment_ns) >=
                                                 stall_share * (double)tuner->budget_ns;
    return gt_tuner_is_at_ceiling(tuner) ||
           (stalled && gt_sweep_parameter_combinations(tuner->sweep) <= MOST_SMOOTH_COMBINATIONS &&
            tuner->leader != NULL && tuner->leader->log_miss <= 0);
}

static bool follow_model(gt_tuner *tuner, gt_error *error)
{
    gt_space space = tuner->sweep->space;
    space.allowed = allows;
    space.context = tuner;
    tuner->search = gt_search_new(&space, tuner->options->seed);
    for (size_t i = 0; i < tuner->candidate_count; i++) {
        const gt_candidate *candidate = tuner->candidates[i];
        if (candidate->in_space)
            gt_search_tell(tuner->search, &candidate->point, gt_candidate_loss(candidate));
    }
    headway last = {.loss = INFINITY};
    bool ok = true;
    gt_point point;
    while (ok && gt_tuner_may_search(tuner, GT_SHARE_SEARCH) && !has_seen_enough(tuner, &last) &&
           gt_search_ask(tuner->search, &point)) {
        const gt_setting setting = gt_space_setting(&space, &point);
        ok = gt_tuner_try_once(tuner, &setting, GT_PHASE_SEARCH, error);
        gt_tuner_review_devices(tuner, NULL);
    }
    gt_search_free(tuner->search);
    tuner->search = NULL;
    return ok;
}

/* At the link's ceiling, only a parameter could gain, and only a count could save memory. Where
 * trials are slow, a built-in knob only takes a step here: its other values are tried once, beside
 * the winner. */
static bool polish_axis(gt_tuner *tuner, const gt_setting *centre, const gt_axis *axis,
                        double share, gt_error *error)
{
    const gt_knob *knob = gt_knob_find(axis->name);
    const bool sparing =
        knob != NULL && tuner->options->most_trials == 0 && gt_tuner_is_slow(tuner);
    if ((sparing || gt_tuner_is_at_ceiling(tuner)) && knob != NULL && knob->most == 0)
        return true;
    const gt_values values = gt_tuner_neighbours(tuner, axis, centre);
    const size_t own = gt_values_find(&values, *gt_setting_get(centre, axis->name));
    for (size_t i = 0; i < values.count && gt_tuner_may_search(tuner, share); i++) {
        gt_setting setting;
        if ((!sparing || i + 1 == own || i == own + 1) &&
            gt_tuner_vary(tuner, centre, axis->name, values.items[i], &setting) &&
            gt_tuner_is_worth_trying(tuner, &setting) &&
            !gt_tuner_try_once(tuner, &setting, GT_PHASE_SEARCH, error))
            return false;
    }
    return true;
}

/* Changes one knob of the best at a time, and moves on from any that does better. Built-in knobs
 * that there is no time for here still get their turn when the winner is explained. */
static bool polish(gt_tuner *tuner, gt_error *error)
{
    const gt_space *space = &tuner->sweep->space;
    const gt_candidate *centre = tuner->leader;
    const bool hurried =
        !tuner->command && !tuner->options->thorough && tuner->options->most_trials == 0;
    const int64_t until_ns =
        gt_clock_ns() + gt_tuner_window_ns(tuner, gt_tuner_window_ns(tuner, usual_polish_ns));
    for (double before = INFINITY; gt_candidate_loss(centre) < 0.92 * before;) {
        before = gt_candidate_loss(centre);
        for (size_t i = 0; i < space->axis_count; i++) {
            const bool skipped =
                hurried && gt_clock_ns() > until_ns && gt_knob_find(space->axes[i].name) != NULL;
            if (!skipped && !polish_axis(tuner, gt_candidate_setting(centre), &space->axes[i],
                                         GT_SHARE_POLISH, error))
                return false;
            if (gt_candidate_loss(tuner->leader) * worthwhile_gain < gt_candidate_loss(centre))
                centre = tuner->leader;
        }
    }
    return true;
}

static bool try_everything(gt_tuner *tuner, gt_error *error)
{
    const gt_space *space = &tuner->sweep->space;
    gt_point point = {0};
    do {
        const gt_setting setting = gt_space_setting(space, &point);
        if (!gt_space_allows(space, &point) || gt_tuner_is_dropped(tuner, &setting) ||
            gt_tuner_find(tuner, &setting) != NULL)
            continue;
        tuner->outcome->search_cut = !gt_tuner_may_search(tuner, GT_SHARE_POLISH);
        if (!tuner->outcome->search_cut &&
            !gt_tuner_try_once(tuner, &setting, GT_PHASE_SEARCH, error))
            return false;
        gt_tuner_review_devices(tuner, NULL);
    } while (!tuner->outcome->search_cut && gt_space_next(space, &point));
    return true;
}

void gt_tuner_shorten_timeout(gt_tuner *tuner, int64_t usual_ns)
{
    gt_session *session = tuner->session;
    const bool ceiling =
        tuner->command && tuner->options->budget_ns == 0 && session->workload->budget_ns == 0;
    const int64_t share_ns = tuner->budget_ns / (ceiling ? 24 : 4);
    if (session->workload->timeout_ns == 0)
        session->timeout_ns =
            gt_min_ns(session->timeout_ns, gt_max_ns(gt_max_ns(share_ns, usual_ns), 5 * GT_SECOND));
}

/* A link that was timed at a bad moment mustn't end the search. */
static bool doubt_ceiling(gt_tuner *tuner, gt_error *error)
{
    return !gt_tuner_is_at_ceiling(tuner) ||
           gt_session_measure_link(tuner->session, gt_candidate_setting(tuner->leader),
                                   GT_PHASE_SEARCH, error);
}

/* Where requests are slow, time allows few trials, and a parameter may make all later ones quick.
 */
static bool try_parameters_early(gt_tuner *tuner, gt_error *error)
{
    const gt_space *space = &tuner->sweep->space;
    for (size_t i = 0; i < space->axis_count && gt_tuner_is_slow(tuner); i++) {
        if (gt_knob_find(space->axes[i].name) == NULL &&
            !polish_axis(tuner, gt_candidate_setting(tuner->leader), &space->axes[i],
                         GT_SHARE_SEARCH / 2, error))
            return false;
    }
    return true;
}

/* A warm-up or a failure by chance is not the last word on a setting. */
static bool look_again(gt_tuner *tuner, const gt_series *series, gt_phase phase, gt_error *error)
{
    const gt_series *best = tuner->leader != NULL ? tuner->leader->series : NULL;
    const int64_t latest_ns = tuner->options->part == GT_PART_SEARCH
                                  ? gt_tuner_moment(tuner, GT_SHARE_POLISH)
                                  : gt_tuner_deadline_ns(tuner, GT_RUN_SELECT, best);
    while (gt_series_wants_repeat(series) &&
           (phase == GT_PHASE_BASELINE || gt_clock_ns() < latest_ns)) {
        if (!gt_tuner_try(tuner, series->setting, phase, error))
            return false;
    }
    return true;
}

static bool search(gt_tuner *tuner, gt_error *error)
{
    const int64_t start_ns = gt_clock_ns();
    gt_tuner_open_beside_baseline(tuner);
    if (!gt_tuner_try_once(tuner, &tuner->sweep->baseline, GT_PHASE_BASELINE, error) ||
        !look_again(tuner, tuner->baseline, GT_PHASE_BASELINE, error))
        return false;
    tuner->setup_ns = gt_min_ns(gt_clock_ns() - start_ns, tuner->budget_ns);
    gt_tuner_shorten_timeout(tuner, tuner->leader != NULL ? 3 * tuner->setup_ns : 0);
    if (tuner->leader != NULL)
        tuner->session->cutoff_ns = gt_tuner_moment(tuner, GT_SHARE_POLISH + 0.08);
    gt_tuner_review_devices(tuner, gt_session_device(tuner->session, &tuner->sweep->baseline));
    const gt_setting *stored = tuner->options->stored;
    if (tuner->options->part == GT_PART_AFTER_SEARCH)
        return stored == NULL || gt_tuner_try_once(tuner, stored, GT_PHASE_SEARCH, error);
    if (tuner->options->exhaustive)
        return try_everything(tuner, error);
    return (tuner->command || (try_parameters_early(tuner, error) && gt_tuner_climb(tuner, error) &&
                               doubt_ceiling(tuner, error))) &&
           (stored == NULL || gt_tuner_try_once(tuner, stored, GT_PHASE_SEARCH, error)) &&
           (tuner->nominee == NULL || tuner->nominee->failure != NULL ||
            gt_tuner_try_once(tuner, tuner->nominee->setting, GT_PHASE_SEARCH, error)) &&
           follow_model(tuner, error) && polish(tuner, error);
}

/* No compiler may run beside the trials whose figures are reported. */
bool gt_tuner_search(gt_tuner *tuner, gt_error *error)
{
    tuner->session->cutoff_ns = gt_tuner_moment(tuner, GT_SHARE_ALL);
    bool ok = search(tuner, error);
    tuner->session->cutoff_ns = gt_tuner_moment(tuner, GT_SHARE_ALL);
    for (size_t i = 0; ok && i < tuner->candidate_count; i++) {
        if (!gt_tuner_is_dropped(tuner, gt_candidate_setting(tuner->candidates[i])))
            ok = look_again(tuner, tuner->candidates[i]->series, GT_PHASE_SEARCH, error);
    }
    gt_pool_stop_unready(tuner->session);
    return ok;
}
