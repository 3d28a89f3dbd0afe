/* Kernels' signatures: from source for `init`, and from PTX, cubins and C++ text for CUDA. */
#include <string.h>

#include "base/yaml.h"
#include "engines/cuda/code.h"
#include "fuzz.h"
#include "workload/draft/kernels.h"

static void draft(gt_arena *arena, gt_bytes source)
{
    gt_error error;
    const char *name = ".";
    const gt_sources sources = {.files = {&name, 1},
                                .cuda = strstr(source.data, "__global__") != NULL,
                                .text = source.data};
    gt_draft made;
    if (!gt_draft_kernels(&made, arena, &sources, (gt_draft_wish){0}, ".", &error))
        require_refusal(&error);
    else if (gt_yaml_parse(arena, "draft", (gt_bytes){made.text, strlen(made.text)}, &error) ==
             NULL)
        require(false, "a draft is YAML", error.message);
}

void fuzz(gt_arena *arena, gt_bytes input)
{
    draft(arena, input);
    gt_cuda_code code = {0};
    if (!gt_cubin_read(arena, input, &code))
        gt_ptx_read(arena, input.data, &code);
    gt_parameter parameters[] = {gt_cuda_parameter_of_size(8), gt_cuda_parameter_of_size(4)};
    gt_signature signature = {input.length % 2 == 0, parameters, GT_COUNT(parameters)};
    gt_cuda_read_types(arena, input.data, &signature);
}
