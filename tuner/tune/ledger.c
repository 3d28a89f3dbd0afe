#include "tune/ledger.h"

#include <fcntl.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

enum {
    VOLUME_BYTES = 1 << 20 /* a multiple of any page size */
};

static bool open_file(gt_ledger *ledger, gt_arena *arena, const char *folder)
{
    char *path = gt_arena_format(arena, "%s/trials-XXXXXX", folder);
    ledger->descriptor = mkostemp(path, O_CLOEXEC);
    ledger->open = ledger->descriptor >= 0;
    if (ledger->open)
        unlink(path);
    return ledger->open;
}

/* The space is reserved first: writing to a mapped page that the disk can't hold is fatal. */
static bool add_volume(gt_ledger *ledger, gt_arena *arena, const char *folder)
{
    const off_t offset = (off_t)ledger->volume_count * VOLUME_BYTES;
    if (folder == NULL || !(ledger->open || open_file(ledger, arena, folder)) ||
        posix_fallocate(ledger->descriptor, offset, VOLUME_BYTES) != 0)
        return false;
    gt_trial *volume =
        mmap(NULL, VOLUME_BYTES, PROT_READ | PROT_WRITE, MAP_SHARED, ledger->descriptor, offset);
    if (volume == MAP_FAILED)
        return false;
    for (size_t i = 0; i < ledger->volume_count; i++) /* the file keeps what they hold */
        madvise(ledger->volumes[i], VOLUME_BYTES, MADV_DONTNEED);
    *GT_PUSH(arena, ledger->volumes, ledger->volume_count) = volume;
    ledger->room = VOLUME_BYTES / sizeof(gt_trial);
    return true;
}

gt_trial *gt_ledger_add(gt_ledger *ledger, gt_arena *arena, const char *folder)
{
    if (ledger->count++ < GT_TRIALS_IN_MEMORY ||
        (ledger->room == 0 && !add_volume(ledger, arena, folder)))
        return GT_NEW(arena, gt_trial, 1);
    return &ledger->volumes[ledger->volume_count - 1][--ledger->room];
}

void gt_ledger_release(gt_ledger *ledger)
{
    for (size_t i = 0; i < ledger->volume_count; i++)
        munmap(ledger->volumes[i], VOLUME_BYTES);
    if (ledger->open)
        close(ledger->descriptor);
    *ledger = (gt_ledger){0};
}
