/* Tells gputune of each program that is started, so that it can say why one was out of reach.
 * These may run in a child of vfork, so they take no lock and allocate nothing. */
#include <dlfcn.h>
#include <errno.h>
#include <spawn.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "watch/ring.h"
#include "watch/symbols.h"

#define SPAWN_PARAMETERS                                                                           \
    (pid_t * pid, const char *path, const posix_spawn_file_actions_t *actions,                     \
     const posix_spawnattr_t *attributes, char *const argv[], char *const envp[])

/* STARTER(type, name, parameters, arguments, the program, its environment) */
#define STARTERS                                                                                   \
    STARTER(int, execve, (const char *path, char *const argv[], char *const envp[]),               \
            (path, argv, envp), path, envp)                                                        \
    STARTER(int, execvpe, (const char *file, char *const argv[], char *const envp[]),              \
            (file, argv, envp), file, envp)                                                        \
    STARTER(int, execv, (const char *path, char *const argv[]), (path, argv), path, environ)       \
    STARTER(int, execvp, (const char *file, char *const argv[]), (file, argv), file, environ)      \
    STARTER(int, posix_spawn, SPAWN_PARAMETERS, (pid, path, actions, attributes, argv, envp),      \
            path, envp)                                                                            \
    STARTER(int, posix_spawnp, SPAWN_PARAMETERS, (pid, path, actions, attributes, argv, envp),     \
            path, envp)                                                                            \
    STARTER(int, system, (const char *command), (command), "sh", environ)                          \
    STARTER(FILE *, popen, (const char *command, const char *modes), (command, modes), "sh",       \
            environ)

#define STARTER(type, name, ...) static _Atomic(void *) real_##name;
STARTERS
#undef STARTER

static void *next_function(_Atomic(void *) *real, const char *name)
{
    if (*real == NULL)
        *real = gt_real_dlsym()(RTLD_NEXT, name);
    return *real;
}

__attribute__((constructor)) static void find_starters(void)
{
#define STARTER(type, name, ...) (void)next_function(&real_##name, #name);
    STARTERS
#undef STARTER
}

static bool has_variable(char *const *environment, const char *start, const char *part)
{
    for (; environment != NULL && *environment != NULL; environment++) {
        if (strncmp(*environment, start, strlen(start)) == 0 && strstr(*environment, part) != NULL)
            return true;
    }
    return false;
}

static void note_start(const char *program, char *const *environment)
{
    const int program_errno = errno;
    if (gt_this_process()->segment != NULL && program != NULL &&
        (strchr(program, '/') == NULL || access(program, X_OK) == 0)) {
        const bool kept = has_variable(environment, "LD_PRELOAD=", GT_WATCH_LIBRARY_NAME) &&
                          has_variable(environment, GT_SEGMENT_VARIABLE "=", "/");
        gt_ring_put_note((gt_record){.kind = GT_NOTE_EXEC, .flags = kept ? 0 : GT_CALL_FAILED},
                         program);
    }
    errno = program_errno;
}

/* NOLINTBEGIN(bugprone-macro-parentheses,readability-inconsistent-declaration-parameter-name) */
#define STARTER(type, name, parameters, arguments, program, environment)                           \
    GT_EXPORT type name parameters                                                                 \
    {                                                                                              \
        note_start(program, environment);                                                          \
        return ((type(*) parameters)next_function(&real_##name, #name))arguments;                  \
    }
STARTERS
#undef STARTER

/* libc's own pass none of the functions above. */
#define LIST_STARTER(name, starter, environment)                                                   \
    GT_EXPORT int name(const char *path, const char *first, ...)                                   \
    {                                                                                              \
        va_list rest;                                                                              \
        size_t count = 1;                                                                          \
        va_start(rest, first);                                                                     \
        for (const char *word = first; word != NULL; word = va_arg(rest, const char *))            \
            count++;                                                                               \
        va_end(rest);                                                                              \
        char *argv[count];                                                                         \
        va_start(rest, first);                                                                     \
        for (size_t i = 0; i < count; i++)                                                         \
            argv[i] = i == 0 ? (char *)first : va_arg(rest, char *);                               \
        char *const *envp = environment;                                                           \
        va_end(rest);                                                                              \
        return starter(path, argv, envp);                                                          \
    }
LIST_STARTER(execl, execve, environ)
LIST_STARTER(execlp, execvpe, environ)
LIST_STARTER(execle, execve, va_arg(rest, char *const *))
/* NOLINTEND(bugprone-macro-parentheses,readability-inconsistent-declaration-parameter-name) */
