/* Gets workers ready before they are needed, in time that would pass anyway. Whatever fails here is
 * met again, and reported, by the trial that needs the worker. */
#include "base/clock.h"
#include "base/text.h"
#include "tune/tuner.h"

/* An opening is waited for this long, and for this share of the budget, at most. */
static const int64_t longest_wait_ns = 2 * GT_SECOND;
static const double most_waited = 0.05;

static gt_value largest(const gt_tuner *tuner, gt_knob_id knob)
{
    const gt_values *values = &tuner->sweep->space.axes[knob].values;
    return values->items[values->count - 1];
}

/* For the most host threads, a driver's own thread and so many compilers. */
static bool has_cores_to_spare(const gt_tuner *tuner, const gt_setting *setting, int32_t compilers)
{
    const gt_machine *machine = &tuner->session->machine;
    const double wanted = gt_value_number(largest(tuner, GT_KNOB_HOST_THREADS)) + 1 + compilers;
    return gt_text_equal(gt_setting_word(setting, GT_KNOB_AFFINITY), "inherit") &&
           machine->inherited_count >= wanted &&
           (machine->cpu_quota == 0 || machine->cpu_quota >= wanted);
}

static bool opens(const gt_tuner *tuner, gt_pooled_worker *pooled)
{
    const int64_t wait_ns =
        gt_min_ns(longest_wait_ns, (int64_t)(most_waited * (double)tuner->budget_ns));
    return pooled != NULL && gt_pool_await_opening(tuner->session, pooled, gt_clock_ns() + wait_ns);
}

/* The advice will ask what a start with an empty cache takes. Its opening is part of that figure,
 * so no other goes on beside it; its first launches are left for then. False if it didn't open. */
static bool begin_cold_start(const gt_tuner *tuner)
{
    gt_request request = {
        .kind = GT_TRIAL_START, .setting = tuner->sweep->baseline, .start = GT_START_EMPTY_CACHE};
    gt_error ignored;
    if (tuner->options->part == GT_PART_SEARCH || !has_cores_to_spare(tuner, &request.setting, 2) ||
        !gt_session_choose_caches(tuner->session, &request, &ignored))
        return true;
    gt_pooled_worker *pooled = gt_pool_start_building(tuner->session, &request);
    const bool open = opens(tuner, pooled);
    if (!open && pooled != NULL)
        gt_worker_stop(&pooled->worker, 0);
    return open;
}

/* The far end of the sweep stands for all the settings that will share its worker. */
static gt_pooled_worker *start_for_search(const gt_tuner *tuner, gt_value host_threads)
{
    gt_request request = {.phase = GT_PHASE_SEARCH, .setting = tuner->sweep->baseline};
    gt_setting_put(&request.setting, "batch", largest(tuner, GT_KNOB_BATCH));
    gt_setting_put(&request.setting, "in_flight", largest(tuner, GT_KNOB_IN_FLIGHT));
    gt_setting_put(&request.setting, "host_threads", host_threads);
    return gt_pool_start_ahead(tuner->session, &request);
}

void gt_tuner_open_beside_baseline(gt_tuner *tuner)
{
    const gt_request baseline = {.phase = GT_PHASE_BASELINE, .setting = tuner->sweep->baseline};
    if (tuner->command || gt_sweep_device(tuner->sweep, &baseline.setting)->type == GT_DEVICE_CPU ||
        gt_tuner_find(tuner, &baseline.setting) != NULL)
        return;
    const int64_t start_ns = gt_clock_ns();
    const bool open = opens(tuner, gt_pool_start_building(tuner->session, &baseline));
    tuner->session->opening_ns = gt_clock_ns() - start_ns;
    if (!open || !begin_cold_start(tuner))
        return;
    const gt_values *threads = &tuner->sweep->space.axes[GT_KNOB_HOST_THREADS].values;
    gt_pooled_worker *const others[] = {
        start_for_search(tuner, threads->items[0]),
        start_for_search(tuner, largest(tuner, GT_KNOB_HOST_THREADS))};
    for (size_t i = 0; i < GT_COUNT(others); i++)
        (void)opens(tuner, others[i]);
}

void gt_tuner_build_ahead(gt_tuner *tuner, const gt_setting *setting)
{
    if (has_cores_to_spare(tuner, setting, 1))
        (void)gt_pool_start_building(tuner->session,
                                     &(gt_request){.phase = GT_PHASE_SEARCH, .setting = *setting});
}
