/* Compiled code with its kernels' names and types, which a cubin alone doesn't tell. */
#include "engines/cuda/code.h"
#include "engines/pipeline/serial.h"

void gt_cuda_code_put(gt_text *serial, const gt_cuda_code *code)
{
    gt_serial_put_string(serial, code->path);
    gt_serial_put(serial, code->image, code->image_bytes);
    gt_serial_put_count(serial, code->entry_count);
    for (size_t i = 0; i < code->entry_count; i++) {
        gt_serial_put_string(serial, code->entries[i].symbol);
        gt_serial_put_string(serial, code->entries[i].name);
        gt_serial_put_signature(serial, &code->entries[i].signature);
    }
}

gt_cuda_code gt_cuda_code_take(gt_arena *arena, gt_bytes *serial)
{
    gt_cuda_code code = {.path = gt_serial_take(arena, serial).data};
    const gt_bytes image = gt_serial_take(arena, serial);
    code.image = image.data;
    code.image_bytes = image.length;
    for (size_t left = gt_serial_take_count(serial); left > 0; left--) {
        gt_cuda_entry *entry = GT_PUSH(arena, code.entries, code.entry_count);
        entry->symbol = gt_serial_take(arena, serial).data;
        entry->name = gt_serial_take(arena, serial).data;
        entry->signature = gt_serial_take_signature(arena, serial);
    }
    return code;
}
