#include "watch/contents.h"

#include "watch/budget.h"
#include "watch/hash.h"

enum {
    REMEMBERED = 32,
    /* Fewer bytes are often equal by chance: a counter, a flag. */
    LEAST_BYTES = 256,
    RETURNED_SIZES = 4,
};

typedef struct copy {
    size_t bytes; /* 0 in a free entry */
    uint64_t fingerprint;
    const void *host;   /* of a download that wasn't there yet, in place of a fingerprint */
    const void *object; /* that an upload went to, while it lives */
    size_t offset;
    bool hashed;
    uint64_t hash;
    gt_sampler sampler;
    int64_t used_ns;
} copy;

static gt_budget budget = {.growth = 3, .most_owed_ns = 3000000, .persists = true};
/* Under GT_LOCK_CONTENTS. Downloads are hashed only once one of their size seemed to return. */
static copy uploads[REMEMBERED];
static copy downloads[REMEMBERED];
static copy returned[RETURNED_SIZES];
/* A download that is to be hashed once the thread has waited. */
static GT_THREAD_LOCAL gt_host_span awaited;

static copy *find(copy *copies, size_t count, const copy *like)
{
    for (copy *at = copies; at < copies + count; at++) {
        if (at->bytes == like->bytes &&
            (at->host != NULL ? at->host == like->host : at->fingerprint == like->fingerprint))
            return at;
    }
    return NULL;
}

static copy *find_or_add(copy *copies, size_t count, const copy *like)
{
    copy *entry = find(copies, count, like);
    if (entry == NULL) {
        entry = copies;
        for (copy *at = copies; at < copies + count; at++)
            entry = at->used_ns < entry->used_ns ? at : entry;
        *entry = *like;
    }
    entry->used_ns = like->used_ns;
    return entry;
}

static uint64_t charged_hash(const gt_host_span *span)
{
    const int64_t since_ns = gt_cpu_now_ns();
    const uint64_t hash = gt_span_hash(span);
    gt_budget_charge(&budget, since_ns);
    return hash;
}

static void keep_hash(copy *copies, const copy *like, uint64_t hash)
{
    gt_lock(GT_LOCK_CONTENTS);
    copy *entry = find(copies, REMEMBERED, like);
    if (entry != NULL) {
        entry->hashed = true;
        entry->hash = hash;
    }
    gt_unlock(GT_LOCK_CONTENTS);
}

/* Returns the earlier upload that looks the same, or none. */
static copy remember_upload(const copy *upload, bool *begins_pair)
{
    const copy *same = find(uploads, REMEMBERED, upload);
    const copy earlier = same != NULL ? *same : (copy){0};
    for (copy *at = uploads; at < uploads + REMEMBERED; at++) {
        if (at != same && at->object == upload->object && at->offset == upload->offset)
            *at = (copy){0};
    }
    copy *entry = find_or_add(uploads, REMEMBERED, upload);
    entry->object = upload->object;
    entry->offset = upload->offset;
    entry->hashed = false;
    *begins_pair = same != NULL && gt_sampler_takes(&entry->sampler, &budget, upload->used_ns);
    return earlier;
}

static copy take_download(copy upload, const void *host)
{
    upload.host = host;
    copy *same = find(downloads, REMEMBERED, &upload);
    if (same == NULL)
        return (copy){0};
    const copy earlier = *same;
    *same = (copy){0};
    (void)find_or_add(returned, RETURNED_SIZES,
                      &(copy){.bytes = upload.bytes, .used_ns = upload.used_ns});
    return earlier;
}

static uint32_t verdict(const copy *earlier, uint64_t hash, uint32_t may, uint32_t yes, uint32_t no)
{
    if (earlier->bytes == 0)
        return 0;
    return may | (!earlier->hashed ? 0 : earlier->hash == hash ? yes : no);
}

static void follow_upload(gt_api_call *call, int64_t now_ns)
{
    const copy upload = {.bytes = call->bytes,
                         .fingerprint = gt_span_fingerprint(&call->span),
                         .object = call->made != NULL ? gt_call_made(call) : call->object,
                         .offset = call->offset,
                         .used_ns = now_ns};
    bool begins_pair = false;
    gt_lock(GT_LOCK_CONTENTS);
    const copy uploaded = remember_upload(&upload, &begins_pair);
    const copy downloaded = take_download(upload, call->span.start);
    gt_unlock(GT_LOCK_CONTENTS);
    uint64_t hash = 0;
    if (begins_pair || uploaded.hashed || downloaded.hashed)
        hash = charged_hash(&call->span);
    if (begins_pair)
        keep_hash(uploads, &upload, hash);
    call->flags |=
        verdict(&uploaded, hash, GT_CALL_MAY_REPEAT, GT_CALL_REPEATS, GT_CALL_DOES_NOT_REPEAT) |
        verdict(&downloaded, hash, GT_CALL_MAY_RETURN, GT_CALL_RETURNS, GT_CALL_DOES_NOT_RETURN);
}

static void follow_download(const gt_api_call *call, int64_t now_ns)
{
    const bool is_there = gt_call_has(call, GT_CALL_BLOCKING);
    const copy download = {.bytes = call->bytes,
                           .fingerprint = is_there ? gt_span_fingerprint(&call->span) : 0,
                           .host = is_there ? NULL : call->span.start,
                           .used_ns = now_ns};
    gt_lock(GT_LOCK_CONTENTS);
    find_or_add(downloads, REMEMBERED, &download)->hashed = false;
    copy *size = find(returned, RETURNED_SIZES, &(copy){.bytes = call->bytes});
    const bool begins_pair = size != NULL && gt_sampler_takes(&size->sampler, &budget, now_ns);
    gt_unlock(GT_LOCK_CONTENTS);
    if (begins_pair && is_there)
        keep_hash(downloads, &download, charged_hash(&call->span));
    else if (begins_pair)
        awaited = call->span;
}

static void hash_awaited(void)
{
    const int64_t since_ns = gt_cpu_now_ns();
    uint64_t hash = 0;
    if (gt_span_hash_if_mapped(&awaited, &hash))
        keep_hash(downloads, &(copy){.bytes = gt_span_bytes(&awaited), .host = awaited.start},
                  hash);
    gt_budget_charge(&budget, since_ns);
    awaited.start = NULL;
}

/* The handle may come back as other memory, whose uploads overwrite nothing. */
static void follow_free(const void *object)
{
    gt_lock(GT_LOCK_CONTENTS);
    for (copy *at = uploads; at < uploads + REMEMBERED; at++)
        at->object = at->object == object ? NULL : at->object;
    gt_unlock(GT_LOCK_CONTENTS);
}

void gt_contents_follow(gt_api_call *call, int64_t now_ns)
{
    const bool has_bytes = call->span.start != NULL && call->bytes >= LEAST_BYTES;
    if (gt_is_upload(call->kind, call->flags) && has_bytes)
        follow_upload(call, now_ns);
    else if (call->kind == GT_CALL_DOWNLOAD && has_bytes)
        follow_download(call, now_ns);
    else if (call->kind == GT_CALL_FREE)
        follow_free(call->object);
    else if (awaited.start != NULL &&
             (call->kind == GT_CALL_WAIT || gt_call_has(call, GT_CALL_READY)))
        hash_awaited();
}
