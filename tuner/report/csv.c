#include "report/csv.h"

#include <inttypes.h>
#include <string.h>

#include "base/text.h"
#include "profile/fields.h"

/* A spreadsheet runs a cell that starts with one of these, unless an apostrophe comes first. */
static void add_text(gt_text *csv, const char *text)
{
    const char *cell = gt_text_clean(csv->arena, text, strlen(text));
    const char *first = cell + strspn(cell, " \t\n");
    const bool formula = *first != '\0' && strchr("=+-@", *first) != NULL;
    const bool quoted = formula || strpbrk(cell, ",;\"\t\n") != NULL;
    gt_text_add(csv, formula ? "\"'" : quoted ? "\"" : "");
    for (const char *at = cell; *at != '\0'; at++) {
        gt_text_add_bytes(csv, *at == '\n' ? " " : at, 1);
        gt_text_add(csv, *at == '"' ? "\"" : "");
    }
    gt_text_add(csv, quoted ? "\"" : "");
}

static void add_value(gt_text *csv, const json_t *value)
{
    if (json_is_string(value))
        add_text(csv, json_string_value(value));
    else if (value != NULL)
        gt_text_add(csv, gt_value_text(csv->arena, gt_field_value(value)));
}

/* The columns come in groups, so that a knob and a metric may have one name. */
enum {
    KNOBS,
    METRICS,
    GROUP_COUNT,
    DIGITS = 6,
};

static void put_cells(json_t *cells[GROUP_COUNT], const gt_trial *trial)
{
    const gt_setting *setting = &trial->request.setting;
    for (size_t i = 0; i < setting->count; i++)
        gt_field_put(cells[KNOBS], setting->choices[i].name,
                     gt_field_value_new(setting->choices[i].value));
    for (size_t i = 0; i < trial->result.metrics.count; i++)
        gt_field_put_metric(cells[METRICS], &trial->result.metrics.items[i], DIGITS);
}

#define FIRST_COLUMNS "trial,phase,kind,status"
#define LAST_COLUMNS "requests,verified,seconds,detail"

/* Whether a column of gputune's, or of one of the first `groups`, has that name. */
static bool is_taken(gt_arena *arena, json_t *columns[GROUP_COUNT], size_t groups, const char *name)
{
    bool taken =
        strstr("," FIRST_COLUMNS "," LAST_COLUMNS ",", gt_arena_format(arena, ",%s,", name));
    for (size_t group = 0; group < groups; group++)
        taken = taken || json_object_get(columns[group], name) != NULL;
    return taken;
}

static bool is_builtin_metric(const char *name)
{
    json_t *keys = json_object();
    for (size_t i = 0; i < gt_builtin_metrics.count; i++)
        gt_field_put_metric(keys, &gt_builtin_metrics.items[i], DIGITS);
    const bool builtin = json_object_get(keys, name) != NULL;
    json_decref(keys);
    return builtin;
}

/* A name that is taken gets its group's prefix, as often as it takes. */
static void add_names(gt_text *csv, json_t *columns[GROUP_COUNT])
{
    static const char *const prefixes[] = {[KNOBS] = "knob_", [METRICS] = "metric_"};
    for (size_t group = 0; group < GROUP_COUNT; group++) {
        for (void *column = json_object_iter(columns[group]); column != NULL;
             column = json_object_iter_next(columns[group], column)) {
            const char *name = json_object_iter_key(column);
            for (size_t groups = group;
                 is_builtin_metric(name) ? group == KNOBS
                                         : is_taken(csv->arena, columns, groups, name);
                 groups = GROUP_COUNT)
                name = gt_arena_format(csv->arena, "%s%s", prefixes[group], name);
            gt_text_add(csv, ",");
            add_text(csv, name);
        }
    }
}

static void add_cells(gt_text *csv, json_t *columns[GROUP_COUNT], json_t *cells[GROUP_COUNT])
{
    for (size_t group = 0; group < GROUP_COUNT; group++) {
        for (void *column = json_object_iter(columns[group]); column != NULL;
             column = json_object_iter_next(columns[group], column)) {
            gt_text_add(csv, ",");
            add_value(csv, json_object_get(cells[group], json_object_iter_key(column)));
        }
    }
}

static void add_row(gt_text *csv, json_t *columns[GROUP_COUNT], size_t index, const gt_trial *trial)
{
    gt_arena scratch = {0};
    gt_text row = {.arena = &scratch};
    const gt_result *result = &trial->result;
    json_t *cells[GROUP_COUNT] = {json_object(), json_object()};
    put_cells(cells, trial);
    gt_text_format(&row, "%zu,%s,%s,%s", index, gt_phase_name(trial->request.phase),
                   gt_trial_kind_name(trial->request.kind), gt_status_name(result->status));
    add_cells(&row, columns, cells);
    gt_text_add(&row, ",");
    if (result->requests > 0)
        gt_text_format(&row, "%" PRIu64, result->requests);
    gt_text_format(&row, ",%s,%.6f,", result->verified ? "true" : "false",
                   (double)trial->cost_ns / 1e9);
    add_text(&row, result->detail != NULL ? result->detail : "");
    gt_text_format(csv, "%s\n", gt_text_string(&row));
    json_decref(cells[KNOBS]);
    json_decref(cells[METRICS]);
    gt_arena_release(&scratch);
}

const char *gt_report_csv(gt_arena *arena, const gt_trials *trials)
{
    json_t *columns[GROUP_COUNT] = {json_object(), json_object()};
    for (size_t i = 0; i < trials->count; i++)
        put_cells(columns, trials->items[i]);
    gt_text csv = {.arena = arena};
    gt_text_add(&csv, FIRST_COLUMNS);
    add_names(&csv, columns);
    gt_text_add(&csv, "," LAST_COLUMNS "\n");
    for (size_t i = 0; i < trials->count; i++)
        add_row(&csv, columns, i, trials->items[i]);
    json_decref(columns[KNOBS]);
    json_decref(columns[METRICS]);
    return gt_text_string(&csv);
}
