/* Decides whether a run's entry replaces the stored one, and writes it under a lock. */
#include <errno.h>
#include <fcntl.h>
#include <math.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/interrupt.h"
#include "base/text.h"
#include "decide/compare.h"
#include "profile/fields.h"
#include "profile/profile.h"
#include "profile/splice.h"
#include "profile/store.h"

static const double least_tolerance = 0.10;

static bool check_workload(const char *path, const gt_document *document, const char *name,
                           gt_error *error)
{
    const json_t *stored = json_object_get(json_object_get(document->values, "workload"), "name");
    json_t *ours = gt_field_string_new(name);
    const bool same = json_equal(stored, ours);
    json_decref(ours);
    return same || GT_FAIL(error, GT_ERROR_INPUT,
                           "%s is the profile of the workload '%s', not of '%s'. If that was "
                           "renamed, change the name in the profile too.",
                           path, json_string_value(stored), name);
}

bool gt_store_read_target(gt_arena *arena, const char *path, const char *workload_name,
                          gt_document *document, gt_error *error)
{
    gt_bytes bytes = {"", 0};
    if (gt_file_exists(path) && !gt_file_is_stream(path) &&
        !gt_file_read(arena, path, GT_YAML_MAX_BYTES, &bytes, error))
        return false;
    if (strspn(bytes.data, " \t\r\n") == bytes.length)
        return true;
    if (gt_document_parse(arena, path, bytes, document, error) &&
        check_workload(path, document, workload_name, error) && gt_splice_check(document, error))
        return true;
    gt_error_append(error, "\n%s is left as it is. Mend it, delete it, or write elsewhere with -o.",
                    path);
    return false;
}

bool gt_profile_check_target(const char *path, const char *workload_name, gt_error *error)
{
    gt_arena scratch = {0};
    gt_document document = {0};
    const bool ok = gt_file_check_writable(path, error) &&
                    gt_store_read_target(&scratch, path, workload_name, &document, error);
    json_decref(document.values);
    gt_arena_release(&scratch);
    return ok;
}

bool gt_profile_check_room(const char *path, const char *workload_name, const json_t *entry,
                           gt_error *error)
{
    gt_arena scratch = {0};
    gt_document document = {0};
    const bool ok = gt_store_read_target(&scratch, path, workload_name, &document, error) &&
                    (document.values == NULL ||
                     gt_splice_entry(&scratch, &document, entry, &(gt_bytes){0}, error));
    json_decref(document.values);
    gt_arena_release(&scratch);
    return ok;
}

static bool same_field(const json_t *a, const json_t *b, const char *key)
{
    return gt_field_equal(json_object_get(a, key), json_object_get(b, key));
}

/* Tail latencies and CPU use wander too much to be held to this, unless they are the goal. */
static bool figures_stand(gt_arena *arena, const json_t *stored, const json_t *entry)
{
    const gt_metrics old = gt_field_metrics(arena, json_object_get(stored, "result"));
    const gt_metrics now = gt_field_metrics(arena, json_object_get(entry, "result"));
    const double margin = hypot(gt_field_margin(json_object_get(stored, "result"), GT_THROUGHPUT),
                                gt_field_margin(json_object_get(entry, "result"), GT_THROUGHPUT));
    const char *const compared[] = {GT_THROUGHPUT, gt_field_goal(arena, entry).metric};
    for (size_t i = 0; i < GT_COUNT(compared); i++) {
        const double before = gt_metrics_get(&old, compared[i]);
        const double after = gt_metrics_get(&now, compared[i]);
        if (!isnan(after) && !(fabs(after - before) <= least_tolerance * fabs(before)) &&
            (!isfinite(margin) || gt_order_of(after / before, margin) != GT_ORDER_UNDECIDED))
            return false;
    }
    return true;
}

/* A run that couldn't confirm its answer doesn't replace one that did. */
static bool entry_stands(gt_arena *arena, const gt_document *document, const json_t *entry,
                         const gt_evidence *evidence)
{
    const json_t *stored = json_array_get(json_object_get(document->values, "machines"),
                                          gt_document_find(document, gt_field_string(entry, "id")));
    const bool confirmed =
        json_is_true(json_object_get(json_object_get(stored, "result"), "confirmed"));
    const json_t *old_baseline = json_object_get(stored, "baseline");
    const json_t *baseline = json_object_get(entry, "baseline");
    static const char *const keys[] = {"match",   "workload_digest", "headers_digest",
                                       "scripts", "programs",        "goal"};
    for (size_t i = 0; i < GT_COUNT(keys); i++) {
        if (!same_field(stored, entry, keys[i]))
            return false;
    }
    return (json_object_get(stored, "exec") != NULL) == (json_object_get(entry, "exec") != NULL) &&
           same_field(old_baseline, baseline, "assumed") &&
           same_field(old_baseline, baseline, "settings") &&
           (confirmed && !evidence->verdict.confirmed
                ? evidence->verdict.stored_is_sound
                : confirmed == evidence->verdict.confirmed &&
                      same_field(stored, entry, "settings") && figures_stand(arena, stored, entry));
}

const char *gt_store_resolve_path(gt_arena *arena, const char *profile, const char *path)
{
    if (strncmp(path, "~/", 2) == 0)
        return gt_arena_format(arena, "%s%s", gt_folder_of_user(arena), path + 1);
    const char *beside = gt_path_join(arena, gt_path_folder(arena, profile), path);
    const char *real =
        gt_path_join(arena, gt_path_folder(arena, gt_path_resolve(arena, profile)), path);
    const bool same = gt_text_equal(gt_path_resolve(arena, beside), gt_path_resolve(arena, real));
    return gt_file_exists(real) && !same ? real : beside;
}

/* Without links, and with one final slash. */
static const char *real_folder(gt_arena *arena, const char *path)
{
    const char *folder = gt_path_resolve(arena, gt_path_folder(arena, path));
    return strcmp(folder, "/") == 0 ? folder : gt_arena_format(arena, "%s/", folder);
}

const char *gt_store_relative_path(gt_arena *arena, const char *profile, const char *path)
{
    if (gt_file_is_stream(profile))
        return gt_path_name(path);
    const char *from = real_folder(arena, gt_path_resolve(arena, profile));
    const char *to = real_folder(arena, path);
    size_t shared = 0;
    for (size_t i = 0; from[i] != '\0' && from[i] == to[i]; i++)
        shared = from[i] == '/' ? i + 1 : shared;
    const char *home = real_folder(arena, gt_arena_format(arena, "%s/.", gt_folder_of_user(arena)));
    if (strlen(home) > shared && strncmp(to, home, strlen(home)) == 0)
        return gt_arena_format(arena, "~/%s%s", to + strlen(home), gt_path_name(path));
    gt_text text = {.arena = arena};
    for (const char *at = from + shared; *at != '\0'; at++)
        gt_text_add(&text, *at == '/' ? "../" : "");
    gt_text_format(&text, "%s%s", to + shared, gt_path_name(path));
    return gt_text_string(&text);
}

/* A file beside the profile, since the profile itself is replaced, and a folder can't be locked
 * over NFS. Its holder removes it, so a waiter checks that what it got is still there. */
static int take_lock(const char *path, gt_error *error)
{
    while (!gt_interrupted()) {
        int descriptor = open(path, O_RDWR | O_CREAT | O_CLOEXEC | O_NOFOLLOW, 0666);
        if (descriptor < 0 && errno == EACCES) /* another user's */
            descriptor = open(path, O_RDONLY | O_CREAT | O_CLOEXEC | O_NOFOLLOW, 0666);
        if (descriptor < 0) {
            gt_error_set(error, errno == ENOSPC ? GT_ERROR_MISSING : GT_ERROR_INPUT,
                         "can't make the lock %s: %s", path, strerror(errno));
            return -1;
        }
        /* On a file system without locks, the rename still keeps the profile whole. */
        const bool settled = flock(descriptor, LOCK_EX) == 0 || errno != EINTR;
        struct stat held;
        struct stat named;
        if (settled && fstat(descriptor, &held) == 0 && stat(path, &named) == 0 &&
            held.st_ino == named.st_ino)
            return descriptor;
        close(descriptor);
    }
    gt_error_set(error, GT_ERROR_INTERRUPTED, "interrupted before the profile was written");
    return -1;
}

typedef struct update {
    const char *path;
    const char *workload_name;
    const char *workload_path;
    const gt_evidence *evidence;
    const json_t *entry;
    bool rewrite;
    gt_store_outcome outcome;
} update;

static gt_bytes first_text(gt_arena *arena, const update *job)
{
    json_t *workload = json_pack(
        "{so so}", "name", gt_field_string_new(job->workload_name), "file",
        gt_field_string_new(gt_store_relative_path(arena, job->path, job->workload_path)));
    const gt_bytes text = gt_splice_first(arena, workload, job->entry);
    json_decref(workload);
    return text;
}

static bool apply(gt_arena *arena, void *context, gt_error *error)
{
    update *job = context;
    gt_store_outcome *outcome = &job->outcome;
    gt_document document = {0};
    gt_bytes text = {0};
    bool ok = gt_store_read_target(arena, job->path, job->workload_name, &document, error);
    if (ok && document.values == NULL) {
        *outcome = GT_STORE_CREATED;
        text = first_text(arena, job);
    } else if (ok && !job->rewrite && entry_stands(arena, &document, job->entry, job->evidence)) {
        *outcome = GT_STORE_KEPT;
    } else if (ok) {
        *outcome = GT_STORE_UPDATED;
        ok = gt_splice_entry(arena, &document, job->entry, &text, error);
    }
    json_decref(document.values);
    return ok &&
           (*outcome == GT_STORE_KEPT || gt_file_replace(job->path, text.data, text.length, error));
}

bool gt_store_locked(const char *path, bool (*work)(gt_arena *, void *context, gt_error *),
                     void *context, gt_error *error)
{
    gt_arena scratch = {0};
    const bool stream = gt_file_is_stream(path);
    const char *lock_path =
        gt_arena_format(&scratch, "%s.gputune-lock", gt_path_resolve(&scratch, path));
    const int lock = stream ? -1 : take_lock(lock_path, error);
    const bool ok = (stream || lock >= 0) && work(&scratch, context, error);
    if (lock >= 0) {
        unlink(lock_path);
        close(lock);
    }
    gt_arena_release(&scratch);
    return ok;
}

bool gt_profile_store(const char *path, const char *workload_name, const char *workload_path,
                      const gt_evidence *evidence, const json_t *entry, bool rewrite,
                      gt_store_outcome *outcome, gt_error *error)
{
    update job = {path, workload_name, workload_path, evidence, entry, rewrite, GT_STORE_KEPT};
    const bool ok = gt_store_locked(path, apply, &job, error);
    *outcome = job.outcome;
    return ok;
}
