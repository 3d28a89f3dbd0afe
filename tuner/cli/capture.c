/* gputune capture: runs a program once, and writes its loop as a workload. */
#include "capture/capture.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/file.h"
#include "base/interrupt.h"
#include "base/scratch.h"
#include "base/units.h"
#include "cli/cli.h"
#include "program/foreground.h"
#include "watch/capture/log.h"

#define UNVERIFIED_WORKLOAD "unverified.yaml"

static const double default_limit_bytes = 1 << 30;

/* With these, libraries build from source and don't load what they have cached. */
static const char *const source_variables[][2] = {
    {"PYOPENCL_NO_CACHE", "1"},
    {"OPENCV_OPENCL_CACHE_ENABLE", "false"},
    {"CCACHE", "0"}, /* tinygrad's */
};

static bool read_options(const gt_call *call, gt_capture_spec *spec, gt_error *error)
{
    if (call->rest_count == 0 || call->operand_count > 0)
        return GT_FAIL(
            error, GT_ERROR_INPUT,
            "the command goes after '--'. Usage: gputune capture [options] -- COMMAND...");
    const char *name = gt_path_name(call->rest[0]);
    const char *folder = gt_call_value(call, "output");
    const char *limit = gt_call_value(call, "max-data");
    double limit_bytes = default_limit_bytes;
    *spec = (gt_capture_spec){gt_text_clean(call->arena, name, strlen(name)),
                              .folder = folder != NULL ? folder : "captured",
                              .kernel = gt_call_value(call, "kernel"), .batch_dimension = -1,
                              .other_size = gt_call_value(call, "other-size")};
    if (!gt_call_integer(call, "batch", 0, &spec->batch_dimension, error) ||
        (limit != NULL && !gt_parse_quantity(limit, GT_UNIT_BYTES, &limit_bytes, error)))
        return false;
    if (spec->batch_dimension > 2 || (spec->batch_dimension >= 0 && spec->other_size != NULL))
        return GT_FAIL(error, GT_ERROR_INPUT,
                       "--batch takes 0, 1 or 2, and doesn't go with --other-size");
    if (spec->other_size != NULL &&
        !gt_file_exists(gt_path_join(call->arena, spec->other_size, GT_CAPTURED_WORKLOAD)))
        return GT_FAIL(error, GT_ERROR_INPUT, "--other-size %s is no captured folder",
                       spec->other_size);
    spec->limit_bytes = limit_bytes < 0x1p60 ? (uint64_t)limit_bytes : UINT64_C(1) << 60;
    return limit_bytes >= 1 || GT_FAIL(error, GT_ERROR_INPUT, "--max-data must be above 0");
}

/* The recording, the workload's data and a replay's reference may all be on one disk. */
static void fit_disk(const char *folder, uint64_t *limit_bytes)
{
    struct statvfs disk;
    if (statvfs(folder, &disk) == 0 && disk.f_bavail * disk.f_frsize / 4 < *limit_bytes)
        *limit_bytes = disk.f_bavail * disk.f_frsize / 4;
}

static bool record(gt_call *call, gt_capture_spec *spec, int64_t limit_ns, gt_foreground *ran,
                   gt_error *error)
{
    const char **argv = GT_NEW(call->arena, const char *, call->rest_count + 1);
    memcpy(argv, call->rest, call->rest_count * sizeof *argv);
    fit_disk(spec->recorded, &spec->limit_bytes);
    fit_disk(spec->folder, &spec->limit_bytes);
    for (size_t i = 0; i < GT_COUNT(source_variables); i++)
        setenv(source_variables[i][0], source_variables[i][1], false);
    setenv(GT_CAPTURE_VARIABLE,
           gt_arena_format(call->arena, "%" PRIu64 " %s", spec->limit_bytes,
                           gt_path_resolve(call->arena, spec->recorded)),
           true);
    return gt_foreground_run(call->arena, argv,
                             &(gt_recording_spec){argv[0], .modes = GT_MODE_CAPTURE}, limit_ns, "",
                             ran, error);
}

static void show(gt_call *call, const gt_capture_spec *spec, const gt_capture *capture,
                 const char *path)
{
    call->printed_json = true;
    if (call->json) {
        json_t *notes = json_array();
        for (size_t i = 0; i < capture->notes.count; i++)
            json_array_append_new(notes, json_string(capture->notes.items[i].string));
        json_t *document = json_pack(
            "{ss ss sb sI sb so}", "workload", gt_text_clean(call->arena, path, strlen(path)),
            "summary", capture->summary, "verified", true, "items", (json_int_t)capture->items,
            "batch", capture->has_batch, "notes", notes);
        char *text = json_dumps(document, JSON_INDENT(2) | JSON_ENSURE_ASCII);
        gt_print_note("%s\n", text != NULL ? text : "");
        free(text);
        json_decref(document);
        return;
    }
    gt_print_note("\n%s\nVerified: a replay gave the program's own results for %zu iteration%s.\n",
                  capture->summary, capture->items, capture->items == 1 ? "" : "s");
    for (size_t i = 0; i < capture->notes.count; i++)
        gt_print_note("- %s\n", capture->notes.items[i].string);
    gt_print_note("%s holds the program's code and data. Only you can read it, and git ignores "
                  "it.\nNext: gputune run %s\n",
                  spec->folder, path);
}

/* A workload that differs from the program is kept for a look, under a name that says so. */
static bool fail(gt_call *call, const gt_capture_spec *spec, const gt_foreground *ran,
                 const char *path, gt_error *error)
{
    const char *kept = gt_path_join(call->arena, spec->folder, UNVERIFIED_WORKLOAD);
    if (error->kind == GT_ERROR_WRONG && rename(path, kept) == 0)
        gt_error_append(error, "\nWhat was captured is in %s", kept);
    else
        gt_folder_remove(spec->folder);
    if (ran->status != 0 && !ran->timed_up)
        gt_error_append(error, "\nThe program exited with %d", gt_foreground_exit_code(ran));
    if (error->kind == GT_ERROR_WRONG || error->kind == GT_ERROR_UNSUPPORTED) {
        gt_error_prepend(error, "can't capture %s: ", spec->program);
        error->kind = GT_ERROR_FAILED;
    }
    return false;
}

static bool capture_into(gt_call *call, gt_capture_spec *spec, int64_t limit_ns, gt_error *error)
{
    const char *path = gt_path_join(call->arena, spec->folder, GT_CAPTURED_WORKLOAD);
    gt_scratch scratch = {0};
    gt_foreground ran = {0};
    gt_capture capture;
    bool ok =
        gt_file_replace(gt_path_join(call->arena, spec->folder, ".gitignore"), "*\n", 2, error) &&
        gt_scratch_init(&scratch, call->arena, error);
    spec->recorded = scratch.path;
    ok = ok && record(call, spec, limit_ns, &ran, error);
    gt_interrupt_catch();
    ok = ok && gt_capture_make(call->arena, spec, &capture, error);
    gt_scratch_release(&scratch);
    if (!ok)
        return fail(call, spec, &ran, path, error);
    if (ran.status != 0 && !ran.timed_up)
        gt_values_add(call->arena, &capture.notes,
                      gt_string(gt_arena_format(call->arena, "The program exited with %d.",
                                                gt_foreground_exit_code(&ran))));
    show(call, spec, &capture, path);
    return true;
}

static bool run(gt_call *call, gt_error *error)
{
    gt_capture_spec spec;
    int64_t limit_ns = GT_FOREVER;
    if (!read_options(call, &spec, error) || !gt_call_time(call, "for", &limit_ns, error))
        return false;
    if (mkdir(spec.folder, 0700) == 0)
        return capture_into(call, &spec, limit_ns, error);
    if (errno == EEXIST)
        return GT_FAIL(error, GT_ERROR_INPUT,
                       "%s is there already. Remove it, or name another with -o", spec.folder);
    return gt_file_fail("make", spec.folder, errno, error);
}

static const gt_option options[] = {
    {"output", 'o', "FOLDER", "a new one to write to (default captured)"},
    {"kernel", '\0', "NAME", "take one launch of that kernel alone"},
    {"batch", '\0', "DIMENSION", "the launches' dimension that is the batch: 0, 1 or 2"},
    {"other-size", '\0', "FOLDER", "find the batch from a capture at another size"},
    {"max-data", '\0', "SIZE", "the most to record (default 1GiB)"},
    {"for", '\0', "TIME", "end the program after that long"},
};

const gt_cli_command gt_cli_capture = {
    .name = "capture",
    .usage = "[options] -- COMMAND...",
    .summary = "write a program's loop as a workload",
    .description =
        "Runs an OpenCL or CUDA program once, unchanged, and writes one iteration of its\n"
        "loop as a workload, with its kernels and data. That is replayed, and must give\n"
        "the program's own results. The program's output is its own, so the report goes\n"
        "to stderr, also with --json.",
    .options = options,
    .option_count = GT_COUNT(options),
    .most_operands = SIZE_MAX,
    .takes_rest = true,
    .run = run,
};
