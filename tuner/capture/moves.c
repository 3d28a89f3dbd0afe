/* Copies and fills on the device. A workload has a step only for filling a whole buffer with one
 * value, so kernels stand in for the rest. */
#include <string.h>

#include "capture/spelling.h"

enum {
    PATTERN_BYTES = 128, /* OpenCL's longest */
    COLOUR_BYTES = 16,
};

static const char preamble[] =
    "/* These stand in for the program's copies and fills on the device. */\n"
    "#ifdef __CUDACC__\n"
    "#define KERNEL extern \"C\" __global__\n"
    "#define GLOBAL\n"
    "#define X ((size_t)blockIdx.x * blockDim.x + threadIdx.x)\n"
    "#else\n"
    "#define KERNEL __kernel\n"
    "#define GLOBAL __global\n"
    "#define X get_global_id(0)\n"
    "#define Y get_global_id(1)\n"
    "#define Z get_global_id(2)\n"
    "#define PIXEL(origin) (origin + (int2)(X, Y))\n"
    "#endif\n";

static void define_once(const gt_spelling *self, const char *definition)
{
    gt_text *source = &self->captured->moves;
    gt_text_add(source, source->length == 0 ? preamble : "");
    gt_text_add(source, strstr(gt_text_string(source), definition) == NULL ? definition : "");
}

#define ADD_KERNEL(self, name, ...)                                                                \
    add_kernel(self, name, gt_arena_format((self)->arena, __VA_ARGS__))

/* Begins the step too. */
static void add_kernel(const gt_spelling *self, const char *name, const char *definition)
{
    define_once(self,
                gt_arena_format(self->arena, "\nKERNEL void move_%s(%s\n}\n", name, definition));
    gt_spell_text(self, gt_arena_format(self->arena, "kernel: move_%s, args: [", name));
    gt_spell_piece(self, GT_PIECE_BUFFER, "", (int64_t)self->bindings[0]);
}

static void add_source(const gt_spelling *self)
{
    gt_spell_text(self, ", ");
    gt_spell_piece(self, GT_PIECE_BUFFER, "", (int64_t)self->bindings[1]);
}

/* What is moved at a time, given all the sizes and offsets or-ed together. */
static const char *unit_of(uint64_t all, uint64_t *bytes)
{
    *bytes = all % sizeof(int32_t) == 0 ? sizeof(int32_t) : 1;
    return *bytes > 1 ? "int" : "char";
}

static void end_linear(const gt_spelling *self, uint64_t unit_bytes)
{
    gt_spell_count(self, "], global: ", self->step->work->head->bytes / unit_bytes);
    self->step->pieces[self->step->count - 1].scales = self->captured->spec->batch_dimension >= 0;
}

static void spell_copy(const gt_spelling *self)
{
    const gt_logged *head = self->step->work->head;
    uint64_t bytes = 0;
    const char *unit = unit_of(head->bytes | head->offset[0] | head->offset[1], &bytes);
    ADD_KERNEL(self, gt_arena_format(self->arena, "copy_%ss", unit),
               "GLOBAL void *to, long at, GLOBAL const void *from, long start)\n{\n"
               "    ((GLOBAL %s *)to)[at + X] = ((GLOBAL const %s *)from)[start + X];",
               unit, unit);
    gt_spell_count(self, ", ", head->offset[0] / bytes);
    add_source(self);
    gt_spell_count(self, ", ", head->offset[1] / bytes);
    end_linear(self, bytes);
}

/* False unless it sets every element of the buffer to one value. */
static bool spell_whole_fill(const gt_spelling *self, const uint8_t *pattern)
{
    const gt_captured_buffer *buffer = &self->captured->items[0].buffers[self->bindings[0]];
    const size_t step = gt_scalar_bytes(buffer->scalar);
    gt_spell_text(self, gt_arena_format(self->arena, "fill: %s, value: ", buffer->name));
    const bool ok = self->step->work->head->bytes == buffer->is.bytes &&
                    !gt_captured_is_used_by_item(self->captured, buffer) &&
                    memcmp(pattern, pattern + step, PATTERN_BYTES - step) == 0 &&
                    gt_spell_scalars(self, buffer->scalar, pattern, 1);
    self->step->count = ok ? self->step->count : 0;
    return ok;
}

static void spell_fill(const gt_spelling *self, const gt_used_operand *given)
{
    const gt_logged *head = self->step->work->head;
    uint8_t pattern[PATTERN_BYTES];
    for (size_t i = 0; i < sizeof pattern; i++)
        pattern[i] = given->value[i % given->is.bytes];
    if (spell_whole_fill(self, pattern))
        return;
    uint64_t bytes = 0;
    const char *unit = unit_of(head->bytes | head->offset[0], &bytes);
    const uint64_t count = given->is.bytes > bytes ? given->is.bytes / bytes : 1;
    const char *type = count > 1 ? gt_arena_format(self->arena, "%ss%" PRIu64, unit, count) : unit;
    if (count > 1)
        define_once(self,
                    gt_arena_format(self->arena, "\ntypedef struct { %s all[%" PRIu64 "]; } %s;\n",
                                    unit, count, type));
    ADD_KERNEL(self, gt_arena_format(self->arena, "fill_%s", type),
               "GLOBAL void *to, long at, %s pattern)\n{\n"
               "    ((GLOBAL %s *)to)[at + X] = ((%s *)&pattern)[X %% %" PRIu64 "];",
               type, unit, unit, count);
    gt_spell_count(self, ", ", head->offset[0] / bytes);
    gt_spell_text(self, ", ");
    if (count > 1 || bytes == 1)
        gt_spell_bits(self, pattern, count * bytes);
    else
        (void)gt_spell_scalars(self, GT_INT, pattern, 1);
    end_linear(self, bytes);
}

static uint64_t start_of(const gt_logged_place *place)
{
    return place->origin[0] + place->origin[1] * place->row_bytes +
           place->origin[2] * place->slice_bytes;
}

static void add_rows(const gt_spelling *self, const gt_logged_place *place, uint64_t unit_bytes)
{
    gt_spell_count(self, ", ", start_of(place) / unit_bytes);
    gt_spell_count(self, ", ", place->row_bytes / unit_bytes);
    gt_spell_count(self, ", ", place->slice_bytes / unit_bytes);
}

static void spell_rectangle(const gt_spelling *self, const gt_logged_place places[2])
{
    const uint64_t *size = self->step->work->head->global;
    uint64_t all = size[0], bytes = 0;
    for (size_t i = 0; i < 2; i++)
        all |= places[i].origin[0] | places[i].row_bytes | places[i].slice_bytes;
    const char *unit = unit_of(all, &bytes);
    ADD_KERNEL(self, gt_arena_format(self->arena, "rectangle_%ss", unit),
               "GLOBAL void *to, long at, long to_row, long to_slice,\n"
               "    GLOBAL const void *from, long start, long row, long slice)\n{\n"
               "    ((GLOBAL %s *)to)[at + X + Y * to_row + Z * to_slice] =\n"
               "        ((GLOBAL const %s *)from)[start + X + Y * row + Z * slice];",
               unit, unit);
    add_rows(self, &places[0], bytes);
    add_source(self);
    add_rows(self, &places[1], bytes);
    gt_spell_count(self, "], global: [", size[0] / bytes);
    gt_spell_count(self, ", ", size[1]);
    gt_spell_count(self, ", ", size[2]);
    gt_spell_text(self, "]");
}

/* How a kernel sees an image's pixels. */
typedef struct pixel_form {
    const char *suffix; /* of read_image */
    const char *vector;
    const char *scale; /* to a channel's own numbers */
} pixel_form;

static pixel_form form_of(gt_arena *arena, const gt_logged_image *image, gt_scalar scalar)
{
    const bool is_signed = image->type[0] != 'u';
    if (image->normalized)
        return (pixel_form){
            "f", "float4",
            gt_arena_format(arena, "%d.0f", (1 << (8 * gt_scalar_bytes(scalar) - is_signed)) - 1)};
    return gt_scalar_is_real(scalar) ? (pixel_form){"f", "float4", "1"}
           : is_signed               ? (pixel_form){"i", "int4", "1"}
                                     : (pixel_form){"ui", "uint4", "1"};
}

static void add_packing(const gt_spelling *self, const gt_logged_image *image, pixel_form form,
                        bool to_image)
{
    const char *type = image->type, *order = image->bgra ? "zyxw" : "xyzw";
    const char *name = gt_arena_format(
        self->arena, "%s_image_%s%d%s%s", to_image ? "to" : "from", type, image->channels,
        image->normalized ? "_normalized" : "", image->bgra ? "_bgra" : "");
    const char *loop = gt_arena_format(self->arena, "for (int i = 0, n = %d; i < n; i++)\n        ",
                                       image->channels);
    const char *element = gt_arena_format(
        self->arena, "((GLOBAL %s *)(buffer + start))[(Y * get_global_size(0) + X) * n + i]", type);
    if (to_image)
        ADD_KERNEL(self, name,
                   "write_only image2d_t image, int2 origin, GLOBAL void *from, long start)\n{\n"
                   "    GLOBAL char *buffer = from;\n    %s pixel[4] = {0};\n    %spixel[i] = %s;\n"
                   "    write_image%s(image, PIXEL(origin), convert_%s(vload4(0, pixel)).%s / %s);",
                   type, loop, element, form.suffix, form.vector, order, form.scale);
    else
        ADD_KERNEL(
            self, name,
            "GLOBAL void *to, long start, read_only image2d_t image, int2 origin)\n{\n"
            "    GLOBAL char *buffer = to;\n    %s pixel[4];\n"
            "    vstore4(convert_%s4_rte(read_image%s(image, PIXEL(origin)).%s * %s), 0, pixel);\n"
            "    %s%s = pixel[i];",
            type, type, form.suffix, order, form.scale, loop, element);
}

static void add_place(const gt_spelling *self, size_t operand, const gt_logged_place *place)
{
    const gt_work *work = self->step->work;
    if (work->operands[operand].is.image.channels == 0) {
        gt_spell_count(self, ", ", work->head->offset[operand]);
        return;
    }
    gt_spell_count(self, ", {int2: [", place->origin[0]);
    gt_spell_count(self, ", ", place->origin[1]);
    gt_spell_text(self, "]}");
}

static bool spell_image_move(const gt_spelling *self, const gt_logged_place places[2],
                             gt_error *error)
{
    const gt_work *work = self->step->work;
    const gt_logged_image *to = &work->operands[0].is.image, *from = &work->operands[1].is.image;
    const gt_logged_image *image = to->channels > 0 ? to : from;
    const gt_scalar scalar = self->captured->items[0].buffers[self->bindings[image == from]].scalar;
    const pixel_form form = form_of(self->arena, image, scalar);
    const uint8_t *colour = work->operands[1].value;
    const bool packs = colour == NULL && to->channels != from->channels;
    if (to->size[2] > 0 || from->size[2] > 0 || (packs && scalar == GT_HALF) ||
        (colour == NULL && self->bindings[0] == self->bindings[1]))
        return GT_CANT_CAPTURE(
            error, "it calls %s on a 3D image, within one image, or between halves and a buffer",
            gt_logged_function(work->head));
    if (packs)
        add_packing(self, image, form, image == to);
    else if (colour != NULL)
        ADD_KERNEL(self, gt_arena_format(self->arena, "fill_image%s", form.suffix),
                   "write_only image2d_t to, int2 at, %s colour)\n{\n"
                   "    write_image%s(to, PIXEL(at), colour);",
                   form.vector, form.suffix);
    else
        ADD_KERNEL(self, gt_arena_format(self->arena, "copy_image%s", form.suffix),
                   "write_only image2d_t to, int2 at, read_only image2d_t from, int2 start)\n{\n"
                   "    write_image%s(to, PIXEL(at), read_image%s(from, PIXEL(start)));",
                   form.suffix, form.suffix);
    add_place(self, 0, &places[0]);
    if (colour != NULL) {
        gt_spell_text(self, ", ");
        gt_spell_bits(self, colour, COLOUR_BYTES);
    } else {
        add_source(self);
        add_place(self, 1, &places[1]);
    }
    gt_spell_count(self, "], global: [", work->head->global[0]);
    gt_spell_count(self, ", ", work->head->global[1]);
    gt_spell_text(self, "]");
    return true;
}

bool gt_spell_move(const gt_spelling *self, gt_error *error)
{
    const gt_work *work = self->step->work;
    const gt_used_operand *operands = work->operands;
    gt_logged_place places[2];
    if (work->head->dimensions == 0 && operands[1].value != NULL) {
        spell_fill(self, &operands[1]);
    } else if (work->head->dimensions == 0) {
        spell_copy(self);
    } else {
        memcpy(places, operands[2].value, sizeof places);
        if (operands[0].is.image.channels + operands[1].is.image.channels > 0)
            return spell_image_move(self, places, error);
        spell_rectangle(self, places);
    }
    return true;
}
