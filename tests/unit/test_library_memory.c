/* Fails libgputune's Nth allocation, for every N. The sanitized run finds what that leaks. */
#include <dlfcn.h>
#include <errno.h>
#include <gputune.h>
#include <hwloc.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "scratch_files.h"

/* The allocators below also serve the sanitizer's start, when nothing may be instrumented yet. */
#define EARLY __attribute__((no_sanitize("address", "undefined")))
#define NEXT(name) ((__typeof__(name) *)dlsym(RTLD_NEXT, #name))

/* An allocator carries no context. Counts down to the call that fails; 0 fails none. */
static volatile size_t countdown;

/* Ours and libyaml's count. hwloc's own don't: it doesn't survive their failure. */
EARLY static bool fails(const void *caller)
{
    Dl_info theirs;
    Dl_info ours;
    if (countdown == 0 || dladdr(caller, &theirs) == 0 || dladdr((void *)&countdown, &ours) == 0 ||
        (theirs.dli_fbase != ours.dli_fbase && strstr(theirs.dli_fname, "libyaml") == NULL) ||
        --countdown > 0)
        return false;
    errno = ENOMEM;
    return true;
}

#define FAILS() fails(__builtin_return_address(0))

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name) */
EARLY void *malloc(size_t bytes)
{
    return FAILS() ? NULL : NEXT(malloc)(bytes);
}

EARLY void *calloc(size_t count, size_t bytes)
{
    return FAILS() ? NULL : NEXT(calloc)(count, bytes);
}

EARLY void *realloc(void *block, size_t bytes)
{
    return FAILS() ? NULL : NEXT(realloc)(block, bytes);
}

int vasprintf(char **text, const char *format, va_list arguments)
{
    return FAILS() ? -1 : NEXT(vasprintf)(text, format, arguments);
}
/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */

hwloc_bitmap_t hwloc_bitmap_alloc(void)
{
    return FAILS() ? NULL : NEXT(hwloc_bitmap_alloc)();
}

static int lowest_free_descriptor(void)
{
    const int descriptor = dup(STDERR_FILENO);
    close(descriptor);
    return descriptor;
}

/* `attempt` gives `usual` with enough memory. Each failure must be reported, never survived. */
static void fail_each(gputune_status (*attempt)(const void *, gputune_error *), const void *context,
                      gputune_status usual)
{
    const int free_descriptor = lowest_free_descriptor();
    for (size_t nth = 1;; nth++) {
        gputune_error error;
        countdown = nth;
        const gputune_status status = attempt(context, &error);
        const bool reached = countdown == 0;
        countdown = 0;
        ck_assert_int_eq(lowest_free_descriptor(), free_descriptor);
        ck_assert_msg(status == (reached ? GPUTUNE_ERROR_MEMORY : usual), "%zu: status %d: %s", nth,
                      status, error.message);
        if (!reached) {
            ck_assert_uint_gt(nth, 3);
            return;
        }
        ck_assert_str_eq(error.message, "out of memory");
    }
}

static gputune_status load(const void *path, gputune_error *error)
{
    gputune_profile *profile = NULL;
    const gputune_status status = gputune_load(path, &profile, error);
    gputune_free(profile);
    return status;
}

static gputune_status bind_entry(const void *entry, gputune_error *error)
{
    return gputune_bind(entry, "0000:01:00.0", error);
}

static const char valid[] = "gputune_profile: 1\nmachines:\n"
                            "  - {id: a, settings: &s {affinity: one_cache}}\n"
                            "  - {id: b, settings: {affinity: 'cpus:99999', <<: *s}}\n"
                            "  - {id: c, settings: {affinity: none}}\n";

START_TEST(loading_reports_every_failed_allocation)
{
    put_text("p.yaml", _i == 0 ? valid : "gputune_profile: 1\nmachines: [min(a, b)]\n");
    fail_each(load, "p.yaml", _i == 0 ? GPUTUNE_OK : GPUTUNE_ERROR_INVALID);
}
END_TEST

START_TEST(binding_reports_every_failed_allocation)
{
    static const gputune_status usual[] = {GPUTUNE_OK, GPUTUNE_ERROR_SYSTEM, GPUTUNE_ERROR_INVALID};
    gputune_profile *profile = NULL;
    ck_assert_int_eq(gputune_parse(valid, strlen(valid), &profile, NULL), GPUTUNE_OK);
    fail_each(bind_entry, gputune_entry_at(profile, (size_t)_i), usual[_i]);
    gputune_free(profile);
}
END_TEST

const char *add_tests(TCase *tests)
{
    use_scratch_folder(tests);
    tcase_add_loop_test(tests, loading_reports_every_failed_allocation, 0, 2);
    tcase_add_loop_test(tests, binding_reports_every_failed_allocation, 0, 3);
    return "library memory";
}
