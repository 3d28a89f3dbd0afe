#include "cli/command_draft.h"

#include <stdio.h>
#include <string.h>

#include "base/file.h"
#include "workload/draft/draft.h"

bool gt_command_draft_write(const gt_call *call, const char *path, bool *written, gt_error *error)
{
    const char *text = gt_draft_command(call->arena, call->rest, call->rest_count,
                                        gt_path_folder(call->arena, path), error);
    if (text == NULL)
        return false;
    const size_t length = strlen(text);
    if (!gt_file_exists(path)) {
        if (!gt_file_replace(path, text, length, error))
            return false;
        gt_print_note("Wrote %s\n", path);
        *written = true;
        return true;
    }
    gt_bytes old;
    return (gt_file_read(call->arena, path, length, &old, error) && old.length == length &&
            memcmp(old.data, text, length) == 0) ||
           GT_FAIL(error, GT_ERROR_INPUT,
                   "%s is there already, and is not what this command would give. Tune it with "
                   "'gputune run %s', or name another: gputune run other.yaml -- COMMAND...",
                   path, path);
}

void gt_command_draft_withdraw(const char *path, const gt_trials *trials)
{
    for (size_t i = 0; i < trials->count; i++) {
        if (trials->items[i]->result.status == GT_STATUS_OK)
            return;
    }
    if (remove(path) == 0)
        gt_print_note("Removed %s again, since the command never worked\n", path);
}
