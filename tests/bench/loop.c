/* The loop that a careful programmer would write by hand for tests/fixtures/blend.cl, and bare
 * copies of the same size: the yardsticks for gputune's request loop and for its link ceilings. */
#include <err.h>
#include <getopt.h>
#include <jansson.h>
#include <math.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "tests/plain/opencl.h"

static const char usage[] =
    "usage: loop [--mode blend|up|down|both] [--batch 1024] [--in-flight 4] [--queues 4]\n"
    "            [--seconds 1] [--cpu] [--source tests/fixtures/blend.cl]";

enum {
    ITEM_FLOATS = 1024,
    ROUNDS = 8,
    MOST_IN_FLIGHT = 64,
    MOST_BATCH = 1 << 18
};

typedef struct mode {
    const char *name;
    bool up, kernel, down;
} mode;

static const mode modes[] = {
    {"blend", true, true, true},
    {"up", true, false, false},
    {"down", false, false, true},
    {"both", true, false, true},
};

typedef struct options {
    const mode *mode;
    size_t batch, in_flight, queues;
    double seconds;
    cl_device_type device_type;
    const char *source;
} options;

/* One direction of one request. */
typedef struct path {
    cl_command_queue queue;
    cl_mem device, pinned;
    float *host;
    cl_event done;
} path;

typedef struct slot {
    path in, out;
    cl_kernel kernel;
    size_t changed; /* the element that this request changed */
} slot;

typedef struct loop {
    options options;
    size_t floats;
    slot slots[MOST_IN_FLIGHT];
    size_t submitted, wrong;
} loop;

static double now_seconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

static size_t count_from(const char *text, size_t most)
{
    char *end = NULL;
    const size_t count = strtoul(text, &end, 10);
    if (*end != '\0' || count < 1 || count > most)
        errx(2, "'%s' is not a count from 1 to %zu", text, most);
    return count;
}

static double seconds_from(const char *text)
{
    char *end = NULL;
    const double seconds = strtod(text, &end);
    if (*end != '\0' || !(seconds > 0) || isinf(seconds))
        errx(2, "'%s' is not a number of seconds", text);
    return seconds;
}

static const mode *mode_from(const char *text)
{
    for (size_t i = 0; i < sizeof modes / sizeof *modes; i++)
        if (strcmp(text, modes[i].name) == 0)
            return &modes[i];
    errx(2, "no mode is called '%s'\n%s", text, usage);
}

static options options_from(int argc, char **argv)
{
    static const struct option flags[] = {
        {"mode", required_argument, NULL, 'm'},      {"batch", required_argument, NULL, 'b'},
        {"in-flight", required_argument, NULL, 'i'}, {"queues", required_argument, NULL, 'q'},
        {"seconds", required_argument, NULL, 's'},   {"cpu", no_argument, NULL, 'c'},
        {"source", required_argument, NULL, 'f'},    {0},
    };
    options o = {modes, 1024, 4, 4, 1, CL_DEVICE_TYPE_GPU, "tests/fixtures/blend.cl"};
    for (int flag; (flag = getopt_long(argc, argv, "", flags, NULL)) != -1;) {
        if (flag == 'm')
            o.mode = mode_from(optarg);
        else if (flag == 'b')
            o.batch = count_from(optarg, MOST_BATCH);
        else if (flag == 'i')
            o.in_flight = count_from(optarg, MOST_IN_FLIGHT);
        else if (flag == 'q')
            o.queues = count_from(optarg, MOST_IN_FLIGHT);
        else if (flag == 's')
            o.seconds = seconds_from(optarg);
        else if (flag == 'c')
            o.device_type = CL_DEVICE_TYPE_CPU;
        else if (flag == 'f')
            o.source = optarg;
        else
            errx(2, "%s", usage);
    }
    if (optind < argc)
        errx(2, "%s", usage);
    if (o.queues > o.in_flight)
        o.queues = o.in_flight;
    return o;
}

/* Takes a reference to `queue`, or makes one if it is NULL. */
static path path_open(const plain_cl *cl, cl_command_queue queue, size_t bytes)
{
    if (queue != NULL)
        MUST(clRetainCommandQueue(queue));
    path p = {
        .queue = queue != NULL ? queue : plain_queue(cl),
        .device = plain_buffer(cl, CL_MEM_READ_WRITE, bytes, NULL),
        .pinned = plain_buffer(cl, CL_MEM_ALLOC_HOST_PTR, bytes, NULL),
    };
    cl_int status = CL_SUCCESS;
    p.host = clEnqueueMapBuffer(p.queue, p.pinned, CL_TRUE, CL_MAP_READ | CL_MAP_WRITE, 0, bytes, 0,
                                NULL, NULL, &status);
    plain_require(status, "clEnqueueMapBuffer");
    memset(p.host, 0, bytes);
    /* A driver may skip the download of a buffer that was never written. */
    MUST(clEnqueueWriteBuffer(p.queue, p.device, CL_TRUE, 0, bytes, p.host, 0, NULL, NULL));
    return p;
}

static void path_close(const path *p)
{
    MUST(clEnqueueUnmapMemObject(p->queue, p->pinned, p->host, 0, NULL, NULL));
    MUST(clFinish(p->queue));
    MUST(clReleaseMemObject(p->pinned));
    MUST(clReleaseMemObject(p->device));
    MUST(clReleaseCommandQueue(p->queue));
}

static void path_wait(path *p)
{
    if (p->done == NULL)
        return;
    MUST(clWaitForEvents(1, &p->done));
    MUST(clReleaseEvent(p->done));
    p->done = NULL;
}

/* Bare copies both ways get a queue for each direction, so that neither waits for the other. */
static void slot_open(loop *l, const plain_cl *cl, size_t index)
{
    const options *o = &l->options;
    const size_t bytes = l->floats * sizeof(float);
    const cl_int rounds = ROUNDS;
    const slot *sharer = &l->slots[index % o->queues];
    const bool apart = o->mode->up && o->mode->down && !o->mode->kernel;
    slot *s = &l->slots[index];
    s->in = path_open(cl, sharer->in.queue, bytes);
    s->out = path_open(cl, apart ? sharer->out.queue : s->in.queue, bytes);
    s->kernel = plain_kernel(cl, "blend");
    MUST(clSetKernelArg(s->kernel, 0, sizeof(cl_mem), &s->in.device));
    MUST(clSetKernelArg(s->kernel, 1, sizeof(cl_mem), &s->out.device));
    MUST(clSetKernelArg(s->kernel, 2, sizeof rounds, &rounds));
}

static void submit(loop *l, slot *s)
{
    const mode *m = l->options.mode;
    const size_t bytes = l->floats * sizeof(float);
    if (m->kernel) {
        s->changed = l->submitted * 7919 % l->floats;
        s->in.host[s->changed] = (float)(1 + l->submitted % 1009);
    }
    l->submitted++;
    if (m->up)
        MUST(clEnqueueWriteBuffer(s->in.queue, s->in.device, CL_FALSE, 0, bytes, s->in.host, 0,
                                  NULL, m->kernel ? NULL : &s->in.done));
    if (m->kernel)
        MUST(clEnqueueNDRangeKernel(s->in.queue, s->kernel, 1, NULL, &l->floats, NULL, 0, NULL,
                                    NULL));
    if (m->down)
        MUST(clEnqueueReadBuffer(s->out.queue, s->out.device, CL_FALSE, 0, bytes, s->out.host, 0,
                                 NULL, &s->out.done));
    MUST(clFlush(s->in.queue));
    if (s->out.queue != s->in.queue)
        MUST(clFlush(s->out.queue));
}

static void complete(loop *l, slot *s)
{
    path_wait(&s->in);
    path_wait(&s->out);
    if (!l->options.mode->kernel)
        return;
    float expected = s->in.host[s->changed];
    for (int round = 0; round < ROUNDS; round++)
        expected = expected * 0.999F + 0.5F;
    l->wrong += !(fabsf(s->out.host[s->changed] - expected) <= 1e-4F * expected);
}

/* Requests a second, over whole turns of the slots, with the pipeline full at both ends. */
static double turn_for(loop *l, double seconds)
{
    const size_t before = l->submitted;
    const double start = now_seconds();
    double elapsed = 0;
    while (elapsed < seconds) {
        for (size_t i = 0; i < l->options.in_flight; i++) {
            complete(l, &l->slots[i]);
            submit(l, &l->slots[i]);
        }
        elapsed = now_seconds() - start;
    }
    return (double)(l->submitted - before) / elapsed;
}

static void print_result(const loop *l, cl_device_id device, double requests_per_second)
{
    const options *o = &l->options;
    char name[1024];
    MUST(clGetDeviceInfo(device, CL_DEVICE_NAME, sizeof name, name, NULL));
    json_t *result = json_pack(
        "{ss ss sI sI sI sf sf sI sI}", "device", name, "mode", o->mode->name, "batch",
        (json_int_t)o->batch, "in_flight", (json_int_t)o->in_flight, "queues",
        (json_int_t)o->queues, "throughput", requests_per_second * (double)o->batch,
        "bytes_per_second_each_way", requests_per_second * (double)(l->floats * sizeof(float)),
        "requests", (json_int_t)l->submitted, "wrong", (json_int_t)l->wrong);
    if (json_dumpf(result, stdout, JSON_REAL_PRECISION(6)) != 0 || puts("") == EOF)
        errx(EXIT_FAILURE, "could not print the result");
    json_decref(result);
}

int main(int argc, char **argv)
{
    loop l = {.options = options_from(argc, argv)};
    const options *o = &l.options;
    l.floats = o->batch * ITEM_FLOATS;
    const plain_cl cl = plain_open(o->device_type, o->source, "");
    for (size_t i = 0; i < o->in_flight; i++)
        slot_open(&l, &cl, i);
    for (size_t i = 0; i < o->in_flight; i++)
        submit(&l, &l.slots[i]);

    /* The first turn may compile, and so take up the whole of a warm-up. */
    turn_for(&l, 1e-9);
    turn_for(&l, o->seconds / 4);
    const double requests_per_second = turn_for(&l, o->seconds);

    for (size_t i = 0; i < o->in_flight; i++) {
        complete(&l, &l.slots[i]);
        path_close(&l.slots[i].in);
        path_close(&l.slots[i].out);
        MUST(clReleaseKernel(l.slots[i].kernel));
    }
    print_result(&l, cl.device, requests_per_second);
    plain_close(&cl);
    return l.wrong == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}
