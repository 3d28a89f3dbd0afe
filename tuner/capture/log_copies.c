/* Gives each work the uploads before it and the downloads after it. */
#include "capture/log.h"
#include "watch/segment.h"

enum {
    REMEMBERED = 256 /* parts of one allocation, and uploads to it */
};

typedef struct part {
    gt_work *work; /* the last on it */
    gt_used_operand *operand;
    size_t used_at;
    bool is_stale; /* uploaded to since */
} part;

typedef struct upload {
    const gt_logged *head;
    size_t at;
} upload;

typedef struct allocation {
    part *parts;
    size_t part_count;
    upload *uploads;
    size_t upload_count;
    /* Of the whole log, for CUDA. */
    uint64_t *pointers;
    size_t pointer_count;
    const gt_operand **copies;
    size_t copy_count;
} allocation;

static void note_pointer(gt_arena *arena, allocation *memory, uint64_t offset)
{
    size_t i = 0;
    while (i < memory->pointer_count && memory->pointers[i] != offset)
        i++;
    if (i == memory->pointer_count && i < REMEMBERED)
        *GT_PUSH(arena, memory->pointers, memory->pointer_count) = offset;
}

static void note_copy(gt_arena *arena, allocation *memory, const gt_operand *copy)
{
    size_t i = 0;
    while (i < memory->copy_count && !gt_operands_coincide(memory->copies[i], copy))
        i++;
    if (i == memory->copy_count && i < REMEMBERED)
        *GT_PUSH(arena, memory->copies, memory->copy_count) = copy;
}

/* A pointer has no length. Where a program deals an allocation out in pieces, each is as long as
 * its copies are. */
static void bound_pointer(const allocation *memory, gt_operand *pointer)
{
    uint64_t bytes = 0;
    for (size_t i = 0; i < memory->copy_count; i++) {
        const gt_operand *copy = memory->copies[i];
        bytes = copy->offset == pointer->offset && copy->bytes > bytes ? copy->bytes : bytes;
    }
    for (size_t i = 0; i < memory->pointer_count; i++) {
        if (memory->pointers[i] > pointer->offset && memory->pointers[i] < pointer->offset + bytes)
            return;
    }
    if (memory->pointer_count > 1 && bytes > 0 && bytes < pointer->bytes)
        pointer->bytes = bytes;
}

static void follow_upload(gt_arena *arena, allocation *memory, const gt_logged *head, size_t at)
{
    for (part *one = memory->parts; one < memory->parts + memory->part_count; one++)
        one->is_stale =
            one->is_stale || gt_operands_overlap(&one->operand->is, gt_logged_operands(head));
    upload *place = memory->upload_count < REMEMBERED
                        ? GT_PUSH(arena, memory->uploads, memory->upload_count)
                        : memory->uploads;
    for (upload *one = memory->uploads; one < memory->uploads + memory->upload_count; one++)
        place = one->at < place->at ? one : place;
    *place = (upload){head, at};
}

/* What the copy moves of that operand. */
static uint64_t bytes_moved(const gt_logged *copy, const gt_operand *operand)
{
    return copy->bytes < operand->bytes ? copy->bytes : operand->bytes;
}

static void follow_download(const allocation *memory, const gt_logged *head)
{
    const gt_operand *read = gt_logged_operands(head);
    for (part *one = memory->parts; one < memory->parts + memory->part_count; one++) {
        gt_used_operand *operand = one->operand;
        if (one->is_stale || !gt_operands_overlap(&operand->is, read))
            continue;
        operand->result = operand->download == NULL ? read->after : operand->result;
        operand->download = head;
        operand->download_bytes += bytes_moved(head, &operand->is);
        one->work->has_download = true;
    }
}

static part *part_for(gt_arena *arena, allocation *memory, const gt_operand *operand)
{
    part *oldest = memory->parts;
    for (size_t i = 0; i < memory->part_count; i++) {
        if (gt_operands_coincide(&memory->parts[i].operand->is, operand))
            return &memory->parts[i];
        oldest = memory->parts[i].used_at < oldest->used_at ? &memory->parts[i] : oldest;
    }
    if (memory->part_count < REMEMBERED)
        return GT_PUSH(arena, memory->parts, memory->part_count);
    *oldest = (part){0};
    return oldest;
}

static void follow_use(gt_arena *arena, allocation *memory, gt_work *work, gt_used_operand *operand,
                       size_t at)
{
    part *used = part_for(arena, memory, &operand->is);
    for (size_t i = 0; i < memory->upload_count; i++) {
        const upload *one = &memory->uploads[i];
        if (one->at <= used->used_at ||
            !gt_operands_overlap(&operand->is, gt_logged_operands(one->head)))
            continue;
        operand->upload = one->head;
        operand->upload_bytes += bytes_moved(one->head, &operand->is);
    }
    *used = (part){work, operand, at, false};
}

static allocation *survey(gt_arena *arena, const gt_logged *const *entries, size_t count)
{
    uint32_t last = 0;
    for (size_t i = 0; i < count; i++) {
        for (size_t k = 0; k < entries[i]->operand_count; k++) {
            const uint32_t number = gt_logged_operands(entries[i])[k].memory;
            last = number > last ? number : last;
        }
    }
    allocation *memories = GT_NEW(arena, allocation, (size_t)last + 1);
    for (size_t i = 0; i < count; i++) {
        const gt_logged *head = entries[i];
        for (size_t k = 0; head->api == GT_API_CUDA && k < head->operand_count; k++) {
            const gt_operand *operand = &gt_logged_operands(head)[k];
            if (operand->kind == GT_OPERAND_MEMORY && head->kind == GT_LOGGED_LAUNCH)
                note_pointer(arena, &memories[operand->memory], operand->offset);
            else if (head->kind == GT_LOGGED_UPLOAD || head->kind == GT_LOGGED_DOWNLOAD)
                note_copy(arena, &memories[operand->memory], operand);
        }
    }
    return memories;
}

static void follow_work(gt_arena *arena, allocation *memories, gt_work *work, size_t at)
{
    for (gt_used_operand *operand = work->operands; operand < work->operands + work->count;
         operand++) {
        if (operand->is.kind != GT_OPERAND_MEMORY)
            continue;
        if (work->head->kind == GT_LOGGED_LAUNCH)
            bound_pointer(&memories[operand->is.memory], &operand->is);
        follow_use(arena, &memories[operand->is.memory], work, operand, at);
    }
}

void gt_recorded_attach_copies(gt_recorded *log, const gt_logged *const *entries, size_t count)
{
    gt_arena scratch = {0};
    allocation *memories = survey(&scratch, entries, count);
    size_t done = 0;
    for (size_t i = 0; i < count; i++) {
        const gt_logged *head = entries[i];
        if (head->kind == GT_LOGGED_UPLOAD)
            follow_upload(&scratch, &memories[gt_logged_operands(head)->memory], head, i + 1);
        else if (head->kind == GT_LOGGED_DOWNLOAD)
            follow_download(&memories[gt_logged_operands(head)->memory], head);
        else if (done < log->work_count && log->works[done].head == head)
            follow_work(&scratch, memories, &log->works[done++], i + 1);
    }
    for (size_t i = 0; i < count && done > 0; i++) {
        const gt_logged *head = entries[i];
        log->idle_copies += (head->kind == GT_LOGGED_UPLOAD || head->kind == GT_LOGGED_DOWNLOAD) &&
                            head > log->works->head && head->transfer != GT_LOGGED_MAPPED &&
                            memories[gt_logged_operands(head)->memory].part_count == 0;
    }
    gt_arena_release(&scratch);
}
