#include <math.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/pcg32.h"
#include "base/stats.h"
#include "base/text.h"
#include "scratch_files.h"

START_TEST(pcg32_gives_the_published_sequence)
{
    static const uint32_t published[] = {0xa15c02b7, 0x7b47f409, 0xba1d3330,
                                         0x83d2f293, 0xbfa4784b, 0xcbed606e};
    gt_pcg32 random = gt_pcg32_seeded(42, 54);
    for (size_t i = 0; i < GT_COUNT(published); i++)
        ck_assert_uint_eq(gt_pcg32_next(&random), published[i]);
    /* A plain remainder would put half of these in the first third. */
    int low = 0;
    for (int i = 0; i < 9000; i++)
        low += gt_pcg32_below(&random, 3U << 30) < 1U << 30;
    ck_assert(low > 2800 && low < 3200);
}
END_TEST

START_TEST(an_array_keeps_its_items_as_it_grows)
{
    size_t *items = NULL;
    size_t count = 0;
    for (size_t i = 0; i < 100; i++)
        *GT_PUSH(test_arena(), items, count) += i;
    for (size_t i = 0; i < count; i++)
        ck_assert_uint_eq(items[i], i);
    count--;
    ck_assert(*GT_PUSH(test_arena(), items, count) == 0);
    gt_error error;
    ck_assert_ptr_null(gt_bulk_new(SIZE_MAX, &error));
    ck_assert_int_eq(error.kind, GT_ERROR_UNSUPPORTED);
}
END_TEST

START_TEST(an_error_gathers_context_and_is_cut_to_fit)
{
    gt_error error;
    gt_error_set(&error, GT_ERROR_BUILD, "b");
    gt_error_prepend(&error, "a ");
    gt_error_append(&error, " c");
    ck_assert_str_eq(error.message, "a b c");
    gt_error_append(&error, "%*s", 2 * GT_ERROR_BYTES, "");
    ck_assert(error.kind == GT_ERROR_BUILD && strlen(error.message) == GT_ERROR_BYTES - 1);
}
END_TEST

START_TEST(numbers_are_read_whole)
{
    int64_t integer = 0;
    double real = 0;
    ck_assert(gt_parse_integer("1_024", &integer) && integer == 1024);
    ck_assert(gt_parse_integer("0x400", &integer) && integer == 1024);
    ck_assert(gt_parse_integer("1e3", &integer) && integer == 1000);
    ck_assert(gt_parse_integer("-010", &integer) && integer == -10);
    ck_assert(gt_parse_real("2.5e-1", &real) && real == 0.25);
    ck_assert(!gt_parse_integer("1.5", &integer));
    ck_assert(!gt_parse_integer("9223372036854775808", &integer));
    static const char *const others[] = {"", " 1", "1 ", "1,5", "_1", "1_", "nan", "-inf", "1e999"};
    for (size_t i = 0; i < GT_COUNT(others); i++)
        ck_assert_msg(!gt_parse_real(others[i], &real) && !gt_parse_integer(others[i], &integer),
                      "%s", others[i]);
}
END_TEST

static const struct {
    const char *text;
    gt_unit unit;
    const char *outcome;
} quantities[] = {
    {"2.5ms", GT_UNIT_TIME, "2.5 ms"},
    {"1e3 \u00b5s", GT_UNIT_TIME, "1 ms"},
    {"999.7us", GT_UNIT_TIME, "1 ms"},
    {"2m", GT_UNIT_TIME, "120 s"},
    {"0", GT_UNIT_TIME, "0 ns"},
    {"4 MiB", GT_UNIT_BYTES, "4 MiB"},
    {"2GB", GT_UNIT_BYTES, "1.86 GiB"},
    {"11123456", GT_UNIT_NONE, "11,100,000"},
    {"-1234", GT_UNIT_NONE, "-1,230"},
    {"5", GT_UNIT_TIME, "has no unit"},
    {"2,5ms", GT_UNIT_TIME, "has a comma"},
    {"2M", GT_UNIT_TIME, "is not a time"},
    {"1s", GT_UNIT_BYTES, "is not a size"},
    {"-1s", GT_UNIT_TIME, "negative"},
    {"1e9h", GT_UNIT_TIME, "too large"},
};

START_TEST(quantities_are_read_and_shown)
{
    double value = 0;
    gt_error error;
    if (gt_parse_quantity(quantities[_i].text, quantities[_i].unit, &value, &error))
        ck_assert_str_eq(gt_format_quantity(test_arena(), value, quantities[_i].unit),
                         quantities[_i].outcome);
    else
        assert_contains(error.message, quantities[_i].outcome);
}
END_TEST

START_TEST(text_is_made_safe)
{
    static const char dirty[] =
        "\x1b[1;31mr\u00e9d\x1b[0m\r\n\t\a\0\xff\xc2\x9b\xed\xa0\x80\xe2\x82";
    ck_assert_str_eq(gt_text_clean(test_arena(), dirty, sizeof dirty - 1),
                     "r\u00e9d\n\t??????????");
}
END_TEST

START_TEST(lists_and_near_words_read_well)
{
    static const char *const words[] = {"batch", "in_flight", "queues"};
    gt_text text = {.arena = test_arena()};
    for (size_t i = 0; i < GT_COUNT(words); i++)
        gt_text_add_listed(&text, words[i], i, GT_COUNT(words), "or");
    ck_assert_str_eq(gt_text_string(&text), "batch, in_flight or queues");
    ck_assert_pstr_eq(gt_text_nearest("BACTH", words, 3), "batch");
    ck_assert_pstr_eq(gt_text_nearest("flight", words, 3), "in_flight");
    ck_assert_ptr_null(gt_text_nearest("colour", words, 3));
    ck_assert_str_eq(gt_format_bandwidth(test_arena(), 46.14e9), "46.1 GB/s");
}
END_TEST

START_TEST(intervals_follow_students_t)
{
    gt_moments five = {0};
    gt_moments_add(&five, 1);
    ck_assert_double_nan(gt_moments_error(&five));
    for (int i = 2; i <= 5; i++)
        gt_moments_add(&five, i);
    ck_assert_double_eq(five.mean, 3);
    ck_assert_double_eq_tol(gt_moments_error(&five), sqrt(2.5 / 5), 1e-9);
    ck_assert_double_eq_tol(gt_student_t(4), 2.776, 1e-3);
    ck_assert_double_eq_tol(gt_student_t(20), 2.086, 1e-3);
    static const double rounded_up[][2] = {{1201, 1210},   {1200, 1200},   {999.2, 1000},
                                           {-1209, -1200}, {-999.7, -999}, {0.1 * 3, 0.3},
                                           {0, 0}};
    for (size_t i = 0; i < GT_COUNT(rounded_up); i++)
        ck_assert_double_eq(gt_round_up_digits(rounded_up[i][0], 3), rounded_up[i][1]);
    ck_assert_double_eq(gt_median((double[]){9, 1, 4, 2}, 4), 3);
    ck_assert_double_nan(gt_median(NULL, 0));
}
END_TEST

START_TEST(a_histogram_keeps_times_to_one_percent)
{
    gt_histogram *all = GT_NEW(test_arena(), gt_histogram, 1);
    ck_assert_double_nan(gt_histogram_quantile_ns(all, 0.5));
    for (int64_t time = 1; time < INT64_C(1) << 46; time = time * 3 + 1) {
        gt_histogram *one = GT_NEW(test_arena(), gt_histogram, 1);
        gt_histogram_add(one, time);
        gt_histogram_merge(all, one);
        ck_assert_double_eq_tol(gt_histogram_quantile_ns(all, 1) / (double)time, 1, 0.01);
    }
    gt_histogram *hundred = GT_NEW(test_arena(), gt_histogram, 1);
    for (int64_t time = 1; time <= 100; time++)
        gt_histogram_add(hundred, time == 100 ? INT64_MAX : time);
    ck_assert_double_eq(gt_histogram_quantile_ns(hundred, 0.5), 50);
    ck_assert_double_eq(gt_histogram_quantile_ns(hundred, 0.99), 99);
}
END_TEST

START_TEST(replacing_follows_links_and_keeps_permissions)
{
    gt_error error;
    gt_bytes content;
    struct stat status;
    put_text("real", "old");
    ck_assert(chmod("real", 0640) == 0 && symlink("real", "link") == 0);
    assert_ok(gt_file_replace("link", "newer", 5, &error), error);
    assert_ok(gt_file_read(test_arena(), "real", 5, &content, &error), error);
    ck_assert_str_eq(content.data, "newer");
    ck_assert(stat("real", &status) == 0 && (status.st_mode & 0777) == 0640);
    ck_assert(!gt_file_read(test_arena(), "real", 4, &content, &error));
    assert_contains(error.message, "over the limit of 4 bytes");
    ck_assert(mkdir("in", 0700) == 0 && symlink("../later", "in/link") == 0);
    assert_ok(gt_file_replace("in/link", "new", 3, &error), error);
    ck_assert(stat("later", &status) == 0 && status.st_size == 3);
    ck_assert(symlink("loop", "loop") == 0 && !gt_file_check_writable("loop", &error));
}
END_TEST

START_TEST(checking_a_path_leaves_nothing_behind)
{
    gt_error error;
    ck_assert_int_eq(mkdir("folder", 0700), 0);
    assert_ok(gt_file_check_writable("folder/new", &error), error);
    ck_assert(!gt_file_check_writable("folder", &error));
    ck_assert_int_eq(rmdir("folder"), 0);
    ck_assert(!gt_file_check_writable("folder/new", &error));
    assert_contains(error.message, "can't write folder/new");
    put_text("full/file", "");
    gt_folder_remove("full");
    ck_assert(!gt_file_exists("full"));
}
END_TEST

START_TEST(paths_come_apart)
{
    gt_arena *arena = test_arena();
    ck_assert_str_eq(gt_path_folder(arena, "a.yaml"), ".");
    ck_assert_str_eq(gt_path_folder(arena, "/a.yaml"), "/");
    ck_assert_str_eq(gt_path_stem(arena, "x.y/a.b.yaml"), "a.b");
    ck_assert_str_eq(gt_path_stem(arena, "x.y/.hidden"), ".hidden");
    ck_assert_str_eq(gt_path_join(arena, "x", "a"), "x/a");
    ck_assert_str_eq(gt_path_join(arena, "x", "/a"), "/a");
}
END_TEST

const char *add_tests(TCase *tests)
{
    use_scratch_folder(tests);
    tcase_add_test(tests, pcg32_gives_the_published_sequence);
    tcase_add_test(tests, an_array_keeps_its_items_as_it_grows);
    tcase_add_test(tests, an_error_gathers_context_and_is_cut_to_fit);
    tcase_add_test(tests, numbers_are_read_whole);
    tcase_add_loop_test(tests, quantities_are_read_and_shown, 0, GT_COUNT(quantities));
    tcase_add_test(tests, text_is_made_safe);
    tcase_add_test(tests, lists_and_near_words_read_well);
    tcase_add_test(tests, intervals_follow_students_t);
    tcase_add_test(tests, a_histogram_keeps_times_to_one_percent);
    tcase_add_test(tests, replacing_follows_links_and_keeps_permissions);
    tcase_add_test(tests, checking_a_path_leaves_nothing_behind);
    tcase_add_test(tests, paths_come_apart);
    return "base";
}
