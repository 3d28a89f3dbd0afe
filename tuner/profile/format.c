#include "profile/format.h"

#include "base/units.h"

static const char key[] = "gputune_profile";

/* 0 unless the key holds a whole number. */
static int64_t format_of(const gt_node *tree)
{
    const gt_node *node = gt_node_get(tree, key);
    int64_t format = 0;
    return node != NULL && node->kind == GT_NODE_SCALAR && gt_parse_integer(node->text, &format)
               ? format
               : 0;
}

bool gt_format_is_newer(const gt_node *tree)
{
    return format_of(tree) > GT_PROFILE_FORMAT;
}

bool gt_format_check(const char *path, const gt_node *tree, gt_error *error)
{
    const gt_node *node = gt_node_get(tree, key);
    if (node == NULL)
        return GT_FAIL(error, GT_ERROR_INPUT, "%s is not a gputune profile: it has no '%s' key.",
                       path, key);
    if (format_of(tree) < 1)
        return GT_FAIL_AT(error, node->start, "'%s' needs a format's number, like %d", key,
                          GT_PROFILE_FORMAT);
    return !gt_format_is_newer(tree) ||
           GT_FAIL(error, GT_ERROR_INPUT,
                   "%s is a profile of format %s, which needs a newer gputune: this one (%s) reads "
                   "format %d.",
                   path, node->text, GT_VERSION, GT_PROFILE_FORMAT);
}

bool gt_file_is_profile(const char *path)
{
    gt_arena scratch = {0};
    gt_error ignored;
    const bool marked = gt_node_get(gt_yaml_load(&scratch, path, &ignored), key) != NULL;
    gt_arena_release(&scratch);
    return marked;
}
