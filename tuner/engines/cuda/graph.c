#include "engines/cuda/graph.h"

#include <stdlib.h>

#define RECORDING "recording a graph"

gt_graph *gt_cuda_graph_begin(gt_device *device, gt_lane *lane, gt_error *error)
{
    const gt_cu_driver *cu = &device->cu;
    gt_graph *graph = gt_cuda_object_new(sizeof *graph, error);
    if (graph == NULL || !gt_cu_check(cu, cu->capture_begin(lane->stream, GT_CU_CAPTURE_RELAXED),
                                      RECORDING, error)) {
        free(graph);
        return NULL;
    }
    *graph = (gt_graph){.cu = cu, .epoch = lane->epoch};
    lane->epoch = NULL;
    return graph;
}

bool gt_cuda_graph_end(gt_lane *lane, gt_graph *graph, gt_error *error)
{
    const gt_cu_driver *cu = graph->cu;
    lane->epoch = graph->epoch;
    return gt_cu_check(cu, cu->capture_end(lane->stream, &graph->captured), RECORDING, error) &&
           gt_cu_check(cu, cu->graph_instantiate(&graph->launchable, graph->captured, 0),
                       "instantiating a graph", error);
}

void gt_cuda_graph_free(gt_graph *graph)
{
    if (graph != NULL && graph->launchable != NULL)
        graph->cu->graph_exec_destroy(graph->launchable);
    if (graph != NULL && graph->captured != NULL)
        graph->cu->graph_destroy(graph->captured);
    free(graph);
}
