/* What the phases of a run share. */
#ifndef GT_TUNE_TUNER_H
#define GT_TUNE_TUNER_H

#include "search/search.h"
#include "trials/reads.h"
#include "trials/sampler.h"
#include "tune/screening.h"
#include "tune/tune.h"

/* What the search has seen of a setting, by its best trial until races have timed it: that only
 * nominates it. Ranking reads
 * only this, so that old trials can stay on disk. */
typedef struct gt_candidate {
    gt_series *series;
    gt_point point;
    bool in_space;
    bool judged;             /* it has had its turn against the baseline */
    const gt_metric *broken; /* a limit that its fresh figures broke then, or NULL */
    const gt_trial *trial;   /* its best, or NULL if none has worked */
    const gt_device_record *device;
    double log_loss; /* the loss is 1 at the first setting that worked */
    double log_miss; /* of the factor by which it misses its worst limit */
} gt_candidate;

typedef struct gt_tuner {
    gt_session *session;
    gt_arena *arena;
    gt_sweep *sweep;
    const gt_goal *goal;
    const gt_tune_options *options;
    gt_outcome *outcome;
    gt_evidence *evidence;
    bool command; /* for the search and the schedule; no decision asks */
    int64_t budget_ns;
    int64_t rates_ns;      /* under a load: what is set aside beyond that, for other rates */
    int64_t setup_ns;      /* until the baseline's first figure: builds and the reference */
    int64_t search_end_ns; /* 0 until then */

    gt_candidate **candidates;
    size_t candidate_count;
    const gt_candidate *leader; /* the first of the ranking, or NULL */
    const gt_metrics *anchor;
    gt_search *search;     /* is told of every candidate, while there is one */
    bool *dropped;         /* by device: no longer searched */
    double *request_rates; /* by device: requests a second when they are small, or 0 */
    int64_t search_trials;
    gt_series *baseline;
    const gt_series *explained; /* the last setting whose knobs have all been varied */
    uint32_t knobs_from;        /* the first round in which knobs were varied */

    /* Of a watched command. */
    const struct gt_facts *facts; /* of its baseline; NULL if that didn't work */
    gt_advice program_advice;
    gt_screening screening;
    gt_series *nominee; /* the screening's, or NULL */
    bool screened_only; /* it needs no search, nor any race but the one against the baseline */
} gt_tuner;

/* schedule.c: when things are to end. */

/* Shares of the budget, after the setup, by which the search starts its last trials, and by which
 * all must end. */
#define GT_SHARE_SEARCH 0.40
#define GT_SHARE_POLISH 0.50
#define GT_SHARE_ALL 0.99

/* Of a watched command that needs no search, if its gain is clear. */
enum {
    GT_USUAL_WATCHED_RUNS = 12
};

/* What follows the search, in order. */
typedef enum gt_run_step {
    GT_RUN_SELECT,
    GT_RUN_PUT_BACK,
    GT_RUN_EXPLAIN,
    GT_RUN_HEADLINE,
    GT_RUN_EXPLAIN_REST, /* what the winner still lacks, once it is known */
    GT_RUN_ADVISE,
} gt_run_step;

/* Under a load, takes `rates_ns` out of the budget. */
void gt_tuner_set_rates_aside(gt_tuner *tuner);

/* The moment at which that share of the budget is spent, and the time until then. */
int64_t gt_tuner_moment(const gt_tuner *tuner, double share);
int64_t gt_tuner_left_ns(const gt_tuner *tuner, double share);
int64_t gt_tuner_window_ns(const gt_tuner *tuner, int64_t usual_ns);
int64_t gt_tuner_most_command_trials(const gt_tuner *tuner);
/* What one short trial on the setting's device may cost. */
int64_t gt_tuner_allowance_ns(const gt_tuner *tuner, const gt_setting *setting);

/* Until when the step refines what it knows, and when it must end so that `winner` can still be
 * confirmed. That may be NULL. */
int64_t gt_tuner_aim_ns(const gt_tuner *tuner, gt_run_step step);
int64_t gt_tuner_deadline_ns(const gt_tuner *tuner, gt_run_step step, const gt_series *winner);

/* What so many fresh rounds of that setting and the baseline are likely to take. */
int64_t gt_tuner_headline_ns(const gt_tuner *tuner, const gt_series *winner, size_t rounds);

/* The step's race, with `first` as its first entrant. No trial runs past its deadline. */
gt_race gt_tuner_race(gt_tuner *tuner, gt_run_step step, gt_series *first);
void gt_tuner_enter(gt_tuner *tuner, gt_race *race, gt_series *series);

/* candidates.c: the settings that have been tried. */

gt_candidate *gt_tuner_note(gt_tuner *tuner, const gt_trial *trial);
gt_candidate *gt_tuner_find(const gt_tuner *tuner, const gt_setting *setting);

static inline const gt_setting *gt_candidate_setting(const gt_candidate *candidate)
{
    return candidate->series->setting;
}

static inline bool gt_candidate_is_ok(const gt_candidate *candidate)
{
    return candidate != NULL && candidate->trial != NULL && candidate->series->failure == NULL;
}

static inline size_t gt_tuner_changes_in(const gt_tuner *tuner, const gt_series *series)
{
    return gt_setting_changes(series->setting, tuner->baseline->setting).count;
}

/* As the search sees it: missing a limit costs more than it could gain. NaN for a failure. */
double gt_candidate_loss(const gt_candidate *candidate);

/* Whether it worked and may win. */
bool gt_tuner_is_eligible(const gt_tuner *tuner, const gt_candidate *candidate);

/* The eligible candidates that have had no turn, best first: those within the limits by their loss,
 * and then the others by their miss. */
gt_candidate **gt_tuner_ranking(const gt_tuner *tuner, size_t *count);

/* The best eligible one, on one device unless that is NULL. NULL if there is none. */
const gt_candidate *gt_tuner_best(const gt_tuner *tuner, const gt_device_record *device);

/* Under a load: the overloaded one with the highest capacity, likewise. */
const gt_candidate *gt_tuner_least_overloaded(const gt_tuner *tuner,
                                              const gt_device_record *device);

/* The values of an axis that are tried beside a setting's own, with it, in the axis's order. */
gt_values gt_tuner_neighbours(const gt_tuner *tuner, const gt_axis *axis,
                              const gt_setting *setting);

/* The setting with one knob changed, and the fewest others that keep it in the space. */
bool gt_tuner_vary(gt_tuner *tuner, const gt_setting *setting, const char *knob, gt_value value,
                   gt_setting *varied);

/* prune.c: what needn't be tried. */

/* Whether its trial can be expected to keep to its allowance. */
bool gt_tuner_affords(const gt_tuner *tuner, const gt_setting *setting);
/* Whether the leader's requests are slow enough for trials to be worth sparing. */
bool gt_tuner_is_slow(const gt_tuner *tuner);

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

/* try.c: the search's trials. */

/* Whether the search has trials left, and time before that share of the budget. */
bool gt_tuner_may_search(const gt_tuner *tuner, double share);
/* One short window. The second takes none if the setting has had one. */
bool gt_tuner_try(gt_tuner *tuner, const gt_setting *setting, gt_phase phase, gt_error *error);
bool gt_tuner_try_once(gt_tuner *tuner, const gt_setting *setting, gt_phase phase, gt_error *error);

/* While a GPU's first worker builds the baseline, the others that the run will need open. */
void gt_tuner_open_beside_baseline(gt_tuner *tuner);
/* Has the setting's worker open and build beside the next trials, if there are cores to spare. */
void gt_tuner_build_ahead(gt_tuner *tuner, const gt_setting *setting);

/* So that one hang doesn't end the run: a trial may take at least that long. */
void gt_tuner_shorten_timeout(gt_tuner *tuner, int64_t usual_ns);

/* fixes.c and program_advice.c: what a watched command has besides. */

/* Comes before any candidate is noted, since it changes the sweep's axes. */
bool gt_tuner_study_program(gt_tuner *tuner, gt_error *error);
/* These two do nothing unless its calls were seen. */
bool gt_tuner_check_reads(gt_tuner *tuner, const gt_series *series, gt_reads_check *check,
                          gt_error *error);
void gt_tuner_vouch(const gt_tuner *tuner, gt_reads_check check, gt_measured *measured);
void gt_tuner_describe_screened_effects(gt_tuner *tuner);
void gt_tuner_add_program_advice(gt_tuner *tuner);

/* The phases. */

bool gt_tuner_climb(gt_tuner *tuner, gt_error *error);
bool gt_tuner_search(gt_tuner *tuner, gt_error *error);

/* Races the nominees. `winner` is NULL if none works. */
bool gt_tuner_select(gt_tuner *tuner, gt_series **winner, gt_error *error);
/* Each of these may replace the winner: by one with needless changes put back, or by a better. */
bool gt_tuner_put_back(gt_tuner *tuner, gt_series **winner, gt_error *error);
bool gt_tuner_vary_knobs(gt_tuner *tuner, gt_run_step step, gt_series **winner, gt_error *error);
/* False if a knob has had none of its other values measured. */
bool gt_tuner_describe_effects(gt_tuner *tuner, gt_series *winner);

/* Makes the evidence's verdict. The second is for a run that ends before that. */
bool gt_tuner_decide(gt_tuner *tuner, gt_error *error);
gt_verdict gt_tuner_best_so_far(gt_tuner *tuner);

/* Under a load: draws the curves, and for `rate: max` puts the rates into the verdict. */
bool gt_tuner_try_rates(gt_tuner *tuner, gt_error *error);
void gt_tuner_find_trade_offs(const gt_tuner *tuner);

bool gt_tuner_find_ceilings(gt_tuner *tuner, gt_error *error);
bool gt_tuner_advise(gt_tuner *tuner, gt_error *error);

#endif
