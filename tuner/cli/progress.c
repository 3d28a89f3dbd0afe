#include "cli/progress.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/text.h"
#include "cli/tuning.h"

enum {
    MOST_FAILURES_SHOWN = 12
};

static const int64_t redraw_ns = 100 * GT_MS;
static const int64_t log_line_ns = 5 * GT_SECOND;

gt_meter gt_meter_begin(gt_arena *arena, const gt_workload *workload, int64_t budget_ns)
{
    if (budget_ns == GT_FOREVER)
        gt_print_note("Tuning %s, with no limit on time\n", workload->name);
    else
        gt_print_note("Tuning %s, for at most %s\n", workload->name,
                      gt_format_quantity(arena, (double)budget_ns, GT_UNIT_TIME));
    return (gt_meter){
        .arena = arena,
        .goal = &workload->goal,
        .terminal = isatty(STDERR_FILENO) && !gt_text_equal(getenv("TERM"), "dumb"),
        .phase = GT_PHASE_COUNT,
    };
}

void gt_meter_end(gt_meter *meter)
{
    if (meter->line_open)
        fputs("\r\033[K", stderr);
    meter->line_open = false;
}

/* Each cause once, with its log. The report names the settings. */
static void show_failure(gt_meter *meter, const gt_result *result)
{
    const gt_value cause = gt_string(result->detail != NULL ? result->detail : "");
    if (!gt_status_is_failure(result->status) || result->status == GT_STATUS_OVERLOADED ||
        meter->causes.count >= MOST_FAILURES_SHOWN ||
        gt_values_find(&meter->causes, cause) < meter->causes.count)
        return;
    gt_values_add(meter->arena, &meter->causes, cause);
    gt_meter_end(meter);
    gt_print_note("%s: %s\n", gt_status_name(result->status), cause.string);
    gt_print_log(result->log);
}

static const char *status_line(gt_arena *arena, const gt_meter *meter, const gt_progress *progress)
{
    const gt_goal *goal = meter->goal;
    gt_text line = {.arena = arena};
    gt_text_format(&line, "%s: trial %zu", gt_phase_name(progress->trial->request.phase),
                   progress->trial_count);
    const gt_metric *best = progress->best ? gt_metrics_find(progress->best, goal->metric) : NULL;
    if (best != NULL && strcmp(best->name, GT_THROUGHPUT) == 0)
        gt_text_format(&line, ", best so far %s items/s", gt_format_number(arena, best->value));
    else if (best != NULL)
        gt_text_format(&line, ", best so far %s %s", best->name,
                       gt_format_quantity(arena, best->value, best->unit));
    if (progress->left_ns != GT_FOREVER)
        gt_text_format(&line, ", about %.0f s left",
                       (double)gt_max_ns(progress->left_ns, 0) / GT_SECOND);
    return gt_text_string(&line);
}

/* A line that wrapped couldn't be redrawn. */
static int terminal_columns(void)
{
    struct winsize size = {0};
    return ioctl(STDERR_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col > 0 ? size.ws_col : 80;
}

void gt_meter_update(void *context, const gt_progress *progress)
{
    gt_meter *meter = context;
    const gt_trial *trial = progress->trial;
    if (!gt_trial_is_refused_question(trial))
        show_failure(meter, &trial->result);
    const int64_t now_ns = gt_clock_ns();
    if (trial->request.phase == meter->phase &&
        now_ns - meter->shown_ns < (meter->terminal ? redraw_ns : log_line_ns))
        return;
    meter->phase = trial->request.phase;
    meter->shown_ns = now_ns;
    gt_arena arena = {0};
    const char *line = status_line(&arena, meter, progress);
    gt_meter_end(meter);
    if (meter->terminal)
        gt_print_note("%.*s", terminal_columns() - 1, line);
    else
        gt_print_note("%s\n", line);
    meter->line_open = meter->terminal;
    gt_arena_release(&arena);
}
