/* The web page around a report's sections. */
#ifndef GT_REPORT_HTML_FRAME_H
#define GT_REPORT_HTML_FRAME_H

#include "report/html/sheet.h"
#include "report/sections.h"

/* How every page starts. */
#define GT_PAGE_OPENING                                                                            \
    "<!DOCTYPE html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n"                      \
    "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n"                   \
    "<meta http-equiv=\"Content-Security-Policy\" "                                                \
    "content=\"default-src 'none'; style-src 'unsafe-inline'\">\n"

/* A picture that stands in for a section of the text. */
typedef struct gt_picture {
    void (*section)(gt_page *page);
    void (*draw)(gt_sheet *sheet);
} gt_picture;

/* Both lists end in one that draws NULL. */
const char *gt_sheet_draw(gt_sheet *sheet, const gt_section *sections, const gt_picture *pictures);

#endif
