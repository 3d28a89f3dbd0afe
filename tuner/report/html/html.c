#include "report/html/html.h"

#include "report/html/frame.h"

static const gt_picture pictures[] = {
    {gt_section_batch_chart, gt_sheet_trials},    {gt_section_rates, gt_sheet_curves},
    {gt_section_trade_offs, gt_sheet_trade_offs}, {gt_section_timelines, gt_sheet_timelines},
    {gt_section_explanations, gt_sheet_effects},  {NULL, NULL},
};

const char *gt_report_html(gt_arena *arena, const char *workload_name, const json_t *entry,
                           const gt_evidence *run)
{
    gt_sheet sheet = {.page = gt_page_begin(arena, workload_name, entry), .run = run};
    return gt_sheet_draw(&sheet, gt_sections, pictures);
}
