/* The program's one mutable global: whether a signal has asked it to stop. */
#ifndef GT_BASE_INTERRUPT_H
#define GT_BASE_INTERRUPT_H

#include <stdbool.h>

/* From here on SIGINT, SIGTERM and SIGHUP set the flag, and break blocking calls with EINTR. */
void gt_interrupt_catch(void);

bool gt_interrupted(void);

#endif
