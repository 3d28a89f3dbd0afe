/* The text report while it is drawn: the entry, and lines of at most 80 columns. */
#ifndef GT_REPORT_PAGE_H
#define GT_REPORT_PAGE_H

#include <jansson.h>

#include "base/text.h"
#include "model/goal.h"

typedef enum gt_block {
    GT_BLOCK_PARAGRAPH,
    GT_BLOCK_ROW, /* the only one with a label; a bullet's is "-" */
    GT_BLOCK_VERBATIM,
} gt_block;

typedef struct gt_page {
    gt_arena *arena;
    gt_text text;
    const char *heading; /* waits for the section's first line, so an empty section has none */
    /* Unless NULL, it is handed the text in place of any layout here, and minds the heading. */
    void (*add_block)(struct gt_page *page, gt_block block, const char *label, const char *text);

    const char *workload_name;
    const json_t *entry;
    const json_t *result;
    const json_t *baseline;
    const json_t *evidence;
    gt_goal goal;
} gt_page;

gt_page gt_page_begin(gt_arena *arena, const char *workload_name, const json_t *entry);

/* Each cleans its text, which may be anyone's, and wraps it. A row has its label in a column. */
void gt_page_paragraph(gt_page *page, const char *text);
void gt_page_bullet(gt_page *page, const char *text);
void gt_page_row(gt_page *page, const char *label, size_t label_columns, const char *text);

/* Cleaned and indented, but not wrapped. */
void gt_page_verbatim(gt_page *page, const char *text);

void gt_page_blank_line(gt_page *page);

/* The same words, which no line break will part unless they are longer than a line. */
const char *gt_page_unbroken(const gt_page *page, const char *text);

/* A knob's value, in quotes if it holds a space or a comma. */
const char *gt_page_value(const gt_page *page, const json_t *value);

/* "crashed", for a `status` of the entry. */
const char *gt_page_status(const char *status, bool several);

#endif
