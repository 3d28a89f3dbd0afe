#include "engines/command/watched.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

#include "base/clock.h"
#include "base/file.h"

/* Two runs of one loop differ by less in the commands that an iteration has. */
static const double same_loop_factor = 1.25;

bool gt_command_is_timed_by_loop(const gt_command *command)
{
    return command->watch && command->items == NULL &&
           gt_command_metric_find(command, GT_THROUGHPUT) == NULL;
}

static bool is_timed(const gt_request *request)
{
    return request->kind != GT_TRIAL_FINDINGS && request->kind != GT_TRIAL_SCREEN &&
           request->kind != GT_TRIAL_READS;
}

static bool is_recorded(const gt_watched *self)
{
    return self->request != NULL && (!is_timed(self->request) ||
                                     gt_command_is_timed_by_loop(&self->spec->workload->command));
}

static bool plan_screen(const gt_watched *self, gt_screen *screen, gt_error *error)
{
    const gt_request *request = self->request;
    gt_fixes *sets = GT_NEW(self->arena, gt_fixes, request->screened_count);
    for (size_t i = 0; i < request->screened_count; i++) {
        gt_preload preload = {0};
        if (!gt_preload_choose(self->arena, &request->screened[i],
                               &self->spec->workload->command.fixes, &preload, error))
            return false;
        sets[i] = preload.fixes;
    }
    *screen = (gt_screen){.arena = self->arena, .sets = sets, .set_count = request->screened_count};
    return true;
}

static bool preload_into(gt_watched *self, size_t copy, gt_preload preload, gt_error *error)
{
    static const uint32_t modes[GT_TRIAL_KIND_COUNT] = {
        [GT_TRIAL_FINDINGS] = GT_MODE_DETAILS, [GT_TRIAL_READS] = GT_MODE_DIGEST};
    gt_launch *launch = &self->launches[copy];
    preload.variables = launch->variables;
    if (!is_recorded(self))
        return (launch->variables = gt_preload_environment(self->arena, &preload, NULL, error)) !=
               NULL;
    gt_screen *screen = self->request->kind == GT_TRIAL_SCREEN ? &self->screens[copy] : NULL;
    const char *program = launch->words[0];
    if (strchr(program, '/') != NULL)
        program = gt_path_join(self->arena, self->spec->workload->folder, program);
    const gt_recording_spec spec = {program, modes[self->request->kind], preload, screen};
    if ((screen != NULL && !plan_screen(self, screen, error)) ||
        (launch->recording = gt_recording_new(&spec, error)) == NULL)
        return false;
    launch->variables = (const char **)gt_recording_environment(launch->recording);
    return true;
}

const gt_launch *gt_watched_begin(gt_watched *watched, const gt_setting *setting,
                                  const gt_launch *launches, size_t count, gt_error *error)
{
    gt_preload preload = {.machine = watched->spec->machine};
    if (!gt_preload_choose(watched->arena, setting, &watched->spec->workload->command.fixes,
                           &preload, error))
        return NULL;
    if (!is_recorded(watched) && preload.fixes == 0 && preload.device == NULL)
        return launches;
    watched->launches =
        memcpy(GT_NEW(watched->arena, gt_launch, count), launches, count * sizeof *launches);
    watched->screens = GT_NEW(watched->arena, gt_screen, count);
    watched->count = count;
    for (size_t i = 0; i < count; i++) {
        if (!preload_into(watched, i, preload, error))
            return NULL;
    }
    return watched->launches;
}

void gt_watched_release(gt_watched *watched)
{
    for (size_t i = 0; i < watched->count; i++)
        gt_recording_free(watched->launches[i].recording);
    watched->count = 0;
}

static double commands_an_iteration(const gt_facts *facts)
{
    const gt_amount *tallies = facts->loop.tallies;
    return (tallies[GT_PATTERN_LAUNCH].count + tallies[GT_PATTERN_UPLOAD].count +
            tallies[GT_PATTERN_DOWNLOAD].count) *
           facts->iteration_ns / facts->loop.ns;
}

/* The value that the first trial to ask had under that name. */
static double first_value(const gt_watched *self, const char *name, double value)
{
    if (self->spec->folder == NULL)
        return value;
    const char *path = gt_path_join(self->arena, self->spec->folder, name);
    gt_bytes kept;
    gt_error ignored;
    if (gt_file_read(self->arena, path, sizeof value, &kept, &ignored) &&
        kept.length == sizeof value)
        memcpy(&value, kept.data, sizeof value);
    else
        (void)gt_file_replace(path, &value, sizeof value, &ignored);
    return value;
}

/* One run's wall time can't be held against another's loop. */
static bool is_timed_by_loop(const gt_watched *self, const gt_facts *facts)
{
    return first_value(self, "has-loop", facts->iterations > 0) > 0;
}

/* A fix can make one loop so short that another is taken for the program's. */
static bool is_same_loop(const gt_watched *self, const gt_facts *facts)
{
    const gt_setting unfixed =
        gt_command_unfixed(self->arena, &self->spec->workload->command, &self->request->setting);
    const double own = commands_an_iteration(facts);
    const double first = first_value(
        self, gt_arena_format(self->arena, "loop-%" PRIx64, gt_setting_hash(&unfixed)), own);
    return fmax(own, first) <= same_loop_factor * fmin(own, first);
}

bool gt_watched_time_loop(const gt_watched *watched, const gt_copy *copy, gt_copy_figures *figures,
                          gt_error *error)
{
    const gt_workload *workload = watched->spec->workload;
    if (copy->launch->recording == NULL || !is_timed(watched->request))
        return true;
    const gt_facts facts =
        gt_recording_finish(copy->launch->recording, watched->arena, copy->ended_ns);
    if (!is_timed_by_loop(watched, &facts))
        return true;
    if (facts.iterations == 0 || !is_same_loop(watched, &facts))
        return GT_FAIL(error, GT_ERROR_FAILED,
                       "%s than in the first run, so give the workload `items` or a throughput "
                       "metric",
                       facts.iterations == 0 ? "its calls repeated less"
                                             : "another of its loops was the longest");
    const double batch = gt_workload_uses(workload, "batch")
                             ? (double)gt_setting_count(&watched->request->setting, GT_KNOB_BATCH)
                             : 1;
    gt_metrics_put(&figures->metrics, GT_THROUGHPUT, GT_UNIT_NONE,
                   batch * GT_SECOND / facts.iteration_ns);
    figures->items = batch * (double)facts.iterations;
    figures->printed_ns = copy->ended_ns - copy->began_ns;
    return true;
}

static const gt_turns *copy_turns(gt_arena *arena, const gt_screen *screen)
{
    gt_turns *turns = screen->turns != NULL ? GT_NEW(arena, gt_turns, screen->set_count) : NULL;
    for (size_t set = 0; turns != NULL && set < screen->set_count; set++) {
        for (size_t i = 0; i < screen->turns[set].count; i++)
            *GT_PUSH(arena, turns[set].rates, turns[set].count) = screen->turns[set].rates[i];
    }
    return turns;
}

void gt_watched_finish(const gt_watched *watched, const gt_copies *copies, gt_arena *arena,
                       gt_result *result)
{
    if (is_timed(watched->request))
        return;
    gt_facts *facts = GT_NEW(arena, gt_facts, 1);
    *facts = gt_recording_finish(watched->launches->recording, arena, copies->items->ended_ns);
    facts->observed = result->observed;
    /* The baseline's loop is the one that counts, whichever setting is timed first. */
    if (watched->request->kind == GT_TRIAL_FINDINGS && is_timed_by_loop(watched, facts))
        (void)is_same_loop(watched, facts);
    for (size_t i = 1; i < watched->count; i++) {
        const gt_digest more = gt_recording_finish(watched->launches[i].recording, watched->arena,
                                                   copies->items[i].ended_ns)
                                   .digest;
        facts->digest =
            (gt_digest){facts->digest.hash + more.hash, facts->digest.reads + more.reads,
                        facts->digest.unseen + more.unseen};
    }
    result->facts = facts;
    result->turns = copy_turns(arena, watched->screens);
}
