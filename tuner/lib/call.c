/* Keeps the caller's locale out of the library, and the library's failures out of the caller. */
#include <locale.h>
#include <stdio.h>

#include "base/guard.h"
#include "lib/lib.h"

typedef struct call {
    gt_arena *arena;
    gt_lib_work work;
    void *context;
    gputune_status status;
    gt_error error;
} call;

static void run(void *context)
{
    call *self = context;
    self->status = self->work(self->arena, self->context, &self->error);
}

static bool run_in_c_locale(call *self)
{
    const locale_t plain = newlocale(LC_ALL_MASK, "C", NULL);
    if (plain == NULL)
        return false;
    const locale_t callers = uselocale(plain);
    const bool finished = gt_guard_run(self->arena, run, self);
    uselocale(callers);
    freelocale(plain);
    return finished;
}

gputune_status gt_lib_call(gt_arena *arena, gt_lib_work work, void *context, gputune_error *error)
{
    call self = {.arena = arena, .work = work, .context = context};
    if (!run_in_c_locale(&self)) {
        self.status = GPUTUNE_ERROR_MEMORY;
        gt_error_set(&self.error, GT_ERROR_MISSING, "out of memory");
    }
    if (error != NULL)
        snprintf(error->message, sizeof error->message, "%.*s", (int)sizeof error->message - 1,
                 self.status == GPUTUNE_OK ? "" : self.error.message);
    return self.status;
}
