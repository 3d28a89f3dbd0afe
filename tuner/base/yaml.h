/* A YAML document as a tree whose nodes know where they stand. */
#ifndef GT_BASE_YAML_H
#define GT_BASE_YAML_H

#include <stdint.h>

#include "base/arena.h"
#include "base/file.h"

/* It comes with text copied from a web page, and looks like a space. */
#define GT_NO_BREAK_SPACE "\xc2\xa0"

typedef struct gt_source {
    const char *path;
    gt_bytes text; /* the file's bytes, a byte order mark included; UTF-16 becomes UTF-8 */
} gt_source;

typedef struct gt_position {
    const gt_source *source;
    uint32_t line;   /* from 1 */
    uint32_t column; /* from 1 */
    size_t offset;   /* in bytes, into source->text */
} gt_position;

typedef enum gt_node_kind {
    GT_NODE_SCALAR,
    GT_NODE_LIST,
    GT_NODE_MAP,
} gt_node_kind;

typedef struct gt_node {
    gt_node_kind kind;
    gt_position start;
    size_t end_offset; /* just past its last byte of content */
    bool quoted;       /* a scalar that is not plain */
    bool flow;         /* a list or map in brackets */
    const char *text;  /* a scalar's; "" for an empty one */
    size_t count;
    const struct gt_node **keys; /* a map's, all scalars, in the file's order */
    const struct gt_node **items;
} gt_node;

enum {
    GT_YAML_MAX_BYTES = 4 << 20,
    GT_YAML_MAX_DEPTH = 64,
    GT_YAML_MAX_NODES = 100000, /* with aliases written out; each 64 bytes of text count as one */
    GT_YAML_MAX_KEYS = 1000,    /* of one map */
    GT_YAML_MAX_ANCHORS = 1000,
};

/* Aliases are resolved and `<<` is merged. Duplicate keys, a second document, cycles and anything
 * past the limits on size, depth and expansion are refused. An empty document is an empty map. */
const gt_node *gt_yaml_parse(gt_arena *arena, const char *path, gt_bytes text, gt_error *error);
const gt_node *gt_yaml_load(gt_arena *arena, const char *path, gt_error *error);

/* NULL if `map` is NULL, is no map or lacks the key. */
const gt_node *gt_node_get(const gt_node *map, const char *key);

/* Where byte `at` of `part` stands in a scalar; the scalar's start if it isn't written plainly. */
gt_position gt_node_locate(const gt_node *node, const char *part, size_t at);

/* An input error that reads "FILE:LINE:COLUMN: message", with that line and a caret below. */
void gt_error_at(gt_error *error, gt_position position, const char *format, ...) GT_PRINTF(3, 4);
#define GT_FAIL_AT(...) (gt_error_at(__VA_ARGS__), false)

/* Appends YAML's rule on quotes, if that line looks like one that needs them. */
void gt_error_suggest_quotes(gt_error *error, gt_position position);

/* For a list whose numbers may have fractions: refuses [0,5, 1,5], which YAML reads as four. */
bool gt_node_check_decimal_commas(const gt_node *list, gt_error *error);

#endif
