#include "profile/rates.h"

#include "profile/fields.h"

enum {
    DIGITS = 3,
    GIVEN_DIGITS = 6,
};

static void put_metric(json_t *object, const gt_metrics *metrics, const char *name)
{
    const gt_metric *metric = gt_metrics_find(metrics, name);
    if (metric != NULL)
        gt_field_put_metric(object, metric, DIGITS);
}

static void put_curve(json_t *load, const char *key, const gt_curve *curve)
{
    static const char *const drawn[] = {GT_THROUGHPUT, GT_LATENCY_P50, GT_LATENCY_P99};
    if (curve->count == 0)
        return;
    json_t *points = json_array();
    for (size_t i = 0; i < curve->count; i++) {
        json_t *point = json_object();
        for (size_t k = 0; k < GT_COUNT(drawn); k++)
            put_metric(point, &curve->points[i], drawn[k]);
        json_array_append_new(points, point);
    }
    json_object_set_new(load, key,
                        json_pack("{so so}", GT_CAPACITY,
                                  gt_field_figure_new(curve->capacity, DIGITS), "rates", points));
}

static json_t *load_new(const gt_evidence *evidence)
{
    const gt_load *given = &evidence->load;
    json_t *load = json_pack("{ss so}", "arrivals", gt_arrival_kind_name(given->arrivals), "rate",
                             given->rate > 0 ? gt_field_figure_new(given->rate, GIVEN_DIGITS)
                                             : json_string("max"));
    put_curve(load, "winner", &evidence->winner_curve);
    put_curve(load, "baseline", &evidence->baseline_curve);
    return load;
}

static json_t *trade_offs_new(const gt_evidence *evidence)
{
    const gt_trade_offs *all = &evidence->trade_offs;
    json_t *list = json_array();
    for (const gt_measured *other = all->settings; other < all->settings + all->count; other++) {
        const gt_setting changes =
            gt_setting_changes(&other->setting, &evidence->verdict.winner.setting);
        json_t *result = json_object();
        for (size_t i = 0; i < all->metrics.count; i++)
            put_metric(result, &other->result.metrics, all->metrics.items[i].string);
        json_array_append_new(list, json_pack("{so so}", "changes", gt_field_settings_new(&changes),
                                              "result", result));
    }
    return list;
}

void gt_rates_put(json_t *object, const gt_evidence *evidence)
{
    if (gt_load_is_given(&evidence->load))
        json_object_set_new(object, "load", load_new(evidence));
    if (evidence->trade_offs.count > 0)
        json_object_set_new(object, "trade_offs", trade_offs_new(evidence));
}
