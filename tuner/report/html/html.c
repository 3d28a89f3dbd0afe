#include "report/html/html.h"

#include "report/html/sheet.h"
#include "report/sections.h"

/* The sections of the text report that a picture stands in for. */
static const struct {
    void (*section)(gt_page *page);
    void (*picture)(gt_sheet *sheet);
} pictures[] = {
    {gt_section_batch_chart, gt_sheet_trials},
    {gt_section_timelines, gt_sheet_timelines},
    {gt_section_explanations, gt_sheet_effects},
};

static void draw(gt_sheet *sheet, const gt_section *section)
{
    sheet->page.heading = section->heading;
    for (size_t i = 0; i < GT_COUNT(pictures); i++) {
        if (pictures[i].section == section->draw) {
            pictures[i].picture(sheet);
            return;
        }
    }
    section->draw(&sheet->page);
}

const char *gt_report_html(gt_arena *arena, const char *workload_name, const json_t *entry,
                           const gt_evidence *run)
{
    gt_sheet sheet = {.page = gt_page_begin(arena, workload_name, entry), .run = run};
    sheet.page.add_block = gt_sheet_add_block;
    gt_text *html = &sheet.page.text;
    gt_text_format(html,
                   "<!DOCTYPE html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n"
                   "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n"
                   "<meta http-equiv=\"Content-Security-Policy\" "
                   "content=\"default-src 'none'; style-src 'unsafe-inline'\">\n"
                   "<title>%s - gputune</title>\n<style>\n",
                   gt_html_escape(arena, workload_name));
    for (const char *const *rule = gt_sheet_style; *rule != NULL; rule++)
        gt_text_format(html, "%s\n", *rule);
    gt_text_add(html, "</style>\n</head>\n<body>\n<main>\n");
    for (const gt_section *section = gt_sections; section->draw != NULL; section++)
        draw(&sheet, section);
    sheet.page.heading = NULL;
    gt_text_format(gt_sheet_begin(&sheet),
                   "</main>\n<footer>gputune %s</footer>\n</body>\n</html>\n", GT_VERSION);
    return gt_text_string(html);
}
