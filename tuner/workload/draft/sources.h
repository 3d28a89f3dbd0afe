/* The files that a draft is made from, and their text as the system's preprocessor gives it. */
#ifndef GT_WORKLOAD_DRAFT_SOURCES_H
#define GT_WORKLOAD_DRAFT_SOURCES_H

#include "workload/draft/token.h"

typedef struct gt_sources {
    gt_tokens files;
    gt_tokens include_folders;
    gt_tokens defines;      /* "NAME" or "NAME=VALUE" */
    size_t guessed_defines; /* how many of the last of them the user didn't give */
    /* The rest is filled in by gt_sources_preprocess. */
    bool cuda;
    const char *text;
    gt_tokens headers;        /* the paths of those that were read */
    gt_tokens absent_headers; /* which were taken to be empty */
    gt_tokens tested_macros;  /* which an #if asks about, and nothing defines */
    const char *complaint;    /* the preprocessor's first error, or NULL */
} gt_sources;

/* It leaves files of its own in the folder `scratch`. */
bool gt_sources_preprocess(gt_sources *sources, gt_arena *arena, const char *scratch,
                           gt_error *error);

/* Guesses a value for each macro that a compiler's log calls undefined. False if none is new. */
bool gt_sources_define_missing(gt_sources *sources, gt_arena *arena, const char *log);

#endif
