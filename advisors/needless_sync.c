/* The program waits for kernels, and then only gives the device more work. */
#include <math.h>

#include "advisors/program.h"
#include "advisors/words.h"

static const gt_wordings change = {
    .opencl = "Drop the wait. The queue keeps its commands in order, and a blocking read waits by "
              "itself.",
    .cuda = "Drop the wait, unless the kernels write host memory. The stream keeps its commands in "
            "order, and cudaMemcpy waits by itself.",
    .frameworks =
        {
            [GT_FRAMEWORK_PYOPENCL] = "Drop the finish() or wait(). The queue keeps its commands "
                                      "in order, and get() waits by itself.",
            [GT_FRAMEWORK_CUPY] = "Drop the synchronize(). The stream keeps its commands in order, "
                                  "and get() waits by itself.",
            [GT_FRAMEWORK_JAX] = "Drop the block_until_ready(). Reading an array waits by itself.",
            [GT_FRAMEWORK_PYTORCH] = "Drop the torch.cuda.synchronize(). The stream keeps its "
                                     "commands in order, and .cpu() waits by itself.",
        },
};

static const gt_wordings change_between_queues = {
    .opencl = "Let the next command wait, and not the host. Put the kernel's event in its wait "
              "list and call clFlush, or use one in-order queue.",
    .cuda = "Let the next stream wait, and not the host. Use cudaEventRecord and "
            "cudaStreamWaitEvent, or one stream.",
    .frameworks = {[GT_FRAMEWORK_PYTORCH] =
                       "Let the next stream wait, and not the host, with wait_stream()."},
};

void gt_rule_needless_sync(gt_advisor *advisor)
{
    const gt_facts *facts = advisor->facts;
    const gt_amount *waits = &facts->loop.tallies[GT_PATTERN_NEEDLESS_WAIT];
    if (facts->iterations == 0 || !gt_is_habit(facts, GT_PATTERN_NEEDLESS_WAIT))
        return;
    /* The device's own work stays. What goes is the trip there and back, and the idle time after.
     */
    const double trips_ns = waits->count * facts->empty_launch_ns.value;
    const double lost_ns = fmin(fmax(waits->ns, trips_ns), facts->loop.use_ns[GT_USE_WAIT]);
    const bool orders_queues = gt_is_habit(facts, GT_PATTERN_ORDERING_WAIT);
    gt_finding *finding =
        gt_find(advisor, GT_SEVERITY_LOW, "The host waits where nothing needs the result yet.");
    finding->evidence = gt_arena_format(advisor->arena,
                                        "%.0f waits are for kernels alone, and only more commands "
                                        "follow. The device stands still around them for about %s.",
                                        facts->run.tallies[GT_PATTERN_NEEDLESS_WAIT].count,
                                        gt_say_part(advisor, lost_ns));
    finding->cause = "After a wait the device has nothing to do until the next command reaches it.";
    finding->action = gt_say_in_language(advisor, orders_queues ? &change_between_queues : &change);
    gt_find_cost(advisor, finding, &facts->loop, GT_PATTERN_NEEDLESS_WAIT, lost_ns);
}
