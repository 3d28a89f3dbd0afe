/* The device has nothing to do while the program computes. */
#include <math.h>

#include "advisors/program.h"
#include "advisors/words.h"
#include "base/clock.h"

static const double notable_share = 0.3;
/* Without a loop, less is just a process starting. */
static const double least_lone_ns = GT_SECOND;

static const gt_wordings change = {
    .opencl = "Do that work while the device runs. Enqueue one iteration, call clFlush, prepare "
              "the next, and only then wait. Or move the work into a kernel.",
    .cuda = "Do that work while the device runs. Launch one iteration, prepare the next, and only "
            "then wait. Or move the work into a kernel.",
    .frameworks =
        {
            [GT_FRAMEWORK_PYTORCH] =
                "Prepare batches while the device runs, with DataLoader(num_workers=N). Call "
                ".item() and .cpu() less often, since each waits.",
            [GT_FRAMEWORK_JAX] = "Prepare the next batch before you read this one's result, and "
                                 "put more of the step under jax.jit.",
        },
};

void gt_rule_host_bound(gt_advisor *advisor)
{
    const gt_facts *facts = advisor->facts;
    const gt_stretch *loop = &facts->loop;
    const double idle_ns = loop->tallies[GT_PATTERN_IDLE_DEVICE].ns;
    if (loop->tallies[GT_PATTERN_LAUNCH].count < 1 || idle_ns < notable_share * loop->ns ||
        (facts->iterations == 0 && idle_ns < least_lone_ns))
        return;
    gt_finding *finding =
        gt_find(advisor, GT_SEVERITY_LOW, "The device is idle while the host works.");
    finding->evidence = gt_arena_format(
        advisor->arena,
        "For %s the device has no work, and the program is in no call of the API. More of that "
        "comes just before this line than before any other. It may be computing, sleeping or "
        "waiting for input.",
        gt_say_part(advisor, idle_ns));
    finding->action = gt_say_in_language(advisor, &change);
    gt_cost *cost = gt_find_cost(advisor, finding, loop, GT_PATTERN_IDLE_DEVICE, idle_ns);
    /* The work doesn't go away: at best it hides behind the rest, or the rest behind it. */
    cost->predicted_gain = loop->ns / fmax(idle_ns, loop->ns - idle_ns);
}
