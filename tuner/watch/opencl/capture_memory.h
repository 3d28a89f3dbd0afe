/* OpenCL's memory objects and samplers, as a capture follows them. */
#ifndef GT_WATCH_OPENCL_CAPTURE_MEMORY_H
#define GT_WATCH_OPENCL_CAPTURE_MEMORY_H

#include "watch/capture/entry.h"

/* These return whether there is an entry, as gt_capture_api's `describe` does. */
bool gt_cl_capture_object(const gt_api_call *call, gt_entry *entry);
bool gt_cl_capture_transfer(const gt_api_call *call, gt_entry *entry);

/* Adds it as an operand. False if the handle is none of these. */
bool gt_cl_capture_operand(gt_entry *entry, const void *handle);

bool gt_cl_capture_read(const gt_api_call *call, const gt_tracked *memory, void *to);

#endif
