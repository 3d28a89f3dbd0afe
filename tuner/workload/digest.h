/* The parts of a workload's digest. Private to this folder.
 *
 * Profiles store the digest, so a change to what is hashed, or how, makes every one look stale. */
#ifndef GT_WORKLOAD_DIGEST_H
#define GT_WORKLOAD_DIGEST_H

#include "workload/workload.h"

/* Each gives the hash of what `hash` stood for, followed by this. A NULL text differs from "". */
uint64_t gt_hash_number(uint64_t hash, uint64_t number);
uint64_t gt_hash_text(uint64_t hash, const char *text);

/* These add the content to `hash`, and never a path. */
bool gt_hash_file(const char *path, uint64_t *hash, gt_error *error);
bool gt_hash_sources(const gt_kernels *kernels, uint64_t *hash, gt_error *error);

#endif
