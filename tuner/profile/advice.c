#include "profile/advice.h"

#include <math.h>

#include "model/cost.h"
#include "profile/fields.h"

static void put_text(json_t *object, const char *key, const char *text)
{
    if (text != NULL)
        json_object_set_new(object, key, gt_field_string_new(text));
}

static void put_changes(json_t *object, const char *key, const gt_setting *setting,
                        const gt_setting *baseline)
{
    const gt_setting changes = gt_setting_changes(setting, baseline);
    if (changes.count > 0)
        json_object_set_new(object, key, gt_field_settings_new(&changes));
}

static void put_cost(json_t *object, const gt_cost *cost)
{
    gt_field_put(object, "share", gt_field_figure_new(cost->share, 3));
    put_text(object, "share_of", cost->of_run ? "run" : NULL);
    put_text(object, "where", cost->place.where);
    put_text(object, "called_from", cost->place.caller);
    put_text(object, "call", cost->place.function);
    if (isfinite(cost->predicted_gain))
        gt_field_put(object, "predicted_gain", gt_field_figure_new(cost->predicted_gain, 3));
    put_text(object, "fix", cost->fix);
    if (cost->fix_gain.known)
        gt_field_put(object, "fix_gain", gt_field_figure_new(cost->fix_gain.value, 3));
}

static json_t *finding_new(const gt_finding *finding, const gt_setting *baseline)
{
    json_t *object =
        json_pack("{ss ss}", "id", finding->id, "severity", gt_severity_name(finding->severity));
    put_text(object, "summary", finding->summary);
    put_text(object, "evidence", finding->evidence);
    put_text(object, "cause", finding->cause);
    put_text(object, "action", finding->action);
    if (finding->cost != NULL)
        put_cost(object, finding->cost);
    if (!isfinite(finding->gain)) {
        put_text(object, "not_tried", finding->not_tried);
        return object;
    }
    json_object_set_new(object, "gain", gt_field_figure_new(finding->gain, 3));
    put_text(object, "gain_in", finding->gain_in);
    put_changes(object, "from", &finding->from, baseline);
    put_changes(object, "to", &finding->to, baseline);
    return object;
}

json_t *gt_advice_findings_new(const gt_advice *advice, const gt_setting *baseline)
{
    json_t *findings = json_array();
    for (size_t i = 0; i < advice->finding_count; i++)
        json_array_append_new(findings, finding_new(&advice->findings[i], baseline));
    return findings;
}

static void put_remarks(json_t *evidence, const char *key, const gt_remark *remarks, size_t count)
{
    if (count == 0)
        return;
    json_t *list = json_array();
    for (size_t i = 0; i < count; i++)
        json_array_append_new(list, json_pack("{ss ss* so}", "id", remarks[i].id, "of",
                                              remarks[i].subject, "text",
                                              gt_field_string_new(remarks[i].text)));
    json_object_set_new(evidence, key, list);
}

void gt_advice_put_remarks(json_t *evidence, const gt_advice *advice)
{
    put_remarks(evidence, "fine", advice->fine, advice->fine_count);
    put_remarks(evidence, "unmeasured", advice->unmeasured, advice->unmeasured_count);
}
