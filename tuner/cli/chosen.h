/* What `get` and `exec` share: the setting that --machine and --device pick from a profile. */
#ifndef GT_CLI_CHOSEN_H
#define GT_CLI_CHOSEN_H

#include "cli/cli.h"
#include "model/evidence.h"

typedef struct gt_chosen {
    const char *id;
    gt_setting setting;
    const char *pci; /* the device's address, or "" */
    /* With `to_bind`, of a command: */
    const char *folder;       /* the workload's, absolute */
    gt_invocation invocation; /* of the copy that --copy names */
    gt_values fixes;
    gt_machine machine; /* this one, if it was surveyed */
} gt_chosen;

#define GT_MACHINE_OPTION "machine", '\0', "ID", "the entry to use, by its id in the profile"
#define GT_DEVICE_OPTION                                                                           \
    "device", '\0', "ADDRESS", "which of several like cards: its PCI address or UUID"

/* From the first operand. With --machine, devices are listed only if --device needs that, or if
 * `to_bind` is set and the affinity or a fix does. */
bool gt_call_choose(gt_call *call, bool to_bind, gt_chosen *chosen, gt_error *error);

/* NULL, and an error that names the nearest, if the setting has no such knob. */
const gt_value *gt_chosen_value(gt_arena *arena, const gt_chosen *chosen, const char *knob,
                                gt_error *error);

#endif
