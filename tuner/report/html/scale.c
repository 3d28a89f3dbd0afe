#include "report/html/scale.h"

#include <math.h>

enum {
    MOST_TICKS = 12,
    TICKS_WHEN_NARROW = 4,
};

/* Keeps every sum and difference of a command's own figures finite. */
static const double largest = 1e300;

typedef struct ticks {
    double values[MOST_TICKS];
    size_t count;
} ticks;

gt_scale gt_scale_around(double low, double high, gt_unit unit)
{
    gt_scale scale = {.unit = unit, .logarithmic = low > 1 / largest};
    low = fmin(fmax(low, -largest), largest);
    high = fmin(fmax(high, -largest), largest);
    if (scale.logarithmic) {
        const double margin = fmin(2, fmax(1.05, pow(high / low, 0.06)));
        scale.low = low / margin;
        scale.high = high * margin;
    } else {
        const double margin = fmax(0.05 * fmax(high - low, fabs(low)), high > low ? 0 : 1);
        scale.low = low - margin;
        scale.high = high + margin;
    }
    return scale;
}

double gt_scale_percent(const gt_scale *scale, double value)
{
    const double share = scale->logarithmic
                             ? (log(value) - log(scale->low)) / (log(scale->high) - log(scale->low))
                             : (value - scale->low) / (scale->high - scale->low);
    return 100 * fmin(1, fmax(0, share));
}

static void add_tick(ticks *all, const gt_scale *scale, double value)
{
    if (value >= scale->low && value <= scale->high && all->count < MOST_TICKS)
        all->values[all->count++] = value;
}

static void add_even_ticks(ticks *all, const gt_scale *scale)
{
    const double least = fmax((scale->high - scale->low) / 7, scale->whole ? 1 : 1 / largest);
    const double power = pow(10, floor(log10(least)));
    const double step = power * (least <= power       ? 1
                                 : least <= 2 * power ? 2
                                 : least <= 5 * power ? 5
                                                      : 10);
    const double first = ceil(scale->low / step);
    for (int i = 0; i < MOST_TICKS; i++)
        add_tick(all, scale, (first + i) * step);
}

static ticks ticks_of(const gt_scale *scale)
{
    ticks all = {0};
    const double decades = scale->logarithmic ? log10(scale->high) - log10(scale->low) : 0;
    if (decades < 1) {
        add_even_ticks(&all, scale);
        return all;
    }
    const int stride = (int)ceil(decades / 9);
    for (int decade = (int)floor(log10(scale->low)); decade <= log10(scale->high);
         decade += stride) {
        add_tick(&all, scale, pow(10, decade));
        if (decades < 3) {
            add_tick(&all, scale, 2 * pow(10, decade));
            add_tick(&all, scale, 5 * pow(10, decade));
        }
    }
    return all;
}

static const char *label_of(gt_arena *arena, double value, gt_unit unit)
{
    static const char *const prefixes[] = {"", "k", "M", "G", "T"};
    if (value == 0)
        return "0";
    if (unit == GT_UNIT_TIME)
        return gt_format_quantity(arena, value, unit);
    const double thousands = floor(log10(fabs(value)) / 3 + 1e-9);
    const size_t prefix = thousands > 0 && thousands <= 4 ? (size_t)thousands : 0;
    return gt_arena_format(arena, unit == GT_UNIT_BYTES ? "%.4g %sB" : "%.4g%s",
                           value / pow(1000, (double)prefix), prefixes[prefix]);
}

void gt_scale_draw(gt_text *svg, const gt_scale *scale, bool upright)
{
    const ticks all = ticks_of(scale);
    const size_t stride = (all.count + TICKS_WHEN_NARROW - 1) / TICKS_WHEN_NARROW;
    for (size_t i = 0; i < all.count; i++) {
        const double along = gt_scale_percent(scale, all.values[i]);
        const char *label = label_of(svg->arena, all.values[i], scale->unit);
        if (upright) {
            gt_text_format(svg,
                           "<line class=\"grid\" x2=\"100%%\" y1=\"%.2f%%\" y2=\"%.2f%%\"/>"
                           "<text x=\"-6\" y=\"%.2f%%\" dy=\"4\" text-anchor=\"end\">%s</text>\n",
                           100 - along, 100 - along, 100 - along, label);
            continue;
        }
        gt_text_format(
            svg,
            "<line class=\"grid\" x1=\"%.2f%%\" x2=\"%.2f%%\" y2=\"100%%\"/>"
            "<text%s x=\"%.2f%%\" y=\"100%%\" dy=\"16\" text-anchor=\"middle\">%s</text>\n",
            along, along, i % stride != 0 ? " class=\"spare\"" : "", along, label);
    }
}
