#include "replay/recorded_csv.h"

#include <csv.h>
#include <string.h>

#include "base/encoding.h"

enum {
    LARGEST_FILE_BYTES = 24 << 20,
    MOST_ROWS = 500000,
    MOST_CELLS = 6000000,
    MOST_COLUMNS = 256,
};

typedef struct reader {
    gt_arena *arena;
    gt_csv *csv;
    size_t line;   /* on which the row began */
    size_t count;  /* of its cells */
    size_t filled; /* its cells up to the last that isn't empty */
    size_t breaks; /* of lines, within them */
    int last_end;  /* the byte that ended the row before */
    bool ok;
    gt_error *error;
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

static void take_cell(void *bytes, size_t length, void *context)
{
    reader *in = context;
    gt_csv *csv = in->csv;
    if (in->ok && in->count == MOST_COLUMNS)
        in->ok =
            GT_FAIL_ON_LINE(in->error, csv, in->line, "over the limit of %d columns", MOST_COLUMNS);
    if (!in->ok)
        return;
    const char *cell = length > 0 ? gt_arena_slice(in->arena, bytes, length) : "";
    csv->cells[csv->row_count * csv->column_count + in->count++] = cell;
    in->filled = length > 0 ? in->count : in->filled;
    for (; *cell != '\0'; cell++)
        in->breaks += *cell == '\n';
}

static void end_row(int end, void *context)
{
    reader *in = context;
    gt_csv *csv = in->csv;
    if (in->ok && in->filled > 0) {
        csv->column_count = csv->row_count == 0 ? in->filled : csv->column_count;
        in->ok = check_row(csv, in->line, in->count, in->filled, in->error);
        if (in->ok)
            csv->lines[csv->row_count++] = in->line;
    }
    in->line += in->breaks + !(end == '\n' && in->last_end == '\r' && in->count == 0);
    in->last_end = end;
    in->count = in->filled = in->breaks = 0;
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
    const char *start = text.data;
    const size_t cells = at_most(text.length, MOST_CELLS) + (size_t)2 * MOST_COLUMNS;
    *csv = (gt_csv){.path = path,
                    .separator = find_separator(start),
                    .cells = GT_NEW(arena, const char *, cells),
                    .lines = GT_NEW(arena, size_t, at_most(text.length, MOST_ROWS) + 1)};
    if (strncmp(start, "sep=", 4) == 0 && start[4] == csv->separator) /* a line for Excel */
        start += 5;
    reader in = {arena, csv, .line = 1, .ok = true, .error = error};
    struct csv_parser parser;
    csv_init(&parser, CSV_REPALL_NL);
    csv_set_delim(&parser, (unsigned char)csv->separator);
    const bool parsed =
        csv_parse(&parser, start, strlen(start), take_cell, end_row, &in) == strlen(start);
    csv_set_opts(&parser, CSV_STRICT | CSV_STRICT_FINI); /* for a quote that is still open */
    const bool closed = parsed && csv_fini(&parser, take_cell, end_row, &in) == 0;
    csv_free(&parser);
    if (!in.ok)
        return false;
    if (!closed)
        return GT_FAIL_ON_LINE(error, csv, in.line, "a quoted cell must end with its quote");
    return csv->row_count > 0 || GT_FAIL(error, GT_ERROR_INPUT, "%s is empty", path);
}
