#include "capture/log.h"

#include <dirent.h>
#include <errno.h>
#include <string.h>

struct gt_mapped_content {
    gt_content content;
    gt_bytes bytes;
};

enum {
    LARGEST_LOG_BYTES = INT32_MAX
};

static const char *tail_of(const gt_logged *head)
{
    return (const char *)(gt_logged_operands(head) + head->operand_count);
}

const char *gt_logged_function(const gt_logged *head)
{
    return tail_of(head) + head->function;
}

const char *gt_logged_name(const gt_logged *head)
{
    return tail_of(head) + head->name;
}

gt_bytes gt_recorded_content(gt_recorded *log, gt_content content)
{
    for (size_t i = 0; i < log->content_count; i++) {
        if (log->contents[i].content == content)
            return log->contents[i].bytes;
    }
    gt_bytes bytes = {0};
    if (content == 0 ||
        !gt_file_map(gt_arena_format(log->arena, GT_CONTENT_PATH, log->folder, content), &bytes,
                     &(gt_error){0}))
        return (gt_bytes){"", 0};
    *GT_PUSH(log->arena, log->contents, log->content_count) =
        (struct gt_mapped_content){content, bytes};
    return bytes;
}

const char *gt_recorded_text(gt_recorded *log, gt_content content)
{
    const gt_bytes bytes = gt_recorded_content(log, content);
    return gt_arena_slice(log->arena, bytes.data, bytes.length);
}

const uint8_t *gt_recorded_part(gt_recorded *log, const gt_operand *operand, gt_content content)
{
    const gt_bytes whole = gt_recorded_content(log, content);
    return whole.length > 0 && whole.length >= operand->offset + operand->bytes
               ? (const uint8_t *)whole.data + operand->offset
               : NULL;
}

bool gt_recorded_parts_differ(gt_recorded *log, const gt_operand *one, gt_content its,
                              const gt_operand *other, gt_content others)
{
    if (one->offset == other->offset && its == others)
        return false;
    if (one->bytes == one->whole_bytes && other->bytes == other->whole_bytes)
        return true;
    const uint8_t *first = gt_recorded_part(log, one, its);
    const uint8_t *second = gt_recorded_part(log, other, others);
    return first == NULL || second == NULL || memcmp(first, second, one->bytes) != 0;
}

static size_t kernel_of(gt_recorded *log, const gt_logged *head)
{
    for (size_t i = 0; i < log->kernel_count; i++) {
        const gt_logged *first = log->kernels[i].first;
        if (memcmp(&first->program, &head->program, sizeof head->program) == 0 &&
            first->operand_count == head->operand_count &&
            strcmp(log->kernels[i].symbol, gt_logged_name(head)) == 0)
            return i;
    }
    bool *may_write = GT_NEW(log->arena, bool, head->operand_count);
    memset(may_write, true, head->operand_count);
    *GT_PUSH(log->arena, log->kernels, log->kernel_count) = (gt_logged_kernel){
        head, gt_logged_name(head), may_write, GT_NEW(log->arena, bool, head->operand_count)};
    return log->kernel_count - 1;
}

static void add_work(gt_recorded *log, const gt_logged *head)
{
    gt_work *work = GT_PUSH(log->arena, log->works, log->work_count);
    *work = (gt_work){head, GT_NEW(log->arena, gt_used_operand, head->operand_count),
                      .count = head->operand_count};
    for (size_t i = 0; i < work->count; i++) {
        gt_used_operand *operand = &work->operands[i];
        operand->is = gt_logged_operands(head)[i];
        if (operand->is.kind == GT_OPERAND_VALUE)
            operand->value = (const uint8_t *)tail_of(head) + operand->is.offset;
    }
    if (head->kind == GT_LOGGED_LAUNCH)
        work->kernel = kernel_of(log, head);
}

/* Then a change doesn't tell which of them made it. */
static bool is_passed_twice(const gt_work *work, const gt_operand *operand)
{
    size_t count = 0;
    for (const gt_used_operand *one = work->operands; one < work->operands + work->count; one++)
        count += one->is.kind == GT_OPERAND_MEMORY && gt_operands_overlap(&one->is, operand);
    return count > 1;
}

static void find_writes(gt_recorded *log, const gt_work *work)
{
    const gt_logged_kernel *kernel = &log->kernels[work->kernel];
    for (size_t i = 0; i < work->count; i++) {
        const gt_operand *is = &work->operands[i].is;
        if (is->before == 0 || is->after == 0 || (kernel->was_seen[i] && kernel->may_write[i]))
            continue;
        const bool changes = gt_recorded_parts_differ(log, is, is->before, is, is->after);
        if (changes && is_passed_twice(work, is))
            continue;
        kernel->may_write[i] = changes;
        kernel->was_seen[i] = true;
    }
}

typedef struct entry_list {
    const gt_logged **items;
    size_t count;
    size_t launches;
} entry_list;

/* A process that was killed may have left half an entry. */
static entry_list split(gt_arena *arena, gt_bytes file)
{
    entry_list list = {0};
    while (file.length >= sizeof(gt_logged)) {
        const gt_logged *head = (const gt_logged *)(const void *)file.data;
        const size_t bytes =
            sizeof *head + head->operand_count * sizeof(gt_operand) + head->tail_bytes;
        if (bytes > file.length)
            break;
        *GT_PUSH(arena, list.items, list.count) = head;
        list.launches += head->kind == GT_LOGGED_LAUNCH || head->kind == GT_LOGGED_OTHER;
        file = (gt_bytes){file.data + bytes, file.length - bytes};
    }
    return list;
}

static bool read_busiest(gt_recorded *log, entry_list *busiest, gt_error *error)
{
    DIR *folder = opendir(log->folder);
    if (folder == NULL)
        return gt_file_fail("read", log->folder, errno, error);
    bool ok = true;
    for (const struct dirent *entry; ok && (entry = readdir(folder)) != NULL;) {
        gt_bytes file = {0};
        if (strstr(entry->d_name, GT_LOG_SUFFIX) != NULL)
            ok = gt_file_read(log->arena, gt_path_join(log->arena, log->folder, entry->d_name),
                              LARGEST_LOG_BYTES, &file, error);
        const entry_list list = split(log->arena, file);
        log->other_processes += list.launches > 0 && busiest->launches > 0;
        *busiest = list.launches > busiest->launches ? list : *busiest;
    }
    closedir(folder);
    return ok;
}

bool gt_recorded_init(gt_recorded *log, gt_arena *arena, const char *folder, gt_error *error)
{
    *log = (gt_recorded){arena, .folder = folder};
    entry_list entries = {0};
    if (!read_busiest(log, &entries, error))
        return false;
    for (size_t i = 0; i < entries.count; i++) {
        const gt_logged *head = entries.items[i];
        log->over_limit = log->over_limit || head->over_limit;
        if (head->kind == GT_LOGGED_END)
            log->end = gt_logged_name(head);
        else if (head->kind == GT_LOGGED_ALLOCATION)
            *GT_PUSH(arena, log->allocations, log->allocation_count) = gt_logged_operands(head);
        else if (head->kind >= GT_LOGGED_LAUNCH)
            add_work(log, head);
    }
    gt_recorded_attach_copies(log, entries.items, entries.count);
    for (size_t i = 0; i < log->work_count; i++) {
        if (log->works[i].head->kind == GT_LOGGED_LAUNCH)
            find_writes(log, &log->works[i]);
    }
    return true;
}

void gt_recorded_release(gt_recorded *log)
{
    for (size_t i = 0; i < log->content_count; i++)
        gt_file_unmap(&log->contents[i].bytes);
    log->content_count = 0;
}
