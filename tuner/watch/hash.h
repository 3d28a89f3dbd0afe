/* Hashes of the program's bytes. They serve findings and the digest: no fix trusts one. */
#ifndef GT_WATCH_HASH_H
#define GT_WATCH_HASH_H

#include "watch/call.h"

uint64_t gt_hash_bytes(uint64_t seed, const void *bytes, size_t count);

/* Accepts NULL. */
uint64_t gt_hash_text(uint64_t seed, const char *text);

uint64_t gt_span_hash(const gt_host_span *span);

/* The same, for memory that the program may have freed. False if it has. */
bool gt_span_hash_if_mapped(const gt_host_span *span, uint64_t *hash);

/* Of a few bytes from all over it: spans whose fingerprints differ are different. */
uint64_t gt_span_fingerprint(const gt_host_span *given);

static inline size_t gt_span_bytes(const gt_host_span *span)
{
    return span->row_bytes * span->rows * span->slices;
}

#endif
