/* OpenCL C as words and marks, with its macros set apart. Nothing is expanded. */
#ifndef GT_ENGINES_OPENCL_TOKENS_H
#define GT_ENGINES_OPENCL_TOKENS_H

#include "engines/pipeline/device.h"

typedef struct gt_cl_tokens {
    const char **items;
    size_t count;
} gt_cl_tokens;

typedef struct gt_cl_code {
    gt_cl_tokens tokens;  /* outside directives, with those of the headers that were found */
    gt_cl_tokens *macros; /* each from its name on; "#(" opens its parameters */
    size_t macro_count;
    /* The directives alone, with a kernel GT_CL_SECTION "N_" after the Nth conditional one. So the
     * compiler can tell which sections of the text count. */
    gt_text outline;
    size_t section_count;
} gt_cl_code;

#define GT_CL_SECTION "gputune_section_"

/* `live` lists the kernels that the outline was found to have, or is NULL to take every section. */
gt_cl_code gt_cl_code_read(gt_arena *arena, const char *text, const gt_kernels *kernels,
                           const char *live);

/* "" past the end. */
static inline const char *gt_cl_token(gt_cl_tokens tokens, size_t at)
{
    return at < tokens.count ? tokens.items[at] : "";
}

/* What the bracket at `open` encloses. */
gt_cl_tokens gt_cl_tokens_inside(gt_cl_tokens tokens, size_t open);

/* Takes what precedes the next comma outside brackets off the front of `list`. */
gt_cl_tokens gt_cl_tokens_take(gt_cl_tokens *list);

#endif
