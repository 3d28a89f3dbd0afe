/* The state of a device on the PCI bus. */
#ifndef GT_HOST_CARD_H
#define GT_HOST_CARD_H

#include "base/arena.h"
#include "model/observed.h"

/* One glimpse. Start with {0}; each source fills in what it knows. */
typedef struct gt_card {
    gt_figure hot; /* 1 or 0, as is the next */
    gt_figure capped;
    gt_figure clock_mhz;
    gt_figure top_clock_mhz;
    gt_pcie link;
    gt_pcie top_link;
} gt_card;

/* From sysfs. `root` is as in system.h. */
void gt_card_read(const char *root, const char *pci, gt_card *card);

/* The whole address of that kernel driver's device at "01:00.0"; "" unless just one domain has it.
 */
const char *gt_card_find(gt_arena *arena, const char *root, const char *driver, const char *place);

/* Start with {0}. */
typedef struct gt_card_history {
    gt_card sum;
    uint32_t counts[3]; /* of hot, capped and the clock */
} gt_card_history;

void gt_card_history_add(gt_card_history *history, const gt_card *card);

/* Fills in the device's part, but for its other processes. */
void gt_card_history_end(const gt_card_history *history, gt_observed *observed);

#endif
