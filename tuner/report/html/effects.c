/* A card for each swept knob, with a bar for each of its values. */
#include <math.h>

#include "report/html/sheet.h"

static bool has_bar(const gt_variation *variation)
{
    return variation->status == GT_STATUS_OK && isfinite(variation->gain.ratio) &&
           variation->gain.ratio > 0;
}

static const char *figure_of(gt_arena *arena, const gt_goal *goal, const gt_variation *variation)
{
    const gt_metric *metric = gt_metrics_find(&variation->metrics, goal->metric);
    gt_text tip = {.arena = arena};
    if (metric != NULL)
        gt_text_format(&tip, "%s %s", metric->name,
                       gt_format_quantity(arena, metric->value, metric->unit));
    if (variation->also.count > 0)
        gt_text_format(&tip, ", with %s", gt_setting_text(arena, &variation->also));
    if (variation->broken_limit != NULL)
        gt_text_format(&tip, ", breaks the limit on %s", variation->broken_limit);
    return gt_html_escape(arena, gt_text_string(&tip));
}

/* The goal's metric over the winner's, so that a bar's length is the metric's. */
static double ratio_of(const gt_goal *goal, const gt_variation *variation)
{
    return goal->maximize ? variation->gain.ratio : 1 / variation->gain.ratio;
}

static void add_bar(gt_text *html, const gt_goal *goal, const gt_variation *variation, bool chosen,
                    double longest)
{
    gt_arena *arena = html->arena;
    const char *style = chosen ? "chosen" : "";
    gt_text_format(html, "<span class=\"%s\">%s</span>", style,
                   gt_html_escape(arena, gt_value_text(arena, variation->value)));
    if (!has_bar(variation)) {
        const bool failed = gt_status_is_failure(variation->status);
        gt_text_format(
            html, "<span class=\"none%s\">%s</span>\n", failed ? " failed" : "",
            gt_status_phrase(failed ? variation->status : GT_STATUS_NOT_MEASURED, false));
        return;
    }
    const double ratio = ratio_of(goal, variation);
    gt_text_format(html,
                   "<span title=\"%s\"><i class=\"%s\" style=\"width:%.1f%%\"></i></span>"
                   "<span class=\"figure %s\">%s%%</span>\n",
                   figure_of(arena, goal, variation),
                   variation->broken_limit != NULL ? "over" : style, 100 * ratio / longest, style,
                   gt_format_number(arena, gt_round_digits(100 * ratio, ratio < 1 ? 2 : 3)));
}

static void add_card(gt_text *html, const gt_evidence *run, const gt_effect *effect)
{
    const gt_value *chosen = gt_setting_get(&run->verdict.winner.setting, effect->knob);
    double longest = 1;
    for (size_t i = 0; i < effect->count; i++) {
        if (has_bar(&effect->variations[i]))
            longest = fmax(longest, ratio_of(&run->goal, &effect->variations[i]));
    }
    gt_text_format(html, "<div class=\"card\"><h3>%s</h3><div class=\"bars\">\n",
                   gt_html_escape(html->arena, effect->knob));
    for (size_t i = 0; i < effect->count; i++) {
        const gt_variation *variation = &effect->variations[i];
        add_bar(html, &run->goal, variation,
                chosen != NULL && gt_value_equal(*chosen, variation->value), longest);
    }
    gt_text_add(html, "</div>");
    if (effect->why != NULL)
        gt_text_format(html, "<p>%s</p>", gt_html_escape(html->arena, effect->why));
    gt_text_add(html, "</div>\n");
}

void gt_sheet_effects(gt_sheet *sheet)
{
    const gt_evidence *run = sheet->run;
    if (run->verdict.effect_count == 0)
        return;
    gt_text *html = gt_sheet_begin(sheet);
    gt_text_format(html,
                   "<p><small>Each bar is %s as a share of this setting's, which is in bold: %s is "
                   "better.%s</small></p>\n<div class=\"cards\">\n",
                   gt_html_escape(html->arena, run->goal.metric),
                   run->goal.maximize ? "longer" : "shorter",
                   run->goal.limits.count > 0 ? " A striped bar breaks a limit." : "");
    for (size_t i = 0; i < run->verdict.effect_count; i++)
        add_card(html, run, &run->verdict.effects[i]);
    gt_text_add(html, "</div>\n");
}
