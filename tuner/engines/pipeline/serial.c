#include "engines/pipeline/serial.h"

#include <string.h>

void gt_serial_put_count(gt_text *serial, size_t count)
{
    gt_text_add_bytes(serial, (const char *)&count, sizeof count);
}

void gt_serial_put(gt_text *serial, const void *bytes, size_t length)
{
    gt_serial_put_count(serial, length);
    gt_text_add_bytes(serial, bytes, length);
}

void gt_serial_put_string(gt_text *serial, const char *text)
{
    gt_serial_put(serial, text, strlen(text));
}

void gt_serial_put_signature(gt_text *serial, const gt_signature *signature)
{
    gt_serial_put_count(serial, signature->known);
    gt_serial_put_count(serial, signature->count);
    for (size_t i = 0; i < signature->count; i++) {
        const gt_parameter *parameter = &signature->parameters[i];
        gt_text_add_bytes(serial, (const char *)parameter, sizeof *parameter);
        gt_serial_put_string(serial, parameter->name);
        gt_serial_put_string(serial, parameter->type_name);
    }
}

static void take_into(gt_bytes *serial, void *place, size_t length)
{
    length = length < serial->length ? length : serial->length;
    memcpy(place, serial->data, length);
    *serial = (gt_bytes){serial->data + length, serial->length - length};
}

/* Whatever is counted takes a byte at least. */
size_t gt_serial_take_count(gt_bytes *serial)
{
    size_t count = 0;
    take_into(serial, &count, sizeof count);
    return count <= serial->length ? count : 0;
}

gt_bytes gt_serial_take(gt_arena *arena, gt_bytes *serial)
{
    const size_t length = gt_serial_take_count(serial);
    char *copy = GT_NEW(arena, char, length + 1);
    take_into(serial, copy, length);
    return (gt_bytes){copy, length};
}

gt_signature gt_serial_take_signature(gt_arena *arena, gt_bytes *serial)
{
    gt_signature signature = {.known = gt_serial_take_count(serial) != 0};
    signature.count = gt_serial_take_count(serial);
    signature.parameters = GT_NEW(arena, gt_parameter, signature.count);
    for (size_t i = 0; i < signature.count; i++) {
        gt_parameter *parameter = &signature.parameters[i];
        take_into(serial, parameter, sizeof *parameter);
        parameter->name = gt_serial_take(arena, serial).data;
        parameter->type_name = gt_serial_take(arena, serial).data;
    }
    return signature;
}
