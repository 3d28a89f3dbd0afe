/* What the libFuzzer targets share. scripts/fuzz builds and runs them. */
#ifndef TESTS_FUZZ_FUZZ_H
#define TESTS_FUZZ_FUZZ_H

#include "base/file.h"

/* Each fuzz_NAME.c defines this. The input is followed by a NUL, and nothing after that. */
void fuzz(gt_arena *arena, gt_bytes input);

/* Ends the process, which libFuzzer reports, unless `holds`. */
void require(bool holds, const char *what, const char *shown);

/* The text must be unable to steer a terminal. */
void require_clean(gt_arena *arena, const char *text);

/* A refusal must blame the input, and say why. */
void require_refusal(const gt_error *error);

/* For readers that take a path. The file is in the current folder. */
void put_file(const char *name, gt_bytes content);

#endif
