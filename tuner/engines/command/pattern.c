#include "engines/command/pattern.h"

#define PCRE2_CODE_UNIT_WIDTH 8
#include <pcre2.h>
#include <stdlib.h>
#include <string.h>

#include "engines/command/output.h"

enum {
    MOST_STEPS = 400000000, /* of a pattern in one window: a step passes over one byte */
    STEPS_AN_ITEM = 10,     /* of the pattern, each time that it is tried */
};

/* PCRE2's own limit starts again at each place in the text, so a long run of what a pattern repeats
 * would take quadratic time. */
typedef struct effort {
    size_t position;
    size_t steps;
    size_t most_steps;
} effort;

static int count_steps(pcre2_callout_block *block, void *context)
{
    effort *spent = context;
    const size_t now = block->current_position;
    spent->steps += STEPS_AN_ITEM + (now > spent->position ? now - spent->position : 0);
    spent->position = now;
    return spent->steps > spent->most_steps ? PCRE2_ERROR_MATCHLIMIT : 0;
}

/* PCRE2_ERROR_NOMATCH once the text is used up, or another of its errors. */
static int visit_all(const pcre2_code *code, const char *text, gt_pattern_visitor *visit,
                     void *context)
{
    pcre2_match_data *data = pcre2_match_data_create_from_pattern(code, NULL);
    pcre2_match_context *limits = pcre2_match_context_create(NULL);
    if (data == NULL || limits == NULL)
        abort();
    pcre2_set_heap_limit(limits, 16384); /* KiB */
    const size_t length = strlen(text);
    effort spent = {.most_steps = MOST_STEPS * (1 + length / (GT_OUTPUT_WINDOW_BYTES + 1))};
    pcre2_set_callout(limits, count_steps, &spent);
    PCRE2_SIZE *at = pcre2_get_ovector_pointer(data);
    const size_t count = pcre2_get_ovector_count(data);
    int groups = 0;
    for (size_t from = 0;
         (groups = pcre2_match(code, (PCRE2_SPTR)text, length, from,
                               PCRE2_NO_UTF_CHECK | PCRE2_NOTEMPTY_ATSTART, data, limits)) > 0;
         from = at[1]) {
        for (size_t i = 0; i < 2 * count; i++)
            at[i] = i < 2 * (size_t)groups && at[i] != PCRE2_UNSET ? at[i] : 0;
        visit(context, text, at, count);
    }
    pcre2_match_context_free(limits);
    pcre2_match_data_free(data);
    return groups;
}

bool gt_pattern_visit(const char *pattern, const char *text, gt_pattern_visitor *visit,
                      void *context, gt_error *error)
{
    int outcome = 0;
    PCRE2_SIZE offset = 0;
    pcre2_code *code =
        pcre2_compile((PCRE2_SPTR)pattern, PCRE2_ZERO_TERMINATED,
                      PCRE2_UTF | PCRE2_MULTILINE | PCRE2_NEVER_BACKSLASH_C | PCRE2_AUTO_CALLOUT,
                      &outcome, &offset, NULL);
    if (code != NULL)
        outcome = visit_all(code, text, visit, context);
    pcre2_code_free(code);
    if (outcome == PCRE2_ERROR_NOMATCH)
        return true;
    if (outcome == PCRE2_ERROR_MATCHLIMIT)
        return GT_FAIL(error, GT_ERROR_FAILED,
                       "its pattern takes too many steps on this output. Start it with fixed "
                       "text, or with ^.");
    PCRE2_UCHAR why[160];
    pcre2_get_error_message(outcome, why, sizeof why);
    return GT_FAIL(error, GT_ERROR_FAILED, "its pattern failed: %s", (char *)why);
}
