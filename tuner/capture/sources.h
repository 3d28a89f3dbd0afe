/* Copies OpenCL C into the folder, with every header that it may include beside it. */
#ifndef GT_CAPTURE_SOURCES_H
#define GT_CAPTURE_SOURCES_H

#include "capture/captured.h"

/* Writes the program's file, and gives it its options, less those that name folders. */
bool gt_capture_write_source(gt_captured *captured, gt_captured_program *program, gt_error *error);

/* With only the last part of each absolute path that stands in quotes after `directive`. */
const char *gt_without_folders(gt_arena *arena, const char *text, const char *directive);

#endif
