#include "worker/watcher.h"

#include <pthread.h>
#include <semaphore.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#include "base/clock.h"
#include "engines/cuda/nvml.h"
#include "host/watch.h"

static const int64_t pause_ns = 20 * GT_MS;

struct gt_watcher {
    gt_arena arena;
    const char *pci;
    const gt_nvml *nvml;
    gt_watch *watch;
    gt_card_history history;
    int64_t cpu_ns;
    pthread_t thread;
    sem_t done;
};

static bool ends_within(gt_watcher *watcher, int64_t duration_ns)
{
    const int64_t end_ns = gt_clock_ns() + duration_ns;
    const struct timespec end = {end_ns / GT_SECOND, end_ns % GT_SECOND};
    return sem_clockwait(&watcher->done, CLOCK_MONOTONIC, &end) == 0;
}

/* The card is read only between the trial's start and end, when it is under load. */
static void *keep_watch(void *argument)
{
    gt_watcher *watcher = argument;
    const pid_t group = getpid();
    int64_t look_ns = gt_watch_look(watcher->watch, &group, 1, gt_clock_ns());
    while (!ends_within(watcher, pause_ns)) {
        gt_card card = {0};
        gt_card_read("", watcher->pci, &card);
        if (watcher->nvml != NULL)
            gt_nvml_read(watcher->nvml, &card);
        gt_card_history_add(&watcher->history, &card);
        if (gt_clock_ns() >= look_ns)
            look_ns = gt_watch_look(watcher->watch, &group, 1, gt_clock_ns());
    }
    (void)gt_watch_look(watcher->watch, &group, 1, gt_clock_ns());
    return NULL;
}

gt_watcher *gt_watcher_start(const gt_device_info *device, const char *cpus)
{
    gt_watcher *watcher = gt_object_new(sizeof *watcher);
    watcher->pci = device->pci;
    if (device->pci[0] != '\0' && strstr(device->platform, "CUDA") != NULL)
        watcher->nvml = gt_nvml_open(&watcher->arena, device->pci);
    watcher->watch = gt_watch_begin(&watcher->arena, "", cpus, gt_clock_ns());
    watcher->cpu_ns = gt_process_cpu_ns();
    if (sem_init(&watcher->done, 0, 0) == 0 &&
        pthread_create(&watcher->thread, NULL, keep_watch, watcher) == 0)
        return watcher;
    gt_object_free(watcher);
    return NULL;
}

void gt_watcher_end(gt_watcher *watcher, gt_arena *arena, gt_observed *observed)
{
    sem_post(&watcher->done);
    pthread_join(watcher->thread, NULL);
    sem_destroy(&watcher->done);
    gt_watch_end(watcher->watch, gt_process_cpu_ns() - watcher->cpu_ns, gt_clock_ns(), arena,
                 observed);
    gt_card_history_end(&watcher->history, observed);
    if (watcher->nvml != NULL)
        observed->other_processes = gt_nvml_other_processes(watcher->nvml);
    gt_object_free(watcher);
}
