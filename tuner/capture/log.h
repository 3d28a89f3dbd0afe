/* What the library has recorded of a program, as a list of the device's work.
 *
 * Copies are no part of the list. An upload belongs to the next work on its memory and a download
 * to the last, so a program that overlaps its iterations reads like one that doesn't. */
#ifndef GT_CAPTURE_LOG_H
#define GT_CAPTURE_LOG_H

#include "base/file.h"
#include "watch/capture/log.h"

typedef struct gt_used_operand {
    gt_operand is;
    const uint8_t *value;
    const gt_logged *upload; /* the last of those that belong to it, or NULL */
    const gt_logged *download;
    uint64_t upload_bytes;
    uint64_t download_bytes;
    gt_content result; /* at its download */
} gt_used_operand;

typedef struct gt_logged_kernel {
    const gt_logged *first;
    const char *symbol;
    bool *may_write; /* by argument: unless it was looked at, and never seen to */
    bool *was_seen;
} gt_logged_kernel;

typedef struct gt_work {
    const gt_logged *head;
    gt_used_operand *operands;
    size_t count;
    size_t kernel; /* of a launch */
    bool has_download;
} gt_work;

typedef struct gt_recorded {
    gt_arena *arena;
    const char *folder;
    gt_work *works;
    size_t work_count;
    gt_logged_kernel *kernels;
    size_t kernel_count;
    const gt_operand **allocations;
    size_t allocation_count;
    const char *end; /* why it ends before the program did, or NULL */
    bool over_limit;
    size_t idle_copies;     /* since the first work, of memory that none uses */
    size_t other_processes; /* that have launched kernels too */
    struct gt_mapped_content *contents;
    size_t content_count;
} gt_recorded;

/* Takes the process with the most work. Release it whether or not that succeeds. */
bool gt_recorded_init(gt_recorded *log, gt_arena *arena, const char *folder, gt_error *error);
void gt_recorded_release(gt_recorded *log);

/* Empty if it wasn't kept. Valid until the release. */
gt_bytes gt_recorded_content(gt_recorded *log, gt_content content);
const char *gt_recorded_text(gt_recorded *log, gt_content content);

/* The operand's part of a content of its allocation; NULL if that wasn't kept. */
const uint8_t *gt_recorded_part(gt_recorded *log, const gt_operand *operand, gt_content content);
bool gt_recorded_parts_differ(gt_recorded *log, const gt_operand *one, gt_content its,
                              const gt_operand *other, gt_content others);

const char *gt_logged_function(const gt_logged *head);
const char *gt_logged_name(const gt_logged *head);

/* For log.c: gives each work its copies. `entries` are all of the log's, in order. */
void gt_recorded_attach_copies(gt_recorded *log, const gt_logged *const *entries, size_t count);

static inline const gt_operand *gt_logged_operands(const gt_logged *head)
{
    return (const gt_operand *)(head + 1);
}

static inline bool gt_operands_overlap(const gt_operand *a, const gt_operand *b)
{
    return a->memory == b->memory && a->offset < b->offset + b->bytes &&
           b->offset < a->offset + a->bytes;
}

static inline bool gt_operands_coincide(const gt_operand *a, const gt_operand *b)
{
    return a->memory == b->memory && a->offset == b->offset && a->bytes == b->bytes;
}

#endif
