/* Loads a profile, and checks the parts of it that the library acts on. */
#include <string.h>

#include "base/units.h"
#include "lib/lib.h"
#include "profile/format.h"
#include "profile/ids.h"

typedef struct loading {
    const char *path;
    gt_bytes text; /* if there is no path */
    gputune_profile **profile;
} loading;

static bool is_blank(const gt_node *node)
{
    return node->kind == GT_NODE_SCALAR && !node->quoted &&
           (node->text[0] == '\0' || strcmp(node->text, "~") == 0 ||
            strcasecmp(node->text, "null") == 0);
}

static const gt_node *require(const gt_node *map, const char *key, gt_node_kind kind,
                              gt_error *error)
{
    static const char *const wanted[] = {[GT_NODE_SCALAR] = "a number or a string",
                                         [GT_NODE_LIST] = "a list",
                                         [GT_NODE_MAP] = "a map"};
    const gt_node *node = gt_node_get(map, key);
    if (node == NULL)
        gt_error_at(error, map->start, "'%s' is missing here", key);
    else if (is_blank(node) ? kind != GT_NODE_LIST : node->kind != kind)
        gt_error_at(error, node->start, "'%s' needs %s here", key, wanted[kind]);
    else
        return node;
    return NULL;
}

static bool read_knobs(gt_arena *arena, gputune_entry *entry, gt_error *error)
{
    const gt_node *settings = require(entry->node, "settings", GT_NODE_MAP, error);
    if (settings == NULL)
        return false;
    entry->knob_count = settings->count;
    entry->knobs = GT_NEW(arena, gt_stored_knob, settings->count);
    for (size_t i = 0; i < settings->count; i++) {
        gt_stored_knob *knob = &entry->knobs[i];
        knob->name = settings->keys[i]->text;
        if (require(settings, knob->name, GT_NODE_SCALAR, error) == NULL)
            return false;
        knob->text = settings->items[i]->text;
        knob->integer = strcasecmp(knob->text, "true") == 0; /* as in a workload's expressions */
        knob->is_integer = knob->integer == 1 || strcasecmp(knob->text, "false") == 0 ||
                           gt_parse_integer(knob->text, &knob->integer);
        knob->real = (double)knob->integer;
        knob->is_real = knob->is_integer || gt_parse_real(knob->text, &knob->real);
    }
    return true;
}

static bool read_entries(gt_arena *arena, const gt_node *tree, gputune_profile *profile,
                         gt_error *error)
{
    const gt_node *machines = require(tree, "machines", GT_NODE_LIST, error);
    if (machines == NULL)
        return false;
    profile->entry_count = machines->count;
    profile->entries = GT_NEW(arena, gputune_entry, machines->count);
    for (size_t i = 0; i < machines->count; i++) {
        gputune_entry *entry = &profile->entries[i];
        *entry = (gputune_entry){.profile = profile, .node = machines->items[i]};
        const gt_node *id = require(entry->node, "id", GT_NODE_SCALAR, error);
        if (id == NULL || !read_knobs(arena, entry, error))
            return false;
    }
    return gt_ids_sort(arena, machines, &(gt_ids){0}, error);
}

static gputune_status load(gt_arena *arena, void *context, gt_error *error)
{
    loading *job = context;
    if (job->profile == NULL || (job->path == NULL && job->text.data == NULL)) {
        gt_error_set(error, GT_ERROR_INPUT, "the path, the text or the profile's place is NULL");
        return GPUTUNE_ERROR_ARGUMENT;
    }
    if (job->path != NULL && !gt_file_read(arena, job->path, GT_YAML_MAX_BYTES, &job->text, error))
        return error->kind == GT_ERROR_MISSING ? GPUTUNE_ERROR_MEMORY : GPUTUNE_ERROR_FILE;
    const char *name = job->path != NULL ? job->path : "the text";
    const gt_node *tree = gt_yaml_parse(arena, name, job->text, error);
    if (tree == NULL || !gt_format_check(name, tree, error))
        return gt_format_is_newer(tree) ? GPUTUNE_ERROR_NEWER : GPUTUNE_ERROR_INVALID;
    gputune_profile *profile = *job->profile = GT_NEW(arena, gputune_profile, 1);
    if (!read_entries(arena, tree, profile, error))
        return GPUTUNE_ERROR_INVALID;
    if ((profile->host = gt_host_new(error)) == NULL)
        return GPUTUNE_ERROR_SYSTEM;
    gt_machine machine = {0};
    gt_host_describe(profile->host, arena, &machine);
    profile->cpu = machine.cpu;
    return GPUTUNE_OK;
}

static gputune_status open_profile(const char *path, gt_bytes text, gputune_profile **place,
                                   gputune_error *error)
{
    gt_arena arena = {0};
    gputune_profile *profile = NULL;
    loading job = {path, text, place != NULL ? &profile : NULL};
    const gputune_status status = gt_lib_call(&arena, load, &job, error);
    if (profile != NULL)
        profile->arena = arena;
    else
        gt_arena_release(&arena);
    if (status != GPUTUNE_OK)
        gputune_free(profile);
    if (place != NULL)
        *place = status == GPUTUNE_OK ? profile : NULL;
    return status;
}

gputune_status gputune_load(const char *path, gputune_profile **profile, gputune_error *error)
{
    return open_profile(path, (gt_bytes){0}, profile, error);
}

gputune_status gputune_parse(const char *text, size_t length, gputune_profile **profile,
                             gputune_error *error)
{
    return open_profile(NULL, (gt_bytes){text, length}, profile, error);
}

void gputune_free(gputune_profile *profile)
{
    if (profile == NULL)
        return;
    gt_host_free(profile->host);
    gt_object_free(profile);
}
