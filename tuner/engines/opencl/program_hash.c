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
static bool hash_demands(const gt_program *program, cl_program handle, const char *name,
                         uint64_t *hash, gt_error *error)
{
    cl_int status = CL_SUCCESS;
    cl_kernel kernel = clCreateKernel(handle, name, &status);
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
    gt_bytes *binaries = GT_NEW(&arena, gt_bytes, program->unit_count);
    bool ok = true;
    for (size_t i = 0; ok && i < program->unit_count; i++)
        ok = gt_cl_binary_of(&arena, program->units[i].handle, &binaries[i], error);
    *hash = 0;
    for (size_t i = 0; ok && i < count; i++) {
        const char *name = names[i];
        const gt_cl_unit *unit = gt_cl_unit_of(program, &name, error);
        ok = unit != NULL && hash_demands(program, unit->handle, name, hash, error);
        const gt_bytes code =
            ok ? code_in(&arena, binaries[unit - program->units], name) : (gt_bytes){0};
        *hash = XXH3_64bits_withSeed(code.data, code.length, *hash);
    }
    gt_arena_release(&arena);
    return ok;
}
