/* The file that holds a reference: a header, each output's items, and their allowances. */
#ifndef GT_ENGINES_PIPELINE_REFERENCE_FILE_H
#define GT_ENGINES_PIPELINE_REFERENCE_FILE_H

#include "engines/pipeline/compare.h"
#include "engines/pipeline/plan.h"

typedef struct gt_reference_kind {
    gt_truth truth;       /* by item or by batch */
    bool only_allowances; /* for the outputs that have an `expect` */
} gt_reference_kind;

typedef struct gt_reference_entry {
    uint64_t offset; /* of its items in the file; 0 if the buffer has none here */
    uint64_t item_bytes;
    uint64_t items;
    gt_magnitudes magnitudes;
    bool has_allowances; /* after the items, and laid out as they are */
    bool has_unwritten;
} gt_reference_entry;

typedef struct gt_reference_header {
    char doubt[256];          /* why it proves nothing, or "" */
    char devices_differ[256]; /* how it differs from that of the baseline's device, or "" */
    bool incomplete;          /* the doubt is that the kernels leave something out */
    uint64_t batch;
    gt_reference_entry entries[]; /* by buffer */
} gt_reference_header;

static inline const gt_reference_header *gt_reference_header_of(const gt_bytes *file)
{
    return (const gt_reference_header *)(const void *)file->data;
}

bool gt_reference_holds(const gt_rotation *rotation, gt_reference_kind kind, size_t buffer);

/* What requests of `places` items should give for one output that the file holds. `layout` is that
 * of their inputs. */
gt_expected gt_reference_expected(const gt_pipeline *pipeline, const gt_bytes *file, size_t buffer,
                                  gt_layout layout, uint64_t places, size_t item_bytes);

/* Where items are huge, gives back the memory that has been read. The content stays. */
void gt_reference_page_out(const gt_pipeline *pipeline, const gt_bytes *file);

/* A reference while it is made. Its header and allowances are written through `file`. */
typedef struct gt_reference_draft {
    const char *path;
    int descriptor;
    gt_bytes file;
    gt_reference_header *header;
} gt_reference_draft;

/* Release it whether or not this succeeds. Unless it was kept, that removes its file. */
bool gt_reference_draft_init(gt_reference_draft *draft, const gt_plan *plan, gt_reference_kind kind,
                             const char *path, gt_error *error);
void gt_reference_draft_release(gt_reference_draft *draft);

bool gt_reference_draft_put(const gt_reference_draft *draft, size_t buffer, uint64_t first,
                            uint64_t count, const uint8_t *items, gt_error *error);
/* They start as zeros. */
uint8_t *gt_reference_draft_add_allowances(const gt_reference_draft *draft, size_t buffer,
                                           gt_error *error);
bool gt_reference_draft_keep(const gt_reference_draft *draft, const char *path, gt_error *error);

#endif
