#include "report/text.h"

#include "profile/fields.h"
#include "report/sections.h"

static const struct {
    const char *heading;
    void (*draw)(gt_page *page);
} sections[] = {
    {NULL, gt_section_verdict},
    {NULL, gt_section_summary},
    {"What to change first", gt_section_steps},
    {NULL, gt_section_caveats},
    {"Findings", gt_section_findings},
    {"What each knob does, changed from this setting", gt_section_explanations},
    {"Checked and fine", gt_section_fine},
    {"What failed", gt_section_failures},
    {"What could not be measured", gt_section_unmeasured},
};

const char *gt_report_text(gt_arena *arena, const char *workload_name, const json_t *entry)
{
    gt_page page = {
        .arena = arena,
        .text = {.arena = arena},
        .workload_name = workload_name,
        .entry = entry,
        .result = json_object_get(entry, "result"),
        .baseline = json_object_get(entry, "baseline"),
        .evidence = json_object_get(entry, "evidence"),
        .goal = gt_field_goal(arena, entry),
    };
    for (size_t i = 0; i < GT_COUNT(sections); i++) {
        page.heading = sections[i].heading;
        sections[i].draw(&page);
    }
    return gt_text_string(&page.text);
}
