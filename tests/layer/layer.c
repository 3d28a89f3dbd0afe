/* The layer's entry points, its faults and its log. */
#include "layer.h"

#include <dirent.h>
#include <err.h>
#include <fcntl.h>
#include <sched.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <unistd.h>

/* Counts are for each process, from 1. */
static const char *const fault_names[FAULT_COUNT] = {
    /* This download is skipped, */
    [FAULT_STALE_FROM] = "stale_from",
    /* and after it, one in every so many. */
    [FAULT_STALE_EVERY] = "stale_every",
    /* Each build from source takes this much longer; one from a binary doesn't. */
    [FAULT_SLOW_BUILD_MS] = "slow_build_ms",
    /* No command starts before its queue is flushed or waited for. Polling starts nothing. */
    [FAULT_HOLD] = "hold",
    /* With that: commands held while their thread worked for over 2 ms start this much later still.
     */
    [FAULT_LATE_START_MS] = "late_start_ms",
    /* Before each true answer, a thread's polls are told this often that the command is running. */
    [FAULT_PENDING_POLLS] = "pending_polls",
    /* This call gives CL_OUT_OF_RESOURCES. Every logged call counts. */
    [FAULT_FAIL_CALL] = "fail_call",
    /* Or it aborts, or never returns. */
    [FAULT_CRASH_CALL] = "crash_call",
    [FAULT_HANG_CALL] = "hang_call",
    /* So does the build of a source that begins by defining VARIANT as this, */
    [FAULT_CRASH_BUILD] = "crash_build",
    [FAULT_HANG_BUILD] = "hang_build",
    /* or the release of a context. */
    [FAULT_CRASH_CLOSE] = "crash_close",
    [FAULT_HANG_CLOSE] = "hang_close",
    /* Of the processes that share a log, only one at a time gets a context. */
    [FAULT_EXCLUSIVE] = "exclusive",
    /* The CPU passes for a discrete GPU that has no way to work on host memory; */
    [FAULT_DISCRETE] = "discrete",
    /* or for one with cl_nv_create_buffer, where the event of a non-blocking map of host memory
     * completes before earlier commands have, as it does in NVIDIA's driver; */
    [FAULT_NVIDIA] = "nvidia",
    /* or for one with cl_intel_mem_force_host_memory. */
    [FAULT_INTEL] = "intel",
    /* Such GPUs have PCI addresses, from bus 1 on. POCL_DEVICES makes several. */
    [FAULT_ADDRESSES] = "addresses",
    /* Of several devices, only the first passes for a GPU. */
    [FAULT_CPU_BESIDE] = "cpu_beside",
    /* Buffers fail once they would take more than this together, whatever the device says it has.
     */
    [FAULT_FREE_BYTES] = "free_bytes",
};

const cl_icd_dispatch *layer_next;
static unsigned long planted[FAULT_COUNT];
static int log_file = -1;

unsigned long layer_planted(layer_fault fault)
{
    return planted[fault];
}

static void plant(char *word)
{
    const char *name = strsep(&word, "=");
    char *end = NULL;
    const unsigned long number = strtoul(word != NULL ? word : "1", &end, 10);
    for (size_t i = 0; i < FAULT_COUNT && *end == '\0'; i++) {
        if (strcmp(name, fault_names[i]) == 0) {
            planted[i] = number;
            return;
        }
    }
    errx(2, "GPUTUNE_LAYER_FAULTS: cannot plant '%s'", name);
}

static void plant_all(const char *list)
{
    char words[1024];
    snprintf(words, sizeof words, "%s", list != NULL ? list : "");
    char *rest = NULL;
    for (char *word = strtok_r(words, ",", &rest); word != NULL; word = strtok_r(NULL, ",", &rest))
        plant(word);
}

static int open_named_by(const char *variable)
{
    const char *path = getenv(variable);
    if (path == NULL)
        return -1;
    const int file = open(path, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0644);
    if (file < 0)
        err(2, "%s: %s", variable, path);
    return file;
}

/* One write a line keeps those of several threads and processes whole. */
static void log_line(const char *call, pid_t thread, const char *details)
{
    char line[8192];
    const int length =
        snprintf(line, sizeof line, "{\"call\":\"%s\",\"pid\":%d,\"thread\":%d%s%s}\n", call,
                 getpid(), thread, *details != '\0' ? "," : "", details);
    if (write(log_file, line, (size_t)length) != length)
        err(2, "GPUTUNE_LAYER_LOG");
}

void layer_log(const char *call, const char *format, ...)
{
    if (log_file < 0)
        return;
    char details[256];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(details, sizeof details, format, arguments);
    va_end(arguments);
    log_line(call, gettid(), details);
}

void layer_break(layer_fault crash, layer_fault hang, unsigned long number)
{
    if (number != 0 && number == planted[crash])
        abort();
    while (number != 0 && number == planted[hang])
        pause();
}

bool layer_is_taken(void)
{
    return planted[FAULT_EXCLUSIVE] != 0 && flock(log_file, LOCK_EX | LOCK_NB) != 0;
}

bool layer_fails(void)
{
    static atomic_ulong calls;
    const unsigned long call = ++calls;
    layer_break(FAULT_CRASH_CALL, FAULT_HANG_CALL, call);
    return call == planted[FAULT_FAIL_CALL];
}

static void log_thread(pid_t thread)
{
    cpu_set_t cores;
    if (sched_getaffinity(thread, sizeof cores, &cores) != 0)
        return; /* it has ended */
    char details[6 * CPU_SETSIZE] = "\"cores\":[";
    char *end = strchr(details, '\0');
    for (int core = 0; core < CPU_SETSIZE; core++)
        if (CPU_ISSET(core, &cores))
            end += sprintf(end, "%d,", core);
    end[-1] = ']';
    log_line("affinity", thread, details);
}

void layer_log_threads(void)
{
    DIR *threads = log_file >= 0 ? opendir("/proc/self/task") : NULL;
    if (threads == NULL)
        return;
    for (const struct dirent *entry; (entry = readdir(threads)) != NULL;)
        if (entry->d_name[0] != '.')
            log_thread((pid_t)strtol(entry->d_name, NULL, 10));
    closedir(threads);
}

void *layer_refuse(cl_int *status)
{
    if (status != NULL)
        *status = CL_OUT_OF_RESOURCES;
    return NULL;
}

cl_int layer_answer(const void *answer, size_t bytes, size_t room, void *value, size_t *needed)
{
    if (value != NULL && room < bytes)
        return CL_INVALID_VALUE;
    if (value != NULL)
        memcpy(value, answer, bytes);
    if (needed != NULL)
        *needed = bytes;
    return CL_SUCCESS;
}

cl_int clGetLayerInfo(cl_layer_info param_name, size_t param_value_size, void *param_value,
                      size_t *param_value_size_ret)
{
    const cl_layer_api_version version = CL_LAYER_API_VERSION_100;
    if (param_name != CL_LAYER_API_VERSION)
        return CL_INVALID_VALUE;
    return layer_answer(&version, sizeof version, param_value_size, param_value,
                        param_value_size_ret);
}

cl_int clInitLayer(cl_uint num_entries, const cl_icd_dispatch *target_dispatch,
                   cl_uint *num_entries_ret, const cl_icd_dispatch **layer_dispatch_ret)
{
    static cl_icd_dispatch table; /* the loader fills in what is left NULL */
    const cl_uint entries = sizeof table / sizeof(void *);
    layer_next = target_dispatch;
    plant_all(getenv("GPUTUNE_LAYER_FAULTS"));
    log_file = open_named_by("GPUTUNE_LAYER_LOG");
    const int errors = open_named_by("GPUTUNE_LAYER_STDERR");
    if (errors >= 0 && (dup2(errors, STDERR_FILENO) < 0 || close(errors) != 0))
        err(2, "GPUTUNE_LAYER_STDERR");

    layer_install_devices(&table);
    layer_install_objects(&table);
    layer_install_commands(&table);
    *num_entries_ret = num_entries < entries ? num_entries : entries;
    *layer_dispatch_ret = &table;
    return CL_SUCCESS;
}
