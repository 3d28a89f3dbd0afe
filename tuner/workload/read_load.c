/* The `load` section, and the recording that it may name. */
#include <math.h>
#include <string.h>

#include "base/clock.h"
#include "base/encoding.h"
#include "workload/reader.h"

enum {
    LARGEST_RECORDING_BYTES = 64 << 20,
    LONGEST_TIME_BYTES = 64,
};
static const double least_rate = 1e-3;
static const double most_rate = 1e12;

/* In seconds, which a bare number is. */
static bool parse_time(const char *line, size_t length, double *seconds)
{
    char text[LONGEST_TIME_BYTES] = "";
    gt_error ignored;
    while (length > 0 && strchr(" \t\r", line[length - 1]) != NULL)
        length--;
    if (length >= sizeof text)
        return false;
    memcpy(text, line, length);
    if (gt_parse_real(text, seconds))
        return isfinite(*seconds);
    if (!gt_parse_quantity(text, GT_UNIT_TIME, seconds, &ignored))
        return false;
    *seconds /= GT_SECOND;
    return true;
}

static bool read_times(gt_reader *r, const gt_node *node, gt_bytes text, double *times)
{
    gt_load *load = &r->workload->load;
    const char *at = text.data + gt_encoding_mark_length(text);
    for (size_t line = 1; at < text.data + text.length; line++) {
        at += strspn(at, " \t\r");
        const size_t length = strcspn(at, "#\n");
        if (length > 0 && !parse_time(at, length, &times[load->count]))
            return GT_REFUSE(r, node, "line %zu of %s is no time: write one a line, in seconds",
                             line, node->text);
        if (length > 0 && load->count > 0 && times[load->count] < times[load->count - 1])
            return GT_REFUSE(r, node,
                             "line %zu of %s is earlier than the one before: write when each item "
                             "arrived, in order, and not the gaps",
                             line, node->text);
        load->count += length > 0;
        at += strcspn(at, "\n") + 1;
    }
    return (load->count > 1 && times[load->count - 1] > times[0]) ||
           GT_REFUSE(r, node, "%s needs two different times at least", node->text);
}

static bool read_recording(gt_reader *r, const gt_node *map)
{
    gt_load *load = &r->workload->load;
    gt_bytes text = {0};
    if (!gt_read_map(r, map, "arrivals", GT_WORDS("file")))
        return false;
    const gt_node *node = gt_read_need(r, map, "file", "arrivals");
    if (node == NULL || (load->path = gt_read_path(r, node, "file")) == NULL)
        return false;
    if (!gt_file_read(r->arena, load->path, LARGEST_RECORDING_BYTES, &text, r->error))
        return gt_read_blame(r, node);
    if (memchr(text.data, '\0', text.length) != NULL)
        return GT_REFUSE(r, node, "%s is no plain text: write one time a line", node->text);
    size_t lines = 1;
    for (size_t i = 0; i < text.length; i++)
        lines += text.data[i] == '\n';
    double *times = GT_NEW(r->arena, double, lines);
    if (!read_times(r, node, text, times))
        return false;
    load->arrivals = GT_ARRIVALS_RECORDED;
    load->rate = (double)(load->count - 1) / (times[load->count - 1] - times[0]);
    load->times = times;
    for (size_t i = load->count; i-- > 0;)
        times[i] = (times[i] - times[0]) * load->rate;
    return (load->rate >= least_rate && load->rate <= most_rate) ||
           GT_REFUSE(r, node, "%s has %g items a second: are its times in seconds?", node->text,
                     load->rate);
}

static bool read_arrivals(gt_reader *r, const gt_node *node)
{
    if (node != NULL && node->kind == GT_NODE_MAP)
        return read_recording(r, node);
    size_t index = 0;
    if (!gt_read_word(r, node, "arrivals",
                      GT_WORDS(gt_arrival_kind_name(GT_ARRIVALS_POISSON),
                               gt_arrival_kind_name(GT_ARRIVALS_CONSTANT)),
                      &index)) {
        gt_error_append(r->error, " For recorded times, write {file: PATH}.");
        return false;
    }
    r->workload->load.arrivals = index == 0 ? GT_ARRIVALS_POISSON : GT_ARRIVALS_CONSTANT;
    return true;
}

static bool read_rate(gt_reader *r, const gt_node *map)
{
    gt_load *load = &r->workload->load;
    if (load->arrivals == GT_ARRIVALS_RECORDED && gt_read_find(map, "rate") == NULL)
        return true;
    const gt_node *node = gt_read_need(r, map, "rate", "load");
    if (gt_read_text(r, node, "rate") == NULL)
        return false;
    load->rate = 0;
    return strcasecmp(node->text, "max") == 0 ||
           (gt_parse_real(node->text, &load->rate) && load->rate >= least_rate &&
            load->rate <= most_rate) ||
           GT_REFUSE(r, node, "rate takes items a second, from %g to %g, or max; not '%s'",
                     least_rate, most_rate, node->text);
}

bool gt_read_load(gt_reader *r, const gt_node *map)
{
    return map == NULL || (gt_read_map(r, map, "load", GT_WORDS("arrivals", "rate")) &&
                           read_arrivals(r, gt_read_find(map, "arrivals")) && read_rate(r, map));
}

bool gt_read_goal_under_load(gt_reader *r, const gt_node *root)
{
    const gt_load *load = &r->workload->load;
    gt_goal *goal = &r->workload->goal;
    if (!gt_load_is_given(load))
        return true;
    const gt_node *rate = gt_read_find(gt_read_find(root, "load"), "rate");
    const gt_node *aim = gt_read_find(gt_read_find(root, "goal"), "maximize");
    if (gt_load_seeks_rate(load) && !goal->maximize)
        return GT_REFUSE(r, rate, "'rate: max' seeks throughput: put %s under the goal's limits",
                         goal->metric);
    if (gt_load_seeks_rate(load))
        return gt_goal_latency_limit_ns(goal) > 0 ||
               GT_REFUSE(r, rate,
                         "'rate: max' needs a limit on latency, like goal: {limits: {latency_p99: "
                         "5ms}}");
    if (aim != NULL)
        return GT_REFUSE(r, aim,
                         "at a given rate every setting that keeps up has the same throughput: "
                         "write 'rate: max' under 'load', or minimize something");
    if (goal->maximize)
        *goal = (gt_goal){GT_LATENCY_P99, GT_UNIT_TIME, .limits = goal->limits};
    return true;
}
