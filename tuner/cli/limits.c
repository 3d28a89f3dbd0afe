#include "cli/limits.h"

#include <sys/stat.h>

#include "engines/command/command.h"
#include "engines/cuda/compile.h"
#include "engines/pipeline/plan.h"
#include "profile/fields.h"

static bool check_sources(const gt_workload *workload, gt_error *error)
{
    const off_t most =
        workload->engine == GT_ENGINE_CUDA ? GT_CUDA_MAX_FILE_BYTES : GT_LARGEST_SOURCE_BYTES;
    for (size_t i = 0; i < workload->kernels.source_count; i++) {
        struct stat status;
        if (stat(workload->kernels.sources[i], &status) == 0 && status.st_size > most)
            return GT_FAIL(error, GT_ERROR_INPUT, "%s is over the limit of %d MiB for a source",
                           workload->kernels.sources[i], (int)(most >> 20));
    }
    return true;
}

static bool is_fixed(const gt_expr *expr, const gt_space *space)
{
    for (size_t i = 0; i < space->axis_count; i++) {
        if (space->axes[i].values.count > 1 && gt_expr_uses(expr, space->axes[i].name))
            return false;
    }
    return !gt_expr_uses_loop_index(expr);
}

/* What a request runs under every setting. A loop that may be shorter under some counts as none. */
static double least_steps(const gt_steps *steps, const gt_space *space, const gt_scope *scope)
{
    double count = (double)steps->count + 1;
    for (const gt_step *step = steps->items; step < steps->items + steps->count; step++) {
        int64_t passes = 0;
        if (step->kind == GT_STEP_REPEAT && step->condition == NULL && !step->has_until &&
            is_fixed(step->value, space) &&
            gt_expr_count(step->value, scope, 0, &passes, &(gt_error){0}))
            count += (double)passes * least_steps(&step->body, space, scope);
    }
    return count;
}

static bool check_metric_keys(const gt_command *command, gt_error *error)
{
    json_t *keys = json_object();
    bool ok = true;
    for (size_t i = 0; ok && i < command->metric_count; i++) {
        const gt_command_metric *metric = &command->metrics[i];
        const size_t before = json_object_size(keys);
        gt_field_put_metric(keys, &(gt_metric){.name = metric->name, .unit = metric->unit}, 1);
        ok = json_object_size(keys) > before ||
             GT_FAIL_AT(error, metric->position,
                        "in a profile, this metric would have the key of another: rename it. A "
                        "time's key ends in _us, and a size's in _bytes");
    }
    json_decref(keys);
    return ok;
}

bool gt_limits_check(const gt_session *session, gt_error *error)
{
    const gt_workload *workload = session->workload;
    gt_scope scope = gt_scope_new(session->arena, workload);
    gt_scope_bind(&scope, workload, &session->sweep.baseline, &(const gt_expr *){NULL}, NULL);
    if (least_steps(&workload->steps, &session->sweep.space, &scope) > GT_MOST_STEPS)
        return GT_FAIL(error, GT_ERROR_INPUT, "%s: a request is over the limit of %d steps",
                       workload->path, GT_MOST_STEPS / 2);
    return check_sources(workload, error) && check_metric_keys(&workload->command, error);
}

bool gt_limits_check_baseline(const gt_session *session, gt_error *error)
{
    return session->workload->engine != GT_ENGINE_COMMAND ||
           gt_command_line(session->arena, session->workload, session->host,
                           &session->sweep.baseline, error) != NULL;
}
