#include "profile/profile.h"

#include "profile/document.h"
#include "profile/fields.h"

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

const json_t *gt_profile_entries(const gt_profile *profile)
{
    return json_object_get(profile->document.values, "machines");
}

const json_t *gt_profile_entry(const gt_profile *profile, const char *machine_id)
{
    return json_array_get(gt_profile_entries(profile),
                          gt_document_find(&profile->document, machine_id));
}
