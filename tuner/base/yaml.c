/* Builds the tree from libyaml's events: its own loader has no limits and keeps duplicate keys. */
#include "base/yaml.h"

#include <ctype.h>
#include <string.h>
#include <yaml.h>

#include "base/guard.h"
#include "base/text.h"
#include "base/units.h"
#include "base/yaml_text.h"

typedef struct anchor {
    const char *name;
    const gt_node *node; /* NULL until it is complete */
    size_t weight;
    size_t height;
} anchor;

typedef struct builder {
    gt_arena *arena;
    const gt_source *source;
    gt_error *error;
    yaml_parser_t parser;
    yaml_event_t event;
    size_t cursor_index; /* libyaml counts characters; the cursor turns them into bytes */
    size_t cursor_offset;
    size_t content_end;
    size_t weight;
    size_t deepest; /* of the node being read, with its aliases written out */
    anchor *anchors;
    size_t anchor_count;
} builder;

static gt_position locate(builder *b, yaml_mark_t mark)
{
    const gt_bytes text = b->source->text;
    for (; b->cursor_index < mark.index && b->cursor_offset < text.length; b->cursor_index++) {
        while (gt_utf8_continues(text.data[++b->cursor_offset]))
            ;
    }
    for (; b->cursor_index > mark.index; b->cursor_index--) {
        while (gt_utf8_continues(text.data[--b->cursor_offset]))
            ;
    }
    return (gt_position){b->source, (uint32_t)mark.line + 1, (uint32_t)mark.column + 1,
                         b->cursor_offset};
}

static bool fail_on_syntax(builder *b)
{
    const yaml_parser_t *parser = &b->parser;
    const char *text = b->source->text.data;
    const char *problem = parser->problem;
    if (problem == NULL)
        gt_out_of_memory();
    if (parser->error == YAML_READER_ERROR) {
        const size_t offset = gt_source_start(b->source) + parser->problem_offset;
        return GT_FAIL_AT(b->error, gt_source_position(b->source, offset),
                          "this is not text in UTF-8 or UTF-16: %s", problem);
    }
    const char *conflict = strstr(text, "<<<<<<< ");
    if (conflict != NULL && (conflict == text || conflict[-1] == '\n'))
        return GT_FAIL_AT(b->error, gt_source_position(b->source, (size_t)(conflict - text)),
                          "a merge conflict has not been resolved");
    const gt_position position = locate(b, parser->problem_mark);
    const gt_bytes last = gt_position_line(position);
    const char *line = last.data;
    if (!gt_source_check_spaces(b->source, b->content_end, (size_t)(line - text) + last.length,
                                b->error))
        return false;
    if (strncmp(text + gt_source_start(b->source), "```", 3) == 0 || strncmp(line, "```", 3) == 0)
        return GT_FAIL_AT(b->error, position,
                          "Markdown's ``` is no part of YAML: delete its lines");
    if (line[strspn(line, " -")] == '\t')
        return GT_FAIL_AT(b->error, position, "YAML can't be indented with a tab: use spaces");
    if (parser->context != NULL && parser->context_mark.line != parser->problem_mark.line)
        gt_error_at(b->error, position, "bad YAML: %s, %s that starts on line %zu", problem,
                    parser->context, parser->context_mark.line + 1);
    else
        gt_error_at(b->error, position, "bad YAML: %s", problem);
    if (gt_text_equal(parser->context, "while parsing a quoted scalar"))
        gt_error_append(b->error, "\nIn double quotes a backslash starts an escape. Put a regex "
                                  "or a path in single quotes.");
    gt_error_suggest_quotes(b->error, position);
    return false;
}

static bool advance(builder *b)
{
    yaml_event_delete(&b->event);
    return yaml_parser_parse(&b->parser, &b->event) != 0 || fail_on_syntax(b);
}

static bool charge(builder *b, gt_position position, size_t weight, size_t depth)
{
    b->weight += weight;
    b->deepest = depth > b->deepest ? depth : b->deepest;
    if (depth > GT_YAML_MAX_DEPTH)
        return GT_FAIL_AT(b->error, position, "nesting is over the limit of %d levels",
                          GT_YAML_MAX_DEPTH);
    if (b->weight > GT_YAML_MAX_NODES)
        return GT_FAIL_AT(b->error, position,
                          "the file is over the limit of %d values, with its aliases written out",
                          GT_YAML_MAX_NODES);
    return true;
}

static void end_content(builder *b, const gt_node *node)
{
    b->content_end = locate(b, b->event.end_mark).offset;
    while (b->content_end > node->start.offset &&
           strchr(" \t\r\n", b->source->text.data[b->content_end - 1]) != NULL)
        b->content_end--;
}

static bool read_alias(builder *b, gt_node *node, size_t depth)
{
    const char *name = (const char *)b->event.data.alias.anchor;
    const gt_position position = node->start;
    for (size_t i = b->anchor_count; i-- > 0;) {
        const anchor *known = &b->anchors[i];
        if (strcmp(known->name, name) != 0)
            continue;
        if (known->node == NULL)
            return GT_FAIL_AT(b->error, position, "the alias *%s is inside its own anchor", name);
        *node = *known->node;
        node->start = position;
        end_content(b, node);
        return charge(b, position, known->weight, depth + known->height);
    }
    return GT_FAIL_AT(b->error, position, "no anchor &%s comes before this alias", name);
}

static bool read_scalar(builder *b, gt_node *node)
{
    const size_t length = b->event.data.scalar.length;
    node->text = gt_arena_slice(b->arena, (const char *)b->event.data.scalar.value, length);
    node->quoted = b->event.data.scalar.style != YAML_PLAIN_SCALAR_STYLE;
    end_content(b, node);
    if (strlen(node->text) != length)
        return GT_FAIL_AT(b->error, node->start, "a string can't hold a NUL character");
    return (node->quoted ||
            gt_source_check_spaces(b->source, node->start.offset, b->content_end, b->error)) &&
           charge(b, node->start, length / 64, 0);
}

/* In brackets YAML cuts `min(a, b)` at its comma, and anywhere it takes `a ? b : c` for a key. */
static bool check_whole(builder *b, const gt_node *node, bool flow, bool key)
{
    if (node->kind != GT_NODE_SCALAR || node->quoted)
        return true;
    int open = 0;
    for (const char *at = node->text; *at != '\0'; at++)
        open += (*at == '(') - (*at == ')');
    const bool at_comma = flow && open > 0 && b->source->text.data[node->end_offset] == ',';
    if (!at_comma && !(key && strchr(node->text, '?') != NULL))
        return true;
    gt_error_at(b->error, node->start, "YAML splits this expression at its '%c'",
                at_comma ? ',' : ':');
    gt_error_suggest_quotes(b->error, node->start);
    return false;
}

static bool check_not_thousands(builder *b, const gt_node *list, const gt_node *item)
{
    return !list->flow || list->count == 0 ||
           !gt_is_thousands_group(b->source->text.data, item->start.offset) ||
           GT_FAIL_AT(b->error, list->items[list->count - 1]->start,
                      "YAML splits this number at its comma: " GT_COMMA_ADVICE);
}

/* Whether nothing but a comma parts item `index` from the one before, with digits on both sides. */
static bool is_joined(const gt_node *list, size_t index)
{
    if (index == 0 || index >= list->count)
        return false;
    const gt_position start = list->items[index]->start;
    if (start.source == NULL) /* from the command line */
        return false;
    const char *at = start.source->text.data + start.offset;
    return start.offset >= 2 && isdigit((unsigned char)at[0]) && at[-1] == ',' &&
           isdigit((unsigned char)at[-2]);
}

/* [1,2,4] is three numbers. A comma is in doubt where it joins just two, and others are parted
 * differently; or where a value would come twice, as in [0,5,1,5]. */
bool gt_node_check_decimal_commas(const gt_node *list, gt_error *error)
{
    for (size_t i = 1; list->kind == GT_NODE_LIST && list->count > 2 && i < list->count; i++) {
        if (!is_joined(list, i))
            continue;
        bool doubtful = !is_joined(list, i - 1) && !is_joined(list, i + 1);
        for (size_t k = 0; k < 2 && i + 2 < list->count; k++)
            doubtful =
                doubtful || gt_text_equal(list->items[i - k]->text, list->items[i + 2 - k]->text);
        if (doubtful || strchr(list->items[i]->text, ';') != NULL)
            return GT_FAIL_AT(error, list->items[i - 1]->start,
                              "is this one number with a decimal comma, or two? Write decimals "
                              "with a point, and a space after each comma between values");
    }
    return true;
}

static const gt_node *read_node(builder *b, size_t depth);

static bool read_items(builder *b, gt_node *list, size_t depth)
{
    while (advance(b)) {
        if (b->event.type == YAML_SEQUENCE_END_EVENT)
            return true;
        const gt_node *item = read_node(b, depth + 1);
        if (item == NULL || !check_whole(b, item, list->flow, false) ||
            !check_not_thousands(b, list, item))
            return false;
        *GT_PUSH(b->arena, list->items, list->count) = item;
    }
    return false;
}

static bool add_pair(builder *b, gt_node *map, const gt_node *key, const gt_node *value)
{
    if (map->count == GT_YAML_MAX_KEYS)
        return GT_FAIL_AT(b->error, key->start, "this map is over the limit of %d keys",
                          GT_YAML_MAX_KEYS);
    size_t key_count = map->count;
    *GT_PUSH(b->arena, map->keys, key_count) = key;
    *GT_PUSH(b->arena, map->items, map->count) = value;
    return true;
}

/* A map's own keys win over merged ones, and earlier merged maps over later. */
static bool merge(builder *b, gt_node *map, const gt_node *from)
{
    const bool several = from->kind == GT_NODE_LIST;
    for (size_t i = 0; i < (several ? from->count : 1); i++) {
        const gt_node *other = several ? from->items[i] : from;
        if (other->kind != GT_NODE_MAP)
            return GT_FAIL_AT(b->error, other->start, "'<<' takes a map or a list of maps");
        if (!charge(b, other->start, other->count, 0)) /* or merges of merges would be free */
            return false;
        for (size_t k = 0; k < other->count; k++) {
            if (gt_node_get(map, other->keys[k]->text) == NULL &&
                !add_pair(b, map, other->keys[k], other->items[k]))
                return false;
        }
    }
    return true;
}

static bool check_key(builder *b, const gt_node *map, const gt_node *key)
{
    if (key->kind != GT_NODE_SCALAR)
        return GT_FAIL_AT(b->error, key->start, "a key must be a name, not a list or map");
    for (size_t i = 0; i < map->count; i++) {
        if (strcmp(map->keys[i]->text, key->text) == 0)
            return GT_FAIL_AT(b->error, key->start, "duplicate key '%s': it is also on line %u",
                              key->text, map->keys[i]->start.line);
    }
    return check_whole(b, key, map->flow, true);
}

static bool read_pairs(builder *b, gt_node *map, size_t depth)
{
    const gt_node *merged = NULL;
    while (advance(b)) {
        if (b->event.type == YAML_MAPPING_END_EVENT)
            return merged == NULL || merge(b, map, merged);
        const gt_node *key = read_node(b, depth + 1);
        if (key == NULL || !check_key(b, map, key) || !advance(b))
            return false;
        const gt_node *value = read_node(b, depth + 1);
        if (value == NULL || !check_whole(b, value, map->flow, false))
            return false;
        const bool merges = !key->quoted && strcmp(key->text, "<<") == 0;
        if (merges && merged != NULL)
            return GT_FAIL_AT(b->error, key->start, "duplicate key '<<': write <<: [*a, *b]");
        if (merges)
            merged = value;
        else if (!add_pair(b, map, key, value))
            return false;
    }
    return false;
}

static bool read_collection(builder *b, gt_node *node, size_t depth)
{
    const bool list = b->event.type == YAML_SEQUENCE_START_EVENT;
    node->kind = list ? GT_NODE_LIST : GT_NODE_MAP;
    node->flow = list ? b->event.data.sequence_start.style == YAML_FLOW_SEQUENCE_STYLE
                      : b->event.data.mapping_start.style == YAML_FLOW_MAPPING_STYLE;
    if (!(list ? read_items(b, node, depth) : read_pairs(b, node, depth)))
        return false;
    if (b->event.end_mark.index > b->event.start_mark.index) /* a closing bracket */
        end_content(b, node);
    return true;
}

typedef struct properties {
    const char *anchor;
    const char *tag;
} properties;

static properties properties_of(const yaml_event_t *event)
{
    if (event->type == YAML_SCALAR_EVENT)
        return (properties){(char *)event->data.scalar.anchor, (char *)event->data.scalar.tag};
    if (event->type == YAML_SEQUENCE_START_EVENT)
        return (properties){(char *)event->data.sequence_start.anchor,
                            (char *)event->data.sequence_start.tag};
    return (properties){(char *)event->data.mapping_start.anchor,
                        (char *)event->data.mapping_start.tag};
}

static bool check_tag(builder *b, const char *tag, gt_position position)
{
    static const char *const plain[] = {"str", "int", "float", "bool", "seq", "map", "merge"};
    static const char prefix[] = "tag:yaml.org,2002:";
    if (tag == NULL)
        return true;
    for (size_t i = 0; strncmp(tag, prefix, strlen(prefix)) == 0 && i < GT_COUNT(plain); i++) {
        if (strcmp(tag + strlen(prefix), plain[i]) == 0)
            return true;
    }
    gt_error_at(b->error, position, "YAML takes a leading '!' for a tag, and tags are not read");
    gt_error_suggest_quotes(b->error, position);
    return false;
}

static bool read_content(builder *b, gt_node *node, size_t depth)
{
    const properties own = properties_of(&b->event);
    const size_t index = b->anchor_count;
    const size_t weight = b->weight;
    const size_t deepest = b->deepest;
    if (own.anchor != NULL && index == GT_YAML_MAX_ANCHORS)
        return GT_FAIL_AT(b->error, node->start, "the file is over the limit of %d anchors",
                          GT_YAML_MAX_ANCHORS);
    if (own.anchor != NULL)
        GT_PUSH(b->arena, b->anchors, b->anchor_count)->name = gt_arena_copy(b->arena, own.anchor);
    const bool anchored = b->anchor_count > index;
    b->deepest = depth;
    if (!check_tag(b, own.tag, node->start) || !charge(b, node->start, 1, depth))
        return false;
    if (b->event.type == YAML_SCALAR_EVENT ? !read_scalar(b, node)
                                           : !read_collection(b, node, depth))
        return false;
    if (anchored)
        b->anchors[index] =
            (anchor){b->anchors[index].name, node, b->weight - weight, b->deepest - depth};
    return charge(b, node->start, 0, deepest);
}

static const gt_node *read_node(builder *b, size_t depth)
{
    gt_node *node = GT_NEW(b->arena, gt_node, 1);
    node->start = locate(b, b->event.start_mark);
    const bool ok = b->event.type == YAML_ALIAS_EVENT ? read_alias(b, node, depth)
                                                      : read_content(b, node, depth);
    node->end_offset = b->content_end;
    return ok ? node : NULL;
}

/* Empty documents, as a stray `---` makes, don't count. */
static const gt_node *read_stream(builder *b)
{
    const gt_node *root = NULL;
    while (advance(b)) {
        if (b->event.type == YAML_STREAM_END_EVENT && root != NULL)
            return root;
        if (b->event.type == YAML_STREAM_END_EVENT) {
            gt_node *empty = GT_NEW(b->arena, gt_node, 1);
            *empty = (gt_node){.kind = GT_NODE_MAP, .start = gt_source_position(b->source, 0)};
            empty->end_offset = empty->start.offset;
            return empty;
        }
        if (b->event.type != YAML_DOCUMENT_START_EVENT)
            continue;
        const gt_position start = locate(b, b->event.start_mark);
        const gt_node *node = advance(b) ? read_node(b, 1) : NULL;
        if (node == NULL)
            return NULL;
        if (node->kind == GT_NODE_SCALAR && !node->quoted && node->text[0] == '\0')
            continue;
        if (root != NULL) {
            gt_error_at(b->error, start, "a second document starts here, and a file holds one");
            return NULL;
        }
        root = node;
    }
    return NULL;
}

static void release_parser(void *context)
{
    builder *b = context;
    yaml_event_delete(&b->event);
    yaml_parser_delete(&b->parser);
}

/* libyaml would compare each with all the others before its first event. */
static bool check_no_tag_directive(const gt_source *source, gt_error *error)
{
    static const char *const line_ends[] = {"\n", "\r", "\xc2\x85", "\u2028", "\u2029"};
    const char *start = source->text.data + gt_source_start(source);
    for (const char *at = start; (at = strstr(at, "%TAG")) != NULL; at++) {
        bool starts_line = at == start;
        for (size_t i = 0; i < GT_COUNT(line_ends); i++) {
            const size_t length = strlen(line_ends[i]);
            starts_line = starts_line || ((size_t)(at - start) >= length &&
                                          memcmp(at - length, line_ends[i], length) == 0);
        }
        if (starts_line)
            return GT_FAIL_AT(error, gt_source_position(source, (size_t)(at - source->text.data)),
                              "tags are not read");
    }
    return true;
}

const gt_node *gt_yaml_parse(gt_arena *arena, const char *path, gt_bytes text, gt_error *error)
{
    builder b = {.arena = arena, .source = gt_source_new(arena, path, text, error), .error = error};
    if (b.source == NULL || !check_no_tag_directive(b.source, error))
        return NULL;
    if (yaml_parser_initialize(&b.parser) == 0)
        gt_out_of_memory();
    gt_guard_hold(&b, release_parser);
    b.cursor_offset = b.content_end = gt_source_start(b.source);
    yaml_parser_set_encoding(&b.parser, YAML_UTF8_ENCODING);
    yaml_parser_set_input_string(&b.parser,
                                 (const unsigned char *)b.source->text.data + b.cursor_offset,
                                 b.source->text.length - b.cursor_offset);
    const gt_node *root = read_stream(&b);
    gt_guard_drop(&b);
    release_parser(&b);
    return root;
}

const gt_node *gt_yaml_load(gt_arena *arena, const char *path, gt_error *error)
{
    gt_arena scratch = {0};
    gt_bytes text;
    const gt_node *root = gt_file_read(&scratch, path, GT_YAML_MAX_BYTES, &text, error)
                              ? gt_yaml_parse(arena, path, text, error)
                              : NULL;
    gt_arena_release(&scratch);
    return root;
}

const gt_node *gt_node_get(const gt_node *map, const char *key)
{
    for (size_t i = 0; map != NULL && map->kind == GT_NODE_MAP && i < map->count; i++) {
        if (strcmp(map->keys[i]->text, key) == 0)
            return map->items[i];
    }
    return NULL;
}
