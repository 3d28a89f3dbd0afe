/* The program builds what it has built before. */
#include "advisors/program.h"
#include "advisors/words.h"

static const gt_wordings change = {
    .opencl = "Build once, before the loop, and keep the cl_program and its kernels.",
    .cuda = "Compile and load once, before the loop, and keep the CUmodule and its functions.",
    .frameworks =
        {
            [GT_FRAMEWORK_PYOPENCL] =
                "Call Program(...).build() once, before the loop, and keep its kernels.",
            [GT_FRAMEWORK_CUPY] = "Make each RawKernel or RawModule once, before the loop.",
            [GT_FRAMEWORK_JAX] = "Call jax.jit once, outside the loop, so that its cache is used.",
        },
};

void gt_rule_rebuilds(gt_advisor *advisor)
{
    const gt_facts *facts = advisor->facts;
    const bool in_loop = facts->loop.tallies[GT_PATTERN_REBUILD].count >= 1;
    const gt_stretch *stretch = in_loop ? &facts->loop : &facts->run;
    const gt_amount *rebuilds = &stretch->tallies[GT_PATTERN_REBUILD];
    /* Libraries that know nothing of each other may load the same code at the start. */
    if (rebuilds->count < 1 || !(in_loop || gt_is_worth_mending(stretch, rebuilds->ns)))
        return;
    gt_finding *finding = gt_find(advisor, GT_SEVERITY_LOW, "The same source is built again.");
    finding->evidence =
        in_loop ? gt_arena_format(advisor->arena,
                                  "It is built with the same options %s, which takes %s.",
                                  gt_say_how_often(advisor, rebuilds->count),
                                  gt_say_part(advisor, rebuilds->ns))
                : gt_arena_format(advisor->arena,
                                  "Outside the loop it is built again %.0f time%s, which takes %s.",
                                  rebuilds->count, rebuilds->count > 1 ? "s" : "",
                                  gt_say_time(advisor, rebuilds->ns));
    finding->cause = "Even from the driver's cache, a build reads, checks and loads the code anew.";
    finding->action = gt_say_in_language(advisor, &change);
    gt_find_cost(advisor, finding, stretch, GT_PATTERN_REBUILD, rebuilds->ns)->fix =
        "reuse_programs";
}
