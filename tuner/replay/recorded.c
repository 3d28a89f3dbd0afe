#include "replay/recorded.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "base/units.h"
#include "replay/recorded_csv.h"

#define DIGITS "0123456789"

static bool has_row(void *context, const gt_point *point)
{
    const gt_point_set *rows = context;
    return gt_point_set_find(rows, point) < rows->count;
}

/* A number if it reads as one, with a decimal point or a decimal comma; else the text. */
static gt_value parse_cell(const char *cell)
{
    char text[80];
    if (strlen(cell) >= sizeof text)
        return gt_string(cell);
    memcpy(text, cell, strlen(cell) + 1);
    char *comma = strchr(text, ',');
    if (comma != NULL)
        *comma = '.';
    int64_t integer = 0;
    double real = 0;
    if (gt_parse_integer(text, &integer))
        return gt_integer(integer);
    return gt_parse_real(text, &real) ? gt_real(real) : gt_string(cell);
}

/* Numbers in rising order, then strings. */
static int compare_values(const void *a, const void *b)
{
    const gt_value left = *(const gt_value *)a;
    const gt_value right = *(const gt_value *)b;
    if (left.kind == GT_VALUE_STRING)
        return right.kind == GT_VALUE_STRING ? strcmp(left.string, right.string) : 1;
    if (right.kind == GT_VALUE_STRING)
        return -1;
    if (left.kind == GT_VALUE_INTEGER && right.kind == GT_VALUE_INTEGER)
        return (left.integer > right.integer) - (left.integer < right.integer);
    return (gt_value_number(left) > gt_value_number(right)) -
           (gt_value_number(left) < gt_value_number(right));
}

/* Where `value` is in the sorted list, or where it belongs. */
static size_t sorted_index(const gt_values *values, gt_value value)
{
    size_t low = 0;
    for (size_t high = values->count; low < high;) {
        const size_t middle = (low + high) / 2;
        if (compare_values(&values->items[middle], &value) < 0)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static bool read_axis(gt_arena *arena, const gt_csv *csv, size_t column, gt_axis *axis,
                      gt_error *error)
{
    gt_arena scratch = {0};
    gt_value *all = GT_NEW(&scratch, gt_value, csv->row_count);
    size_t count = 0;
    for (size_t row = 1; row < csv->row_count; row++) {
        const char *cell = gt_csv_cell(csv, row, column);
        if (row == 1 || strcmp(cell, gt_csv_cell(csv, row - 1, column)) != 0)
            all[count++] = parse_cell(cell);
    }
    qsort(all, count, sizeof *all, compare_values);
    *axis = (gt_axis){.name = gt_csv_cell(csv, 0, column)};
    for (size_t i = 0; i < count; i++) {
        if (i == 0 || compare_values(&all[i - 1], &all[i]) != 0)
            *GT_PUSH(arena, axis->values.items, axis->values.count) = all[i];
    }
    gt_arena_release(&scratch);
    return axis->values.count <= GT_MAX_AXIS_VALUES ||
           GT_FAIL_ON_LINE(error, csv, csv->lines[0], "'%s' is over the limit of %d values",
                           axis->name, GT_MAX_AXIS_VALUES);
}

typedef struct layout {
    size_t time;
    const char *decimal_marks;
    size_t knobs[GT_MAX_KNOBS];
    size_t knob_count;
} layout;

static bool read_header(const gt_csv *csv, layout *columns, gt_error *error)
{
    const size_t line = csv->lines[0];
    *columns = (layout){.time = SIZE_MAX};
    for (size_t column = 0; column < csv->column_count; column++) {
        const char *name = gt_csv_cell(csv, 0, column);
        if (name[0] == '\0')
            return GT_FAIL_ON_LINE(error, csv, line, "column %zu has no name", column + 1);
        const bool is_time = strcasecmp(name, "time_ms") == 0;
        bool repeated = is_time && columns->time != SIZE_MAX;
        for (size_t other = 0; other < column; other++)
            repeated = repeated || strcmp(name, gt_csv_cell(csv, 0, other)) == 0;
        if (repeated)
            return GT_FAIL_ON_LINE(error, csv, line, "two columns are named '%s'", name);
        if (is_time)
            columns->time = column;
        if (is_time || strcasecmp(name, "cost_ms") == 0)
            continue;
        if (columns->knob_count == GT_MAX_KNOBS)
            return GT_FAIL_ON_LINE(error, csv, line, "over the limit of %d knobs", GT_MAX_KNOBS);
        columns->knobs[columns->knob_count++] = column;
    }
    if (columns->time == SIZE_MAX || columns->knob_count == 0)
        return GT_FAIL_ON_LINE(error, csv, line,
                               "the header must name each knob, and a column time_ms");
    return csv->row_count > 1 || GT_FAIL_ON_LINE(error, csv, line, "no row follows the header");
}

/* The length of the mark at `at` if three digits follow it, and no fourth; else 0. */
static size_t group_mark_length(const char *at)
{
    static const char *const marks[] = {",", ".", " ", "'", "\u2019", "\u00a0", "\u202f"};
    for (size_t i = 0; i < GT_COUNT(marks); i++) {
        const size_t length = strlen(marks[i]);
        if (strncmp(at, marks[i], length) == 0 && strspn(at + length, DIGITS) == 3)
            return length;
    }
    return 0;
}

/* The first mark of a cell that could be a number with its thousands marked, or NULL. */
static const char *thousands_mark(const char *cell)
{
    const size_t digits = strspn(cell, DIGITS);
    const char *at = cell + digits;
    if (digits == 0 || digits > 3 || cell[0] == '0' || group_mark_length(at) == 0)
        return NULL;
    while (group_mark_length(at) > 0)
        at += group_mark_length(at) + 3;
    at += *at == '.' || *at == ',' ? 1 + strspn(at + 1, DIGITS) : 0;
    return *at == '\0' ? cell + digits : NULL;
}

/* The marks that stand for decimals, as told by the first time that leaves no doubt. */
static const char *find_decimal_marks(const gt_csv *csv, size_t column)
{
    for (size_t row = 1; row < csv->row_count; row++) {
        const char *cell = gt_csv_cell(csv, row, column);
        const char *mark = strpbrk(cell, ".,");
        if (mark != NULL && thousands_mark(cell) == NULL)
            return *mark == '.' ? "." : ",";
    }
    return csv->separator == ',' ? "." : ".,";
}

static bool check_marks(const gt_csv *csv, const layout *columns, size_t row, size_t column,
                        gt_error *error)
{
    const char *cell = gt_csv_cell(csv, row, column);
    const char *mark = thousands_mark(cell);
    return mark == NULL || (strchr(columns->decimal_marks, *mark) != NULL && mark[4] == '\0') ||
           GT_FAIL_ON_LINE(error, csv, csv->lines[row],
                           "'%s' may have its thousands marked. Write a point for decimals in "
                           "every cell, and nothing for thousands.",
                           cell);
}

static bool read_time(const gt_csv *csv, size_t row, size_t column, double *time_ms,
                      gt_error *error)
{
    const char *cell = gt_csv_cell(csv, row, column);
    *time_ms = gt_value_number(parse_cell(cell));
    return *time_ms > 0 || cell[0] == '\0' || strcasecmp(cell, "nan") == 0 ||
           GT_FAIL_ON_LINE(error, csv, csv->lines[row],
                           "time_ms is '%s'. It takes a number above 0, or nothing if the setting "
                           "failed.",
                           cell);
}

static bool read_row(const gt_csv *csv, const layout *columns, size_t row, gt_recorded *recorded,
                     gt_error *error)
{
    gt_point point = {0};
    for (size_t i = 0; i < columns->knob_count; i++) {
        if (!check_marks(csv, columns, row, columns->knobs[i], error))
            return false;
        const gt_value value = parse_cell(gt_csv_cell(csv, row, columns->knobs[i]));
        point.at[i] = (uint16_t)sorted_index(&recorded->space.axes[i].values, value);
    }
    const size_t number = gt_point_set_add(&recorded->rows, &point);
    if (number != row - 1)
        return GT_FAIL_ON_LINE(error, csv, csv->lines[row],
                               "line %zu has the same setting. Keep one of the two.",
                               csv->lines[number + 1]);
    return check_marks(csv, columns, row, columns->time, error) &&
           read_time(csv, row, columns->time, &recorded->times_ms[number], error);
}

const gt_recorded *gt_recorded_load(gt_arena *arena, const char *path, gt_error *error)
{
    gt_csv csv;
    layout columns;
    if (!gt_csv_load(arena, path, &csv, error) || !read_header(&csv, &columns, error))
        return NULL;
    columns.decimal_marks = find_decimal_marks(&csv, columns.time);
    gt_recorded *recorded = GT_NEW(arena, gt_recorded, 1);
    recorded->space = (gt_space){
        .axis_count = columns.knob_count, .allowed = has_row, .context = &recorded->rows};
    recorded->rows.arena = arena;
    recorded->times_ms = GT_NEW(arena, double, csv.row_count - 1);
    for (size_t i = 0; i < columns.knob_count; i++) {
        if (!read_axis(arena, &csv, columns.knobs[i], &recorded->space.axes[i], error))
            return NULL;
    }
    for (size_t row = 1; row < csv.row_count; row++) {
        if (!read_row(&csv, &columns, row, recorded, error))
            return NULL;
    }
    return recorded;
}
