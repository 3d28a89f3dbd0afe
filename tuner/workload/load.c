/* The top level of a workload file. */
#include <math.h>
#include <string.h>

#include "workload/reader.h"

/* Comes first, since a newer format's keys would be unknown. */
static bool read_version(gt_reader *r, const gt_node *root)
{
    if (gt_node_get(root, "gputune_profile") != NULL)
        return GT_REFUSE(r, root, "this is a profile, not a workload");
    const gt_node *node = gt_read_find(root, "version");
    double version = 1;
    return gt_read_quantity(r, node, "version", GT_UNIT_NONE, &version) &&
           (version == 1 ||
            GT_REFUSE(r, node, "this gputune reads workloads of version 1, not %g", version));
}

static bool read_name(gt_reader *r, const gt_node *node)
{
    gt_workload *workload = r->workload;
    workload->name =
        node != NULL ? gt_read_text(r, node, "name") : gt_path_stem(r->arena, workload->path);
    if (node != NULL && workload->name != NULL && workload->name[0] == '\0')
        return GT_REFUSE(r, node, "name is empty");
    return workload->name != NULL;
}

static bool read_time(gt_reader *r, const gt_node *map, const char *key, int64_t least_ns,
                      int64_t *time_ns)
{
    const gt_node *node = gt_read_find(map, key);
    double time = 0;
    if (!gt_read_quantity(r, node, key, GT_UNIT_TIME, &time))
        return false;
    *time_ns = llround(time);
    return node == NULL || *time_ns >= least_ns || GT_REFUSE(r, node, "%s must be above 0", key);
}

static bool read_host(gt_reader *r, const gt_node *map)
{
    size_t touch = 0;
    if (!gt_read_map(r, map, "host", GT_WORDS("touch", "work", "blocking")) ||
        !gt_read_word(r, gt_read_find(map, "touch"), "touch", GT_WORDS("all", "sample"), &touch) ||
        !read_time(r, map, "work", 0, &r->workload->host_work_ns))
        return false;
    size_t blocking = gt_usual_blocking(r->workload->host_work_ns);
    if (!gt_read_word(r, gt_read_find(map, "blocking"), "blocking", GT_WORDS(GT_BLOCKING_WORDS),
                      &blocking))
        return false;
    r->workload->touch_all = touch == 0;
    r->workload->blocking = (gt_blocking)blocking;
    return true;
}

static bool read_lines(gt_reader *r, const gt_node *map)
{
    const char *const *keys = GT_WORDS("upload", "launch", "download");
    if (!gt_read_map(r, map, "lines", keys))
        return false;
    for (size_t i = 0; keys[i] != NULL; i++) {
        const gt_node *node = gt_read_find(map, keys[i]);
        if (node != NULL && (r->workload->lines[i] = gt_read_text(r, node, keys[i])) == NULL)
            return false;
    }
    return true;
}

static bool read_engine(gt_reader *r, const gt_node *root)
{
    static const char *const pipeline_keys[] = {"buffers", "steps", "host", "load"};
    const char *const *engines =
        GT_WORDS(gt_engine_name(GT_ENGINE_OPENCL), gt_engine_name(GT_ENGINE_CUDA),
                 gt_engine_name(GT_ENGINE_COMMAND));
    size_t engine = 0;
    if (!gt_read_choice(r, root, "the workload", engines, &engine))
        return false;
    r->workload->engine = (gt_engine)engine;
    for (size_t i = 0; engine == GT_ENGINE_COMMAND && i < GT_COUNT(pipeline_keys); i++) {
        const gt_node *node = gt_read_find(root, pipeline_keys[i]);
        if (node != NULL)
            return GT_REFUSE(r, node, "'%s' is for opencl and cuda, not for a command",
                             pipeline_keys[i]);
    }
    return true;
}

static bool read_work(gt_reader *r, const gt_node *root)
{
    gt_workload *workload = r->workload;
    const gt_node *block = gt_read_find(root, gt_engine_name(workload->engine));
    if (workload->engine == GT_ENGINE_COMMAND)
        return gt_read_command(r, block, gt_read_find(root, "verify"));
    return gt_read_kernels(r, block) && gt_read_buffer_contents(r, root) &&
           gt_read_steps(r, gt_read_need(r, root, "steps", "the workload"), &workload->steps) &&
           read_host(r, gt_read_find(root, "host"));
}

/* Every other knob has a value of its own, but gputune doesn't know a program's devices. */
static bool check_device_named(gt_reader *r, const gt_node *root)
{
    const gt_value device = r->names->start.slots[GT_KNOB_DEVICE];
    if (r->workload->engine != GT_ENGINE_COMMAND || !gt_workload_uses(r->workload, "device") ||
        !gt_value_equal(device, gt_string("")) ||
        gt_read_find(gt_read_find(root, "sweep"), "device") != NULL)
        return true;
    return GT_REFUSE(
        r, gt_read_find(root, "command"),
        "the command uses 'device': give its values, like sweep: {device: [CPU, GPU]}");
}

static bool read_workload(gt_reader *r, const gt_node *root)
{
    const char *const *keys =
        GT_WORDS("opencl", "cuda", "command", "version", "name", "constants", "parameters", "where",
                 "buffers", "steps", "host", "verify", "goal", "sweep", "baseline", "budget",
                 "timeout", "lines", "load");
    return read_version(r, root) && gt_read_map(r, root, "the workload", keys) &&
           read_engine(r, root) && read_name(r, gt_read_find(root, "name")) &&
           gt_read_load(r, gt_read_find(root, "load")) && gt_read_declarations(r, root) &&
           gt_read_buffer_shapes(r, gt_read_find(root, "buffers")) &&
           gt_read_constants(r, gt_read_find(root, "constants")) &&
           gt_read_rules(r, gt_read_find(root, "where")) && read_work(r, root) &&
           gt_read_goal(r, gt_read_find(root, "goal")) && gt_read_goal_under_load(r, root) &&
           gt_read_space(r, root) && check_device_named(r, root) &&
           read_lines(r, gt_read_find(root, "lines")) &&
           read_time(r, root, "budget", 1, &r->workload->budget_ns) &&
           read_time(r, root, "timeout", 1, &r->workload->timeout_ns);
}

const gt_workload *gt_workload_load(gt_arena *arena, const char *path, gt_error *error)
{
    const gt_node *root = gt_yaml_load(arena, path, error);
    if (root == NULL)
        return NULL;
    gt_reader r = {arena, error, GT_NEW(arena, gt_workload, 1),
                   .names = GT_NEW(arena, gt_names, 1)};
    r.workload->path = root->start.source->path;
    r.workload->folder = gt_path_folder(arena, r.workload->path);
    r.workload->names = r.names;
    r.names->loading = true;
    const bool ok = read_workload(&r, root);
    r.names->loading = false;
    return ok ? r.workload : NULL;
}
