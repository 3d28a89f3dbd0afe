#include "report/html/sheet.h"

#include <ctype.h>
#include <string.h>

const char *gt_html_escape(gt_arena *arena, const char *text)
{
    static const char special[] = "&<>\"'";
    static const char *const entities[] = {"&amp;", "&lt;", "&gt;", "&quot;", "&#39;"};
    gt_text safe = {.arena = arena};
    for (const char *at = gt_text_clean(arena, text, strlen(text)); *at != '\0';) {
        const size_t plain = strcspn(at, special);
        gt_text_add_bytes(&safe, at, plain);
        at += plain;
        if (*at != '\0')
            gt_text_add(&safe, entities[strchr(special, *at++) - special]);
    }
    return gt_text_string(&safe);
}

/* `list` is the tag of the list that the next element belongs in, or NULL. */
static gt_text *begin_in(gt_sheet *sheet, const char *list)
{
    gt_page *page = &sheet->page;
    if (sheet->list != NULL && (page->heading != NULL || !gt_text_equal(sheet->list, list))) {
        gt_text_format(&page->text, "</%s>\n", sheet->list);
        sheet->list = NULL;
    }
    if (page->heading != NULL)
        gt_text_format(&page->text, "<h2>%s</h2>\n", gt_html_escape(page->arena, page->heading));
    if (list != NULL && sheet->list == NULL)
        gt_text_format(&page->text, "<%s>\n", list);
    page->heading = NULL;
    sheet->list = list;
    return &page->text;
}

gt_text *gt_sheet_begin(gt_sheet *sheet)
{
    return begin_in(sheet, NULL);
}

void gt_sheet_add_block(gt_page *page, gt_block block, const char *label, const char *text)
{
    gt_sheet *sheet = (gt_sheet *)page;
    const char *safe = gt_html_escape(page->arena, text);
    const char *tag = block == GT_BLOCK_VERBATIM ? "pre" : sheet->titled ? "p" : "h1";
    const bool bullet = gt_text_equal(label, "-");
    if (block != GT_BLOCK_ROW)
        gt_text_format(gt_sheet_begin(sheet), "<%s>%s</%s>\n", tag, safe, tag);
    else if (bullet || (isdigit((unsigned char)label[0]) && label[strlen(label) - 1] == '.'))
        gt_text_format(begin_in(sheet, bullet ? "ul" : "ol"), "<li>%s</li>\n", safe);
    else
        gt_text_format(begin_in(sheet, "dl"), "<dt>%s</dt><dd>%s</dd>\n",
                       gt_html_escape(page->arena, label), safe);
    sheet->titled = true;
}
