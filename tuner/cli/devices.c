#include <inttypes.h>

#include "base/interrupt.h"
#include "base/text.h"
#include "base/units.h"
#include "cli/cli.h"
#include "cli/machine.h"
#include "profile/entry.h"

static json_t *device_json(const gt_device_info *device)
{
    json_t *modes = json_array();
    for (gt_transfer mode = 0; mode < GT_TRANSFER_COUNT; mode++) {
        if (device->transfers[mode])
            json_array_append_new(modes, json_string(gt_transfer_name(mode)));
    }
    return json_pack("{ss ss ss ss ss ss? ss? sI sI sb so ss}", "name", device->name, "engine",
                     gt_engine_name(device->engine), "type", gt_device_type_name(device->type),
                     "platform", device->platform, "driver", device->driver, "pci",
                     device->pci[0] != '\0' ? device->pci : NULL, "uuid",
                     device->uuid[0] != '\0' ? device->uuid : NULL, "compute_units",
                     (json_int_t)device->compute_units, "memory_bytes",
                     (json_int_t)device->memory_bytes, "shares_host_memory",
                     device->shares_host_memory, "transfers", modes, "cpus", device->near_cpus);
}

static void print_device(gt_arena *arena, const gt_device_info *device)
{
    gt_text modes = {.arena = arena};
    for (gt_transfer mode = 0; mode < GT_TRANSFER_COUNT; mode++) {
        if (device->transfers[mode])
            gt_text_format(&modes, " %s", gt_transfer_name(mode));
    }
    gt_print("\n%s\n  type       %s, %" PRIu32 " compute units, %s of %s memory\n", device->label,
             gt_device_type_name(device->type), device->compute_units,
             gt_format_quantity(arena, (double)device->memory_bytes, GT_UNIT_BYTES),
             device->shares_host_memory ? "the host's" : "its own");
    gt_print("  engine     %s: %s, driver %s\n", gt_engine_name(device->engine), device->platform,
             device->driver);
    if (device->pci[0] != '\0')
        gt_print("  address    %s\n", device->pci);
    if (device->uuid[0] != '\0')
        gt_print("  uuid       %s\n", device->uuid);
    gt_print("  transfer  %s\n  near cores %s\n", gt_text_string(&modes), device->near_cpus);
}

static void show_machine(gt_call *call, const gt_machine *machine)
{
    const char *id = gt_machine_id(call->arena, machine);
    if (!call->json)
        gt_print("Machine %s: %s, cores %s\n", id, machine->cpu, machine->inherited_cpus);
    json_t *devices = json_array();
    for (size_t i = 0; i < machine->device_count; i++) {
        const gt_device_info *device = &machine->devices[i];
        if (call->json)
            json_array_append_new(devices, device_json(device));
        else
            print_device(call->arena, device);
    }
    if (call->json)
        gt_call_print_json(call, json_pack("{ss ss ss sO}", "machine", id, "cpu", machine->cpu,
                                           "cpus", machine->inherited_cpus, "devices", devices));
    json_decref(devices);
}

static bool run(gt_call *call, gt_error *error)
{
    gt_interrupt_catch();
    gt_machine machine;
    if (!gt_survey_aloud(call->arena, &machine, error))
        return false;
    show_machine(call, &machine);
    const char *absence = machine.absence[GT_ENGINE_OPENCL];
    if (machine.device_count == 0)
        return GT_FAIL(error, GT_ERROR_MISSING, "%s", absence);
    if (absence != NULL)
        gt_print_note("\ngputune: %s\n", absence);
    return true;
}

const gt_cli_command gt_cli_devices = {
    .name = "devices",
    .usage = "[--json]",
    .summary = "list devices, their transfer modes and the cores near them",
    .description =
        "Lists the OpenCL and CUDA devices, the preferred one first. Part of a name, an\n"
        "address or a UUID from this list is a value for the `device` knob.",
    .run = run,
};
