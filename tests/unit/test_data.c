#include <math.h>

#include "scratch_files.h"

#define WITH_BUFFER ENGINE STEPS "buffers:\n  b: {role: inout, %s}\n"

static void *generated(const gt_workload *workload, size_t index, uint64_t first, uint64_t count)
{
    const gt_buffer *buffer = &workload->buffers[index];
    const gt_scope scope = scope_from(workload, "batch=2");
    gt_extent extent;
    gt_error error;
    assert_ok(gt_buffer_extent(workload, buffer, &scope, &extent, &error), error);
    void *to = gt_arena_alloc(test_arena(), count, extent.item_bytes);
    memset(to, 0xff, count * extent.item_bytes);
    assert_ok(gt_data_generate(workload, buffer, &buffer->init, &scope, first, count, to, &error),
              error);
    return to;
}

static void *items_of(const char *buffer, uint64_t first, uint64_t count)
{
    return generated(workload_from(WITH_BUFFER, buffer), 0, first, count);
}

#define assert_items(buffer, first, count, type, ...)                                              \
    ck_assert(memcmp(items_of((buffer), (first), (count)), (const type[]){__VA_ARGS__},            \
                     sizeof((const type[]){__VA_ARGS__})) == 0)

START_TEST(types_have_names)
{
    gt_type type;
    ck_assert(gt_type_parse("ushort16", &type) && type.scalar == GT_USHORT && type.lanes == 16);
    ck_assert_str_eq(gt_type_name(test_arena(), type), "ushort16");
    ck_assert(!gt_type_parse("float1", &type) && !gt_type_parse("int32", &type));
}
END_TEST

static uint16_t half_of(double real)
{
    uint16_t bits = 0;
    gt_error error;
    assert_ok(gt_scalar_store(GT_HALF, gt_real(real), &bits, &error), error);
    return bits;
}

START_TEST(halves_round_to_the_nearest_and_ties_to_even)
{
    ck_assert(half_of(1) == 0x3c00 && half_of(-65504) == 0xfbff && half_of(0x1p-24) == 1);
    for (uint16_t bits = 0; bits < 0x7bff; bits += 31) {
        const double value = gt_scalar_load(GT_HALF, &bits);
        const double next = gt_scalar_load(GT_HALF, &(uint16_t){(uint16_t)(bits + 1)});
        ck_assert(half_of(value) == bits && half_of((value + next) / 2) == bits + bits % 2 &&
                  half_of(value + (next - value) * 0.51) == bits + 1);
    }
    ck_assert(isinf(gt_scalar_load(GT_HALF, &(uint16_t){0x7c00})));
    ck_assert(isnan(gt_scalar_load(GT_HALF, &(uint16_t){0xffff})));
}
END_TEST

START_TEST(every_scalar_holds_what_fits)
{
    uint8_t unaligned[9];
    gt_error error;
    for (gt_scalar scalar = 0; scalar < GT_SCALAR_COUNT; scalar++) {
        assert_ok(gt_scalar_store(scalar, gt_real(100), unaligned + 1, &error), error);
        ck_assert_double_eq(gt_scalar_load(scalar, unaligned + 1), 100);
        ck_assert(!gt_scalar_store(scalar, gt_string("x"), unaligned, &error));
        ck_assert(gt_scalar_store(scalar, gt_real(1e30), unaligned, &error) == (scalar > GT_HALF));
    }
    ck_assert(!gt_scalar_store(GT_LONG, gt_real(0x1p63), unaligned, &error));
    assert_items("type: long, count: 1, init: 9223372036854775807", 0, 1, int64_t, INT64_MAX);
}
END_TEST

START_TEST(extents_follow_the_batch)
{
    const gt_workload *w = workload_from(
        WITH_BUFFER
        "  picture: {role: input, type: half, image: {width: 5, height: 3, channels: 2}}",
        "type: float3, per_item: len(picture)");
    const gt_scope scope = scope_from(w, "batch=4");
    gt_extent e;
    gt_error error;
    assert_ok(gt_buffer_extent(w, &w->buffers[0], &scope, &e, &error), error);
    ck_assert(e.items == 4 && e.item_scalars == 120 && e.item_bytes == 480 && e.bytes == 1920);
    assert_ok(gt_buffer_extent(w, &w->buffers[1], &scope, &e, &error), error);
    ck_assert(e.items == 1 && e.width == 5 && e.height == 3 && e.bytes == 60);
}
END_TEST

START_TEST(numbers_and_formulas_fill_elements)
{
    assert_items("type: short, per_item: 3, init: batch + 1", 0, 1, int16_t, 3, 3, 3);
    assert_items("type: int, per_item: 2, init: {expr: i % 7}", 2, 2, int32_t, 4, 5, 6, 0);
    assert_items("type: char3, count: 2, init: {expr: i + 1}", 0, 1, int8_t, 1, 1, 1, 0, 2, 2, 2,
                 0);
}
END_TEST

START_TEST(a_random_item_is_the_same_however_it_is_asked_for)
{
    const float *all = items_of("type: float, per_item: 8", 0, 4);
    ck_assert_mem_eq(items_of("type: float, per_item: 8", 2, 1), all + 16, 32);
    ck_assert_mem_eq(items_of("type: float, per_item: 100", 3, 1), all + 24, 32);
    ck_assert_mem_ne(all, all + 8, 32);
    const gt_workload *two = workload_from(
        ENGINE STEPS "buffers: {a: &a {role: inout, type: float, per_item: 8}, b: *a}");
    ck_assert_mem_ne(generated(two, 0, 0, 1), all, 32);
    ck_assert_mem_eq(generated(two, 1, 0, 1), all, 32);
}
END_TEST

static const struct {
    const char *buffer;
    gt_scalar scalar;
    double low;
    double high;
} ranges[] = {
    {"type: float", GT_FLOAT, -1, 1},
    {"type: half, init: {random: [2, 3]}", GT_HALF, 2, 3},
    {"type: double, init: {random: [-1e300, 1e300]}", GT_DOUBLE, -1e300, 1e300},
    {"type: uchar", GT_UCHAR, 0, 100},
    {"type: short, init: {random: [-1, 1]}", GT_SHORT, -1, 1},
    {"type: uint, init: {random: [0, 0xffffffff]}", GT_UINT, 0, 0x1p32},
    {"type: long, init: {random: [-9223372036854775807 - 1, 9223372036854775807]}", GT_LONG,
     -0x1p63, 0x1p63},
};

START_TEST(random_data_covers_its_range_evenly)
{
    const size_t count = 20000;
    const gt_scalar scalar = ranges[_i].scalar;
    const char *data =
        items_of(gt_arena_format(test_arena(), "per_item: 1, %s", ranges[_i].buffer), 0, count);
    double least = INFINITY;
    double most = -INFINITY;
    double sum = 0;
    for (size_t i = 0; i < count; i++) {
        const double value = gt_scalar_load(scalar, data + i * gt_scalar_bytes(scalar));
        const double share = (value - ranges[_i].low) / (ranges[_i].high - ranges[_i].low);
        least = fmin(least, share);
        most = fmax(most, share);
        sum += share;
    }
    ck_assert(least >= 0 && least < 0.005 && most > 0.995 && most <= 1);
    ck_assert_double_eq_tol(sum / (double)count, 0.5, 0.01);
}
END_TEST

static void put_npy(int version, const char *descr, const char *order, const char *shape,
                    const void *data, size_t length)
{
    const char *header =
        gt_arena_format(test_arena(), "{'descr': '%s', 'fortran_order': %s, 'shape': (%s), }  \n",
                        descr, order, shape);
    uint8_t file[256] = {
        0x93, 'N', 'U', 'M', 'P', 'Y', (uint8_t)version, 0, (uint8_t)strlen(header)};
    uint8_t *end = mempcpy(file + (version == 1 ? 10 : 12), header, strlen(header));
    end = mempcpy(end, data, length);
    put_bytes("x.npy", file, (size_t)(end - file));
}

static const char little[] = "\1\0\2\0\3\0\4\0\5\0\6";

START_TEST(every_layout_of_an_array_reads_the_same)
{
    static const char big[] = "\0\1\0\2\0\3\0\4\0\5\0\6";
    static const char columns[] = "\1\0\4\0\2\0\5\0\3\0\6";
    const char *const datas[] = {little, big, columns};
    put_npy(1 + _i, _i == 1 ? ">i2" : "<i2", _i == 2 ? "True" : "False", "2, 3", datas[_i], 12);
    assert_items("type: short, init: {file: x.npy}", 0, 1, int16_t, 1, 2, 3, 4, 5, 6);
    assert_items("type: short, per_item: 2, init: {file: x.npy}", 5, 3, int16_t, 5, 6, 1, 2, 3, 4);
    assert_items("type: short3, init: {file: x.npy}", 0, 1, int16_t, 1, 2, 3, 0, 4, 5, 6, 0);
}
END_TEST

START_TEST(a_raw_file_is_taken_as_it_lies_in_memory)
{
    put_bytes("d\u00e9 j\u00e0.bin", "\1\2\3\0\4\5\6", 8);
    const gt_workload *w =
        workload_from(WITH_BUFFER, "type: char3, init: {file: d\u00e9 j\u00e0.bin}");
    ck_assert_uint_eq(w->buffers[0].init.file_scalars, 8);
    ck_assert_mem_eq(generated(w, 0, 0, 1), "\1\2\3\0\4\5\6", 8);
}
END_TEST

static const char *file_refusal(const char *buffer)
{
    return workload_refusal(WITH_BUFFER,
                            gt_arena_format(test_arena(), "%s, init: {file: x.npy}", buffer));
}

START_TEST(a_file_that_does_not_fit_is_refused)
{
    put_npy(1, "<i2", "False", "6,", little, 12);
    assert_contains(file_refusal("type: float"), "x.npy holds int16, but the buffer's type is "
                                                 "float. Save it with astype('float32')");
    assert_contains(file_refusal("type: short, count: 3"),
                    "6 elements, but the buffer 'b' takes 3");
    assert_contains(file_refusal("type: short, per_item: 4"), "takes whole items of 4");
    assert_contains(file_refusal("type: short4"), "no whole number of elements");
    put_npy(1, "<i2", "False", "7,", little, 12);
    assert_contains(file_refusal("type: short"), "its header gives 7 values");
    put_npy(1, "<i2", "False", "4294967296, 4294967296", little, 12);
    assert_contains(file_refusal("type: short"), "damaged");
    put_npy(1, "<i2", "False", "0,", little, 0);
    assert_contains(file_refusal("type: short"), "holds no data");
    put_npy(4, "<i2", "False", "6,", little, 12);
    assert_contains(file_refusal("type: short"), "version 4");
    put_bytes("x.npy", "\x93NUMPY\1\0\xff\xff{'descr'", 18);
    assert_contains(file_refusal("type: short"), "cut short");
    put_text("x.npy", "1, 2");
    assert_contains(file_refusal("type: short"), "not a .npy file");
    put_text("x.npy", "version https://git-lfs.github.com/spec/v1\n");
    assert_contains(file_refusal("type: short"), "git lfs pull");
}
END_TEST

START_TEST(a_file_is_checked_again_for_each_setting)
{
    put_bytes("x.bin", "123456", 6);
    const gt_workload *w =
        workload_from(WITH_BUFFER, "type: char, count: batch, init: {file: x.bin}");
    const gt_buffer *b = &w->buffers[0];
    char to[8];
    gt_error error;
    gt_scope scope = scope_from(w, "batch=8");
    ck_assert(!gt_data_generate(w, b, &b->init, &scope, 0, 1, to, &error));
    ck_assert_int_eq(error.kind, GT_ERROR_UNSUPPORTED);
    scope = scope_from(w, "batch=6");
    assert_ok(gt_data_generate(w, b, &b->init, &scope, 0, 1, to, &error), error);
    put_text("x.bin", "1");
    ck_assert(!gt_data_generate(w, b, &b->init, &scope, 0, 1, to, &error));
    assert_contains(error.message, "changed during the run");
}
END_TEST

const char *add_tests(TCase *tests)
{
    use_scratch_folder(tests);
    tcase_add_test(tests, types_have_names);
    tcase_add_test(tests, halves_round_to_the_nearest_and_ties_to_even);
    tcase_add_test(tests, every_scalar_holds_what_fits);
    tcase_add_test(tests, extents_follow_the_batch);
    tcase_add_test(tests, numbers_and_formulas_fill_elements);
    tcase_add_test(tests, a_random_item_is_the_same_however_it_is_asked_for);
    tcase_add_loop_test(tests, random_data_covers_its_range_evenly, 0, GT_COUNT(ranges));
    tcase_add_loop_test(tests, every_layout_of_an_array_reads_the_same, 0, 3);
    tcase_add_test(tests, a_raw_file_is_taken_as_it_lies_in_memory);
    tcase_add_test(tests, a_file_that_does_not_fit_is_refused);
    tcase_add_test(tests, a_file_is_checked_again_for_each_setting);
    return "data";
}
