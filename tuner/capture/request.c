/* Chooses what a request is, and the iterations that give it its data. */
#include <string.h>

#include "base/units.h"
#include "capture/captured.h"
#include "capture/period.h"
#include "watch/segment.h"

enum {
    MOST_CANDIDATES = 256,
    MOST_TRIED = 1024,
};

typedef struct candidates {
    gt_iteration items[MOST_CANDIDATES];
    size_t count;
    size_t tried;
    gt_error failure; /* the first that says more than that contents are missing */
} candidates;

static void consider(const gt_captured *self, candidates *found, size_t first, size_t count)
{
    gt_error error;
    const bool all_results = self->took == GT_TOOK_UNREAD_ITERATION || self->took == GT_TOOK_KERNEL;
    if (found->count == MOST_CANDIDATES || found->tried++ >= MOST_TRIED)
        return;
    if (gt_iteration_init(&found->items[found->count], self->log, self->log->works + first, count,
                          all_results, &error))
        found->count++;
    else if (found->failure.kind != GT_ERROR_UNSUPPORTED)
        found->failure = error;
}

static bool is_named(gt_arena *arena, const char *symbol, const char *wanted)
{
    return strcmp(symbol, wanted) == 0 || strcmp(gt_kernel_plain_name(arena, symbol), wanted) == 0;
}

static bool consider_kernel(gt_captured *self, candidates *found, gt_error *error)
{
    const gt_recorded *log = self->log;
    bool *wanted = GT_NEW(self->arena, bool, log->kernel_count);
    gt_text names = {.arena = self->arena};
    for (size_t i = 0; i < log->kernel_count; i++) {
        wanted[i] = is_named(self->arena, log->kernels[i].symbol, self->spec->kernel);
        gt_text_add_listed(&names, gt_kernel_plain_name(self->arena, log->kernels[i].symbol), i,
                           log->kernel_count, "and");
    }
    self->took = GT_TOOK_KERNEL;
    for (size_t i = 0; i < log->work_count; i++) {
        if (log->works[i].head->kind != GT_LOGGED_LAUNCH || !wanted[log->works[i].kernel])
            continue;
        self->iterations++;
        consider(self, found, i, 1);
    }
    return self->iterations > 0 ||
           GT_FAIL(error, GT_ERROR_INPUT, "%s launched no kernel '%s', only %s",
                   self->spec->program, self->spec->kernel,
                   names.length > 0 ? gt_text_string(&names) : "what can't be captured");
}

/* What comes before the first launch only sets memory up, so it is left out if it has no step. */
static size_t first_step(const gt_recorded *log)
{
    size_t first = 0;
    for (size_t i = 0; i < log->work_count; i++) {
        if (log->works[i].head->kind == GT_LOGGED_LAUNCH)
            return first;
        if (log->works[i].has_download)
            break;
        first = log->works[i].head->kind == GT_LOGGED_OTHER ? i + 1 : first;
    }
    return 0;
}

/* Work that is never read back can't be held against what the program read. So a loop of such work
 * is an inner one, if the program reads anything after it. */
static void consider_loop(gt_captured *self, candidates *found)
{
    const gt_recorded *log = self->log;
    size_t read = log->work_count;
    while (read > 0 && !log->works[read - 1].has_download)
        read--;
    gt_period period = gt_period_find(log, true);
    if (period.count == 0 && read > 0) {
        self->took = GT_TOOK_RUN;
        period = (gt_period){first_step(log), read - first_step(log), 1};
    } else if (period.count == 0) {
        self->took = GT_TOOK_UNREAD_ITERATION;
        period = gt_period_find(log, false);
        period = period.count > 0 ? period : (gt_period){0, log->work_count, 1};
    }
    self->iterations = period.count;
    for (size_t i = 0; i < period.count; i++)
        consider(self, found, period.first + i * period.length, period.length);
}

static bool is_like(const gt_iteration *one, const gt_iteration *other)
{
    return one->wiring == other->wiring && one->values == other->values;
}

/* The first counts last, since it may have a share in the program's setting up. */
static const gt_iteration *most_usual(const candidates *found)
{
    const gt_iteration *best = NULL;
    size_t best_score = 0;
    for (size_t i = 1; i <= found->count; i++) {
        const gt_iteration *one = &found->items[i % found->count];
        size_t score = 0;
        for (const gt_iteration *other = found->items; other < found->items + found->count; other++)
            score +=
                (one->wiring == other->wiring ? MOST_CANDIDATES + 1U : 0U) + is_like(one, other);
        best = score > best_score ? one : best;
        best_score = score > best_score ? score : best_score;
    }
    return best;
}

static bool results_differ(gt_recorded *log, const gt_iteration *one, const gt_iteration *other)
{
    for (size_t i = 0; i < one->buffer_count; i++) {
        const gt_captured_buffer *a = &one->buffers[i];
        const gt_captured_buffer *b = &other->buffers[i];
        if (a->is_output && gt_recorded_parts_differ(log, &a->is, a->result, &b->is, b->result))
            return true;
    }
    return false;
}

static void take_in(gt_captured *self, const gt_iteration *other)
{
    const gt_iteration *first = &self->items[0];
    for (size_t i = 0; i < first->buffer_count; i++) {
        gt_captured_buffer *a = &first->buffers[i];
        const gt_captured_buffer *b = &other->buffers[i];
        a->varies = a->varies ||
                    gt_recorded_parts_differ(self->log, &a->is, a->is.before, &b->is, b->is.before);
    }
    bool is_new = is_like(first, other) && self->item_count < GT_COUNT(self->items);
    for (size_t i = 0; is_new && i < self->item_count; i++)
        is_new = results_differ(self->log, &self->items[i], other);
    if (is_new)
        self->items[self->item_count++] = *other;
    if (!is_like(first, other))
        self->other_values = other;
}

static bool explain_lack(const gt_captured *self, const candidates *found, gt_error *error)
{
    *error = found->failure;
    error->kind = GT_ERROR_UNSUPPORTED;
    if (found->failure.kind == GT_ERROR_MISSING && self->log->over_limit)
        gt_error_set(
            error, GT_ERROR_UNSUPPORTED,
            "its data is over the limit of %s. Give it smaller inputs, or raise --max-data",
            gt_format_quantity(self->arena, (double)self->spec->limit_bytes, GT_UNIT_BYTES));
    else if (self->took != GT_TOOK_KERNEL && self->log->kernel_count > 0)
        gt_error_append(error, ". --kernel NAME takes one kernel alone");
    return false;
}

bool gt_capture_choose(gt_captured *self, gt_error *error)
{
    candidates *found = GT_NEW(self->arena, candidates, 1);
    if (self->spec->kernel == NULL)
        consider_loop(self, found);
    else if (!consider_kernel(self, found, error))
        return false;
    const gt_iteration *usual = most_usual(found);
    if (usual == NULL)
        return explain_lack(self, found, error);
    self->items[self->item_count++] = *usual;
    for (const gt_iteration *one = found->items; one < found->items + found->count; one++) {
        if (one != usual && one->wiring == usual->wiring)
            take_in(self, one);
    }
    for (size_t i = 0; i < usual->buffer_count; i++)
        usual->buffers[i].needs_start = !usual->buffers[i].is_overwritten;
    self->engine = usual->works[0].head->api == GT_API_CUDA ? GT_ENGINE_CUDA : GT_ENGINE_OPENCL;
    return true;
}

bool gt_captured_has_start(const gt_captured_buffer *buffer)
{
    return buffer->needs_start || buffer->upload != NULL;
}

/* What an iteration takes over from the one before has to be uploaded, since requests stand alone.
 */
gt_role gt_captured_role(const gt_captured_buffer *buffer)
{
    if (buffer->upload != NULL || (buffer->needs_start && buffer->varies))
        return buffer->is_output ? GT_ROLE_INOUT : GT_ROLE_INPUT;
    if (buffer->is_output)
        return GT_ROLE_OUTPUT;
    return buffer->is_written ? GT_ROLE_SCRATCH : GT_ROLE_CONSTANT;
}

bool gt_captured_is_per_item(const gt_captured *self, const gt_captured_buffer *buffer)
{
    const gt_role role = gt_captured_role(buffer);
    return buffer->is.image.channels == 0 &&
           (buffer->is_output || (role == GT_ROLE_INPUT && buffer->varies) ||
            (buffer->scales && (self->batching == GT_BATCH_STACKED ||
                                (self->batching == GT_BATCH_REPEATED && role == GT_ROLE_INPUT))));
}

bool gt_captured_is_used_by_item(const gt_captured *self, const gt_captured_buffer *buffer)
{
    return self->batching == GT_BATCH_REPEATED && gt_captured_is_per_item(self, buffer);
}
