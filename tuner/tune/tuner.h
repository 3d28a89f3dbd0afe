/* What the phases of a run share. */
#ifndef GT_TUNE_TUNER_H
#define GT_TUNE_TUNER_H

#include "search/search.h"
#include "tune/pooled.h"
#include "tune/tune.h"

/* A setting that has been tried, and what its short trials add up to. Ranking reads only this, so
 * that old trials can stay on disk. */
typedef struct gt_candidate {
    gt_point point;
    bool in_space;
    const gt_trial *trial; /* its first failure, or else its latest trial that had figures */
    gt_status status;      /* of that trial */
    const gt_device_record *device;
    uint32_t windows;
    double log_loss;  /* mean over the windows; the loss is 1 at the first setting that worked */
    double log_miss;  /* likewise, of the factor by which it misses its worst limit */
    gt_pooled *final; /* its windows in finals, or NULL */
    const gt_pooled *alone; /* those of its audition, or NULL */
} gt_candidate;

typedef struct gt_tuner {
    gt_session *session;
    gt_arena *arena;
    gt_sweep *sweep;
    const gt_goal *goal;
    const gt_tune_options *options;
    gt_outcome *outcome;
    gt_evidence *evidence;
    bool command;
    int64_t budget_ns;

    gt_candidate **candidates;
    size_t candidate_count;
    const gt_candidate *leader; /* the first of the ranking, or NULL */
    const gt_candidate *usual;  /* the best of the climbs, which no seed changes; or NULL */
    const gt_metrics *anchor;
    gt_search *search;     /* is told of every candidate, while there is one */
    bool *dropped;         /* by device: no longer searched */
    double *request_rates; /* by device: requests a second when they are small, or 0 */
    int64_t search_trials;
    int64_t opened_ahead_ns; /* what the baseline's worker took to open, outside its first trial */
    double log_stray;        /* of the most that a close audition came out worse than its final */
} gt_tuner;

/* Shares of the budget by which each phase starts its last trial. Time that one doesn't need is
 * there for the next. */
#define GT_SHARE_SEARCH 0.40
#define GT_SHARE_POLISH 0.50
#define GT_SHARE_CONFIRM 0.70
#define GT_SHARE_EXPLAIN 0.84
#define GT_SHARE_ALL 0.99
/* A run aims to end in half its budget. Up to these shares, it has time to spare for a surer
 * explanation, and for a closer interval. */
#define GT_SPARE_EXPLAIN 0.25
#define GT_SPARE_RECHECK 0.38

/* The moment at which that share of the budget is spent, and the time until then. */
int64_t gt_tuner_moment(const gt_tuner *tuner, double share);
int64_t gt_tuner_left_ns(const gt_tuner *tuner, double share);

int64_t gt_tuner_window_ns(const gt_tuner *tuner, int64_t usual_ns);

/* When a phase stops refining its figures: after `usual_ns`, scaled to the budget, or at that
 * share. */
int64_t gt_tuner_refine_until(const gt_tuner *tuner, int64_t usual_ns, double share);

/* What one short trial on the setting's device may cost, and whether this one can be expected to.
 */
int64_t gt_tuner_allowance_ns(const gt_tuner *tuner, const gt_setting *setting);
double gt_tuner_likely_cost_ns(const gt_tuner *tuner, const gt_setting *setting);
bool gt_tuner_affords(const gt_tuner *tuner, const gt_setting *setting);

/* Whether trials near this candidate are slow enough to be worth sparing. */
bool gt_tuner_is_dear(const gt_tuner *tuner, const gt_candidate *candidate);

/* Measures one short window and adds it to the setting's candidate. */
gt_candidate *gt_tuner_try(gt_tuner *tuner, const gt_setting *setting, gt_phase phase,
                           int64_t window_ns, gt_error *error);
gt_candidate *gt_tuner_note(gt_tuner *tuner, const gt_trial *trial);
gt_candidate *gt_tuner_find(const gt_tuner *tuner, const gt_setting *setting);

static inline const gt_setting *gt_candidate_setting(const gt_candidate *candidate)
{
    return &candidate->trial->request.setting;
}

static inline bool gt_candidate_is_ok(const gt_candidate *candidate)
{
    return candidate != NULL && candidate->status == GT_STATUS_OK;
}

double gt_tuner_log_loss(const gt_tuner *tuner, const gt_metrics *metrics);

/* As the search sees it: missing a limit costs more than it could gain. NaN for a failure. */
double gt_candidate_loss(const gt_candidate *candidate);

/* A longer run meets rarer delays, so a time needs this share of its limit to spare. */
#define GT_LATENCY_HEADROOM 0.15

/* Whether short windows' figures leave that, even if they stray as others have. */
bool gt_tuner_has_headroom(const gt_tuner *tuner, const gt_metrics *metrics);

/* Whether it broke a limit when it was timed alone. */
bool gt_tuner_failed_audition(const gt_tuner *tuner, const gt_candidate *candidate);

/* Whether it worked and may win. */
bool gt_tuner_is_eligible(const gt_tuner *tuner, const gt_candidate *candidate);

/* The eligible candidates, best first: those within the limits by their loss, and then the others
 * by their miss. */
gt_candidate **gt_tuner_ranking(const gt_tuner *tuner, gt_arena *arena, size_t *count);

/* The first of that ranking, on one device unless that is NULL. NULL if there is none. */
const gt_candidate *gt_tuner_best(const gt_tuner *tuner, const gt_device_record *device);

/* The values of an axis that are tried beside a setting's own, with it, in the axis's order. */
gt_values gt_tuner_neighbours(const gt_tuner *tuner, const gt_axis *axis,
                              const gt_setting *setting);

/* The setting with one knob changed, and the fewest others that keep it in the space. */
bool gt_tuner_vary(gt_tuner *tuner, const gt_setting *setting, const char *knob, gt_value value,
                   gt_setting *varied);

/* Whether the search has trials left, and time before that share of the budget. */
bool gt_tuner_may_search(const gt_tuner *tuner, double share);
/* A trial of the search, unless the setting has had one. */
bool gt_tuner_try_once(gt_tuner *tuner, const gt_setting *setting, gt_phase phase, gt_error *error);
bool gt_tuner_climb(gt_tuner *tuner, gt_error *error);

/* While a GPU's first worker builds the baseline, the others that the run will need open. */
void gt_tuner_open_beside_baseline(gt_tuner *tuner);
/* Has the setting's worker open and build beside the next trials, if there are cores to spare. */
void gt_tuner_build_ahead(gt_tuner *tuner, const gt_setting *setting);

/* A device leaves the search when nothing works on it, or when it is far behind. The one that is
 * `climbing` hasn't shown its best yet. */
void gt_tuner_review_devices(gt_tuner *tuner, const gt_device_record *climbing);
bool gt_tuner_is_dropped(const gt_tuner *tuner, const gt_setting *setting);
/* The second also asks whether its trial can be afforded. */
bool gt_tuner_could_win(gt_tuner *tuner, const gt_setting *setting);
bool gt_tuner_is_worth_trying(gt_tuner *tuner, const gt_setting *setting);
/* The leader's throughput, if that is the goal and trials may be spared by it; else 0. */
double gt_tuner_rate_to_beat(const gt_tuner *tuner);
bool gt_tuner_is_at_ceiling(const gt_tuner *tuner);

/* The items a second that bare copies allow a setting; NaN if the link wasn't measured. */
double gt_link_ceiling(const gt_link *link, const gt_setting *setting, const gt_traffic *traffic);

/* Whether it is a pipeline's throughput alone that decides, with no limit. */
bool gt_tuner_wants_only_speed(const gt_tuner *tuner);

typedef struct gt_solo {
    int64_t window_ns;
    size_t least_windows;
    size_t most_windows;
    int64_t until_ns; /* windows past the least end by then */
    double share;     /* of the budget, well before which the least must fit */
} gt_solo;

/* Times a setting in a new process, which becomes the session's `renewed`. It is left not measured
 * if that doesn't fit. NULL on an error. */
const gt_pooled *gt_tuner_time_alone(gt_tuner *tuner, const gt_measured *measured,
                                     const gt_solo *solo, gt_error *error);

/* The phases. */
void gt_tuner_recall(gt_tuner *tuner);
bool gt_tuner_search(gt_tuner *tuner, gt_error *error);
bool gt_tuner_explain(gt_tuner *tuner, gt_error *error);
bool gt_tuner_recheck(gt_tuner *tuner, gt_error *error);
bool gt_tuner_find_ceilings(gt_tuner *tuner, gt_error *error);
bool gt_tuner_advise(gt_tuner *tuner, gt_error *error);

/* The most finalists that are timed side by side, with the stored setting and the baseline. */
enum {
    GT_MOST_FINALISTS = 8
};

typedef struct gt_finalists {
    const gt_setting *settings[GT_MOST_FINALISTS];
    size_t count;
} gt_finalists;

void gt_finalists_add(gt_finalists *finalists, const gt_setting *setting);
/* Adds the best setting that has headroom, if any. */
void gt_finalists_add_roomy(gt_finalists *finalists, gt_tuner *tuner);
bool gt_tuner_shortlist(gt_tuner *tuner, gt_finalists *finalists, gt_error *error);

/* The winner, and the values that did better than it while it was being explained. */
gt_finalists gt_tuner_challengers(const gt_tuner *tuner);
/* Whether a value with that figure, relative to the winner, is one of those. */
bool gt_tuner_is_challenge(const gt_tuner *tuner, double relative);

/* After the last final: takes its figures into the effects, and sees if the search ended early. */
void gt_tuner_settle_effects(gt_tuner *tuner);

/* Times the finalists and the baseline in turns, by that share of the budget, and sets the
 * evidence's winner. If that can't fit, it leaves the winner alone. */
bool gt_tuner_hold_final(gt_tuner *tuner, const gt_finalists *finalists, double share,
                         gt_error *error);

#endif
