#include "capture/period.h"

#include <string.h>
#include <xxhash.h>

#include "program/table.h"

enum {
    MOST_STARTS = 1024,
    MOST_ENDS = 1024,
};

uint64_t gt_work_shape(const gt_work *work)
{
    const gt_logged *head = work->head;
    uint64_t hash = gt_key(gt_key(head->kind + 1, work->kernel), head->bytes);
    hash = XXH3_64bits_withSeed(head->global, sizeof head->global, hash);
    hash = XXH3_64bits_withSeed(head->local, sizeof head->local, hash);
    for (const gt_used_operand *one = work->operands; one < work->operands + work->count; one++) {
        const uint64_t copies = 2U * (one->upload != NULL) + (one->download != NULL);
        hash = gt_key(gt_key(hash, one->is.bytes), 4 * (uint64_t)one->is.kind + copies);
    }
    return hash;
}

typedef struct search {
    const gt_recorded *log;
    const uint64_t *shapes;
    bool ends_in_download;
} search;

static bool is_boundary(const search *self, size_t at)
{
    return at == 0 || !self->ends_in_download || self->log->works[at - 1].has_download;
}

/* Where the works from `first` on stop repeating those `length` before. */
static size_t end_of_run(const search *self, size_t first, size_t length)
{
    size_t at = first + length;
    while (at < self->log->work_count && self->shapes[at] == self->shapes[at - length])
        at++;
    return at;
}

static void try_start(const search *self, size_t first, gt_period *best)
{
    const size_t total = self->log->work_count;
    size_t ends = 0;
    for (size_t length = 1; first + 2 * length <= total && ends < MOST_ENDS; length++) {
        if (!is_boundary(self, first + length))
            continue;
        ends++;
        const size_t end = end_of_run(self, first, length);
        const size_t count = (end - first) / length;
        /* A loop that runs to the program's end shows there where its iterations do. */
        const bool ends_program = end == total && self->log->end == NULL && is_boundary(self, end);
        if (count > 1 && count * length > best->count * best->length)
            *best = (gt_period){ends_program ? end - count * length : first, length, count};
        if (count > 1 && end == total)
            return;
    }
}

gt_period gt_period_find(const gt_recorded *log, bool ends_in_download)
{
    uint64_t *shapes = GT_NEW(log->arena, uint64_t, log->work_count);
    for (size_t i = 0; i < log->work_count; i++)
        shapes[i] = gt_work_shape(&log->works[i]);
    const search self = {log, shapes, ends_in_download};
    gt_period best = {0};
    size_t starts = 0;
    for (size_t first = 0; first < log->work_count && starts < MOST_STARTS; first++) {
        if (!is_boundary(&self, first) ||
            first + best.length < best.first + best.count * best.length)
            continue;
        starts++;
        try_start(&self, first, &best);
    }
    return best;
}
