/* The search phase: the baseline, likely starting points, the model's proposals, and then a look
 * around the best. */
#include <math.h>

#include "base/clock.h"
#include "tune/tuner.h"

static const int64_t usual_window_ns = 20 * GT_MS;
/* Allocating more than this for one short trial takes longer than the trial. */
static const double most_staging_bytes = 256 << 20;
/* No setting has been seen to make up for a device that is this many times slower. */
static const double hopeless = 8;

static bool may_go_on(const gt_tuner *tuner, double share)
{
    const int64_t most = tuner->options->most_trials;
    return (most == 0 || tuner->search_trials < most) && gt_tuner_left_ns(tuner, share) > 0;
}

/* A device leaves the search when nothing works on it, or when it is far behind. */
static void review_devices(gt_tuner *tuner, const gt_device_record *climbing)
{
    const gt_session *session = tuner->session;
    const gt_candidate *best = gt_tuner_best(tuner, NULL);
    for (size_t i = 0; i < session->machine.device_count; i++) {
        const gt_device_record *device = &session->devices[i];
        if (device->spent_ns == 0 || tuner->dropped[i])
            continue;
        const bool cost_much = device->spent_ns > tuner->budget_ns / 10;
        const double behind =
            gt_candidate_loss(gt_tuner_best(tuner, device)) / gt_candidate_loss(best);
        const bool useless =
            device->best_throughput == 0 && (device->failures >= 3 || (cost_much && best != NULL));
        tuner->dropped[i] =
            useless || (!tuner->options->exhaustive &&
                        ((behind > hopeless && device != climbing) || (behind > 2 && cost_much)));
    }
}

static bool is_dropped(const gt_tuner *tuner, const gt_setting *setting)
{
    const gt_device_record *device = gt_session_device(tuner->session, setting);
    return device != NULL && tuner->dropped[device - tuner->session->devices];
}

static bool is_worth_trying(gt_tuner *tuner, const gt_setting *setting)
{
    gt_sweep *sweep = tuner->sweep;
    if (is_dropped(tuner, setting) || !gt_tuner_affords(tuner, setting) ||
        !gt_sweep_includes(sweep, setting))
        return false;
    gt_footprint footprint;
    return tuner->command || sweep->given[GT_KNOB_BATCH] ||
           gt_setting_count(setting, GT_KNOB_BATCH) <= 8 ||
           !gt_sweep_footprint(sweep, setting, &footprint) ||
           footprint.host_bytes <= most_staging_bytes;
}

static bool allows(void *context, const gt_point *point)
{
    gt_tuner *tuner = context;
    const gt_setting setting = gt_space_setting(&tuner->sweep->space, point);
    return is_worth_trying(tuner, &setting);
}

static bool try_once(gt_tuner *tuner, const gt_setting *setting, gt_phase phase, gt_error *error)
{
    if (gt_tuner_find(tuner, setting) != NULL)
        return true;
    tuner->search_trials++;
    return gt_tuner_try(tuner, setting, phase, gt_tuner_window_ns(tuner, usual_window_ns), error) !=
           NULL;
}

/* Sets a knob to the value if the sweep has it; a count, to the largest that isn't above it. */
static void prefer(const gt_tuner *tuner, gt_setting *setting, gt_knob_id knob, gt_value value)
{
    const gt_axis *axis = &tuner->sweep->space.axes[knob];
    for (size_t i = 0; i < axis->values.count; i++) {
        const gt_value swept = axis->values.items[i];
        if (gt_value_equal(swept, value) || gt_value_number(swept) < gt_value_number(value))
            gt_setting_put(setting, axis->name, swept);
    }
}

static gt_setting nearest_to_baseline(const gt_tuner *tuner)
{
    const gt_space *space = &tuner->sweep->space;
    gt_setting setting = tuner->sweep->baseline;
    for (size_t i = 0; i < space->axis_count; i++) {
        const gt_values *values = &space->axes[i].values;
        if (gt_values_find(values, setting.choices[i].value) == values->count)
            setting.choices[i].value = values->items[0];
    }
    return setting;
}

static bool try_start(gt_tuner *tuner, gt_setting setting, gt_error *error)
{
    gt_setting held = {0};
    gt_setting_put(&held, "device", *gt_setting_get(&setting, "device"));
    if (!may_go_on(tuner, GT_SHARE_SEARCH) ||
        !gt_sweep_repair(tuner->sweep, &setting, &held, gt_sweep_includes) ||
        !is_worth_trying(tuner, &setting))
        return true;
    const bool ok = try_once(tuner, &setting, GT_PHASE_SEARCH, error);
    review_devices(tuner, gt_session_device(tuner->session, &setting));
    return ok;
}

/* The plain way first; then the way that usually wins, at ever larger batches while they pay. That
 * shows what the device can do, and so how large a trial on it can be afforded. */
static bool climb(gt_tuner *tuner, gt_value device, gt_error *error)
{
    gt_setting setting = nearest_to_baseline(tuner);
    gt_setting_put(&setting, "device", device);
    const gt_device_record *record = gt_session_device(tuner->session, &setting);
    const gt_values *batches = &tuner->sweep->space.axes[GT_KNOB_BATCH].values;
    if (record->spent_ns == 0)
        gt_setting_put(&setting, "batch", batches->items[0]);
    bool ok = try_start(tuner, setting, error);
    const bool shared = gt_sweep_device(tuner->sweep, &setting)->shares_host_memory;
    prefer(tuner, &setting, GT_KNOB_TRANSFER, gt_string(shared ? "zero_copy" : "pinned"));
    prefer(tuner, &setting, GT_KNOB_IN_FLIGHT, gt_integer(shared ? 2 : 4));
    prefer(tuner, &setting, GT_KNOB_QUEUES, gt_integer(shared ? 2 : 4));
    double reached = 0;
    for (int64_t batch = batches->items[0].integer;
         ok && batch <= 4 * batches->items[batches->count - 1].integer; batch *= 4) {
        prefer(tuner, &setting, GT_KNOB_BATCH, gt_integer(batch));
        ok = try_start(tuner, setting, error);
        if (reached > 0 && record->best_throughput < 1.05 * reached && batch > 16)
            break;
        reached = record->best_throughput;
    }
    const gt_candidate *best = gt_tuner_best(tuner, record);
    if (!ok || best == NULL || shared)
        return ok;
    setting = *gt_candidate_setting(best);
    prefer(tuner, &setting, GT_KNOB_IN_FLIGHT, gt_integer(8));
    prefer(tuner, &setting, GT_KNOB_QUEUES, gt_integer(8));
    prefer(tuner, &setting, GT_KNOB_HOST_THREADS, gt_integer(4));
    return try_start(tuner, setting, error);
}

static bool climb_devices(gt_tuner *tuner, gt_error *error)
{
    const gt_values *devices = &tuner->sweep->space.axes[GT_KNOB_DEVICE].values;
    const int64_t cutoff_ns = tuner->session->cutoff_ns;
    bool ok = true;
    for (size_t i = 0; ok && !tuner->command && i < devices->count; i++) {
        if (i > 0 && gt_tuner_best(tuner, NULL) != NULL)
            tuner->session->cutoff_ns = gt_min_ns(cutoff_ns, gt_clock_ns() + tuner->budget_ns / 6);
        ok = climb(tuner, devices->items[i], error);
        review_devices(tuner, NULL);
    }
    tuner->session->cutoff_ns = cutoff_ns;
    return ok;
}

/* A command's trial takes seconds, so it gets about two for each value that there is to try. */
static bool has_seen_enough(const gt_tuner *tuner)
{
    const gt_space *space = &tuner->sweep->space;
    int64_t values = 0;
    for (size_t i = 0; i < space->axis_count; i++)
        values += (int64_t)space->axes[i].values.count - 1;
    if (tuner->options->most_trials > 0)
        return false;
    return gt_search_settled(tuner->search) ||
           (tuner->command && tuner->search_trials > 2 * values + 2);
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
    bool ok = true;
    gt_point point;
    while (ok && may_go_on(tuner, GT_SHARE_SEARCH) && !has_seen_enough(tuner) &&
           gt_search_ask(tuner->search, &point)) {
        const gt_setting setting = gt_space_setting(&space, &point);
        ok = try_once(tuner, &setting, GT_PHASE_SEARCH, error);
        review_devices(tuner, NULL);
    }
    gt_search_free(tuner->search);
    tuner->search = NULL;
    return ok;
}

/* Changes one knob of the best at a time, and moves on from any that does better. */
static bool polish(gt_tuner *tuner, gt_error *error)
{
    const gt_space *space = &tuner->sweep->space;
    double before = INFINITY;
    const gt_candidate *best = gt_tuner_best(tuner, NULL);
    while (best != NULL && gt_candidate_loss(best) < 0.95 * before) {
        before = gt_candidate_loss(best);
        for (size_t a = 0; a < space->axis_count; a++) {
            const gt_setting *centre = gt_candidate_setting(best);
            const gt_values values = gt_tuner_neighbours(tuner, &space->axes[a], centre);
            for (size_t i = 0; i < values.count && may_go_on(tuner, GT_SHARE_POLISH); i++) {
                gt_setting setting;
                if (gt_tuner_vary(tuner, centre, space->axes[a].name, values.items[i], &setting) &&
                    is_worth_trying(tuner, &setting) &&
                    !try_once(tuner, &setting, GT_PHASE_SEARCH, error))
                    return false;
            }
            const gt_candidate *rival = gt_tuner_best(tuner, NULL);
            best = gt_candidate_loss(rival) < 0.97 * gt_candidate_loss(best) ? rival : best;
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
        if (!gt_space_allows(space, &point) || is_dropped(tuner, &setting) ||
            gt_tuner_find(tuner, &setting) != NULL)
            continue;
        tuner->outcome->search_cut = !may_go_on(tuner, GT_SHARE_POLISH);
        if (!tuner->outcome->search_cut && !try_once(tuner, &setting, GT_PHASE_SEARCH, error))
            return false;
        review_devices(tuner, NULL);
    } while (!tuner->outcome->search_cut && gt_space_next(space, &point));
    return true;
}

bool gt_tuner_search(gt_tuner *tuner, gt_error *error)
{
    tuner->session->cutoff_ns = gt_tuner_moment(tuner, GT_SHARE_ALL);
    if (!try_once(tuner, &tuner->sweep->baseline, GT_PHASE_BASELINE, error))
        return false;
    if (gt_tuner_best(tuner, NULL) != NULL)
        tuner->session->cutoff_ns = gt_tuner_moment(tuner, GT_SHARE_POLISH + 0.08);
    if (tuner->options->exhaustive)
        return try_everything(tuner, error);
    const gt_setting *stored = tuner->options->stored;
    return (stored == NULL || !may_go_on(tuner, GT_SHARE_SEARCH) ||
            try_once(tuner, stored, GT_PHASE_SEARCH, error)) &&
           climb_devices(tuner, error) && follow_model(tuner, error) && polish(tuner, error);
}
