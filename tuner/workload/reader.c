#include "workload/reader.h"

#include <ctype.h>
#include <string.h>

#include "base/text.h"
#include "workload/scalar.h"

static bool reads_as(const char *text, const char *word)
{
    size_t at = 0;
    while (word[at] != '\0' &&
           (tolower((unsigned char)text[at]) == tolower((unsigned char)word[at]) ||
            (text[at] == '-' && word[at] == '_')))
        at++;
    return text[at] == '\0' && word[at] == '\0';
}

static size_t word_index(const char *text, const char *const *words)
{
    size_t index = 0;
    while (words[index] != NULL && !reads_as(text, words[index]))
        index++;
    return index;
}

static size_t word_count(const char *const *words)
{
    return word_index("", words);
}

static const char *listed(gt_reader *r, const char *const *words, const char *last)
{
    gt_text text = {.arena = r->arena};
    for (size_t i = 0; words[i] != NULL; i++)
        gt_text_add_listed(&text, words[i], i, word_count(words), last);
    return gt_text_string(&text);
}

static bool is_empty(const gt_node *node)
{
    return node == NULL || (node->kind == GT_NODE_SCALAR && !node->quoted &&
                            (node->text[0] == '\0' || strcmp(node->text, "~") == 0 ||
                             strcmp(node->text, "null") == 0));
}

const char *gt_read_hint(gt_reader *r, const char *word, const char *const *choices, size_t count)
{
    const char *nearest = gt_text_nearest(word, choices, count);
    return nearest != NULL ? gt_arena_format(r->arena, " Did you mean '%s'?", nearest) : "";
}

bool gt_read_blame(gt_reader *r, const gt_node *node)
{
    return GT_REFUSE(r, node, "%s", r->error->message);
}

const gt_node *gt_read_find(const gt_node *map, const char *key)
{
    for (size_t i = 0; map != NULL && map->kind == GT_NODE_MAP && i < map->count; i++) {
        if (reads_as(map->keys[i]->text, key))
            return map->items[i];
    }
    return NULL;
}

const gt_node *gt_read_need(gt_reader *r, const gt_node *map, const char *key, const char *what)
{
    const gt_node *node = gt_read_find(map, key);
    if (node == NULL)
        gt_error_at(r->error, map->start, "%s needs '%s'", what, key);
    return node;
}

static bool check_key(gt_reader *r, const gt_node *map, size_t at, const char *what,
                      const char *const *keys)
{
    const gt_node *key = map->keys[at];
    const bool alone = map->flow && is_empty(map->items[at]);
    if (alone && at > 0 && isdigit((unsigned char)key->text[0]))
        return GT_REFUSE(r, key,
                         "YAML ends a value at the comma before '%s': write decimals with a point "
                         "and thousands without a mark, and put text with a comma in quotes",
                         key->text);
    if (alone && strchr(key->text, ':') != NULL)
        return GT_REFUSE(r, key, "YAML needs a space after the ':' in '%s'", key->text);
    if (keys == NULL)
        return true;
    const char *known = keys[word_index(key->text, keys)];
    if (known == NULL)
        return GT_REFUSE(r, key, "unknown key '%s' in %s.%s It takes %s.", key->text, what,
                         gt_read_hint(r, key->text, keys, word_count(keys)),
                         listed(r, keys, "and"));
    if (gt_read_find(map, known) != map->items[at])
        return GT_REFUSE(r, key, "duplicate key '%s': it is also on line %u", known,
                         gt_read_find(map, known)->start.line);
    return true;
}

bool gt_read_map(gt_reader *r, const gt_node *node, const char *what, const char *const *keys)
{
    if (is_empty(node))
        return true;
    if (node->kind != GT_NODE_MAP)
        return GT_REFUSE(r, node, "%s must be a map, like {%s: ...}", what,
                         keys != NULL ? keys[0] : "name");
    for (size_t i = 0; i < node->count; i++) {
        if (!check_key(r, node, i, what, keys))
            return false;
    }
    return true;
}

bool gt_read_choice(gt_reader *r, const gt_node *map, const char *what, const char *const *keys,
                    size_t *index)
{
    bool found = false;
    for (size_t i = 0; map->kind == GT_NODE_MAP && i < map->count; i++) {
        const size_t key = word_index(map->keys[i]->text, keys);
        if (keys[key] == NULL)
            continue;
        if (found)
            return GT_REFUSE(r, map->keys[i], "%s has both '%s' and '%s', and takes only one", what,
                             keys[*index], keys[key]);
        found = true;
        *index = key;
    }
    return found || GT_REFUSE(r, map, "%s needs one of %s", what, listed(r, keys, "or"));
}

gt_nodes gt_read_list(gt_reader *r, const gt_node *node)
{
    if (is_empty(node))
        return (gt_nodes){0};
    if (node->kind == GT_NODE_LIST)
        return (gt_nodes){node->items, node->count};
    const gt_node **only = GT_NEW(r->arena, const gt_node *, 1);
    *only = node;
    return (gt_nodes){only, 1};
}

const char *gt_read_text(gt_reader *r, const gt_node *node, const char *what)
{
    if (node == NULL)
        return NULL;
    if (node->kind == GT_NODE_SCALAR && (node->quoted || node->text[0] != '\0'))
        return node->text;
    if (node->kind == GT_NODE_SCALAR)
        gt_error_at(r->error, node->start, "%s has no value", what);
    else
        gt_error_at(r->error, node->start, "%s must be one value, not a %s", what,
                    node->kind == GT_NODE_LIST ? "list" : "map");
    gt_error_suggest_quotes(r->error, node->start);
    return NULL;
}

bool gt_read_word(gt_reader *r, const gt_node *node, const char *what, const char *const *words,
                  size_t *index)
{
    const char *text = gt_read_text(r, node, what);
    if (text == NULL)
        return node == NULL;
    *index = word_index(text, words);
    return words[*index] != NULL ||
           GT_REFUSE(r, node, "'%s' is no value of %s.%s It takes %s.", text, what,
                     gt_read_hint(r, text, words, word_count(words)), listed(r, words, "or"));
}

bool gt_node_is_flag(const gt_node *node, bool *flag)
{
    const char *const *words = GT_WORDS("false", "true", "no", "yes", "off", "on");
    if (node == NULL || node->kind != GT_NODE_SCALAR ||
        words[word_index(node->text, words)] == NULL)
        return false;
    *flag = word_index(node->text, words) % 2 == 1;
    return true;
}

bool gt_read_flag(gt_reader *r, const gt_node *node, const char *what, bool *flag)
{
    size_t unused = 0;
    return gt_node_is_flag(node, flag) ||
           gt_read_word(r, node, what, GT_WORDS("true", "false"), &unused);
}

bool gt_read_quantity(gt_reader *r, const gt_node *node, const char *what, gt_unit unit,
                      double *value)
{
    const char *text = gt_read_text(r, node, what);
    if (text == NULL)
        return node == NULL;
    return gt_parse_quantity(text, unit, value, r->error) || gt_read_blame(r, node);
}

const char *gt_read_path(gt_reader *r, const gt_node *node, const char *what)
{
    const char *text = gt_read_text(r, node, what);
    if (text == NULL)
        return NULL;
    const char *path = gt_path_join(r->arena, r->workload->folder, text);
    gt_bytes content;
    if (gt_file_map(path, &content, r->error)) {
        gt_file_unmap(&content);
        return path;
    }
    if (text[0] != '/' && !gt_file_exists(path))
        gt_error_append(r->error, ". Paths are relative to the workload's folder.");
    gt_read_blame(r, node);
    return NULL;
}

bool gt_read_paths(gt_reader *r, const gt_node *node, const char *what, const char ***paths,
                   size_t *count)
{
    const gt_nodes list = gt_read_list(r, node);
    if (list.count > GT_MAX_WORDS)
        return GT_REFUSE(r, node, "%s is over the limit of %d files", what, GT_MAX_WORDS);
    *paths = GT_NEW(r->arena, const char *, list.count);
    *count = list.count;
    for (size_t i = 0; i < list.count; i++) {
        (*paths)[i] = gt_read_path(r, list.items[i], what);
        if ((*paths)[i] == NULL)
            return false;
    }
    return true;
}

/* What NumPy and C call the scalar: "float32", "uint8_t". */
static bool is_sized_name(gt_reader *r, const char *text, gt_scalar scalar)
{
    const char *name = gt_scalar_sized_name(r->arena, scalar);
    return reads_as(text, name) || reads_as(text, gt_arena_format(r->arena, "%s_t", name));
}

bool gt_read_type(gt_reader *r, const gt_node *node, gt_type *type)
{
    if (gt_read_text(r, node, "type") == NULL)
        return false;
    char *text = gt_arena_copy(r->arena, node->text);
    for (char *at = text; *at != '\0'; at++)
        *at = (char)tolower((unsigned char)*at);
    if (gt_type_parse(text, type))
        return true;
    const char *names[GT_SCALAR_COUNT + 1] = {0};
    const char *meant = text;
    for (size_t i = 0; i < GT_SCALAR_COUNT; i++) {
        names[i] = gt_scalars[i].name;
        meant = is_sized_name(r, text, (gt_scalar)i) ? names[i] : meant;
    }
    return GT_REFUSE(
        r, node, "unknown type '%s'.%s The types are %s, alone or with 2, 3, 4, 8 or 16 lanes.",
        node->text, gt_read_hint(r, meant, names, GT_SCALAR_COUNT), listed(r, names, "and"));
}

bool gt_read_tolerance(gt_reader *r, const gt_node *map, const char *key, double *tolerance)
{
    const gt_node *node = gt_read_find(map, key);
    return node == NULL || (gt_read_quantity(r, node, key, GT_UNIT_NONE, tolerance) &&
                            (*tolerance >= 0 || GT_REFUSE(r, node, "%s can't be negative", key)));
}

bool gt_read_identifier(gt_reader *r, const gt_node *node, const char *what)
{
    const char *text = gt_read_text(r, node, what);
    if (text == NULL)
        return false;
    if (text[0] == '\0' || isdigit((unsigned char)text[0]) ||
        text[strspn(text, GT_NAME_LETTERS)] != '\0')
        return GT_REFUSE(r, node,
                         "'%s' can't name %s: use letters, digits and '_', and no digit first",
                         text, what);
    return true;
}

bool gt_buffer_has_fixed_size(const gt_buffer *buffer)
{
    if (buffer->image)
        return (buffer->width->uses | buffer->height->uses) == 0 &&
               (buffer->depth == NULL || buffer->depth->uses == 0);
    return buffer->size != NULL ? buffer->size->uses == 0 : buffer->init.kind == GT_DATA_FILE;
}

bool gt_read_fixed_extent(gt_reader *r, const gt_buffer *buffer, gt_extent *extent)
{
    return gt_buffer_has_fixed_size(buffer) &&
           gt_buffer_extent(r->workload, buffer, &r->names->start, extent, r->error);
}

const gt_buffer *gt_read_buffer_name(gt_reader *r, const gt_node *node, size_t *index)
{
    const gt_names *names = r->names;
    if (gt_read_text(r, node, "the name of a buffer") == NULL)
        return NULL;
    const size_t found = gt_names_find(names, node->text);
    if (found != GT_NO_SLOT && names->items[found].kind == GT_NAME_BUFFER) {
        *index = names->items[found].buffer;
        return &r->workload->buffers[*index];
    }
    const char **known = GT_NEW(r->arena, const char *, names->count);
    size_t count = 0;
    for (size_t slot = 0; slot < names->count; slot++) {
        if (names->items[slot].kind == GT_NAME_BUFFER)
            known[count++] = names->items[slot].text;
    }
    gt_error_at(r->error, gt_node_locate(node, node->text, 0), "unknown buffer '%s'.%s", node->text,
                gt_read_hint(r, node->text, known, count));
    return NULL;
}
