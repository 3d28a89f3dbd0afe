#include "engines/pipeline/reference_file.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum {
    ALIGNMENT = 64
};

static size_t aligned(size_t bytes)
{
    return (bytes + ALIGNMENT - 1) / ALIGNMENT * ALIGNMENT;
}

static size_t entry_bytes(const gt_reference_entry *entry)
{
    return aligned(entry->items * entry->item_bytes);
}

bool gt_reference_holds(const gt_rotation *rotation, gt_reference_kind kind, size_t buffer)
{
    return rotation->references[buffer] == kind.truth &&
           (rotation->truths[buffer] == GT_TRUTH_EXPECT) == kind.only_allowances;
}

gt_expected gt_reference_expected(const gt_pipeline *pipeline, const gt_bytes *file, size_t buffer,
                                  gt_layout layout, uint64_t places, size_t item_bytes)
{
    const gt_reference_entry *entry = &gt_reference_header_of(file)->entries[buffer];
    const bool by_item = pipeline->rotation.references[buffer] == GT_TRUTH_BY_ITEM;
    const gt_table table = {
        .bytes = (const uint8_t *)file->data + entry->offset,
        .item_bytes = entry->item_bytes,
        .period = entry->items,
        .stored = entry->items,
        .places = places,
        .layout = by_item ? layout : GT_LAYOUT_STACKED,
    };
    gt_expected expected =
        gt_expected_make(pipeline->workload, &pipeline->workload->buffers[buffer], &table,
                         item_bytes, entry->magnitudes);
    expected.has_unwritten = entry->has_unwritten;
    expected.huge_file = pipeline->rotation.huge_items ? *file : (gt_bytes){0};
    expected.allowances = table;
    expected.allowances.bytes = entry->has_allowances ? table.bytes + entry_bytes(entry) : NULL;
    return expected;
}

void gt_reference_page_out(const gt_pipeline *pipeline, const gt_bytes *file)
{
    if (pipeline->rotation.huge_items && file->length > 0)
        madvise((void *)file->data, file->length, MADV_DONTNEED);
}

static bool fail(int cause, gt_error *error)
{
    return GT_FAIL(error, GT_ERROR_MISSING,
                   "can't keep reference outputs in the temporary folder: %s. Set TMPDIR to "
                   "another.",
                   strerror(cause));
}

static bool write_at(const gt_reference_draft *draft, size_t offset, const void *bytes,
                     size_t length, gt_error *error)
{
    return (lseek(draft->descriptor, (off_t)offset, SEEK_SET) >= 0 &&
            gt_write_all(draft->descriptor, bytes, length)) ||
           fail(errno, error);
}

/* Allowances are left as holes in the file until they are needed. Returns the file's length. */
static size_t lay_out(const gt_plan *plan, gt_reference_kind kind, gt_reference_header *header,
                      size_t header_bytes)
{
    const gt_rotation *rotation = &plan->pipeline->rotation;
    size_t length = aligned(header_bytes);
    header->batch = plan->batch;
    for (size_t i = 0; i < plan->buffer_count; i++) {
        const gt_extent *extent = &plan->buffers[i].extent;
        if (!gt_reference_holds(rotation, kind, i))
            continue;
        header->entries[i] =
            (gt_reference_entry){length, extent->item_bytes,
                                 .items = gt_rotation_reference_items(rotation, i, extent->items)};
        length += 2 * entry_bytes(&header->entries[i]);
    }
    return length;
}

bool gt_reference_draft_init(gt_reference_draft *draft, const gt_plan *plan, gt_reference_kind kind,
                             const char *path, gt_error *error)
{
    const size_t header_bytes =
        sizeof(gt_reference_header) + plan->buffer_count * sizeof(gt_reference_entry);
    gt_reference_header *header = gt_arena_alloc(plan->arena, 1, header_bytes);
    const size_t length = lay_out(plan, kind, header, header_bytes);
    *draft = (gt_reference_draft){.path = gt_arena_format(plan->arena, "%s.draft", path)};
    draft->descriptor = open(draft->path, O_RDWR | O_CREAT | O_TRUNC | O_CLOEXEC, 0600);
    if (draft->descriptor < 0 || ftruncate(draft->descriptor, (off_t)length) != 0)
        return fail(errno, error);
    if (!write_at(draft, 0, header, header_bytes, error))
        return false;
    void *mapped = mmap(NULL, length, PROT_READ | PROT_WRITE, MAP_SHARED, draft->descriptor, 0);
    if (mapped == MAP_FAILED)
        return GT_FAIL(error, GT_ERROR_UNSUPPORTED, "the host has no room for %zu bytes", length);
    draft->header = mapped;
    draft->file = (gt_bytes){mapped, length};
    return true;
}

void gt_reference_draft_release(gt_reference_draft *draft)
{
    gt_file_unmap(&draft->file);
    if (draft->descriptor >= 0)
        close(draft->descriptor);
    unlink(draft->path);
}

/* Not through the mapping, where a full disk would be a crash. */
bool gt_reference_draft_put(const gt_reference_draft *draft, size_t buffer, uint64_t first,
                            uint64_t count, const uint8_t *items, gt_error *error)
{
    const gt_reference_entry *entry = &draft->header->entries[buffer];
    return write_at(draft, entry->offset + first * entry->item_bytes, items,
                    count * entry->item_bytes, error);
}

uint8_t *gt_reference_draft_add_allowances(const gt_reference_draft *draft, size_t buffer,
                                           gt_error *error)
{
    gt_reference_entry *entry = &draft->header->entries[buffer];
    const size_t offset = entry->offset + entry_bytes(entry);
    const int cause = posix_fallocate(draft->descriptor, (off_t)offset, (off_t)entry_bytes(entry));
    entry->has_allowances = cause == 0 || fail(cause, error);
    return entry->has_allowances ? (uint8_t *)draft->header + offset : NULL;
}

bool gt_reference_draft_keep(const gt_reference_draft *draft, const char *path, gt_error *error)
{
    return rename(draft->path, path) == 0 || fail(errno, error);
}
