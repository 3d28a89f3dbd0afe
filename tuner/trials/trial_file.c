#include "trials/trial_file.h"

#include <fcntl.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

enum {
    VOLUME_BYTES = 1 << 20 /* a multiple of any page size */
};

static bool open_file(gt_trial_file *trial_file, gt_arena *arena, const char *folder)
{
    char *path = gt_arena_format(arena, "%s/trials-XXXXXX", folder);
    trial_file->descriptor = mkostemp(path, O_CLOEXEC);
    trial_file->open = trial_file->descriptor >= 0;
    if (trial_file->open)
        unlink(path);
    return trial_file->open;
}

/* The space is reserved first: writing to a mapped page that the disk can't hold is fatal. */
static bool add_volume(gt_trial_file *trial_file, gt_arena *arena, const char *folder)
{
    const off_t offset = (off_t)trial_file->volume_count * VOLUME_BYTES;
    if (folder == NULL || !(trial_file->open || open_file(trial_file, arena, folder)) ||
        posix_fallocate(trial_file->descriptor, offset, VOLUME_BYTES) != 0)
        return false;
    gt_trial *volume = mmap(NULL, VOLUME_BYTES, PROT_READ | PROT_WRITE, MAP_SHARED,
                            trial_file->descriptor, offset);
    if (volume == MAP_FAILED)
        return false;
    for (size_t i = 0; i < trial_file->volume_count; i++) /* the file keeps what they hold */
        madvise(trial_file->volumes[i], VOLUME_BYTES, MADV_DONTNEED);
    *GT_PUSH(arena, trial_file->volumes, trial_file->volume_count) = volume;
    trial_file->room = VOLUME_BYTES / sizeof(gt_trial);
    return true;
}

gt_trial *gt_trial_file_add(gt_trial_file *trial_file, gt_arena *arena, const char *folder)
{
    if (trial_file->count++ < GT_TRIALS_IN_MEMORY ||
        (trial_file->room == 0 && !add_volume(trial_file, arena, folder)))
        return GT_NEW(arena, gt_trial, 1);
    return &trial_file->volumes[trial_file->volume_count - 1][--trial_file->room];
}

void gt_trial_file_release(gt_trial_file *trial_file)
{
    for (size_t i = 0; i < trial_file->volume_count; i++)
        munmap(trial_file->volumes[i], VOLUME_BYTES);
    if (trial_file->open)
        close(trial_file->descriptor);
    *trial_file = (gt_trial_file){0};
}
