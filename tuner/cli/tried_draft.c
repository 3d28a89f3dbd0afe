#include "cli/tried_draft.h"

#include <string.h>

#include "base/clock.h"
#include "base/file.h"
#include "base/text.h"
#include "trials/session.h"

enum {
    MOST_BUILDS = 8, /* a compiler's log stops short, so each may name more macros */
    TIMEOUT_SECONDS = 10,
};

typedef struct attempt {
    gt_arena *arena;
    gt_sources *sources;
    gt_scratch scratch;
    const char *path; /* of the copy that is tried */
    gt_draft draft;
    gt_result result;
    const char *device;
    const char *absence; /* why it can't be tried here, or NULL */
} attempt;

/* On a CPU if there is one, where a wrong guess can harm nothing but the worker. */
static const gt_trial *run_once(attempt *self, gt_session *session, gt_error *error)
{
    if (!gt_session_init(session, self->arena, self->path, error) ||
        !gt_session_plan(session, &(gt_overrides){0}, error) ||
        !gt_session_require_device(session, error))
        return NULL;
    gt_request request = {
        .phase = GT_PHASE_BASELINE, .setting = session->sweep.baseline, .window_ns = GT_MS};
    gt_values cpus = {0};
    gt_value selector = gt_string("cpu");
    if (gt_sweep_select_devices(&session->sweep, &(gt_values){&selector, 1}, &cpus, error))
        gt_setting_put(&request.setting, "device", cpus.items[0]);
    self->device = gt_sweep_device(&session->sweep, &request.setting)->name;
    session->timeout_ns = TIMEOUT_SECONDS * GT_SECOND;
    return gt_session_measure(session, &request, error);
}

/* False only if no draft can be made, or on an interrupt. */
static bool try_kernels(attempt *self, gt_tokens wanted, gt_error *error)
{
    if (!gt_draft_kernels(&self->draft, self->arena, self->sources, wanted, self->scratch.path,
                          error) ||
        !gt_file_replace(self->path, self->draft.text, strlen(self->draft.text), error))
        return false;
    gt_session session;
    const gt_trial *trial = run_once(self, &session, error);
    self->result = trial != NULL ? trial->result : gt_result_from_error(self->arena, error);
    gt_session_release(&session);
    if (trial == NULL && error->kind == GT_ERROR_MISSING)
        self->absence = gt_arena_copy(self->arena, error->message);
    return trial != NULL || error->kind != GT_ERROR_INTERRUPTED;
}

static const char *text_or_empty(const char *text)
{
    return text != NULL ? text : "";
}

/* The compiler knows which names are its own, so it is asked which macros are missing. */
static bool try_defining(attempt *self, gt_tokens wanted, gt_error *error)
{
    bool ok = try_kernels(self, wanted, error);
    for (int builds = 1;
         ok && builds < MOST_BUILDS && self->result.status == GT_STATUS_BUILD_FAILED &&
         gt_sources_define_missing(self->sources, self->arena, text_or_empty(self->result.log));
         builds++)
        ok = gt_sources_preprocess(self->sources, self->arena, self->scratch.path, error) &&
             try_kernels(self, wanted, error);
    return ok;
}

static bool works(const attempt *self)
{
    return self->result.status == GT_STATUS_OK && self->result.verified;
}

static const char *status_of(const attempt *self)
{
    return self->result.status == GT_STATUS_OK && !works(self)
               ? "not_verified"
               : gt_status_name(self->result.status);
}

/* What went wrong, without its place in the copy, which the user never sees. */
static const char *failure_of(const attempt *self)
{
    const gt_result *result = &self->result;
    const char *detail =
        text_or_empty(result->status == GT_STATUS_OK ? result->unverified_reason : result->detail);
    const char *place = strstr(detail, self->path);
    if (place != NULL) {
        const char *after = place + strlen(self->path);
        detail = gt_arena_format(self->arena, "%.*s%s", (int)(place - detail), detail,
                                 after + strspn(after, ":0123456789 "));
    }
    const bool ran = result->status != GT_STATUS_OK && result->status != GT_STATUS_BUILD_FAILED;
    if (!ran || self->draft.unfollowed.count == 0)
        return gt_arena_format(self->arena, "%s: %s", status_of(self), detail);
    return gt_arena_format(self->arena, "%s: %s. It lacks the true size or data of %s",
                           status_of(self), detail,
                           gt_tokens_listed(self->arena, self->draft.unfollowed));
}

/* Tries each kernel alone, to tell which are at fault. The rest are kept, if they work together. */
static bool keep_working(attempt *self, gt_tokens *wanted, gt_tried_draft *tried,
                         gt_tokens *left_out, gt_error *error)
{
    const attempt all = *self;
    gt_tokens working = {0};
    for (size_t i = 0; i < all.draft.kernels.count; i++) {
        const char *name = all.draft.kernels.items[i];
        if (!try_kernels(self, (gt_tokens){&name, 1}, error))
            return false;
        gt_tokens_add(self->arena, works(self) ? &working : left_out, name);
        if (!works(self))
            gt_tokens_add(self->arena, &tried->notes,
                          gt_arena_format(self->arena, "%s alone: %s", name, failure_of(self)));
    }
    const bool some = working.count > 0 && left_out->count > 0;
    if (some && !try_kernels(self, working, error))
        return false;
    if (some && works(self)) {
        *wanted = working;
    } else {
        *self = all;
        *left_out = (gt_tokens){0};
    }
    return true;
}

static void note_sources(const attempt *self, gt_tried_draft *tried)
{
    gt_arena *arena = self->arena;
    const gt_sources *sources = self->sources;
    const gt_tokens guessed =
        gt_tokens_slice(sources->defines, sources->defines.count - sources->guessed_defines,
                        sources->defines.count);
    if (guessed.count > 0)
        gt_tokens_add(
            arena, &tried->notes,
            gt_arena_format(
                arena,
                "The source needs macros from its program. Guessed %s: give the true ones with -D.",
                gt_tokens_listed(arena, guessed)));
    if (works(self))
        return;
    if (sources->absent_headers.count > 0)
        gt_tokens_add(
            arena, &tried->notes,
            gt_arena_format(
                arena, "Didn't find %s. If that isn't the compiler's own, give its folder with -I.",
                gt_tokens_listed(arena, sources->absent_headers)));
    if (sources->complaint != NULL)
        gt_tokens_add(arena, &tried->notes, sources->complaint);
}

static void note_outcome(const attempt *self, gt_tried_draft *tried)
{
    gt_arena *arena = self->arena;
    tried->status = self->absence != NULL ? GT_NOT_TRIED : status_of(self);
    const char *note =
        self->absence != NULL ? gt_arena_format(arena, "The draft wasn't tried: %s", self->absence)
        : works(self)
            ? gt_arena_format(arena, "The draft runs on %s, and is verified.", self->device)
            : gt_arena_format(arena, "The draft doesn't work yet: %s", failure_of(self));
    gt_tokens_add(arena, &tried->notes, note);
}

static bool draft_and_try(attempt *self, gt_tried_draft *tried, gt_tokens wanted,
                          const char *folder, gt_error *error)
{
    gt_arena *arena = self->arena;
    if (!gt_sources_preprocess(self->sources, arena, self->scratch.path, error))
        return false;
    if (!gt_draft_kernels(&self->draft, arena, self->sources, wanted, folder, error)) {
        note_sources(self, tried);
        for (size_t i = 0; i < tried->notes.count; i++)
            gt_error_append(error, "\n%s", tried->notes.items[i]);
        return false;
    }
    if (self->absence == NULL && !try_defining(self, wanted, error))
        return false;
    const gt_tokens obstacles = tried->notes = self->draft.obstacles;
    gt_tokens left_out = {0};
    if (self->absence == NULL && !works(self) && self->result.status != GT_STATUS_BUILD_FAILED &&
        wanted.count == 0 && self->draft.kernels.count > 1 &&
        !keep_working(self, &wanted, tried, &left_out, error))
        return false;
    gt_draft final;
    if (!gt_draft_kernels(&final, arena, self->sources, wanted, folder, error))
        return false;
    gt_text text = {.arena = arena};
    gt_text_format(&text, "%s%s", final.text, obstacles.count + left_out.count > 0 ? "\n" : "");
    for (size_t i = 0; i < obstacles.count; i++)
        gt_text_format(&text, "# %s\n", obstacles.items[i]);
    for (size_t i = 0; i < left_out.count; i++)
        gt_text_format(&text, "# %s is left out: it failed on these guesses.\n", left_out.items[i]);
    if (left_out.count > 0)
        gt_tokens_add(arena, &tried->notes,
                      gt_arena_format(arena, "Left out %s. --kernel drafts one all the same.",
                                      gt_tokens_listed(arena, left_out)));
    tried->text = gt_text_string(&text);
    note_sources(self, tried);
    note_outcome(self, tried);
    return true;
}

bool gt_draft_and_try(gt_tried_draft *tried, gt_arena *arena, gt_sources *sources, gt_tokens wanted,
                      const char *path, bool tries, gt_error *error)
{
    attempt self = {arena, sources, .result = {.status = GT_STATUS_NOT_MEASURED},
                    .absence = tries ? NULL : "--no-try was given."};
    *tried = (gt_tried_draft){0};
    if (!gt_scratch_init(&self.scratch, arena, error))
        return false;
    self.path = gt_path_join(arena, self.scratch.path, "draft.yaml");
    const bool ok = draft_and_try(&self, tried, wanted, gt_path_folder(arena, path), error);
    gt_scratch_release(&self.scratch);
    return ok;
}
