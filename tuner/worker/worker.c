#include "worker/worker.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/interrupt.h"
#include "base/text.h"
#include "worker/channel.h"
#include "worker/codec.h"

enum {
    OUTPUT_TAIL_BYTES = 1500
};

static bool spawn(gt_worker *worker, const gt_worker_spec *spec, int channel, gt_error *error)
{
    gt_arena arena = {0};
    const char **environment = GT_NEW(&arena, const char *, spec->environment_count + 3);
    for (size_t i = 0; i < spec->environment_count; i++)
        environment[i] =
            gt_arena_format(&arena, "%s=%s", spec->environment[i].name, spec->environment[i].value);
    if (spec->device != NULL && spec->device->library != NULL) {
        /* ocl-icd takes the first for its one library. Khronos's loader finds no folder there, and
         * loads the second. */
        const char **more = environment + spec->environment_count;
        more[0] = gt_arena_format(&arena, "OCL_ICD_VENDORS=%s", spec->device->library);
        more[1] = gt_arena_format(&arena, "OCL_ICD_FILENAMES=%s", spec->device->library);
    }
    const char *const argv[] = {"gputune", "worker", "--", spec->workload_path, spec->folder, NULL};
    const gt_child_spec child = {.argv = argv,
                                 .program = "/proc/self/exe",
                                 .environment = environment,
                                 .output = worker->output,
                                 .errors = worker->output,
                                 .channel = channel};
    const bool ok = gt_child_start(&worker->child, &child, error);
    gt_arena_release(&arena);
    return ok;
}

bool gt_worker_start(gt_worker *worker, const gt_worker_spec *spec, gt_error *error)
{
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0)
        return GT_FAIL(error, GT_ERROR_MISSING, "can't start a worker: %s", strerror(errno));
    *worker = (gt_worker){
        .started = true, .channel = ends[0], .output = memfd_create("output", MFD_CLOEXEC)};
    if (worker->output >= 0)
        fcntl(worker->output, F_SETFL, O_APPEND);
    const bool ok = spawn(worker, spec, ends[1], error);
    close(ends[1]);
    if (!ok)
        gt_worker_stop(worker, 0);
    return ok;
}

void gt_worker_dismiss(gt_worker *worker)
{
    if (worker->started)
        shutdown(worker->channel, SHUT_RDWR);
}

void gt_worker_stop(gt_worker *worker, int64_t deadline_ns)
{
    if (!worker->started)
        return;
    gt_worker_dismiss(worker);
    if (worker->child.running && !gt_child_wait(&worker->child, deadline_ns))
        gt_child_stop(&worker->child);
    close(worker->channel);
    if (worker->output >= 0)
        close(worker->output);
    *worker = (gt_worker){0};
}

static const char *output_tail(const gt_worker *worker, gt_arena *arena)
{
    char tail[OUTPUT_TAIL_BYTES];
    const off_t size = lseek(worker->output, 0, SEEK_END);
    const off_t from = size > OUTPUT_TAIL_BYTES ? size - OUTPUT_TAIL_BYTES : 0;
    ssize_t length = pread(worker->output, tail, sizeof tail, from);
    while (length > 0 && tail[length - 1] == '\n')
        length--;
    return length > 0 ? gt_text_clean(arena, tail, (size_t)length) : NULL;
}

static gt_answer stop_unanswering(gt_worker *worker, gt_arena *arena, gt_reception reception,
                                  gt_worker_task during)
{
    gt_result result = {.status = GT_STATUS_TIMED_OUT, .detail = "the worker didn't answer"};
    if (gt_interrupted()) {
        result = (gt_result){.status = GT_STATUS_NOT_MEASURED, .detail = "interrupted"};
    } else if (reception == GT_CHANNEL_CLOSED) {
        const bool ended = gt_child_wait(&worker->child, gt_clock_ns() + 2 * GT_SECOND);
        result.status = GT_STATUS_CRASHED;
        result.detail = gt_arena_format(
            arena, "the worker %s%s", ended ? gt_child_fate(arena, &worker->child) : "went silent",
            during.building    ? " while building"
            : during.reference ? " while running the baseline's parameters for the reference"
                               : "");
        result.log = output_tail(worker, arena);
    }
    gt_worker_stop(worker, 0);
    return (gt_answer){result, GT_ERROR_NONE, during};
}

/* A refusal leaves the worker as it was, and after a wrong output it says itself whether it is
 * spoiled. After anything else, the driver may have an error that sticks. */
static bool is_harmless(gt_error_kind kind)
{
    return kind == GT_ERROR_UNSUPPORTED || kind == GT_ERROR_BUILD || kind == GT_ERROR_INPUT ||
           kind == GT_ERROR_WRONG;
}

/* Some drivers compile again at a kernel's first launch, where that can't be told from a kernel
 * that hangs. So a trial is also given as long again as its builds took. */
static gt_reception await(const gt_worker *worker, gt_patience patience, json_t **reply,
                          gt_worker_task *during)
{
    for (;;) {
        const int64_t since_ns = gt_clock_ns();
        const int64_t wait_ns = gt_min_ns(during->building ? patience.build_ns : patience.trial_ns,
                                          patience.cutoff_ns - since_ns);
        const gt_reception reception =
            gt_channel_receive(worker->channel, since_ns + wait_ns, reply);
        const json_t *building = json_object_get(*reply, "building");
        const json_t *reference = json_object_get(*reply, "reference");
        if (building == NULL && reference == NULL)
            return reception;
        patience.trial_ns += json_integer_value(json_object_get(*reply, "ns"));
        during->building = json_is_true(building);
        during->reference = reference != NULL ? json_is_true(reference) : during->reference;
        json_decref(*reply);
    }
}

/* `reply` is NULL unless all went well. */
static gt_answer receive(gt_worker *worker, gt_arena *arena, gt_patience patience, json_t **reply)
{
    gt_worker_task during = {0};
    const gt_reception reception = await(worker, patience, reply, &during);
    if (reception != GT_RECEIVED)
        return stop_unanswering(worker, arena, reception, during);
    gt_answer answer = {0};
    bool spoiled = json_is_true(json_object_get(*reply, "spoiled"));
    json_t *failure = json_object_get(*reply, "error");
    if (failure != NULL) {
        gt_error error;
        gt_decode_error(failure, &error);
        answer = (gt_answer){gt_result_from_error(arena, &error), error.kind, during};
        answer.result.wrong_like =
            (uint64_t)json_integer_value(json_object_get(*reply, "wrong_like"));
        spoiled = spoiled || !is_harmless(error.kind);
        json_decref(*reply);
        *reply = NULL;
    }
    if (spoiled || (worker->output >= 0 && ftruncate(worker->output, 0) != 0))
        gt_worker_stop(worker, 0);
    return answer;
}

/* A send that fails shows as a closed channel when the answer is due. */
void gt_worker_ask_devices(gt_worker *worker, gt_engine engine)
{
    gt_channel_send(worker->channel, json_pack("{sssi}", "ask", "list", "engine", (int)engine));
}

gt_answer gt_worker_take_devices(gt_worker *worker, gt_arena *arena, int64_t deadline_ns,
                                 gt_machine *machine)
{
    json_t *reply = NULL;
    const gt_answer answer = receive(worker, arena, gt_patience_until(deadline_ns), &reply);
    const json_t *devices = json_object_get(reply, "devices");
    for (size_t i = 0; i < json_array_size(devices); i++)
        *GT_PUSH(arena, machine->devices, machine->device_count) =
            gt_decode_device(arena, json_array_get(devices, i));
    json_decref(reply);
    return answer;
}

void gt_worker_ask_opening(gt_worker *worker, const gt_worker_spec *spec)
{
    worker->pci = spec->device->pci;
    gt_channel_send(worker->channel,
                    json_pack("{ss ss ss ss so so so}", "ask", "open", "digest", spec->digest,
                              "cpus", spec->binding.cpus, "nodes", spec->binding.nodes, "device",
                              gt_encode_device(spec->device), "baseline_device",
                              gt_encode_device(spec->baseline_device), "baseline",
                              gt_encode_setting(spec->baseline)));
}

void gt_worker_ask_build(gt_worker *worker, const gt_setting *setting)
{
    gt_channel_send(worker->channel, json_pack("{so}", "build", gt_encode_setting(setting)));
}

bool gt_worker_has_answer(const gt_worker *worker, int64_t deadline_ns)
{
    return gt_channel_await(worker->channel, deadline_ns);
}

void gt_worker_stop_if_busy(gt_worker *worker, gt_arena *arena, int64_t deadline_ns)
{
    json_t *reply = NULL;
    gt_channel_send(worker->channel, json_pack("{ss}", "ask", "nothing"));
    (void)receive(worker, arena, gt_patience_until(deadline_ns), &reply);
    json_decref(reply);
}

gt_answer gt_worker_take_opening(gt_worker *worker, gt_arena *arena, int64_t deadline_ns)
{
    json_t *reply = NULL;
    gt_answer answer = receive(worker, arena, gt_patience_until(deadline_ns), &reply);
    answer.during.opening = true;
    if (reply == NULL)
        gt_worker_stop(worker, 0);
    json_decref(reply);
    return answer;
}

gt_answer gt_worker_run(gt_worker *worker, gt_arena *arena, const gt_request *request,
                        gt_patience patience, gt_histogram *latencies)
{
    gt_channel_send(worker->channel,
                    json_pack("{ssso}", "ask", "trial", "request", gt_encode_request(request)));
    json_t *reply = NULL;
    gt_answer answer = receive(worker, arena, patience, &reply);
    if (reply != NULL)
        answer.result = gt_decode_result(arena, json_object_get(reply, "result"));
    if (latencies != NULL)
        gt_decode_histogram_into(json_object_get(reply, "latencies"), latencies);
    json_decref(reply);
    return answer;
}
