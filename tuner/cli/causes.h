/* What failed commands printed. It may hold secrets, so it goes to no file. */
#ifndef GT_CLI_CAUSES_H
#define GT_CLI_CAUSES_H

#include "model/evidence.h"

/* A last section for the report on stdout: each cause once, with the first setting that had it. */
void gt_print_causes(gt_arena *arena, const gt_evidence *evidence);

#endif
