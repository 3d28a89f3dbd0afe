#include "program/accounts.h"

#include <math.h>
#include <xxhash.h>

enum {
    SITES = 4096,
    TEXTS = 16384,
    MOST_TEXT_BYTES = 8 << 20,
};

gt_accounts gt_accounts_make(gt_arena *arena)
{
    return (gt_accounts){arena, .sites = gt_table_make(arena, SITES, sizeof(gt_site)),
                         .texts = gt_table_make(arena, TEXTS, sizeof(const char *))};
}

uint64_t gt_text_key(const char *text)
{
    return XXH3_64bits(text, strlen(text));
}

const char *gt_accounts_keep(gt_accounts *accounts, const char *text)
{
    const char **kept = gt_table_get(&accounts->texts, gt_text_key(text));
    if (*kept == NULL && accounts->text_bytes < MOST_TEXT_BYTES) {
        *kept = gt_arena_copy(accounts->arena, text);
        accounts->text_bytes += strlen(text) + sizeof(max_align_t);
    }
    return *kept;
}

gt_site *gt_accounts_site(gt_accounts *accounts, gt_origin origin)
{
    gt_site *site = gt_table_get(&accounts->sites, origin.site);
    site->function = origin.function;
    site->stack = origin.stack != NULL ? origin.stack : site->stack;
    return site;
}

/* Boyer and Moore's majority vote. */
static void vote(gt_blame *blame, const char *stack)
{
    if (blame->lead == 0)
        blame->stack = stack;
    blame->lead = blame->stack == stack ? blame->lead + 1 : blame->lead - 1;
}

void gt_accounts_add(gt_accounts *accounts, gt_pattern pattern, gt_origin origin, gt_amount tally)
{
    gt_amount *total = &accounts->totals.tallies[pattern];
    *total =
        (gt_amount){total->count + tally.count, total->ns + tally.ns, total->bytes + tally.bytes};
    gt_blame *blame = &gt_accounts_site(accounts, origin)->blames[pattern];
    blame->ns += tally.ns;
    blame->last_ns = accounts->totals.at_ns;
    if (origin.stack != NULL)
        vote(blame, origin.stack);
}

bool gt_accounts_culprit(const gt_accounts *accounts, gt_pattern pattern, int64_t since_ns,
                         gt_origin *origin)
{
    double most_ns = -1;
    for (size_t i = 0; i < accounts->sites.capacity; i++) {
        const gt_site *site = gt_table_at(&accounts->sites, i);
        const gt_blame *blame = site != NULL ? &site->blames[pattern] : NULL;
        if (blame == NULL || blame->last_ns <= since_ns || blame->ns <= most_ns)
            continue;
        most_ns = blame->ns;
        *origin = (gt_origin){.function = site->function,
                              .stack = blame->stack != NULL ? blame->stack : site->stack};
    }
    return most_ns >= 0;
}

gt_stretch gt_stretch_between(const gt_totals *from, const gt_totals *to)
{
    gt_stretch stretch = {0};
    double calls_ns = 0;
    for (gt_use use = 0; use < GT_USE_HOST; use++) {
        stretch.use_ns[use] = fmax(to->use_ns[use] - from->use_ns[use], 0);
        calls_ns += stretch.use_ns[use];
    }
    stretch.ns =
        fmax((double)(to->at_ns - from->at_ns) - (to->unseen_ns - from->unseen_ns), calls_ns);
    stretch.use_ns[GT_USE_HOST] = stretch.ns - calls_ns;
    for (gt_pattern pattern = 0; pattern < GT_PATTERN_COUNT; pattern++) {
        const gt_amount *a = &from->tallies[pattern], *b = &to->tallies[pattern];
        stretch.tallies[pattern] =
            (gt_amount){fmax(b->count - a->count, 0), fmin(fmax(b->ns - a->ns, 0), stretch.ns),
                        fmax(b->bytes - a->bytes, 0)};
    }
    gt_amount *idle = &stretch.tallies[GT_PATTERN_IDLE_DEVICE];
    idle->ns = fmin(idle->ns, stretch.use_ns[GT_USE_HOST]);
    return stretch;
}
