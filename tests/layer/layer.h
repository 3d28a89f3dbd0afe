/* An OpenCL layer for tests, which the ICD loader loads from OPENCL_LAYERS. It passes calls on to
 * the real driver, and is steered by the environment:
 *
 *   GPUTUNE_LAYER_LOG     a file that gets one line of JSON for each call
 *   GPUTUNE_LAYER_STDERR  a file that gets the process's stderr, which is hidden in a worker
 *   GPUTUNE_LAYER_FAULTS  NAME=NUMBER or NAME (which is 1), with commas between; see layer.c */
#ifndef TESTS_LAYER_LAYER_H
#define TESTS_LAYER_LAYER_H

#include <CL/cl_layer.h>
#include <stdbool.h>

typedef enum layer_fault {
    FAULT_STALE_FROM,
    FAULT_STALE_EVERY,
    FAULT_SLOW_BUILD_MS,
    FAULT_HOLD,
    FAULT_LATE_START_MS,
    FAULT_PENDING_POLLS,
    FAULT_FAIL_CALL,
    FAULT_CRASH_CALL,
    FAULT_HANG_CALL,
    FAULT_CRASH_BUILD,
    FAULT_HANG_BUILD,
    FAULT_CRASH_CLOSE,
    FAULT_HANG_CLOSE,
    FAULT_EXCLUSIVE,
    FAULT_DISCRETE,
    FAULT_NVIDIA,
    FAULT_INTEL,
    FAULT_ADDRESSES,
    FAULT_CPU_BESIDE,
    FAULT_FREE_BYTES,
    FAULT_COUNT,
} layer_fault;

/* OpenCL's entry points carry no context, so a layer's state is the process's. */
extern const cl_icd_dispatch *layer_next;

unsigned long layer_planted(layer_fault fault); /* 0 if it isn't */

/* Logs a line, with `format`'s further JSON members. Calls are logged as they begin, without
 * their "cl"; other lines' names are in lower case. */
void layer_log(const char *call, const char *format, ...) __attribute__((format(printf, 2, 3)));
/* Logs the cores that each thread of the process may run on. */
void layer_log_threads(void);

/* Aborts or never returns, if that fault is planted with this number. */
void layer_break(layer_fault crash, layer_fault hang, unsigned long number);

/* Under FAULT_EXCLUSIVE: whether another process has had a context, and is still there. */
bool layer_is_taken(void);

/* Counts a call, and says whether it is the one that must fail. */
bool layer_fails(void);

/* Begin a call that returns a status, or one that returns an object and sets `*status`. */
#define ENTER(...)                                                                                 \
    if (layer_log(__func__, __VA_ARGS__), layer_fails())                                           \
    return CL_OUT_OF_RESOURCES
#define ENTER_CREATE(status, ...)                                                                  \
    if (layer_log(__func__, __VA_ARGS__), layer_fails())                                           \
    return layer_refuse(status)
#define NO_DETAILS "%s", ""
void *layer_refuse(cl_int *status);

/* Answers a clGet...Info call. */
cl_int layer_answer(const void *answer, size_t bytes, size_t room, void *value, size_t *needed);

/* Each puts its file's calls into the table. */
void layer_install_devices(cl_icd_dispatch *table);
void layer_install_objects(cl_icd_dispatch *table);
void layer_install_commands(cl_icd_dispatch *table);

/* Whether clCreateBufferNV placed this buffer on the host. */
bool layer_is_nvidia_host_memory(cl_mem memory);

cl_context layer_context_of(cl_command_queue queue);

/* Under FAULT_HOLD: keeps the queue's next commands from starting, and lets them start. */
void layer_hold(cl_command_queue queue);
void layer_let_go(cl_command_queue queue);

#endif
