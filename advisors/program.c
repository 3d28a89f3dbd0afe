#include "advisors/program.h"

#include <math.h>

#include "advisors/words.h"
#include "decide/constants.h"

/* However much is lost, some time remains. */
static const double most_share = 0.999;
/* Of the iterations. */
static const double habit_share = 1.0 / 3;

gt_cost *gt_find_no_cost(gt_advisor *advisor, const gt_finding *finding, gt_place place)
{
    gt_cost *cost = GT_PUSH(advisor->arena, advisor->costs, advisor->cost_count);
    *cost = (gt_cost){.id = finding->id, .predicted_gain = NAN, .place = place};
    return cost;
}

gt_cost *gt_find_cost(gt_advisor *advisor, gt_finding *finding, const gt_stretch *stretch,
                      gt_pattern pattern, double lost_ns)
{
    gt_cost *cost = gt_find_no_cost(advisor, finding, stretch->places[pattern]);
    cost->share = fmin(fmax(lost_ns / stretch->ns, 0), most_share);
    cost->of_run = stretch == &advisor->facts->run && advisor->facts->iterations > 0;
    cost->predicted_gain = 1 / (1 - cost->share);
    finding->severity = gt_is_worth_mending(stretch, lost_ns)
                            ? gt_severity_of_gain(cost->predicted_gain)
                            : GT_SEVERITY_INFO;
    return cost;
}

bool gt_is_worth_mending(const gt_stretch *stretch, double lost_ns)
{
    return stretch->ns >= GT_WORTH_ADVISING * (stretch->ns - lost_ns);
}

double gt_timed_iterations(const gt_facts *facts)
{
    return facts->iterations > 0 ? facts->loop.ns / facts->iteration_ns : 1;
}

bool gt_is_habit(const gt_facts *facts, gt_pattern pattern)
{
    const double count = facts->loop.tallies[pattern].count;
    return count >= 2 &&
           (facts->iterations == 0 || count >= habit_share * gt_timed_iterations(facts));
}

const char *gt_say_how_often(const gt_advisor *advisor, double count)
{
    const gt_facts *facts = advisor->facts;
    const double each =
        facts->iterations > 0 ? gt_round_digits(count / gt_timed_iterations(facts), 2) : 0;
    const double times = each >= 1 ? each : round(count);
    const char *within =
        each >= 1 ? " an iteration"
        : each > 0
            ? gt_arena_format(advisor->arena, " in %s iterations",
                              gt_format_number(advisor->arena, round(gt_timed_iterations(facts))))
            : "";
    return gt_arena_format(advisor->arena, "%s%s",
                           times == 1   ? "once"
                           : times == 2 ? "twice"
                                        : gt_arena_format(advisor->arena, "%s times",
                                                          gt_format_number(advisor->arena, times)),
                           within);
}

const char *gt_say_part(const gt_advisor *advisor, double time_ns)
{
    const gt_facts *facts = advisor->facts;
    const double parts = gt_timed_iterations(facts);
    return gt_arena_format(advisor->arena, "%s of %s %s", gt_say_time(advisor, time_ns / parts),
                           facts->iterations > 0 ? "an iteration's" : "the run's",
                           gt_say_time(advisor, facts->loop.ns / parts));
}
