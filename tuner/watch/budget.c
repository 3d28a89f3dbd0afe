#include "watch/budget.h"

enum {
    NS_FOR_EACH_SPENT = 200,
    RESTED_NS_FOR_EACH_SPENT = 20,
};
static const int64_t most_saved_ns = 2000000;

bool gt_sampler_takes(gt_sampler *sampler, const gt_budget *budget, int64_t now_ns)
{
    const int64_t paid_at_ns = atomic_load_explicit(&budget->paid_at_ns, memory_order_relaxed);
    const int64_t owed_ns = (paid_at_ns - now_ns) / NS_FOR_EACH_SPENT;
    sampler->seen += sampler->seen < UINT32_MAX / (2 * budget->growth);
    const bool may_owe =
        owed_ns <= budget->most_owed_ns || (budget->persists && now_ns >= budget->rested_at_ns);
    if (sampler->seen < sampler->due || !may_owe)
        return owed_ns <= 0;
    /* The clock's low bits keep samples from falling in step with the program's loop. */
    sampler->due = budget->growth * sampler->seen + (uint32_t)(gt_mix(0, (uint64_t)now_ns) % 4);
    return true;
}

void gt_budget_charge(gt_budget *budget, int64_t since_ns)
{
    const int64_t spent_ns = gt_cpu_now_ns() - since_ns;
    const int64_t now_ns = gt_now_ns();
    const int64_t earliest_ns = now_ns - most_saved_ns * NS_FOR_EACH_SPENT;
    /* The rests grow with the run, so all samples beyond its means cost only its logarithm. */
    (void)atomic_compare_exchange_strong(&budget->first_spent_at_ns, &(int64_t){0}, now_ns);
    budget->rested_at_ns =
        now_ns + spent_ns * RESTED_NS_FOR_EACH_SPENT + (now_ns - budget->first_spent_at_ns) / 2;
    int64_t paid_at_ns = budget->paid_at_ns;
    while (!atomic_compare_exchange_weak(&budget->paid_at_ns, &paid_at_ns,
                                         (paid_at_ns > earliest_ns ? paid_at_ns : earliest_ns) +
                                             spent_ns * NS_FOR_EACH_SPENT))
        continue;
}
