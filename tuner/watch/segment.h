/* The memory that gputune shares with every process of a watched program. The processes write
 * records into one ring, and gputune alone reads them. A full ring costs records, never time. */
#ifndef GT_WATCH_SEGMENT_H
#define GT_WATCH_SEGMENT_H

#include <stdalign.h>
#include <stdatomic.h>

#include "watch/fix_names.h"

#define GT_SEGMENT_VARIABLE "GPUTUNE_WATCH" /* its path */
#define GT_WATCH_LIBRARY_NAME "libgputune-watch.so"
/* Changes with the layout. */
#define GT_SEGMENT_MAGIC UINT64_C(0x6774776174636801)

enum {
    GT_RING_SLOTS = 1 << 17,
    GT_MOST_FUNCTIONS = 512,
    GT_FUNCTION_NAME_BYTES = 48,
    GT_MOST_TEXT_BYTES = 8192,
};

/* What the library does besides recording calls. */
enum {
    GT_MODE_DETAILS = 1 << 0,  /* samples stacks, contents and waits, in 1% of the time */
    GT_MODE_TIMELINE = 1 << 1, /* has the device time some of its commands */
    GT_MODE_DIGEST = 1 << 2,   /* hashes all that is read back, and waits for it to do so */
    GT_MODE_CAPTURE = 1 << 3,  /* writes the folder of capture/log.h */
};

typedef enum gt_api {
    GT_API_OPENCL,
    GT_API_CUDA,
    GT_API_COUNT,
} gt_api;

/* A comment names the record's fields that the kind fills in. */
typedef enum gt_record_kind {
    GT_CALL_OTHER,
    GT_CALL_DISCOVER, /* starts the driver or lists devices */
    GT_CALL_CONTEXT_NEW,
    GT_CALL_CONTEXT_RETAIN,
    GT_CALL_CONTEXT_RELEASE,
    GT_CALL_CONTEXT_END, /* may end any context of its API */
    GT_CALL_QUEUE_NEW,
    GT_CALL_QUEUE_RETAIN,
    GT_CALL_QUEUE_RELEASE,
    GT_CALL_PROGRAM_NEW, /* object; detail: a hash of the source */
    GT_CALL_BUILD,       /* object; detail: a hash of what it adds to the source */
    GT_CALL_PROGRAM_QUERY,
    GT_CALL_PROGRAM_RETAIN,
    GT_CALL_PROGRAM_RELEASE,
    GT_CALL_KERNEL_NEW, /* object; detail: the program or kernel that it is made from */
    GT_CALL_KERNEL_RETAIN,
    GT_CALL_KERNEL_RELEASE,
    GT_CALL_KERNEL_CHANGE,
    GT_CALL_ARGUMENT,
    GT_CALL_ALLOCATE, /* object, bytes */
    GT_CALL_MEMORY_RETAIN,
    GT_CALL_MEMORY_SHARE, /* something else now depends on `object` */
    GT_CALL_MEMORY_QUERY, /* asks how much is free */
    GT_CALL_FREE,
    /* Commands: queue, event, bytes. If GT_CALL_SPLIT, detail: the time that earlier work took. */
    GT_CALL_UPLOAD,
    GT_CALL_DOWNLOAD,
    GT_CALL_MAP,
    GT_CALL_UNMAP,
    GT_CALL_DEVICE_COPY,
    GT_CALL_LAUNCH, /* object: the kernel or graph */
    GT_CALL_MARK,
    GT_CALL_FLUSH,
    /* These are for the event, or else the queue. If GT_CALL_SAMPLED, a wait's detail: CPU time. */
    GT_CALL_WAIT,
    GT_CALL_POLL,
    GT_CALL_TIMESTAMP, /* reads the device's clock */
    GT_CALL_EVENT_RELEASE,
    GT_CALL_CALLBACK,
    GT_CALL_GATE_CLOSE, /* from here on, work may stand still until the program acts */
    GT_CALL_GATE_OPEN,
    GT_CALL_KIND_COUNT,

    GT_NOTE_KERNEL = GT_CALL_KIND_COUNT, /* as GT_CALL_KERNEL_NEW; text: its name, or "" */
    GT_NOTE_DEVICE, /* text: its name, a tab and its PCI address; detail: GT_NOTED_ bits */
    /* A command, on the clock of `detail`. object: its call's start; event: when it was read. */
    GT_NOTE_COMMAND,
    GT_NOTE_EXEC, /* text: the program; GT_CALL_FAILED if the environment leaves the library out */
    GT_NOTE_OBJECT, /* text: the path of a shared object that is loaded */
    GT_NOTE_HIDDEN, /* text: the path of code that keeps calls from the library; detail: how */
    GT_RECORD_KIND_COUNT,
} gt_record_kind;

enum {
    GT_CALL_FAILED = 1 << 0,
    GT_CALL_BLOCKING = 1 << 1,     /* it returns once the command is done */
    GT_CALL_NAMED_ASYNC = 1 << 2,  /* the program asked that it shouldn't */
    GT_CALL_PAGEABLE = 1 << 3,     /* the host's memory */
    GT_CALL_UNTOUCHED = 1 << 4,    /* most of which had no pages yet */
    GT_CALL_ALL_QUEUES = 1 << 5,   /* a wait for the whole device */
    GT_CALL_READY = 1 << 6,        /* a poll found it done */
    GT_CALL_OUT_OF_ORDER = 1 << 7, /* a new queue */
    GT_CALL_HOST_VISIBLE = 1 << 8, /* new memory, which the host reads with no call */
    GT_CALL_FROM_POOL = 1 << 9,    /* the driver's own, in a stream's order */
    GT_CALL_MAKES_PROGRAM = 1 << 10,
    GT_CALL_INTERMEDIATE = 1 << 11, /* a build whose result is an input to another */
    GT_CALL_SAMPLED = 1 << 12,      /* text: its stack */
    GT_CALL_SPLIT = 1 << 13,
    GT_CALL_IN_EXCERPT = 1 << 14,  /* commands are being timed */
    GT_CALL_WAS_HELD = 1 << 15,    /* a wait found that the driver had not submitted the work, */
    GT_CALL_WAS_STARTED = 1 << 16, /* or that it had */
    /* An upload that looks like an earlier one, and the verdict of a hash of all its bytes. */
    GT_CALL_MAY_REPEAT = 1 << 17,
    GT_CALL_REPEATS = 1 << 18,
    GT_CALL_DOES_NOT_REPEAT = 1 << 19,
    /* Likewise against an earlier download. */
    GT_CALL_MAY_RETURN = 1 << 20,
    GT_CALL_RETURNS = 1 << 21,
    GT_CALL_DOES_NOT_RETURN = 1 << 22,
    GT_CALL_FILLED = 1 << 23, /* new memory, with a copy of the host's bytes */
    GT_CALL_FROM_BINARY = 1 << 24,
};

enum {
    GT_NOTED_SHARES_HOST_MEMORY = 1 << 0,
    GT_NOTED_CPU = 1 << 1,
};

typedef enum gt_hiding {
    GT_HIDDEN_BY_STATIC_LOADER,
    GT_HIDDEN_BY_DEEP_BINDING,
    GT_HIDDEN_BY_EARLIER_DEFINITION,
    GT_HIDING_COUNT,
} gt_hiding;

/* These bits of a `caller` are the address's own, which stay wherever its file is loaded. */
#define GT_PLACE_BITS UINT32_C(0xfff)

/* A stack is a frame a line, the innermost first: "N", a hexadecimal address, a space and the path
 * of the file that it is in; or "P", a line of Python, a space and the script's path. */
typedef struct gt_record {
    int64_t start_ns; /* on CLOCK_MONOTONIC */
    int64_t end_ns;
    uint64_t queue;
    uint64_t object;
    uint64_t event;
    uint64_t bytes;
    uint64_t detail;
    uint32_t process;
    uint32_t thread;
    uint32_t caller; /* a hash of the function and its return address, but see GT_PLACE_BITS */
    uint32_t site;   /* and of the stack's depth and a copy's order of size */
    uint32_t flags;
    gt_fixes fixes;
    uint16_t function;
    uint16_t text_bytes; /* in the slots that follow */
    uint16_t dropped;    /* the segment's count, so far as it fits */
    uint8_t kind;
    uint8_t api;
} gt_record;

typedef struct gt_ring_slot {
    _Atomic uint64_t stamp; /* gt_slot_stamp, once the rest is written */
    union {
        gt_record record;
        char text[sizeof(gt_record)];
    };
} gt_ring_slot;

typedef struct gt_function_entry {
    char name[GT_FUNCTION_NAME_BYTES];
    _Atomic uint64_t dropped; /* calls that found the ring full, and their time */
    _Atomic uint64_t dropped_ns;
} gt_function_entry;

typedef struct gt_segment {
    uint64_t magic;
    uint32_t modes;
    gt_fixes armed; /* those that `fixes` may ever switch on. With none, GPUTUNE_FIXES counts */
    _Atomic gt_fixes fixes;
    _Atomic uint32_t attached; /* how often the library was loaded */

    alignas(64) _Atomic uint64_t head;
    _Atomic uint64_t dropped;
    alignas(64) _Atomic uint64_t tail;

    alignas(64) _Atomic uint64_t applied[GT_FIX_COUNT]; /* calls that each fix has changed */
    _Atomic uint64_t digest;       /* the sum of the reads' hashes, so their order doesn't matter */
    _Atomic uint64_t reads;        /* in that sum */
    _Atomic uint64_t unseen_reads; /* times that the host was given results in some other way */

    gt_function_entry functions[GT_MOST_FUNCTIONS];
    gt_ring_slot slots[GT_RING_SLOTS];
} gt_segment;

static inline uint64_t gt_slot_stamp(uint64_t position, bool is_text)
{
    return 2 * (position + 1) + is_text;
}

static inline uint64_t gt_text_slots(uint64_t bytes)
{
    return (bytes + sizeof(gt_record) - 1) / sizeof(gt_record);
}

static inline bool gt_kind_is_command(uint32_t kind)
{
    return kind >= GT_CALL_UPLOAD && kind <= GT_CALL_MARK;
}

static inline bool gt_kind_is_copy(uint32_t kind)
{
    return kind == GT_CALL_UPLOAD || kind == GT_CALL_DOWNLOAD;
}

static inline bool gt_is_upload(uint32_t kind, uint32_t flags)
{
    return kind == GT_CALL_UPLOAD || (flags & GT_CALL_FILLED) != 0;
}

#endif
