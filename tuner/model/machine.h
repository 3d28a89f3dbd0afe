/* The host and its devices, as plain data. */
#ifndef GT_MODEL_MACHINE_H
#define GT_MODEL_MACHINE_H

#include "model/knob.h"

/* In the order of preference for a baseline. */
typedef enum gt_device_type {
    GT_DEVICE_DISCRETE_GPU,
    GT_DEVICE_INTEGRATED_GPU,
    GT_DEVICE_ACCELERATOR,
    GT_DEVICE_CPU,
} gt_device_type;

/* No string is NULL: what is unknown is "". */
typedef struct gt_device_info {
    gt_engine engine;
    gt_device_type type;
    const char *name;
    const char *platform;
    const char *driver;
    const char *pci;   /* "0000:01:00.0" */
    const char *uuid;  /* "xxxxxxxx-xxxx-xxxx-xxxx-xxxxxxxxxxxx" */
    const char *label; /* the `device` value for it and its like: the name, made unambiguous */
    uint32_t ordinal;  /* among the devices of this name and platform */
    uint32_t compute_units;
    uint64_t memory_bytes;
    uint64_t largest_buffer_bytes;
    bool shares_host_memory;
    bool has_graphs; /* for `launch: graph` */
    bool transfers[GT_TRANSFER_COUNT];
    /* The survey adds these, which alone may be NULL. */
    const char *near_cpus;      /* the cgroup's cores that are nearest to it */
    const char *library;        /* its driver, if that must be loaded without the others */
    const char *cache_variable; /* moves its driver's cache of compiled kernels */
    const char *cache_fault;    /* a sentence, if that cache is off or can't be written, */
    const char *cache_remedy;   /* and one on what to do */
} gt_device_info;

/* An OpenCL driver that is installed, and that the loader doesn't list. */
typedef struct gt_unlisted_driver {
    const char *vendor;
    const char *library; /* its file's name */
    const char *cause;   /* a sentence, as is the remedy */
    const char *remedy;
    bool for_gpu;
    bool deliberate; /* one of the user's variables hides it */
} gt_unlisted_driver;

typedef struct gt_machine {
    const char *cpu;            /* the model's name */
    const char *inherited_cpus; /* "0-3,8" */
    uint32_t inherited_count;
    uint32_t allowed_count; /* the cgroup's */
    const char *allowed_cpus;
    uint32_t total_count;  /* the machine's */
    const char *scheduler; /* "Slurm", inside one of its jobs; else NULL */
    bool on_battery;
    uint32_t numa_nodes;
    double cpu_quota;        /* in cores; 0 if there is none */
    uint64_t memory_bytes;   /* what is available, within the cgroup's limit */
    gt_device_info *devices; /* of every engine, in the order of preference */
    size_t device_count;
    const char *absence[GT_ENGINE_COMMAND]; /* why an engine has no device, or NULL */
    const char **losses; /* of each driver that crashed or hung while listing, what happened */
    size_t loss_count;
    int64_t lost_ns; /* the time that such drivers cost the survey */
    gt_unlisted_driver *unlisted;
    size_t unlisted_count;
} gt_machine;

/* "gpu", "cpu" or "accelerator". */
const char *gt_device_type_name(gt_device_type type);

/* With its devices named as their drivers do, which is how files of 0.1.0 have AMD's. */
gt_machine gt_machine_boardless(gt_arena *arena, const gt_machine *machine);

/* Sorts the devices by preference and gives each its label. */
void gt_machine_order_devices(gt_arena *arena, gt_machine *machine);

/* Adds to `values` a setting's `device` value for each device of the engine that `selector` stands
 * for, in the order of preference. NULL selects all. */
void gt_machine_select(gt_arena *arena, const gt_machine *machine, gt_engine engine,
                       const char *selector, gt_values *values);

/* The preferred device among those that `selector` stands for, or NULL. */
const gt_device_info *gt_machine_device(const gt_machine *machine, gt_engine engine,
                                        const char *selector);

#endif
