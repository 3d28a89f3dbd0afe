#include "workload/type.h"

#include "workload/scalar.h"

const gt_scalar_info gt_scalars[GT_SCALAR_COUNT] = {
    [GT_CHAR] = {"char", 'i', 1, INT8_MIN, INT8_MAX},
    [GT_UCHAR] = {"uchar", 'u', 1, 0, UINT8_MAX},
    [GT_SHORT] = {"short", 'i', 2, INT16_MIN, INT16_MAX},
    [GT_USHORT] = {"ushort", 'u', 2, 0, UINT16_MAX},
    [GT_INT] = {"int", 'i', 4, INT32_MIN, INT32_MAX},
    [GT_UINT] = {"uint", 'u', 4, 0, UINT32_MAX},
    [GT_LONG] = {"long", 'i', 8, -0x1p63, 0x1p63},
    [GT_ULONG] = {"ulong", 'u', 8, 0, 0x1p63},
    [GT_HALF] = {"half", 'f', 2, -65504, 65504},
    /* A little over FLT_MAX, so that its usual spellings, which round to it, fit. */
    [GT_FLOAT] = {"float", 'f', 4, -3.4028235e38, 3.4028235e38},
    [GT_DOUBLE] = {"double", 'f', 8, -INFINITY, INFINITY},
};

bool gt_type_parse(const char *name, gt_type *type)
{
    static const char *const suffixes[] = {
        [1] = "", [2] = "2", [3] = "3", [4] = "4", [8] = "8", [16] = "16"};
    for (size_t scalar = 0; scalar < GT_SCALAR_COUNT; scalar++) {
        const size_t length = strlen(gt_scalars[scalar].name);
        if (strncmp(name, gt_scalars[scalar].name, length) != 0)
            continue;
        for (size_t lanes = 1; lanes < GT_COUNT(suffixes); lanes++) {
            if (suffixes[lanes] != NULL && strcmp(name + length, suffixes[lanes]) == 0) {
                *type = (gt_type){(gt_scalar)scalar, (uint8_t)lanes};
                return true;
            }
        }
    }
    return false;
}

const char *gt_type_name(gt_arena *arena, gt_type type)
{
    const char *name = gt_scalars[type.scalar].name;
    return type.lanes == 1 ? name : gt_arena_format(arena, "%s%d", name, type.lanes);
}

const char *gt_scalar_sized_name(gt_arena *arena, gt_scalar scalar)
{
    const gt_scalar_info *info = &gt_scalars[scalar];
    const char *family = info->letter == 'f' ? "float" : info->letter == 'u' ? "uint" : "int";
    return gt_arena_format(arena, "%s%d", family, 8 * info->bytes);
}

size_t gt_scalar_bytes(gt_scalar scalar)
{
    return gt_scalars[scalar].bytes;
}

bool gt_scalar_is_real(gt_scalar scalar)
{
    return gt_scalars[scalar].letter == 'f';
}

double gt_scalar_default_rtol(gt_scalar scalar)
{
    static const double tolerances[GT_SCALAR_COUNT] = {
        [GT_HALF] = 1e-2, [GT_FLOAT] = 1e-4, [GT_DOUBLE] = 1e-9};
    return tolerances[scalar];
}

uint8_t gt_type_stored_lanes(gt_type type, bool cuda)
{
    return type.lanes == 3 && !cuda ? 4 : type.lanes;
}

static double from_half(uint16_t half)
{
    const int exponent = half >> 10 & 31;
    const int fraction = half & 1023;
    double size = fraction * 0x1p-24;
    if (exponent == 31)
        size = fraction == 0 ? INFINITY : NAN;
    else if (exponent > 0)
        size = (fraction + 1024) * 0x1p-25 * (1 << exponent);
    return half >> 15 != 0 ? -size : size;
}

uint16_t gt_half_bits(double real)
{
    uint64_t bits = 0;
    memcpy(&bits, &real, sizeof bits);
    const uint64_t sign = bits >> 48 & 0x8000;
    if (fabs(real) < 0x1p-14)
        return (uint16_t)(sign | (uint64_t)rint(fabs(real) * 0x1p24));
    /* Moves the exponent to half's bias, then drops 42 bits of the fraction, ties to even. */
    const uint64_t size = (bits & INT64_MAX) - ((uint64_t)(1023 - 15) << 52);
    return (uint16_t)(sign | (size + (UINT64_C(1) << 41) - 1 + (size >> 42 & 1)) >> 42);
}

#define LOAD(type) (*(const type *)memcpy(&(type){0}, from, sizeof(type)))

double gt_scalar_load(gt_scalar scalar, const void *from)
{
    switch (scalar) {
    case GT_CHAR:
        return LOAD(int8_t);
    case GT_UCHAR:
        return LOAD(uint8_t);
    case GT_SHORT:
        return LOAD(int16_t);
    case GT_USHORT:
        return LOAD(uint16_t);
    case GT_INT:
        return LOAD(int32_t);
    case GT_UINT:
        return LOAD(uint32_t);
    case GT_LONG:
        return (double)LOAD(int64_t);
    case GT_ULONG:
        return (double)LOAD(uint64_t);
    case GT_HALF:
        return from_half(LOAD(uint16_t));
    case GT_FLOAT:
        return LOAD(float);
    default:
        return LOAD(double);
    }
}

bool gt_scalar_store(gt_scalar scalar, gt_value value, void *to, gt_error *error)
{
    const gt_scalar_info *info = &gt_scalars[scalar];
    if (!gt_value_as_number(&value))
        return GT_FAIL(error, GT_ERROR_UNSUPPORTED, "the string '%s' is no %s", value.string,
                       info->name);
    const double number = gt_value_number(value);
    const bool real = gt_scalar_is_real(scalar);
    if (!real && number != floor(number))
        return GT_FAIL(error, GT_ERROR_UNSUPPORTED, "%.15g is not a whole number, as %s needs",
                       number, info->name);
    if (!(number >= info->least && number <= info->most) || (!real && !gt_value_as_whole(&value)))
        return GT_FAIL(error, GT_ERROR_UNSUPPORTED, "%.15g is out of the range of %s", number,
                       info->name);
    if (real)
        gt_put_real(scalar, number, to);
    else
        gt_put_integer(info->bytes, (uint64_t)value.integer, to);
    return true;
}
