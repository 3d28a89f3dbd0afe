/* CUDA's side of the types in pipeline/device.h, and the operations that cuda.c puts in its table.
 */
#ifndef GT_ENGINES_CUDA_OBJECTS_H
#define GT_ENGINES_CUDA_OBJECTS_H

#include "engines/cuda/compile.h"
#include "engines/cuda/driver.h"

struct gt_device {
    gt_cu_driver cu;
    int handle;
    gt_cu_context *context;
    gt_cuda_target target;
    int most_shared_bytes; /* of a block, for a kernel that asks */
    bool maps_host_memory;
    gt_cu_module *empty_module; /* loaded when first needed */
    gt_cu_event *epoch;         /* what timed queues count from, while there are any */
    size_t timed_queues;
};

struct gt_memory {
    gt_device *device;
    gt_cu_address address;
    void *host; /* NULL unless it is zero_copy */
    size_t bytes;
    bool view;
};

/* device.c */
bool gt_cuda_list(gt_arena *arena, gt_machine *machine, gt_error *error);
gt_device *gt_cuda_device_new(const gt_device_info *info, gt_error *error);
void gt_cuda_device_free(gt_device *device);
bool gt_cuda_attach_thread(gt_device *device, gt_error *error);
/* Zeroed; release it with free(). */
void *gt_cuda_object_new(size_t bytes, gt_error *error);

/* program.c */
gt_program *gt_cuda_program_new(gt_device *device, const gt_build *build, gt_error *error);
bool gt_cuda_program_save(gt_program *program, gt_text *serial, gt_error *error);
gt_program *gt_cuda_program_load(gt_device *device, const gt_build *build, gt_bytes serial,
                                 gt_error *error);
bool gt_cuda_program_hash(gt_program *program, const char *const *names, size_t count,
                          uint64_t *hash, gt_error *error);
void gt_cuda_program_free(gt_program *program);
bool gt_cuda_signature(gt_program *program, const char *name, gt_arena *arena,
                       gt_signature *signature, gt_error *error);
gt_kernel *gt_cuda_kernel_new(gt_program *program, const char *name, gt_error *error);
gt_kernel *gt_cuda_empty_kernel_new(gt_device *device, gt_error *error);

/* kernel.c */
gt_kernel *gt_cuda_kernel_of(gt_device *device, gt_cu_function *function,
                             const gt_cuda_entry *entry, gt_error *error);
void gt_cuda_kernel_free(gt_kernel *kernel);
bool gt_cuda_kernel_set(gt_kernel *kernel, uint32_t index, const gt_kernel_argument *argument,
                        gt_error *error);
bool gt_cuda_kernel_launch(gt_kernel *kernel, const gt_range *range, gt_cu_stream *stream,
                           gt_error *error);

/* memory.c */
gt_memory *gt_cuda_memory_new(gt_device *device, const gt_memory_spec *spec, gt_error *error);
gt_memory *gt_cuda_view_new(gt_memory *whole, size_t offset, size_t bytes, gt_error *error);
size_t gt_cuda_view_alignment(const gt_device *device);
void gt_cuda_memory_free(gt_memory *memory);
gt_pinned *gt_cuda_pinned_new(gt_device *device, size_t bytes, void **host, gt_error *error);
void gt_cuda_pinned_free(gt_pinned *pinned);

#endif
