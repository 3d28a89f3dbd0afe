#include "base/file.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <limits.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/guard.h"
#include "base/text.h"
#include "base/units.h"

bool gt_file_fail(const char *verb, const char *path, int cause, gt_error *error)
{
    const bool no_room = cause == ENOSPC || cause == EDQUOT || cause == EFBIG || cause == ENOMEM;
    return GT_FAIL(error, no_room ? GT_ERROR_MISSING : GT_ERROR_INPUT, "can't %s %s: %s", verb,
                   path, strerror(cause));
}

static void close_file(void *file)
{
    fclose(file);
}

/* Its size is only a hint: a pipe has none, and a file may grow. */
static bool read_open_file(gt_arena *arena, FILE *file, size_t limit_bytes, gt_bytes *content)
{
    struct stat status = {0};
    fstat(fileno(file), &status);
    if ((size_t)status.st_size > limit_bytes)
        return false;
    gt_text text = {.arena = arena, .capacity = (size_t)status.st_size + 1};
    text.bytes = GT_NEW(arena, char, text.capacity);
    char chunk[16384];
    for (size_t got = 0; (got = fread(chunk, 1, sizeof chunk, file)) > 0;) {
        if (text.length + got > limit_bytes)
            return false;
        gt_text_add_bytes(&text, chunk, got);
    }
    *content = (gt_bytes){text.bytes, text.length};
    return true;
}

bool gt_file_read(gt_arena *arena, const char *path, size_t limit_bytes, gt_bytes *content,
                  gt_error *error)
{
    FILE *file = fopen(path, "rbe");
    if (file == NULL)
        return gt_file_fail("read", path, errno, error);
    gt_guard_hold(file, close_file);
    const bool within = read_open_file(arena, file, limit_bytes, content);
    const bool ok = ferror(file) == 0 || gt_file_fail("read", path, errno, error);
    gt_guard_drop(file);
    fclose(file);
    return ok && (within || GT_FAIL(error, GT_ERROR_INPUT, "%s is over the limit of %zu bytes",
                                    path, limit_bytes));
}

static bool map_descriptor(int descriptor, const char *path, gt_bytes *content, gt_error *error)
{
    struct stat status;
    if (fstat(descriptor, &status) != 0 || !S_ISREG(status.st_mode))
        return GT_FAIL(error, GT_ERROR_INPUT, "can't read %s: it is not a regular file", path);
    const size_t length = (size_t)status.st_size;
    const void *data = length == 0 ? "" : mmap(NULL, length, PROT_READ, MAP_PRIVATE, descriptor, 0);
    if (data == MAP_FAILED) /* NOLINT(performance-no-int-to-ptr) */
        return gt_file_fail("read", path, errno, error);
    *content = (gt_bytes){data, length};
    return true;
}

bool gt_file_map(const char *path, gt_bytes *content, gt_error *error)
{
    const int descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (descriptor < 0)
        return gt_file_fail("read", path, errno, error);
    const bool ok = map_descriptor(descriptor, path, content, error);
    close(descriptor);
    return ok;
}

void gt_file_unmap(gt_bytes *content)
{
    if (content->length > 0)
        munmap((void *)content->data, content->length);
    *content = (gt_bytes){0};
}

bool gt_write_all(int descriptor, const void *data, size_t length)
{
    for (size_t done = 0; done < length;) {
        const ssize_t written = write(descriptor, (const char *)data + done, length - done);
        if (written < 0 && errno != EINTR)
            return false;
        done += written > 0 ? (size_t)written : 0;
    }
    return true;
}

/* A file being written beside the one that it will replace. */
typedef struct draft {
    char target[PATH_MAX];
    char path[PATH_MAX + 48];
    int descriptor;
} draft;

#define DRAFT_MARK ".gputune-"

/* Its writer may be on another machine, where only the lock shows that it is alive. */
static void clear_if_abandoned(int folder, const char *name, const char *after_mark)
{
    char *ending = NULL;
    const long writer = strtol(after_mark, &ending, 10);
    if (writer <= 0 || strcmp(ending, ".tmp") != 0 || kill((pid_t)writer, 0) == 0 || errno != ESRCH)
        return;
    const int descriptor = openat(folder, name, O_WRONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
    if (descriptor < 0)
        return;
    if (flock(descriptor, LOCK_EX | LOCK_NB) == 0)
        unlinkat(folder, name, 0);
    close(descriptor);
}

/* Removes the drafts of this file that killed processes have left. */
static void clear_drafts(const char *target)
{
    gt_arena arena = {0};
    const char *start = gt_arena_format(&arena, "%s" DRAFT_MARK, gt_path_name(target));
    DIR *listing = opendir(gt_path_folder(&arena, target));
    for (const struct dirent *entry = NULL;
         listing != NULL && (entry = readdir(listing)) != NULL;) {
        if (strncmp(entry->d_name, start, strlen(start)) == 0)
            clear_if_abandoned(dirfd(listing), entry->d_name, entry->d_name + strlen(start));
    }
    if (listing != NULL)
        closedir(listing);
    gt_arena_release(&arena);
}

/* Unlike realpath, it also follows a link to a file that isn't there yet. False for a loop. */
static bool follow_links(const char *path, char target[PATH_MAX])
{
    gt_arena arena = {0};
    int hops_left = 40;
    ssize_t length = 0;
    for (; hops_left > 0 && (length = readlink(path, target, PATH_MAX)) > 0; hops_left--)
        path = gt_path_join(&arena, gt_path_folder(&arena, path),
                            gt_arena_slice(&arena, target, (size_t)length));
    if (realpath(path, target) == NULL)
        snprintf(target, PATH_MAX, "%s", path);
    gt_arena_release(&arena);
    return hops_left > 0;
}

const char *gt_path_resolve(gt_arena *arena, const char *path)
{
    char target[PATH_MAX];
    char folder[PATH_MAX];
    follow_links(path, target);
    if (gt_file_exists(target) || realpath(gt_path_folder(arena, target), folder) == NULL)
        return gt_arena_copy(arena, target);
    return gt_arena_format(arena, "%s/%s", strcmp(folder, "/") == 0 ? "" : folder,
                           gt_path_name(target));
}

/* Only root may give a file away, but any member may keep the group through which a team writes. */
static void inherit_access(int descriptor, const struct stat *old)
{
    fchmod(descriptor, old->st_mode & 0777);
    const uid_t owners[] = {old->st_uid, (uid_t)-1};
    for (size_t i = 0; i < GT_COUNT(owners); i++) {
        if (fchown(descriptor, owners[i], old->st_gid) == 0)
            return;
    }
}

static bool draft_open(draft *next, const char *path, gt_error *error)
{
    if (!follow_links(path, next->target))
        return gt_file_fail("write", path, ELOOP, error);
    struct stat old;
    const bool exists = stat(next->target, &old) == 0;
    if (exists && S_ISDIR(old.st_mode))
        return gt_file_fail("write", path, EISDIR, error);
    if (exists && access(next->target, W_OK) != 0)
        return gt_file_fail("write", path, errno, error);
    clear_drafts(next->target);
    snprintf(next->path, sizeof next->path, "%s" DRAFT_MARK "%ld.tmp", next->target,
             (long)getpid());
    unlink(next->path);
    next->descriptor = open(next->path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    if (next->descriptor < 0)
        return gt_file_fail("write", path, errno, error);
    flock(next->descriptor, LOCK_EX | LOCK_NB);
    if (exists)
        inherit_access(next->descriptor, &old);
    return true;
}

int gt_path_descriptor(const char *path)
{
    static const char *const folders[] = {"/dev/fd/", "/proc/self/fd/"};
    for (size_t i = 0; i < GT_COUNT(folders); i++) {
        int64_t number = 0;
        if (strncmp(path, folders[i], strlen(folders[i])) == 0 &&
            gt_parse_integer(path + strlen(folders[i]), &number) && number >= 0 &&
            number <= INT_MAX)
            return (int)number;
    }
    if (strcmp(path, "/dev/stdout") == 0)
        return STDOUT_FILENO;
    return strcmp(path, "/dev/stderr") == 0 ? STDERR_FILENO : -1;
}

bool gt_file_is_stream(const char *path)
{
    struct stat status;
    if (gt_path_descriptor(path) >= 0)
        return true; /* even when redirected to a file, which is not ours to replace */
    return stat(path, &status) == 0 && !S_ISREG(status.st_mode) && !S_ISDIR(status.st_mode);
}

/* Opened afresh, a redirected stream would have two positions, and one would write over the other.
 */
static bool write_stream(const char *path, const void *data, size_t length, gt_error *error)
{
    const int held = gt_path_descriptor(path);
    const int descriptor =
        held >= 0 ? fcntl(held, F_DUPFD_CLOEXEC, 0) : open(path, O_WRONLY | O_APPEND | O_CLOEXEC);
    if (descriptor < 0)
        return gt_file_fail("write", path, errno, error);
    const bool ok =
        gt_write_all(descriptor, data, length) || gt_file_fail("write", path, errno, error);
    close(descriptor);
    return ok;
}

bool gt_file_replace(const char *path, const void *data, size_t length, gt_error *error)
{
    if (gt_file_is_stream(path))
        return write_stream(path, data, length, error);
    draft next;
    if (!draft_open(&next, path, error))
        return false;
    const bool ok = (gt_write_all(next.descriptor, data, length) && fsync(next.descriptor) == 0 &&
                     rename(next.path, next.target) == 0) ||
                    gt_file_fail("write", path, errno, error);
    close(next.descriptor);
    if (!ok)
        unlink(next.path);
    return ok;
}

static bool check_stream(const char *path, gt_error *error)
{
    const int held = gt_path_descriptor(path);
    if (held < 0)
        return access(path, W_OK) == 0 || gt_file_fail("write", path, errno, error);
    const int flags = fcntl(held, F_GETFL);
    return (flags >= 0 && (flags & O_ACCMODE) != O_RDONLY) ||
           gt_file_fail("write", path, EBADF, error);
}

bool gt_file_check_writable(const char *path, gt_error *error)
{
    if (gt_file_is_stream(path))
        return check_stream(path, error);
    draft next;
    if (!draft_open(&next, path, error))
        return false;
    const bool ok =
        gt_write_all(next.descriptor, "\n", 1) || gt_file_fail("write", path, errno, error);
    close(next.descriptor);
    unlink(next.path);
    return ok;
}

bool gt_file_exists(const char *path)
{
    return access(path, F_OK) == 0;
}

const char *gt_folder_of_user(gt_arena *arena)
{
    const char *home = getenv("HOME");
    size_t length = home != NULL && home[0] == '/' ? strlen(home) : 0;
    while (length > 0 && home[length - 1] == '/')
        length--;
    return length > 0 ? gt_arena_slice(arena, home, length) : "";
}

const char *gt_folder_of_temporaries(void)
{
    const char *parent = getenv("TMPDIR");
    return parent != NULL && parent[0] != '\0' ? parent : "/tmp";
}

const char *gt_folder_make_named(gt_arena *arena, const char *prefix, gt_error *error)
{
    const char *parent = gt_folder_of_temporaries();
    char absolute[PATH_MAX];
    char *path = gt_arena_format(arena, "%s/%sXXXXXX",
                                 realpath(parent, absolute) != NULL ? absolute : parent, prefix);
    if (mkdtemp(path) != NULL)
        return path;
    gt_error_set(error, GT_ERROR_MISSING, "can't make a folder in %s: %s. Set TMPDIR to another.",
                 parent, strerror(errno));
    return NULL;
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *walk)
{
    (void)status;
    (void)kind;
    (void)walk;
    remove(path);
    return 0;
}

void gt_folder_remove(const char *path)
{
    nftw(path, remove_entry, 16, FTW_DEPTH | FTW_PHYS | FTW_MOUNT);
}

const char *gt_path_folder(gt_arena *arena, const char *path)
{
    const char *slash = strrchr(path, '/');
    if (slash == NULL)
        return ".";
    return slash == path ? "/" : gt_arena_slice(arena, path, (size_t)(slash - path));
}

const char *gt_path_name(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash != NULL ? slash + 1 : path;
}

const char *gt_path_stem(gt_arena *arena, const char *path)
{
    const char *name = gt_path_name(path);
    const char *dot = strrchr(name, '.');
    return dot == NULL || dot == name ? name : gt_arena_slice(arena, name, (size_t)(dot - name));
}

const char *gt_path_join(gt_arena *arena, const char *folder, const char *path)
{
    if (path[0] == '/' || strcmp(folder, ".") == 0)
        return path;
    return gt_arena_format(arena, "%s/%s", folder, path);
}
