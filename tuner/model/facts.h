/* What was seen of a watched program. Start with {0}, where nothing is known. */
#ifndef GT_MODEL_FACTS_H
#define GT_MODEL_FACTS_H

#include "model/machine.h"
#include "model/trial.h"

/* What time goes on. Each moment counts once, however many threads are in calls. */
typedef enum gt_use {
    GT_USE_BUILD,
    GT_USE_ALLOCATE,
    GT_USE_UPLOAD,
    GT_USE_DOWNLOAD,
    GT_USE_LAUNCH,
    GT_USE_WAIT,
    GT_USE_HOST,
    GT_USE_COUNT,
} gt_use;

/* Things that a program does. A comment says what the time is, if not that of the calls. */
typedef enum gt_pattern {
    GT_PATTERN_DISCOVERY,
    GT_PATTERN_BUILD,        /* a first one, with all that its first launches add */
    GT_PATTERN_BINARY_BUILD, /* those of them that start from a binary */
    GT_PATTERN_FIRST_WAIT,   /* for a kernel's first launch, where some drivers compile */
    GT_PATTERN_UNUSED_BUILD, /* none of whose kernels is launched */
    GT_PATTERN_FAILED_BUILD,
    GT_PATTERN_REBUILD,
    GT_PATTERN_SETUP,      /* a new context or queue, with its release */
    GT_PATTERN_ALLOCATION, /* with the freeing */
    GT_PATTERN_FREE,
    GT_PATTERN_UPLOAD,
    GT_PATTERN_DOWNLOAD,
    GT_PATTERN_PAGEABLE_UPLOAD,
    GT_PATTERN_PAGEABLE_DOWNLOAD,
    GT_PATTERN_UNTOUCHED_DOWNLOAD,
    GT_PATTERN_BLOCKING_ASYNC_COPY,
    GT_PATTERN_REPEATED_UPLOAD,
    GT_PATTERN_ROUND_TRIP, /* of both copies */
    GT_PATTERN_MAP,        /* a blocking one */
    GT_PATTERN_LAUNCH,
    GT_PATTERN_OVERLAP,       /* a command that is submitted while another queue has work */
    GT_PATTERN_WAIT,          /* for kernels, by any call */
    GT_PATTERN_NEEDLESS_WAIT, /* the host's work that could have overlapped the device's */
    GT_PATTERN_ORDERING_WAIT, /* those of them that an event would have to replace */
    GT_PATTERN_POLL,          /* without a pause */
    GT_PATTERN_LAUNCH_RUN,    /* launches with which the device kept up; with the time between */
    GT_PATTERN_HELD_WORK,     /* that the driver left unsubmitted while the host worked */
    GT_PATTERN_IDLE_DEVICE,   /* between calls */
    GT_PATTERN_COUNT,
} gt_pattern;

/* Those that rest on samples are estimates. */
typedef struct gt_amount {
    double count;
    double ns;
    double bytes;
} gt_amount;

/* Where most of a pattern's time goes. Each may be NULL. No path has its folders. */
typedef struct gt_place {
    const char *function; /* the API's */
    const char *where;    /* "frames.c:90", or else "decode in libcodec.so" */
    const char *caller;   /* the line that called that one's function */
} gt_place;

/* A stretch of the run. */
typedef struct gt_stretch {
    double ns;
    double use_ns[GT_USE_COUNT]; /* these add up to it */
    gt_amount tallies[GT_PATTERN_COUNT];
    gt_place places[GT_PATTERN_COUNT];
} gt_stretch;

typedef struct gt_function_use {
    const char *name;
    uint64_t count;
    double ns;
} gt_function_use;

/* Of those that a process has loaded, the last here speaks for it. */
typedef enum gt_framework {
    GT_FRAMEWORK_NONE,
    GT_FRAMEWORK_OPENCV,
    GT_FRAMEWORK_PYOPENCL,
    GT_FRAMEWORK_CUPY,
    GT_FRAMEWORK_JAX,
    GT_FRAMEWORK_PYTORCH,
    GT_FRAMEWORK_COUNT,
} gt_framework;

typedef struct gt_used_device {
    const char *name; /* NULL if the program used none */
    const char *pci;  /* or "" */
    bool shares_host_memory;
    bool is_cpu;
} gt_used_device;

/* A program that the library couldn't get into. */
typedef struct gt_obstacle {
    const char *program;
    const char *reason; /* to follow "because" */
} gt_obstacle;

/* A call, or a command on the device. Times count from the program's start. */
typedef struct gt_moment {
    const char *name;
    gt_use use; /* of a command: upload, download or launch */
    bool on_device;
    uint32_t process;
    uint32_t track; /* a thread or a queue, numbered from 0 */
    int64_t start_ns;
    int64_t end_ns;
    uint64_t bytes;
} gt_moment;

/* Of all that the program read back. Two runs that read the same have equal ones. */
typedef struct gt_digest {
    uint64_t hash;
    uint64_t reads;
    uint64_t unseen; /* above 0, the program also got results that aren't in it */
} gt_digest;

typedef struct gt_facts {
    bool uses[GT_ENGINE_COMMAND];
    gt_engine engine; /* the one with the most calls */
    gt_framework framework;
    gt_used_device device;
    gt_obstacle *obstacles;
    size_t obstacle_count;

    gt_function_use *functions; /* the costliest first */
    size_t function_count;
    uint64_t calls;
    uint64_t dropped_calls; /* which are in `functions`, and in nothing else */

    gt_stretch run;
    gt_stretch loop;     /* without its first iteration; the run, if nothing repeats */
    uint64_t iterations; /* 0 if nothing does */
    double iteration_ns;
    gt_figure spinning; /* the share of a wait that its thread spends on a core */
    gt_digest digest;

    gt_moment *moments; /* of excerpts; the calls in the order that they ended, then the commands */
    size_t moment_count;
    int64_t sample_start_ns; /* a few iterations among them */
    int64_t sample_end_ns;

    /* Whoever ran the program adds these. */
    gt_observed observed;
    gt_link link;              /* of bare pinned copies; 0 if it wasn't measured */
    gt_figure empty_launch_ns; /* with the wait for it */
} gt_facts;

const char *gt_use_name(gt_use use);

/* "thread 0", "queue 1". */
const char *gt_moment_track_name(gt_arena *arena, const gt_moment *moment);

/* The one that the program used, or NULL. */
const gt_device_info *gt_facts_device(const gt_facts *facts, const gt_machine *machine);

#endif
