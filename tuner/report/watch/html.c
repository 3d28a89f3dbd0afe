#include "report/watch/html.h"

#include <math.h>

#include "report/html/frame.h"
#include "report/html/scale.h"
#include "report/watch/text.h"

enum {
    MOST_LANES = 12
};
/* Of a lane: wide enough to be seen. */
static const double narrowest = 0.001;

/* Uploads, kernels and downloads have the colours that a workload's timelines give them. */
static const char *const colours[GT_USE_COUNT] = {
    [GT_USE_BUILD] = "c4",    [GT_USE_ALLOCATE] = "c5", [GT_USE_UPLOAD] = "c0",
    [GT_USE_DOWNLOAD] = "c2", [GT_USE_LAUNCH] = "c1",   [GT_USE_WAIT] = "c6",
    [GT_USE_HOST] = "c3",
};

typedef struct watch_sheet {
    gt_sheet sheet; /* first, so that a picture can find the facts */
    const gt_facts *facts;
} watch_sheet;

static void draw_shares(gt_sheet *sheet)
{
    const gt_facts *facts = ((const watch_sheet *)sheet)->facts;
    if (facts->calls == 0)
        return;
    sheet->page.heading = gt_watch_shares_heading(&sheet->page);
    gt_text *html = gt_sheet_begin(sheet);
    gt_text_add(html, "<div class=\"card bars uses\">\n");
    for (gt_use use = 0; use < GT_USE_COUNT; use++) {
        const double share = facts->loop.use_ns[use] / fmax(facts->loop.ns, 1);
        gt_text_format(html,
                       "<span>%s</span><i class=\"%s\" style=\"width:%.1f%%\"></i><span "
                       "class=\"figure\">%s</span>\n",
                       gt_use_name(use), colours[use], 100 * share,
                       gt_html_escape(html->arena, gt_section_busy_share(&sheet->page, share)));
    }
    gt_text_add(html, "</div>\n");
}

static bool is_shown(const gt_facts *facts, const gt_moment *moment)
{
    return moment->end_ns > facts->sample_start_ns && moment->start_ns < facts->sample_end_ns;
}

static bool shares_lane(const gt_moment *a, const gt_moment *b)
{
    return a->on_device == b->on_device && a->track == b->track;
}

/* A mark that the one before it would hide is left out. Returns the share that is busy. */
static double add_marks(gt_text *svg, const gt_facts *facts, const gt_moment *lane)
{
    const double length_ns = (double)(facts->sample_end_ns - facts->sample_start_ns);
    double busy = 0, drawn_to = 0;
    for (const gt_moment *at = lane; at < facts->moments + facts->moment_count; at++) {
        if (!shares_lane(at, lane) || !is_shown(facts, at))
            continue;
        const double from = fmax((double)(at->start_ns - facts->sample_start_ns) / length_ns, 0);
        const double to = fmin((double)(at->end_ns - facts->sample_start_ns) / length_ns, 1);
        busy += to - from;
        if (to - from < narrowest && to <= drawn_to)
            continue;
        drawn_to = from + fmax(to - from, narrowest);
        gt_text_format(
            svg,
            "<rect class=\"%s\" x=\"%.2f%%\" width=\"%.2f%%\" height=\"100%%\"><title>%s: "
            "%s%s%s</title></rect>\n",
            colours[at->use], 100 * from, 100 * (drawn_to - from),
            gt_html_escape(svg->arena, at->name),
            gt_format_quantity(svg->arena, (double)(at->end_ns - at->start_ns), GT_UNIT_TIME),
            at->bytes > 0 ? ", " : "",
            at->bytes > 0 ? gt_format_quantity(svg->arena, (double)at->bytes, GT_UNIT_BYTES) : "");
    }
    return fmin(busy, 1);
}

static void add_lanes(gt_sheet *sheet, const gt_facts *facts, bool on_device)
{
    gt_text *html = &sheet->page.text;
    const gt_moment *lanes[MOST_LANES];
    size_t count = 0;
    for (const gt_moment *at = facts->moments;
         at < facts->moments + facts->moment_count && count < MOST_LANES; at++) {
        size_t lane = 0;
        while (lane < count && !shares_lane(lanes[lane], at))
            lane++;
        if (lane < count || at->on_device != on_device || !is_shown(facts, at))
            continue;
        lanes[count++] = at;
        gt_text_format(html, "<span>%s</span><svg class=\"lane\" height=\"28\">\n",
                       gt_moment_track_name(html->arena, at));
        const double busy = add_marks(html, facts, at);
        gt_text_format(html, "</svg><small>%s</small>\n",
                       gt_html_escape(html->arena, gt_section_busy_share(&sheet->page, busy)));
    }
}

static void draw_timeline(gt_sheet *sheet)
{
    const gt_facts *facts = ((const watch_sheet *)sheet)->facts;
    const double length_ns = (double)(facts->sample_end_ns - facts->sample_start_ns);
    if (length_ns <= 0)
        return;
    gt_text *html = gt_sheet_begin(sheet);
    gt_text_add(html, "<figure><div class=\"lanes\">\n");
    add_lanes(sheet, facts, false);
    add_lanes(sheet, facts, true);
    gt_text_add(html, "<span></span><svg height=\"5\" style=\"margin-bottom:1.2rem\">\n");
    gt_scale_draw(html, &(gt_scale){.unit = GT_UNIT_TIME, .high = length_ns}, false);
    gt_text_add(html, "</svg></div><div class=\"legend\">");
    for (gt_use use = 0; use < GT_USE_COUNT; use++)
        gt_text_format(html, "<span><i class=\"%s\"></i>%s</span>", colours[use],
                       use == GT_USE_HOST ? "other calls" : gt_use_name(use));
    gt_text_format(html,
                   "</div><figcaption>%s, from %s into the run. A thread's lane has its calls, and "
                   "a queue's what the "
                   "device did. On the right is the share of the time that each is "
                   "busy.</figcaption></figure>\n",
                   facts->iterations > 0 ? "A few iterations" : "The first calls",
                   gt_format_quantity(html->arena, (double)facts->sample_start_ns, GT_UNIT_TIME));
}

const char *gt_watch_html(gt_arena *arena, const json_t *document, const gt_facts *facts)
{
    static const gt_picture pictures[] = {{gt_watch_section_shares, draw_shares},
                                          {gt_watch_section_timeline, draw_timeline},
                                          {NULL, NULL}};
    watch_sheet page = {{.page = gt_watch_page_begin(arena, document)}, facts};
    return gt_sheet_draw(&page.sheet, gt_watch_sections, pictures);
}
