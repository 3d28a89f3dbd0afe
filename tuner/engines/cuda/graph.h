/* A lane's commands as a CUDA graph, by stream capture. */
#ifndef GT_ENGINES_CUDA_GRAPH_H
#define GT_ENGINES_CUDA_GRAPH_H

#include "engines/cuda/stream.h"

struct gt_graph {
    const gt_cu_driver *cu;
    gt_cu_graph *captured;
    gt_cu_graph_exec *launchable;
    gt_cu_event *epoch; /* the lane's, which times nothing while it records */
};

gt_graph *gt_cuda_graph_begin(gt_device *device, gt_lane *lane, gt_error *error);
bool gt_cuda_graph_end(gt_lane *lane, gt_graph *graph, gt_error *error);
void gt_cuda_graph_free(gt_graph *graph);

#endif
