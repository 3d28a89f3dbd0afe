#include "tune/recorded_csv.h"

#include <iconv.h>
#include <string.h>

#include "base/file.h"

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

static char *from_utf16(gt_arena *arena, gt_bytes bytes, size_t *length)
{
    iconv_t converter = iconv_open("UTF-8", "UTF-16");
    if (converter == (iconv_t)-1) /* NOLINT(performance-no-int-to-ptr) */
        return NULL;
    char *in = (char *)bytes.data;
    size_t room = bytes.length * 2;
    char *text = GT_NEW(arena, char, room + 1);
    char *out = text;
    const size_t converted = iconv(converter, &in, &bytes.length, &out, &room);
    iconv_close(converter);
    *length = (size_t)(out - text);
    return converted == (size_t)-1 ? NULL : text;
}

static char *read_text(gt_arena *arena, const char *path, gt_error *error)
{
    gt_bytes bytes;
    if (!gt_file_read(arena, path, LARGEST_FILE_BYTES, &bytes, error))
        return NULL;
    size_t length = bytes.length;
    const bool wide =
        strncmp(bytes.data, "\xff\xfe", 2) == 0 || strncmp(bytes.data, "\xfe\xff", 2) == 0;
    char *text = wide ? from_utf16(arena, bytes, &length) : (char *)bytes.data;
    if (text == NULL || strlen(text) != length) {
        gt_error_set(error, GT_ERROR_INPUT, "%s is not text. Save it as CSV in UTF-8.", path);
        return NULL;
    }
    return strncmp(text, "\xef\xbb\xbf", 3) == 0 ? text + 3 : text;
}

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
    const bool split = count > csv->column_count && csv->separator == ',';
    return GT_FAIL_ON_LINE(error, csv, line, "this row has %zu cells, and the header has %zu.%s",
                           count, csv->column_count,
                           split ? " A decimal comma needs quotes, or ';' between cells." : "");
}

bool gt_csv_load(gt_arena *arena, const char *path, gt_csv *csv, gt_error *error)
{
    reader in = {csv, read_text(arena, path, error), 1};
    if (in.at == NULL)
        return false;
    /* Room for the limits costs nothing until it is written to. */
    *csv = (gt_csv){.path = path,
                    .separator = find_separator(in.at),
                    .cells = GT_NEW(arena, const char *, MOST_CELLS + 2 * MOST_COLUMNS),
                    .lines = GT_NEW(arena, size_t, MOST_ROWS + 1)};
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
