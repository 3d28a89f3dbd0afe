/* Usage: drive WAY FIXES COMMAND...
 * Runs a command through program/recording.h, and prints a last line of JSON. The WAYs:
 *   digest   with the digest
 *   details  with all that `gputune watch --trace` samples and times
 *   switch   with a random part of the fixes, which changes all the time
 *   screen   with no fix and with the fixes, in turns
 *   absent   reads nothing until the command has ended */
#include <err.h>
#include <inttypes.h>
#include <stdio.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/child.h"
#include "base/clock.h"
#include "base/pcg32.h"
#include "program/recording.h"

static gt_fixes some_of(gt_fixes fixes, gt_pcg32 *random)
{
    for (gt_fix fix = 0; fix < GT_FIX_COUNT; fix++) {
        const uint32_t value = gt_pcg32_next(random) % (gt_fixes_get(fixes, fix) + 1);
        fixes = gt_fixes_with(fixes, fix, value);
    }
    return fixes;
}

static void print_result(const gt_recording *recording, const gt_facts *facts,
                         const gt_screen *screen)
{
    struct rusage usage;
    getrusage(RUSAGE_SELF, &usage);
    printf("{\"digest\": \"%016" PRIx64 "\", \"reads\": %" PRIu64 ", \"unseen\": %" PRIu64
           ", \"calls\": %" PRIu64 ", \"dropped\": %" PRIu64 ", \"iterations\": %" PRIu64
           ", \"peak_kib\": %ld, \"turns\": [",
           facts->digest.hash, facts->digest.reads, facts->digest.unseen, facts->calls,
           facts->dropped_calls, facts->iterations, usage.ru_maxrss);
    for (size_t set = 0; screen->turns != NULL && set < screen->set_count; set++) {
        printf("%s[", set > 0 ? ", " : "");
        for (size_t i = 0; i < screen->turns[set].count; i++)
            printf("%s%g", i > 0 ? ", " : "", screen->turns[set].rates[i]);
        printf("]");
    }
    printf("], \"held\": %g, \"untouched\": %g, \"applied\": {",
           facts->run.tallies[GT_PATTERN_HELD_WORK].count,
           facts->run.tallies[GT_PATTERN_UNTOUCHED_DOWNLOAD].count);
    for (gt_fix fix = 0; fix < GT_FIX_COUNT; fix++)
        printf("%s\"%s\": %" PRIu64, fix > 0 ? ", " : "", gt_fix_names[fix].name,
               gt_recording_applied(recording, fix));
    printf("}}\n");
}

/* A command that goes on for ever is ended once every set has had two turns. */
static bool has_screened(const gt_screen *screen)
{
    return screen->turns != NULL && screen->turns[screen->set_count - 1].count >= 2;
}

int main(int argc, char **argv)
{
    gt_arena arena = {0};
    gt_error error;
    gt_fixes sets[2] = {0};
    if (argc < 4 || !gt_fixes_parse(&sets[1], argv[2]))
        errx(2, "usage: drive WAY FIXES COMMAND...");
    const char *way = argv[1];
    gt_screen screen = {.arena = &arena, .sets = sets, .set_count = GT_COUNT(sets)};
    const uint32_t modes = strcmp(way, "digest") == 0    ? GT_MODE_DIGEST
                           : strcmp(way, "details") == 0 ? GT_MODE_DETAILS | GT_MODE_TIMELINE
                                                         : 0;
    const gt_recording_spec spec = {
        argv[3], modes, {.fixes = sets[1]}, strcmp(way, "screen") == 0 ? &screen : NULL};
    gt_recording *recording = gt_recording_new(&spec, &error);
    gt_child child;
    if (recording == NULL ||
        !gt_child_start(&child,
                        &(gt_child_spec){(const char *const *)argv + 3,
                                         .environment = gt_recording_environment(recording),
                                         .output = STDOUT_FILENO, .errors = STDERR_FILENO,
                                         .channel = -1},
                        &error))
        errx(3, "%s", error.message);
    gt_pcg32 random = gt_pcg32_seeded(1, 0);
    while (!has_screened(&screen) && !gt_child_wait(&child, gt_clock_ns() + GT_MS)) {
        if (strcmp(way, "absent") != 0)
            gt_recording_read(recording);
        if (strcmp(way, "switch") == 0)
            gt_recording_switch(recording, some_of(sets[1], &random));
    }
    const int status = child.running ? 0 : child.status;
    gt_child_stop(&child);
    const gt_facts facts = gt_recording_finish(recording, &arena, gt_clock_ns());
    print_result(recording, &facts, &screen);
    gt_recording_free(recording);
    gt_arena_release(&arena);
    return WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status);
}
