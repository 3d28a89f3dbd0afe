/* The parts of a workload's digest. Private to this folder.
 *
 * Profiles store the digest, so a change to what is hashed, or how, makes every one look stale. */
#ifndef GT_WORKLOAD_DIGEST_H
#define GT_WORKLOAD_DIGEST_H

#include "workload/workload.h"

/* Each gives the hash of what `hash` stood for, followed by this. A NULL text differs from "". */
uint64_t gt_hash_number(uint64_t hash, uint64_t number);
uint64_t gt_hash_text(uint64_t hash, const char *text);

/* These add the content to `hash`, and never a path. */
bool gt_hash_file(const char *path, uint64_t *hash, gt_error *error);
bool gt_hash_sources(const gt_kernels *kernels, uint64_t *hash, gt_error *error);

/* The same for a checkout with other line endings, unless it has a NUL. */
uint64_t gt_hash_lines(gt_bytes content);

/* The names of the headers that the options have the compiler read first. */
gt_values gt_option_headers(gt_arena *arena, const gt_kernels *kernels);

/* The relative names of kernels and shared libraries among a compiled file's strings. */
gt_values gt_loaded_names(gt_arena *arena, const char *path);

/* Refuses more sources and headers than the limit. */
bool gt_check_file_count(size_t count, gt_error *error);

/* What the word is under each setting, whatever `where` says. Of very many settings only some are
 * tried, in which every value has its turn. */
gt_values gt_template_texts(gt_arena *arena, const gt_workload *workload, const gt_template *word,
                            const gt_axis *more, size_t more_count);

#endif
