#include "cli/gather.h"

#include <inttypes.h>

#include "base/text.h"
#include "trials/log.h"
#include "trials/log_lines.h"

typedef struct gathering {
    const gt_session *session;
    json_t *own; /* the header that this run would write */
    gt_trials *trials;
    const char *first; /* the log that gave the count of shards */
    uint32_t count;
    const char **paths; /* by shard; NULL where there is no log */
    json_t *unfinished;
    uint32_t ended; /* shards whose search ran to its end, or to that of its budget */
} gathering;

static bool place_shard(gathering *all, const char *path, gt_shard shard, gt_error *error)
{
    if (shard.count == 0)
        return GT_FAIL(error, GT_ERROR_INPUT, "is not the log of a shard");
    if (all->first == NULL) {
        all->first = path;
        all->count = shard.count;
        all->paths = GT_NEW(all->session->arena, const char *, shard.count);
    }
    if (shard.count != all->count)
        return GT_FAIL(error, GT_ERROR_INPUT,
                       "is one of %" PRIu32 " shards, but %s is one of %" PRIu32, shard.count,
                       all->first, all->count);
    if (all->paths[shard.index] != NULL)
        return GT_FAIL(error, GT_ERROR_INPUT, "holds shard %" PRIu32 ", and so does %s",
                       shard.index, all->paths[shard.index]);
    all->paths[shard.index] = path;
    return true;
}

static void note_differences(const gathering *all, const char *path, const json_t *header)
{
    if (!gt_text_equal(gt_log_text(header, "drivers"), gt_log_text(all->own, "drivers")))
        gt_print_note("%s was measured with other devices or drivers: %s\n", path,
                      gt_log_text(header, "drivers"));
    if (!json_equal(json_object_get(header, "sweep"), json_object_get(all->own, "sweep")))
        gt_print_note("%s was measured on other cores (%s), which gave affinity other values: the "
                      "shards may have overlapped or left gaps\n",
                      path, gt_log_text(header, "cpus"));
}

/* The baseline is measured here again, so that one faulty node can't spoil it for all. */
static void take_trials(gathering *all, const char *path, const gt_log_content *content)
{
    size_t taken = 0;
    for (size_t i = 0; i < content->trials.count; i++) {
        const gt_trial *trial = content->trials.items[i];
        if (trial->request.phase == GT_PHASE_BASELINE)
            continue;
        *GT_PUSH(all->session->arena, all->trials->items, all->trials->count) = trial;
        taken++;
    }
    all->ended += content->finished;
    if (content->finished && !content->cut)
        return;
    const gt_shard shard = gt_log_header_shard(content->header);
    json_array_append_new(all->unfinished, json_integer(shard.index));
    gt_print_note("Shard %" PRIu32 " is unfinished%s; its %zu trial%s kept (%s)\n", shard.index,
                  content->cut ? ", as its budget ran out" : "", taken,
                  taken == 1 ? " is" : "s are", path);
}

static bool gather_log(gathering *all, const char *path, gt_error *error)
{
    gt_log_content content;
    if (!gt_log_read(all->session, path, &content, error)) {
        gt_error_append(error, ". All that follows --from is read as a log; the workload goes "
                               "before it.");
        return false;
    }
    if (content.header == NULL) {
        gt_print_note("%s is empty: its shard was stopped as it began\n", path);
        return true;
    }
    const bool ok = gt_log_header_fits(content.header, all->own, error) &&
                    place_shard(all, path, gt_log_header_shard(content.header), error);
    if (ok) {
        note_differences(all, path, content.header);
        take_trials(all, path, &content);
    } else {
        gt_error_prepend(error, "%s ", path);
    }
    json_decref(content.header);
    return ok;
}

static json_t *report_missing(const gathering *all)
{
    json_t *missing = json_array();
    for (uint32_t i = 0; i < all->count; i++) {
        if (all->paths[i] != NULL)
            continue;
        const uint32_t first = i;
        json_array_append_new(missing, json_integer(i));
        while (i + 1 < all->count && all->paths[i + 1] == NULL)
            json_array_append_new(missing, json_integer(++i));
        if (first == i)
            gt_print_note("Shard %" PRIu32 " is missing: its settings were not tried\n", i);
        else
            gt_print_note("Shards %" PRIu32 " to %" PRIu32
                          " are missing: their settings were not tried\n",
                          first, i);
    }
    return missing;
}

bool gt_gather_shards(const gt_call *call, const gt_session *session, gt_trials *trials,
                      gt_gathered *gathered, gt_error *error)
{
    gathering all = {.session = session,
                     .own = gt_log_header_new(session),
                     .trials = trials,
                     .unfinished = json_array()};
    bool ok = true;
    for (size_t i = 0; ok && i < call->option_count; i++) {
        if (gt_text_equal(call->options[i].option->name, "from"))
            ok = gather_log(&all, call->options[i].value, error);
    }
    ok = ok && (all.count > 0 || GT_FAIL(error, GT_ERROR_INPUT, "every log is empty"));
    if (ok)
        *gathered = (gt_gathered){json_pack("{sI so sO}", "count", (json_int_t)all.count, "missing",
                                            report_missing(&all), "unfinished", all.unfinished),
                                  all.count - all.ended,
                                  all.ended < all.count || json_array_size(all.unfinished) > 0};
    json_decref(all.unfinished);
    json_decref(all.own);
    return ok;
}
