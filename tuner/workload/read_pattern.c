/* A pattern over what a command prints. */
#define PCRE2_CODE_UNIT_WIDTH 8
#include <pcre2.h>

#include "workload/reader.h"

const char *gt_read_pattern(gt_reader *r, const gt_node *node, uint32_t *groups)
{
    const char *pattern = gt_read_text(r, node, "regex");
    if (pattern == NULL)
        return NULL;
    int cause = 0;
    PCRE2_SIZE offset = 0;
    pcre2_code *code =
        pcre2_compile((PCRE2_SPTR)pattern, PCRE2_ZERO_TERMINATED, PCRE2_UTF, &cause, &offset, NULL);
    if (code == NULL) {
        PCRE2_UCHAR message[256];
        pcre2_get_error_message(cause, message, sizeof message);
        gt_error_at(r->error, gt_node_locate(node, pattern, offset), "bad regex: %s",
                    (const char *)message);
        return NULL;
    }
    pcre2_pattern_info(code, PCRE2_INFO_CAPTURECOUNT, groups);
    pcre2_code_free(code);
    return pattern;
}
