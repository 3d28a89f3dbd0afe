/* The search's trials. */
#include "decide/constants.h"
#include "tune/tuner.h"

bool gt_tuner_may_search(const gt_tuner *tuner, double share)
{
    const int64_t most = tuner->options->most_trials;
    return (most == 0 || tuner->search_trials < most) && gt_tuner_left_ns(tuner, share) > 0;
}

bool gt_tuner_try(gt_tuner *tuner, const gt_setting *setting, gt_phase phase, gt_error *error)
{
    const gt_request request = {.phase = phase,
                                .setting = *setting,
                                .window_ns = gt_tuner_window_ns(tuner, GT_RACE_WINDOW_NS),
                                .give_up_below = gt_tuner_rate_to_beat(tuner) / 2,
                                .allowance_ns = gt_tuner_allowance_ns(tuner, setting)};
    if (gt_session_measure(tuner->session, &request, error) == NULL)
        return false;
    const gt_candidate *candidate = gt_tuner_find(tuner, setting);
    if (tuner->search != NULL && candidate->in_space)
        gt_search_tell(tuner->search, &candidate->point, gt_candidate_loss(candidate));
    return true;
}

bool gt_tuner_try_once(gt_tuner *tuner, const gt_setting *setting, gt_phase phase, gt_error *error)
{
    if (gt_tuner_find(tuner, setting) != NULL)
        return true;
    gt_point point;
    tuner->search_trials += gt_space_locate(&tuner->sweep->space, setting, &point);
    return gt_tuner_try(tuner, setting, phase, error);
}
