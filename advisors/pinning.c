#include "advisors/pinning.h"

#include <math.h>

#include "base/clock.h"

gt_pinnable gt_pinnable_copies(const gt_facts *facts, gt_stage stage)
{
    const bool uploads = stage == GT_STAGE_UPLOAD;
    const bool shares = facts->device.shares_host_memory;
    /* A device that shares the host's memory suffers only from pages that don't exist yet. */
    const gt_pattern pattern = uploads  ? GT_PATTERN_PAGEABLE_UPLOAD
                               : shares ? GT_PATTERN_UNTOUCHED_DOWNLOAD
                                        : GT_PATTERN_PAGEABLE_DOWNLOAD;
    const gt_amount tally = uploads && shares ? (gt_amount){0} : facts->loop.tallies[pattern];
    const double rate = uploads ? facts->link.up : facts->link.down;
    /* A copy that is waited for takes as long to start and to report as an empty kernel does. */
    const double pinned_ns =
        rate > 0 ? tally.count * facts->empty_launch_ns.value + tally.bytes / rate * GT_SECOND : 0;
    return (gt_pinnable){pattern, tally, fmax(tally.ns - pinned_ns, 0)};
}
