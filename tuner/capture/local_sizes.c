/* Makes parameters of the local sizes that a program leaves to the driver. */
#include "capture/captured.h"

enum {
    MOST_PARAMETERS = 16
};

static const uint64_t line_sizes[] = {16, 32, 64, 128, 256, 512, 0};
static const uint64_t tile_widths[] = {8, 16, 32, 64, 0};
static const uint64_t tile_heights[] = {2, 4, 8, 16, 0};

static bool is_open_launch(const gt_work *work, size_t kernel)
{
    return work->head->kind == GT_LOGGED_LAUNCH && work->kernel == kernel &&
           work->head->local[0] == 0;
}

/* ", 8, 16": those that divide that dimension in each of the kernel's launches. */
static const char *sizes_that_divide(const gt_captured *self, size_t kernel, size_t dimension,
                                     const uint64_t *sizes)
{
    const gt_iteration *request = &self->items[0];
    gt_text text = {.arena = self->arena};
    for (; *sizes != 0; sizes++) {
        bool divides = true;
        for (const gt_work *work = request->works; work < request->works + request->count; work++)
            divides = divides && (!is_open_launch(work, kernel) ||
                                  (dimension < work->head->dimensions &&
                                   work->head->global[dimension] % *sizes == 0));
        if (divides)
            gt_text_format(&text, ", %" PRIu64, *sizes);
    }
    return gt_text_string(&text);
}

void gt_capture_open_local_sizes(gt_captured *self)
{
    const gt_iteration *request = &self->items[0];
    gt_text lines = {.arena = self->arena};
    gt_text rules = {.arena = self->arena};
    bool *is_done = GT_NEW(self->arena, bool, self->log->kernel_count);
    size_t count = 0;
    for (const gt_work *work = request->works;
         work < request->works + request->count && count < MOST_PARAMETERS; work++) {
        if (!is_open_launch(work, work->kernel) || is_done[work->kernel])
            continue;
        is_done[work->kernel] = true;
        gt_captured_kernel *kernel = &self->kernels[work->kernel];
        const char *heights = sizes_that_divide(self, work->kernel, 1, tile_heights);
        const bool is_tiled = heights[0] != '\0';
        const char *widths =
            sizes_that_divide(self, work->kernel, 0, is_tiled ? tile_widths : line_sizes);
        if (widths[0] == '\0')
            continue;
        for (size_t i = 0; i < 1U + is_tiled; i++, count++) {
            const char *suffix = !is_tiled ? "local" : i == 0 ? "x" : "y";
            kernel->local[i] = gt_capture_take_name(
                self, gt_arena_format(self->arena, "%.32s_%s", kernel->stem, suffix));
            gt_text_format(&lines, "  %s: [%zu%s]\n", kernel->local[i], i,
                           i == 0 ? widths : heights);
        }
        if (is_tiled)
            gt_text_format(&rules, "  - %s > 0 || %s == 1\n", kernel->local[0], kernel->local[1]);
    }
    self->parameters = gt_text_string(&lines);
    self->rules = gt_text_string(&rules);
}
