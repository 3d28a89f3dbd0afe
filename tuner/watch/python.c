#include "watch/python.h"

#include <dlfcn.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#include "watch/symbols.h"

enum {
    MOST_FRAMES = 100,
    DUMP_BYTES = 32768,
    FIRST_OWNER_IN_C = 3,
    COMPACT_ASCII = 0x60,
    TAG_BITS = 3,
};

/* From 3.13 on, the runtime begins with a table of its own offsets. These are places in that. */
typedef struct layout {
    uint64_t version;
    uint8_t current_frame, previous, code, owner, filename, type, state, length, characters;
} layout;

static const layout layouts[] = {
    {0x030d, 23, 29, 30, 33, 35, 45, 68, 69, 70},
    {0x030e, 26, 32, 33, 36, 40, 51, 78, 79, 80},
};

static struct {
    void *(*this_thread)(void);
    void (*dump)(int file, void *thread); /* what faulthandler calls from a signal handler */
    int (*line_of)(const void *frame);
    const uint64_t *offsets;
    const void *code_type;
} python;

/* Now, since looking later could wait for dlopen: see stack.c. */
__attribute__((constructor)) static void find_python(void)
{
    if ((gt_this_process()->modes & (GT_MODE_DETAILS | GT_MODE_CAPTURE)) == 0)
        return;
    gt_dlsym_function *find = gt_real_dlsym();
    python.this_thread = (void *(*)(void))find(RTLD_DEFAULT, "PyGILState_GetThisThreadState");
    if (python.this_thread != NULL) {
        python.dump = (void (*)(int, void *))find(RTLD_DEFAULT, "_Py_DumpTraceback");
        python.line_of =
            (int (*)(const void *))find(RTLD_DEFAULT, "PyUnstable_InterpreterFrame_GetLine");
        python.offsets = find(RTLD_DEFAULT, "_PyRuntime");
        python.code_type = find(RTLD_DEFAULT, "PyCode_Type");
    }
    (void)dlerror();
}

/* Each line reads:   File "PATH", line NUMBER in FUNCTION */
static void add_dumped_lines(gt_stack *stack, char *dump)
{
    static const char before[] = "  File \"", between[] = "\", line ";
    for (const char *line; (line = strsep(&dump, "\n")) != NULL;) {
        const char *end = strstr(line, between);
        if (strncmp(line, before, strlen(before)) != 0 || end == NULL)
            continue;
        const char *path = line + strlen(before);
        if (end < path || !gt_stack_add(stack, 'P', strtoul(end + strlen(between), NULL, 10), path,
                                        (size_t)(end - path)))
            return;
    }
}

/* A descriptor that was kept open could be closed by the program, and become one of its own. */
static void add_by_dump(gt_stack *stack, void *thread)
{
    const int file = memfd_create("gputune-stack", MFD_CLOEXEC);
    if (file < 0)
        return;
    python.dump(file, thread);
    char *dump = malloc(DUMP_BYTES);
    const ssize_t length = dump != NULL ? pread(file, dump, DUMP_BYTES - 1, 0) : 0;
    close(file);
    if (length > 0) {
        dump[length] = '\0';
        add_dumped_lines(stack, dump);
    }
    free(dump);
}

static const layout *known_layout(void)
{
    const uint64_t *table = python.offsets;
    if (table == NULL || python.line_of == NULL || memcmp(table, "xdebugpy", 8) != 0)
        return NULL;
    const bool free_threaded = table[2] != 0;
    for (size_t i = 0; i < GT_LENGTH(layouts) && !free_threaded; i++) {
        if (table[1] >> 16 == layouts[i].version)
            return &layouts[i];
    }
    return NULL;
}

static const char *field(const char *object, uint8_t place)
{
    const char *value = NULL;
    memcpy(&value, object + python.offsets[place], sizeof value);
    return value;
}

static bool add_frame(gt_stack *stack, const layout *at, const char *frame)
{
    const char *code = field(frame, at->code);
    code -= (uintptr_t)code & TAG_BITS;
    if (frame[python.offsets[at->owner]] >= FIRST_OWNER_IN_C || code == NULL ||
        field(code, at->type) != python.code_type)
        return true;
    const char *name = field(code, at->filename);
    const int line = python.line_of(frame);
    if ((name[python.offsets[at->state]] & COMPACT_ASCII) != COMPACT_ASCII || line < 0)
        return true;
    return gt_stack_add(stack, 'P', (uintptr_t)line, name + python.offsets[at->characters],
                        (uintptr_t)field(name, at->length));
}

static void add_by_layout(gt_stack *stack, const layout *at, const void *thread)
{
    const char *frame = field(thread, at->current_frame);
    for (size_t i = 0; i < MOST_FRAMES && frame != NULL && add_frame(stack, at, frame); i++)
        frame = field(frame, at->previous);
}

bool gt_stack_add_python(gt_stack *stack)
{
    void *thread = python.this_thread != NULL ? python.this_thread() : NULL;
    const layout *known = thread != NULL ? known_layout() : NULL;
    if (known != NULL)
        add_by_layout(stack, known, thread);
    else if (thread != NULL && python.dump != NULL)
        add_by_dump(stack, thread);
    return stack->length > 0;
}
