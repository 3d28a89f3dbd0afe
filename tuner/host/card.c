#include "host/card.h"

#include <limits.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/file.h"
#include "host/system.h"

/* A card is at its limit where `value` reaches `limit`, or with no limit, where it is 1. */
static const struct {
    const char *folder; /* a pattern, under the device's */
    const char *value;
    const char *limit;
    bool heat;
} limits[] = {
    {"drm/card*/gt/gt0", "throttle_reason_thermal", NULL, true}, /* i915 */
    {"drm/card*/gt/gt0", "throttle_reason_pl1", NULL, false},
    {"tile0/gt0/freq0/throttle", "reason_thermal", NULL, true}, /* xe */
    {"tile0/gt0/freq0/throttle", "reason_pl1", NULL, false},
    {"hwmon/hwmon*", "temp1_input", "temp1_crit", true}, /* amdgpu */
    {"hwmon/hwmon*", "temp2_input", "temp2_crit", true},
    {"hwmon/hwmon*", "power1_average", "power1_cap", false},
    {"hwmon/hwmon*", "power1_input", "power1_cap", false}, /* a card has one or the other */
};
static const double near_limit = 0.98;

static double read_number(gt_arena *arena, const char *folder, const char *name)
{
    return gt_system_number(gt_system_read(arena, "%s/%s", folder, name));
}

static void read_limits(gt_arena *arena, const char *device, gt_card *card)
{
    for (size_t i = 0; i < GT_COUNT(limits); i++) {
        const char *folder =
            *gt_system_find(arena, device, gt_arena_format(arena, "/%s", limits[i].folder));
        if (folder == NULL)
            continue;
        const double share = read_number(arena, folder, limits[i].value) /
                             (limits[i].limit ? read_number(arena, folder, limits[i].limit) : 1);
        gt_figure *figure = limits[i].heat ? &card->hot : &card->capped;
        if (isfinite(share))
            *figure = gt_figure_of(fmax(figure->value, share >= near_limit));
    }
}

/* A virtual bus says "Unknown", or a width of 0 or 255. */
static gt_pcie read_link(gt_arena *arena, const char *folder, const char *which)
{
    static const double gigatransfers[] = {2.5, 5, 8, 16, 32, 64, 128};
    const double speed = read_number(arena, folder, gt_arena_format(arena, "%s_link_speed", which));
    const double lanes = read_number(arena, folder, gt_arena_format(arena, "%s_link_width", which));
    for (uint32_t i = 0; i < GT_COUNT(gigatransfers) && lanes >= 1 && lanes <= 32; i++) {
        if (speed == gigatransfers[i])
            return (gt_pcie){i + 1, (uint32_t)lanes};
    }
    return (gt_pcie){0};
}

static uint32_t capacity(gt_pcie link)
{
    return link.lanes << link.generation;
}

static bool is_pci_device(const char *folder)
{
    const char *name = gt_path_name(folder);
    return strchr(name, ':') != NULL && strchr(name, '.') != NULL;
}

static bool same_vendor(gt_arena *arena, const char *a, const char *b)
{
    return read_number(arena, a, "vendor") == read_number(arena, b, "vendor");
}

/* The device that meets the slot. Radeon and Arc cards hold a switch of their maker's, two ports
 * above the GPU, and the link behind it says nothing of the card's. */
static const char *card_edge(gt_arena *arena, const char *gpu)
{
    const char *inner = gt_path_folder(arena, gpu);
    const char *outer = gt_path_folder(arena, inner);
    const bool has_switch = is_pci_device(gt_path_folder(arena, outer)) &&
                            same_vendor(arena, gpu, inner) && same_vendor(arena, gpu, outer);
    return has_switch ? outer : gpu;
}

/* The slowest link on the way to the processor counts. */
static void read_links(gt_arena *arena, const char *gpu, gt_card *card)
{
    const char *folder = card_edge(arena, gpu);
    card->link = read_link(arena, folder, "current");
    card->top_link = read_link(arena, folder, "max");
    while (is_pci_device(folder = gt_path_folder(arena, folder))) {
        const gt_pcie above = read_link(arena, folder, "current");
        if (above.lanes > 0 && capacity(above) < capacity(card->link))
            card->link = above;
    }
}

const char *gt_card_find(gt_arena *arena, const char *root, const char *driver, const char *place)
{
    const char **found = gt_system_find(
        arena, root, gt_arena_format(arena, "/sys/bus/pci/drivers/%s/*:%s", driver, place));
    return found[0] != NULL && found[1] == NULL ? gt_path_name(found[0]) : "";
}

void gt_card_read(const char *root, const char *pci, gt_card *card)
{
    gt_arena arena = {0};
    char folder[PATH_MAX];
    if (pci[0] != '\0' &&
        realpath(gt_arena_format(&arena, "%s/sys/bus/pci/devices/%s", root, pci), folder) != NULL) {
        read_limits(&arena, folder, card);
        read_links(&arena, folder, card);
    }
    gt_arena_release(&arena);
}

static void add_figure(gt_figure *sum, uint32_t *count, gt_figure figure)
{
    sum->value += figure.value;
    *count += figure.known;
}

/* An idle link drops to a lower speed, so the best glimpse is the one under load. */
void gt_card_history_add(gt_card_history *history, const gt_card *card)
{
    gt_card *sum = &history->sum;
    add_figure(&sum->hot, &history->counts[0], card->hot);
    add_figure(&sum->capped, &history->counts[1], card->capped);
    add_figure(&sum->clock_mhz, &history->counts[2], card->clock_mhz);
    if (card->top_clock_mhz.known)
        sum->top_clock_mhz = card->top_clock_mhz;
    if (card->top_link.lanes > 0 && capacity(card->link) > capacity(sum->link)) {
        sum->link = card->link;
        sum->top_link = card->top_link;
    }
}

static gt_figure mean(gt_figure sum, uint32_t count)
{
    return count > 0 ? gt_figure_of(sum.value / count) : (gt_figure){0};
}

void gt_card_history_end(const gt_card_history *history, gt_observed *observed)
{
    const gt_card *sum = &history->sum;
    observed->hot = mean(sum->hot, history->counts[0]);
    observed->capped = mean(sum->capped, history->counts[1]);
    observed->clock_mhz = mean(sum->clock_mhz, history->counts[2]);
    observed->top_clock_mhz = sum->top_clock_mhz;
    observed->link = sum->link;
    observed->top_link = sum->top_link;
}
