#include "workload/spelling.h"

#include <ctype.h>
#include <string.h>

#include "base/units.h"

bool gt_spelt_number(const char *text, gt_value *value)
{
    int64_t integer = strcasecmp(text, "true") == 0;
    double real = 0;
    if (integer == 1 || strcasecmp(text, "false") == 0 || gt_parse_integer(text, &integer))
        *value = gt_integer(integer);
    else if (gt_parse_real(text, &real))
        *value = gt_real(real);
    else
        return false;
    return true;
}

bool gt_spelling_matters(const char *text)
{
    if (!gt_parse_real(text, &(double){0}))
        return false;
    const char *digits = text + (text[0] == '-');
    if (text[0] == '+' || (digits[0] == '0' && (isdigit((unsigned char)digits[1]) ||
                                                tolower((unsigned char)digits[1]) == 'x')))
        return true;
    if (strpbrk(text, "eE_") != NULL)
        return false;
    const char *point = strchr(text, '.');
    return point != NULL ? strlen(point) > 2 && text[strlen(text) - 1] == '0'
                         : !gt_parse_integer(text, &(int64_t){0});
}
