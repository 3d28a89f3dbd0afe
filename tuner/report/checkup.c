#include "report/checkup.h"

#include <ctype.h>
#include <math.h>
#include <string.h>

#include "base/clock.h"
#include "profile/advice.h"
#include "profile/entry.h"
#include "profile/fields.h"
#include "report/sections.h"

enum {
    DIGITS = 3,
    LABEL_COLUMNS = 13
};

static void put_time(json_t *object, const char *name, int64_t time_ns)
{
    gt_field_put_metric(object, &(gt_metric){name, GT_UNIT_TIME, .value = (double)time_ns}, DIGITS);
}

static json_t *device_new(const gt_device_info *info, const gt_device_checkup *found)
{
    const gt_result *last = found->start.status == GT_STATUS_OK ? &found->link : &found->start;
    json_t *device = json_pack(
        "{so ss ss so ss? sb ss}", "name", gt_field_string_new(info->label), "engine",
        gt_engine_name(info->engine), "type", gt_device_type_name(info->type), "driver",
        gt_field_string_new(info->driver), "pci", info->pci[0] != '\0' ? info->pci : NULL,
        "shares_host_memory", info->shares_host_memory, "status", gt_status_name(last->status));
    if (last->detail != NULL)
        json_object_set_new(device, "detail", gt_field_detail_new(last->detail));
    if (found->start.status == GT_STATUS_OK) {
        put_time(device, "context", found->start.startup.context_ns);
        put_time(device, "small_build", gt_startup_compile_ns(&found->start.startup));
        put_time(device, "empty_launch", found->start.startup.empty_launch_ns);
    }
    const gt_link *link = &found->link.link;
    if (found->link.status == GT_STATUS_OK)
        json_object_set_new(device, "link_bytes_per_second",
                            json_pack("{so so so}", "up", gt_field_figure_new(link->up, DIGITS),
                                      "down", gt_field_figure_new(link->down, DIGITS), "both",
                                      gt_field_figure_new(link->both, DIGITS)));
    return device;
}

json_t *gt_report_checkup_new(gt_arena *arena, const gt_checkup *checkup)
{
    const gt_machine *machine = &checkup->machine;
    json_t *devices = json_array();
    for (size_t i = 0; i < machine->device_count; i++)
        json_array_append_new(devices, device_new(&machine->devices[i], &checkup->devices[i]));
    json_t *absent = json_object();
    for (gt_engine engine = 0; engine < GT_ENGINE_COMMAND; engine++) {
        if (machine->absence[engine] != NULL)
            json_object_set_new(absent, gt_engine_name(engine),
                                gt_field_string_new(machine->absence[engine]));
    }
    json_t *evidence = json_object();
    gt_advice_put_remarks(evidence, &checkup->advice);
    return json_pack(
        "{ss so ss so* so so so so}", "machine", gt_machine_id(arena, machine), "cpu",
        gt_field_string_new(machine->cpu), "cpus", machine->inherited_cpus,
        "host_copy_bytes_per_second",
        checkup->host_copy > 0 ? gt_field_figure_new(checkup->host_copy, DIGITS) : NULL, "devices",
        devices, "absent", absent, "advice",
        gt_advice_findings_new(&checkup->advice, &(gt_setting){0}), "evidence", evidence);
}

static const char *rate_of(const gt_page *page, const json_t *object, const char *key)
{
    return gt_page_unbroken(page, gt_format_bandwidth(page->arena, gt_field_number(object, key)));
}

static void draw_verdict(gt_page *page)
{
    const size_t findings = json_array_size(json_object_get(page->entry, "advice"));
    const bool has_device = json_array_size(json_object_get(page->entry, "devices")) > 0;
    const char *verdict = has_device ? "nothing wrong was found" : "there is no device";
    if (findings > 0)
        verdict = gt_arena_format(page->arena, "%zu finding%s%s", findings, findings > 1 ? "s" : "",
                                  has_device ? "" : ", and no device");
    gt_page_paragraph(page, gt_arena_format(page->arena, "Machine %s: %s.",
                                            gt_field_string(page->entry, "machine"), verdict));
}

static void draw_host(gt_page *page)
{
    static const char copy[] = "host_copy_bytes_per_second";
    page->heading = gt_arena_format(page->arena, "Host: %s", gt_field_string(page->entry, "cpu"));
    gt_page_row(page, "cores", LABEL_COLUMNS, gt_field_string(page->entry, "cpus"));
    if (json_object_get(page->entry, copy) != NULL)
        gt_page_row(
            page, "memory copy", LABEL_COLUMNS,
            gt_arena_format(page->arena, "%s by one thread", rate_of(page, page->entry, copy)));
}

static void draw_device(gt_page *page, const json_t *device)
{
    static const char *const times[][3] = {
        {"empty launch", "empty_launch_us", "with the wait for it"},
        {"context", "context_us", "with loading the driver"},
        {"small build", "small_build_us", "with an empty cache, up to its first result"},
    };
    gt_arena *arena = page->arena;
    const char *pci = gt_field_string(device, "pci");
    page->heading = gt_arena_format(arena, "%s (%s%s%s)", gt_field_string(device, "name"),
                                    gt_field_string(device, "engine"), pci != NULL ? ", " : "",
                                    pci != NULL ? pci : "");
    const json_t *link = json_object_get(device, "link_bytes_per_second");
    if (link != NULL)
        gt_page_row(
            page, json_is_true(json_object_get(device, "shares_host_memory")) ? "copies" : "link",
            LABEL_COLUMNS,
            gt_arena_format(arena, "%s up, %s down, %s each way at once", rate_of(page, link, "up"),
                            rate_of(page, link, "down"), rate_of(page, link, "both")));
    for (size_t i = 0; i < GT_COUNT(times); i++) {
        const double time_ns = gt_field_number(device, times[i][1]) * GT_US;
        if (!isnan(time_ns))
            gt_page_row(page, times[i][0], LABEL_COLUMNS,
                        gt_arena_format(arena, "%s, %s",
                                        gt_format_quantity(arena, time_ns, GT_UNIT_TIME),
                                        times[i][2]));
    }
    const char *detail = gt_field_string(device, "detail");
    if (link == NULL)
        gt_page_row(page, "not measured", LABEL_COLUMNS,
                    detail != NULL ? detail : "there was no time left");
}

/* Most machines have no CUDA, and that is no news beside a device that works. */
static void draw_absence(gt_page *page, bool has_device)
{
    const json_t *absent = json_object_get(page->entry, "absent");
    for (gt_engine engine = 0; engine < (has_device ? GT_ENGINE_CUDA : GT_ENGINE_COMMAND);
         engine++) {
        const char *reason = gt_field_string(absent, gt_engine_name(engine));
        if (reason == NULL)
            continue;
        page->heading = engine == GT_ENGINE_CUDA ? "CUDA" : "OpenCL";
        char *rest = gt_arena_copy(page->arena, reason);
        rest[0] = (char)toupper((unsigned char)rest[0]);
        while (rest != NULL) {
            const char *line = strsep(&rest, "\n");
            (line[0] == ' ' ? gt_page_verbatim : gt_page_paragraph)(page, line);
        }
    }
}

const char *gt_report_checkup_text(gt_arena *arena, const json_t *document)
{
    gt_page page = {.arena = arena,
                    .text = {.arena = arena},
                    .entry = document,
                    .evidence = json_object_get(document, "evidence")};
    const json_t *devices = json_object_get(document, "devices");
    draw_verdict(&page);
    page.heading = "Findings";
    gt_section_findings(&page);
    draw_absence(&page, json_array_size(devices) > 0);
    draw_host(&page);
    for (size_t i = 0; i < json_array_size(devices); i++)
        draw_device(&page, json_array_get(devices, i));
    page.heading = "Checked and fine";
    gt_section_fine(&page);
    page.heading = "What could not be measured";
    gt_section_remarks(&page, "unmeasured");
    return gt_text_string(&page.text);
}
