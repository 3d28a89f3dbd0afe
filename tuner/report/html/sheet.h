/* The web page while it is drawn.
 *
 * Pictures place their marks by percentages and have no viewBox, so they stretch to any width while
 * their text keeps its size. */
#ifndef GT_REPORT_HTML_SHEET_H
#define GT_REPORT_HTML_SHEET_H

#include "model/evidence.h"
#include "report/page.h"

typedef struct gt_sheet {
    gt_page page; /* first, so that a page's callback can find its sheet */
    const gt_evidence *run;
    const char *list; /* the tag of the list that is open, or NULL */
    bool titled;
} gt_sheet;

extern const char *const gt_sheet_style[]; /* ends in NULL */

void gt_sheet_add_block(gt_page *page, gt_block block, const char *label, const char *text);

/* Ends any list and writes the heading that waits. Markup may then be added to what it returns. */
gt_text *gt_sheet_begin(gt_sheet *sheet);

/* Anyone's text, made safe as an element's content. */
const char *gt_html_escape(gt_arena *arena, const char *text);

void gt_sheet_trials(gt_sheet *sheet);
void gt_sheet_curves(gt_sheet *sheet);
void gt_sheet_trade_offs(gt_sheet *sheet);
void gt_sheet_effects(gt_sheet *sheet);
void gt_sheet_timelines(gt_sheet *sheet);

#endif
