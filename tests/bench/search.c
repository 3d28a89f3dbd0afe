/* Runs the search on a made-up space, and prints its score, CPU time and peak memory as JSON. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/units.h"
#include "tests/unit/landscape.h"

/* Not from getrusage, whose figure includes the program that started this one. */
static long peak_kib(void)
{
    FILE *status = fopen("/proc/self/status", "re");
    if (status == NULL)
        return -1;
    long kib = -1;
    char line[256];
    while (fgets(line, sizeof line, status) != NULL) {
        if (strncmp(line, "VmHWM:", strlen("VmHWM:")) == 0)
            kib = strtol(line + strlen("VmHWM:"), NULL, 10);
    }
    fclose(status);
    return kib;
}

int main(int argc, char **argv)
{
    landscape_kind kind = 0;
    while (argc > 1 && kind < LANDSCAPE_KINDS && strcmp(argv[1], landscape_name(kind)) != 0)
        kind++;
    int64_t trials = 0;
    int64_t seed = 0;
    const bool until_settled = argc == 4 && strcmp(argv[2], "settled") == 0;
    if (argc != 4 || kind == LANDSCAPE_KINDS || !gt_parse_integer(argv[3], &seed) ||
        !(until_settled || (gt_parse_integer(argv[2], &trials) && trials > 0))) {
        fputs("Usage: search LANDSCAPE TRIALS|settled SEED\n", stderr);
        return 2;
    }
    gt_arena arena = {0};
    const landscape_outcome outcome =
        landscape_search(landscape_new(&arena, kind, (uint64_t)seed),
                         until_settled ? SIZE_MAX : (size_t)trials, until_settled);
    printf("{\"score\": %.6f, \"trials\": %zu, \"cpu_ms\": %.3f, \"peak_kib\": %ld}\n",
           outcome.score, outcome.trials, (double)outcome.cpu_ns / 1e6, peak_kib());
    gt_arena_release(&arena);
    return 0;
}
