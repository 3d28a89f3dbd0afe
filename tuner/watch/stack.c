/* Nothing here takes the lock that dlopen holds while constructors run: one of those may be waiting
 * for a lock of the runtime that made this call. */
#include "watch/stack.h"

#include <inttypes.h>
#include <limits.h>
#include <link.h>
#include <stdio.h>
#include <unistd.h>
#include <unwind.h>

#include "watch/symbols.h"

enum {
    MOST_FRAMES = 32
};

typedef struct walk {
    gt_stack *stack;
    uintptr_t address;
    size_t frames;
} walk;

bool gt_stack_add(gt_stack *stack, char language, uintptr_t place, const char *path,
                  size_t path_length)
{
    const size_t room = GT_MOST_TEXT_BYTES - stack->length;
    const int length = snprintf(stack->text + stack->length, room,
                                language == 'N' ? "%c%" PRIxPTR " %.*s\n" : "%c%" PRIuPTR " %.*s\n",
                                language, place, (int)gt_smaller(path_length, PATH_MAX), path);
    if (length < 0 || (size_t)length >= room)
        return false;
    stack->length += (size_t)length;
    return true;
}

static bool holds(const struct dl_phdr_info *object, uintptr_t address)
{
    for (size_t i = 0; i < object->dlpi_phnum; i++) {
        const ElfW(Phdr) *part = &object->dlpi_phdr[i];
        if (part->p_type == PT_LOAD && address - object->dlpi_addr - part->p_vaddr < part->p_memsz)
            return true;
    }
    return false;
}

static int add_if_held(struct dl_phdr_info *object, size_t size, void *context)
{
    (void)size;
    walk *self = context;
    if (!holds(object, self->address))
        return 0;
    char program[PATH_MAX];
    const char *path = object->dlpi_name;
    ssize_t length = (ssize_t)strlen(path);
    if (length == 0) {
        length = readlink("/proc/self/exe", program, sizeof program);
        path = program;
    }
    if (length > 0)
        (void)gt_stack_add(self->stack, 'N', self->address - object->dlpi_addr, path,
                           (size_t)length);
    return 1;
}

static _Unwind_Reason_Code add_frame(struct _Unwind_Context *frame, void *context)
{
    walk *self = context;
    /* One byte back is within the call, and so on its line. */
    self->address = _Unwind_GetIP(frame) - 1;
    /* NOLINTNEXTLINE(performance-no-int-to-ptr) */
    if (gt_is_own_address((const void *)self->address))
        return _URC_NO_REASON;
    dl_iterate_phdr(add_if_held, self);
    return ++self->frames < MOST_FRAMES ? _URC_NO_REASON : _URC_END_OF_STACK;
}

void gt_stack_add_native(gt_stack *stack)
{
    _Unwind_Backtrace(add_frame, &(walk){.stack = stack});
}
