/* This machine's processors and memory, through hwloc. Nothing here starts a GPU driver. */
#ifndef GT_HOST_HOST_H
#define GT_HOST_HOST_H

#include "model/machine.h"

typedef struct gt_host gt_host;

/* Cores and memory nodes, by the operating system's numbers. */
typedef struct gt_binding {
    const char *cpus;  /* "0,2-3"; equal sets have equal text */
    const char *nodes; /* "" leaves the memory policy as it was inherited */
    uint32_t cpu_count;
} gt_binding;

gt_host *gt_host_new(gt_error *error);
void gt_host_free(gt_host *host);

/* Fills in everything but the devices. */
void gt_host_describe(const gt_host *host, gt_arena *arena, gt_machine *machine);

typedef struct gt_placement {
    const char *affinity; /* a checked value of the knob */
    const char *pci;      /* the device's address, or "" */
    uint32_t share;       /* which of `shares` equal parts of the cores to apply it to */
    uint32_t shares;      /* 1, or a command's `copies` */
} gt_placement;

/* GT_ERROR_UNSUPPORTED, with the reason, if the inherited mask has no such cores. With more shares
 * than cores, neighbouring shares get the same one. */
bool gt_host_resolve(const gt_host *host, gt_arena *arena, const gt_placement *placement,
                     gt_binding *binding, gt_error *error);

/* The `affinity` values worth sweeping here, `inherit` first. Some may give the same set. */
void gt_host_affinities(const gt_host *host, gt_arena *arena, gt_values *values);

/* Binds every thread of this process, its later threads and children, and its memory. */
bool gt_host_bind(const gt_host *host, const gt_binding *binding, gt_error *error);

/* A binding in the kernel's form, for a child to take on between fork and exec. */
typedef struct gt_masks gt_masks;

const gt_masks *gt_host_masks(const gt_host *host, gt_arena *arena, const gt_binding *binding);

/* Binds the calling thread, and is async-signal-safe. On failure errno says why. */
bool gt_masks_apply(const gt_masks *masks);

/* The cores nearest a PCI address, as a list; all of them where that is not known. */
const char *gt_host_cpus_near(const gt_host *host, gt_arena *arena, const char *pci);

#endif
