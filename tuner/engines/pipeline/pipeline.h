/* Trials of an OpenCL or CUDA workload on one device. This runs in a worker process. */
#ifndef GT_ENGINES_PIPELINE_PIPELINE_H
#define GT_ENGINES_PIPELINE_PIPELINE_H

#include "engines/pipeline/device.h"
#include "model/trial.h"

typedef struct gt_pipeline gt_pipeline;

/* Everything here must outlive the pipeline. */
typedef struct gt_pipeline_spec {
    const gt_device_ops *ops;
    const gt_device_info *device;
    const gt_workload *workload; /* NULL if only the link is to be measured */
    const char *digest;
    const gt_setting *baseline; /* its batch and parameters give the reference outputs */
    const gt_device_info *baseline_device;
    const char *folder; /* where the run's workers keep those references */
    /* Called as each begins and ends. A reference that fails doesn't end, unless it is refused. */
    void (*on_build)(bool begins);
    void (*on_reference)(bool begins);
} gt_pipeline_spec;

gt_pipeline *gt_pipeline_new(const gt_pipeline_spec *spec, gt_error *error);
void gt_pipeline_free(gt_pipeline *pipeline);

/* Builds the setting's program before its trial. */
bool gt_pipeline_build(gt_pipeline *pipeline, const gt_setting *setting, gt_arena *arena,
                       gt_error *error);

/* Adds the timed requests' latencies to `latencies`. GT_ERROR_INPUT is a mistake in the workload
 * that only the built kernels could show. Of the result of a trial that fails, only `wrong_like`
 * counts. */
bool gt_pipeline_run(gt_pipeline *pipeline, const gt_request *request, gt_arena *arena,
                     gt_result *result, gt_histogram *latencies, gt_error *error);

/* Whether the device stopped answering while a trial was cleared away, or a kernel may have
 * written outside its buffers. */
bool gt_pipeline_is_spoiled(const gt_pipeline *pipeline);

#endif
