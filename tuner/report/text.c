#include "report/text.h"

#include "report/sections.h"

const gt_section gt_sections[] = {
    {NULL, gt_section_verdict},
    {NULL, gt_section_summary},
    {"What to change first", gt_section_steps},
    {"What a change to the source is predicted to give", gt_section_source_changes},
    {NULL, gt_section_caveats},
    {"Findings", gt_section_findings},
    {"Latency against rate", gt_section_rates},
    {NULL, gt_section_batch_chart},
    {"Trade-offs that were seen, in timings that no race has confirmed", gt_section_trade_offs},
    {"The device's timelines, each on its own scale", gt_section_timelines},
    {"What each knob does, changed from this setting", gt_section_explanations},
    {"Checked and fine", gt_section_fine},
    {"What failed", gt_section_failures},
    {"What could not be measured", gt_section_unmeasured},
    {NULL, NULL},
};

const char *gt_report_text(gt_arena *arena, const char *workload_name, const json_t *entry)
{
    gt_page page = gt_page_begin(arena, workload_name, entry);
    for (const gt_section *section = gt_sections; section->draw != NULL; section++) {
        page.heading = section->heading;
        section->draw(&page);
    }
    return gt_text_string(&page.text);
}
