#include "trials/versions.h"

#include <inttypes.h>
#include <string.h>
#include <xxhash.h>

#include "base/text.h"

static const char headers_key[] = "headers_digest";
static const char *const file_keys[] = {"scripts", "programs"};

bool gt_versions_init(gt_versions *versions, gt_arena *arena, const gt_workload *workload,
                      gt_error *error)
{
    gt_headers headers;
    if (!gt_workload_headers(arena, workload, &headers, error))
        return false;
    const gt_command_files found = gt_workload_command_files(arena, workload, NULL, 0);
    *versions =
        (gt_versions){arena, headers.digest, GT_NEW(arena, gt_followed, found.program_count),
                      .count = found.program_count};
    for (size_t i = 0; i < found.program_count; i++) {
        versions->files[i] = (gt_followed){found.programs[i], .digest = found.programs[i].digest};
        stat(found.programs[i].path, &versions->files[i].status);
    }
    return true;
}

/* The file is read again only if it has been written. */
static bool has_changed(gt_arena *arena, gt_followed *followed)
{
    const struct stat before = followed->status;
    struct stat *now = &followed->status;
    if (stat(followed->file.path, now) != 0)
        *now = (struct stat){0};
    if (now->st_ino == before.st_ino && now->st_size == before.st_size &&
        now->st_ctim.tv_sec == before.st_ctim.tv_sec &&
        now->st_ctim.tv_nsec == before.st_ctim.tv_nsec)
        return false;
    const char *old = followed->digest;
    followed->digest = gt_program_digest(arena, &followed->file);
    return !gt_text_equal(followed->digest, old);
}

void gt_versions_look(gt_versions *versions, void (*on_built)(void *context, const char *name),
                      void *context)
{
    for (size_t i = 0; i < versions->count; i++) {
        gt_followed *followed = &versions->files[i];
        if (followed->built || !has_changed(versions->arena, followed))
            continue;
        followed->built = ++followed->rewrites > 1 || !versions->looked;
        if (followed->built)
            on_built(context, followed->file.name);
    }
    versions->looked = true;
}

/* A large package would fill a profile, so only the first files are named. */
static json_t *digests_new(const gt_versions *versions, bool scripts)
{
    const size_t most_named = 32;
    json_t *digests = json_object();
    uint64_t others = 0;
    for (size_t i = 0; i < versions->count; i++) {
        const gt_program_file *file = &versions->files[i].file;
        if (versions->files[i].built || file->is_script != scripts || file->digest == NULL)
            continue;
        if (json_object_size(digests) < most_named)
            json_object_set_new(digests, file->name, json_string(file->digest));
        else
            others = XXH3_64bits_withSeed(file->digest, strlen(file->digest), others);
    }
    if (others != 0)
        json_object_set_new(digests, "(others)", json_sprintf("%016" PRIx64, others));
    return digests;
}

void gt_versions_put(const gt_versions *versions, json_t *object)
{
    if (versions->headers != NULL)
        json_object_set_new(object, headers_key, json_string(versions->headers));
    for (size_t k = 0; k < GT_COUNT(file_keys); k++) {
        json_t *digests = digests_new(versions, k == 0);
        if (json_object_size(digests) > 0)
            json_object_set(object, file_keys[k], digests);
        json_decref(digests);
    }
}

void gt_versions_remove(json_t *object)
{
    json_object_del(object, headers_key);
    for (size_t k = 0; k < GT_COUNT(file_keys); k++)
        json_object_del(object, file_keys[k]);
}

void gt_versions_forget(json_t *object, const char *name)
{
    for (size_t k = 0; k < GT_COUNT(file_keys); k++)
        json_object_del(json_object_get(object, file_keys[k]), name);
}

json_t *gt_versions_known_new(const json_t *stored, const json_t *now)
{
    json_t *known = json_object();
    if (json_object_get(stored, headers_key) != NULL) {
        json_t *digest = json_object_get(now, headers_key);
        json_object_set(known, headers_key, digest != NULL ? digest : json_null());
    }
    for (size_t k = 0; k < GT_COUNT(file_keys); k++) {
        json_t *digests = json_object();
        const char *name = NULL;
        json_t *digest = NULL;
        json_object_foreach (json_object_get(now, file_keys[k]), name, digest) {
            if (json_object_get(json_object_get(stored, file_keys[k]), name) != NULL)
                json_object_set(digests, name, digest);
        }
        json_object_set_new(known, file_keys[k], digests);
    }
    return known;
}

const char *gt_versions_changed(const json_t *stored, const json_t *now)
{
    const json_t *headers = json_object_get(stored, headers_key);
    if (headers != NULL && !json_equal(headers, json_object_get(now, headers_key)))
        return "a header";
    for (size_t k = 0; k < GT_COUNT(file_keys); k++) {
        const char *name = NULL;
        const json_t *digest = NULL;
        json_object_foreach (json_object_get(stored, file_keys[k]), name, digest) {
            if (!json_equal(digest, json_object_get(json_object_get(now, file_keys[k]), name)))
                return name;
        }
    }
    return NULL;
}
