#include "program/builds.h"

#include <math.h>

enum {
    HANDLES = 32768,
    IDENTITIES = 8192,
};

/* A kernel has a copy of its program's. */
typedef struct handle {
    uint64_t source;
    uint64_t identity; /* 0 until it is built */
    bool is_rebuilt;
    bool is_binary;
    double making_ns; /* before that */
    gt_origin builder;
    const char *name;
    uint64_t name_key;
} handle;

typedef struct identity {
    double unused_ns; /* 0 once a kernel of it is launched */
    gt_origin builder;
} identity;

gt_builds gt_builds_make(gt_arena *arena)
{
    return (gt_builds){gt_table_make(arena, HANDLES, sizeof(handle)),
                       gt_table_make(arena, IDENTITIES, sizeof(identity)),
                       gt_table_make(arena, HANDLES, sizeof(bool)), INFINITY};
}

static handle handle_of(gt_builds *builds, const gt_record *record, uint64_t object)
{
    const handle *known = gt_table_find(&builds->handles, gt_handle_key(record, object));
    return known != NULL ? *known : (handle){0};
}

static void put_handle(gt_builds *builds, const gt_record *record, handle value)
{
    *(handle *)gt_table_get(&builds->handles, gt_handle_key(record, record->object)) = value;
}

void gt_builds_name_kernel(gt_builds *builds, const gt_record *note, const char *name)
{
    handle kernel = handle_of(builds, note, note->detail);
    if (name != NULL && name[0] != '\0') {
        kernel.name = name;
        kernel.name_key = gt_text_key(name);
    }
    put_handle(builds, note, kernel);
}

/* A build that can't be told by what went into it is like no other. */
static void follow_build(gt_builds *builds, gt_accounts *accounts, const gt_seen_call *call)
{
    const gt_record *record = call->record;
    if (gt_seen_has(call, GT_CALL_FAILED)) {
        gt_accounts_add(accounts, GT_PATTERN_FAILED_BUILD, call->origin, gt_seen_tally(call));
        return;
    }
    handle program = gt_seen_has(call, GT_CALL_MAKES_PROGRAM)
                         ? (handle){0}
                         : handle_of(builds, record, record->object);
    const bool is_known =
        record->detail != 0 && (program.source != 0 || gt_seen_has(call, GT_CALL_MAKES_PROGRAM));
    program.identity = gt_handle_key(record, is_known ? gt_key(program.source, record->detail)
                                                      : (uint64_t)record->start_ns);
    program.is_rebuilt = gt_table_find(&builds->identities, program.identity) != NULL;
    program.builder = call->origin;
    const gt_amount tally = {1, call->ns + program.making_ns, 0};
    program.making_ns = 0;
    put_handle(builds, record, program);
    gt_accounts_add(accounts, program.is_rebuilt ? GT_PATTERN_REBUILD : GT_PATTERN_BUILD,
                    call->origin, tally);
    if (program.is_binary && !program.is_rebuilt)
        gt_accounts_add(accounts, GT_PATTERN_BINARY_BUILD, call->origin, tally);
    identity *built = gt_table_get(&builds->identities, program.identity);
    if (!program.is_rebuilt && !gt_seen_has(call, GT_CALL_INTERMEDIATE)) {
        *built = (identity){fmax(tally.ns, 1), call->origin};
        gt_accounts_add(accounts, GT_PATTERN_UNUSED_BUILD, call->origin,
                        (gt_amount){1, built->unused_ns, 0});
    }
}

/* Some drivers compile when they are asked for a program's binary or a kernel. */
static void follow_use(gt_builds *builds, gt_accounts *accounts, const gt_seen_call *call)
{
    const gt_record *record = call->record;
    const bool is_new_kernel = record->kind == GT_CALL_KERNEL_NEW;
    const handle used = handle_of(builds, record, is_new_kernel ? record->detail : record->object);
    const gt_amount tally = {.ns = call->ns};
    if (used.is_rebuilt)
        gt_accounts_add(accounts, GT_PATTERN_REBUILD, used.builder, tally);
    else if (is_new_kernel || record->kind == GT_CALL_PROGRAM_QUERY)
        gt_accounts_add(accounts, GT_PATTERN_BUILD, call->origin, tally);
    identity *built = gt_table_find(&builds->identities, used.identity);
    if (!used.is_rebuilt && built != NULL && built->unused_ns > 0) {
        built->unused_ns += call->ns;
        gt_accounts_add(accounts, GT_PATTERN_UNUSED_BUILD, built->builder, tally);
    }
}

static void follow_launch(gt_builds *builds, gt_accounts *accounts, gt_seen_call *call)
{
    const handle kernel = handle_of(builds, call->record, call->record->object);
    call->kernel = kernel.name;
    builds->fastest_launch_ns = fmin(builds->fastest_launch_ns, call->ns);
    bool *launched = gt_table_get(&builds->launched, gt_key(kernel.identity, kernel.name_key));
    if (*launched)
        return;
    *launched = call->is_first_launch = true;
    gt_accounts_add(accounts, GT_PATTERN_BUILD, call->origin,
                    (gt_amount){.ns = call->ns - builds->fastest_launch_ns});
    identity *built = gt_table_find(&builds->identities, kernel.identity);
    if (built != NULL && built->unused_ns > 0) {
        gt_accounts_add(accounts, GT_PATTERN_UNUSED_BUILD, built->builder,
                        (gt_amount){-1, -built->unused_ns, 0});
        built->unused_ns = 0;
    }
}

void gt_builds_follow(gt_builds *builds, gt_accounts *accounts, gt_seen_call *call)
{
    const gt_record *record = call->record;
    if (record->kind == GT_CALL_BUILD)
        follow_build(builds, accounts, call);
    else if (gt_seen_has(call, GT_CALL_FAILED))
        return;
    else if (record->kind == GT_CALL_PROGRAM_NEW)
        put_handle(builds, record,
                   (handle){.source = record->detail,
                            .is_binary = gt_seen_has(call, GT_CALL_FROM_BINARY),
                            .making_ns = call->ns});
    else if (record->kind == GT_CALL_LAUNCH)
        follow_launch(builds, accounts, call);
    else if (call->use == GT_USE_BUILD)
        follow_use(builds, accounts, call);
}
