/* NVIDIA's management library, opened at run time. It serves OpenCL devices too. */
#ifndef GT_ENGINES_CUDA_NVML_H
#define GT_ENGINES_CUDA_NVML_H

#include "base/arena.h"
#include "host/card.h"

typedef struct gt_nvml gt_nvml;

/* NULL if the library isn't there, or doesn't know the address. */
gt_nvml *gt_nvml_open(gt_arena *arena, const char *pci);

/* Replaces what it knows, in a glimpse that gt_card_read has begun. */
void gt_nvml_read(const gt_nvml *nvml, gt_card *card);

/* Since the driver was loaded; NaN for a card before Volta. */
double gt_nvml_joules(const gt_nvml *nvml);

/* How many processes hold the device for computing besides this one, which must. */
gt_figure gt_nvml_other_processes(const gt_nvml *nvml);

#endif
