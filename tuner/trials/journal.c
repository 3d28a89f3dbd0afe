#include "trials/journal.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <inttypes.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>
#include <xxhash.h>

#include "base/file.h"

static const double kept_seconds = 14 * 24 * 3600;

/* The XDG specification has a relative path ignored. */
static char *journal_folder(gt_arena *arena, gt_error *error)
{
    const char *cache = getenv("XDG_CACHE_HOME");
    const char *home = getenv("HOME");
    if (cache != NULL && cache[0] == '/')
        return gt_arena_format(arena, "%s/gputune/journals/", cache);
    if (home != NULL && home[0] == '/')
        return gt_arena_format(arena, "%s/.cache/gputune/journals/", home);
    gt_error_set(error, GT_ERROR_MISSING, "neither XDG_CACHE_HOME nor HOME names a folder");
    return NULL;
}

/* Makes each folder that is followed by a slash. */
static bool make_folders(char *path, gt_error *error)
{
    bool ok = true;
    for (char *slash = path; ok && (slash = strchr(slash + 1, '/')) != NULL; *slash = '/') {
        *slash = '\0';
        ok = gt_file_exists(path) || mkdir(path, 0700) == 0 || errno == EEXIST ||
             gt_file_fail("make", path, errno, error);
    }
    return ok;
}

static void clear_old(const char *folder)
{
    DIR *listing = opendir(folder);
    if (listing == NULL)
        return;
    for (const struct dirent *entry = NULL; (entry = readdir(listing)) != NULL;) {
        struct stat status;
        if (fnmatch("*.jsonl", entry->d_name, 0) == 0 &&
            fstatat(dirfd(listing), entry->d_name, &status, AT_SYMLINK_NOFOLLOW) == 0 &&
            difftime(time(NULL), status.st_mtime) > kept_seconds)
            unlinkat(dirfd(listing), entry->d_name, 0);
    }
    closedir(listing);
}

/* The file's place counts too: the same command line is another program in another folder. The
 * versions don't, so that a run finds its journal and can say why it starts again. */
static uint64_t journal_key(const gt_session *session, const json_t *header)
{
    char resolved[PATH_MAX];
    const char *path = session->workload->path;
    path = realpath(path, resolved) != NULL ? resolved : path;
    json_t *lasting = json_copy((json_t *)header);
    gt_versions_remove(lasting);
    char *text = json_dumps(lasting, JSON_COMPACT);
    json_decref(lasting);
    if (text == NULL)
        abort();
    const uint64_t key = XXH3_64bits_withSeed(text, strlen(text), XXH3_64bits(path, strlen(path)));
    free(text);
    return key;
}

const char *gt_journal_path(const gt_session *session, const json_t *header, gt_error *error)
{
    char *folder = journal_folder(session->arena, error);
    if (folder == NULL || !make_folders(folder, error))
        return NULL;
    clear_old(folder);
    return gt_arena_format(session->arena, "%s%016" PRIx64 ".jsonl", folder,
                           journal_key(session, header));
}
