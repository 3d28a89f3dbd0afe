#include "base/guard.h"

#include <setjmp.h>
#include <stdlib.h>

enum {
    MOST_HELD = 16 /* at one time: a few for each level of the deepest call */
};

typedef struct held {
    void *object;
    void (*release)(void *object);
} held;

typedef struct guard {
    gt_arena *owner;
    jmp_buf escape;
    held objects[MOST_HELD];
} guard;

/* Scratch arenas are made everywhere, so the guard can't be handed down as an argument. */
static _Thread_local guard *active;

bool gt_guard_run(gt_arena *owner, void (*work)(void *context), void *context)
{
    guard own = {.owner = owner};
    if (setjmp(own.escape) != 0) {
        active = NULL;
        return false;
    }
    active = &own;
    work(context);
    active = NULL;
    return true;
}

gt_arena *gt_guard_owner(gt_arena *arena)
{
    return active != NULL ? active->owner : arena;
}

void gt_out_of_memory(void)
{
    if (active == NULL)
        abort();
    for (size_t i = MOST_HELD; i-- > 0;) {
        if (active->objects[i].object != NULL)
            active->objects[i].release(active->objects[i].object);
    }
    longjmp(active->escape, 1);
}

static void replace(const void *object, held by)
{
    for (size_t i = 0; active != NULL && i < MOST_HELD; i++) {
        if (active->objects[i].object == object) {
            active->objects[i] = by;
            return;
        }
    }
}

void gt_guard_hold(void *object, void (*release)(void *object))
{
    replace(NULL, (held){object, release});
}

void gt_guard_drop(const void *object)
{
    replace(object, (held){0});
}
