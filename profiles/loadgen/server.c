/* A server that batches queries as its profile says, as a library for drive.py. Any failure ends
 * the program.
 *
 *   cc -O2 -shared -fPIC -o libserver.so server.c $(pkg-config --cflags --libs gputune OpenCL) */
#ifndef CL_TARGET_OPENCL_VERSION
#define CL_TARGET_OPENCL_VERSION 120
#endif
#include <CL/cl.h>
#include <err.h>
#include <gputune.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum {
    WORDS = 256, /* of a query, and of its answer */
    GROUP = 64,
    SAMPLES = 16,
    MOST_SLOTS = 2,
    MOST_BATCH = 4096,
    MOST_DEVICES = 64,
    MOST_WAITING = 1 << 20,
};
static const int64_t second_ns = 1000000000;

typedef struct query {
    int64_t arrival_ns;
    uint32_t sample;
} query;

typedef struct slot {
    cl_command_queue queue;
    cl_mem in, out;
    uint32_t *queries, *answers;
    cl_event read;
    uint64_t count;
} slot;

typedef struct server {
    uint64_t batch, in_flight;
    int64_t max_wait_ns;
    bool polls;
    cl_kernel kernel;
    slot slots[MOST_SLOTS];
    uint32_t samples[SAMPLES][WORDS];
    uint32_t last_words[SAMPLES]; /* of the right answers */

    /* Queries are answered in the order of their arrival, so counts say where each one is. */
    query waiting[MOST_WAITING];
    _Atomic uint64_t arrived, answered;
    uint64_t taken, requests_started, requests_read, wrong;
    atomic_bool closing;
    pthread_mutex_t lock;
    pthread_cond_t arrival, answer;
    pthread_t feeder;
} server;

static void need(cl_int status, const char *what)
{
    if (status != CL_SUCCESS)
        errx(EXIT_FAILURE, "%s failed with %d", what, status);
}

static int64_t clock_ns(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * second_ns + now.tv_nsec;
}

static void wake(server *s, pthread_cond_t *condition)
{
    pthread_mutex_lock(&s->lock);
    pthread_cond_signal(condition);
    pthread_mutex_unlock(&s->lock);
}

static void start_request(server *s, uint64_t count)
{
    slot *own = &s->slots[s->requests_started++ % s->in_flight];
    const size_t words = count * WORDS;
    own->count = count;
    for (uint64_t i = 0; i < count; i++)
        memcpy(own->queries + i * WORDS, s->samples[s->waiting[s->taken++ % MOST_WAITING].sample],
               sizeof s->samples[0]);
    need(clEnqueueWriteBuffer(own->queue, own->in, CL_FALSE, 0, words * sizeof(uint32_t),
                              own->queries, 0, NULL, NULL),
         "the upload");
    need(clSetKernelArg(s->kernel, 0, sizeof(cl_mem), &own->in), "an argument");
    need(clSetKernelArg(s->kernel, 1, sizeof(cl_mem), &own->out), "an argument");
    need(clEnqueueNDRangeKernel(own->queue, s->kernel, 1, NULL, &words, &(size_t){GROUP}, 0, NULL,
                                NULL),
         "the launch");
    need(clEnqueueReadBuffer(own->queue, own->out, CL_FALSE, 0, words * sizeof(uint32_t),
                             own->answers, 0, NULL, &own->read),
         "the download");
    need(clFlush(own->queue), "the flush");
}

static void read_oldest_request(server *s)
{
    const slot *own = &s->slots[s->requests_read % s->in_flight];
    cl_int state = CL_COMPLETE;
    if (s->polls)
        need(clGetEventInfo(own->read, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof state, &state,
                            NULL),
             "polling");
    if (state > CL_COMPLETE)
        return;
    need(clWaitForEvents(1, &own->read), "the request");
    clReleaseEvent(own->read);
    for (uint64_t i = 0; i < own->count; i++)
        s->wrong += own->answers[i * WORDS + WORDS - 1] !=
                    s->last_words[s->waiting[(s->answered + i) % MOST_WAITING].sample];
    s->requests_read++;
    s->answered += own->count;
    wake(s, &s->answer);
}

static void await_arrival(server *s, uint64_t arrived, int64_t until_ns)
{
    pthread_mutex_lock(&s->lock);
    if (s->arrived == arrived && !s->closing)
        pthread_cond_timedwait(&s->arrival, &s->lock,
                               &(struct timespec){until_ns / second_ns, until_ns % second_ns});
    pthread_mutex_unlock(&s->lock);
}

/* A request leaves when it has `batch` queries, or its oldest has waited for `max_wait`. */
static void *feed(void *argument)
{
    server *s = argument;
    while (!s->closing) {
        const uint64_t arrived = s->arrived;
        const uint64_t waiting = arrived - s->taken;
        const uint64_t running = s->requests_started - s->requests_read;
        const int64_t due_ns = waiting > 0
                                   ? s->waiting[s->taken % MOST_WAITING].arrival_ns + s->max_wait_ns
                                   : clock_ns() + second_ns;
        if (running < s->in_flight &&
            (waiting >= s->batch || (waiting > 0 && clock_ns() >= due_ns)))
            start_request(s, waiting < s->batch ? waiting : s->batch);
        else if (running > 0)
            read_oldest_request(s);
        else if (!s->polls)
            await_arrival(s, arrived, due_ns);
    }
    return NULL;
}

static const gputune_entry *find_device(const gputune_profile *profile, cl_device_id *device)
{
    cl_platform_id platforms[MOST_DEVICES] = {0};
    clGetPlatformIDs(MOST_DEVICES - 1, platforms, NULL);
    for (const cl_platform_id *platform = platforms; *platform != NULL; platform++) {
        cl_device_id ids[MOST_DEVICES] = {0};
        clGetDeviceIDs(*platform, CL_DEVICE_TYPE_ALL, MOST_DEVICES - 1, ids, NULL);
        for (const cl_device_id *id = ids; *id != NULL; id++) {
            char name[1024] = "";
            char driver[1024] = "";
            clGetDeviceInfo(*id, CL_DEVICE_NAME, sizeof name, name, NULL);
            clGetDeviceInfo(*id, CL_DRIVER_VERSION, sizeof driver, driver, NULL);
            gputune_match match;
            const gputune_entry *entry = gputune_find(profile, name, driver, &match);
            *device = *id;
            if (match >= GPUTUNE_MATCH_OTHER_DRIVER)
                return entry;
        }
    }
    errx(EXIT_FAILURE, "the profile has no entry for this machine: run gputune");
}

static uint64_t count_of(const gputune_entry *entry, const char *knob, int64_t least, int64_t most)
{
    const int64_t count = gputune_integer(entry, knob, least);
    if (count < least || count > most)
        errx(EXIT_FAILURE, "%s can't be %s", knob, gputune_string(entry, knob, ""));
    return (uint64_t)count;
}

/* Whether the knob has the second of the two values that the server knows. */
static bool is_second(const gputune_entry *entry, const char *knob, const char *first,
                      const char *second)
{
    const char *word = gputune_string(entry, knob, first);
    if (strcmp(word, first) != 0 && strcmp(word, second) != 0)
        errx(EXIT_FAILURE, "%s can't be %s", knob, word);
    return strcmp(word, second) == 0;
}

static cl_mem buffer_new(cl_context context, cl_mem_flags flags, size_t bytes)
{
    cl_int status;
    cl_mem buffer = clCreateBuffer(context, flags, bytes, NULL, &status);
    need(status, "making a buffer");
    return buffer;
}

static uint32_t *host_memory_new(cl_context context, cl_command_queue queue, bool pinned,
                                 size_t bytes)
{
    void *memory =
        pinned
            ? clEnqueueMapBuffer(queue, buffer_new(context, CL_MEM_ALLOC_HOST_PTR, bytes), CL_TRUE,
                                 CL_MAP_READ | CL_MAP_WRITE, 0, bytes, 0, NULL, NULL, NULL)
            : malloc(bytes);
    if (memory == NULL)
        errx(EXIT_FAILURE, "no memory for a request");
    return memory;
}

static void open_device(server *s, const gputune_entry *entry, cl_device_id device,
                        const char *source, cl_int passes)
{
    const uint64_t queues = count_of(entry, "queues", 1, MOST_SLOTS);
    const bool pinned = is_second(entry, "transfer", "pageable", "pinned");
    const size_t bytes = s->batch * sizeof s->samples[0];
    cl_int status;
    cl_context context = clCreateContext(NULL, 1, &device, NULL, NULL, &status);
    need(status, "opening the device");
    cl_program program = clCreateProgramWithSource(context, 1, &source, NULL, NULL);
    need(clBuildProgram(program, 1, &device, "", NULL, NULL), "the build");
    s->kernel = clCreateKernel(program, "answer", NULL);
    need(clSetKernelArg(s->kernel, 2, sizeof passes, &passes), "an argument");
    for (uint64_t i = 0; i < s->in_flight; i++) {
        cl_command_queue queue =
            i < queues ? clCreateCommandQueue(context, device, 0, NULL) : s->slots[0].queue;
        s->slots[i] = (slot){.queue = queue,
                             .in = buffer_new(context, CL_MEM_READ_ONLY, bytes),
                             .out = buffer_new(context, CL_MEM_WRITE_ONLY, bytes),
                             .queries = host_memory_new(context, queue, pinned, bytes),
                             .answers = host_memory_new(context, queue, pinned, bytes)};
    }
}

static void make_samples(server *s, cl_int passes)
{
    for (uint32_t sample = 0; sample < SAMPLES; sample++) {
        for (uint32_t word = 0; word < WORDS; word++)
            s->samples[sample][word] = sample * WORDS + word;
        uint32_t state = s->samples[sample][WORDS - 1];
        for (cl_int pass = 0; pass < passes; pass++)
            state = (state ^ state >> 15) * 1664525U + 1013904223U;
        s->last_words[sample] = state;
    }
}

/* What the profile promises: items a second, and the limit on their 99th percentile in us. The
 * server lasts as long as the process. */
server *server_open(const char *profile_path, const char *source, double promise[2])
{
    static server only = {.lock = PTHREAD_MUTEX_INITIALIZER, .answer = PTHREAD_COND_INITIALIZER};
    server *s = &only;
    gputune_profile *profile = NULL;
    gputune_error error;
    if (gputune_load(profile_path, &profile, &error) != GPUTUNE_OK)
        errx(EXIT_FAILURE, "%s", error.message);
    cl_device_id device = NULL;
    const gputune_entry *entry = find_device(profile, &device);
    const char *const fields[] = {"result.throughput", "goal.limits.latency_p99_us"};
    for (size_t i = 0; i < 2; i++) {
        if (gputune_field(entry, fields[i]) == NULL)
            errx(EXIT_FAILURE, "the profile has no %s", fields[i]);
        promise[i] = strtod(gputune_field(entry, fields[i]), NULL);
    }
    s->batch = count_of(entry, "batch", 1, MOST_BATCH);
    s->in_flight = count_of(entry, "in_flight", 1, MOST_SLOTS);
    s->max_wait_ns = 1000 * (int64_t)count_of(entry, "max_wait", 0, INT32_MAX);
    s->polls = is_second(entry, "wait", "block", "poll");
    const cl_int passes = (cl_int)count_of(entry, "passes", 1, INT32_MAX);
    make_samples(s, passes);
    open_device(s, entry, device, source, passes);
    gputune_free(profile);

    pthread_condattr_t monotonic;
    pthread_condattr_init(&monotonic);
    pthread_condattr_setclock(&monotonic, CLOCK_MONOTONIC);
    pthread_cond_init(&s->arrival, &monotonic);
    if (pthread_create(&s->feeder, NULL, feed, s) != 0)
        errx(EXIT_FAILURE, "can't start a thread");
    return s;
}

/* For one thread. */
void server_submit(server *s, uint32_t sample)
{
    if (s->arrived - s->answered == MOST_WAITING)
        errx(EXIT_FAILURE, "too many queries are waiting");
    s->waiting[s->arrived % MOST_WAITING] = (query){clock_ns(), sample % SAMPLES};
    s->arrived++;
    wake(s, &s->arrival);
}

/* Waits until more queries than `known` are answered, or it closes. Returns how many are. */
uint64_t server_await(server *s, uint64_t known)
{
    pthread_mutex_lock(&s->lock);
    while (s->answered == known && !s->closing)
        pthread_cond_wait(&s->answer, &s->lock);
    pthread_mutex_unlock(&s->lock);
    return s->answered;
}

/* Returns how many answers were wrong. */
uint64_t server_close(server *s)
{
    s->closing = true;
    wake(s, &s->arrival);
    wake(s, &s->answer);
    pthread_join(s->feeder, NULL);
    return s->wrong;
}
