#include <math.h>

#include "base/clock.h"
#include "base/file.h"
#include "base/text.h"
#include "program/ledger_state.h"
#include "program/obstacles.h"

enum {
    THREADS = 1024,
    PROGRAMS = 256,
};
/* Polls that are closer than the shortest sleep have nothing but the waiting between them. */
static const int64_t shortest_sleep_ns = 20 * GT_US;
/* Two readings of a thread's CPU time take long enough to pass for spinning in a shorter wait. */
static const double least_telling_wait_ns = 50 * GT_US;

static const struct {
    gt_record_kind first;
    gt_use use;
} uses[] = {
    {GT_CALL_OTHER, GT_USE_HOST},         {GT_CALL_CONTEXT_NEW, GT_USE_ALLOCATE},
    {GT_CALL_PROGRAM_NEW, GT_USE_BUILD},  {GT_CALL_KERNEL_CHANGE, GT_USE_LAUNCH},
    {GT_CALL_ALLOCATE, GT_USE_ALLOCATE},  {GT_CALL_UPLOAD, GT_USE_UPLOAD},
    {GT_CALL_DOWNLOAD, GT_USE_DOWNLOAD},  {GT_CALL_UNMAP, GT_USE_UPLOAD},
    {GT_CALL_DEVICE_COPY, GT_USE_LAUNCH}, {GT_CALL_WAIT, GT_USE_WAIT},
    {GT_CALL_TIMESTAMP, GT_USE_HOST},
};

static const char *const framework_files[GT_FRAMEWORK_COUNT][2] = {
    [GT_FRAMEWORK_OPENCV] = {"/cv2", "libopencv_"},
    [GT_FRAMEWORK_PYOPENCL] = {"/pyopencl/"},
    [GT_FRAMEWORK_CUPY] = {"/cupy/"},
    [GT_FRAMEWORK_JAX] = {"/jaxlib/"},
    [GT_FRAMEWORK_PYTORCH] = {"libtorch_cuda"},
};

static const char *const hidings[GT_HIDING_COUNT] = {
    [GT_HIDDEN_BY_STATIC_LOADER] = "it is linked statically, and so its calls pass no library",
    [GT_HIDDEN_BY_DEEP_BINDING] =
        "it was opened with RTLD_DEEPBIND, which puts its own libraries first",
    [GT_HIDDEN_BY_EARLIER_DEFINITION] =
        "it defines the API's functions, and is loaded before gputune's library",
};

gt_ledger *gt_ledger_new(gt_arena *arena, const gt_function_entry *functions, int64_t start_ns)
{
    gt_ledger *ledger = GT_NEW(arena, gt_ledger, 1);
    ledger->entries = functions;
    ledger->start_ns = start_ns;
    ledger->accounts = gt_accounts_make(arena);
    ledger->accounts.totals.at_ns = start_ns;
    ledger->threads = gt_table_make(arena, THREADS, sizeof(gt_thread_state));
    ledger->programs = gt_table_make(arena, PROGRAMS, sizeof(bool));
    ledger->builds = gt_builds_make(arena);
    gt_pending_init(&ledger->pending, arena);
    ledger->loop = gt_loop_finder_make(arena);
    ledger->moments = gt_moment_log_new(arena);
    return ledger;
}

const char *gt_ledger_function_name(gt_ledger *ledger, uint16_t function)
{
    const char *shared = ledger->entries[function].name;
    const char **name = &ledger->functions[function].name;
    if (*name == NULL && shared[0] != '\0')
        *name =
            gt_text_clean(ledger->accounts.arena, shared, strnlen(shared, GT_FUNCTION_NAME_BYTES));
    return *name != NULL ? *name : "?";
}

/* Filling new memory takes far longer than finding it. */
static gt_use use_of(const gt_record *record)
{
    const uint32_t kind = record->flags & GT_CALL_FILLED ? GT_CALL_UPLOAD : record->kind;
    size_t row = GT_COUNT(uses) - 1;
    while (uses[row].first > kind)
        row--;
    return uses[row].use;
}

/* Returns how much of the time no call has covered yet. Records come in about the order of their
 * ends, so those that a call overlaps are the last. */
static int64_t cover(gt_ledger *ledger, int64_t start_ns, int64_t end_ns)
{
    int64_t new_ns = end_ns - start_ns;
    __typeof__(*ledger->covered) joined = {start_ns, end_ns};
    for (; ledger->covered_count > 0; ledger->covered_count--, ledger->covered_end--) {
        const __typeof__(joined) last =
            ledger->covered[(ledger->covered_end - 1) % GT_COVERED_STRETCHES];
        if (last.end_ns <= start_ns)
            break;
        new_ns -= gt_max_ns(gt_min_ns(last.end_ns, end_ns) - gt_max_ns(last.start_ns, start_ns), 0);
        joined.start_ns = gt_min_ns(joined.start_ns, last.start_ns);
        joined.end_ns = gt_max_ns(joined.end_ns, last.end_ns);
    }
    ledger->covered[ledger->covered_end++ % GT_COVERED_STRETCHES] = joined;
    ledger->covered_count += ledger->covered_count < GT_COVERED_STRETCHES;
    return new_ns;
}

static void account_for_gap(gt_ledger *ledger, const gt_seen_call *call, int64_t start_ns)
{
    gt_accounts *accounts = &ledger->accounts;
    const double gap_ns = (double)gt_max_ns(start_ns - accounts->totals.at_ns, 0);
    accounts->totals.at_ns = gt_max_ns(accounts->totals.at_ns, call->record->end_ns);
    if (call->record->dropped != ledger->dropped)
        accounts->totals.unseen_ns += gap_ns;
    else if (!gt_pending_has_work(&ledger->pending, call->record->process))
        gt_accounts_add(accounts, GT_PATTERN_IDLE_DEVICE, call->origin, (gt_amount){1, gap_ns, 0});
    ledger->dropped = call->record->dropped;
}

/* A blocking call first waits for earlier work. Its own part is as long as when there was none. */
static double waited_share(gt_ledger *ledger, const gt_seen_call *call)
{
    const gt_record *record = call->record;
    const double ns = fmax((double)(record->end_ns - record->start_ns), 1);
    if (record->kind == GT_CALL_WAIT || record->kind == GT_CALL_POLL)
        return 1;
    if (!gt_seen_has(call, GT_CALL_BLOCKING | GT_CALL_ALL_QUEUES))
        return 0;
    gt_site *site = gt_accounts_site(&ledger->accounts, call->origin);
    const bool is_split = gt_seen_has(call, GT_CALL_SPLIT);
    const double bytes = fmax((double)record->bytes, 1);
    double own_ns = is_split ? fmax(ns - (double)record->detail, 1) : ns;
    if (is_split || !gt_pending_has_work(&ledger->pending, record->process)) {
        site->own_ns = own_ns;
        site->own_bytes = bytes;
    } else if (site->own_ns > 0) {
        own_ns = site->own_ns * bytes / site->own_bytes;
    } else if (record->kind == GT_CALL_FREE) {
        own_ns = ledger->allocation_ns;
    }
    return fmax(1 - own_ns / ns, 0);
}

static void tally_call(gt_ledger *ledger, const gt_seen_call *call)
{
    gt_accounts *accounts = &ledger->accounts;
    const gt_record *record = call->record;
    const gt_amount tally = gt_seen_tally(call);
    const double ns = (double)(record->end_ns - record->start_ns);
    const bool asks_driver = !gt_seen_has(call, GT_CALL_FROM_POOL | GT_CALL_FAILED);
    if (record->kind == GT_CALL_DISCOVER) {
        gt_accounts_add(accounts, GT_PATTERN_DISCOVERY, call->origin, tally);
    } else if (record->kind == GT_CALL_CONTEXT_NEW || record->kind == GT_CALL_QUEUE_NEW) {
        gt_accounts_add(accounts, GT_PATTERN_SETUP, call->origin, tally);
        ledger->setup = call->origin;
    } else if (record->kind == GT_CALL_CONTEXT_RELEASE || record->kind == GT_CALL_CONTEXT_END ||
               record->kind == GT_CALL_QUEUE_RELEASE) {
        gt_accounts_add(accounts, GT_PATTERN_SETUP, ledger->setup, (gt_amount){.ns = tally.ns});
    } else if (gt_seen_has(call, GT_CALL_FILLED) && asks_driver) {
        gt_accounts_add(accounts, GT_PATTERN_ALLOCATION, call->origin,
                        (gt_amount){1, 0, tally.bytes});
    } else if (record->kind == GT_CALL_ALLOCATE && asks_driver) {
        gt_accounts_add(accounts, GT_PATTERN_ALLOCATION, call->origin, tally);
        ledger->allocation_ns = ns;
    } else if (record->kind == GT_CALL_FREE && asks_driver) {
        gt_accounts_add(accounts, GT_PATTERN_FREE, call->origin, tally);
    } else if (record->kind == GT_CALL_LAUNCH && asks_driver) {
        gt_accounts_add(accounts, GT_PATTERN_LAUNCH, call->origin, tally);
    } else if (record->kind == GT_CALL_MAP && gt_seen_has(call, GT_CALL_BLOCKING) && asks_driver) {
        gt_accounts_add(accounts, GT_PATTERN_MAP, call->origin, tally);
    } else if (record->kind == GT_CALL_WAIT && gt_seen_has(call, GT_CALL_SAMPLED) &&
               ns >= least_telling_wait_ns) {
        ledger->sampled_wait_ns += ns;
        ledger->sampled_wait_cpu_ns += fmin((double)record->detail, ns);
    }
}

static void add_call(gt_ledger *ledger, const gt_record *record, const char *stack)
{
    gt_accounts *accounts = &ledger->accounts;
    gt_seen_call call = {
        .record = record,
        .origin = {record->site, record->function,
                   stack[0] != '\0' ? gt_accounts_keep(accounts, stack) : NULL},
        .thread = gt_table_get(&ledger->threads, gt_handle_key(record, record->thread)),
        .use = use_of(record),
    };
    ledger->functions[record->function].count++;
    ledger->functions[record->function].ns += (double)(record->end_ns - record->start_ns);
    ledger->api_calls[record->api]++;

    const int64_t polled_ns = call.thread->polled_ns;
    const bool spins = record->kind == GT_CALL_POLL && polled_ns > 0 &&
                       polled_ns <= record->start_ns &&
                       record->start_ns - polled_ns < shortest_sleep_ns;
    const int64_t start_ns = spins ? polled_ns : record->start_ns;
    call.thread->polled_ns =
        record->kind == GT_CALL_POLL && !gt_seen_has(&call, GT_CALL_READY) ? record->end_ns : 0;
    account_for_gap(ledger, &call, start_ns);
    call.ns = (double)cover(ledger, start_ns, record->end_ns);
    call.waited_ns = call.ns * waited_share(ledger, &call);
    accounts->totals.use_ns[call.use] += call.ns - call.waited_ns;
    if (spins)
        gt_accounts_add(accounts, GT_PATTERN_POLL, call.origin, (gt_amount){1, call.ns, 0});

    tally_call(ledger, &call);
    gt_builds_follow(&ledger->builds, accounts, &call);
    const bool copies = (gt_kind_is_copy(record->kind) || gt_seen_has(&call, GT_CALL_FILLED)) &&
                        !gt_seen_has(&call, GT_CALL_FAILED);
    const gt_copy copy = copies ? gt_copies_follow(accounts, &call) : (gt_copy){0};
    gt_pending_follow(&ledger->pending, accounts, &call, copies ? &copy : NULL);
    gt_loop_follow(&ledger->loop, &accounts->totals, &call);
    gt_moment_log_add_call(ledger->moments, &call,
                           gt_ledger_function_name(ledger, record->function));
}

void gt_ledger_add_obstacle(gt_ledger *ledger, const char *program, const char *reason)
{
    const char *name = gt_path_name(program);
    for (size_t i = 0; i < ledger->obstacle_count; i++) {
        if (strcmp(ledger->obstacles[i].program, name) == 0)
            return;
    }
    if (reason != NULL && ledger->obstacle_count < GT_MOST_OBSTACLES)
        ledger->obstacles[ledger->obstacle_count++] =
            (gt_obstacle){gt_arena_copy(ledger->accounts.arena, name), reason};
}

static void note_start(gt_ledger *ledger, const gt_record *note, const char *program)
{
    bool *looked_at = gt_table_get(&ledger->programs, gt_text_key(program));
    if (note->flags & GT_CALL_FAILED)
        gt_ledger_add_obstacle(
            ledger, program,
            "it was started with an environment that lacks LD_PRELOAD or " GT_SEGMENT_VARIABLE);
    else if (!*looked_at)
        gt_ledger_add_obstacle(ledger, program, gt_obstacle_of(program));
    *looked_at = true;
}

/* A program may try several devices, and works on the last. */
static void note_device(gt_ledger *ledger, const gt_record *note, const char *text)
{
    const char *kept = gt_accounts_keep(&ledger->accounts, text);
    const char *tab = kept != NULL ? strrchr(kept, '\t') : NULL;
    if (tab != NULL)
        ledger->devices[note->api] = (gt_used_device){
            kept, tab + 1, note->detail & GT_NOTED_SHARES_HOST_MEMORY, note->detail & GT_NOTED_CPU};
}

static void note_object(gt_ledger *ledger, const char *path)
{
    for (gt_framework framework = ledger->framework + 1; framework < GT_FRAMEWORK_COUNT;
         framework++) {
        for (size_t i = 0; i < GT_COUNT(*framework_files); i++) {
            const char *part = framework_files[framework][i];
            ledger->framework =
                part != NULL && strstr(path, part) != NULL ? framework : ledger->framework;
        }
    }
}

static bool is_time(int64_t time_ns)
{
    return time_ns >= 0 && time_ns < GT_FOREVER;
}

void gt_ledger_add(gt_ledger *ledger, const gt_record *record, const char *text)
{
    if (record->api >= GT_API_COUNT || record->function >= GT_MOST_FUNCTIONS ||
        !is_time(record->start_ns) || !is_time(record->end_ns) || record->end_ns < record->start_ns)
        return;
    if (record->kind < GT_CALL_KIND_COUNT)
        add_call(ledger, record, text);
    else if (record->kind == GT_NOTE_KERNEL)
        gt_builds_name_kernel(&ledger->builds, record, gt_accounts_keep(&ledger->accounts, text));
    else if (record->kind == GT_NOTE_DEVICE)
        note_device(ledger, record, text);
    else if (record->kind == GT_NOTE_COMMAND && is_time((int64_t)record->event))
        gt_moment_log_add_command(ledger->moments, record);
    else if (record->kind == GT_NOTE_EXEC)
        note_start(ledger, record, text);
    else if (record->kind == GT_NOTE_OBJECT)
        note_object(ledger, text);
    else if (record->kind == GT_NOTE_HIDDEN && record->detail < GT_HIDING_COUNT)
        gt_ledger_add_obstacle(ledger, text, hidings[record->detail]);
}

bool gt_ledger_loop(const gt_ledger *ledger, gt_loop *loop)
{
    return gt_loop_find(&ledger->loop, loop);
}
