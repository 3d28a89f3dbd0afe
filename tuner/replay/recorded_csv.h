/* A CSV file as a table of texts, in whichever dialect a spreadsheet wrote it. */
#ifndef GT_REPLAY_RECORDED_CSV_H
#define GT_REPLAY_RECORDED_CSV_H

#include "base/arena.h"

typedef struct gt_csv {
    const char *path;
    char separator;
    size_t column_count;
    size_t row_count;   /* the header is row 0; blank rows are left out */
    const char **cells; /* row after row, trimmed and unquoted */
    size_t *lines;      /* where each row starts, from 1 */
} gt_csv;

bool gt_csv_load(gt_arena *arena, const char *path, gt_csv *csv, gt_error *error);

static inline const char *gt_csv_cell(const gt_csv *csv, size_t row, size_t column)
{
    return csv->cells[row * csv->column_count + column];
}

/* For `return GT_FAIL_ON_LINE(...)`: an input error that reads "FILE:LINE: message". */
#define GT_FAIL_ON_LINE(error, csv, line, ...)                                                     \
    (gt_error_set((error), GT_ERROR_INPUT, __VA_ARGS__),                                           \
     gt_error_prepend((error), "%s:%zu: ", (csv)->path, (line)), false)

#endif
