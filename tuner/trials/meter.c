#include "trials/meter.h"

#include <errno.h>
#include <fcntl.h>
#include <math.h>
#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/child.h"
#include "base/clock.h"
#include "engines/cuda/nvml.h"

/* The slowest counter, NVML's, steps every 100 ms. It is left alone for most of that. */
static const int64_t rest_ns = 75 * GT_MS;
static const int64_t look_ns = 2 * GT_MS;
static const int64_t stillness_ns = GT_SECOND; /* after which a counter is taken to be dead */
static const int opening_ms = 20000;

void gt_counter_steps_add(gt_counter_steps *steps, int64_t moment_ns, double joules)
{
    const size_t place = steps->count % GT_STEPS_KEPT;
    steps->items[place].moment_ns = moment_ns;
    steps->items[place].joules = joules;
    steps->count++;
}

double gt_counter_steps_watts(const gt_counter_steps *steps, int64_t from_ns, int64_t to_ns)
{
    const size_t count = steps->count;
    size_t first = GT_STEPS_KEPT;
    size_t last = GT_STEPS_KEPT;
    for (size_t back = 1; back <= count && back < GT_STEPS_KEPT - 1; back++) {
        const size_t place = (count - back) % GT_STEPS_KEPT;
        if (steps->items[place].moment_ns < from_ns)
            break;
        if (steps->items[place].moment_ns <= to_ns)
            *(last == GT_STEPS_KEPT ? &last : &first) = place;
    }
    if (first == GT_STEPS_KEPT || steps->items[last].joules <= steps->items[first].joules)
        return NAN;
    return (steps->items[last].joules - steps->items[first].joules) * GT_SECOND /
           (double)(steps->items[last].moment_ns - steps->items[first].moment_ns);
}

typedef struct follower {
    const gt_counter *counter;
    const gt_nvml *nvml;
    int opening; /* is closed once it is known whether the counter moves */
} follower;

static double read_joules(const follower *self)
{
    if (self->counter->file != NULL)
        return gt_energy_read(self->counter->file, gt_clock_ns());
    return self->nvml != NULL ? gt_nvml_joules(self->nvml) : NAN;
}

static bool take_step(const follower *self)
{
    const int64_t began_ns = gt_clock_ns();
    const double before = read_joules(self);
    for (int64_t seen_ns = gt_clock_ns(); !isnan(before) && seen_ns - began_ns < stillness_ns;) {
        gt_sleep_ns(look_ns);
        const double joules = read_joules(self);
        const int64_t now_ns = gt_clock_ns();
        if (joules > before) {
            gt_counter_steps_add(self->counter->steps, seen_ns + (now_ns - seen_ns) / 2, joules);
            return true;
        }
        seen_ns = now_ns;
    }
    return false;
}

static void *follow(void *argument)
{
    const follower *self = argument;
    const bool moves = take_step(self);
    close(self->opening);
    if (!moves)
        return NULL;
    for (;;) {
        gt_sleep_ns(rest_ns);
        (void)take_step(self);
    }
}

static _Noreturn void serve(const gt_energy_meter *meter, pid_t parent, int opening)
{
    if (prctl(PR_SET_PDEATHSIG, SIGKILL) != 0 || getppid() != parent)
        _exit(1);
    prctl(PR_SET_NAME, "gputune-meter");
    gt_close_all_but(opening);
    gt_arena arena = {0};
    for (const gt_counter *counter = meter->counters; counter < meter->counters + meter->count;
         counter++) {
        follower *one = GT_NEW(&arena, follower, 1);
        *one =
            (follower){counter, counter->file == NULL ? gt_nvml_open(&arena, counter->pci) : NULL,
                       dup(opening)};
        if (pthread_create(&(pthread_t){0}, NULL, follow, one) != 0)
            _exit(1);
    }
    close(opening);
    for (;;)
        pause();
}

bool gt_energy_meter_start(gt_energy_meter *meter, gt_error *error)
{
    if (meter->count == 0)
        return true;
    const pid_t parent = getpid();
    int ends[2];
    void *shared = mmap(NULL, meter->count * sizeof *meter->shared, PROT_READ | PROT_WRITE,
                        MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    meter->shared = shared != MAP_FAILED ? shared : NULL;
    if (meter->shared == NULL || pipe2(ends, O_CLOEXEC) != 0)
        return GT_FAIL(error, GT_ERROR_FAILED, "can't set up an energy meter: %s", strerror(errno));
    for (size_t i = 0; i < meter->count; i++)
        meter->counters[i].steps = &meter->shared[i];
    meter->pid = fork();
    if (meter->pid == 0)
        serve(meter, parent, ends[1]);
    const int cause = errno;
    close(ends[1]);
    poll(&(struct pollfd){.fd = ends[0], .events = POLLIN}, 1, opening_ms);
    close(ends[0]);
    for (size_t i = 0; i < meter->count; i++)
        meter->counters[i].steps = meter->shared[i].count > 0 ? &meter->shared[i] : NULL;
    return meter->pid > 0 ||
           GT_FAIL(error, GT_ERROR_FAILED, "can't start an energy meter: %s", strerror(cause));
}

void gt_energy_meter_stop(gt_energy_meter *meter)
{
    if (meter->pid > 0) {
        kill(meter->pid, SIGKILL);
        TEMP_FAILURE_RETRY(waitpid(meter->pid, NULL, 0));
    }
    if (meter->shared != NULL)
        munmap(meter->shared, meter->count * sizeof *meter->shared);
    *meter = (gt_energy_meter){0};
}
