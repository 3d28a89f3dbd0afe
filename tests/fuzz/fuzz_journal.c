/* A trial log. What is read from it must be fit to be logged again, and to be listed as CSV. */
#include "fuzz.h"
#include "report/csv.h"
#include "trials/log.h"
#include "trials/log_lines.h"

void fuzz(gt_arena *arena, gt_bytes input)
{
    gt_value batches[] = {gt_integer(1), gt_integer(2)};
    gt_session *session = GT_NEW(arena, gt_session, 1);
    session->arena = arena;
    session->sweep.space = (gt_space){{{"batch", {batches, GT_COUNT(batches)}}}, .axis_count = 1};
    gt_error error;
    gt_log_content content;
    put_file("input.jsonl", input);
    if (!gt_log_read(session, "input.jsonl", &content, &error)) {
        require_refusal(&error);
        return;
    }
    require(content.sound_bytes <= input.length, "the sound part lies within the log", "");
    require(gt_log_header_fits(content.header, content.header, &error), "it fits itself", "");
    gt_log_header_shard(content.header);
    json_decref(content.header);
    for (size_t i = 0; i < content.trials.count; i++) {
        json_t *line = gt_log_trial_new(content.trials.items[i]);
        require(gt_log_trial_read(session, line) != NULL, "a trial reads back", "");
        json_decref(line);
    }
    require_clean(arena, gt_report_csv(arena, &content.trials));
}
