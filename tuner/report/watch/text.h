/* The report on a watched program, drawn from its document. */
#ifndef GT_REPORT_WATCH_TEXT_H
#define GT_REPORT_WATCH_TEXT_H

#include "report/sections.h"

/* In their order, for the web page too. The last draws NULL. */
extern const gt_section gt_watch_sections[];

/* The two that the web page draws as pictures. The text has no timeline. */
void gt_watch_section_shares(gt_page *page);
void gt_watch_section_timeline(gt_page *page);

const char *gt_watch_shares_heading(const gt_page *page);

gt_page gt_watch_page_begin(gt_arena *arena, const json_t *document);

const char *gt_watch_text(gt_arena *arena, const json_t *document);

#endif
