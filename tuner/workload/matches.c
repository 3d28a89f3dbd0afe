#include "workload/matches.h"

#define PCRE2_CODE_UNIT_WIDTH 8
#include <pcre2.h>

#include "base/guard.h"

void gt_matches_visit(const char *pattern, gt_bytes text, gt_match_visitor *visit, void *context)
{
    pcre2_code *code = pcre2_compile((PCRE2_SPTR)pattern, PCRE2_ZERO_TERMINATED, PCRE2_MULTILINE,
                                     &(int){0}, &(PCRE2_SIZE){0}, NULL);
    pcre2_match_data *data = code != NULL ? pcre2_match_data_create_from_pattern(code, NULL) : NULL;
    if (data == NULL)
        gt_out_of_memory();
    const PCRE2_SIZE *at = pcre2_get_ovector_pointer(data);
    int count = 0;
    for (size_t from = 0; (count = pcre2_match(code, (PCRE2_SPTR)text.data, text.length, from,
                                               PCRE2_NOTEMPTY, data, NULL)) > 0;
         from = at[1]) {
        const PCRE2_SIZE *last = at + 2 * (size_t)(count - 1);
        gt_arena scratch = {0};
        if (count > 1)
            visit(context, count - 1,
                  gt_arena_slice(&scratch, text.data + last[0], last[1] - last[0]));
        gt_arena_release(&scratch);
    }
    pcre2_match_data_free(data);
    pcre2_code_free(code);
}
