#include "advisors/pointers.h"

#include <string.h>

#include "base/text.h"

enum {
    UPLOAD = 1 << GT_STAGE_UPLOAD,
    LAUNCH = 1 << GT_STAGE_KERNELS,
    DOWNLOAD = 1 << GT_STAGE_DOWNLOAD,
};

static const struct {
    const char *id;
    unsigned stages;      /* whose calls the change is to */
    const char *measured; /* what a capture would measure, or NULL */
} rows[] = {
    {"no-overlap", UPLOAD | LAUNCH | DOWNLOAD, "overlap"},
    {"host-bound", 0, "requests in flight"},
    {"launch-bound", LAUNCH, "a batch"},
    {"hidden-copy", UPLOAD | DOWNLOAD, "other ways to transfer"},
    {"pageable-copies", UPLOAD | DOWNLOAD, NULL},
    {"zero-copy", UPLOAD | DOWNLOAD, NULL},
    {"late-submit", LAUNCH, NULL},
    {"parameter", LAUNCH, NULL},
    {"busy-wait", DOWNLOAD, NULL},
};

static const char *at_lines(const gt_advisor *advisor, unsigned stages, const char *action)
{
    gt_values lines = {0};
    for (gt_stage stage = 0; stage < GT_STAGE_COUNT; stage++) {
        if ((stages >> stage & 1) != 0 && advisor->evidence->lines[stage] != NULL)
            gt_values_add(advisor->arena, &lines, gt_string(advisor->evidence->lines[stage]));
    }
    gt_text text = {.arena = advisor->arena};
    for (size_t i = 0; i < lines.count; i++)
        gt_text_add_listed(&text, lines.items[i].string, i, lines.count, "and");
    return lines.count > 0
               ? gt_arena_format(advisor->arena, "%s: %s", gt_text_string(&text), action)
               : action;
}

void gt_point_findings(gt_advisor *advisor)
{
    for (size_t i = 0; i < advisor->advice.finding_count * GT_COUNT(rows); i++) {
        gt_finding *finding = &advisor->advice.findings[i / GT_COUNT(rows)];
        const size_t row = i % GT_COUNT(rows);
        if (strcmp(finding->id, rows[row].id) != 0 || finding->action == NULL)
            continue;
        if (advisor->facts != NULL && rows[row].measured != NULL)
            finding->action = gt_arena_format(advisor->arena,
                                              "%s 'gputune capture' writes the loop as a workload, "
                                              "to measure %s and other devices first.",
                                              finding->action, rows[row].measured);
        else if (advisor->evidence->lines != NULL)
            finding->action = at_lines(advisor, rows[row].stages, finding->action);
    }
}
