/* What was seen of the machine while a trial ran. Start with {0}, where nothing is known. */
#ifndef GT_MODEL_OBSERVED_H
#define GT_MODEL_OBSERVED_H

#include <stdbool.h>
#include <stdint.h>

typedef struct gt_figure {
    bool known;
    double value;
} gt_figure;

static inline gt_figure gt_figure_of(double value)
{
    return (gt_figure){true, value};
}

/* Both are 0 where it isn't known. */
typedef struct gt_pcie {
    uint32_t generation;
    uint32_t lanes;
} gt_pcie;

typedef struct gt_observed {
    const char *cpus;        /* the cores that the trial could use; NULL if it wasn't watched */
    uint32_t threads;        /* that wanted a core for a fair part of the time */
    gt_figure waiting;       /* how many of them, on average, were ready and had no core */
    bool waiting_sampled;    /* from glimpses of their states, since the kernel keeps no account */
    gt_figure other_cores;   /* how much of `cpus` other programs, or a hypervisor, took */
    gt_figure quota_stops;   /* the share of the cgroup's periods in which its quota ran out */
    gt_figure cpu_overheats; /* how often those cores were slowed for heat */

    gt_figure hot;    /* the share of the time that the device was slowed for heat, */
    gt_figure capped; /* and to stay within its power */
    gt_figure clock_mhz;
    gt_figure top_clock_mhz;
    gt_pcie link; /* the best that was seen */
    gt_pcie top_link;
    gt_figure other_processes; /* that hold the device for computing */
} gt_observed;

#endif
