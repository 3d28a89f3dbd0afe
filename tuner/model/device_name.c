#include "model/device_name.h"

#include <string.h>

static gt_bytes trimmed(const char *start, const char *end)
{
    while (start < end && *start == ' ')
        start++;
    while (end > start && end[-1] == ' ')
        end--;
    return (gt_bytes){start, (size_t)(end - start)};
}

static bool same(gt_bytes a, gt_bytes b)
{
    return a.length == b.length && memcmp(a.data, b.data, a.length) == 0;
}

gt_bytes gt_device_name_of_driver(const char *name)
{
    const char *open = strstr(name, " [gfx");
    const char *close = open != NULL ? strchr(open, ']') : NULL;
    return close != NULL ? trimmed(open + 2, close) : trimmed(name, strchr(name, '\0'));
}

typedef struct parts {
    gt_bytes model;
    gt_bytes rest; /* after the versions: a label has its platform there */
} parts;

static parts without_versions(const char *name)
{
    const char *end = strchr(name, '\0');
    const char *version = strstr(name, "LLVM ");
    version = version != NULL ? version : strstr(name, "DRM ");
    const char *open = version != NULL ? memrchr(name, '(', (size_t)(version - name)) : NULL;
    const char *close = open != NULL ? strchr(version, ')') : NULL;
    return close != NULL ? (parts){trimmed(name, open), trimmed(close + 1, end)}
                         : (parts){trimmed(name, end), trimmed(end, end)};
}

bool gt_device_names_agree(const char *a, const char *b)
{
    if (a == NULL || b == NULL)
        return false;
    const parts first = without_versions(a);
    const parts second = without_versions(b);
    return (same(first.model, second.model) && same(first.rest, second.rest)) ||
           same(gt_device_name_of_driver(a), second.model) ||
           same(first.model, gt_device_name_of_driver(b));
}
