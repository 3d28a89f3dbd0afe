/* The entry of the log that is being made, and what each API does to make it. All of this runs
 * under the recorder's lock. */
#ifndef GT_WATCH_CAPTURE_ENTRY_H
#define GT_WATCH_CAPTURE_ENTRY_H

#include "watch/call.h"
#include "watch/capture/log.h"

enum {
    GT_MOST_OPERANDS = 256,
    GT_MOST_TAIL_BYTES = 16384,
};

/* One of the program's allocations. */
typedef struct gt_tracked {
    void *handle;
    size_t bytes;
    gt_logged_image image;
    uint32_t number;
    /* The recorder's own. */
    uint64_t read_in;   /* the stretch in which it was last read, unless the host has changed it */
    gt_content content; /* 0 if it may have changed since */
    bool is_wanted;     /* the last command on it had its contents kept */
} gt_tracked;

typedef struct gt_entry {
    gt_logged head;
    gt_operand operands[GT_MOST_OPERANDS];
    gt_tracked *memories[GT_MOST_OPERANDS];
    char tail[GT_MOST_TAIL_BYTES];
    bool overflows;
} gt_entry;

gt_tracked gt_tracked_make(void *handle, size_t bytes);

void gt_entry_begin(gt_entry *entry, const gt_api_call *call);
void gt_entry_name(gt_entry *entry, const char *name);
gt_operand *gt_entry_add(gt_entry *entry, gt_operand_kind kind, size_t bytes);
void gt_entry_add_value(gt_entry *entry, const void *value, size_t bytes);
void gt_entry_add_memory(gt_entry *entry, gt_tracked *memory, size_t offset, size_t bytes);

/* Makes it work that can't be replayed. `why` follows the function's name, and may be "". */
void gt_entry_refuse(gt_entry *entry, const char *why);

typedef struct gt_capture_api {
    /* Before a command, and after any other call that has succeeded. Whether there is an entry. */
    bool (*describe)(const gt_api_call *call, gt_entry *entry);
    /* Waits for the work that comes before the call, or for that too if it has been made. */
    bool (*read)(const gt_api_call *call, const gt_tracked *memory, void *to);
} gt_capture_api;

#endif
