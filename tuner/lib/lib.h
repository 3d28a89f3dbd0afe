/* What the files of libgputune share. */
#ifndef GT_LIB_LIB_H
#define GT_LIB_LIB_H

#include <gputune.h>

#include "base/yaml.h"
#include "host/host.h"

/* Parsed at loading, so that reading it depends on no locale. */
typedef struct gt_stored_knob {
    const char *name;
    const char *text;
    bool is_integer;
    bool is_real;
    int64_t integer;
    double real;
} gt_stored_knob;

struct gputune_entry {
    const gputune_profile *profile;
    const gt_node *node;
    gt_stored_knob *knobs;
    size_t knob_count;
};

struct gputune_profile {
    gt_arena arena; /* which it lives in */
    gt_host *host;
    const char *cpu;
    gputune_entry *entries;
    size_t entry_count;
};

/* A call's work. On any other status than GPUTUNE_OK it has set `error`. */
typedef gputune_status (*gt_lib_work)(gt_arena *arena, void *context, gt_error *error);

/* Runs it in the C locale and under a guard. What it allocated is left in `arena`. */
gputune_status gt_lib_call(gt_arena *arena, gt_lib_work work, void *context, gputune_error *error);

#endif
