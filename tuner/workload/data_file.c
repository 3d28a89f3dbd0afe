#include "workload/data_file.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdlib.h>

#include "workload/scalar.h"

static const char magic[] = "\x93NUMPY";

static bool starts_with(gt_bytes content, const char *start)
{
    return content.length >= strlen(start) && memcmp(content.data, start, strlen(start)) == 0;
}

/* The header is a Python dictionary. Returns the start of that key's value, or "". */
static const char *header_value(const char *header, const char *key)
{
    const char *at = strstr(header, key);
    return at != NULL ? at + strlen(key) + strspn(at + strlen(key), "'\": ") : "";
}

static bool read_shape(const char *at, gt_file_layout *layout)
{
    layout->scalars = 1;
    if (*at++ != '(')
        return false;
    for (at += strspn(at, " "); *at != ')'; at += strspn(at, "L, ")) {
        if (!isdigit((unsigned char)*at) || layout->dimensions == GT_MAX_DIMENSIONS)
            return false;
        char *end = NULL;
        const uint64_t length = strtoull(at, &end, 10);
        at = end;
        layout->shape[layout->dimensions++] = length;
        if (__builtin_mul_overflow(layout->scalars, length, &layout->scalars))
            return false;
    }
    return true;
}

/* `descr` is like "<f4". NumPy's booleans are bytes. */
static bool read_type(gt_arena *arena, const char *descr, const char *path, gt_scalar wanted,
                      gt_file_layout *layout, gt_error *error)
{
    const bool marked = descr[0] != '\0' && strchr("<>|=", descr[0]) != NULL;
    const char *code = gt_arena_slice(arena, descr + marked, strcspn(descr + marked, "'\""));
    const bool boolean = strcmp(code, "b1") == 0;
    gt_scalar found = GT_SCALAR_COUNT;
    for (gt_scalar scalar = 0; scalar < GT_SCALAR_COUNT; scalar++) {
        const gt_scalar_info *info = &gt_scalars[scalar];
        if (code[0] == info->letter && code[1] == '0' + info->bytes && code[2] == '\0')
            found = scalar;
    }
    layout->swapped = descr[0] == (__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__ ? '>' : '<');
    if (found == wanted || (boolean && gt_scalar_bytes(wanted) == 1))
        return true;
    const char *held = descr[0] == '[' ? "records" : gt_arena_format(arena, "'%.20s'", code);
    if (found != GT_SCALAR_COUNT)
        held = gt_scalar_sized_name(arena, found);
    gt_error_set(error, GT_ERROR_INPUT,
                 "%s holds %s, but the buffer's type is %s. Save it with astype('%s')", path, held,
                 gt_scalars[wanted].name, gt_scalar_sized_name(arena, wanted));
    if (found != GT_SCALAR_COUNT)
        gt_error_append(error, ", or make the type %s", gt_scalars[found].name);
    gt_error_append(error, ".");
    return false;
}

static bool read_header(gt_arena *arena, gt_bytes content, const char *path, gt_scalar scalar,
                        gt_file_layout *layout, gt_error *error)
{
    const size_t longest_header = 1 << 20;
    const uint8_t *bytes = (const uint8_t *)content.data;
    if (content.length < 12)
        return GT_FAIL(error, GT_ERROR_INPUT, "%s is cut short in its header", path);
    if (bytes[6] < 1 || bytes[6] > 3)
        return GT_FAIL(error, GT_ERROR_INPUT, "%s is .npy version %d; versions 1 to 3 are read",
                       path, bytes[6]);
    const size_t start = bytes[6] == 1 ? 10 : 12;
    size_t length = 0;
    for (size_t i = start; i-- > 8;)
        length = length << 8 | bytes[i];
    if (length > content.length - start || length > longest_header)
        return GT_FAIL(error, GT_ERROR_INPUT, "%s is cut short in its header", path);
    const char *header = gt_arena_slice(arena, content.data + start, length);
    const char *descr = header_value(header, "descr");
    const char *order = header_value(header, "fortran_order");
    layout->offset = start + length;
    layout->fortran = strncmp(order, "True", 4) == 0;
    if (descr[0] == '\0' || (!layout->fortran && strncmp(order, "False", 5) != 0) ||
        !read_shape(header_value(header, "shape"), layout))
        return layout->dimensions == GT_MAX_DIMENSIONS
                   ? GT_FAIL(error, GT_ERROR_INPUT, "%s is over the limit of %d dimensions", path,
                             GT_MAX_DIMENSIONS)
                   : GT_FAIL(error, GT_ERROR_INPUT, "%s has a damaged .npy header", path);
    if (!read_type(arena, descr, path, scalar, layout, error))
        return false;
    const size_t held = content.length - layout->offset;
    if (held % gt_scalar_bytes(scalar) != 0 || held / gt_scalar_bytes(scalar) != layout->scalars)
        return GT_FAIL(error, GT_ERROR_INPUT,
                       "%s has %zu bytes of data, but its header gives %" PRIu64 " values of %zu",
                       path, held, layout->scalars, gt_scalar_bytes(scalar));
    return true;
}

static bool is_text_letter(uint8_t letter)
{
    return isprint(letter) || letter == '\t' || letter == '\n' || letter == '\r';
}

/* Its letters, if it is ASCII text in UTF-8 or UTF-16; else NULL. The start of a file tells. */
static const char *opening_text(gt_arena *arena, gt_bytes content)
{
    const size_t most_bytes = 4096;
    const bool little = starts_with(content, "\xff\xfe");
    const size_t step = little || starts_with(content, "\xfe\xff") ? 2 : 1;
    const size_t length = content.length < most_bytes ? content.length : most_bytes;
    const uint8_t *bytes = (const uint8_t *)content.data;
    char *text = GT_NEW(arena, char, length + 1);
    size_t at = step == 2 ? 2 : starts_with(content, "\xef\xbb\xbf") ? 3 : 0;
    for (size_t count = 0; at + step <= length; at += step) {
        const uint8_t letter = bytes[at + (step == 2 && !little)];
        if (!is_text_letter(letter) || (step == 2 && bytes[at + little] != 0))
            return NULL;
        text[count++] = (char)letter;
    }
    return text;
}

/* Text is fair data for integers, as for a parser or a hash, unless it lists numbers such as the
 * buffer holds. For floats it never is, but a few bytes may look like it by chance. */
static bool is_text_for_numbers(gt_bytes content, gt_scalar scalar)
{
    static const char separators[] = " \t\r\n,;[](){}";
    const size_t least_prose_bytes = 64;
    gt_arena arena = {0};
    const char *text = opening_text(&arena, content);
    const bool bytes = gt_scalar_bytes(scalar) == 1;
    size_t words = 0;
    size_t numbers = 0;
    for (const char *at = text; at != NULL && *(at += strspn(at, separators)) != '\0'; words++) {
        char *end = NULL;
        const double number = strtod(at, &end);
        at += strcspn(at, separators);
        numbers += end + (*end == 'f') == at &&
                   (!bytes || (number == floor(number) && fabs(number) <= UINT8_MAX));
    }
    gt_arena_release(&arena);
    if (gt_scalar_is_real(scalar) && content.length >= least_prose_bytes)
        return words > 1;
    return numbers > 1 && (bytes ? numbers + 1 >= words : 2 * numbers > words);
}

/* Any file would pass for raw bytes, so those that plainly aren't are named. */
static const char *why_not_raw(gt_bytes content, const char *path, gt_scalar scalar)
{
    static const char *const causes[][2] = {
        {".npy", "is not a .npy file"},
        {".npz", "is an archive: save the one array with numpy.save"},
        {".csv", "is text: save the numbers with numpy.save"},
        {".png", "is an encoded picture: save its pixels with numpy.save"},
        {".jpg", "is an encoded picture: save its pixels with numpy.save"},
    };
    if (starts_with(content, "version https://git-lfs."))
        return "is a Git LFS pointer: run git lfs pull";
    const char *extension = strrchr(path, '.');
    for (size_t i = 0; extension != NULL && i < GT_COUNT(causes); i++) {
        if (strcasecmp(extension, causes[i][0]) == 0)
            return causes[i][1];
    }
    if (is_text_for_numbers(content, scalar))
        return "is text, and its characters would be taken for the numbers' bytes: save the "
               "numbers with numpy.save";
    return NULL;
}

bool gt_file_layout_read(gt_bytes content, const char *path, gt_type type, uint8_t stored_lanes,
                         gt_file_layout *layout, gt_error *error)
{
    const size_t scalar_bytes = gt_scalar_bytes(type.scalar);
    *layout = (gt_file_layout){.file_bytes = content.length,
                               .scalars = content.length / scalar_bytes,
                               .lanes = stored_lanes};
    if (starts_with(content, magic)) {
        gt_arena scratch = {0};
        const bool ok = read_header(&scratch, content, path, type.scalar, layout, error);
        gt_arena_release(&scratch);
        if (!ok)
            return false;
        layout->lanes = type.lanes;
    } else if (why_not_raw(content, path, type.scalar) != NULL) {
        return GT_FAIL(error, GT_ERROR_INPUT, "%s %s", path,
                       why_not_raw(content, path, type.scalar));
    }
    const size_t held = content.length - layout->offset;
    if (held == 0)
        return GT_FAIL(error, GT_ERROR_INPUT, "%s holds no data", path);
    if (held % (scalar_bytes * layout->lanes) != 0)
        return GT_FAIL(error, GT_ERROR_INPUT,
                       "%s holds %zu bytes of data: no whole number of elements of %zu bytes", path,
                       held, scalar_bytes * layout->lanes);
    return true;
}

bool gt_npy_array(gt_bytes content, gt_array *array)
{
    gt_arena scratch = {0};
    gt_error ignored;
    bool found = false;
    for (gt_scalar scalar = 0; starts_with(content, magic) && !found && scalar < GT_SCALAR_COUNT;
         scalar++) {
        gt_file_layout layout = {0};
        found = read_header(&scratch, content, "", scalar, &layout, &ignored) && !layout.swapped;
        if (found)
            *array = (gt_array){scalar, layout.offset};
    }
    gt_arena_release(&scratch);
    return found;
}

/* Where a Fortran-ordered file keeps the scalar that C's order has at `index`. */
static uint64_t transposed(const gt_file_layout *layout, uint64_t index)
{
    uint64_t place = 0;
    for (size_t i = layout->dimensions; i-- > 0; index /= layout->shape[i])
        place = place * layout->shape[i] + index % layout->shape[i];
    return place;
}

void gt_file_layout_copy(const gt_file_layout *layout, gt_bytes content, size_t scalar_bytes,
                         uint8_t stored_lanes, uint64_t first, uint64_t count, uint8_t *to)
{
    const uint8_t *data = (const uint8_t *)content.data + layout->offset;
    const size_t element_bytes = stored_lanes * scalar_bytes;
    if (!layout->swapped && !layout->fortran && layout->lanes == stored_lanes) {
        memcpy(to, data + first * element_bytes, count * element_bytes);
        return;
    }
    const size_t flip = layout->swapped ? scalar_bytes - 1 : 0;
    for (uint64_t element = first; element < first + count; element++, to += element_bytes) {
        for (size_t lane = 0; lane < layout->lanes; lane++) {
            const uint64_t index = element * layout->lanes + lane;
            const uint8_t *from =
                data + (layout->fortran ? transposed(layout, index) : index) * scalar_bytes;
            for (size_t byte = 0; byte < scalar_bytes; byte++)
                to[lane * scalar_bytes + byte] = from[byte ^ flip];
        }
    }
}
