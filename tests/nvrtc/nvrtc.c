/* A stand-in for NVRTC that knows the architectures from OLDEST on. It compiles nothing: its log
 * says which one it is, and the options that it got. */
#include <stdio.h>
#include <string.h>

#ifndef OLDEST
#define OLDEST 75
#endif

enum {
    COMPILATION_FAILED = 6
};

static char last_log[4096];

int nvrtcGetNumSupportedArchs(int *count)
{
    *count = 2;
    return 0;
}

int nvrtcGetSupportedArchs(int *architectures)
{
    architectures[0] = OLDEST;
    architectures[1] = 120;
    return 0;
}

int nvrtcCompileProgram(void *program, int count, const char *const *options)
{
    (void)program;
    snprintf(last_log, sizeof last_log, "error: from sm_%d on", OLDEST);
    for (int i = 0; i < count; i++) {
        const size_t used = strlen(last_log);
        snprintf(last_log + used, sizeof last_log - used, "\n%s", options[i]);
    }
    return COMPILATION_FAILED;
}

int nvrtcGetProgramLogSize(void *program, size_t *bytes)
{
    (void)program;
    *bytes = strlen(last_log) + 1;
    return 0;
}

int nvrtcGetProgramLog(void *program, char *log)
{
    (void)program;
    memcpy(log, last_log, strlen(last_log) + 1);
    return 0;
}

#define DOES_NOTHING(name)                                                                         \
    int name(void)                                                                                 \
    {                                                                                              \
        return 0;                                                                                  \
    }

DOES_NOTHING(nvrtcGetErrorString)
DOES_NOTHING(nvrtcCreateProgram)
DOES_NOTHING(nvrtcDestroyProgram)
DOES_NOTHING(nvrtcAddNameExpression)
DOES_NOTHING(nvrtcGetLoweredName)
DOES_NOTHING(nvrtcGetPTXSize)
DOES_NOTHING(nvrtcGetPTX)
DOES_NOTHING(nvrtcGetCUBINSize)
DOES_NOTHING(nvrtcGetCUBIN)
