/* What is made of each vendor's answers. These OpenCL calls take the place of the loader's. */
#include <string.h>

#include "engines/opencl/internal.h"
#include "profile/entry.h"
#include "profile/profile.h"
#include "scratch_files.h"
#include "trials/log_lines.h"

#define AMD "AMD Accelerated Parallel Processing", "gfx1100", "cl_amd_device_attribute_query"
#define INTEL "Intel(R) OpenCL Graphics", "Intel(R) Arc(TM)", "cl_intel_mem_force_host_memory"
#define RUSTICL "rusticl", "Mesa GPU", ""
#define FORCE_HOST_MEMORY_INTEL (1 << 20)
#define BOARD_NAME_AMD 0x4038

typedef struct driver {
    const char *platform;
    const char *name;
    const char *extensions;
    cl_bool unified;
    cl_mem_flags zero_copy_flag; /* 0 if it has no zero copy */
} driver;

static const driver drivers[] = {
    {AMD, CL_FALSE, CL_MEM_ALLOC_HOST_PTR},
    {INTEL, CL_TRUE, FORCE_HOST_MEMORY_INTEL},
    {INTEL, CL_FALSE, FORCE_HOST_MEMORY_INTEL},
    {RUSTICL, CL_TRUE, CL_MEM_USE_HOST_PTR},
    {RUSTICL, CL_FALSE, 0},
    {"Other", "Other", "", CL_TRUE, CL_MEM_ALLOC_HOST_PTR},
};

static const driver *installed;
static const char *board = "AMD Radeon RX 7900 XTX";
static cl_mem_flags last_flags;

static cl_int answer(const void *data, size_t length, void *value, size_t *needed)
{
    if (needed != NULL)
        *needed = length;
    if (value != NULL)
        memcpy(value, data, length);
    return CL_SUCCESS;
}

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name) */
cl_int clGetPlatformIDs(cl_uint room, cl_platform_id *platforms, cl_uint *count)
{
    *count = room > 0;
    platforms[0] = NULL;
    return CL_SUCCESS;
}

cl_int clGetPlatformInfo(cl_platform_id platform, cl_platform_info what, size_t room, void *value,
                         size_t *needed)
{
    ck_assert(platform == NULL && what == CL_PLATFORM_NAME && room > strlen(installed->platform));
    return answer(installed->platform, strlen(installed->platform) + 1, value, needed);
}

cl_int clGetDeviceIDs(cl_platform_id platform, cl_device_type type, cl_uint room, cl_device_id *ids,
                      cl_uint *count)
{
    *count = platform == NULL && (type & CL_DEVICE_TYPE_GPU) != 0 && room > 0;
    ids[0] = NULL;
    return CL_SUCCESS;
}

cl_int clGetDeviceInfo(cl_device_id id, cl_device_info what, size_t room, void *value,
                       size_t *needed)
{
    (void)id;
    if (what == CL_DEVICE_TYPE)
        return answer(&(cl_device_type){CL_DEVICE_TYPE_GPU}, room, value, needed);
    if (what == CL_DEVICE_HOST_UNIFIED_MEMORY)
        return answer(&installed->unified, room, value, needed);
    const char *text = what == CL_DEVICE_NAME         ? installed->name
                       : what == CL_DEVICE_EXTENSIONS ? installed->extensions
                       : what == BOARD_NAME_AMD       ? board
                                                      : NULL;
    return text != NULL ? answer(text, strlen(text) + 1, value, needed) : CL_INVALID_VALUE;
}

cl_mem clCreateBuffer(cl_context context, cl_mem_flags flags, size_t bytes, void *host,
                      cl_int *status)
{
    ck_assert(context == NULL && bytes > 0 && (host != NULL) == !!(flags & CL_MEM_USE_HOST_PTR));
    last_flags = flags;
    *status = CL_OUT_OF_RESOURCES;
    return NULL;
}
/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */

static gt_machine listed(const driver *which)
{
    gt_machine machine = {.cpu = "EPYC"};
    gt_error error;
    installed = which;
    ck_assert(gt_cl_list(test_arena(), &machine, &error));
    gt_machine_order_devices(test_arena(), &machine);
    return machine;
}

START_TEST(zero_copy_is_asked_for_in_the_vendors_way)
{
    const gt_device_info *info = listed(&drivers[_i]).devices;
    ck_assert(info->transfers[GT_TRANSFER_ZERO_COPY] == (installed->zero_copy_flag != 0));
    if (installed->zero_copy_flag == 0)
        return;
    gt_device device = {0};
    gt_error error;
    ck_assert(gt_cl_find(info, &device, &error));
    gt_cl_memory_new(&device, &(gt_memory_spec){.transfer = GT_TRANSFER_ZERO_COPY, .bytes = 64},
                     &error);
    ck_assert_uint_eq(last_flags, CL_MEM_READ_WRITE | installed->zero_copy_flag);
    gt_arena_release(&device.arena);
}
END_TEST

START_TEST(boards_of_one_instruction_set_are_told_apart)
{
    gt_machine machine = listed(&drivers[0]);
    ck_assert_str_eq(gt_machine_id(test_arena(), &machine), "amd-radeon-rx-7900-xtx-gfx1100+epyc");
    ck_assert_ptr_nonnull(gt_machine_device(&machine, GT_ENGINE_OPENCL, "gfx1100"));
    put_text("p.yaml", "gputune_profile: 1\nworkload: {name: w}\n"
                       "machines: [{id: gfx1100+epyc, settings: {}, result: {}}]\n");
    gt_profile *profile = gt_profile_load(test_arena(), "p.yaml", &(gt_error){0});
    ck_assert_ptr_nonnull(gt_profile_entry_here(test_arena(), profile, &machine));
    gt_profile_free(profile);
    board = "";
    machine = listed(&drivers[0]);
    ck_assert_str_eq(gt_machine_id(test_arena(), &machine), "gfx1100+epyc");
}
END_TEST

START_TEST(a_log_without_the_board_gets_todays_names)
{
    const gt_machine machine = listed(&drivers[0]);
    const char *label = "AMD Radeon RX 7900 XTX [gfx1100]";
    json_t *line = json_pack("{ss s{ss} s{ss}}", "machine", "gfx1100+epyc", "sweep", "device",
                             "a, b,gfx1100", "setting", "device", "gfx1100");
    const json_t *setting = json_object_get(line, "setting");
    gt_log_line_migrate(line, &machine, GT_ENGINE_COMMAND);
    ck_assert_str_eq(gt_log_text(line, "machine"), "amd-radeon-rx-7900-xtx-gfx1100+epyc");
    ck_assert_str_eq(gt_log_text(setting, "device"), "gfx1100");
    gt_log_line_migrate(line, &machine, GT_ENGINE_OPENCL);
    ck_assert_str_eq(gt_log_text(setting, "device"), label);
    ck_assert_str_eq(gt_log_text(json_object_get(line, "sweep"), "device"),
                     gt_arena_format(test_arena(), "a, b,%s", label));
    json_decref(line);
}
END_TEST

START_TEST(a_stored_name_selects_its_device_after_an_upgrade)
{
    const gt_machine machine =
        listed(&(driver){"rusticl", "RX 6600 (radeonsi, ACO, DRM 3.61, 6.12.0)", "", CL_FALSE, 0});
    ck_assert_ptr_nonnull(gt_machine_device(&machine, GT_ENGINE_OPENCL,
                                            "RX 6600 (navi23, LLVM 15.0.6, DRM 3.49, 6.1.0)"));
    ck_assert_ptr_null(gt_machine_device(&machine, GT_ENGINE_OPENCL,
                                         "RX 6800 (navi21, LLVM 15.0.6, DRM 3.49, 6.1.0)"));
}
END_TEST

const char *add_tests(TCase *tests)
{
    use_scratch_folder(tests);
    tcase_add_loop_test(tests, zero_copy_is_asked_for_in_the_vendors_way, 0, GT_COUNT(drivers));
    tcase_add_test(tests, boards_of_one_instruction_set_are_told_apart);
    tcase_add_test(tests, a_log_without_the_board_gets_todays_names);
    tcase_add_test(tests, a_stored_name_selects_its_device_after_an_upgrade);
    return "opencl vendors";
}
