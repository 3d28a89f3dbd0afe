/* Usage: cases API CASE [WORD...]
 * The cases here run on either API. */
#include "cases.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

bool device_holds(const test_api *api, void *queue, void *memory, const float *floats, size_t count)
{
    float *read = floats_new(count, 99);
    api->download(queue, read, memory, 0, count * sizeof *read, true);
    const bool equal = memcmp((char *)read, (const char *)floats, count * sizeof *read) == 0;
    free(read);
    return equal;
}

static bool has(char **words, const char *word)
{
    while (*words != NULL && strcmp(*words, word) != 0)
        words++;
    return *words != NULL;
}

typedef struct frame {
    void *kernel;
    void *in;
    void *out;
    float *floats;
    float *results;
} frame;

static void run_frame(const test_api *api, void *queue, frame *self, char **words)
{
    if (has(words, "rebuild")) {
        api->kernel_free(self->kernel);
        self->kernel = api->kernel_new(0);
    }
    if (has(words, "churn")) {
        api->memory_free(self->in);
        self->in = api->memory_new(BYTES);
    }
    /* No sample of the bytes has this one. */
    self->floats[77] += has(words, "repeat") ? 0.0F : 1.0F;
    const float *from = has(words, "trip") ? self->results : self->floats;
    api->upload(queue, self->in, 0, from, BYTES, true);
    api->launch(queue, self->kernel, self->out, self->in, FLOATS, 1);
    if (has(words, "sync"))
        api->finish(queue);
    if (has(words, "fresh")) {
        void *pages = mmap(NULL, BYTES, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
        api->download(queue, pages, self->out, 0, BYTES, true);
        munmap(pages, BYTES);
    }
    api->download(queue, self->results, self->out, 0, BYTES, !has(words, "async"));
    if (has(words, "async"))
        api->finish(queue);
}

/* loop FRAMES [rebuild] [churn] [repeat] [trip] [sync] [async] [pinned] [fresh] [abort] */
static void loop(const test_api *api, void *queue, char **words)
{
    void *pinned = NULL;
    float *pageable = floats_new((size_t)2 * FLOATS, 1);
    float *floats = has(words, "pinned")
                        ? memcpy(api->pinned_new(queue, (size_t)2 * BYTES, &pinned), pageable,
                                 (size_t)2 * BYTES)
                        : pageable;
    frame self = {api->kernel_new(0), api->memory_new(BYTES), api->memory_new(BYTES), floats,
                  floats + FLOATS};
    uint64_t hash = 0;
    for (long left = strtol(words[0], NULL, 10); left != 0; left--) {
        run_frame(api, queue, &self, words);
        hash = hash_more(hash, self.results, 512);
    }
    printf("%llx\n", (unsigned long long)hash);
    fflush(stdout);
    if (has(words, "abort"))
        abort();
    if (pinned != NULL)
        api->pinned_free(queue, floats, pinned);
    api->memory_free(self.in);
    api->memory_free(self.out);
    api->kernel_free(self.kernel);
    free(pageable);
}

/* Uploads that are the same but for one float, or whose target has changed since. */
static void lookalikes(const test_api *api, void *queue, char **words)
{
    (void)words;
    static const size_t changed[] = {1, FLOATS / 2 + 3, FLOATS - 1};
    void *kernel = api->kernel_new(0);
    void *memory = api->memory_new(BYTES);
    for (uint32_t i = 0; i < sizeof changed / sizeof *changed; i++) {
        float *floats = floats_new(FLOATS, i);
        for (int round = 0; round < 5; round++) {
            api->upload(queue, memory, 0, floats, BYTES, true);
            EXPECT(device_holds(api, queue, memory, floats, FLOATS));
            api->launch(queue, kernel, memory, memory, FLOATS, 1);
        }
        floats[changed[i]] = -1;
        api->upload(queue, memory, 0, floats, BYTES, true);
        EXPECT(device_holds(api, queue, memory, floats, FLOATS));
        free(floats);
    }
    api->memory_free(memory);
    api->kernel_free(kernel);
}

/* full BYTES: takes all that is free, after leaving the fixes much to keep. */
static void full(const test_api *api, void *queue, char **words)
{
    const size_t free_bytes = strtoul(words[0], NULL, 10);
    float *floats = floats_new(FLOATS, 1);
    for (int round = 0; round < 3; round++) {
        for (int i = 0; i < 4; i++) {
            void *memory = api->memory_new(BYTES);
            api->upload(queue, memory, 0, floats, BYTES, true);
            EXPECT(device_holds(api, queue, memory, floats, FLOATS));
            api->memory_free(memory);
        }
        api->finish(queue);
        void *all = api->memory_new(free_bytes);
        EXPECT(all != NULL && api->memory_new(BYTES) == NULL);
        for (int i = 0; i < 4; i++)
            api->upload(queue, all, 0, floats, BYTES, true);
        EXPECT(device_holds(api, queue, all, floats, FLOATS));
        api->finish(queue);
        api->memory_free(all);
    }
    free(floats);
}

/* More than the library's pinned memory holds, and at an odd place. */
static void huge(const test_api *api, void *queue, char **words)
{
    (void)words;
    const size_t count = ((size_t)33 << 18) + 3;
    float *floats = floats_new(count, 1);
    void *memory = api->memory_new(count * sizeof(float));
    api->upload(queue, memory, 0, floats, 5, true);
    api->upload(queue, memory, 5, (char *)floats + 5, count * sizeof(float) - 5, true);
    EXPECT(device_holds(api, queue, memory, floats, count));
    api->memory_free(memory);
    free(floats);
}

/* flushes COUNT */
static void flushes(const test_api *api, void *queue, char **words)
{
    for (long left = strtol(words[0], NULL, 10); left > 0; left--)
        api->flush(queue);
}

/* A child that has inherited the driver goes its own way, and is soon gone. */
static void forks(const test_api *api, void *queue, char **words)
{
    int status = -1;
    loop(api, queue, words);
    const pid_t child = fork();
    if (child == 0)
        _exit(execlp("true", "true", (char *)NULL));
    EXPECT(waitpid(child, &status, 0) == child && status == 0);
    loop(api, queue, words);
}

static const test_case common_cases[] = {
    {"loop", loop},
    {"lookalikes", lookalikes},
    {"full", full},
    {"huge", huge},
    {"flushes", flushes},
    {"forks", forks},
    {0},
};

static const test_case *case_named(const char *name)
{
    static const test_case *const lists[] = {common_cases, opencl_program_cases,
                                             opencl_memory_cases, cuda_cases};
    for (size_t i = 0; i < sizeof lists / sizeof(void *); i++) {
        for (const test_case *at = lists[i]; at->name != NULL; at++) {
            if (strcmp(at->name, name) == 0)
                return at;
        }
    }
    abort();
}

int main(int argc, char **argv)
{
    EXPECT(argc >= 3);
    /* Twins: two processes, forked before either has started its driver. */
    const pid_t twin = has(argv, "twins") ? fork() : -1;
    const test_api *api = api_named(argv[1]);
    void *queue = api->queue_new(has(argv, "stream"));
    case_named(argv[2])->run(api, queue, argv + 3);
    api->finish(queue);
    api->queue_free(queue);
    api->close();
    int status = 0;
    EXPECT(twin <= 0 || (waitpid(twin, &status, 0) == twin && status == 0));
    return 0;
}
