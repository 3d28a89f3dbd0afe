/* Whole files and paths. */
#ifndef GT_BASE_FILE_H
#define GT_BASE_FILE_H

#include <stddef.h>

#include "base/arena.h"

typedef struct gt_bytes {
    const char *data;
    size_t length;
} gt_bytes;

/* The content is followed by a NUL. A file over `limit_bytes` is refused. */
bool gt_file_read(gt_arena *arena, const char *path, size_t limit_bytes, gt_bytes *content,
                  gt_error *error);

/* Maps a regular file read-only, for data too large to copy. */
bool gt_file_map(const char *path, gt_bytes *content, gt_error *error);
void gt_file_unmap(gt_bytes *content);

/* Afterwards the file is whole or as it was. Links are followed and permissions kept; a device or
 * pipe (/dev/stdout) is simply written to. */
bool gt_file_replace(const char *path, const void *data, size_t length, gt_error *error);

/* Whether it is such a device or pipe. */
bool gt_file_is_stream(const char *path);

/* The descriptor of ours that it names, as /dev/stdout and /dev/fd/1 name 1; or -1. */
int gt_path_descriptor(const char *path);

/* Whether gt_file_replace can be expected to work. Leaves nothing behind. */
bool gt_file_check_writable(const char *path, gt_error *error);

/* Retries short and interrupted writes. On failure errno says why. */
bool gt_write_all(int descriptor, const void *data, size_t length);

bool gt_file_exists(const char *path);

/* Sets "can't VERB PATH: CAUSE" from an errno, and returns false. */
bool gt_file_fail(const char *verb, const char *path, int cause, gt_error *error);

/* HOME without a final slash, or "" if that is no absolute path. */
const char *gt_folder_of_user(gt_arena *arena);

/* TMPDIR, and a new private folder under it. */
const char *gt_folder_of_temporaries(void);
const char *gt_folder_make_named(gt_arena *arena, const char *prefix, gt_error *error);
void gt_folder_remove(const char *path);

/* Absolute and without links. The file needn't be there yet, if its folder is. */
const char *gt_path_resolve(gt_arena *arena, const char *path);

/* "." if the path names none. */
const char *gt_path_folder(gt_arena *arena, const char *path);
const char *gt_path_name(const char *path);
/* The name without its last extension. */
const char *gt_path_stem(gt_arena *arena, const char *path);
/* `path` itself if it is absolute or `folder` is ".". */
const char *gt_path_join(gt_arena *arena, const char *folder, const char *path);

#endif
