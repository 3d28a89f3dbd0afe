#include "engines/pipeline/threads.h"

#include <pthread.h>
#include <string.h>

typedef struct group {
    gt_thread_job *job;
    void *context;
    pthread_rwlock_t gate; /* held until every thread is there */
    bool complete;
} group;

typedef struct member {
    group *group;
    size_t index;
    pthread_t thread;
    bool ok;
    gt_error error;
} member;

static void *work(void *argument)
{
    member *self = argument;
    group *all = self->group;
    pthread_rwlock_rdlock(&all->gate);
    pthread_rwlock_unlock(&all->gate);
    self->ok = all->complete && all->job(all->context, self->index, &self->error);
    return NULL;
}

bool gt_threads_run(gt_arena *arena, size_t count, gt_thread_job *job, void *context,
                    gt_error *error)
{
    group all = {job, context, PTHREAD_RWLOCK_INITIALIZER, false};
    member *members = GT_NEW(arena, member, count);
    for (size_t i = 0; i < count; i++)
        members[i] = (member){.group = &all, .index = i};
    size_t started = 1;
    int cause = 0;
    pthread_rwlock_wrlock(&all.gate);
    while (started < count &&
           (cause = pthread_create(&members[started].thread, NULL, work, &members[started])) == 0)
        started++;
    all.complete = cause == 0;
    pthread_rwlock_unlock(&all.gate);
    work(&members[0]);
    for (size_t i = 1; i < started; i++)
        pthread_join(members[i].thread, NULL);
    if (cause != 0)
        return GT_FAIL(error, GT_ERROR_UNSUPPORTED, "can't start a thread: %s", strerror(cause));
    for (size_t i = 0; i < count; i++) {
        if (!members[i].ok) {
            *error = members[i].error;
            return false;
        }
    }
    return true;
}
