#include "engines/command/contents.h"

#include <ctype.h>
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

/* The length of the number at `at`, or 0. Digits within a name or a hash are none, but a fraction
 * may have its unit after it. */
static size_t take_number(gt_bytes text, size_t at, double *number)
{
    char copy[LONGEST_NUMBER + 1];
    size_t length = 0;
    if (at > 0 && is_word_letter(text, at - 1))
        return 0;
    for (; length < LONGEST_NUMBER && at + length < text.length; length++) {
        copy[length] = text.data[at + length];
        if (strchr("+-.0123456789eEnNaAiIfF", copy[length]) == NULL)
            break;
    }
    copy[length] = '\0';
    char *end = NULL;
    *number = strtod(copy, &end);
    length = (size_t)(end - copy);
    return is_word_letter(text, at + length) && memchr(copy, '.', length) == NULL ? 0 : length;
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
        double a = 0;
        double b = 0;
        const size_t our_length = take_number(got, ours, &a);
        const size_t their_length = take_number(wanted, theirs, &b);
        const bool numbers = our_length > 0 && their_length > 0;
        if (!numbers && got.data[ours] != wanted.data[theirs])
            return fail_at(output, got, wanted, ours, error);
        if (numbers && !is_near(output, a, b))
            return GT_FAIL(error, GT_ERROR_WRONG,
                           output->regex != NULL /* what was printed stands in quotes */
                               ? "%s %zu of %s differs from the baseline's: '%.15g' for '%.15g'"
                               : "%s %zu of %s has %.15g, but should have %.15g",
                           part_name(output), line_at(got, ours), output->name, a, b);
        ours += numbers ? our_length : 1;
        theirs += numbers ? their_length : 1;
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
