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

static bool was_written(gt_followed *followed)
{
    const struct stat before = followed->status;
    struct stat *now = &followed->status;
    if (stat(followed->file.path, now) != 0)
        *now = (struct stat){0};
    return now->st_ino != before.st_ino || now->st_size != before.st_size ||
           now->st_ctim.tv_sec != before.st_ctim.tv_sec ||
           now->st_ctim.tv_nsec != before.st_ctim.tv_nsec;
}

/* Nothing tells who wrote a file. But a command writes what it builds from its first trial on, or
 * else as the settings take turns; a person who edits a script goes on to new versions. */
static bool looks_built(const gt_followed *followed, gt_value digest)
{
    const gt_values *before = &followed->rewrites;
    return !followed->file.runs_first &&
           (followed->written_at_once ||
            (followed->file.is_script ? gt_values_find(before, digest) < before->count
                                      : before->count > 0));
}

void gt_versions_look(gt_versions *versions,
                      void (*on_change)(void *context, const char *name, bool built), void *context)
{
    for (gt_followed *at = versions->files; at < versions->files + versions->count; at++) {
        if (at->built || !was_written(at))
            continue;
        at->written_at_once |= !versions->looked;
        const char *old = at->digest;
        at->digest = gt_program_digest(versions->arena, &at->file);
        if (gt_text_equal(at->digest, old))
            continue;
        const gt_value digest = gt_string(at->digest != NULL ? at->digest : "");
        at->built = looks_built(at, digest);
        gt_values_add(versions->arena, &at->rewrites, digest);
        on_change(context, at->file.name, at->built);
    }
    versions->looked = true;
}

const char *gt_versions_edited(const gt_versions *versions)
{
    for (const gt_followed *at = versions->files; at < versions->files + versions->count; at++) {
        if (at->rewrites.count > 0 && !at->built)
            return at->file.name;
    }
    return NULL;
}

/* A large package would fill a profile, so only the first files are named. */
static json_t *digests_new(const gt_versions *versions, bool scripts)
{
    const size_t most_named = 32;
    json_t *digests = json_object();
    uint64_t others = 0;
    for (size_t i = 0; i < versions->count; i++) {
        const gt_program_file *file = &versions->files[i].file;
        if (versions->files[i].built || file->is_listed || file->is_script != scripts ||
            file->digest == NULL)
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

void gt_versions_mark_changed(json_t *object, const char *name)
{
    json_t *marks = json_pack("{s{ss}}", file_keys[0], name, "changed");
    json_object_update_recursive(object, marks);
    json_decref(marks);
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
