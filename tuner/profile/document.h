/* A profile's text, read and checked. */
#ifndef GT_PROFILE_DOCUMENT_H
#define GT_PROFILE_DOCUMENT_H

#include <jansson.h>

#include "profile/format.h"
#include "profile/ids.h"

typedef struct gt_document {
    gt_bytes bytes;
    const gt_node *tree; /* where things stand */
    json_t *values;      /* what they are, with any keys that this version doesn't know */
    gt_ids ids;
} gt_document;

/* On success the caller releases `values`. All else lives in the arena. */
bool gt_document_parse(gt_arena *arena, const char *path, gt_bytes bytes, gt_document *document,
                       gt_error *error);

/* Whether gputune writes such a key in an entry. */
bool gt_document_is_entry_key(const char *key);

/* The place of the entry with that id, or the count of entries if there is none. */
size_t gt_document_find(const gt_document *document, const char *machine_id);

#endif
