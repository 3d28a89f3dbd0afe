#include "base/text.h"
#include "base/yaml.h"
#include "suite.h"

static const gt_node *parse_bytes(const char *text, size_t length)
{
    gt_error error;
    const gt_node *root = gt_yaml_parse(test_arena(), "a.yaml", (gt_bytes){text, length}, &error);
    ck_assert_msg(root != NULL, "%s", error.message);
    return root;
}

static const gt_node *parse(const char *text)
{
    return parse_bytes(text, strlen(text));
}

static const char *refusal(const char *text)
{
    gt_error error;
    ck_assert_ptr_null(
        gt_yaml_parse(test_arena(), "a.yaml", (gt_bytes){text, strlen(text)}, &error));
    ck_assert_int_eq(error.kind, GT_ERROR_INPUT);
    return gt_arena_copy(test_arena(), error.message);
}

static const char *span(const gt_node *node)
{
    return gt_arena_slice(test_arena(), node->start.source->text.data + node->start.offset,
                          node->end_offset - node->start.offset);
}

START_TEST(nodes_know_their_bytes)
{
    const gt_node *root = parse("\xef\xbb\xbf# caf\u00e9\r\n\u00e9: [1, \"\u00fc\"] # x\r\n"
                                "list:\r\n  - a: 1\r\n    b: |\r\n      text\r\n\r\n  # above\r\n"
                                "  - {c: 2}\r\n");
    const gt_node *pair = gt_node_get(root, "\u00e9");
    ck_assert_str_eq(span(pair), "[1, \"\u00fc\"]");
    ck_assert(pair->flow && pair->items[1]->quoted && !pair->items[0]->quoted);
    ck_assert_uint_eq(pair->items[1]->start.line, 2);
    ck_assert_uint_eq(pair->items[1]->start.column, 8);
    const gt_node *list = gt_node_get(root, "list");
    ck_assert_str_eq(span(list->items[0]), "a: 1\r\n    b: |\r\n      text");
    ck_assert_str_eq(span(list->items[1]), "{c: 2}");
    ck_assert_ptr_null(gt_node_get(list, "a"));
}
END_TEST

START_TEST(utf16_reads_like_utf8)
{
    static const char little[] = "\xff\xfek\0:\0 \0\xe9\0\x3d\xd8\x00\xde";
    static const char big[] = "\xfe\xff\0k\0:\0 \0\xe9\xd8\x3d\xde\x00";
    for (size_t mark = 0; mark <= 2; mark += 2) {
        const size_t length = sizeof little - 1 - mark;
        ck_assert_str_eq(gt_node_get(parse_bytes(little + mark, length), "k")->text,
                         "\u00e9\U0001f600");
        ck_assert_str_eq(gt_node_get(parse_bytes(big + mark, length), "k")->text,
                         "\u00e9\U0001f600");
    }
}
END_TEST

START_TEST(own_keys_win_over_merged_ones)
{
    const gt_node *root =
        parse("---\na: &a {x: 1, y: 1}\nb: &b {y: 2, z: 2}\nc: {<<: [*a, *b], x: 3}\n---\n");
    const gt_node *merged = gt_node_get(root, "c");
    ck_assert_uint_eq(merged->count, 3);
    ck_assert_str_eq(gt_node_get(merged, "x")->text, "3");
    ck_assert_str_eq(gt_node_get(merged, "y")->text, "1");
    ck_assert_str_eq(gt_node_get(merged, "z")->text, "2");
}
END_TEST

START_TEST(an_empty_document_is_an_empty_map)
{
    static const char *const texts[] = {"", "# nothing\n", "---\n"};
    for (size_t i = 0; i < GT_COUNT(texts); i++)
        ck_assert(parse(texts[i])->kind == GT_NODE_MAP && parse(texts[i])->count == 0);
}
END_TEST

START_TEST(a_no_break_space_that_is_meant_is_kept)
{
    const gt_node *root = parse("a: x\u00a0y #\u00a0c\nb: '\u00a0'\n");
    ck_assert_str_eq(gt_node_get(root, "a")->text, "x\u00a0y");
    ck_assert_str_eq(gt_node_get(root, "b")->text, "\u00a0");
}
END_TEST

START_TEST(decimal_commas_are_told_from_those_of_a_list)
{
    static const char *const lists[] = {"[1,2,4]",          "[1, 2, 4]", "[1,2]",
                                        "[1,2,4, 8,16,32]", "[a,b, c]",  "- 0,5\n- 1\n- 2"};
    static const char *const numbers[] = {"[0,5, 1,5]", "[1, 2,5]",  "[-0,25, 1]",
                                          "[0,5,1,5]",  "[0,1,0,2]", "[0,5; 1,25]"};
    gt_error error;
    for (size_t i = 0; i < GT_COUNT(lists); i++)
        ck_assert_msg(gt_node_check_decimal_commas(parse(lists[i]), &error), "%s", lists[i]);
    for (size_t i = 0; i < GT_COUNT(numbers); i++)
        ck_assert_msg(!gt_node_check_decimal_commas(parse(numbers[i]), &error), "%s", numbers[i]);
}
END_TEST

#define NEEDS_QUOTES "\nYAML needs quotes round a value"

static const char *const mistakes[][2] = {
    {"a: 1\nb: 2\na: 3\n", "a.yaml:3:1: duplicate key 'a': it is also on line 1\n  a: 3\n  ^"},
    {"a:\n\tb: 1\n", "a.yaml:2:1: YAML can't be indented with a tab"},
    {"a: 1\n---\nb: 2\n", "a.yaml:2:1: a second document"},
    {"a: &a [*a]\n", "1:8: the alias *a is inside its own anchor"},
    {"```yaml\na: 1\n```\n", "1:1: Markdown's ``` is no part of YAML"},
    {"a: *b\n", "no anchor &b"},
    {"a: {<<: 1}\n", "'<<' takes a map"},
    {"[a]: 1\n", "a key must be a name"},
    {"a: \"x\\0y\"\n", "NUL"},
    {"a: 1\nb: caf\xe9 x\n", "a.yaml:2:8: this is not text in UTF-8"},
    {"a: [1,\nb: 2\n", "that starts on line 1"},
    {"a: 1\n<<<<<<< HEAD\nb: 1\n=======\n", "2:1: a merge conflict"},
    {"%YAML 1.1\n%TAG !a! b\n---\n", "2:1: tags are not read"},
    {"g: [min(a, b), 2] # c\n", "1:5: YAML splits this expression at its ','"},
    {"g:\n  - a ? 2 : 3\n", "2:5: YAML splits this expression at its ':'"},
    {"- {g: min(a, 4), l: max(b, 4)}\n", NEEDS_QUOTES},
    {"g: a > 1 ? 2 : 3\n", NEEDS_QUOTES},
    {"g: [a ? 2 : 3, 1]\n", NEEDS_QUOTES},
    {"g: {x: a ? 2 : 3}\n", NEEDS_QUOTES},
    {"if: !done\n", NEEDS_QUOTES},
    {"- {if: !(a > b), k: 1}\n", NEEDS_QUOTES},
    {"w: ['pinned' == transfer]\n", NEEDS_QUOTES},
    {"regex: Rate: (\\d+)\n", NEEDS_QUOTES},
    {"a: [x,\u00a0y]\n", "1:7: this is a no-break space"},
    {"a:\u00a0x\n# c\nb: 1\n", "1:3: this is a no-break space"},
    {"a: 1\nb:\u00a0x\nc: 1\n", "2:3: this is a no-break space"},
    {"a:\n\u00a0\u00a0b: 1\n", "2:1: this is a no-break space"},
    {"a:\n  -\u202fx\n", "2:4: this is a narrow no-break space"},
    {"a: x\u00a0# c\n", "1:5: this is a no-break space"},
    {"a: x\u200b\n", "1:5: this is a zero-width space"},
    {"a: {b:\u3000x}\n", "1:7: this is an ideographic space"},
};

START_TEST(a_mistake_names_its_place_and_cause)
{
    assert_contains(refusal(mistakes[_i][0]), mistakes[_i][1]);
}
END_TEST

/* `format` takes a number and the one before it. */
static const char *repeated(const char *first, const char *format, int count)
{
    gt_text text = {.arena = test_arena()};
    gt_text_add(&text, first);
    for (int i = 1; i <= count; i++)
        gt_text_format(&text, format, i, i - 1);
    return gt_text_string(&text);
}

START_TEST(limits_are_kept)
{
    assert_contains(refusal(repeated("", "[", 100000)), "limit of 64 levels");
    assert_contains(refusal(repeated("- &a0 1\n", "- &a%d [*a%d]\n", 70)), "limit of 64 levels");
    assert_contains(refusal(repeated("- &a0 1\n", "- &a%1$d [*a%2$d, *a%2$d]\n", 40)),
                    "limit of 100000 values");
    assert_contains(refusal(repeated("", "k%d: 1\n", 1001)), "limit of 1000 keys");
    assert_contains(refusal(repeated("", "- &a%d 1\n", 1001)), "limit of 1000 anchors");
    const char *map = repeated("- &a\n", "  k%d: 1\n", 100);
    assert_contains(refusal(repeated(map, "- {<<: {<<: {<<: {<<: *a}}}}\n", 200)),
                    "limit of 100000 values");
    ck_assert_uint_eq(parse(repeated("", "k%d: 1\n", 1000))->count, 1000);
    char *huge = gt_arena_alloc(test_arena(), GT_YAML_MAX_BYTES + 2, 1);
    assert_contains(refusal(memset(huge, ' ', GT_YAML_MAX_BYTES + 1)), "over the limit");
}
END_TEST

START_TEST(a_message_cannot_steer_the_terminal)
{
    const char *message = refusal("\"\\e]0;x\\a\": 1\n\"\\e]0;x\\a\": 2\n");
    assert_contains(message, "duplicate key '?]0;x?'");
}
END_TEST

const char *add_tests(TCase *tests)
{
    tcase_add_test(tests, nodes_know_their_bytes);
    tcase_add_test(tests, utf16_reads_like_utf8);
    tcase_add_test(tests, own_keys_win_over_merged_ones);
    tcase_add_test(tests, an_empty_document_is_an_empty_map);
    tcase_add_loop_test(tests, a_mistake_names_its_place_and_cause, 0, GT_COUNT(mistakes));
    tcase_add_test(tests, a_no_break_space_that_is_meant_is_kept);
    tcase_add_test(tests, decimal_commas_are_told_from_those_of_a_list);
    tcase_add_test(tests, limits_are_kept);
    tcase_add_test(tests, a_message_cannot_steer_the_terminal);
    return "yaml";
}
