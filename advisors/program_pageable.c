/* A watched program copies from or to memory that the device can't reach. */
#include <math.h>

#include "advisors/pinning.h"
#include "advisors/program.h"
#include "advisors/words.h"
#include "base/clock.h"

void gt_rule_program_pageable(gt_advisor *advisor)
{
    const gt_facts *facts = gt_facts_of(advisor);
    const gt_pinnable up = gt_pinnable_copies(facts, GT_STAGE_UPLOAD);
    const gt_pinnable down = gt_pinnable_copies(facts, GT_STAGE_DOWNLOAD);
    if (!gt_is_worth_mending(&facts->loop, up.saved_ns + down.saved_ns))
        return;
    gt_finding *finding = gt_find(advisor, GT_SEVERITY_LOW, "Copies go through pageable memory.");
    finding->evidence = gt_arena_format(advisor->arena, "They take %s. Link %s, empty launch %s.",
                                        gt_say_part(advisor, up.tally.ns + down.tally.ns),
                                        gt_format_bandwidth(advisor->arena, facts->link.up),
                                        gt_say_time(advisor, facts->empty_launch_ns.value));
    finding->action = gt_say_pinned_calls(advisor);
    gt_find_cost(advisor, finding, &facts->loop, (up.saved_ns >= down.saved_ns ? up : down).pattern,
                 up.saved_ns + down.saved_ns)
        ->fix = "copy_threads";
}
