/* Shared libraries that may be absent. */
#ifndef GT_ENGINES_CUDA_LIBRARY_H
#define GT_ENGINES_CUDA_LIBRARY_H

#include <stdbool.h>
#include <stddef.h>

/* A function, and where its address goes in a struct of function pointers. */
typedef struct gt_symbol {
    const char *name;
    size_t offset;
} gt_symbol;

/* NULL if it can't be loaded. It stays loaded for good: these libraries start threads. */
void *gt_library_open(const char *name);

/* Fills in `functions`. Returns the name of the first symbol that is lacking, or NULL. */
const char *gt_library_bind(void *library, const gt_symbol *symbols, size_t count, void *functions);

#endif
