/* Takes over the trials of an interrupted run, or of shards, as if they had just been measured. */
#include "base/clock.h"
#include "tune/tuner.h"

void gt_tuner_recall(gt_tuner *tuner)
{
    const gt_trials *earlier = &tuner->options->earlier;
    int64_t spent_ns = 0;
    for (size_t i = 0; i < earlier->count; i++) {
        gt_session_record(tuner->session, earlier->items[i]);
        gt_tuner_note(tuner, earlier->items[i]);
        spent_ns = gt_min_ns(spent_ns + earlier->items[i]->cost_ns, GT_FOREVER);
    }
    for (size_t i = 0; i < tuner->candidate_count; i++)
        tuner->search_trials += tuner->candidates[i]->in_space;
    tuner->leader = gt_tuner_best(tuner, NULL);
    /* The search goes on with the rest of its time, and the later phases have all of theirs. */
    if (tuner->options->part != GT_PART_AFTER_SEARCH)
        tuner->session->start_ns -=
            gt_min_ns(spent_ns, gt_tuner_moment(tuner, GT_SHARE_POLISH) - tuner->session->start_ns);
}
