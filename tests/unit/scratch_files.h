/* Files and workloads in a folder that lasts one test. */
#ifndef TESTS_UNIT_SCRATCH_FILES_H
#define TESTS_UNIT_SCRATCH_FILES_H

#include "suite.h"
#include "workload/workload.h"

/* Each test then runs in a new current folder, which holds an empty k.cl. */
void use_scratch_folder(TCase *tests);

/* Makes the file's folders too. */
void put_bytes(const char *path, const void *bytes, size_t length);
void put_text(const char *path, const char *text);

/* These write the text to w.yaml. */
const gt_workload *workload_from(const char *format, ...) GT_PRINTF(1, 2);
const char *workload_refusal(const char *format, ...) GT_PRINTF(1, 2);

/* `choices` is like "batch=4 tile=8". */
gt_setting setting_from(const char *choices);
gt_scope scope_from(const gt_workload *workload, const char *choices);

/* The least that a pipeline needs besides its buffers and steps, and the least of those. */
#define ENGINE "opencl: {source: k.cl}\n"
#define BUFFERS "buffers: {out: {role: output, type: float, per_item: 4}}\n"
#define STEPS "steps: [{kernel: k, global: 1}]\n"

#define assert_ok(call, error) ck_assert_msg((call), "%s", (error).message)

#endif
