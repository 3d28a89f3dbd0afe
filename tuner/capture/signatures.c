/* Asks the engine for the kernels' parameters, as a replay will see them. The program's own build
 * may have kept none of that. A child does it, since this process must load no driver. */
#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/child.h"
#include "capture/captured.h"
#include "engines/cuda/cuda.h"
#include "engines/opencl/opencl.h"
#include "engines/pipeline/serial.h"

static gt_program *build(const gt_captured *self, const gt_device_ops *ops, gt_device *device,
                         const gt_captured_program *program, gt_error *error)
{
    const char *folder = gt_path_resolve(self->arena, self->spec->folder);
    const char *source = gt_path_join(self->arena, folder, program->file);
    gt_kernels kernels = {&source, .source_count = 1};
    *GT_PUSH(self->arena, kernels.options, kernels.option_count) =
        gt_arena_format(self->arena, "-I%s", folder);
    for (size_t i = 0; i < program->options.count; i++)
        *GT_PUSH(self->arena, kernels.options, kernels.option_count) =
            program->options.items[i].string;
    return ops->program_new(device, &(gt_build){.kernels = &kernels}, error);
}

/* A kernel goes by its symbol, or with its program, only where its plain name won't do. */
static bool ask(const gt_captured *self, gt_text *serial, gt_error *error)
{
    const gt_device_ops *ops = self->engine == GT_ENGINE_CUDA ? &gt_cuda_ops : &gt_opencl_ops;
    gt_device *device = ops->device_new(self->device, error);
    gt_program **built = GT_NEW(self->arena, gt_program *, self->program_count);
    for (size_t i = 0; i < self->program_count; i++) {
        if (device == NULL ||
            (built[i] = build(self, ops, device, &self->programs[i], error)) == NULL)
            return false;
    }
    for (size_t i = 0; i < self->log->kernel_count; i++) {
        const gt_captured_kernel *kernel = &self->kernels[i];
        const char *name = kernel->name;
        gt_signature signature;
        if (!kernel->is_used)
            continue;
        if (!ops->signature(built[kernel->program], name, self->arena, &signature, error)) {
            name = self->log->kernels[i].symbol;
            if (!ops->signature(built[kernel->program], name, self->arena, &signature, error))
                return false;
        }
        for (size_t k = 0; self->engine == GT_ENGINE_OPENCL && k < self->program_count; k++) {
            if (k != kernel->program &&
                ops->signature(built[k], kernel->name, self->arena, &(gt_signature){0}, error))
                name = gt_arena_format(self->arena, "%s.%s", self->programs[kernel->program].name,
                                       kernel->name);
        }
        gt_serial_put_string(serial, name);
        gt_serial_put_signature(serial, &signature);
    }
    return true;
}

/* Compilers print their warnings. */
static _Noreturn void answer(const gt_captured *self, const char *path)
{
    gt_text serial = {.arena = self->arena};
    gt_error error = {0};
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    signal(SIGINT, SIG_DFL);
    signal(SIGTERM, SIG_DFL);
    const bool ok = freopen("/dev/null", "w", stderr) != NULL && ask(self, &serial, &error);
    const gt_bytes text = ok ? (gt_bytes){serial.bytes, serial.length}
                             : (gt_bytes){error.message, strlen(error.message)};
    _exit(gt_file_replace(path, text.data, text.length, &(gt_error){0}) && ok ? 0 : 1);
}

static void read_declaration(const gt_captured *self, gt_captured_kernel *kernel)
{
    const gt_captured_program *program = &self->programs[kernel->program];
    const gt_logged_kernel *logged = &self->log->kernels[kernel - self->kernels];
    const gt_signature *signature = &kernel->signature;
    bool is_typed = signature->known;
    for (const gt_parameter *one = signature->parameters;
         is_typed && one < signature->parameters + signature->count; one++)
        is_typed =
            one->typed || (one->kind != GT_PARAMETER_POINTER && one->kind != GT_PARAMETER_VALUE);
    if (!is_typed && self->engine == GT_ENGINE_OPENCL && !program->logged.is_binary)
        kernel->declared = gt_declared_find(
            self->arena, gt_path_join(self->arena, self->spec->folder, program->file),
            &program->options, logged->symbol, logged->first->operand_count, self->spec->recorded);
}

bool gt_capture_read_signatures(gt_captured *self, gt_error *error)
{
    const char *path = gt_path_join(self->arena, self->spec->recorded, "signatures");
    gt_child child = {.pid = fork()};
    if (child.pid == 0)
        answer(self, path);
    if (child.pid < 0 || TEMP_FAILURE_RETRY(waitpid(child.pid, &child.status, 0)) < 0)
        return GT_FAIL(error, GT_ERROR_FAILED, "can't start a process: %s", strerror(errno));
    gt_bytes serial = {0};
    if (!gt_file_read(self->arena, path, GT_LARGEST_SOURCE_BYTES, &serial, error))
        return GT_CANT_CAPTURE(error, "the process that built its kernels %s",
                               gt_child_fate(self->arena, &child));
    if (child.status != 0)
        return GT_CANT_CAPTURE(error, "its kernels don't build outside it: %s", serial.data);
    for (gt_captured_kernel *kernel = self->kernels;
         kernel < self->kernels + self->log->kernel_count; kernel++) {
        if (!kernel->is_used)
            continue;
        kernel->name = gt_serial_take(self->arena, &serial).data;
        kernel->signature = gt_serial_take_signature(self->arena, &serial);
        read_declaration(self, kernel);
    }
    return true;
}
