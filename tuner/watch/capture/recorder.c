/* Contents are always read from the device, so it doesn't matter how the host gave or took them.
 *
 * The loop isn't known yet, but an iteration can only begin where copies follow work. So the calls
 * are cut into stretches there, and memory is read at its first use in each. To learn what a kernel
 * writes, its memory is also read after it. Once that has grown costly, both are done only for each
 * kernel's first few turns. Inputs may be slow to change, so while little has been kept, it looks
 * again each time that a kernel's turns have doubled. */
#include "watch/capture/recorder.h"

#include <pthread.h>
#include <stdlib.h>
#include <time.h>

#include "watch/capture/store.h"
#include "watch/cuda/capture.h"
#include "watch/gates.h"
#include "watch/hash.h"
#include "watch/opencl/capture.h"
#include "watch/python.h"

enum {
    MOST_ENTRIES = 200000,
    FREE_READING_BYTES = 256 << 20,
    LEAST_READ_BYTES = 64 << 10, /* what the smallest read counts as */
    FIRST_TURNS = 5,
    KERNELS = 4096,
    /* A driver's thread may be calling the program back while the holder waits for it. */
    PATIENCE_SECONDS = 30,
};

static const gt_capture_api *const apis[] = {
    [GT_API_OPENCL] = &gt_opencl_capture,
    [GT_API_CUDA] = &gt_cuda_capture,
};

typedef struct turns {
    uint64_t key;
    uint64_t last_stretch;
    uint32_t stretches;
    uint32_t commands;
} turns;

/* The lock is held from before a command until after it, so the log has the device's order. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static GT_THREAD_LOCAL const gt_api_call *holder;
static atomic_bool has_ended;
static struct {
    bool is_open;
    gt_entry entry;
    uint64_t entries;
    uint64_t stretch;
    uint64_t last_wanted_stretch;
    bool has_worked; /* in this stretch */
    uint64_t read_bytes;
    bool reads_after; /* this command */
    turns kernels[KERNELS];
} state = {.stretch = 1};

static void end_log(const char *why)
{
    char tail[128] = "";
    strncpy(tail, why, sizeof tail - 1);
    gt_logged head = {GT_LOGGED_END, .tail_bytes = sizeof tail};
    if (!atomic_exchange(&has_ended, true))
        (void)gt_store_append((struct iovec[]){{&head, sizeof head}, {tail, sizeof tail}}, 2);
}

static bool take_lock(const gt_api_call *call)
{
    struct timespec deadline;
    clock_gettime(CLOCK_REALTIME, &deadline);
    deadline.tv_sec += PATIENCE_SECONDS;
    if (has_ended)
        return false;
    if (holder != NULL || pthread_mutex_timedlock(&lock, &deadline) != 0) {
        end_log("it makes commands while another is under way, as from a callback");
        return false;
    }
    holder = call;
    state.is_open = state.is_open || gt_store_open();
    has_ended = has_ended || !state.is_open;
    return true;
}

static void give_lock_back(void)
{
    holder = NULL;
    pthread_mutex_unlock(&lock);
}

static gt_content read_memory(const gt_api_call *call, gt_tracked *memory, bool is_between_steps)
{
    memory->read_in = state.stretch;
    memory->content = 0;
    if (gt_is_gated(call->driver) || !gt_store_has_room(memory->bytes))
        return 0;
    void *bytes = malloc(memory->bytes);
    if (bytes != NULL && apis[call->driver->api]->read(call, memory, bytes))
        memory->content = (is_between_steps ? gt_store_offer : gt_store_keep)(bytes, memory->bytes);
    free(bytes);
    state.read_bytes += memory->bytes > LEAST_READ_BYTES ? memory->bytes : LEAST_READ_BYTES;
    return memory->content;
}

static gt_content keep_stack(void)
{
    static char text[GT_MOST_TEXT_BYTES];
    gt_stack stack = {text, 0};
    if (!gt_stack_add_python(&stack))
        gt_stack_add_native(&stack);
    return gt_store_keep(text, stack.length);
}

static turns *turns_of(const gt_entry *entry)
{
    const gt_logged *head = &entry->head;
    const uint64_t key =
        gt_hash_text(gt_mix(gt_mix(head->kind, head->program.code), head->program.options),
                     entry->tail + head->name);
    turns *found = &state.kernels[key % KERNELS];
    for (size_t i = 1; i < KERNELS && found->commands > 0 && found->key != key; i++)
        found = &state.kernels[(key + i) % KERNELS];
    found->key = key;
    found->commands++;
    found->stretches += found->last_stretch != state.stretch;
    found->last_stretch = state.stretch;
    return found;
}

static void before_work(const gt_api_call *call, gt_entry *entry)
{
    const turns *kernel = turns_of(entry);
    const bool is_free = state.read_bytes < FREE_READING_BYTES;
    const bool looks_again = (kernel->stretches & (kernel->stretches - 1)) == 0 &&
                             gt_store_kept_bytes() < FREE_READING_BYTES / 2;
    if (is_free || kernel->stretches <= FIRST_TURNS || looks_again)
        state.last_wanted_stretch = state.stretch + FIRST_TURNS;
    const bool is_wanted = state.stretch <= state.last_wanted_stretch;
    state.reads_after = is_free || kernel->commands <= FIRST_TURNS;
    state.has_worked = true;
    entry->head.stack = is_wanted ? keep_stack() : 0;
    for (size_t i = 0; i < entry->head.operand_count; i++) {
        gt_tracked *memory = entry->memories[i];
        if (memory == NULL)
            continue;
        memory->is_wanted = is_wanted;
        if (!is_wanted)
            memory->content = 0;
        else if (memory->read_in != state.stretch || (memory->content == 0 && state.reads_after))
            (void)read_memory(call, memory, memory->read_in == state.stretch);
        entry->operands[i].before = memory->content;
    }
}

static void after_work(const gt_api_call *call, gt_entry *entry)
{
    for (size_t i = 0; i < entry->head.operand_count; i++) {
        if (entry->memories[i] != NULL)
            entry->memories[i]->content = 0;
    }
    for (size_t i = 0; state.reads_after && i < entry->head.operand_count; i++) {
        gt_tracked *memory = entry->memories[i];
        if (memory != NULL)
            entry->operands[i].after =
                memory->content != 0 ? memory->content : read_memory(call, memory, true);
    }
}

static void note_transfer(const gt_api_call *call, gt_entry *entry)
{
    gt_tracked *memory = entry->memories[0];
    if (entry->head.kind == GT_LOGGED_UPLOAD) {
        memory->read_in = memory->content = 0;
    } else if (memory->is_wanted) {
        entry->operands[0].after =
            gt_store_has(memory->content) ? memory->content : read_memory(call, memory, false);
    }
    if (state.stretch <= state.last_wanted_stretch + 1)
        entry->head.stack = keep_stack();
    state.stretch += state.has_worked;
    state.has_worked = false;
}

static bool is_work(const gt_entry *entry)
{
    return entry->head.kind >= GT_LOGGED_LAUNCH && entry->head.kind <= GT_LOGGED_FILL;
}

static bool make_entry(const gt_api_call *call)
{
    gt_entry *entry = &state.entry;
    gt_entry_begin(entry, call);
    if (has_ended || !apis[call->driver->api]->describe(call, entry))
        return false;
    if (entry->overflows) {
        gt_entry_begin(entry, call);
        gt_entry_refuse(entry, "with more arguments than a workload can have");
    }
    if (is_work(entry))
        before_work(call, entry);
    else if (entry->head.kind == GT_LOGGED_OTHER)
        state.stretch++;
    else if (entry->head.kind != GT_LOGGED_ALLOCATION)
        note_transfer(call, entry);
    return true;
}

static void write_entry(const gt_api_call *call)
{
    gt_entry *entry = &state.entry;
    if (is_work(entry))
        after_work(call, entry);
    entry->head.over_limit = gt_store_is_over_limit();
    const struct iovec parts[] = {{&entry->head, sizeof entry->head},
                                  {entry->operands, entry->head.operand_count * sizeof(gt_operand)},
                                  {entry->tail, entry->head.tail_bytes}};
    if (has_ended || !gt_store_append(parts, GT_LENGTH(parts)))
        has_ended = true;
    else if (++state.entries == MOST_ENTRIES)
        end_log("only its first 200,000 commands are recorded");
}

static bool is_logged_command(const gt_api_call *call)
{
    return gt_kind_is_command(call->kind) && call->kind != GT_CALL_MARK;
}

/* A copy gives the lock back at once, since it may block. */
void gt_capture_before(const gt_api_call *call)
{
    if (!is_logged_command(call) || !take_lock(call))
        return;
    const bool has_entry = make_entry(call);
    if (has_entry && is_work(&state.entry))
        return;
    if (has_entry)
        write_entry(call);
    give_lock_back();
}

static bool changes_objects(const gt_api_call *call)
{
    return call->made != NULL || call->kind == GT_CALL_BUILD || call->kind == GT_CALL_ARGUMENT ||
           call->kind == GT_CALL_PROGRAM_QUERY ||
           (call->kind == GT_CALL_FREE && !call->driver->counts_references);
}

void gt_capture_after(const gt_api_call *call)
{
    bool has_entry = holder == call && call->status == 0;
    if (holder != call) {
        if (is_logged_command(call) || call->status != 0 || !changes_objects(call) ||
            !take_lock(call))
            return;
        has_entry = make_entry(call);
    }
    if (has_entry)
        write_entry(call);
    give_lock_back();
}
