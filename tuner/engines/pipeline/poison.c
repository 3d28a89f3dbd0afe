#include "engines/pipeline/poison.h"

#include <string.h>

uint8_t gt_poison_byte(gt_poison poison, gt_scalar scalar)
{
    static const struct {
        uint8_t whole;
        uint8_t real;
    } bytes[] = {[GT_POISON_FIRST] = {0xa5, 0xf5},
                 [GT_POISON_SECOND] = {0x5a, 0x75},
                 [GT_POISON_ZEROS] = {0, 0}};
    return gt_scalar_is_real(scalar) ? bytes[poison].real : bytes[poison].whole;
}

bool gt_is_poison(gt_poison poison, gt_scalar scalar, const uint8_t *bytes, size_t length)
{
    return bytes[0] == gt_poison_byte(poison, scalar) && memcmp(bytes, bytes + 1, length - 1) == 0;
}

static bool is_rare_in(gt_scalar scalar)
{
    return gt_scalar_is_real(scalar) || gt_scalar_bytes(scalar) >= sizeof(uint32_t);
}

bool gt_looks_unwritten(gt_scalar scalar, const uint8_t *value)
{
    const size_t size = gt_scalar_bytes(scalar);
    return value[0] == value[size - 1] && is_rare_in(scalar) &&
           (gt_is_poison(GT_POISON_FIRST, scalar, value, size) ||
            gt_is_poison(GT_POISON_SECOND, scalar, value, size));
}

bool gt_holds_poison(gt_scalar scalar, const uint8_t *bytes, size_t length)
{
    const size_t size = gt_scalar_bytes(scalar);
    const uint8_t byte = gt_poison_byte(GT_POISON_FIRST, scalar);
    for (size_t at = 0; at < length && is_rare_in(scalar); at += size) {
        const uint8_t *found = memchr(bytes + at, byte, length - at);
        if (found == NULL)
            return false;
        at = (size_t)(found - bytes) / size * size;
        if (gt_is_poison(GT_POISON_FIRST, scalar, bytes + at, size))
            return true;
    }
    return false;
}
