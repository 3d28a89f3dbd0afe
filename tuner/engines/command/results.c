#include "engines/command/results.h"

#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <xxhash.h>

#include "base/text.h"
#include "engines/command/contents.h"
#include "engines/command/reading.h"

enum {
    COARSEST_TIMESTAMP_SECONDS = 2, /* FAT's */
    MOST_WRONG_KEPT = 8,
};

static void set_modified(const char *path, struct timespec modified)
{
    utimensat(AT_FDCWD, path, (const struct timespec[]){{.tv_nsec = UTIME_OMIT}, modified}, 0);
}

static bool is_untouched(const gt_collected *file)
{
    struct stat status;
    return file->dated_back && stat(file->path, &status) == 0 &&
           status.st_mtim.tv_sec == file->modified.tv_sec - COARSEST_TIMESTAMP_SECONDS &&
           status.st_mtim.tv_nsec == file->modified.tv_nsec;
}

/* An earlier run's file would pass for this one's, but it isn't ours to remove. */
static void date_back(gt_results *results, gt_collected *file)
{
    struct stat status;
    for (const gt_collected *other = results->items; other < file; other++) {
        if (gt_text_equal(other->path, file->path))
            return;
    }
    if (stat(file->path, &status) != 0)
        return;
    file->dated_back = true;
    file->modified = status.st_mtim;
    set_modified(file->path, (struct timespec){status.st_mtim.tv_sec - COARSEST_TIMESTAMP_SECONDS,
                                               status.st_mtim.tv_nsec});
}

void gt_results_await(gt_results *results, const gt_workload *workload, const gt_launch *launches,
                      size_t count)
{
    results->outputs = workload->command.output_count;
    results->count = count * results->outputs;
    results->items = GT_NEW(results->arena, gt_collected, results->count);
    for (size_t i = 0; i < results->count; i++) {
        gt_collected *item = &results->items[i];
        item->copy = i / results->outputs;
        item->number = i % results->outputs;
        item->output = &workload->command.outputs[item->number];
        const char *name = launches[item->copy].output_files[item->number];
        if (name == NULL)
            continue;
        item->path = gt_path_join(results->arena, workload->folder, name);
        date_back(results, item);
    }
}

static bool collect_matches(gt_arena *arena, gt_collected *item, const gt_copy *copy,
                            gt_error *error)
{
    gt_text matches = {.arena = arena};
    for (size_t i = 0; i < copy->output_count; i++) {
        if (!gt_reading_all_matches(item->output->regex, gt_output_text(arena, &copy->outputs[i]),
                                    &matches, error))
            return false;
    }
    item->content = (gt_bytes){matches.bytes, matches.length};
    return matches.length > 0 ||
           GT_FAIL(error, GT_ERROR_WRONG, "nothing in the output matches %s", item->output->name);
}

static bool collect_file(gt_collected *item, gt_error *error)
{
    return (!is_untouched(item) && gt_file_map(item->path, &item->content, error)) ||
           GT_FAIL(error, GT_ERROR_WRONG, "the command didn't write the file %s",
                   item->output->name);
}

bool gt_results_collect(gt_results *results, gt_copies *copies, gt_error *error)
{
    for (size_t i = 0; i < results->count; i++) {
        gt_collected *item = &results->items[i];
        copies->culprit = &copies->items[item->copy];
        if (item->path != NULL ? !collect_file(item, error)
                               : !collect_matches(results->arena, item, copies->culprit, error))
            return false;
    }
    copies->culprit = NULL;
    return true;
}

void gt_results_release(gt_results *results)
{
    for (gt_collected *item = results->items; item < results->items + results->count; item++) {
        if (item->path == NULL)
            continue;
        gt_file_unmap(&item->content);
        if (is_untouched(item))
            set_modified(item->path, item->modified);
    }
}

static const char *mark_path(gt_arena *arena, const char *folder, gt_kept kind)
{
    return gt_arena_format(arena, "%s/outputs-kept-%d", folder, (int)kind);
}

/* Set 0 is what the outputs should be, and each later one is a way in which they were wrong. */
static const char *kept_path(const gt_results *results, size_t set, size_t output)
{
    return gt_arena_format(results->arena, "%s/output-%zu-%zu", results->folder, set, output);
}

gt_kept gt_results_kept(gt_arena *arena, const char *folder)
{
    gt_kept kind = GT_KEPT_BASELINE;
    while (kind > GT_KEPT_NOTHING && !gt_file_exists(mark_path(arena, folder, kind)))
        kind--;
    return kind;
}

static bool keep_set(const gt_results *results, size_t set, gt_error *error)
{
    for (size_t i = 0; i < results->outputs; i++) {
        const gt_bytes content = results->items[i].content;
        if (!gt_file_replace(kept_path(results, set, i), content.data, content.length, error))
            return false;
    }
    return true;
}

bool gt_results_keep(const gt_results *results, gt_kept kind, gt_error *error)
{
    if ((kind == GT_KEPT_FAILURE || keep_set(results, 0, error)) &&
        gt_file_replace(mark_path(results->arena, results->folder, kind), "", 0, error))
        return true;
    error->kind = GT_ERROR_MISSING;
    gt_error_append(error, ". Set TMPDIR to a folder with room for the command's outputs.");
    return false;
}

static bool compare_with_set(const gt_results *results, size_t set, size_t count, gt_error *error)
{
    bool ok = true;
    for (size_t i = 0; ok && i < count; i++) {
        const gt_collected *item = &results->items[i];
        gt_bytes wanted = {0};
        ok = gt_file_map(kept_path(results, set, item->number), &wanted, error) &&
             gt_contents_compare(item->output, item->content, wanted, error);
        gt_file_unmap(&wanted);
        if (!ok && results->count > results->outputs)
            gt_error_prepend(error, "copy %zu: ", item->copy);
    }
    return ok;
}

bool gt_results_check(const gt_results *results, const char **doubt, gt_error *error)
{
    *doubt = gt_results_kept(results->arena, results->folder) == GT_KEPT_STAND_IN
                 ? "the baseline gave no outputs, so those of the first setting that did stood in"
                 : NULL;
    for (size_t i = 0; i < results->outputs; i++) {
        const gt_collected *item = &results->items[i];
        const char *why = gt_contents_doubt(item->output, item->content);
        if (why != NULL)
            *doubt = gt_arena_format(results->arena, "%s %s", item->output->name, why);
    }
    return compare_with_set(results, 0, results->count, error);
}

uint64_t gt_results_name_wrong(const gt_results *results)
{
    gt_error ignored;
    uint64_t name = 0;
    for (size_t i = 0; i < results->outputs; i++) {
        if (gt_contents_doubt(results->items[i].output, results->items[i].content) != NULL)
            return 0;
    }
    for (size_t set = 1; set <= MOST_WRONG_KEPT; set++) {
        const bool is_free = !gt_file_exists(kept_path(results, set, 0));
        if (is_free ? !keep_set(results, set, &ignored)
                    : !compare_with_set(results, set, results->outputs, &ignored))
            continue;
        const char *path = kept_path(results, set, 0);
        name = XXH3_64bits(path, strlen(path));
        break;
    }
    return name;
}
