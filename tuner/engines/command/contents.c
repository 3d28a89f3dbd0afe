#include "engines/command/contents.h"

#include <ctype.h>
#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum {
    LONGEST_NUMBER = 400 /* as %f prints the largest double */
};

static bool has_tolerance(const gt_command_output *output)
{
    return output->rtol > 0 || output->atol > 0;
}

static bool is_near(const gt_command_output *output, double got, double wanted)
{
    return got == wanted || (isnan(got) && isnan(wanted)) ||
           (isfinite(wanted) && fabs(got - wanted) <= output->atol + output->rtol * fabs(wanted));
}

static bool is_text(gt_bytes content)
{
    return content.length == 0 || memchr(content.data, '\0', content.length) == NULL;
}

static size_t line_at(gt_bytes content, size_t offset)
{
    size_t line = 1;
    for (size_t i = 0; i < offset; i++)
        line += content.data[i] == '\n';
    return line;
}

static const char *part_name(const gt_command_output *output)
{
    return output->regex != NULL ? "match" : "line";
}

static bool fail_at(const gt_command_output *output, gt_bytes got, gt_bytes wanted, size_t offset,
                    gt_error *error)
{
    if (is_text(wanted))
        return GT_FAIL(error, GT_ERROR_WRONG, "%s %zu of %s differs from the baseline's",
                       part_name(output), line_at(got, offset), output->name);
    return GT_FAIL(error, GT_ERROR_WRONG, "byte %zu of %s differs from the baseline's%s", offset,
                   output->name,
                   has_tolerance(output) ? ". To compare it as numbers, give it a `type`" : "");
}

static bool compare_bytes(const gt_command_output *output, gt_bytes got, gt_bytes wanted,
                          gt_error *error)
{
    size_t at = 0;
    while (at < got.length && at < wanted.length && got.data[at] == wanted.data[at])
        at++;
    return fail_at(output, got, wanted, at, error);
}

static bool is_word_letter(gt_bytes text, size_t at)
{
    return at < text.length && (isalnum((unsigned char)text.data[at]) || text.data[at] == '_');
}

typedef struct number_in_text {
    size_t length; /* 0 if there is none */
    double value;
    bool may_be_name; /* it is whole, and letters follow it: a unit, or the rest of a hash */
} number_in_text;

/* Digits within a name are no number. One with a sign may follow another, as in 1.5-2j. */
static number_in_text take_number(gt_bytes text, size_t at)
{
    char copy[LONGEST_NUMBER + 1];
    size_t length = 0;
    const bool has_sign = text.data[at] == '+' || text.data[at] == '-';
    if (at > 0 && is_word_letter(text, at - 1) &&
        !(has_sign && isdigit((unsigned char)text.data[at - 1])))
        return (number_in_text){0};
    for (; length < LONGEST_NUMBER && at + length < text.length; length++) {
        copy[length] = text.data[at + length];
        if (strchr("+-.0123456789eEnNaAiIfF", copy[length]) == NULL)
            break;
    }
    copy[length] = '\0';
    char *end = NULL;
    errno = 0;
    const double value = strtod(copy, &end);
    *end = '\0';
    length = errno == ERANGE && isinf(value) ? 0 : (size_t)(end - copy);
    return (number_in_text){length, value,
                            length > 0 && is_word_letter(text, at + length) &&
                                strpbrk(copy + has_sign, ".+-") == NULL};
}

/* Blanks don't count, since columns are padded to the width of their numbers. */
static size_t after_blanks(gt_bytes text, size_t at)
{
    while (at < text.length && (text.data[at] == ' ' || text.data[at] == '\t'))
        at++;
    return at;
}

static bool compare_text(const gt_command_output *output, gt_bytes got, gt_bytes wanted,
                         gt_error *error)
{
    for (size_t ours = 0, theirs = 0;;) {
        ours = after_blanks(got, ours);
        theirs = after_blanks(wanted, theirs);
        if (ours == got.length || theirs == wanted.length)
            return (ours == got.length && theirs == wanted.length) ||
                   fail_at(output, got, wanted, ours, error);
        const number_in_text a = take_number(got, ours);
        const number_in_text b = take_number(wanted, theirs);
        const bool numbers = a.length > 0 && b.length > 0 && !(a.may_be_name && b.may_be_name);
        if (!numbers && got.data[ours] != wanted.data[theirs])
            return fail_at(output, got, wanted, ours, error);
        if (numbers && !is_near(output, a.value, b.value))
            return GT_FAIL(error, GT_ERROR_WRONG,
                           output->regex != NULL /* what was printed stands in quotes */
                               ? "%s %zu of %s differs from the baseline's: '%.15g' for '%.15g'"
                               : "%s %zu of %s has %.15g, but should have %.15g",
                           part_name(output), line_at(got, ours), output->name, a.value, b.value);
        ours += numbers ? a.length : 1;
        theirs += numbers ? b.length : 1;
    }
}

static bool compare_scalars(const gt_command_output *output, gt_array array, gt_bytes got,
                            gt_bytes wanted, gt_error *error)
{
    const size_t size = gt_scalar_bytes(array.scalar);
    if (got.length != wanted.length || memcmp(got.data, wanted.data, array.offset) != 0 ||
        (wanted.length - array.offset) % size != 0)
        return GT_FAIL(error, GT_ERROR_WRONG, "%s has another size or shape than the baseline's",
                       output->name);
    for (size_t at = array.offset; at < wanted.length; at += size) {
        const double a = gt_scalar_load(array.scalar, got.data + at);
        const double b = gt_scalar_load(array.scalar, wanted.data + at);
        if (!is_near(output, a, b))
            return GT_FAIL(error, GT_ERROR_WRONG, "value %zu of %s is %.9g, but should be %.9g",
                           (at - array.offset) / size, output->name, a, b);
    }
    return true;
}

typedef struct tally {
    size_t numbers;
    size_t not_finite; /* but for minus infinity, which is how scores are masked */
} tally;

static void count_number(tally *seen, double number)
{
    seen->numbers++;
    seen->not_finite += isnan(number) || number == INFINITY;
}

static tally tally_text(gt_bytes text)
{
    tally seen = {0};
    if (memmem(text.data, text.length, "nan", 3) == NULL &&
        memmem(text.data, text.length, "NaN", 3) == NULL &&
        memmem(text.data, text.length, "inf", 3) == NULL)
        return seen;
    for (size_t at = 0; at < text.length;) {
        const number_in_text number = take_number(text, at);
        if (number.length > 0 && !number.may_be_name)
            count_number(&seen, number.value);
        at += number.length > 0 ? number.length : 1;
    }
    return seen;
}

const char *gt_contents_doubt(const gt_command_output *output, gt_bytes content)
{
    gt_array array = {.scalar = output->scalar};
    tally seen = {0};
    size_t blanks = 0;
    while (blanks < content.length && isspace((unsigned char)content.data[blanks]))
        blanks++;
    if (blanks == content.length)
        return "is empty";
    if (gt_npy_array(content, &array) || output->typed) {
        const size_t size = gt_scalar_bytes(array.scalar);
        for (size_t at = array.offset;
             gt_scalar_is_real(array.scalar) && at + size <= content.length; at += size)
            count_number(&seen, gt_scalar_load(array.scalar, content.data + at));
    } else if (is_text(content)) {
        seen = tally_text(content);
    }
    return (double)seen.not_finite > GT_MOST_NOT_FINITE * (double)seen.numbers
               ? "is largely NaN or infinite, which hides errors"
               : NULL;
}

bool gt_contents_compare(const gt_command_output *output, gt_bytes got, gt_bytes wanted,
                         gt_error *error)
{
    gt_array array = {.scalar = output->scalar};
    if (got.length == wanted.length &&
        (got.length == 0 || memcmp(got.data, wanted.data, got.length) == 0))
        return true;
    if (has_tolerance(output) && (gt_npy_array(wanted, &array) || output->typed))
        return compare_scalars(output, array, got, wanted, error);
    return has_tolerance(output) && is_text(wanted) ? compare_text(output, got, wanted, error)
                                                    : compare_bytes(output, got, wanted, error);
}
