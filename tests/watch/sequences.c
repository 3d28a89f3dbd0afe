/* Usage: sequences API FIRST_SEED THREADS STEPS
 * Each thread makes random calls that are right by the API's rules, and little more than right: it
 * frees memory that is still in use, and waits only where it must. Prints a hash of what each read.
 */
#include <inttypes.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "api.h"
#include "base/pcg32.h"

enum {
    QUEUES = 2,
    BUFFERS = 5,
    HOSTS = 4, /* the last is pinned */
    MOST_FLOATS = 320 << 10,
    MOST_THREADS = 16,
    IDLE = -1,
};
static const size_t sizes[] = {1024, 40 << 10, 40 << 10, 40 << 10, MOST_FLOATS};

/* `queue` is the one that may still be working on it, or IDLE. */
typedef struct buffer {
    void *memory;
    size_t floats;
    int queue;
} buffer;

typedef struct host {
    float *floats;
    int queue;
    size_t arriving; /* floats of a download that are yet to be hashed */
} host;

typedef struct player {
    const test_api *api;
    gt_pcg32 random;
    long steps;
    void *queues[QUEUES];
    buffer buffers[BUFFERS];
    host hosts[HOSTS];
    void *kernel;
    uint64_t hash;
} player;

static uint32_t below(player *self, size_t bound)
{
    return gt_pcg32_below(&self->random, (uint32_t)bound);
}

static void hash_arrivals(player *self, host *at)
{
    self->hash = hash_more(self->hash, at->floats, at->arriving * sizeof(float));
    at->arriving = 0;
}

static void wait_for(player *self, int queue)
{
    if (queue == IDLE)
        return;
    const uint32_t way = below(self, 3);
    if (way == 0)
        self->api->finish(self->queues[queue]);
    else
        self->api->finish_by_event(self->queues[queue], way == 1);
    for (buffer *at = self->buffers; at < self->buffers + BUFFERS; at++)
        at->queue = at->queue == queue ? IDLE : at->queue;
    for (host *at = self->hosts; at < self->hosts + HOSTS; at++) {
        if (at->queue == queue) {
            hash_arrivals(self, at);
            at->queue = IDLE;
        }
    }
}

static void claim(player *self, int *user, int queue)
{
    if (*user != queue)
        wait_for(self, *user);
    *user = queue;
}

static void upload(player *self, buffer *to, int queue, bool whole)
{
    host *from = &self->hosts[below(self, HOSTS)];
    const size_t first = whole ? 0 : below(self, to->floats / 8);
    const bool blocks = below(self, 2);
    claim(self, &to->queue, queue);
    /* A download that is still to come may feed it, in the same queue. */
    if (from->queue != queue)
        wait_for(self, from->queue);
    self->api->upload(self->queues[queue], to->memory, first * sizeof(float), from->floats,
                      (to->floats - first) * sizeof(float), blocks);
    from->queue = blocks ? from->queue : queue;
}

static void download(player *self, buffer *from, int queue)
{
    host *to = &self->hosts[1 + below(self, HOSTS - 1)];
    const size_t first = below(self, 2) ? 0 : below(self, from->floats / 8);
    const bool blocks = below(self, 2);
    wait_for(self, to->queue);
    claim(self, &from->queue, queue);
    to->arriving = from->floats - first;
    self->api->download(self->queues[queue], to->floats, from->memory, first * sizeof(float),
                        to->arriving * sizeof(float), blocks);
    if (blocks)
        hash_arrivals(self, to);
    to->queue = blocks ? IDLE : queue;
}

static void replace(player *self, buffer *old, int queue)
{
    if (old->memory != NULL)
        self->api->memory_free(old->memory);
    const size_t floats = sizes[below(self, sizeof sizes / sizeof *sizes)];
    *old = (buffer){self->api->memory_new(floats * sizeof(float)), floats, IDLE};
    EXPECT(old->memory != NULL);
    upload(self, old, queue, true);
}

static void work(player *self, buffer *to, int queue)
{
    buffer *from = &self->buffers[below(self, BUFFERS)];
    const size_t floats = to->floats < from->floats ? to->floats : from->floats;
    claim(self, &to->queue, queue);
    claim(self, &from->queue, queue);
    if (from != to && below(self, 4) == 0)
        self->api->copy(self->queues[queue], to->memory, from->memory, floats * sizeof(float));
    else
        self->api->launch(self->queues[queue], self->kernel, to->memory, from->memory, floats,
                          (int32_t)below(self, 3));
    if (below(self, 3) == 0)
        self->api->flush(self->queues[queue]);
}

/* One float, which a sample would miss. */
static void change_host(player *self)
{
    host *at = &self->hosts[below(self, HOSTS)];
    wait_for(self, at->queue);
    at->floats[below(self, sizes[1])] += 1;
}

static void step(player *self)
{
    buffer *chosen = &self->buffers[below(self, BUFFERS)];
    const int queue = (int)below(self, QUEUES);
    const uint32_t roll = below(self, 100);
    if (roll < 25) {
        upload(self, chosen, queue, roll < 20);
    } else if (roll < 45) {
        download(self, chosen, queue);
    } else if (roll < 70) {
        work(self, chosen, queue);
    } else if (roll < 88) {
        replace(self, chosen, queue);
    } else if (roll < 94) {
        change_host(self);
    } else if (roll < 99) {
        wait_for(self, queue);
    } else {
        self->api->kernel_free(self->kernel);
        self->kernel = self->api->kernel_new((int)below(self, 2));
    }
}

static void *play(void *argument)
{
    player *self = argument;
    const test_api *api = self->api;
    void *pinned = NULL;
    api->enter_thread();
    for (int i = 0; i < QUEUES; i++)
        self->queues[i] = api->queue_new(i);
    for (uint32_t i = 0; i < HOSTS; i++)
        self->hosts[i] = (host){floats_new(MOST_FLOATS, i), IDLE, 0};
    float *pageable = self->hosts[HOSTS - 1].floats;
    self->hosts[HOSTS - 1].floats =
        memcpy(api->pinned_new(self->queues[0], sizeof(float[MOST_FLOATS]), &pinned), pageable,
               sizeof(float[MOST_FLOATS]));
    self->kernel = api->kernel_new(0);
    for (size_t i = 0; i < BUFFERS; i++)
        replace(self, &self->buffers[i], 0);
    for (long i = 0; i < self->steps; i++)
        step(self);
    for (size_t i = 0; i < BUFFERS; i++) {
        download(self, &self->buffers[i], 0);
        api->memory_free(self->buffers[i].memory);
    }
    for (int i = 0; i < QUEUES; i++)
        wait_for(self, i);
    api->kernel_free(self->kernel);
    api->pinned_free(self->queues[0], self->hosts[HOSTS - 1].floats, pinned);
    self->hosts[HOSTS - 1].floats = pageable;
    for (size_t i = 0; i < HOSTS; i++)
        free(self->hosts[i].floats);
    for (int i = 0; i < QUEUES; i++) {
        api->finish(self->queues[i]);
        api->queue_free(self->queues[i]);
    }
    return NULL;
}

int main(int argc, char **argv)
{
    EXPECT(argc == 5);
    const test_api *api = api_named(argv[1]);
    const uint64_t seed = strtoull(argv[2], NULL, 10);
    const size_t count = strtoul(argv[3], NULL, 10);
    player players[MOST_THREADS];
    pthread_t threads[MOST_THREADS];
    if (count < 1 || count > MOST_THREADS)
        return 2;
    for (size_t i = 0; i < count; i++) {
        players[i] =
            (player){api, gt_pcg32_seeded(seed + i, 0), .steps = strtol(argv[4], NULL, 10)};
        EXPECT(i == 0 || pthread_create(&threads[i], NULL, play, &players[i]) == 0);
    }
    play(players);
    for (size_t i = 0; i < count; i++) {
        EXPECT(i == 0 || pthread_join(threads[i], NULL) == 0);
        printf("%016" PRIx64 "\n", players[i].hash);
    }
    api->close();
    return 0;
}
