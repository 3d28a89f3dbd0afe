/* An owner is known by its lock, since a process number means nothing in another container. */
#include "base/scratch.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"

static const char prefix[] = "gputune-scratch.";

static int open_folder(const char *path)
{
    return open(path, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
}

bool gt_scratch_init(gt_scratch *scratch, gt_arena *arena, gt_error *error)
{
    for (;;) { /* another process may clear the folder before it is locked */
        const char *path = gt_folder_make_named(arena, prefix, error);
        if (path == NULL)
            return false;
        *scratch = (gt_scratch){path, open_folder(path)};
        TEMP_FAILURE_RETRY(flock(scratch->lock, LOCK_EX));
        if (gt_file_exists(path))
            return true;
        gt_scratch_release(scratch);
    }
}

void gt_scratch_release(gt_scratch *scratch)
{
    if (scratch->path == NULL)
        return;
    gt_folder_remove(scratch->path);
    if (scratch->lock >= 0)
        close(scratch->lock);
    *scratch = (gt_scratch){0};
}

static void clear_if_abandoned(const char *path)
{
    const int folder = open_folder(path);
    if (folder < 0)
        return;
    struct stat status;
    if (fstat(folder, &status) == 0 && status.st_uid == geteuid() &&
        flock(folder, LOCK_EX | LOCK_NB) == 0)
        gt_folder_remove(path);
    close(folder);
}

void gt_scratch_clear_abandoned(void)
{
    const char *parent = gt_folder_of_temporaries();
    DIR *listing = opendir(parent);
    if (listing == NULL)
        return;
    gt_arena arena = {0};
    for (const struct dirent *entry = NULL; (entry = readdir(listing)) != NULL;) {
        if (strncmp(entry->d_name, prefix, strlen(prefix)) == 0 &&
            strlen(entry->d_name) == strlen(prefix) + strlen("XXXXXX"))
            clear_if_abandoned(gt_path_join(&arena, parent, entry->d_name));
    }
    gt_arena_release(&arena);
    closedir(listing);
}
