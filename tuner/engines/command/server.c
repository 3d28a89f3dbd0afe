#include "engines/command/server.h"

#include <poll.h>
#include <string.h>

#include "base/clock.h"
#include "base/interrupt.h"
#include "base/units.h"
#include "engines/command/loopback.h"
#include "engines/command/pattern.h"

static const int look_ms = 20;
/* For one look at its port, so that a server that hangs in an answer is still seen to end. */
static const int64_t answer_ns = 5 * GT_SECOND;
enum {
    KEPT_BYTES = 16 << 10
};

bool gt_server_start(gt_server *server, const gt_workload *workload, const gt_host *host,
                     const gt_setting *setting, gt_error *error)
{
    server->port = workload->command.server->port;
    if (!gt_loopback_claim(&server->port, error))
        return false;
    const gt_launch *launch =
        gt_server_launch_plan(&server->arena, workload, host, setting, server->port, error);
    if (launch == NULL)
        return false;
    server->sweeper = gt_sweeper_start(&server->arena);
    server->copy = (gt_copy){.workload = workload, .launch = launch, .mark = server->sweeper.mark};
    return gt_copy_start(&server->copy, &server->arena, host, &(gt_request){0}, error);
}

bool gt_server_tend(gt_server *server, gt_error *error)
{
    gt_copy *copy = &server->copy;
    for (gt_output *output = copy->outputs; output < copy->outputs + copy->output_count; output++) {
        if (output->length > 2 * (size_t)KEPT_BYTES) {
            memmove(output->bytes, output->bytes + output->length - KEPT_BYTES, KEPT_BYTES);
            output->length = KEPT_BYTES;
        }
    }
    (void)gt_copy_tend(copy, &server->arena, &(size_t){0}, error);
    return copy->child.running ||
           GT_FAIL(error, GT_ERROR_FAILED, "the server %s %s", copy->launch->words[0],
                   gt_child_fate(&server->arena, &copy->child));
}

static void note_match(void *matched, const char *text, const size_t *at, size_t count)
{
    (void)text;
    (void)at;
    (void)count;
    *(bool *)matched = true;
}

static bool has_printed(const gt_copy *copy, const char *regex)
{
    gt_arena arena = {0};
    gt_error ignored;
    bool matched = false;
    for (size_t i = 0; i < copy->output_count; i++)
        (void)gt_pattern_visit(regex, gt_output_text(&arena, &copy->outputs[i]), note_match,
                               &matched, &ignored);
    gt_arena_release(&arena);
    return matched;
}

static void await_output(const gt_copy *copy)
{
    struct pollfd watched[GT_COPY_OUTPUTS];
    for (size_t i = 0; i < copy->output_count; i++)
        watched[i] = (struct pollfd){.fd = copy->outputs[i].descriptor, .events = POLLIN};
    poll(watched, copy->output_count, look_ms);
}

/* What it has yet to do, or NULL. */
static const char *lack_of(const gt_server *server, bool printed, int64_t deadline_ns)
{
    const char *path = server->copy.workload->command.server->http_path;
    if (!printed)
        return "print what `ready` waits for";
    if (gt_loopback_answers(server->port, path, gt_min_ns(deadline_ns, gt_clock_ns() + answer_ns)))
        return NULL;
    return path != NULL ? "answer the path of `ready` with success" : "listen on its port";
}

bool gt_server_await(gt_server *server, int64_t deadline_ns, gt_error *error)
{
    const gt_copy *copy = &server->copy;
    const char *regex = copy->workload->command.server->regex;
    for (bool printed = regex == NULL; !gt_interrupted(); await_output(copy)) {
        if (!gt_server_tend(server, error)) {
            gt_error_append(error, " before it was ready%s",
                            copy->child.status == 0 ? ". Keep it in the foreground" : "");
            return false;
        }
        if (gt_loopback_is_exposed(server->port))
            return GT_FAIL(error, GT_ERROR_UNSUPPORTED,
                           "the server %s listens beyond loopback. Have it bind to 127.0.0.1",
                           copy->launch->words[0]);
        printed = printed || has_printed(copy, regex);
        const char *lack = lack_of(server, printed, deadline_ns);
        if (lack == NULL && !gt_loopback_is_exposed(server->port))
            return true;
        if (lack != NULL && gt_clock_ns() >= deadline_ns)
            return GT_FAIL(error, GT_ERROR_FAILED, "the server %s did not %s within %s",
                           copy->launch->words[0], lack,
                           gt_format_quantity(&server->arena,
                                              (double)(deadline_ns - copy->began_ns),
                                              GT_UNIT_TIME));
    }
    return GT_FAIL(error, GT_ERROR_INTERRUPTED, "interrupted");
}

void gt_server_release(gt_server *server)
{
    const int64_t began_ns = gt_clock_ns();
    gt_child_ask_to_end(&server->copy.child);
    while (gt_copy_is_ending(&server->copy) && gt_clock_ns() - began_ns < gt_copy_grace_ns())
        poll(NULL, 0, 1);
    gt_copy_release(&server->copy);
    gt_sweeper_sweep(&server->sweeper);
    gt_arena_release(&server->arena);
    *server = (gt_server){0};
}
