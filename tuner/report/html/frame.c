#include "report/html/frame.h"

static void draw(gt_sheet *sheet, const gt_section *section, const gt_picture *pictures)
{
    sheet->page.heading = section->heading;
    while (pictures->draw != NULL && pictures->section != section->draw)
        pictures++;
    if (pictures->draw != NULL)
        pictures->draw(sheet);
    else
        section->draw(&sheet->page);
}

const char *gt_sheet_draw(gt_sheet *sheet, const gt_section *sections, const gt_picture *pictures)
{
    sheet->page.add_block = gt_sheet_add_block;
    gt_text *html = &sheet->page.text;
    gt_text_format(html, GT_PAGE_OPENING "<title>%s - gputune</title>\n<style>\n",
                   gt_html_escape(sheet->page.arena, sheet->page.workload_name));
    for (const char *const *rule = gt_sheet_style; *rule != NULL; rule++)
        gt_text_format(html, "%s\n", *rule);
    gt_text_add(html, "</style>\n</head>\n<body>\n<main>\n");
    for (const gt_section *section = sections; section->draw != NULL; section++)
        draw(sheet, section, pictures);
    sheet->page.heading = NULL;
    gt_text_format(gt_sheet_begin(sheet),
                   "</main>\n<footer>gputune %s</footer>\n</body>\n</html>\n", GT_VERSION);
    return gt_text_string(html);
}
