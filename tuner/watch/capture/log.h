/* What the library writes for `gputune capture`, in a folder of gputune's: a log of commands for
 * each process, and contents, each in a file that is named by its hash. */
#ifndef GT_WATCH_CAPTURE_LOG_H
#define GT_WATCH_CAPTURE_LOG_H

#include <inttypes.h>
#include <stdbool.h>

/* The bytes that a process may keep, a space, and the folder. */
#define GT_CAPTURE_VARIABLE "GPUTUNE_CAPTURE"
#define GT_LOG_SUFFIX ".log"
#define GT_CONTENT_PATH "%s/%016" PRIx64

/* 0 where it wasn't read. Its file may be missing all the same. */
typedef uint64_t gt_content;

typedef enum gt_logged_kind {
    GT_LOGGED_ALLOCATION, /* CUDA's, whose addresses other memory may hold */
    GT_LOGGED_UPLOAD,     /* one operand: the part of the memory */
    GT_LOGGED_DOWNLOAD,
    GT_LOGGED_LAUNCH, /* an operand for each argument */
    GT_LOGGED_COPY,   /* to and from, at offset[0] and offset[1] within them */
    GT_LOGGED_FILL,   /* the memory, at offset[0], and the pattern */
    GT_LOGGED_OTHER,  /* work that can't be replayed. Its name may say why */
    GT_LOGGED_END,    /* the program went on, and the name says why the log doesn't */
} gt_logged_kind;

typedef enum gt_operand_kind {
    GT_OPERAND_MEMORY,
    GT_OPERAND_VALUE,
    GT_OPERAND_NOTHING, /* `bytes` of local memory, or a null pointer */
    GT_OPERAND_SAMPLER,
    GT_OPERAND_FOREIGN, /* memory of a kind that a workload can't have */
} gt_operand_kind;

typedef struct gt_logged_image {
    uint64_t size[3]; /* all 0 for a buffer, and the last for a 2D image */
    char type[8];     /* a channel's, as in a workload */
    uint8_t channels;
    bool normalized;
    bool bgra;
} gt_logged_image;

typedef struct gt_logged_sampler {
    bool normalized;
    bool linear;
    uint8_t addressing; /* from none, in OpenCL's order */
} gt_logged_sampler;

/* A copy or a fill of an image or a rectangle has its size in `global`, and a third operand: a
 * value that is two of these, for where it goes to and comes from. */
typedef struct gt_logged_place {
    uint64_t origin[3];
    uint64_t row_bytes;
    uint64_t slice_bytes;
} gt_logged_place;

typedef struct gt_operand {
    uint32_t kind;
    uint32_t memory; /* counts the allocations */
    uint64_t offset; /* within that; of a value, within the entry's tail */
    uint64_t bytes;
    uint64_t whole_bytes;
    uint64_t address;
    gt_content before; /* of the whole allocation */
    gt_content after;
    gt_logged_image image;
    gt_logged_sampler sampler;
} gt_operand;

typedef enum gt_logged_transfer {
    GT_LOGGED_PAGEABLE,
    GT_LOGGED_PINNED,
    GT_LOGGED_MAPPED,
    GT_LOGGED_HOST_PTR,
} gt_logged_transfer;

/* A kernel's program. */
typedef struct gt_logged_code {
    gt_content code;
    gt_content options;
    gt_content origin; /* the folder that it was built in; in CUDA, the file that holds it */
    uint64_t is_binary;
} gt_logged_code;

/* Its operands follow, and then its tail: values and texts, each at a multiple of 8. */
typedef struct gt_logged {
    uint32_t kind;
    uint32_t api;
    uint32_t operand_count;
    uint32_t tail_bytes;
    uint32_t function; /* the API's; these two are in the tail */
    uint32_t name;
    uint16_t transfer;
    uint16_t returns_early; /* a copy that doesn't block */
    uint32_t dimensions;
    uint64_t global[3];
    uint64_t local[3]; /* 0 if it was left to the driver */
    uint64_t offset[3];
    uint64_t bytes; /* that it moves or fills; a CUDA launch's shared memory */
    uint64_t queue;
    gt_logged_code program;
    gt_content device; /* its name */
    gt_content stack;  /* as in segment.h */
    uint32_t architecture;
    uint32_t over_limit; /* contents have been left out for their size */
} gt_logged;

#endif
