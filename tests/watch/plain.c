/* Usage: plain WAY [PROGRAM]
 * Links no GPU library. Each WAY loads one, or starts a program, as some programs do. */
#include <dlfcn.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

static int start(const char *way, char *program)
{
    char *argv[] = {program, NULL}, *nothing[] = {NULL};
    pid_t child = 0;
    int status = 1;
    if (strcmp(way, "execl") == 0)
        return execl(program, program, "nothing", (char *)NULL);
    if (strcmp(way, "execle") == 0)
        return execle(program, program, (char *)NULL, nothing);
    if (strcmp(way, "spawn") == 0)
        return posix_spawn(&child, program, NULL, NULL, argv, nothing) ||
               waitpid(child, &status, 0) < 0 || status;
    clearenv();
    return system(program) != 0; /* NOLINT(cert-env33-c) */
}

#ifndef STATIC
static int list_platforms(const char *loader, int flags)
{
    unsigned count = 0;
    void *library = dlopen(loader, RTLD_NOW | flags);
    int (*list)(unsigned, void *, unsigned *) = dlsym(library, "clGetPlatformIDs");
    const int failed =
        list == NULL || dlerror() != NULL || list(0, NULL, &count) != 0 || count == 0;
    dlclose(library);
    return failed;
}

static int call_in(const char *path, int flags)
{
    int (*call)(void) = dlsym(dlopen(path, RTLD_NOW | flags), "call");
    return call == NULL || call() != 0;
}

static int load(const char *way, const char *path)
{
    if (strcmp(way, "absent") == 0)
        return dlsym(RTLD_DEFAULT, "cuInit") != NULL || dlerror() == NULL ||
               dlsym(dlopen(NULL, RTLD_NOW), "clFinish") != NULL;
    if (strcmp(way, "loader") == 0)
        return dlsym(dlopen(path, RTLD_NOW), "clGetExtensionFunctionAddress") == NULL;
    if (strcmp(way, "open") == 0)
        return list_platforms(path, 0) | list_platforms("libOpenCL.so.1", RTLD_GLOBAL);
    return call_in(path, strcmp(way, "deep") == 0 ? RTLD_DEEPBIND : 0);
}
#endif

int main(int argc, char **argv)
{
    if (argc < 3)
        return 0;
#ifndef STATIC
    if (strstr("absent loader open module deep", argv[1]) != NULL)
        return load(argv[1], argv[2]);
#endif
    return start(argv[1], argv[2]);
}
