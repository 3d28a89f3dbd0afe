/* Text is not taken for raw numbers. */
#include <string.h>

#include "suite.h"
#include "workload/data_file.h"

#define PROSE "Bytes of plain prose are fair data for a kernel that takes them\n"
#define TEXT(text)                                                                                 \
    {                                                                                              \
        text, sizeof(text) - 1                                                                     \
    }

static const struct {
    gt_bytes content;
    gt_scalar scalar;
    bool refused;
} files[] = {
    {TEXT("0.1\n0.2\n"), GT_FLOAT, true},
    {TEXT("[1e-3, -2.5, 30]"), GT_DOUBLE, true},
    {TEXT("id,n\r\n1,2\r\n3,4\r\n"), GT_INT, true},
    {TEXT("\xef\xbb\xbf"
          "12 34"),
     GT_SHORT, true},
    {TEXT("\xff\xfe"
          "1\0 \0"
          "2\0"),
     GT_HALF, true},
    {TEXT("12 200 7\n"), GT_UCHAR, true},
    {TEXT(PROSE), GT_FLOAT, true},
    {TEXT(PROSE), GT_UCHAR, false},
    {TEXT(PROSE), GT_UINT, false},
    {TEXT("0.25,1.5,1000\n"), GT_UCHAR, false},
    {TEXT("AAAAAAAA"), GT_FLOAT, false},
    {TEXT("1 2\0"), GT_INT, false},
};

START_TEST(text_is_refused_where_it_would_be_misread)
{
    gt_file_layout layout;
    gt_error error = {0};
    const bool read = gt_file_layout_read(files[_i].content, "data", (gt_type){files[_i].scalar, 1},
                                          1, &layout, &error);
    ck_assert_msg(read != files[_i].refused, "%s", error.message);
    assert_contains(error.message, read ? "" : "data is text");
}
END_TEST

const char *add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, text_is_refused_where_it_would_be_misread, 0, GT_COUNT(files));
    return "raw files";
}
