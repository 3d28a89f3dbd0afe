#include "program/moments.h"

#include "base/clock.h"
#include "base/text.h"

enum {
    MOST_CALLS = 200000,
    MOST_CALLS_AN_EXCERPT = 16384,
    RECENT = 16384,
    TRACKS = 1024,
    SAMPLE_ITERATIONS = 3,
};

/* What must be added to a device's clock: a command begins after its call does, and ends before it
 * is read. */
typedef struct offset {
    int64_t least_ns;
    int64_t most_ns;
} offset;

typedef struct command {
    gt_moment moment;
    size_t offset;
    bool is_timed;
} command;

struct gt_moment_log {
    gt_arena *arena;
    gt_moment *calls;
    size_t call_count;
    command *commands;
    size_t command_count;
    offset *offsets;
    size_t offset_count;
    size_t excerpt_calls;
    uint64_t excerpts;
    gt_table unread;    /* a command's index, by its call's thread and start */
    gt_table clocks;    /* an offset's index, plus 1 */
    gt_table tracks[2]; /* a thread's or a queue's number, plus 1 */
    uint32_t track_counts[2];
};

gt_moment_log *gt_moment_log_new(gt_arena *arena)
{
    gt_moment_log *moments = GT_NEW(arena, gt_moment_log, 1);
    *moments = (gt_moment_log){arena, .unread = gt_table_make(arena, RECENT, sizeof(size_t)),
                               .clocks = gt_table_make(arena, TRACKS, sizeof(size_t)),
                               .tracks = {gt_table_make(arena, TRACKS, sizeof(uint32_t)),
                                          gt_table_make(arena, TRACKS, sizeof(uint32_t))}};
    return moments;
}

static uint32_t track_of(gt_moment_log *moments, bool on_device, uint64_t key)
{
    uint32_t *number = gt_table_get(&moments->tracks[on_device], key);
    if (*number == 0)
        *number = ++moments->track_counts[on_device];
    return *number - 1;
}

static void expect_command(gt_moment_log *moments, const gt_seen_call *call, gt_moment moment)
{
    const gt_record *record = call->record;
    moment.name = call->kernel != NULL ? call->kernel : moment.name;
    moment.on_device = true;
    moment.track = track_of(moments, true, gt_handle_key(record, record->queue));
    *(size_t *)gt_table_get(&moments->unread, gt_key(record->thread, (uint64_t)record->start_ns)) =
        moments->command_count;
    GT_PUSH(moments->arena, moments->commands, moments->command_count)->moment = moment;
}

void gt_moment_log_add_call(gt_moment_log *moments, const gt_seen_call *call, const char *function)
{
    const gt_record *record = call->record;
    if (!gt_seen_has(call, GT_CALL_IN_EXCERPT)) {
        moments->excerpts += moments->excerpt_calls > 0;
        moments->excerpt_calls = 0;
        return;
    }
    const gt_moment moment = {function,
                              call->use,
                              false,
                              record->process,
                              track_of(moments, false, record->thread),
                              record->start_ns,
                              record->end_ns,
                              record->bytes};
    gt_moment *last = moments->call_count > 0 ? &moments->calls[moments->call_count - 1] : NULL;
    if (record->kind == GT_CALL_POLL && last != NULL && last->name == function &&
        last->track == moment.track) {
        last->end_ns = moment.end_ns;
    } else if (moments->excerpt_calls++ < MOST_CALLS_AN_EXCERPT &&
               moments->call_count < MOST_CALLS) {
        *GT_PUSH(moments->arena, moments->calls, moments->call_count) = moment;
        if (gt_kind_is_command(record->kind) && record->kind != GT_CALL_MARK)
            expect_command(moments, call, moment);
    }
}

void gt_moment_log_add_command(gt_moment_log *moments, const gt_record *note)
{
    const size_t *index = gt_table_find(&moments->unread, gt_key(note->thread, note->object));
    if (index == NULL || moments->commands[*index].is_timed)
        return;
    command *timed = &moments->commands[*index];
    const offset bounds = {timed->moment.start_ns - note->start_ns,
                           (int64_t)note->event - note->end_ns};
    size_t *clock = gt_table_get(&moments->clocks,
                                 gt_key(gt_handle_key(note, note->detail), moments->excerpts));
    if (*clock == 0) {
        *GT_PUSH(moments->arena, moments->offsets, moments->offset_count) = bounds;
        *clock = moments->offset_count;
    }
    offset *known = &moments->offsets[*clock - 1];
    *known = (offset){gt_max_ns(known->least_ns, bounds.least_ns),
                      gt_min_ns(known->most_ns, bounds.most_ns)};
    timed->moment.start_ns = note->start_ns;
    timed->moment.end_ns = note->end_ns;
    timed->offset = *clock - 1;
    timed->is_timed = true;
}

/* The last few iterations of the loop that have their commands' times. */
static void choose_sample(gt_facts *facts, int64_t loop_end_ns)
{
    int64_t end_ns = 0;
    for (size_t i = 0; i < facts->moment_count; i++) {
        const gt_moment *moment = &facts->moments[i];
        if (facts->iterations == 0 || (moment->on_device && moment->end_ns <= loop_end_ns))
            end_ns = gt_max_ns(end_ns, moment->end_ns);
    }
    const int64_t length_ns =
        facts->iterations > 0 ? (int64_t)(SAMPLE_ITERATIONS * facts->iteration_ns) : end_ns;
    facts->sample_end_ns = end_ns;
    facts->sample_start_ns = gt_max_ns(end_ns - length_ns, 0);
}

void gt_moment_log_finish(gt_moment_log *moments, gt_arena *arena, int64_t start_ns,
                          int64_t loop_end_ns, gt_facts *facts)
{
    facts->moments = GT_NEW(arena, gt_moment, moments->call_count + moments->command_count + 1);
    for (size_t i = 0; i < moments->call_count + moments->command_count; i++) {
        const command *timed =
            i < moments->call_count ? NULL : &moments->commands[i - moments->call_count];
        if (timed != NULL && !timed->is_timed)
            continue;
        const offset *bounds = timed != NULL ? &moments->offsets[timed->offset] : &(offset){0};
        const int64_t shift_ns =
            bounds->least_ns + (bounds->most_ns - bounds->least_ns) / 2 - start_ns;
        gt_moment moment = timed != NULL ? timed->moment : moments->calls[i];
        moment.name = gt_text_clean(arena, moment.name, strlen(moment.name));
        moment.start_ns += shift_ns;
        moment.end_ns += shift_ns;
        facts->moments[facts->moment_count++] = moment;
    }
    choose_sample(facts, loop_end_ns - start_ns);
}
