#include "profile/profile.h"

#include "base/text.h"
#include "profile/entry.h"
#include "profile/fields.h"
#include "profile/store.h"

struct gt_profile {
    gt_document document;
};

gt_profile *gt_profile_load(gt_arena *arena, const char *path, gt_error *error)
{
    gt_profile *profile = GT_NEW(arena, gt_profile, 1);
    gt_bytes bytes = {0};
    const bool ok = gt_file_read(arena, path, GT_YAML_MAX_BYTES, &bytes, error) &&
                    gt_document_parse(arena, path, bytes, &profile->document, error);
    return ok ? profile : NULL;
}

void gt_profile_free(gt_profile *profile)
{
    if (profile != NULL)
        json_decref(profile->document.values);
}

const char *gt_profile_workload_name(const gt_profile *profile)
{
    return gt_field_string(json_object_get(profile->document.values, "workload"), "name");
}

const char *gt_profile_workload_path(gt_arena *arena, const gt_profile *profile)
{
    const gt_document *document = &profile->document;
    const char *file = gt_field_string(json_object_get(document->values, "workload"), "file");
    return file != NULL ? gt_store_resolve_path(arena, document->tree->start.source->path, file)
                        : NULL;
}

const json_t *gt_profile_entries(const gt_profile *profile)
{
    return json_object_get(profile->document.values, "machines");
}

const json_t *gt_profile_entry(const gt_profile *profile, const char *machine_id)
{
    return json_array_get(gt_profile_entries(profile),
                          gt_document_find(&profile->document, machine_id));
}

const json_t *gt_profile_entry_here(gt_arena *arena, const gt_profile *profile,
                                    const gt_machine *machine)
{
    const json_t *entry = gt_profile_entry(profile, gt_machine_id(arena, machine));
    if (entry != NULL)
        return entry;
    const gt_machine boardless = gt_machine_boardless(arena, machine);
    return gt_profile_entry(profile, gt_machine_id(arena, &boardless));
}

bool gt_profile_fail_no_entry(gt_arena *arena, const gt_profile *profile, const char *machine_id,
                              gt_error *error)
{
    const char *path = profile->document.tree->start.source->path;
    const json_t *entries = gt_profile_entries(profile);
    const size_t count = json_array_size(entries);
    if (count == 0)
        return GT_FAIL(error, GT_ERROR_FAILED, "%s has no entries. 'gputune run' writes one.",
                       path);
    gt_text ids = {.arena = arena};
    for (size_t i = 0; i < count; i++)
        gt_text_add_listed(&ids, gt_field_string(json_array_get(entries, i), "id"), i, count,
                           "and");
    return GT_FAIL(error, GT_ERROR_FAILED, "%s has no entry for '%s'. It has %s.", path, machine_id,
                   gt_text_string(&ids));
}
