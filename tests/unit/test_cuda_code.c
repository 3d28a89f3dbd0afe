/* What CUDA sources tell of their kernels. Those that compile use the real NVRTC, and no GPU. */
#include <stdio.h>
#include <string.h>

#include "base/text.h"
#include "engines/cuda/compile.h"
#include "engines/cuda/nvrtc.h"
#include "suite.h"

#define NAMES "tests/fixtures/cuda/names.cu"

static const gt_cuda_target target = {.architecture = 80, .driver_major = 13};

/* Such as "const float*, uint2, value:24, int?, unknown:8". */
static const char *described(const gt_signature *signature)
{
    gt_text text = {.arena = test_arena()};
    for (size_t i = 0; i < signature->count; i++) {
        const gt_parameter *at = &signature->parameters[i];
        gt_text_format(&text, "%s%s", i > 0 ? ", " : "", at->read_only ? "const " : "");
        if (at->typed)
            gt_text_format(&text, "%s%s", gt_type_name(test_arena(), at->type),
                           at->sign_unknown ? "?" : "");
        else if (at->kind != GT_PARAMETER_POINTER)
            gt_text_format(&text, "%s:%zu", at->kind == GT_PARAMETER_VALUE ? "value" : "unknown",
                           at->bytes);
        gt_text_add(&text, at->kind == GT_PARAMETER_POINTER ? "*" : "");
    }
    return signature->known ? gt_text_string(&text) : "not known";
}

static const char *signature_of(const gt_cuda_code *code, const char *name)
{
    for (size_t i = 0; i < code->entry_count; i++) {
        if (strcmp(code->entries[i].name, name) == 0)
            return described(&code->entries[i].signature);
    }
    return "absent";
}

static const char ptx[] = "// .entry commented(.param .u32 a)\n"
                          ".file 1 \"a .entry quoted\"\n"
                          ".extern .entry declared(.param .u32 a);\n"
                          ".func helper(.param .u32 a) { ret; }\n"
                          ".visible .entry bare { ret; }\n"
                          ".entry full(.param .u64 a, /* , */ .param .u64 .ptr.global.align 4 b,\n"
                          "  .param .u32 c, .param .f64 d, .param .b32 e,\n"
                          "  .param .align 8 .b8 f[24]) .maxntid 64 { ret; }\n";

START_TEST(ptx_tells_what_it_can)
{
    gt_cuda_code code = {0};
    gt_ptx_read(test_arena(), ptx, &code);
    ck_assert_uint_eq(code.entry_count, 2);
    ck_assert_str_eq(signature_of(&code, "bare"), "");
    ck_assert_str_eq(signature_of(&code, "full"), "ulong?, *, uint?, double, value:4, value:24");
}
END_TEST

START_TEST(ptx_cut_anywhere_is_read_to_its_end)
{
    for (size_t length = 0; length < sizeof ptx; length++) {
        gt_cuda_code code = {0};
        gt_ptx_read(test_arena(), gt_arena_slice(test_arena(), ptx, length), &code);
        ck_assert_uint_le(code.entry_count, 2);
    }
}
END_TEST

START_TEST(a_mangled_symbol_gives_name_and_types)
{
    gt_cuda_entry entry = {.symbol = "_ZN7filters3addIfLi2EEEvPKT_PS1_S1_"};
    gt_cuda_read_symbol(test_arena(), &entry);
    ck_assert_str_eq(entry.name, "filters::add<float, 2>");
    ck_assert_str_eq(described(&entry.signature), "const float*, float*, float");

    gt_signature signature = {0};
    gt_cuda_read_types(test_arena(), "k(pair<int, float>, float* const*, __half2*, int3, int8x)",
                       &signature);
    ck_assert_str_eq(described(&signature), "unknown:0, const *, half2*, int3, unknown:0");
}
END_TEST

static bool compile(const char **paths, size_t path_count, const char **names, size_t name_count,
                    gt_cuda_code *code, gt_error *error)
{
    const char *options[] = {"-Itests/fixtures/cuda"};
    const char *defines[] = {"ELEMENT=unsigned short"};
    const gt_kernels kernels = {.options = options, .option_count = GT_COUNT(options)};
    const gt_build build = {&kernels, defines, GT_COUNT(defines), names, name_count};
    return gt_cuda_compile(test_arena(), &build, paths, path_count, target, code, error);
}

START_TEST(the_compiler_resolves_names_and_types)
{
    const char *paths[] = {NAMES};
    const char *names[] = {"plain", "filters::add<index_type,3>", "plian", "filters::mixed"};
    gt_cuda_code code;
    gt_error error;
    ck_assert_msg(compile(paths, 1, names, GT_COUNT(names), &code, &error), "%s", error.message);
    ck_assert_mem_eq(code.image, "\177ELF", 4);
    ck_assert_str_eq(signature_of(&code, names[0]), "const float*, float*, float, uint");
    ck_assert_str_eq(signature_of(&code, names[1]), "const uint*, uint*, uint");
    ck_assert_str_eq(signature_of(&code, names[2]), "absent");
    ck_assert_str_eq(signature_of(&code, names[3]),
                     "const float*, float*, value:24, float3, uint2, uint?, long");
}
END_TEST

static const char *written(const char *folder, const char *name, const char *text)
{
    const char *path = gt_path_join(test_arena(), folder, name);
    gt_error error;
    ck_assert(gt_file_replace(path, text, strlen(text), &error));
    return path;
}

START_TEST(sources_compile_together_and_keep_their_lines)
{
    gt_error error;
    const char *folder = gt_folder_make_named(test_arena(), "gputune-", &error);
    ck_assert_ptr_nonnull(folder);
    const char *paths[] = {
        written(folder, "first.cu", "\xef\xbb\xbf#include \"names.cu\"\ntypedef ELEMENT cell;"),
        written(folder, "second.cu", "__global__ void k(cell *a, real b) { *a = b; }\n"),
        written(folder, "third.cu", "\n\n__global__ void j(int *a) { *a = missing; }\n"),
    };
    const char *names[] = {"k"};
    gt_cuda_code code;
    gt_cuda_code broken;
    const bool built = compile(paths, 2, names, 1, &code, &error);
    const bool built_broken = built && compile(paths, 3, names, 1, &broken, &error);
    gt_folder_remove(folder);
    ck_assert_msg(built, "%s", error.message);
    ck_assert_str_eq(signature_of(&code, "k"), "ushort*, float");
    ck_assert(!built_broken);
    ck_assert_int_eq(error.kind, GT_ERROR_BUILD);
    assert_contains(error.message, "third.cu(3): error");
    assert_contains(error.message, "missing");
}
END_TEST

START_TEST(toolkit_headers_are_found)
{
    const char *paths[] = {"tests/fixtures/cuda/half.cu"};
    const char *names[] = {"halve"};
    gt_cuda_code code;
    gt_error error;
    ck_assert_msg(compile(paths, 1, names, 1, &code, &error), "%s", error.message);
    ck_assert_str_eq(signature_of(&code, "halve"), "const float*, half*, half");
}
END_TEST

const char *add_tests(TCase *tests)
{
    tcase_add_test(tests, ptx_tells_what_it_can);
    tcase_add_test(tests, ptx_cut_anywhere_is_read_to_its_end);
    tcase_add_test(tests, a_mangled_symbol_gives_name_and_types);
    gt_arena arena = {0};
    gt_nvrtc nvrtc;
    gt_error error;
    if (gt_nvrtc_open(&arena, target.driver_major, target.architecture, &nvrtc, &error)) {
        tcase_add_test(tests, the_compiler_resolves_names_and_types);
        tcase_add_test(tests, sources_compile_together_and_keep_their_lines);
        if (nvrtc.include_folder != NULL)
            tcase_add_test(tests, toolkit_headers_are_found);
        else
            puts("cuda_code: skipped the toolkit's headers, which are not installed");
    } else {
        puts("cuda_code: skipped compiling, since NVRTC is not installed");
    }
    gt_arena_release(&arena);
    return "cuda_code";
}
