/* Draws the facts from a ledger. */
#include <math.h>
#include <stdlib.h>

#include "base/text.h"
#include "program/ledger_state.h"
#include "program/lines.h"

static const char *clean(gt_arena *arena, const char *text)
{
    return gt_text_clean(arena, text, strlen(text));
}

static int by_cost(const void *left, const void *right)
{
    const gt_function_use *a = left;
    const gt_function_use *b = right;
    return a->ns != b->ns ? (a->ns < b->ns) - (a->ns > b->ns) : strcmp(a->name, b->name);
}

/* A function's versions and twins have one name. */
static void list_functions(gt_ledger *ledger, gt_arena *arena, gt_facts *facts)
{
    for (size_t i = 0; i < GT_MOST_FUNCTIONS; i++) {
        const uint64_t dropped = ledger->entries[i].dropped;
        const uint64_t count = ledger->functions[i].count + dropped;
        if (count == 0)
            continue;
        const char *name = gt_ledger_function_name(ledger, (uint16_t)i);
        size_t place = 0;
        while (place < facts->function_count && strcmp(facts->functions[place].name, name) != 0)
            place++;
        if (place == facts->function_count)
            GT_PUSH(arena, facts->functions, facts->function_count)->name = clean(arena, name);
        facts->functions[place].count += count;
        facts->functions[place].ns +=
            ledger->functions[i].ns + (double)ledger->entries[i].dropped_ns;
        facts->calls += count;
        facts->dropped_calls += dropped;
    }
    if (facts->function_count > 1)
        qsort(facts->functions, facts->function_count, sizeof *facts->functions, by_cost);
}

static void find_places(gt_ledger *ledger, gt_lines *lines, int64_t since_ns, gt_stretch *stretch)
{
    for (gt_pattern pattern = 0; pattern < GT_PATTERN_COUNT; pattern++) {
        gt_origin origin;
        if (stretch->tallies[pattern].count + stretch->tallies[pattern].ns > 0 &&
            gt_accounts_culprit(&ledger->accounts, pattern, since_ns, &origin))
            stretch->places[pattern] = gt_lines_place(
                lines, origin.stack,
                clean(lines->arena, gt_ledger_function_name(ledger, origin.function)));
    }
}

static void describe_program(const gt_ledger *ledger, gt_arena *arena, gt_facts *facts)
{
    const gt_api api = ledger->api_calls[GT_API_CUDA] > ledger->api_calls[GT_API_OPENCL]
                           ? GT_API_CUDA
                           : GT_API_OPENCL;
    facts->uses[GT_ENGINE_OPENCL] = ledger->api_calls[GT_API_OPENCL] > 0;
    facts->uses[GT_ENGINE_CUDA] = ledger->api_calls[GT_API_CUDA] > 0;
    facts->engine = api == GT_API_CUDA ? GT_ENGINE_CUDA : GT_ENGINE_OPENCL;
    facts->framework = ledger->framework;
    const gt_used_device *device = &ledger->devices[api];
    if (device->name != NULL)
        facts->device = (gt_used_device){
            gt_text_clean(arena, device->name, (size_t)(device->pci - 1 - device->name)),
            clean(arena, device->pci), device->shares_host_memory, device->is_cpu};
    for (size_t i = 0; i < ledger->obstacle_count; i++)
        *GT_PUSH(arena, facts->obstacles, facts->obstacle_count) =
            (gt_obstacle){clean(arena, ledger->obstacles[i].program), ledger->obstacles[i].reason};
    if (ledger->sampled_wait_ns > 0)
        facts->spinning = gt_figure_of(ledger->sampled_wait_cpu_ns / ledger->sampled_wait_ns);
}

/* Iterations whose calls were dropped are taken to have been like the others. */
static void describe_loop(const gt_loop *loop, gt_facts *facts)
{
    facts->loop = gt_stretch_between(&loop->from, &loop->to);
    facts->iteration_ns = fmax(facts->loop.ns / loop->timed, 1);
    facts->iterations = loop->iterations + (uint64_t)((loop->to.unseen_ns - loop->from.unseen_ns) /
                                                      facts->iteration_ns);
}

gt_facts gt_ledger_facts(gt_ledger *ledger, gt_arena *arena, int64_t end_ns)
{
    gt_facts facts = {0};
    gt_lines lines = {.arena = arena};
    describe_program(ledger, arena, &facts);
    list_functions(ledger, arena, &facts);

    gt_totals end = ledger->accounts.totals;
    end.at_ns = end_ns > end.at_ns ? end_ns : end.at_ns;
    facts.run = gt_stretch_between(&(gt_totals){.at_ns = ledger->start_ns}, &end);
    find_places(ledger, &lines, 0, &facts.run);

    gt_loop loop = {.to = end};
    facts.loop = facts.run;
    if (gt_ledger_loop(ledger, &loop)) {
        describe_loop(&loop, &facts);
        find_places(ledger, &lines, loop.from.at_ns, &facts.loop);
    }
    gt_moment_log_finish(ledger->moments, arena, ledger->start_ns, loop.to.at_ns, &facts);
    gt_lines_release(&lines);
    return facts;
}
