#include "model/trial.h"

#include <math.h>
#include <string.h>

#include "base/text.h"

const char *gt_status_name(gt_status status)
{
    static const char *const names[GT_STATUS_COUNT] = {"ok",        "wrong_output", "crashed",
                                                       "timed_out", "build_failed", "unsupported",
                                                       "failed",    "not_measured", "overloaded"};
    return names[status];
}

const char *gt_status_phrase(gt_status status, bool several)
{
    static const char *const phrases[GT_STATUS_COUNT][2] = {
        [GT_STATUS_OK] = {"worked"},
        [GT_STATUS_WRONG_OUTPUT] = {"gave wrong output"},
        [GT_STATUS_CRASHED] = {"crashed"},
        [GT_STATUS_TIMED_OUT] = {"timed out"},
        [GT_STATUS_BUILD_FAILED] = {"failed to build"},
        [GT_STATUS_UNSUPPORTED] = {"is unsupported", "are unsupported"},
        [GT_STATUS_FAILED] = {"failed"},
        [GT_STATUS_NOT_MEASURED] = {"was not measured", "were not measured"},
        [GT_STATUS_OVERLOADED] = {"is overloaded", "are overloaded"},
    };
    return phrases[status][several && phrases[status][1] != NULL];
}

const char *gt_trial_kind_name(gt_trial_kind kind)
{
    static const char *const names[GT_TRIAL_KIND_COUNT] = {
        "throughput", "timeline", "kernels", "launches", "host",   "link",
        "cold_start", "code",     "rate",    "findings", "screen", "reads"};
    return names[kind];
}

const char *gt_phase_name(gt_phase phase)
{
    static const char *const names[GT_PHASE_COUNT] = {"baseline", "search", "confirm", "explain",
                                                      "advise"};
    return names[phase];
}

const char *gt_stage_name(gt_stage stage)
{
    static const char *const names[GT_STAGE_COUNT] = {"upload", "kernels", "download"};
    return names[stage];
}

static bool is_loaded(const gt_result *result)
{
    return result->loaded_ns > 0 || result->status == GT_STATUS_OVERLOADED;
}

double gt_result_full_rate(const gt_result *result)
{
    return gt_metrics_get(&result->metrics, is_loaded(result) ? GT_CAPACITY : GT_THROUGHPUT);
}

/* Under a load its latencies are of items, so Little's law has to give it. */
double gt_trial_request_ns(const gt_trial *trial)
{
    if (!is_loaded(&trial->result))
        return gt_metrics_get(&trial->result.metrics, GT_LATENCY_P50);
    const gt_setting *setting = &trial->request.setting;
    return 1e9 * (double)gt_setting_count(setting, GT_KNOB_BATCH) *
           (double)gt_setting_count(setting, GT_KNOB_IN_FLIGHT) /
           gt_result_full_rate(&trial->result);
}

double gt_result_memory_bytes(const gt_result *result)
{
    return gt_metrics_get(&result->metrics, GT_DEVICE_MEMORY) + (double)result->traffic.host_bytes;
}

int64_t gt_startup_compile_ns(const gt_startup *startup)
{
    int64_t total_ns = startup->build_ns;
    for (size_t i = 0; i < startup->kernel_count; i++)
        total_ns += startup->kernels[i].extra_ns;
    return total_ns;
}

int64_t gt_load_settling_ns(const gt_metrics *metrics)
{
    static const double latencies = 16;
    return (int64_t)(latencies * fmax(gt_metrics_get(metrics, GT_LATENCY_P50), 0));
}

void gt_metrics_put_latencies(gt_metrics *metrics, const gt_histogram *latencies)
{
    gt_metrics_put(metrics, GT_LATENCY_P50, GT_UNIT_TIME, gt_histogram_quantile_ns(latencies, 0.5));
    gt_metrics_put(metrics, GT_LATENCY_P99, GT_UNIT_TIME,
                   gt_histogram_quantile_ns(latencies, 0.99));
}

/* The first line of a compiler's log that reports an error, from that word on: what comes before
 * it is often the path of a temporary file. */
static const char *first_error(gt_arena *arena, const char *log)
{
    const char *word = strstr(log, "error");
    if (word == NULL)
        return "the kernels didn't build";
    return gt_arena_slice(arena, word, strcspn(word, "\n"));
}

gt_result gt_result_from_error(gt_arena *arena, const gt_error *error)
{
    const char *message = gt_text_clean(arena, error->message, strlen(error->message));
    switch (error->kind) {
    case GT_ERROR_BUILD:
        return (gt_result){.status = GT_STATUS_BUILD_FAILED,
                           .detail = first_error(arena, message),
                           .log = message};
    case GT_ERROR_WRONG:
        return (gt_result){.status = GT_STATUS_WRONG_OUTPUT, .detail = message};
    case GT_ERROR_UNSUPPORTED:
        return (gt_result){.status = GT_STATUS_UNSUPPORTED, .detail = message};
    case GT_ERROR_INTERRUPTED:
        return (gt_result){.status = GT_STATUS_NOT_MEASURED, .detail = message};
    default:
        return (gt_result){.status = GT_STATUS_FAILED, .detail = message};
    }
}

/* While both directions are busy each moves at the two-way rate; the rest moves at its own. */
double gt_link_ceiling(const gt_link *link, const gt_setting *setting, const gt_traffic *traffic)
{
    if (link->both == 0)
        return NAN;
    const double up = (double)traffic->upload_bytes;
    const double down = (double)traffic->download_bytes;
    const double both = fmin(up, down);
    const double together = both / link->both + (up - both) / link->up + (down - both) / link->down;
    return (double)gt_setting_count(setting, GT_KNOB_BATCH) /
           fmin(together, up / link->up + down / link->down);
}
