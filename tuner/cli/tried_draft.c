#include "cli/tried_draft.h"

#include <string.h>

#include "base/clock.h"
#include "base/file.h"
#include "base/interrupt.h"
#include "base/text.h"
#include "cli/cli.h"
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
    gt_draft_wish wish;
    gt_draft draft;
    gt_result result;
    bool batch_fails; /* it works with one item, but not with two */
    const char *device;
    const char *absence; /* why it can't be tried here, or NULL */
    gt_tokens left_out;
    gt_tokens notes;
} attempt;

static bool works(const gt_result *result)
{
    return result->status == GT_STATUS_OK && result->verified;
}

/* On a CPU if there is one, where a wrong guess can harm nothing but the worker. */
static const gt_trial *run_copy(attempt *self, gt_session *session, gt_error *error)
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
    const gt_trial *trial = gt_session_measure(session, &request, error);
    if (trial == NULL || !works(&trial->result) || !gt_workload_uses(session->workload, "batch"))
        return trial;
    gt_setting_put(&request.setting, "batch", gt_integer(2));
    trial = gt_session_measure(session, &request, error);
    self->batch_fails = trial != NULL && !works(&trial->result);
    return trial;
}

/* False only if no draft can be made, or on an interrupt. */
static bool try_wish(attempt *self, gt_draft_wish wish, gt_error *error)
{
    self->wish = wish;
    self->batch_fails = false;
    if (!gt_draft_kernels(&self->draft, self->arena, self->sources, wish, self->scratch.path,
                          error) ||
        !gt_file_replace(self->path, self->draft.text, strlen(self->draft.text), error))
        return false;
    gt_session session;
    const gt_trial *trial = run_copy(self, &session, error);
    self->result = trial != NULL ? trial->result : gt_result_from_error(self->arena, error);
    gt_session_release(&session);
    if (trial == NULL && error->kind == GT_ERROR_MISSING)
        self->absence = gt_arena_copy(self->arena, error->message);
    return !gt_interrupted() || GT_FAIL(error, GT_ERROR_INTERRUPTED, "interrupted");
}

static bool try_kernels(attempt *self, gt_tokens kernels, gt_error *error)
{
    return try_wish(self, (gt_draft_wish){kernels, false}, error) &&
           (!self->batch_fails || try_wish(self, (gt_draft_wish){kernels, true}, error));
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

static const char *status_of(const gt_result *result)
{
    return result->status == GT_STATUS_OK && !works(result) ? "not_verified"
                                                            : gt_status_name(result->status);
}

/* What went wrong, without its place in the copy, which the user never sees. */
static const char *failure_of(const attempt *self)
{
    const gt_result *result = &self->result;
    const char *detail =
        text_or_empty(result->status == GT_STATUS_OK ? result->unverified_reason : result->detail);
    gt_text text = {.arena = self->arena};
    gt_text_format(&text, "%s: ", status_of(result));
    for (const char *place; (place = strstr(detail, self->path)) != NULL;) {
        gt_text_add_bytes(&text, detail, (size_t)(place - detail));
        detail = place + strlen(self->path);
        detail += strspn(detail, ":0123456789 ");
        detail = gt_arena_slice(self->arena, detail, strcspn(detail, "\n"));
    }
    gt_text_add(&text, detail);
    if (result->status != GT_STATUS_OK && result->status != GT_STATUS_BUILD_FAILED &&
        self->draft.unfollowed.count > 0)
        gt_text_format(
            &text, "\n  The source doesn't tell the size of %s, or the data that indexes there.",
            gt_tokens_listed(self->arena, self->draft.unfollowed));
    return gt_text_string(&text);
}

static void note(attempt *self, const char *before, gt_tokens list, const char *after)
{
    if (list.count > 0)
        gt_tokens_add(self->arena, &self->notes,
                      gt_arena_format(self->arena, "%s%s%s", before,
                                      gt_tokens_listed(self->arena, list), after));
}

/* Tries each kernel alone, to tell which are at fault. The rest are kept, if they work together. */
static bool keep_working(attempt *self, gt_error *error)
{
    const gt_tokens all = self->draft.kernels;
    attempt part = *self;
    gt_tokens working = {0};
    gt_print_note("The %zu kernels don't work together, so each is tried alone.\n", all.count);
    for (size_t i = 0; i < all.count; i++) {
        const gt_tokens one = gt_tokens_slice(all, i, i + 1);
        if (!try_kernels(&part, one, error))
            return false;
        gt_tokens_add(self->arena, works(&part.result) ? &working : &part.left_out, all.items[i]);
        if (!works(&part.result))
            note(self, "", one, gt_arena_format(self->arena, " alone: %s", failure_of(&part)));
    }
    if (part.left_out.count == 0)
        note(self, "Each of ", all, " works alone. Choose among them with --kernel.");
    if (working.count == 0 || part.left_out.count == 0)
        return true;
    if (!try_kernels(&part, working, error))
        return false;
    part.notes = self->notes;
    if (works(&part.result))
        *self = part;
    return true;
}

static void note_sources(attempt *self)
{
    const gt_sources *sources = self->sources;
    const gt_tokens guessed =
        gt_tokens_slice(sources->defines, sources->defines.count - sources->guessed_defines,
                        sources->defines.count);
    note(self, "The source needs macros from its program. Guessed ", guessed,
         ": give the true ones with -D.");
    if (guessed.count > 0 || !works(&self->result))
        note(self, "The source asks about ", sources->tested_macros, ", which -D can define.");
    if (works(&self->result))
        return;
    gt_tokens headers = {0};
    for (size_t i = 0; i < sources->absent_headers.count; i++) {
        const char *name = sources->absent_headers.items[i];
        if (self->device == NULL || strstr(text_or_empty(self->result.log), name) != NULL)
            gt_tokens_add(self->arena, &headers, name);
    }
    if (self->result.status == GT_STATUS_BUILD_FAILED && strstr(sources->text, "<<<") != NULL)
        gt_tokens_add(self->arena, &self->notes,
                      "Only device code compiles. Put the host's code and headers under #ifndef "
                      "__CUDACC_RTC__.");
    note(self, "Didn't find ", headers,
         ". If that isn't the compiler's own, give its folder with -I.");
    if (sources->complaint != NULL)
        gt_tokens_add(self->arena, &self->notes, sources->complaint);
}

static void note_outcome(attempt *self)
{
    gt_arena *arena = self->arena;
    note(self, "Left out ", self->left_out, ". --kernel drafts a kernel all the same.");
    if (self->wish.single_item)
        gt_tokens_add(arena, &self->notes,
                      "A batch of two items failed, so nothing in the draft depends on batch.");
    const char *outcome =
        self->absence != NULL ? gt_arena_format(arena, "The draft wasn't tried: %s", self->absence)
        : works(&self->result)
            ? gt_arena_format(arena, "The draft runs on %s, and is verified.", self->device)
            : gt_arena_format(arena, "The draft doesn't work yet: %s", failure_of(self));
    gt_tokens_add(arena, &self->notes, outcome);
}

/* The file names the kernels that it lacks, but quotes nothing that a driver printed. */
static const char *with_omissions(const attempt *self, const char *draft, gt_tokens obstacles)
{
    gt_text text = {.arena = self->arena};
    gt_text_format(&text, "%s%s", draft, obstacles.count + self->left_out.count > 0 ? "\n" : "");
    for (size_t i = 0; i < obstacles.count; i++)
        gt_text_format(&text, "# %s\n", obstacles.items[i]);
    for (size_t i = 0; i < self->left_out.count; i++)
        gt_text_format(&text, "# %s is left out: it failed on these guesses.\n",
                       self->left_out.items[i]);
    return gt_text_string(&text);
}

static bool draft_and_try(attempt *self, gt_tried_draft *tried, const char *folder, gt_error *error)
{
    gt_arena *arena = self->arena;
    const gt_tokens wanted = self->wish.kernels;
    if (!gt_sources_preprocess(self->sources, arena, self->scratch.path, error))
        return false;
    if (!gt_draft_kernels(&self->draft, arena, self->sources, self->wish, folder, error)) {
        note_sources(self);
        for (size_t i = 0; i < self->notes.count; i++)
            gt_error_append(error, "\n%s", self->notes.items[i]);
        return false;
    }
    if (self->absence == NULL && !try_defining(self, wanted, error))
        return false;
    const gt_tokens obstacles = self->draft.obstacles;
    for (size_t i = 0; i < obstacles.count; i++)
        gt_tokens_add(arena, &self->notes, obstacles.items[i]);
    const bool divisible = self->absence == NULL && wanted.count == 0 &&
                           self->draft.kernels.count > 1 &&
                           self->result.status != GT_STATUS_BUILD_FAILED;
    if ((divisible && !works(&self->result) && !keep_working(self, error)) ||
        !gt_draft_kernels(&self->draft, arena, self->sources, self->wish, folder, error))
        return false;
    note_sources(self);
    note_outcome(self);
    *tried = (gt_tried_draft){with_omissions(self, self->draft.text, obstacles),
                              self->absence != NULL ? GT_NOT_TRIED : status_of(&self->result),
                              self->notes};
    return true;
}

bool gt_draft_and_try(gt_tried_draft *tried, gt_arena *arena, gt_sources *sources, gt_tokens wanted,
                      const char *path, bool tries, gt_error *error)
{
    attempt self = {arena, sources, .wish = {.kernels = wanted},
                    .absence = tries ? NULL : "--no-try was given."};
    if (!gt_scratch_init(&self.scratch, arena, error))
        return false;
    self.path = gt_path_join(arena, self.scratch.path, "draft.yaml");
    const bool ok = draft_and_try(&self, tried, gt_path_folder(arena, path), error);
    gt_scratch_release(&self.scratch);
    return ok;
}
