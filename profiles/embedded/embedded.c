/* An OpenCL program that takes its device, its cores and its pipeline's shape from a profile.
 *
 *   cc -O2 -o embedded *.c $(pkg-config --cflags --libs gputune OpenCL)
 *   gputune run embedded.yaml
 *   ./embedded embedded.profile.yaml --seconds 2 */
#include "pipeline.h"

#include <err.h>
#include <gputune.h>
#include <libgen.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

static const char usage[] = "usage: embedded PROFILE [--seconds 1] [--source embedded.cl]";

enum {
    MOST_DEVICES = 64,
    DEVICE_UUID_KHR = 0x106A,
    DEVICE_PCI_BUS_INFO_KHR = 0x410F
};

typedef struct card {
    cl_device_id id;
    char pci[40];
    const gputune_entry *entry;
    gputune_match match;
    bool named; /* the entry asks for this one of several like cards */
} card;

static card describe(const gputune_profile *profile, cl_device_id id)
{
    card found = {.id = id};
    char name[1024] = "";
    char driver[1024] = "";
    clGetDeviceInfo(id, CL_DEVICE_NAME, sizeof name, name, NULL);
    clGetDeviceInfo(id, CL_DRIVER_VERSION, sizeof driver, driver, NULL);
    found.entry = gputune_find(profile, name, driver, &found.match);

    cl_uint at[4];
    if (clGetDeviceInfo(id, DEVICE_PCI_BUS_INFO_KHR, sizeof at, at, NULL) == CL_SUCCESS)
        snprintf(found.pci, sizeof found.pci, "%04x:%02x:%02x.%x", at[0], at[1], at[2], at[3]);
    cl_uchar bytes[16];
    char uuid[40] = "";
    if (clGetDeviceInfo(id, DEVICE_UUID_KHR, sizeof bytes, bytes, NULL) == CL_SUCCESS) {
        for (size_t i = 0; i < sizeof bytes; i++)
            snprintf(uuid + strlen(uuid), 4, i >= 4 && i <= 10 && i % 2 == 0 ? "-%02x" : "%02x",
                     bytes[i]);
    }
    const char *wanted = gputune_string(found.entry, "device", "none");
    found.named = strcmp(wanted, found.pci) == 0 || strcmp(wanted, uuid) == 0;
    return found;
}

/* Of like cards, gputune measures the one that is named, or else that with the lowest address. */
static bool is_better(const card *a, const card *b)
{
    if (a->match != b->match)
        return a->match > b->match;
    return a->named != b->named ? a->named : strcmp(a->pci, b->pci) < 0;
}

static card choose_card(const gputune_profile *profile)
{
    card best = {0};
    cl_platform_id platforms[MOST_DEVICES] = {0};
    clGetPlatformIDs(MOST_DEVICES - 1, platforms, NULL);
    for (const cl_platform_id *platform = platforms; *platform != NULL; platform++) {
        cl_device_id ids[MOST_DEVICES] = {0};
        clGetDeviceIDs(*platform, CL_DEVICE_TYPE_ALL, MOST_DEVICES - 1, ids, NULL);
        for (const cl_device_id *id = ids; *id != NULL; id++) {
            const card found = describe(profile, *id);
            if (is_better(&found, &best))
                best = found;
        }
    }
    return best;
}

static size_t count_of(const gputune_entry *entry, const char *knob, int64_t least, int64_t most)
{
    const int64_t count = gputune_integer(entry, knob, least);
    if (count < least || count > most)
        errx(2, "%s can't be %s", knob, gputune_string(entry, knob, ""));
    return (size_t)count;
}

/* The place of the knob's value among `words`, which end in NULL. */
static size_t word_of(const gputune_entry *entry, const char *knob, const char *const *words)
{
    const char *word = gputune_string(entry, knob, words[0]);
    for (size_t i = 0; words[i] != NULL; i++) {
        if (strcmp(word, words[i]) == 0)
            return i;
    }
    errx(2, "%s can't be %s", knob, word);
}

static settings read_settings(const gputune_entry *entry)
{
    static const char *const transfers[] = {"pageable", "pinned",    "mapped",
                                            "host_ptr", "zero_copy", NULL};
    /* A profile made with other values for these two would promise what this program can't do. */
    count_of(entry, "host_threads", 1, 1);
    word_of(entry, "transfer_out", (const char *[]){"same", NULL});
    return (settings){
        .batch = count_of(entry, "batch", 1, 1 << 20),
        .in_flight = count_of(entry, "in_flight", 1, 1024),
        .queues = count_of(entry, "queues", 1, 1024),
        .group = count_of(entry, "group", 0, 1024),
        .transfer = (transfer_mode)word_of(entry, "transfer", transfers),
        .wait = (wait_mode)word_of(entry, "wait", (const char *[]){"block", "poll", "sleep", NULL}),
        .flush_late = word_of(entry, "flush", (const char *[]){"each", "late", NULL}) == 1,
    };
}

static void bind_for(const gputune_entry *entry, const char *pci)
{
    gputune_error error;
    if (gputune_bind(entry, pci, &error) != GPUTUNE_OK)
        warnx("running unbound: %s", error.message);
}

static double clock_seconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

static double turns_per_second(pipeline *p, double seconds)
{
    const double start = clock_seconds();
    size_t turns = 0;
    do {
        pipeline_turn(p);
        turns++;
    } while (clock_seconds() - start < seconds);
    return (double)turns / (clock_seconds() - start);
}

static bool run(const card *chosen, const char *source, double seconds)
{
    const settings tuned = read_settings(chosen->entry);
    pipeline *p = pipeline_open(chosen->id, source, &tuned);
    pipeline_turn(p); /* the first launch may compile */
    turns_per_second(p, seconds / 4);
    const double throughput =
        turns_per_second(p, seconds) * (double)(tuned.in_flight * tuned.batch);
    const size_t wrong = pipeline_close(p);
    printf("{\"throughput\": %.1f, \"wrong\": %zu, \"exact_match\": %s}\n", throughput, wrong,
           chosen->match == GPUTUNE_MATCH_EXACT ? "true" : "false");
    return wrong == 0;
}

typedef struct options {
    const char *profile;
    char source[4096];
    double seconds;
} options;

static options read_options(int argc, char **argv)
{
    options given = {.seconds = 1};
    for (int i = 1; i < argc; i++) {
        char *rest = "";
        if (strcmp(argv[i], "--seconds") == 0 && i + 1 < argc)
            given.seconds = strtod(argv[++i], &rest);
        else if (strcmp(argv[i], "--source") == 0 && i + 1 < argc)
            snprintf(given.source, sizeof given.source, "%s", argv[++i]);
        else if (argv[i][0] != '-' && given.profile == NULL)
            given.profile = argv[i];
        else
            rest = argv[i];
        if (*rest != '\0' || !(given.seconds > 0 && given.seconds < 1e6))
            errx(2, "%s", usage);
    }
    if (given.profile == NULL)
        errx(2, "%s", usage);
    char folder[sizeof given.source - sizeof "/embedded.cl"];
    snprintf(folder, sizeof folder, "%s", given.profile);
    if (given.source[0] == '\0')
        snprintf(given.source, sizeof given.source, "%s/embedded.cl", dirname(folder));
    return given;
}

int main(int argc, char **argv)
{
    const options given = read_options(argc, argv);
    gputune_profile *profile = NULL;
    gputune_error error;
    if (gputune_load(given.profile, &profile, &error) != GPUTUNE_OK)
        errx(2, "%s", error.message);
    char source[1 << 16] = "";
    FILE *file = fopen(given.source, "r");
    if (file == NULL || fread(source, 1, sizeof source - 1, file) == 0 || fclose(file) != 0)
        errx(2, "can't read the kernel, %s: name it with --source", given.source);

    /* Before the first OpenCL call, so that the driver's threads and memory start in place. */
    bind_for(gputune_find(profile, NULL, NULL, NULL), NULL);
    const card chosen = choose_card(profile);
    if (chosen.match < GPUTUNE_MATCH_OTHER_DRIVER)
        errx(EXIT_FAILURE, "%s has no entry for this machine: run gputune", given.profile);
    if (chosen.match == GPUTUNE_MATCH_OTHER_DRIVER)
        warnx("tuned on another driver: run gputune again");
    /* Only now is it known for sure which entry applies, and which cores are near the card. */
    bind_for(chosen.entry, chosen.pci);

    const bool right = run(&chosen, source, given.seconds);
    gputune_free(profile);
    return right ? EXIT_SUCCESS : EXIT_FAILURE;
}
