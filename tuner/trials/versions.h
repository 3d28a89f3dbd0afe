/* Which versions of its headers, scripts and programs a workload has, beyond what its digest says.
 */
#ifndef GT_TRIALS_VERSIONS_H
#define GT_TRIALS_VERSIONS_H

#include <jansson.h>
#include <sys/stat.h>

#include "workload/inputs.h"

typedef struct gt_followed {
    gt_program_file file; /* as the run began */
    const char *digest;   /* as it was last seen, */
    struct stat status;   /* and likewise */
    gt_values rewrites;   /* the digest after each change */
    bool written_at_once; /* in the first trial, changed or not */
    bool built;           /* by the command itself, and so no longer followed */
} gt_followed;

typedef struct gt_versions {
    gt_arena *arena;
    const char *headers;
    gt_followed *files;
    size_t count;
    bool looked;
} gt_versions;

bool gt_versions_init(gt_versions *versions, gt_arena *arena, const gt_workload *workload,
                      gt_error *error);

/* After each trial. `on_change` is told of each change, until a file is seen to be built. */
void gt_versions_look(gt_versions *versions,
                      void (*on_change)(void *context, const char *name, bool built),
                      void *context);

/* A file that was seen to change, even if it has changed back, and isn't built; or NULL. */
const char *gt_versions_edited(const gt_versions *versions);

/* Sets the keys `headers_digest`, `scripts` and `programs` of an entry or a log's header, as far as
 * there is something to say. The rest work on objects that have them. */
void gt_versions_put(const gt_versions *versions, json_t *object);
void gt_versions_remove(json_t *object);
void gt_versions_forget(json_t *object, const char *name);
/* After this, no version of that file matches. */
void gt_versions_mark_changed(json_t *object, const char *name);

/* A copy of those keys of `now`, with only what `stored` also has. */
json_t *gt_versions_known_new(const json_t *stored, const json_t *now);

/* What `stored` has in another version than `now`: a file's name, or "a header". NULL if nothing.
 */
const char *gt_versions_changed(const json_t *stored, const json_t *now);

#endif
