#include "replay/recorded_csv.h"

#include <string.h>

#include "base/encoding.h"

enum {
    LARGEST_FILE_BYTES = 24 << 20,
    MOST_ROWS = 500000,
    MOST_CELLS = 6000000,
    MOST_COLUMNS = 256,
};

/* Cells are cut out of the text where they stand. */
typedef struct reader {
    gt_csv *csv;
    char *at;
    size_t line;
} reader;

/* The first that stands outside quotes in the header. */
static char find_separator(const char *text)
{
    bool quoted = false;
    for (text += strspn(text, " \t\r\n"); *text != '\0'; text++) {
        quoted = quoted != (*text == '"');
        if (!quoted && strchr(",;\t", *text) != NULL)
            return *text;
    }
    return ',';
}

static bool is_padding(const reader *in, char c)
{
    return (c == ' ' || c == '\t') && c != in->csv->separator;
}

static bool ends_cell(const reader *in, char c)
{
    return c == in->csv->separator || c == '\n' || c == '\r' || c == '\0';
}

static void skip_padding(reader *in)
{
    while (is_padding(in, *in->at))
        in->at++;
}

/* Returns the end of the cell's text, which now starts where its opening quote was. */
static char *unquote(reader *in)
{
    char *end = in->at++;
    while (in->at[0] != '"' || in->at[1] == '"') {
        if (*in->at == '\0')
            return NULL;
        in->line += *in->at == '\n';
        in->at += *in->at == '"';
        *end++ = *in->at++;
    }
    in->at++;
    skip_padding(in);
    return ends_cell(in, *in->at) ? end : NULL;
}

/* NULL if its quotes don't pair up. */
static const char *read_cell(reader *in, bool *row_ends)
{
    skip_padding(in);
    char *cell = in->at;
    char *end = NULL;
    if (*cell == '"') {
        end = unquote(in);
        if (end == NULL)
            return NULL;
    } else {
        while (!ends_cell(in, *in->at))
            in->at++;
        for (end = in->at; end > cell && is_padding(in, end[-1]);)
            end--;
    }
    *row_ends = *in->at != in->csv->separator;
    in->line += *row_ends;
    in->at += in->at[0] == '\r' && in->at[1] == '\n' ? 2 : *in->at != '\0';
    *end = '\0';
    return cell;
}

/* `*filled` counts the cells up to the last that isn't empty. */
static bool read_row(reader *in, const char **cells, size_t *count, size_t *filled, gt_error *error)
{
    const size_t line = in->line;
    for (bool row_ends = false; !row_ends; ++*count) {
        if (*count == MOST_COLUMNS)
            return GT_FAIL_ON_LINE(error, in->csv, line, "over the limit of %d columns",
                                   MOST_COLUMNS);
        cells[*count] = read_cell(in, &row_ends);
        if (cells[*count] == NULL)
            return GT_FAIL_ON_LINE(error, in->csv, line, "a quoted cell must end with its quote");
        if (cells[*count][0] != '\0')
            *filled = *count + 1;
    }
    return true;
}

static bool check_row(const gt_csv *csv, size_t line, size_t count, size_t filled, gt_error *error)
{
    if (csv->row_count > MOST_ROWS || csv->row_count * csv->column_count > MOST_CELLS)
        return GT_FAIL_ON_LINE(error, csv, line, "over the limit of %d rows or %d cells", MOST_ROWS,
                               MOST_CELLS);
    if (count >= csv->column_count && filled <= csv->column_count)
        return true;
    const char *hint = "";
    if (count > csv->column_count && csv->separator == ',')
        hint = " A decimal comma needs quotes, or ';' between cells.";
    if (count > csv->column_count && csv->column_count == 1)
        hint = " No title may stand above the header.";
    return GT_FAIL_ON_LINE(error, csv, line, "this row has %zu cells, and the header has %zu.%s",
                           count, csv->column_count, hint);
}

static size_t at_most(size_t count, size_t most)
{
    return count < most ? count : most;
}

bool gt_csv_load(gt_arena *arena, const char *path, gt_csv *csv, gt_error *error)
{
    gt_bytes text;
    if (!gt_file_read_text(arena, path, LARGEST_FILE_BYTES, &text, error))
        return false;
    reader in = {csv, (char *)text.data, 1};
    const size_t cells = at_most(text.length, MOST_CELLS) + (size_t)2 * MOST_COLUMNS;
    *csv = (gt_csv){.path = path,
                    .separator = find_separator(in.at),
                    .cells = GT_NEW(arena, const char *, cells),
                    .lines = GT_NEW(arena, size_t, at_most(text.length, MOST_ROWS) + 1)};
    if (strncmp(in.at, "sep=", 4) == 0 && in.at[4] == csv->separator) /* a line for Excel */
        in.at += 5;
    while (*in.at != '\0') {
        const size_t line = in.line;
        size_t count = 0;
        size_t filled = 0;
        if (!read_row(&in, csv->cells + csv->row_count * csv->column_count, &count, &filled, error))
            return false;
        if (filled == 0)
            continue;
        if (csv->row_count == 0)
            csv->column_count = filled;
        if (!check_row(csv, line, count, filled, error))
            return false;
        csv->lines[csv->row_count++] = line;
    }
    return csv->row_count > 0 || GT_FAIL(error, GT_ERROR_INPUT, "%s is empty", path);
}
