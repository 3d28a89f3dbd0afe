#include "report/watch/document.h"

#include <math.h>
#include <sys/wait.h>

#include "base/clock.h"
#include "profile/advice.h"
#include "profile/fields.h"

enum {
    DIGITS = 4
};

static json_t *seconds_new(double time_ns)
{
    return gt_field_figure_new(time_ns / GT_SECOND, DIGITS);
}

static void put_text(json_t *object, const char *key, const char *text)
{
    if (text != NULL)
        gt_field_put(object, key, gt_field_string_new(text));
}

static json_t *apis_new(const gt_facts *facts)
{
    json_t *apis = json_array();
    for (gt_engine engine = 0; engine < GT_ENGINE_COMMAND; engine++) {
        if (facts->uses[engine])
            json_array_append_new(apis, json_string(gt_engine_name(engine)));
    }
    return apis;
}

static json_t *calls_new(const gt_facts *facts)
{
    json_t *calls = json_object();
    for (size_t i = 0; i < facts->function_count; i++) {
        const gt_function_use *function = &facts->functions[i];
        gt_field_put(calls, function->name,
                     json_pack("{sI so}", "count", (json_int_t)(function->count & INT64_MAX),
                               "seconds", seconds_new(function->ns)));
    }
    return calls;
}

/* Each is rounded as a running sum, so that they still add up to 1. */
static json_t *shares_new(const gt_stretch *stretch)
{
    static const double parts = 1e6;
    json_t *shares = json_object();
    double sum_ns = 0, given = 0;
    for (gt_use use = 0; use < GT_USE_COUNT; use++) {
        sum_ns += stretch->use_ns[use];
        const double total =
            use + 1 < GT_USE_COUNT ? round(parts * sum_ns / fmax(stretch->ns, 1)) : parts;
        gt_field_put(shares, gt_use_name(use), json_real((total - given) / parts));
        given = total;
    }
    return shares;
}

static void put_obstacles(json_t *document, const gt_facts *facts)
{
    json_t *list = facts->obstacle_count > 0 ? json_array() : NULL;
    for (size_t i = 0; i < facts->obstacle_count; i++)
        json_array_append_new(list, json_pack("{so ss}", "program",
                                              gt_field_string_new(facts->obstacles[i].program),
                                              "reason", facts->obstacles[i].reason));
    if (list != NULL)
        gt_field_put(document, "could_not_attach", list);
}

static void put_fixes(json_t *document, const gt_foreground *run, gt_fixes fixes)
{
    json_t *object = fixes != 0 ? json_object() : NULL;
    for (gt_fix fix = 0; fix < GT_FIX_COUNT; fix++) {
        if (gt_fixes_get(fixes, fix) != 0)
            gt_field_put(object, gt_fix_names[fix].name,
                         json_pack("{ss sI}", "value",
                                   gt_fix_names[fix].values[gt_fixes_get(fixes, fix)], "calls",
                                   (json_int_t)(run->applied[fix] & INT64_MAX)));
    }
    if (object != NULL)
        gt_field_put(document, "fixes", object);
}

json_t *gt_watch_document_new(const char *program, const gt_foreground *run, gt_fixes fixes,
                              const gt_advice *advice)
{
    const gt_facts *facts = &run->facts;
    json_t *document = json_pack("{so si so so}", "program", gt_field_string_new(program), "exit",
                                 gt_foreground_exit_code(run), "seconds",
                                 seconds_new((double)run->ns), "apis", apis_new(facts));
    if (run->timed_up)
        gt_field_put(document, "time_up", json_true());
    else if (WIFSIGNALED(run->status))
        gt_field_put(document, "signal", json_integer(WTERMSIG(run->status)));
    put_text(document, "device", facts->device.name);
    put_obstacles(document, facts);
    put_fixes(document, run, fixes);
    if (facts->iterations > 0)
        gt_field_put(document, "loop",
                     json_pack("{sI so so}", "iterations",
                               (json_int_t)(facts->iterations & INT64_MAX), "per_second",
                               gt_field_figure_new(GT_SECOND / facts->iteration_ns, DIGITS),
                               "seconds", seconds_new(facts->loop.ns)));
    gt_field_put(document, "time", shares_new(&facts->loop));
    gt_field_put(document, "advice", gt_advice_findings_new(advice, &(gt_setting){0}));
    gt_advice_put_remarks(document, advice);
    gt_field_put(document, "calls", calls_new(facts));
    if (facts->dropped_calls > 0)
        gt_field_put(document, "dropped_calls",
                     json_integer((json_int_t)(facts->dropped_calls & INT64_MAX)));
    return document;
}
