/* Picks an entry, and reads it. Nothing here allocates, so nothing can fail. */
#include <stdlib.h>
#include <string.h>

#include "lib/lib.h"
#include "model/device_name.h"

const gputune_entry *gputune_entry_at(const gputune_profile *profile, size_t index)
{
    return profile != NULL && index < profile->entry_count ? &profile->entries[index] : NULL;
}

static const gt_node *child(const gt_node *node, const char *name, size_t length)
{
    if (node->kind == GT_NODE_LIST && length > 0 && strspn(name, "0123456789") == length) {
        const unsigned long index = strtoul(name, NULL, 10);
        return index < node->count ? node->items[index] : NULL;
    }
    for (size_t i = 0; node->kind == GT_NODE_MAP && i < node->count; i++) {
        const char *key = node->keys[i]->text;
        if (strncmp(key, name, length) == 0 && key[length] == '\0')
            return node->items[i];
    }
    return NULL;
}

const char *gputune_field(const gputune_entry *entry, const char *path)
{
    const gt_node *node = entry != NULL && path != NULL ? entry->node : NULL;
    while (node != NULL) {
        /* A last key may hold a point itself, as a real parameter's value does. */
        const gt_node *last = child(node, path, strlen(path));
        const size_t length = strcspn(path, ".");
        if (last != NULL || path[length] == '\0')
            return last != NULL && last->kind == GT_NODE_SCALAR ? last->text : NULL;
        node = child(node, path, length);
        path += length + 1;
    }
    return NULL;
}

/* Drivers pad their names. */
static gt_bytes trimmed(const char *text)
{
    gt_bytes kept = {text + strspn(text, " "), strlen(text + strspn(text, " "))};
    while (kept.length > 0 && kept.data[kept.length - 1] == ' ')
        kept.length--;
    return kept;
}

static bool field_is(const gputune_entry *entry, const char *path, const char *text)
{
    const char *stored = gputune_field(entry, path);
    if (stored == NULL || text == NULL)
        return false;
    const gt_bytes a = trimmed(stored);
    const gt_bytes b = trimmed(text);
    return a.length == b.length && memcmp(a.data, b.data, a.length) == 0;
}

static gputune_match fit(const gputune_entry *entry, const char *device, const char *driver)
{
    const bool same_cpu = field_is(entry, "match.cpu", entry->profile->cpu);
    if (device == NULL)
        return same_cpu ? GPUTUNE_MATCH_CPU_ONLY : GPUTUNE_MATCH_NONE;
    if (!gt_device_names_agree(gputune_field(entry, "match.device"), device))
        return GPUTUNE_MATCH_NONE;
    if (!same_cpu)
        return GPUTUNE_MATCH_OTHER_CPU;
    return field_is(entry, "match.driver", driver) ? GPUTUNE_MATCH_EXACT
                                                   : GPUTUNE_MATCH_OTHER_DRIVER;
}

const gputune_entry *gputune_find(const gputune_profile *profile, const char *device,
                                  const char *driver, gputune_match *match)
{
    const gputune_entry *best = NULL;
    gputune_match best_fit = GPUTUNE_MATCH_NONE;
    for (size_t i = 0; profile != NULL && i < profile->entry_count; i++) {
        const gputune_match its_fit = fit(&profile->entries[i], device, driver);
        if (its_fit == GPUTUNE_MATCH_CPU_ONLY && best != NULL) { /* only the device could tell */
            best = NULL;
            break;
        }
        if (its_fit > best_fit) {
            best = &profile->entries[i];
            best_fit = its_fit;
        }
    }
    if (match != NULL)
        *match = best != NULL ? best_fit : GPUTUNE_MATCH_NONE;
    return best;
}

const char *gputune_knob_at(const gputune_entry *entry, size_t index)
{
    return entry != NULL && index < entry->knob_count ? entry->knobs[index].name : NULL;
}

static const gt_stored_knob *find_knob(const gputune_entry *entry, const char *name)
{
    for (size_t i = 0; entry != NULL && name != NULL && i < entry->knob_count; i++) {
        if (strcmp(entry->knobs[i].name, name) == 0)
            return &entry->knobs[i];
    }
    return NULL;
}

const char *gputune_string(const gputune_entry *entry, const char *knob, const char *fallback)
{
    const gt_stored_knob *stored = find_knob(entry, knob);
    return stored != NULL ? stored->text : fallback;
}

int64_t gputune_integer(const gputune_entry *entry, const char *knob, int64_t fallback)
{
    const gt_stored_knob *stored = find_knob(entry, knob);
    return stored != NULL && stored->is_integer ? stored->integer : fallback;
}

double gputune_real(const gputune_entry *entry, const char *knob, double fallback)
{
    const gt_stored_knob *stored = find_knob(entry, knob);
    return stored != NULL && stored->is_real ? stored->real : fallback;
}
