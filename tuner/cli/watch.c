/* gputune watch: runs a program once, and reports where its time goes. */
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/wait.h>

#include "advisors/advisor.h"
#include "base/clock.h"
#include "base/file.h"
#include "cli/claims.h"
#include "cli/cli.h"
#include "host/host.h"
#include "report/html/frame.h"
#include "report/trace_writer.h"
#include "report/watch/document.h"
#include "report/watch/html.h"
#include "report/watch/text.h"
#include "report/watch/trace.h"
#include "trials/probe.h"

typedef struct subject {
    const gt_call *call;
    const gt_facts *facts;
    const json_t *document;
} subject;

static const char *draw_report(const subject *run)
{
    gt_arena *arena = run->call->arena;
    if (!run->call->json)
        return gt_watch_text(arena, run->document);
    char *dumped =
        json_dumps(run->document, JSON_INDENT(2) | JSON_ENSURE_ASCII | JSON_REAL_PRECISION(15));
    if (dumped == NULL)
        abort();
    const char *text = gt_arena_format(arena, "%s\n", dumped);
    free(dumped);
    return text;
}

static const char *draw_html(const subject *run)
{
    return gt_watch_html(run->call->arena, run->document, run->facts);
}

static const char *draw_trace(const subject *run)
{
    return gt_watch_trace(run->call->arena, run->facts);
}

static const struct {
    const char *option;
    const char *(*draw)(const subject *run);
    const char *opening; /* of every such file; NULL for the report's */
} outputs[] = {{"report", draw_report, NULL},
               {"html", draw_html, GT_PAGE_OPENING},
               {"trace", draw_trace, GT_TRACE_OPENING}};

/* Before the program runs, since it runs only once. */
static bool check_outputs(const gt_call *call, gt_claims *claims, gt_error *error)
{
    const char *title =
        call->json ? "{\n  \"program\": "
                   : gt_arena_format(call->arena, "%s ran for ", gt_path_name(call->rest[0]));
    for (size_t i = 0; i < GT_COUNT(outputs); i++) {
        const char *path = gt_call_value(call, outputs[i].option);
        if (path == NULL)
            continue;
        if (claims->output_count == 0)
            gt_claims_add_command(claims, call->rest, call->rest_count);
        if (!gt_claims_take_output(claims, outputs[i].option, path,
                                   outputs[i].opening != NULL ? outputs[i].opening : title, error))
            return false;
    }
    return true;
}

static bool write_outputs(const subject *run, gt_claims *claims, gt_error *error)
{
    bool ok = true;
    for (size_t i = 0; i < GT_COUNT(outputs); i++) {
        const char *path = gt_call_value(run->call, outputs[i].option);
        const char *text = path != NULL ? outputs[i].draw(run) : NULL;
        ok = (text == NULL || gt_claims_write(claims, outputs[i].option, text, error)) && ok;
    }
    if (gt_call_value(run->call, "report") == NULL || !ok)
        gt_print_note("%s%s", run->call->json ? "" : "\n", draw_report(run));
    return ok;
}

static bool inherited_fixes(gt_arena *arena, gt_fixes *fixes, gt_error *error)
{
    const char *text = getenv(GT_FIXES_VARIABLE);
    return text == NULL || gt_fixes_parse(fixes, gt_arena_copy(arena, text)) ||
           GT_FAIL(error, GT_ERROR_INPUT,
                   "%s=%s names no fix. It reads like reuse_buffers=true,copy_threads=4",
                   GT_FIXES_VARIABLE, text);
}

static bool describe_host(gt_arena *arena, gt_machine *machine, gt_error *error)
{
    gt_host *host = gt_host_new(error);
    if (host == NULL)
        return false;
    gt_host_describe(host, arena, machine);
    gt_host_free(host);
    return true;
}

/* Whoever waits for gputune learns what it would have learnt from the program. */
static _Noreturn void end_as(const gt_foreground *run)
{
    const bool was_asked_to =
        run->timed_up && WIFSIGNALED(run->status) &&
        (WTERMSIG(run->status) == SIGTERM || WTERMSIG(run->status) == SIGKILL);
    if (WIFSIGNALED(run->status) && !was_asked_to) {
        setrlimit(RLIMIT_CORE, &(struct rlimit){0});
        signal(WTERMSIG(run->status), SIG_DFL);
        raise(WTERMSIG(run->status));
    }
    exit(was_asked_to ? EXIT_SUCCESS : gt_foreground_exit_code(run));
}

static bool run(gt_call *call, gt_error *error)
{
    if (call->rest_count == 0 || call->operand_count > 0)
        return GT_FAIL(error, GT_ERROR_INPUT,
                       "the command goes after '--'. Usage: gputune watch [options] -- COMMAND...");
    const bool has_timeline =
        gt_call_value(call, "html") != NULL || gt_call_value(call, "trace") != NULL;
    gt_recording_spec spec = {call->rest[0],
                              .modes = GT_MODE_DETAILS | (has_timeline ? GT_MODE_TIMELINE : 0U)};
    const char **argv = GT_NEW(call->arena, const char *, call->rest_count + 1);
    memcpy(argv, call->rest, call->rest_count * sizeof *argv);
    int64_t limit_ns = GT_FOREVER;
    gt_machine machine = {0};
    gt_foreground ran = {0};
    gt_claims claims = {.arena = call->arena};
    if (!gt_call_time(call, "for", &limit_ns, error) || !check_outputs(call, &claims, error) ||
        !inherited_fixes(call->arena, &spec.preload.fixes, error) ||
        !describe_host(call->arena, &machine, error) ||
        !gt_foreground_run(call->arena, argv, &spec, limit_ns, machine.inherited_cpus, &ran, error))
        return false;
    gt_probe_for(call->arena, &ran.facts, &machine);
    const gt_advice advice = gt_advise_program(call->arena, &ran.facts, &machine);
    json_t *document =
        gt_watch_document_new(gt_path_name(argv[0]), &ran, spec.preload.fixes, &advice);
    call->printed_json = true;
    const bool written = write_outputs(&(subject){call, &ran.facts, document}, &claims, error);
    json_decref(document);
    if (written)
        end_as(&ran);
    return false;
}

static const gt_option options[] = {
    {"for", '\0', "TIME", "report after that long, and end the program"},
    {"report", '\0', "FILE", "write the report there, and not to stderr"},
    {"html", '\0', "FILE", "write it as a web page too, with a timeline"},
    {"trace", '\0', "FILE", "write the calls and the device's work, for Perfetto"},
};

const gt_cli_command gt_cli_watch = {
    .name = "watch",
    .usage = "[options] -- COMMAND...",
    .summary = "run a program once, and say where its time goes and why",
    .description =
        "Runs an OpenCL or CUDA program once, unchanged, and reports what slows it, on\n"
        "which line, and what a change is predicted to gain. Its input, output, signals\n"
        "and exit code are its own, so the report goes to stderr, also with --json.",
    .options = options,
    .option_count = GT_COUNT(options),
    .most_operands = SIZE_MAX,
    .takes_rest = true,
    .run = run,
};
