#include "engines/command/cause.h"

#include <ctype.h>
#include <string.h>

#include "base/text.h"

enum {
    LONGEST_LINE = 240,
    LAST_LINES = 3,
};

/* The more a word tells, the later its row. What follows a cause often says only that there was a
 * failure, as a launcher or a shell does, or how to debug it. Lines with the first row's words tell
 * of none. */
static const char *const telling[][16] = {
    {"warning", "traceback", "note:", "info:", "[info]", " 0 errors", "no error", "errors: 0",
     "errors might be", "compile with", "backtrace", "for debugging"},
    {"fail", "abort", "killed", "terminate", "exit code", "exit status"},
    {"cannot", "can't", "could not", "couldn't", "unable", "invalid", "not found", "no such",
     "denied", "unsupported", "not supported", "too large", "too many", "exceed", "unknown"},
    {"error", "exception", "fatal", "panic", "assert", "segmentation"},
    {"error:", "exception:", "fatal:", "what():"},
    {"out of memory", "outofmemory", "bad_alloc", "out_of_", "resource_exhausted", "no space left"},
};

static bool has_word_of(const char *line, size_t row)
{
    for (size_t i = 0; i < GT_COUNT(telling[row]) && telling[row][i] != NULL; i++) {
        if (strcasestr(line, telling[row][i]) != NULL)
            return true;
    }
    return false;
}

/* As in "max error: 1.2e-07". An error's code is a whole number. */
static bool reports_accuracy(const char *line)
{
    const char *word = strcasestr(line, "error");
    if (word == NULL)
        return false;
    const char *number = word + strlen("error");
    number += strspn(number, " :=");
    const size_t digits = strspn(number, "0123456789");
    return digits > 0 && (strncmp(number + digits, "e-", 2) == 0 ||
                          (number[digits] == '.' && isdigit((unsigned char)number[digits + 1])));
}

/* Those of make, gcc, torchrun and Python's subprocess, which only say that a child failed. */
static bool is_of_a_launcher(const char *line)
{
    return (strcasestr(line, "] error") != NULL && strstr(line, "***") != NULL) ||
           strstr(line, "collect2:") != NULL || strstr(line, "ChildFailedError") != NULL ||
           strstr(line, "CalledProcessError") != NULL;
}

static size_t rank_of(const char *line)
{
    if (has_word_of(line, 0))
        return 0;
    if (is_of_a_launcher(line) || reports_accuracy(line))
        return 1;
    size_t row = GT_COUNT(telling) - 1;
    while (row > 0 && !has_word_of(line, row))
        row--;
    return row;
}

static const char *shortened(gt_arena *arena, const char *line)
{
    return strlen(line) <= LONGEST_LINE
               ? line
               : gt_arena_format(arena, "%s...", gt_text_clean(arena, line, LONGEST_LINE));
}

/* Of equals the last counts, since it is nearest to the end. */
const char *gt_cause_in(gt_arena *arena, const char *text)
{
    const char *last[LAST_LINES] = {0};
    const char *best = NULL;
    size_t best_rank = 1;
    for (char *rest = gt_arena_copy(arena, text); rest != NULL;) {
        const char *line = strsep(&rest, "\n");
        line += strspn(line, " \t");
        if (line[0] == '\0')
            continue;
        memmove((void *)last, (const void *)(last + 1), sizeof last - sizeof *last);
        last[LAST_LINES - 1] = line;
        const size_t rank = rank_of(line);
        if (rank >= best_rank) {
            best = line;
            best_rank = rank;
        }
    }
    if (best != NULL && best_rank > 1)
        return shortened(arena, best);
    gt_text joined = {.arena = arena};
    bool has_best = best == NULL;
    for (size_t i = 0; i < LAST_LINES; i++) {
        has_best = has_best || last[i] == best;
        if (last[i] != NULL)
            gt_text_format(&joined, "%s%s", joined.length > 0 ? " | " : "",
                           shortened(arena, last[i]));
    }
    return has_best ? joined.bytes : shortened(arena, best);
}
