/* The web page around a report's sections. */
#ifndef GT_REPORT_HTML_FRAME_H
#define GT_REPORT_HTML_FRAME_H

#include "report/html/sheet.h"
#include "report/sections.h"

/* A picture that stands in for a section of the text. */
typedef struct gt_picture {
    void (*section)(gt_page *page);
    void (*draw)(gt_sheet *sheet);
} gt_picture;

/* Both lists end in one that draws NULL. */
const char *gt_sheet_draw(gt_sheet *sheet, const gt_section *sections, const gt_picture *pictures);

#endif
