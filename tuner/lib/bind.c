/* Applies an entry's affinity to the caller's process. */
#include <string.h>

#include "lib/lib.h"

typedef struct binding_job {
    const gputune_entry *entry;
    const char *pci;
} binding_job;

static gputune_status bind_process(gt_arena *arena, void *context, gt_error *error)
{
    const binding_job *job = context;
    const gt_knob *knob = &gt_knobs[GT_KNOB_AFFINITY];
    const char *inherit = knob->words[0];
    gt_value affinity;
    if (!knob->parse(knob, arena, gputune_string(job->entry, knob->name, inherit), &affinity,
                     error))
        return GPUTUNE_ERROR_INVALID;
    if (strcmp(affinity.string, inherit) == 0) /* the program may have pinned threads itself */
        return GPUTUNE_OK;
    /* A `device` that is no address says nothing of what is near it. */
    const gt_placement placement = {
        .affinity = affinity.string,
        .pci = job->pci != NULL ? job->pci : gputune_string(job->entry, "device", ""),
        .shares = 1};
    const gt_host *host = job->entry->profile->host;
    gt_binding binding;
    return gt_host_resolve(host, arena, &placement, &binding, error) &&
                   gt_host_bind(host, &binding, error)
               ? GPUTUNE_OK
               : GPUTUNE_ERROR_SYSTEM;
}

gputune_status gputune_bind(const gputune_entry *entry, const char *pci, gputune_error *error)
{
    gt_arena arena = {0};
    binding_job job = {entry, pci};
    const gputune_status status = gt_lib_call(&arena, bind_process, &job, error);
    gt_arena_release(&arena);
    return status;
}
