/* The program allocates and frees in its loop: memory, or whole contexts and queues. */
#include "advisors/program.h"
#include "advisors/words.h"

static const gt_wordings change = {
    .opencl = "Create the buffers once, before the loop, and use them again.",
    .cuda =
        "Allocate once, before the loop. Where sizes vary, use cudaMallocAsync and cudaFreeAsync.",
    .frameworks =
        {
            [GT_FRAMEWORK_OPENCV] = ("Keep the UMats, and pass them as dst. Or turn OpenCV's pool "
                                     "on, with OPENCV_OPENCL_BUFFERPOOL_LIMIT=256MB."),
            [GT_FRAMEWORK_PYOPENCL] = ("Pass allocator=MemoryPool(ImmediateAllocator(queue)), from "
                                       "pyopencl.tools, wherever an array is made."),
            [GT_FRAMEWORK_CUPY] =
                "Leave CuPy's memory pool on, and don't call free_all_blocks() in the loop.",
            [GT_FRAMEWORK_JAX] = "Leave XLA's own allocator on: unset XLA_PYTHON_CLIENT_ALLOCATOR.",
            [GT_FRAMEWORK_PYTORCH] =
                ("Don't call torch.cuda.empty_cache() in the loop. Where sizes "
                 "vary, set PYTORCH_CUDA_ALLOC_CONF=expandable_segments:True."),
        },
};

static gt_cost *find_setups(gt_advisor *advisor, double lost_ns)
{
    const gt_stretch *loop = &advisor->facts->loop;
    gt_finding *finding = gt_find(advisor, GT_SEVERITY_LOW, "The loop creates contexts or queues.");
    finding->evidence = gt_arena_format(
        advisor->arena, "It creates one %s. With their memory and the releasing, that takes %s.",
        gt_say_how_often(advisor, loop->tallies[GT_PATTERN_SETUP].count),
        gt_say_part(advisor, lost_ns));
    finding->action = gt_say_for_engine(
        advisor, "Create the context, its queues and its buffers once, before the loop.",
        "Create the context, its streams and its memory once, before the loop, and don't reset the "
        "device in it.");
    return gt_find_cost(advisor, finding, loop, GT_PATTERN_SETUP, lost_ns);
}

void gt_rule_allocation_churn(gt_advisor *advisor)
{
    const gt_facts *facts = advisor->facts;
    const gt_stretch *loop = &facts->loop;
    const gt_amount *made = &loop->tallies[GT_PATTERN_ALLOCATION];
    const gt_amount *freed = &loop->tallies[GT_PATTERN_FREE];
    const double setup_ns = loop->tallies[GT_PATTERN_SETUP].ns;
    const bool churns = made->count >= 1 && gt_is_habit(facts, GT_PATTERN_FREE);
    if (facts->iterations == 0)
        return;
    if (gt_is_habit(facts, GT_PATTERN_SETUP) && setup_ns > made->ns + freed->ns &&
        gt_is_worth_mending(loop, setup_ns)) {
        find_setups(advisor, setup_ns + made->ns + freed->ns)->fix =
            churns ? "reuse_buffers" : NULL;
        return;
    }
    if (!churns)
        return;
    gt_finding *finding = gt_find(advisor, GT_SEVERITY_LOW, "The loop allocates and frees memory.");
    finding->evidence = gt_arena_format(
        advisor->arena, "It allocates %s, %s on average. With the freeing, that takes %s.",
        gt_say_how_often(advisor, made->count), gt_say_bytes(advisor, made->bytes / made->count),
        gt_say_part(advisor, made->ns + freed->ns));
    finding->cause = gt_say_for_engine(
        advisor,
        "The driver has to find and map memory each time. Some leave that to a buffer's first use, "
        "where it isn't counted here.",
        "The driver has to find and map memory each time, and cudaFree also waits for the device.");
    finding->action = gt_say_in_language(advisor, &change);
    gt_find_cost(advisor, finding, loop, GT_PATTERN_ALLOCATION, made->ns + freed->ns)->fix =
        "reuse_buffers";
}
