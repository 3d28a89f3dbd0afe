#include "watch/hash.h"

#include <stdlib.h>
#include <sys/uio.h>
#include <unistd.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

enum {
    FINGERPRINT_SPOTS = 16,
    CHUNK_BYTES = 1 << 16,
};

uint64_t gt_hash_bytes(uint64_t seed, const void *bytes, size_t count)
{
    return XXH3_64bits_withSeed(bytes, count, seed);
}

uint64_t gt_hash_text(uint64_t seed, const char *text)
{
    text = text != NULL ? text : "";
    return gt_hash_bytes(seed, text, strlen(text));
}

static char *row_of(const gt_host_span *span, size_t row)
{
    return span->start + row / span->rows * span->slice_pitch + row % span->rows * span->row_pitch;
}

/* Rows that touch become one. */
static gt_host_span joined(const gt_host_span *span)
{
    const bool touch = (span->rows == 1 || span->row_pitch == span->row_bytes) &&
                       (span->slices == 1 || span->slice_pitch == span->rows * span->row_bytes);
    return touch ? gt_linear_span(span->start, gt_span_bytes(span)) : *span;
}

/* With a chunk, the kernel copies the bytes there first, and reports what would be a fault. */
static bool add_row(XXH3_state_t *state, char *row, size_t bytes, char *chunk)
{
    if (chunk == NULL)
        return XXH3_64bits_update(state, row, bytes) == XXH_OK;
    for (size_t done = 0; done < bytes; done += CHUNK_BYTES) {
        const size_t part = gt_smaller(bytes - done, CHUNK_BYTES);
        if (process_vm_readv(getpid(), &(struct iovec){chunk, part}, 1,
                             &(struct iovec){row + done, part}, 1, 0) != (ssize_t)part)
            return false;
        XXH3_64bits_update(state, chunk, part);
    }
    return true;
}

static bool hash_rows(const gt_host_span *given, char *chunk, uint64_t *hash)
{
    const gt_host_span span = joined(given);
    XXH3_state_t state = {0};
    XXH3_64bits_reset(&state);
    for (size_t row = 0; row < span.rows * span.slices; row++) {
        if (!add_row(&state, row_of(&span, row), span.row_bytes, chunk))
            return false;
    }
    *hash = XXH3_64bits_digest(&state);
    return true;
}

uint64_t gt_span_hash(const gt_host_span *span)
{
    uint64_t hash = 0;
    (void)hash_rows(span, NULL, &hash);
    return hash;
}

bool gt_span_hash_if_mapped(const gt_host_span *span, uint64_t *hash)
{
    char *chunk = malloc(CHUNK_BYTES);
    const bool mapped = chunk != NULL && hash_rows(span, chunk, hash);
    free(chunk);
    return mapped;
}

uint64_t gt_span_fingerprint(const gt_host_span *given)
{
    const gt_host_span span = joined(given);
    const size_t bytes = gt_span_bytes(&span);
    uint64_t words[FINGERPRINT_SPOTS] = {0};
    for (size_t i = 0; i < FINGERPRINT_SPOTS && bytes >= sizeof *words; i++) {
        const size_t place = (bytes - sizeof *words) / (FINGERPRINT_SPOTS - 1) * i;
        const size_t column = place % span.row_bytes;
        memcpy(&words[i], row_of(&span, place / span.row_bytes) + column,
               gt_smaller(sizeof *words, span.row_bytes - column));
    }
    return gt_hash_bytes(bytes, words, sizeof words);
}
