#include "engines/cuda/headers.h"

typedef struct header {
    const char *stem;      /* "stdint" is both <stdint.h> and <cstdint> */
    const char *text;      /* what NVRTC hasn't built in */
    const char *std_names; /* what the C++ header adds to namespace std */
} header;

static const header headers[] = {
    {"assert", "", ""},
    {"stdio", "", ""},
    {"stdlib", "", ""},
    {"string", "", ""},
    {"stddef", "", "using ::size_t; using ::ptrdiff_t;"},
    {"stdint",
     "typedef signed char int8_t; typedef unsigned char uint8_t;\n"
     "typedef short int16_t; typedef unsigned short uint16_t;\n"
     "typedef int int32_t; typedef unsigned uint32_t;\n"
     /* long long, as the toolkit's own headers have them under NVRTC */
     "typedef long long int64_t; typedef unsigned long long uint64_t;\n"
     "typedef int64_t intptr_t; typedef uint64_t uintptr_t;\n"
     "#define INT32_MAX 2147483647\n#define INT32_MIN (-INT32_MAX - 1)\n"
     "#define UINT32_MAX 4294967295U\n",
     "using ::int8_t; using ::uint8_t; using ::int16_t; using ::uint16_t; using ::int32_t;"
     "using ::uint32_t; using ::int64_t; using ::uint64_t; using ::intptr_t; using ::uintptr_t;"},
    {"limits",
     "#define INT_MAX 2147483647\n#define INT_MIN (-INT_MAX - 1)\n#define UINT_MAX 4294967295U\n",
     ""},
    {"float",
     "#define FLT_MAX 0x1.fffffep127f\n#define FLT_MIN 0x1p-126f\n#define FLT_EPSILON 0x1p-23f\n"
     "#define DBL_MAX 0x1.fffffffffffffp1023\n#define DBL_MIN 0x1p-1022\n"
     "#define DBL_EPSILON 0x1p-52\n",
     ""},
    {"math",
     "#define INFINITY __int_as_float(0x7f800000)\n#define NAN __int_as_float(0x7fffffff)\n"
     "#define M_PI 3.14159265358979323846\n",
     "using ::abs; using ::fabs; using ::fmin; using ::fmax; using ::fma; using ::fmod;"
     "using ::floor; using ::ceil; using ::round; using ::sqrt; using ::pow; using ::exp;"
     "using ::log; using ::log2; using ::sin; using ::cos; using ::tan; using ::atan2;"
     "using ::tanh; using ::erf; using ::isnan; using ::isinf;"},
};

static void add(gt_cuda_headers *list, const char *name, const char *text)
{
    list->names[list->count] = name;
    list->texts[list->count++] = text;
}

gt_cuda_headers gt_cuda_standard_headers(gt_arena *arena)
{
    gt_cuda_headers list = {GT_NEW(arena, const char *, 2 * GT_COUNT(headers)),
                            GT_NEW(arena, const char *, 2 * GT_COUNT(headers)), 0};
    for (size_t i = 0; i < GT_COUNT(headers); i++) {
        const header *row = &headers[i];
        add(&list, gt_arena_format(arena, "%s.h", row->stem), row->text);
        add(&list, gt_arena_format(arena, "c%s", row->stem),
            gt_arena_format(arena, "%snamespace std { %s }\n", row->text, row->std_names));
    }
    return list;
}
