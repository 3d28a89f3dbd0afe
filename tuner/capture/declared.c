#include "capture/declared.h"

#include <string.h>

#include "workload/draft/signature.h"
#include "workload/draft/sources.h"

static size_t round_up(size_t bytes, size_t alignment)
{
    return (bytes + alignment - 1) / alignment * alignment;
}

static gt_declared declared_of(gt_arena *arena, const gt_formal *formal)
{
    const size_t count = formal->known ? 1 : formal->fields.count;
    gt_declared_field *fields = GT_NEW(arena, gt_declared_field, count);
    size_t end = 0, widest = 1;
    bool is_plain = true;
    for (size_t i = 0; i < count; i++) {
        const gt_formal *field = formal->known ? formal : &formal->fields.items[i];
        fields[i] = (gt_declared_field){field->type, field->length, field->offset};
        is_plain = is_plain && field->offset == round_up(end, field->bytes) &&
                   (field->length == 1 || field->type.lanes == 1);
        end = field->offset + field->bytes * field->length;
        widest = field->bytes > widest ? field->bytes : widest;
    }
    return (gt_declared){fields, count, !formal->known, is_plain ? round_up(end, widest) : 0};
}

gt_declared *gt_declared_find(gt_arena *arena, const char *path, const gt_values *options,
                              const char *kernel, size_t count, const char *scratch)
{
    gt_arena own = {0};
    gt_sources sources = {.files = {&path, 1}};
    for (size_t i = 0; i < options->count; i++) {
        if (strncmp(options->items[i].string, "-D", 2) == 0)
            gt_tokens_add(&own, &sources.defines, options->items[i].string + 2);
    }
    size_t kernel_count = 0;
    const gt_signature *kernels = gt_sources_preprocess(&sources, &own, scratch, &(gt_error){0})
                                      ? gt_signatures_find(&own, sources.text, false, &kernel_count)
                                      : NULL;
    gt_declared *found = NULL;
    for (size_t k = 0; k < kernel_count; k++) {
        if (strcmp(kernels[k].name, kernel) != 0 || kernels[k].formals.count != count)
            continue;
        found = GT_NEW(arena, gt_declared, count);
        for (size_t i = 0; i < count; i++)
            found[i] = declared_of(arena, &kernels[k].formals.items[i]);
    }
    gt_arena_release(&own);
    return found;
}
