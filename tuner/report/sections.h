/* The parts of the text report. Each draws nothing if the entry gives it nothing to say. */
#ifndef GT_REPORT_SECTIONS_H
#define GT_REPORT_SECTIONS_H

#include "report/page.h"

typedef struct gt_section {
    const char *heading;
    void (*draw)(gt_page *page);
} gt_section;

/* In their order, for the web page too. The last draws NULL. */
extern const gt_section gt_sections[];

/* The first screen: the answer in a sentence, the setting and its figures, and what to doubt. */
void gt_section_verdict(gt_page *page);
void gt_section_summary(gt_page *page);
void gt_section_caveats(gt_page *page);

/* The most pressing findings, a line each; all of them in full; and the checks that found none. */
void gt_section_steps(gt_page *page);
void gt_section_findings(gt_page *page);
void gt_section_fine(gt_page *page);

/* The costliest findings about a watched program, a line each. The first says how many it has. */
size_t gt_section_predicted_steps(gt_page *page);
void gt_section_source_changes(gt_page *page);
/* Of such a finding; NULL if it has none. */
const char *gt_section_place(const gt_page *page, const json_t *finding);
const char *gt_section_cost(const gt_page *page, const json_t *finding);
const char *gt_section_fix(const gt_page *page, const json_t *finding);
/* The remarks under that key of the entry's evidence. */
void gt_section_remarks(gt_page *page, const char *key);

void gt_section_rates(gt_page *page);
void gt_section_batch_chart(gt_page *page);
void gt_section_trade_offs(gt_page *page);
void gt_section_timelines(gt_page *page);
void gt_section_explanations(gt_page *page);
void gt_section_failures(gt_page *page);
void gt_section_unmeasured(gt_page *page);

/* Adds the knobs whose values `other`, which may be NULL, doesn't share. */
void gt_section_settings(const gt_page *page, const json_t *settings, const json_t *other,
                         gt_text *text);

/* What one of the entry's trade-offs changes in its setting. */
const char *gt_section_trade_off_changes(const gt_page *page, const json_t *trade_off);

/* "11,100,000 items/s" or "latency_p50 183 us". */
const char *gt_section_metric(const gt_page *page, const gt_metric *metric);

/* "Baseline: 4 requests in 108 us", and "35%". */
const char *gt_section_timeline_title(const gt_page *page, bool winner, double requests,
                                      double length_ns);
const char *gt_section_busy_share(const gt_page *page, double share);

/* Whether the entry's setting gave any figure. */
bool gt_section_has_figures(const gt_page *page);

#endif
