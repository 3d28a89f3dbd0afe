#include "engines/command/other_form.h"

#include <ctype.h>
#include <math.h>
#include <string.h>

#include "base/text.h"
#include "engines/command/figure.h"
#include "engines/command/pattern.h"

/* Of a line, no more than this on each side of its figure is looked at. */
enum {
    NEAR_BYTES = 400
};

typedef struct conversion {
    gt_printed_unit to;
    const char *words; /* that a line must start with, or NULL */
    double value;      /* NaN until a match converts */
} conversion;

/* The words of the figure's line without those of its numbers, and a mark in the figure's place. */
static const char *words_around(gt_arena *arena, const char *text, const char *figure)
{
    gt_text words = {.arena = arena};
    const char *at = figure;
    while (at > text && at[-1] != '\n' && figure - at < NEAR_BYTES)
        at--;
    for (bool in_figure = false; *at != '\0' && *at != '\n' && at - figure < NEAR_BYTES;) {
        const char *start = at;
        while (isalpha((unsigned char)*at) || (at > start && *at == '/'))
            at++;
        if (at == start) {
            gt_text_add(&words, at == figure ? "# " : "");
            in_figure = isdigit((unsigned char)*at) ||
                        (in_figure && (*at == ' ' || (unsigned char)*at > 0x7f));
            at++;
            continue;
        }
        const char *word = gt_arena_slice(arena, start, (size_t)(at - start));
        in_figure = in_figure && (start[-1] != ' ' || gt_is_printed_unit(arena, word));
        if (!in_figure)
            gt_text_format(&words, "%s ", word);
    }
    return gt_text_string(&words);
}

static void convert_match(void *context, const char *text, const size_t *at, size_t count)
{
    conversion *self = context;
    if (count < 4 || at[3] == at[2])
        return;
    gt_arena arena = {0};
    double value = 0;
    const char *number = gt_arena_slice(&arena, text + at[2], at[3] - at[2]);
    const gt_printed_unit times =
        gt_printed_unit_at(&arena, gt_arena_slice(&arena, text + at[4], at[5] - at[4]), 0);
    const gt_printed_unit from =
        gt_printed_unit_beside(&arena, at[7] > at[6] ? text + at[6] : "", self->to.word);
    const bool other =
        times.scale > 0 || strpbrk(number, "eE") != NULL || strcmp(from.word, self->to.word) != 0;
    if (other && gt_parse_real(number, &value) &&
        gt_figure_around(&arena, text, at[2], at[3], true) == NULL &&
        !gt_figure_follows_minus(text, at[2]) && !gt_figure_is_part_of_time(text, at[2], at[3])) {
        value *= fmax(times.scale, 1);
        if (gt_printed_unit_convert(&arena, &from, &self->to, &value) &&
            (self->words == NULL || strncmp(words_around(&arena, text, text + at[2]), self->words,
                                            strlen(self->words)) == 0))
            self->value = value;
    }
    gt_arena_release(&arena);
}

/* Any line may have a time or a size, so for those there must be more to go by. */
double gt_other_form_find(gt_arena *arena, const gt_figure_pattern *pattern, const char *text,
                          const char *matched)
{
    conversion found = {gt_printed_unit_at(arena, pattern->unit, 0),
                        matched != NULL ? words_around(arena, text, matched) : NULL, NAN};
    const bool plain_amount = found.to.kind != GT_UNIT_NONE && found.to.per[0] == '\0';
    const bool labelled = pattern->labelled || (matched != NULL && strcmp(found.words, "# ") != 0);
    gt_error ignored;
    if (pattern->widened != NULL && (labelled || (!plain_amount && found.to.stem[0] != '\0')))
        gt_pattern_visit(pattern->widened, matched != NULL ? strchrnul(matched, '\n') : text,
                         convert_match, &found, &ignored);
    return found.value;
}
