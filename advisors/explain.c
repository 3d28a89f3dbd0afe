/* Sorts a knob's other values into groups that fared alike, and gives each group a clause. */
#include "advisors/explain.h"

#include <math.h>
#include <string.h>

#include "advisors/mechanisms.h"
#include "advisors/words.h"
#include "base/text.h"

enum {
    MOST_SPELLED_OUT = 3, /* each with its own figure */
    MOST_LISTED = 8,
};

/* In the order that they are told. Those up to WORSE_ABOVE make the first sentence. */
typedef enum fate {
    FATE_WORSE, /* a word, or a number below the winner's */
    FATE_WORSE_ABOVE,
    FATE_BETTER,
    FATE_SAME,
    FATE_UNDECIDED,
    FATE_OVER_LIMIT,
    FATE_FAILED,
    FATE_UNMEASURED,
    FATE_WINNER,
} fate;

typedef struct subject {
    gt_arena *arena;
    const gt_evidence *evidence;
    const gt_effect *effect;
    const gt_value *chosen; /* the winner's value, or NULL */
    bool speed;             /* the goal is throughput */
} subject;

typedef struct group {
    fate fate;
    const gt_variation **members;
    size_t count;
} group;

/* Its metric over the winner's. */
static double ratio_of(const subject *about, const gt_variation *variation)
{
    return about->evidence->goal.maximize ? variation->gain.ratio : 1 / variation->gain.ratio;
}

static fate judge(const subject *about, const gt_variation *variation)
{
    if (about->chosen != NULL && gt_value_equal(*about->chosen, variation->value))
        return FATE_WINNER;
    if (gt_status_is_failure(variation->status))
        return FATE_FAILED;
    if (variation->status != GT_STATUS_OK || !isfinite(variation->gain.ratio))
        return FATE_UNMEASURED;
    if (variation->broken_limit != NULL)
        return FATE_OVER_LIMIT;
    if (variation->gain.order == GT_ORDER_UNDECIDED)
        return FATE_UNDECIDED;
    if (variation->gain.order == GT_ORDER_SAME)
        return FATE_SAME;
    if (variation->gain.order == GT_ORDER_BETTER)
        return FATE_BETTER;
    const bool above = about->chosen != NULL &&
                       gt_value_number(variation->value) > gt_value_number(*about->chosen);
    return above ? FATE_WORSE_ABOVE : FATE_WORSE;
}

static bool belongs(const group *alike, fate kind, const gt_variation *variation)
{
    const gt_variation *first = alike->members[0];
    return alike->fate == kind && (kind != FATE_FAILED || first->status == variation->status) &&
           (kind != FATE_OVER_LIMIT || gt_text_equal(first->broken_limit, variation->broken_limit));
}

static size_t sort_into_groups(const subject *about, group *groups)
{
    size_t count = 0;
    for (fate kind = FATE_WORSE; kind < FATE_WINNER; kind++) {
        for (size_t i = 0; i < about->effect->count; i++) {
            const gt_variation *variation = &about->effect->variations[i];
            if (judge(about, variation) != kind)
                continue;
            size_t at = 0;
            while (at < count && !belongs(&groups[at], kind, variation))
                at++;
            count += at == count;
            groups[at].fate = kind;
            *GT_PUSH(about->arena, groups[at].members, groups[at].count) = variation;
        }
    }
    return count;
}

/* A ratio says nothing of a metric that is zero or below. */
static bool has_ratio(const subject *about, const gt_variation *variation)
{
    const char *metric = about->evidence->goal.metric;
    return variation->gain.ratio > 0 && !(gt_metrics_get(&variation->metrics, metric) <= 0) &&
           !(gt_metrics_get(&about->evidence->verdict.winner.result.metrics, metric) <= 0);
}

/* How far its metric is from the winner's: "47%" or "14 times". */
static const char *amount(const subject *about, const gt_variation *variation)
{
    const double ratio = ratio_of(about, variation);
    const double factor = fmax(ratio, 1 / ratio);
    if (gt_is_said_in_percent(factor))
        return gt_arena_format(about->arena, "%.0f%%", fmax(1, 100 * fabs(ratio - 1)));
    return gt_arena_format(about->arena, "%s times",
                           gt_format_number(about->arena, gt_round_digits(factor, 2)));
}

/* "slower", or "higher latency_p50". */
static const char *direction(const subject *about, bool better)
{
    const gt_goal *goal = &about->evidence->goal;
    if (about->speed)
        return better ? "faster" : "slower";
    return gt_arena_format(about->arena, "%s %s", better == goal->maximize ? "higher" : "lower",
                           goal->metric);
}

static const char *value_with_company(const subject *about, const gt_variation *variation)
{
    const char *value = gt_value_text(about->arena, variation->value);
    if (value[0] == '\0' || strpbrk(value, " ,;") != NULL)
        value = gt_arena_format(about->arena, "\"%s\"", value);
    if (variation->also.count == 0)
        return value;
    return gt_arena_format(about->arena, "%s (with %s)", value,
                           gt_setting_text(about->arena, &variation->also));
}

static void add_company_of_many(const subject *about, const group *alike, gt_text *text)
{
    gt_values knobs = {0};
    bool all = true;
    for (size_t i = 0; i < alike->count; i++) {
        const gt_setting *also = &alike->members[i]->also;
        all = all && also->count > 0;
        for (size_t k = 0; k < also->count; k++)
            gt_values_add(about->arena, &knobs, gt_string(also->choices[k].name));
    }
    if (knobs.count == 0)
        return;
    gt_text_add(text, all ? " (with " : " (some with ");
    for (size_t i = 0; i < knobs.count; i++)
        gt_text_add_listed(text, knobs.items[i].string, i, knobs.count, "and");
    gt_text_add(text, " changed too)");
}

/* "1, 2 and 4"; "1 to 64"; "a, b, ... g and 7 more". */
static void add_values(const subject *about, const group *alike, gt_text *text)
{
    if (alike->count <= MOST_SPELLED_OUT) {
        for (size_t i = 0; i < alike->count; i++)
            gt_text_add_listed(text, value_with_company(about, alike->members[i]), i, alike->count,
                               "and");
        return;
    }
    bool run = true;
    for (size_t i = 1; i < alike->count; i++)
        run = run && alike->members[i] == alike->members[i - 1] + 1 &&
              gt_value_number(alike->members[i]->value) >
                  gt_value_number(alike->members[i - 1]->value);
    const size_t shown = run ? 2 : alike->count <= MOST_LISTED ? alike->count : MOST_LISTED - 1;
    for (size_t i = 0; i < shown; i++) {
        const gt_variation bare = {.value =
                                       alike->members[run ? i * (alike->count - 1) : i]->value};
        gt_text_add_listed(text, value_with_company(about, &bare), i, run ? 2 : alike->count,
                           run ? "to" : "and");
    }
    if (!run && shown < alike->count)
        gt_text_format(text, " and %zu more", alike->count - shown);
    add_company_of_many(about, alike, text);
}

/* The member that differs most from the winner, or least. */
static const gt_variation *extreme(const group *alike, bool most)
{
    const gt_variation *found = alike->members[0];
    for (size_t i = 1; i < alike->count; i++) {
        const double further =
            fabs(alike->members[i]->gain.ratio - 1) - fabs(found->gain.ratio - 1);
        if (most ? further > 0 : further < 0)
            found = alike->members[i];
    }
    return found;
}

/* "1 is 47% slower and 2 is 12% slower", or "1 to 64 are 5% to 9 times slower (most at 1)". */
static void add_differences(const subject *about, const group *alike, gt_text *text)
{
    const char *way = direction(about, alike->fate == FATE_BETTER);
    const gt_variation *most = extreme(alike, true);
    const bool sized = has_ratio(about, most);
    if (sized && alike->count <= MOST_SPELLED_OUT) {
        for (size_t i = 0; i < alike->count; i++) {
            const gt_variation *member = alike->members[i];
            gt_text_add_listed(text, value_with_company(about, member), i, alike->count, "and");
            gt_text_format(text, " %s %s %s", about->speed ? "is" : "gives", amount(about, member),
                           way);
        }
        return;
    }
    add_values(about, alike, text);
    const char *const verbs[2][2] = {{"gives", "give"}, {"is", "are"}};
    gt_text_format(text, " %s ", verbs[about->speed][alike->count > 1]);
    const char *low = sized ? amount(about, extreme(alike, false)) : NULL;
    if (low == NULL)
        gt_text_add(text, way);
    else if (strcmp(low, amount(about, most)) == 0)
        gt_text_format(text, "%s %s", low, way);
    else
        gt_text_format(text, "%s to %s %s (most at %s)", low, amount(about, most), way,
                       gt_value_text(about->arena, most->value));
}

static void add_limit(const subject *about, const group *alike, gt_text *text)
{
    const gt_variation *first = alike->members[0];
    const gt_variation *best = first;
    for (size_t i = 1; i < alike->count; i++)
        best = alike->members[i]->gain.ratio > best->gain.ratio ? alike->members[i] : best;
    gt_text_format(text, " %s the limit on %s", alike->count > 1 ? "break" : "breaks",
                   first->broken_limit);
    const gt_metric *metric = gt_metrics_find(&first->metrics, first->broken_limit);
    if (alike->count == 1 && metric != NULL)
        gt_text_format(text, " (%s)",
                       gt_format_quantity(about->arena, metric->value, metric->unit));
    if (best->gain.order == GT_ORDER_BETTER && has_ratio(about, best))
        gt_text_format(text, ", though %s%s%s %s", about->speed ? "" : "with ",
                       alike->count > 1 ? "up to " : "", amount(about, best),
                       direction(about, true));
}

static double percent_of(double ratio)
{
    return ratio < 0.01 ? gt_round_digits(100 * ratio, 1) : round(100 * ratio);
}

/* What they measured is no claim, so it is given as a bare share of the winner's figure. */
static void add_doubt(const subject *about, const group *alike, gt_text *text)
{
    double least = INFINITY;
    double most = 0;
    for (size_t i = 0; i < alike->count; i++) {
        least = fmin(least, percent_of(ratio_of(about, alike->members[i])));
        most = fmax(most, percent_of(ratio_of(about, alike->members[i])));
    }
    gt_text_format(text, " %s undecided (%g%%", alike->count > 1 ? "are" : "is", least);
    if (most > least)
        gt_text_format(text, " to %g%%", most);
    gt_text_add(text, " of this setting's figure)");
}

static void add_clause(const subject *about, const group *alike, gt_text *text)
{
    const bool several = alike->count > 1;
    gt_text_format(text, "%s=", about->effect->knob);
    if (alike->fate <= FATE_BETTER) {
        add_differences(about, alike, text);
        const char *cause =
            gt_mechanism_of(about->evidence, about->effect->knob, extreme(alike, true));
        if (alike->fate == FATE_BETTER)
            gt_text_add(text, " (unconfirmed)");
        else if (cause != NULL)
            gt_text_format(text, ": %s", cause);
        return;
    }
    add_values(about, alike, text);
    if (alike->fate == FATE_OVER_LIMIT) {
        add_limit(about, alike, text);
    } else if (alike->fate == FATE_SAME) {
        gt_text_add(text, several ? " make no difference" : " makes no difference");
    } else if (alike->fate == FATE_UNDECIDED) {
        add_doubt(about, alike, text);
    } else {
        const bool failed = alike->fate == FATE_FAILED;
        gt_text_format(
            text, " %s",
            gt_status_phrase(failed ? alike->members[0]->status : GT_STATUS_NOT_MEASURED, several));
        if (alike->members[0]->status == GT_STATUS_NOT_MEASURED)
            gt_text_add(text, " in time");
    }
}

const char *gt_explain_effect(gt_arena *arena, const gt_evidence *evidence, const gt_effect *effect)
{
    const subject about = {
        .arena = arena,
        .evidence = evidence,
        .effect = effect,
        .chosen = gt_setting_get(&evidence->verdict.winner.setting, effect->knob),
        .speed = evidence->goal.maximize && strcmp(evidence->goal.metric, GT_THROUGHPUT) == 0,
    };
    group *groups = GT_NEW(arena, group, effect->count);
    const size_t count = sort_into_groups(&about, groups);
    if (count == 0)
        return "No other value could be tried with this setting.";
    gt_text text = {.arena = arena};
    for (size_t i = 0; i < count; i++) {
        if (i > 0)
            gt_text_add(&text,
                        groups[i - 1].fate <= FATE_WORSE_ABOVE && groups[i].fate > FATE_WORSE_ABOVE
                            ? ". "
                            : "; ");
        add_clause(&about, &groups[i], &text);
    }
    gt_text_add(&text, ".");
    return gt_text_string(&text);
}
