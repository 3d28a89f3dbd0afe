/* Tells whether two programs were compiled to the same code. */
#include <string.h>
#include <xxhash.h>

#include "engines/opencl/internal.h"

/* PoCL's binary is an archive of files, each after its name and length, and most hold the name of a
 * temporary file. This one has a kernel's machine code for any size of work-group. Any other
 * driver's binary counts whole. */
static gt_bytes code_in(gt_arena *arena, gt_bytes binary, const char *kernel)
{
    static const char magic[] = "poclbin";
    const char *name = gt_arena_format(arena, "/%s/0-0-0/%s.so", kernel, kernel);
    const char *end = binary.data + binary.length;
    const char *at = memmem(binary.data, binary.length, name, strlen(name));
    uint32_t length = 0;
    if (at == NULL || strncmp(binary.data, magic, sizeof magic) != 0 ||
        (size_t)(end - at) < strlen(name) + sizeof length)
        return binary;
    memcpy(&length, at + strlen(name), sizeof length);
    at += strlen(name) + sizeof length;
    return length <= (size_t)(end - at) ? (gt_bytes){at, length} : binary;
}

/* What a kernel asks of its launch lies outside that file. */
static bool hash_demands(const gt_program *program, const char *name, uint64_t *hash,
                         gt_error *error)
{
    cl_int status = CL_SUCCESS;
    cl_kernel kernel = clCreateKernel(program->handle, name, &status);
    if (!gt_cl_check(status, "clCreateKernel", error))
        return false;
    size_t group[3] = {0};
    cl_ulong local_bytes = 0;
    clGetKernelWorkGroupInfo(kernel, program->device->id, CL_KERNEL_COMPILE_WORK_GROUP_SIZE,
                             sizeof group, group, NULL);
    clGetKernelWorkGroupInfo(kernel, program->device->id, CL_KERNEL_LOCAL_MEM_SIZE,
                             sizeof local_bytes, &local_bytes, NULL);
    clReleaseKernel(kernel);
    *hash = XXH3_64bits_withSeed(group, sizeof group, *hash + local_bytes);
    return true;
}

bool gt_cl_program_hash(gt_program *program, const char *const *names, size_t count, uint64_t *hash,
                        gt_error *error)
{
    gt_arena arena = {0};
    gt_text binary = {.arena = &arena};
    bool ok = gt_cl_program_save(program, &binary, error);
    *hash = 0;
    for (size_t i = 0; ok && i < count; i++) {
        const gt_bytes code = code_in(&arena, (gt_bytes){binary.bytes, binary.length}, names[i]);
        *hash = XXH3_64bits_withSeed(code.data, code.length, *hash);
        ok = hash_demands(program, names[i], hash, error);
    }
    gt_arena_release(&arena);
    return ok;
}
