/* The program looks for a device, and then does its work without one. */
#include <math.h>

#include "advisors/program.h"
#include "advisors/words.h"

static const gt_wordings change = {
    .opencl = "Check which device the program asks for. `gputune devices` lists those that there "
              "are, and `gputune doctor` finds a driver that the loader misses.",
    .cuda = "Check CUDA_VISIBLE_DEVICES, and which device the program asks for. `gputune devices` "
            "lists those that there are.",
    .frameworks =
        {
            [GT_FRAMEWORK_OPENCV] = "Name the device in OPENCV_OPENCL_DEVICE, such as :GPU: or "
                                    ":CPU:, and pass UMats. By default OpenCV takes only a GPU.",
            [GT_FRAMEWORK_JAX] =
                "Set JAX_PLATFORMS=cuda, which makes JAX say why it can't use the device.",
            [GT_FRAMEWORK_PYTORCH] = "Move the model and its inputs with .to(\"cuda\"), and check "
                                     "torch.cuda.is_available().",
        },
};

void gt_rule_device_unused(gt_advisor *advisor)
{
    const gt_facts *facts = advisor->facts;
    const gt_amount *tallies = facts->run.tallies;
    const bool build_failed = tallies[GT_PATTERN_FAILED_BUILD].count > 0;
    /* Copying may be all that a program wants of a device. */
    const bool only_looked =
        tallies[GT_PATTERN_DISCOVERY].count > 0 &&
        tallies[GT_PATTERN_UPLOAD].count + tallies[GT_PATTERN_DOWNLOAD].count == 0;
    if (tallies[GT_PATTERN_LAUNCH].count > 0 || facts->dropped_calls > 0 ||
        !(build_failed || only_looked))
        return;
    gt_finding *finding = gt_find(advisor, GT_SEVERITY_HIGH, "The program launches nothing.");
    finding->evidence = build_failed ? "A build failed, and no kernel ran."
                                     : "It lists devices, and no kernel ran.";
    finding->cause = "If it did its work, it fell back to the CPU without saying so.";
    finding->action = build_failed ? "Print the build's log, and mend what it says."
                                   : gt_say_in_language(advisor, &change);
    gt_find_cost(advisor, finding, &facts->run,
                 build_failed ? GT_PATTERN_FAILED_BUILD : GT_PATTERN_DISCOVERY,
                 facts->run.use_ns[GT_USE_HOST])
        ->predicted_gain = NAN;
    finding->severity = GT_SEVERITY_HIGH;
}
