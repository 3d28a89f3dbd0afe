/* Lists the files that a workload reads. */
#include "workload/inputs.h"

static void list_file(gt_arena *arena, gt_values *files, const char *path)
{
    if (path != NULL)
        *GT_PUSH(arena, files->items, files->count) = gt_string(path);
}

bool gt_workload_files(gt_arena *arena, const gt_workload *workload, gt_values *files,
                       gt_error *error)
{
    gt_headers headers;
    const bool ok = gt_workload_headers(arena, workload, &headers, error);
    *files = headers.paths;
    list_file(arena, files, workload->path);
    list_file(arena, files, workload->load.path);
    for (size_t i = 0; i < workload->command.file_count; i++)
        list_file(arena, files, workload->command.files[i]);
    for (size_t i = 0; i < workload->buffer_count; i++) {
        list_file(arena, files, workload->buffers[i].init.path);
        list_file(arena, files, workload->buffers[i].verify.expect.path);
    }
    return ok;
}
