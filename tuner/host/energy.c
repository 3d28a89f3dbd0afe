#include "host/energy.h"

#include <math.h>
#include <string.h>

#include "base/clock.h"
#include "host/system.h"

static const double micro = 1e-6;

static double read_figure(const char *path)
{
    gt_arena arena = {0};
    const double figure = gt_system_number(gt_system_read(&arena, "%s", path)) * micro;
    gt_arena_release(&arena);
    return figure;
}

/* i915 and xe count energy: the card's, or else its package's. amdgpu tells only power. */
gt_energy_file *gt_energy_of_card(gt_arena *arena, const char *root, const char *pci)
{
    const char **paths =
        gt_system_find(arena, root,
                       gt_arena_format(arena,
                                       "/sys/bus/pci/devices/%s/hwmon/hwmon*/"
                                       "{energy1_input,energy2_input,power1_input,power1_average}",
                                       pci));
    while (*paths != NULL && isnan(read_figure(*paths)))
        paths++;
    if (*paths == NULL)
        return NULL;
    gt_energy_file *file = GT_NEW(arena, gt_energy_file, 1);
    *file = (gt_energy_file){*paths, .is_power = strrchr(*paths, '/')[1] == 'p'};
    return file;
}

/* Other zones are parts of a package, or hold all of them. AMD's have the same names. */
gt_energy_file *gt_energy_of_packages(gt_arena *arena, const char *root, size_t *count)
{
    gt_energy_file *files = NULL;
    *count = 0;
    for (const char **zone = gt_system_find(arena, root, "/sys/class/powercap/intel-rapl:*");
         *zone != NULL; zone++) {
        const char *path = gt_arena_format(arena, "%s/energy_uj", *zone);
        const double wrap = read_figure(gt_arena_format(arena, "%s/max_energy_range_uj", *zone));
        if (strncmp(gt_system_read(arena, "%s/name", *zone), "package", strlen("package")) == 0 &&
            !isnan(read_figure(path)))
            *GT_PUSH(arena, files, *count) = (gt_energy_file){path, .wrap_joules = fmax(wrap, 0)};
    }
    return files;
}

double gt_energy_read(gt_energy_file *file, int64_t now_ns)
{
    const double figure = read_figure(file->path);
    if (isnan(figure))
        return NAN;
    if (file->last_ns > 0 && file->is_power)
        file->joules += (figure + file->last) / 2 * (double)(now_ns - file->last_ns) / GT_SECOND;
    else if (file->last_ns > 0)
        file->joules +=
            fmax(figure - file->last + (figure < file->last ? file->wrap_joules : 0), 0);
    file->last = figure;
    file->last_ns = now_ns;
    return file->joules;
}
