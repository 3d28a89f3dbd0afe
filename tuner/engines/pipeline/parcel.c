#include "engines/pipeline/parcel.h"

#include <string.h>

void gt_parcel_put_count(gt_text *parcel, size_t count)
{
    gt_text_add_bytes(parcel, (const char *)&count, sizeof count);
}

void gt_parcel_put(gt_text *parcel, const void *bytes, size_t length)
{
    gt_parcel_put_count(parcel, length);
    gt_text_add_bytes(parcel, bytes, length);
}

void gt_parcel_put_string(gt_text *parcel, const char *text)
{
    gt_parcel_put(parcel, text, strlen(text));
}

void gt_parcel_put_signature(gt_text *parcel, const gt_signature *signature)
{
    gt_parcel_put_count(parcel, signature->known);
    gt_parcel_put_count(parcel, signature->count);
    for (size_t i = 0; i < signature->count; i++) {
        const gt_parameter *parameter = &signature->parameters[i];
        gt_text_add_bytes(parcel, (const char *)parameter, sizeof *parameter);
        gt_parcel_put_string(parcel, parameter->name);
        gt_parcel_put_string(parcel, parameter->type_name);
    }
}

static void take_into(gt_bytes *parcel, void *place, size_t length)
{
    length = length < parcel->length ? length : parcel->length;
    memcpy(place, parcel->data, length);
    *parcel = (gt_bytes){parcel->data + length, parcel->length - length};
}

/* Whatever is counted takes a byte at least. */
size_t gt_parcel_take_count(gt_bytes *parcel)
{
    size_t count = 0;
    take_into(parcel, &count, sizeof count);
    return count <= parcel->length ? count : 0;
}

gt_bytes gt_parcel_take(gt_arena *arena, gt_bytes *parcel)
{
    const size_t length = gt_parcel_take_count(parcel);
    char *copy = GT_NEW(arena, char, length + 1);
    take_into(parcel, copy, length);
    return (gt_bytes){copy, length};
}

gt_signature gt_parcel_take_signature(gt_arena *arena, gt_bytes *parcel)
{
    gt_signature signature = {.known = gt_parcel_take_count(parcel) != 0};
    signature.count = gt_parcel_take_count(parcel);
    signature.parameters = GT_NEW(arena, gt_parameter, signature.count);
    for (size_t i = 0; i < signature.count; i++) {
        gt_parameter *parameter = &signature.parameters[i];
        take_into(parcel, parameter, sizeof *parameter);
        parameter->name = gt_parcel_take(arena, parcel).data;
        parameter->type_name = gt_parcel_take(arena, parcel).data;
    }
    return signature;
}
