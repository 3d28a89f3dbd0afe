/* Turns a YAML tree into a workload, one file a section. Private to this folder.
 *
 * Every function here that fails has filled the reader's error. `what` names the value in such a
 * message. A list of keys or words ends with NULL. */
#ifndef GT_WORKLOAD_READER_H
#define GT_WORKLOAD_READER_H

#include "workload/names.h"

typedef struct gt_reader {
    gt_arena *arena;
    gt_error *error;
    gt_workload *workload;
    gt_names *names;
    size_t locals[GT_YAML_MAX_DEPTH]; /* the slots of the local names that can be seen here */
    size_t local_count;
} gt_reader;

#define GT_REFUSE(reader, node, ...) GT_FAIL_AT((reader)->error, (node)->start, __VA_ARGS__)
#define GT_WORDS(...) ((const char *const[]){__VA_ARGS__, NULL})
#define GT_NAME_LETTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ_0123456789"

typedef struct gt_nodes {
    const gt_node *const *items;
    size_t count;
} gt_nodes;

/* reader.c: shapes and plain values. In keys and words, case and '-' for '_' are forgiven. */

const gt_node *gt_read_find(const gt_node *map, const char *key);
const gt_node *gt_read_need(gt_reader *r, const gt_node *map, const char *key, const char *what);

/* NULL and an empty value pass as an empty map. With no `keys`, any are allowed. */
bool gt_read_map(gt_reader *r, const gt_node *node, const char *what, const char *const *keys);

/* Which one of `keys` the map has. */
bool gt_read_choice(gt_reader *r, const gt_node *map, const char *what, const char *const *keys,
                    size_t *index);

/* A list's items; any other node as a list of one; NULL or an empty value as a list of none. */
gt_nodes gt_read_list(gt_reader *r, const gt_node *node);

static inline size_t gt_node_count(const gt_node *node)
{
    return node != NULL ? node->count : 0;
}

/* Fails on NULL without touching the error, so that it can follow gt_read_need. */
const char *gt_read_text(gt_reader *r, const gt_node *node, const char *what);

/* These leave the value as it is if the node is NULL. */
bool gt_read_word(gt_reader *r, const gt_node *node, const char *what, const char *const *words,
                  size_t *index);
bool gt_read_flag(gt_reader *r, const gt_node *node, const char *what, bool *flag);
bool gt_read_quantity(gt_reader *r, const gt_node *node, const char *what, gt_unit unit,
                      double *value);
bool gt_read_tolerance(gt_reader *r, const gt_node *map, const char *key, double *tolerance);

/* Whether it is a scalar that reads true or false. */
bool gt_node_is_flag(const gt_node *node, bool *flag);

/* Of a regular file that is there; it opens from the current folder. */
const char *gt_read_path(gt_reader *r, const gt_node *node, const char *what);
bool gt_read_paths(gt_reader *r, const gt_node *node, const char *what, const char ***paths,
                   size_t *count);

bool gt_read_type(gt_reader *r, const gt_node *node, gt_type *type);
bool gt_read_identifier(gt_reader *r, const gt_node *node, const char *what);

/* " Did you mean 'x'?", or "". */
const char *gt_read_hint(gt_reader *r, const char *word, const char *const *choices, size_t count);

/* Gives the error that another part has set this node's position. Returns false. */
bool gt_read_blame(gt_reader *r, const gt_node *node);

/* read_pattern.c: one that compiles, or NULL. */
const char *gt_read_pattern(gt_reader *r, const gt_node *node, uint32_t *groups);

/* read_expr.c */

/* `text` is the node's, part of it, or a default that stands in for it. */
gt_expr *gt_read_expr_text(gt_reader *r, const gt_node *node, const char *text);

/* read_names.c: declarations, and expressions checked for their place. What depends on no knob is
 * evaluated at once, so that its mistakes are found here. */

bool gt_read_declarations(gt_reader *r, const gt_node *root);
bool gt_read_constants(gt_reader *r, const gt_node *constants);
bool gt_read_rules(gt_reader *r, const gt_node *where);

/* Makes a loop's index visible, until the caller lowers `local_count`. `name` may be NULL. */
bool gt_read_index(gt_reader *r, const gt_node *name, size_t *slot);

/* NULL if there is no such buffer. */
const gt_buffer *gt_read_buffer_name(gt_reader *r, const gt_node *node, size_t *index);

/* Only compiles it: for before the constants are known, or where it doesn't count as a use. */
const gt_expr *gt_read_unchecked(gt_reader *r, const gt_node *node, const char *what);
bool gt_read_check_count(gt_reader *r, const gt_expr *expr, int64_t least);

/* These leave `expr` as it is if the node is NULL. */
bool gt_read_expr(gt_reader *r, const gt_node *node, const char *what, const gt_expr **expr);
bool gt_read_count(gt_reader *r, const gt_node *node, const char *what, int64_t least,
                   const gt_expr **expr);
bool gt_read_scalar(gt_reader *r, const gt_node *node, const char *what, gt_scalar scalar,
                    const gt_expr **expr);
bool gt_read_condition(gt_reader *r, const gt_node *node, const char *what, const gt_expr **expr);

/* False for NULL, and for one that depends on anything. */
bool gt_read_fixed(gt_reader *r, const gt_expr *expr, gt_value *value);

/* words.c and template.c */

typedef struct gt_word {
    const char *text;
    const gt_node *node;
    bool bare; /* split from a line, where it had no quotes */
} gt_word;

/* The first is for after the parameters are declared, and the second for after they are read. */
bool gt_read_watch(gt_reader *r, const gt_node *root);
void gt_read_add_fixes(gt_reader *r);

/* A list is a word an item; a line is split as a shell would, around any placeholders. */
bool gt_read_words(gt_reader *r, const gt_node *node, const char *what, bool placeholders,
                   gt_word **words, size_t *count);

/* As gt_read_text, for text that may start with a placeholder. */
const char *gt_read_line(gt_reader *r, const gt_node *node, const char *what);

/* With its braces; 0 if it isn't closed. */
size_t gt_placeholder_length(const char *text);
const gt_template *gt_read_template(gt_reader *r, const gt_node *node, const char *text);

/* The sections. Buffers' shapes come before constants, which may need their lengths. */

bool gt_read_kernels(gt_reader *r, const gt_node *block);
bool gt_read_command(gt_reader *r, const gt_node *block, const gt_node *verify);
bool gt_read_command_line(gt_reader *r, const gt_node *node, const char *key,
                          const gt_template ***templates, size_t *count);
bool gt_read_server(gt_reader *r, const gt_node *map);
bool gt_read_outputs(gt_reader *r, const gt_node *node, const gt_node *verify);
bool gt_read_buffer_shapes(gt_reader *r, const gt_node *buffers);
bool gt_read_buffer_contents(gt_reader *r, const gt_node *root);
bool gt_read_data(gt_reader *r, const gt_node *node, const gt_buffer *buffer, bool init,
                  gt_data *data);
bool gt_read_default_data(gt_reader *r, const gt_node *node, gt_buffer *buffer);
bool gt_read_verify(gt_reader *r, const gt_node *shared, const gt_node *own, gt_buffer *buffer);
bool gt_read_steps(gt_reader *r, const gt_node *node, gt_steps *steps);
bool gt_read_argument(gt_reader *r, const gt_node *node, gt_argument *argument);
bool gt_read_space(gt_reader *r, const gt_node *root);
bool gt_read_goal(gt_reader *r, const gt_node *node);
bool gt_read_load(gt_reader *r, const gt_node *map);
/* Checks that the two fit, and gives a fixed rate its own default goal. */
bool gt_read_goal_under_load(gt_reader *r, const gt_node *root);

/* read_buffers.c: false if the size depends on a knob other than through `per_item`. */
bool gt_read_fixed_extent(gt_reader *r, const gt_buffer *buffer, gt_extent *extent);
bool gt_buffer_has_fixed_size(const gt_buffer *buffer);

#endif
