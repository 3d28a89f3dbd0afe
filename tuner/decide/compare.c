#include "decide/compare.h"

#include <math.h>
#include <string.h>

#include "decide/constants.h"
#include "decide/figures.h"

/* How many standard errors the interval reaches each way. Infinite with too few samples. */
static double reach(size_t count, double freedom, size_t rivals)
{
    const double risk = GT_RISK / (double)(rivals > 0 ? rivals : 1);
    const double prior = GT_PRIOR_PRECISION / (GT_PRIOR_PRECISION + (double)count);
    const double level = pow(risk * risk * prior, 1 / (freedom + 1));
    return freedom > 0 && level > prior ? sqrt(freedom * (1 - level) / (level - prior)) : INFINITY;
}

static double margin_of(double error, size_t count, double freedom, size_t rivals)
{
    const double errors = reach(count, freedom, rivals);
    return isfinite(errors) ? errors * error : INFINITY;
}

/* By the median step, which no stall moves. Half of a normal's values lie within 0.6745 deviations,
 * and such a median is worth 37% as many values as their mean square. */
gt_noise gt_store_noise(const gt_store *store)
{
    if (store->step_count == 0)
        return (gt_noise){0};
    return (gt_noise){gt_median(store->steps, store->step_count) / 0.6745,
                      fmin(0.37 * (double)store->step_count, GT_BORROWED_FREEDOM)};
}

gt_order gt_order_of(double ratio, double margin)
{
    const double distance = fabs(log(ratio));
    if (distance > margin && distance >= log(GT_TIE))
        return ratio > 1 ? GT_ORDER_BETTER : GT_ORDER_WORSE;
    return distance + margin <= log(GT_TIE) ? GT_ORDER_SAME : GT_ORDER_UNDECIDED;
}

/* Keeps the samples of the rounds that both have. */
static void keep_shared(gt_samples *a, gt_samples *b)
{
    size_t shared = 0;
    for (size_t i = 0, k = 0; i < a->count; i++) {
        while (k < b->count && b->items[k]->round < a->items[i]->round)
            k++;
        if (k < b->count && b->items[k]->round == a->items[i]->round) {
            a->items[shared] = a->items[i];
            b->items[shared++] = b->items[k++];
        }
    }
    a->count = b->count = shared;
}

/* A median doesn't mind how far out the outer quarters lie. */
static void clip_to_quartiles(double *values, size_t count)
{
    gt_arena arena = {0};
    double *sorted = memcpy(GT_NEW(&arena, double, count), values, count * sizeof *values);
    gt_median(sorted, count); /* which sorts them */
    for (size_t i = 0; i < count; i++)
        values[i] = fmin(fmax(values[i], sorted[count / 4]), sorted[count - 1 - count / 4]);
    gt_arena_release(&arena);
}

/* Both sides' costs, round by round. A rate that is sometimes zero has no cost of an item, so the
 * other side's rate stands for that. A metric whose mean isn't positive has no ratios of its own,
 * so it is put on a scale on which its largest size doubles it. */
static void find_costs(gt_arena *arena, const gt_samples sides[2], const gt_goal *goal,
                       double *costs[2])
{
    const size_t count = sides[0].count;
    double sums[2] = {0};
    double least = INFINITY;
    double largest = 0;
    for (size_t side = 0; side < 2; side++) {
        costs[side] = GT_NEW(arena, double, count);
        for (size_t i = 0; i < count; i++) {
            sums[side] += sides[side].items[i]->figure;
            least = fmin(least, sides[side].items[i]->figure);
            largest = fmax(largest, fabs(sides[side].items[i]->figure));
        }
    }
    for (size_t side = 0; side < 2; side++) {
        for (size_t i = 0; i < count; i++) {
            const double figure = sides[side].items[i]->figure;
            const double size = sums[0] > 0 && sums[1] > 0 ? figure
                                : largest > 0              ? exp2(figure / largest)
                                                           : 1;
            costs[goal->maximize && least <= 0 ? 1 - side : side][i] =
                goal->maximize && least > 0 ? 1 / size : size;
        }
    }
}

/* What stalls add to the mean cost, in logarithms: its excess over the geometric mean. */
static double stall_cost(gt_samples samples, const gt_goal *goal)
{
    gt_moments costs = {0};
    gt_moments logarithms = {0};
    for (size_t i = 0; i < samples.count; i++) {
        const double figure = samples.items[i]->figure;
        gt_moments_add(&costs, goal->maximize ? 1 / figure : figure);
        gt_moments_add(&logarithms, goal->maximize ? -log(figure) : log(figure));
    }
    return log(costs.mean) - logarithms.mean;
}

/* A setting that has stalled in other rounds has only been lucky in these. */
static double unseen_stalls(gt_arena *arena, const gt_series *series, gt_samples shared,
                            const gt_goal *goal)
{
    const double excess =
        stall_cost(gt_series_since(arena, series, 1), goal) - stall_cost(shared, goal);
    return isfinite(excess) ? fmax(excess, 0) : 0;
}

/* The share of rounds that only repeat the last one's two processes. */
static double repeated_processes(const gt_samples sides[2])
{
    const gt_sample **a = sides[0].items;
    const gt_sample **b = sides[1].items;
    size_t repeats = 0;
    for (size_t i = 1; i < sides[0].count; i++)
        repeats += a[i]->trial->process != b[i]->trial->process &&
                   a[i]->trial->process == a[i - 1]->trial->process &&
                   b[i]->trial->process == b[i - 1]->trial->process;
    return (double)repeats / (double)sides[0].count;
}

/* The error of a ratio of means is that of each round's difference between the two costs, each as
 * a share of its own mean (the delta method). Where a setting changes speed for several rounds at a
 * time, neighbouring differences are alike, and tell less. With their correlation r, which the
 * squared steps between them give, it takes (1 + r) / (1 - r) rounds to tell as much as one. */
static gt_comparison compare_costs(const double *ours, const double *theirs, size_t count,
                                   const gt_terms *terms)
{
    gt_moments sides[2] = {{0}};
    gt_moments differences = {0};
    for (size_t i = 0; i < count; i++) {
        gt_moments_add(&sides[0], ours[i]);
        gt_moments_add(&sides[1], theirs[i]);
    }
    double steps = 0;
    double last = NAN;
    for (size_t i = 0; i < count; i++) {
        const double difference = ours[i] / sides[0].mean - theirs[i] / sides[1].mean;
        gt_moments_add(&differences, difference);
        steps += i > 0 ? (difference - last) * (difference - last) : 0;
        last = difference;
    }
    const double alike = fmax(4 * differences.squares / steps - 1, 1);
    const double error = gt_moments_error(&differences) * sqrt(alike);
    const double borrowed = fmax(error, terms->noise.deviation / sqrt((double)count));
    const double freedom =
        fmin((double)count, fmax((double)count / alike, GT_CONFIRMING_ROUNDS)) - 1;
    return (gt_comparison){
        .ratio = sides[1].mean / sides[0].mean,
        .margin = fmin(margin_of(error, count, freedom, terms->rivals),
                       margin_of(borrowed, count, freedom + terms->noise.freedom, terms->rivals)),
        .rounds = count};
}

/* The ratio of two quantiles is that of all their requests, and the rounds must bear it out. */
static void restate_for_quantile(gt_comparison *found, const gt_samples sides[2],
                                 const gt_goal *goal)
{
    const double ours = gt_samples_pool(sides[0], goal, goal->metric).value;
    const double theirs = gt_samples_pool(sides[1], goal, goal->metric).value;
    if (!(ours > 0 && theirs > 0))
        return;
    const double ratio = goal->maximize ? ours / theirs : theirs / ours;
    found->margin += fabs(log(ratio / found->ratio));
    found->ratio = ratio;
}

static gt_comparison compare_apart(const gt_series *a, const gt_series *b, const gt_terms *terms)
{
    const gt_measured ours = gt_series_figures(a, terms->goal, terms->from_round);
    const gt_measured theirs = gt_series_figures(b, terms->goal, terms->from_round);
    return (gt_comparison){
        .ratio = gt_goal_gain(terms->goal, &ours.result.metrics, &theirs.result.metrics),
        .margin = INFINITY};
}

/* Clipping leaves a share of the rounds as they were, and the error grows by as much (Tukey and
 * McLaughlin, 1963). */
static gt_comparison compare_rounds(gt_arena *arena, const gt_samples sides[2],
                                    const gt_terms *terms)
{
    const size_t count = sides[0].count;
    const bool median = gt_metric_quantile(terms->goal->metric) == 0.5;
    double *costs[2];
    find_costs(arena, sides, terms->goal, costs);
    for (size_t side = 0; median && side < 2; side++)
        clip_to_quartiles(costs[side], count);
    gt_comparison found = compare_costs(costs[0], costs[1], count, terms);
    const size_t unclipped = median ? count - 2 * (count / 4) : count;
    found.margin *= (double)count / (double)unclipped;
    found.margin = fmax(found.margin, count == 1 ? log(GT_ONE_SAMPLE_OFF) : 0);
    found.margin += GT_PROCESS_OFFSET * repeated_processes(sides);
    return found;
}

gt_comparison gt_compare(const gt_series *a, const gt_series *b, const gt_terms *terms)
{
    gt_arena arena = {0};
    gt_samples sides[2] = {gt_series_since(&arena, a, terms->from_round),
                           gt_series_since(&arena, b, terms->from_round)};
    keep_shared(&sides[0], &sides[1]);
    gt_comparison found;
    if (sides[0].count == 0 || a->failure != NULL || b->failure != NULL) {
        found = compare_apart(a, b, terms);
    } else {
        found = compare_rounds(&arena, sides, terms);
        const size_t ahead = found.ratio < 1;
        if (isnan(gt_metric_quantile(terms->goal->metric)))
            found.margin += unseen_stalls(&arena, ahead == 0 ? a : b, sides[ahead], terms->goal);
        else
            restate_for_quantile(&found, sides, terms->goal);
    }
    found.order = gt_order_of(found.ratio, found.margin);
    gt_arena_release(&arena);
    return found;
}

bool gt_is_open_lead(gt_comparison comparison)
{
    return comparison.order == GT_ORDER_UNDECIDED &&
           comparison.ratio >=
               (comparison.rounds < GT_MOST_ROUNDS ? GT_WORTH_PURSUING : GT_WORTH_ADVISING);
}

/* The margin is to be two thirds of the lead, since the lead that was seen may be lucky. */
size_t gt_rounds_needed(gt_comparison comparison)
{
    const size_t had = comparison.rounds;
    size_t rounds = had + 1 > GT_CONFIRMING_ROUNDS ? had + 1 : GT_CONFIRMING_ROUNDS;
    if (!isfinite(comparison.margin))
        return rounds;
    const double deviation = comparison.margin * sqrt((double)had) / reach(had, (double)had - 1, 1);
    const double wanted = fmax(fabs(log(comparison.ratio)), log(GT_TIE)) * 2 / 3;
    while (reach(rounds, (double)rounds - 1, 1) * deviation / sqrt((double)rounds) > wanted)
        rounds += 1 + rounds / 8;
    return rounds;
}

static gt_limit_test too_few(double samples)
{
    return (gt_limit_test){GT_STANDING_UNDECIDED,
                           .samples_needed =
                               (size_t)fmin(ceil(fmax(samples, GT_CONFIRMING_ROUNDS)), UINT32_MAX)};
}

/* Each sample's share of requests on the wrong side of the limit is held to the share that the
 * quantile allows. To show that share with none over takes log(risk) / log(1 - share) requests. A
 * command's own figure vouches for its requests, and if it is over, all of them count as over. */
static gt_limit_test test_quantile(gt_samples samples, const gt_metric *limit, const gt_goal *goal)
{
    const double fraction = gt_metric_quantile(limit->name);
    const double allowed = gt_goal_is_floor(goal, limit) ? fraction : 1 - fraction;
    gt_moments shares = {0};
    double requests = 0;
    for (size_t i = 0; i < samples.count; i++) {
        gt_tally own;
        size_t count = 0;
        const gt_tally *tallies = gt_sample_tallies(samples.items[i], limit->name, &own, &count);
        double over = 0;
        double all = 0;
        for (size_t k = 0; k < count; k++) {
            over += gt_goal_miss(goal, limit, tallies[k].value) > 1 ? tallies[k].count : 0;
            all += tallies[k].count;
        }
        gt_moments_add(&shares, all > 0 ? over / all : 1);
        requests += tallies == &own ? INFINITY : all;
    }
    const double margin =
        margin_of(gt_moments_error(&shares), shares.count, (double)shares.count - 1, 1);
    const double lack = requests > 0 ? log(GT_RISK) / log1p(-allowed) / requests : 0;
    if (shares.mean - margin > allowed)
        return (gt_limit_test){.standing = GT_STANDING_BEYOND};
    if (!isfinite(margin) || lack > 1)
        return too_few(lack * (double)samples.count);
    return (gt_limit_test){.standing = shares.mean + margin <= allowed ? GT_STANDING_WITHIN
                                                                       : GT_STANDING_UNDECIDED};
}

static gt_limit_test test_mean(gt_pooled pooled, const gt_metric *limit, const gt_goal *goal)
{
    const double margin = margin_of(pooled.error, pooled.count, (double)pooled.count - 1, 1);
    if (!isfinite(margin))
        return too_few(0);
    gt_standing standing = GT_STANDING_WITHIN;
    for (int32_t side = -1; side <= 1; side += 2) {
        const double end =
            pooled.logarithmic ? pooled.value * exp(side * margin) : pooled.value + side * margin;
        standing += gt_goal_miss(goal, limit, end) > 1;
    }
    return (gt_limit_test){.standing = standing};
}

gt_limit_test gt_test_limits(const gt_series *series, const gt_goal *goal)
{
    gt_arena arena = {0};
    gt_limit_test worst = {GT_STANDING_WITHIN};
    for (size_t i = 0; i < goal->limits.count; i++) {
        const gt_metric *limit = &goal->limits.items[i];
        const gt_samples samples = gt_series_since(&arena, series, 1);
        const gt_pooled pooled = gt_samples_pool(samples, goal, limit->name);
        gt_limit_test own = isnan(gt_metric_quantile(limit->name))
                                ? test_mean(pooled, limit, goal)
                                : test_quantile(samples, limit, goal);
        const double miss = samples.count > 0 ? gt_goal_miss(goal, limit, pooled.value) : 0;
        if (isinf(miss)) /* the metric is absent */
            own = (gt_limit_test){.standing = GT_STANDING_BEYOND};
        if (own.standing > worst.standing)
            worst = (gt_limit_test){own.standing, limit, worst.miss, worst.samples_needed};
        worst.miss = fmax(worst.miss, miss);
        if (own.samples_needed > worst.samples_needed)
            worst.samples_needed = own.samples_needed;
    }
    gt_arena_release(&arena);
    return worst;
}
