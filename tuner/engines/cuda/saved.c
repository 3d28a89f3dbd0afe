/* Compiled code with its kernels' names and types, which a cubin alone doesn't tell. */
#include "engines/cuda/code.h"
#include "engines/pipeline/parcel.h"

void gt_cuda_code_put(gt_text *parcel, const gt_cuda_code *code)
{
    gt_parcel_put_string(parcel, code->path);
    gt_parcel_put(parcel, code->image, code->image_bytes);
    gt_parcel_put_count(parcel, code->entry_count);
    for (size_t i = 0; i < code->entry_count; i++) {
        gt_parcel_put_string(parcel, code->entries[i].symbol);
        gt_parcel_put_string(parcel, code->entries[i].name);
        gt_parcel_put_signature(parcel, &code->entries[i].signature);
    }
}

gt_cuda_code gt_cuda_code_take(gt_arena *arena, gt_bytes *parcel)
{
    gt_cuda_code code = {.path = gt_parcel_take(arena, parcel).data};
    const gt_bytes image = gt_parcel_take(arena, parcel);
    code.image = image.data;
    code.image_bytes = image.length;
    for (size_t left = gt_parcel_take_count(parcel); left > 0; left--) {
        gt_cuda_entry *entry = GT_PUSH(arena, code.entries, code.entry_count);
        entry->symbol = gt_parcel_take(arena, parcel).data;
        entry->name = gt_parcel_take(arena, parcel).data;
        entry->signature = gt_parcel_take_signature(arena, parcel);
    }
    return code;
}
