#include "model/machine.h"

#include <stdlib.h>
#include <string.h>

#include "model/device_name.h"

const char *gt_device_type_name(gt_device_type type)
{
    static const char *const names[] = {"gpu", "gpu", "accelerator", "cpu"};
    return names[type];
}

static int compare_devices(const void *left, const void *right)
{
    const gt_device_info *a = left;
    const gt_device_info *b = right;
    const int orders[] = {
        (int)a->type - (int)b->type,
        (a->pci[0] == '\0') - (b->pci[0] == '\0'),
        strcmp(a->pci, b->pci),
        (int)a->engine - (int)b->engine,
        strcmp(a->platform, b->platform),
        strcmp(a->name, b->name),
        (a->ordinal > b->ordinal) - (a->ordinal < b->ordinal),
    };
    for (size_t i = 0; i < GT_COUNT(orders); i++) {
        if (orders[i] != 0)
            return orders[i];
    }
    return 0;
}

static bool on_two_platforms(const gt_machine *machine, const gt_device_info *device)
{
    for (size_t i = 0; i < machine->device_count; i++) {
        const gt_device_info *other = &machine->devices[i];
        if (other->engine == device->engine && strcmp(other->name, device->name) == 0 &&
            strcmp(other->platform, device->platform) != 0)
            return true;
    }
    return false;
}

void gt_machine_order_devices(gt_arena *arena, gt_machine *machine)
{
    if (machine->device_count > 1)
        qsort(machine->devices, machine->device_count, sizeof(gt_device_info), compare_devices);
    for (size_t i = 0; i < machine->device_count; i++) {
        gt_device_info *device = &machine->devices[i];
        device->label = on_two_platforms(machine, device)
                            ? gt_arena_format(arena, "%s (%s)", device->name, device->platform)
                            : device->name;
    }
}

/* A PCI address may have a domain of any length, or none. A UUID may start as nvidia-smi's do. */
static const char *matching_address(const gt_device_info *device, const char *selector)
{
    const size_t bus_on = sizeof "01:00.0" - 1;
    const size_t ours = strlen(device->pci);
    const size_t theirs = strlen(selector);
    if (ours >= bus_on && theirs >= bus_on &&
        strcasecmp(device->pci + ours - bus_on, selector + theirs - bus_on) == 0 &&
        strtoul(device->pci, NULL, 16) == (theirs == bus_on ? 0 : strtoul(selector, NULL, 16)))
        return device->pci;
    const char *uuid = strncasecmp(selector, "GPU-", 4) == 0 ? selector + 4 : selector;
    return device->uuid[0] != '\0' && strcasecmp(device->uuid, uuid) == 0 ? device->uuid : NULL;
}

static bool is_type_name(const char *selector)
{
    return strcasecmp(selector, "gpu") == 0 || strcasecmp(selector, "cpu") == 0 ||
           strcasecmp(selector, "accelerator") == 0;
}

static bool is_label(const gt_machine *machine, gt_engine engine, const char *selector)
{
    for (size_t i = 0; i < machine->device_count; i++) {
        const gt_device_info *device = &machine->devices[i];
        if (device->engine == engine && strcmp(device->label, selector) == 0)
            return true;
    }
    return false;
}

static bool matches(const gt_machine *machine, const gt_device_info *device, const char *selector)
{
    if (selector == NULL || matching_address(device, selector) != NULL)
        return true;
    if (is_type_name(selector))
        return strcasecmp(selector, gt_device_type_name(device->type)) == 0;
    if (is_label(machine, device->engine, selector)) /* so "RTX 3060" is not also its "Ti" */
        return strcmp(device->label, selector) == 0;
    if (strcasecmp(selector, "pocl") == 0) /* its platform spells the name out */
        selector = "Portable Computing Language";
    return gt_device_names_agree(device->label, selector) ||
           strcasestr(device->name, selector) != NULL ||
           strcasestr(device->platform, selector) != NULL;
}

void gt_machine_select(gt_arena *arena, const gt_machine *machine, gt_engine engine,
                       const char *selector, gt_values *values)
{
    for (size_t i = 0; i < machine->device_count; i++) {
        const gt_device_info *device = &machine->devices[i];
        if (device->engine != engine || !matches(machine, device, selector))
            continue;
        const char *address = selector != NULL ? matching_address(device, selector) : NULL;
        gt_values_add(arena, values, gt_string(address != NULL ? address : device->label));
    }
}

const gt_device_info *gt_machine_device(const gt_machine *machine, gt_engine engine,
                                        const char *selector)
{
    for (size_t i = 0; i < machine->device_count; i++) {
        const gt_device_info *device = &machine->devices[i];
        if (device->engine == engine && matches(machine, device, selector))
            return device;
    }
    return NULL;
}

gt_machine gt_machine_boardless(gt_arena *arena, const gt_machine *machine)
{
    gt_machine boardless = *machine;
    boardless.devices = GT_NEW(arena, gt_device_info, machine->device_count);
    for (size_t i = 0; i < machine->device_count; i++) {
        const gt_bytes name = gt_device_name_of_driver(machine->devices[i].name);
        boardless.devices[i] = machine->devices[i];
        boardless.devices[i].name = gt_arena_slice(arena, name.data, name.length);
    }
    return boardless;
}
