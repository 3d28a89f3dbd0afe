/* Following an image to the built-in functions that read and write it. */
#include "engines/opencl/image_calls.h"
#include "suite.h"

#define KERNEL(body) "kernel void k(read_only image2d_t a, write_only image2d_t b) {" body "}"

static const struct {
    const char *source;
    size_t index;
    gt_scalar scalar;
    const char *misfit;
} examples[] = {
    {KERNEL("read_imagef(a, s, p);"), 0, GT_UCHAR, "read_imagef"},
    {KERNEL("read_imagef(a, s, p);"), 0, GT_HALF, NULL},
    {KERNEL("read_imageh(a, s, p);"), 0, GT_FLOAT, NULL},
    {KERNEL("read_imagei(a, p);"), 0, GT_UINT, "read_imagei"},
    {KERNEL("write_imageui(b, p, convert_uint4(read_imagef(a, p)));"), 0, GT_FLOAT, NULL},
    {KERNEL("write_imageui(b, p, convert_uint4(read_imagef(a, p)));"), 1, GT_FLOAT,
     "write_imageui"},
    {KERNEL("/* read_imagef(a) */ printf(\"read_imagef(a)\"); // read_imagef(a)\n"), 0, GT_INT,
     NULL},
    {"float4 get(int2 p, image2d_t i) { return read_imagef(i, p); }" KERNEL("get(f(1, 2), a);"), 0,
     GT_SHORT, "read_imagef"},
    {"float4 get(image2d_t a) { return read_imagef(a, p); }" KERNEL("get(b);"), 0, GT_SHORT, NULL},
    {"#define READ read_imagef\n" KERNEL("READ(a, p);"), 0, GT_CHAR, "read_imagef"},
    {"#define AT(i, x) \\\n read_imagef((i), x)\n" KERNEL("AT(a, p);"), 0, GT_CHAR, "read_imagef"},
    {"#define HERE (read_imagef(a, p))\n" KERNEL("HERE;"), 0, GT_CHAR, "read_imagef"},
    {"#define AT(a) read_imagef(a, p)\n" KERNEL("AT(b);"), 0, GT_CHAR, NULL},
    {"#define A(x) A(x) A(x) B\n#define B B A(a)\n" KERNEL("A(a); k(a, b);"), 0, GT_CHAR, NULL},
    {"kernel void k(image2d_t a) { read_imagef(a, \"", 0, GT_CHAR, "read_imagef"},
};

START_TEST(calls_are_found_through_functions_and_macros)
{
    const gt_cl_code code =
        gt_cl_code_read(test_arena(), examples[_i].source, &(gt_kernels){0}, NULL);
    ck_assert_pstr_eq(gt_cl_find_misfit(&code, "k", examples[_i].index, examples[_i].scalar).call,
                      examples[_i].misfit);
}
END_TEST

const char *add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, calls_are_found_through_functions_and_macros, 0, GT_COUNT(examples));
    return "image calls";
}
