/* A message is {"ask": NAME, ...}, and its answer an object that has "error" if it failed.
 * Before the answer, {"building": BOOLEAN} and {"reference": BOOLEAN} tell what begins and ends.
 * A build's end has "ns", since it may be read long after. {"build": SETTING} gets no answer. */
#include "worker/serve.h"

#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/resource.h>

#include "base/child.h"
#include "base/clock.h"
#include "base/text.h"
#include "engines/cuda/cuda.h"
#include "engines/opencl/opencl.h"
#include "engines/pipeline/start.h"
#include "host/host.h"
#include "worker/channel.h"
#include "worker/codec.h"
#include "worker/watcher.h"

static const gt_device_ops *const engines[] = {
    [GT_ENGINE_OPENCL] = &gt_opencl_ops,
    [GT_ENGINE_CUDA] = &gt_cuda_ops,
};

typedef struct server {
    gt_arena arena;
    const char *workload_path;
    gt_pipeline_spec spec;
    gt_device_info device;
    gt_device_info baseline_device;
    gt_setting baseline;
    const char *cpus;
    gt_pipeline *pipeline;
    gt_startup so_far;    /* what the opening took, and a build ahead of any trial */
    gt_setting unbuilt;   /* a setting whose build ahead failed, */
    gt_error build_error; /* and how, until a trial has told that */
} server;

static const char *text_of(gt_arena *arena, const json_t *message, const char *key)
{
    const char *text = json_string_value(json_object_get(message, key));
    return gt_arena_copy(arena, text != NULL ? text : "");
}

static json_t *list_devices(server *self, gt_arena *arena, json_t *message, gt_error *error)
{
    (void)self;
    const size_t engine = (size_t)json_integer_value(json_object_get(message, "engine"));
    gt_machine machine = {0};
    if (!engines[engine % GT_COUNT(engines)]->list(arena, &machine, error))
        return NULL;
    json_t *devices = json_array();
    for (size_t i = 0; i < machine.device_count; i++)
        json_array_append_new(devices, gt_encode_device(&machine.devices[i]));
    return json_pack("{so}", "devices", devices);
}

/* Before the first driver call, so that every thread of the driver inherits it. */
static bool bind_process(gt_arena *arena, const json_t *message, gt_error *error)
{
    const gt_binding binding = {.cpus = text_of(arena, message, "cpus"),
                                .nodes = text_of(arena, message, "nodes")};
    gt_host *host = gt_host_new(error);
    const bool ok = host != NULL && gt_host_bind(host, &binding, error);
    if (host != NULL)
        gt_host_free(host);
    return ok;
}

static bool load_workload(server *self, gt_error *error)
{
    self->spec.workload = gt_workload_load(&self->arena, self->workload_path, error);
    const char *digest = self->spec.workload != NULL
                             ? gt_workload_digest(&self->arena, self->spec.workload, error)
                             : NULL;
    return digest != NULL &&
           (gt_text_equal(digest, self->spec.digest) ||
            GT_FAIL(error, GT_ERROR_INPUT, "%s, or a file that it names, changed during the run",
                    self->workload_path));
}

static void announce_build(bool building)
{
    static int64_t since_ns;
    const int64_t now_ns = gt_clock_ns();
    gt_channel_send(GT_CHILD_CHANNEL, json_pack("{sbsI}", "building", building, "ns",
                                                (json_int_t)(building ? 0 : now_ns - since_ns)));
    since_ns = now_ns;
}

static void announce_reference(bool begins)
{
    gt_channel_send(GT_CHILD_CHANNEL, json_pack("{sb}", "reference", begins));
}

static json_t *open_device(server *self, gt_arena *arena, json_t *message, gt_error *error)
{
    self->device = gt_decode_device(&self->arena, json_object_get(message, "device"));
    self->baseline_device =
        gt_decode_device(&self->arena, json_object_get(message, "baseline_device"));
    self->baseline = gt_decode_setting(&self->arena, json_object_get(message, "baseline"));
    self->spec.ops = engines[self->device.engine];
    self->spec.device = &self->device;
    self->spec.baseline_device = &self->baseline_device;
    self->spec.baseline = &self->baseline;
    self->spec.on_build = announce_build;
    self->spec.on_reference = announce_reference;
    self->spec.digest = text_of(&self->arena, message, "digest");
    self->cpus = text_of(&self->arena, message, "cpus");
    if (!bind_process(arena, message, error) ||
        (self->workload_path != NULL && !load_workload(self, error)))
        return NULL;
    const int64_t start_ns = gt_clock_ns();
    self->pipeline = gt_pipeline_new(&self->spec, error);
    self->so_far.context_ns = gt_clock_ns() - start_ns;
    return self->pipeline != NULL ? json_object() : NULL;
}

static json_t *run_trial(server *self, gt_arena *arena, json_t *message, gt_error *error)
{
    const gt_request request = gt_decode_request(arena, json_object_get(message, "request"));
    if (self->build_error.kind == GT_ERROR_BUILD &&
        gt_setting_equal(&request.setting, &self->unbuilt)) {
        *error = self->build_error;
        self->build_error.kind = GT_ERROR_NONE;
        return NULL;
    }
    gt_histogram *latencies = GT_NEW(arena, gt_histogram, 1);
    gt_result result = {.startup = self->so_far};
    gt_watcher *watcher = request.watched ? gt_watcher_start(&self->device, self->cpus) : NULL;
    const bool ok =
        request.kind == GT_TRIAL_START
            ? gt_pipeline_time_start(self->pipeline, &request, arena, &result.startup, error)
            : gt_pipeline_run(self->pipeline, &request, arena, &result, latencies, error);
    if (watcher != NULL)
        gt_watcher_end(watcher, arena, &result.observed);
    if (!ok)
        return json_pack("{sosI}", "error", gt_encode_error(error), "wrong_like",
                         (json_int_t)result.wrong_like);
    return json_pack("{soso}", "result", gt_encode_result(&result), "latencies",
                     gt_encode_histogram(latencies));
}

static json_t *do_nothing(server *self, gt_arena *arena, json_t *message, gt_error *error)
{
    (void)self;
    (void)arena;
    (void)message;
    (void)error;
    return json_object();
}

static json_t *answer(server *self, json_t *message)
{
    static const struct {
        const char *name;
        json_t *(*answer)(server *self, gt_arena *arena, json_t *message, gt_error *error);
    } asks[] = {{"list", list_devices},
                {"open", open_device},
                {"trial", run_trial},
                {"nothing", do_nothing}};
    gt_arena arena = {0};
    gt_error error = {GT_ERROR_FAILED, "the worker was asked something that it doesn't know"};
    json_t *reply = NULL;
    for (size_t i = 0; i < GT_COUNT(asks); i++) {
        if (gt_text_equal(text_of(&arena, message, "ask"), asks[i].name))
            reply = asks[i].answer(self, &arena, message, &error);
    }
    gt_arena_release(&arena);
    if (reply == NULL)
        reply = json_pack("{so}", "error", gt_encode_error(&error));
    if (self->pipeline != NULL && gt_pipeline_is_spoiled(self->pipeline))
        json_object_set_new(reply, "spoiled", json_true());
    return reply;
}

static void build_ahead(server *self, json_t *message)
{
    gt_arena arena = {0};
    const gt_setting setting = gt_decode_setting(&self->arena, message);
    const int64_t start_ns = gt_clock_ns();
    if (self->pipeline != NULL &&
        !gt_pipeline_build(self->pipeline, &setting, &arena, &self->build_error))
        self->unbuilt = setting;
    self->so_far.build_ns += gt_clock_ns() - start_ns;
    gt_arena_release(&arena);
}

bool gt_worker_serve(const char *workload_path, const char *folder, gt_error *error)
{
    /* A compiler that the driver starts mustn't hold the channel open after a crash. */
    if (fcntl(GT_CHILD_CHANNEL, F_SETFD, FD_CLOEXEC) != 0)
        return GT_FAIL(error, GT_ERROR_INPUT, "'worker' is started by gputune itself");
    /* Crashes are expected here, and a core file of a driver's address space takes long. */
    setrlimit(RLIMIT_CORE, &(struct rlimit){0});
    prctl(PR_SET_NAME, "gputune-worker"); /* else it is named after /proc/self/exe */
    server self = {.workload_path = workload_path, .spec.folder = folder};
    json_t *message = NULL;
    bool connected = true;
    while (connected && gt_channel_receive(GT_CHILD_CHANNEL, GT_FOREVER, &message) == GT_RECEIVED) {
        json_t *setting = json_object_get(message, "build");
        if (setting != NULL)
            build_ahead(&self, setting);
        else
            connected = gt_channel_send(GT_CHILD_CHANNEL, answer(&self, message));
        json_decref(message);
    }
    gt_pipeline_free(self.pipeline);
    gt_arena_release(&self.arena);
    return true;
}
