/* One trial: prepares, runs the copies, reads their figures and checks their outputs. */
#include "engines/command/command.h"

#include <math.h>

#include "base/clock.h"
#include "base/text.h"
#include "engines/command/join.h"
#include "engines/command/metrics.h"
#include "engines/command/results.h"
#include "engines/command/watched.h"

/* One run of one setting. */
typedef struct run {
    const gt_command_spec *spec;
    const gt_request *request;
    gt_arena scratch;
    gt_copies copies;
    gt_results results;
    gt_server_lease lease;
    gt_watched watched;
    bool preparing;
    bool fatal; /* its failure is one that no setting can help */
    gt_error failure;
} run;

static bool run_launches(run *self, const gt_launch *launches, size_t count)
{
    const gt_command_spec *spec = self->spec;
    gt_error *failure = &self->failure;
    if (gt_copies_run(&self->copies, spec->workload, spec->host, self->request, launches, count,
                      gt_min_ns(gt_clock_ns() + spec->patience_ns, spec->cutoff_ns), failure))
        return true;
    const gt_copy *culprit = self->copies.culprit;
    self->fatal =
        failure->kind == GT_ERROR_MISSING && culprit != NULL && culprit->launch->program_is_fixed;
    if (self->fatal)
        gt_error_append(failure, ". %s", gt_copy_remedy(&self->scratch, culprit));
    return false;
}

static bool prepare(run *self, const gt_launch *preparation)
{
    self->preparing = true;
    if (preparation != NULL && !run_launches(self, preparation, 1))
        return false;
    self->preparing = false;
    gt_copies_release(&self->copies);
    return true;
}

static bool run_once(run *self, const gt_setting *setting)
{
    const gt_command_spec *spec = self->spec;
    const uint16_t port = self->lease.server != NULL ? self->lease.server->port : 0;
    size_t count = 0;
    self->results = (gt_results){.arena = &self->scratch, .folder = spec->folder};
    const gt_launch *launches = gt_launches_plan(&self->scratch, spec->workload, spec->host,
                                                 setting, port, &count, &self->failure);
    if (launches == NULL || !prepare(self, launches->preparation))
        return false;
    self->watched =
        (gt_watched){.arena = &self->scratch,
                     .spec = spec,
                     .request = setting == &self->request->setting ? self->request : NULL};
    launches = gt_watched_begin(&self->watched, setting, launches, count, &self->failure);
    if (launches == NULL) {
        self->fatal = self->failure.kind == GT_ERROR_MISSING;
        return false;
    }
    gt_results_await(&self->results, spec->workload, launches, count);
    return run_launches(self, launches, count);
}

/* A server that is started again is as cold as it was the first time. */
static bool run_setting(run *self, const gt_setting *setting)
{
    const gt_command_spec *spec = self->spec;
    if (spec->workload->command.server == NULL)
        return run_once(self, setting);
    self->fatal = !gt_servers_take(spec->servers, setting, spec->patience_ns, spec->cutoff_ns,
                                   &self->lease, &self->failure);
    self->copies.server = self->lease.server;
    if (self->lease.server == NULL)
        return false;
    if (self->lease.fresh && spec->warm) {
        if (!run_once(self, setting))
            return false;
        gt_results_release(&self->results);
        gt_copies_release(&self->copies);
    }
    return run_once(self, setting);
}

static void run_release(run *self)
{
    if (self->lease.server != NULL)
        gt_servers_give_back(self->spec->servers, self->copies.status == GT_STATUS_OK);
    gt_results_release(&self->results);
    gt_copies_release(&self->copies);
    gt_watched_release(&self->watched);
    gt_arena_release(&self->scratch);
}

static bool read_figures(run *self, gt_result *result)
{
    gt_metrics *joined = &result->metrics;
    const gt_workload *workload = self->spec->workload;
    gt_copies *copies = &self->copies;
    gt_copy_figures *figures = GT_NEW(&self->scratch, gt_copy_figures, copies->count);
    const bool timed_outside = gt_command_metric_find(&workload->command, GT_THROUGHPUT) == NULL;
    int64_t ended_ns = 0;
    for (size_t i = 0; i < copies->count; i++) {
        const gt_copy *copy = copies->culprit = &copies->items[i];
        if (!gt_copy_metrics(copy, self->spec->folder, &figures[i].metrics, &self->failure)) {
            self->fatal = self->failure.kind == GT_ERROR_INPUT;
            return false;
        }
        const bool by_wall = timed_outside && !isnan(copy->launch->items);
        figures[i].items = copy->launch->items;
        figures[i].printed_ns = (by_wall ? copy->ended_ns : copy->printed_ns) - copy->began_ns;
        if (!gt_watched_time_loop(&self->watched, copy, &figures[i], &self->failure))
            return false;
        ended_ns = gt_max_ns(ended_ns, copy->ended_ns);
        result->timed.items += isnan(copy->launch->items) ? 0 : copy->launch->items;
    }
    result->timed.from_ns = copies->items[0].began_ns;
    result->timed.to_ns = ended_ns;
    *joined = gt_join_figures(&workload->goal, figures, copies->count,
                              timed_outside && !isnan(figures->items));
    if (gt_metrics_find(joined, GT_HOST_CORES) == NULL)
        gt_metrics_put(joined, GT_HOST_CORES, GT_UNIT_NONE,
                       (double)gt_copies_cpu_ns(copies) /
                           (double)(ended_ns - copies->items[0].began_ns));
    return true;
}

static gt_result describe_failure(gt_arena *arena, run *self)
{
    const gt_copy *culprit = self->copies.culprit;
    if (self->lease.failure.status != GT_STATUS_OK)
        return self->lease.failure;
    const bool servers = self->lease.server != NULL && culprit == &self->lease.server->copy;
    if (self->preparing)
        gt_error_prepend(&self->failure, "prepare: ");
    else if (culprit != NULL && !servers && self->copies.count > 1)
        gt_error_prepend(&self->failure, "copy %td: ", culprit - self->copies.items);
    gt_result result = gt_result_from_error(arena, &self->failure);
    if (self->copies.status != GT_STATUS_OK)
        result.status = self->copies.status;
    if (culprit != NULL)
        gt_copy_describe(arena, culprit, &result);
    return result;
}

static bool is_baseline(const gt_command_spec *spec, const gt_setting *setting)
{
    return gt_setting_equal(setting, spec->baseline);
}

/* Runs the baseline for its outputs, where a trial comes before any of its own. */
static bool ensure_reference(const gt_command_spec *spec, const gt_request *request,
                             gt_error *error)
{
    run own = {.spec = spec, .request = request};
    bool ok = true;
    if (spec->workload->command.output_count > 0 && !is_baseline(spec, &request->setting) &&
        gt_results_kept(&own.scratch, spec->folder) == GT_KEPT_NOTHING) {
        const bool ran = run_setting(&own, spec->baseline) &&
                         gt_results_collect(&own.results, &own.copies, &own.failure);
        ok = gt_results_keep(&own.results, ran ? GT_KEPT_BASELINE : GT_KEPT_FAILURE, error);
    }
    run_release(&own);
    return ok;
}

static bool check_outputs(gt_arena *arena, run *self, gt_result *result, uint64_t *wrong_like)
{
    const bool own = is_baseline(self->spec, &self->request->setting);
    const gt_kept wanted = own ? GT_KEPT_BASELINE : GT_KEPT_STAND_IN;
    const char *doubt = NULL;
    if (self->results.count == 0) {
        result->unverified_reason = "only a command's figures are read";
        return true;
    }
    if (!gt_results_collect(&self->results, &self->copies, &self->failure))
        return false;
    if (gt_results_kept(&self->scratch, self->spec->folder) < wanted &&
        !gt_results_keep(&self->results, wanted, &self->failure)) {
        self->fatal = true;
        return false;
    }
    if (!gt_results_check(&self->results, &doubt, &self->failure)) {
        if (own)
            gt_error_prepend(&self->failure, "the baseline disagrees with itself: ");
        else
            *wrong_like = gt_results_name_wrong(&self->results);
        return false;
    }
    result->verified = doubt == NULL;
    result->unverified_reason = doubt != NULL ? gt_arena_copy(arena, doubt) : NULL;
    return true;
}

bool gt_command_run(gt_arena *arena, const gt_command_spec *spec, const gt_request *request,
                    gt_result *result, gt_error *error)
{
    if (!ensure_reference(spec, request, error))
        return false;
    run self = {.spec = spec, .request = request};
    uint64_t wrong_like = 0;
    *result = (gt_result){0};
    if (run_setting(&self, &request->setting) && read_figures(&self, result) &&
        check_outputs(arena, &self, result, &wrong_like)) {
        result->observed = self.copies.observed;
        if (result->observed.cpus != NULL)
            result->observed.cpus = gt_arena_copy(arena, result->observed.cpus);
        gt_watched_finish(&self.watched, &self.copies, arena, result);
    } else {
        if (self.fatal)
            *error = self.failure;
        *result = describe_failure(arena, &self);
        result->wrong_like = wrong_like;
    }
    run_release(&self);
    return !self.fatal;
}
