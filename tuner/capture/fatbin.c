/* NVIDIA doesn't publish the layout. This is what nvcc writes. */
#include "capture/fatbin.h"

#include <string.h>

#include "engines/cuda/library.h"

enum {
    KIND_PTX = 1,
    KIND_CUBIN = 2,
    PACKED_BY_LZ4 = 0x2000,
    PACKED_BY_ZSTD = 0x8000,
    LARGEST_BYTES = 256 << 20,
};
static const uint32_t magic = 0xba55ed50;

typedef struct fat_header {
    uint32_t magic;
    uint16_t version;
    uint16_t header_bytes;
    uint64_t bytes;
} fat_header;

typedef struct member {
    uint16_t kind;
    uint16_t version;
    uint32_t header_bytes;
    uint64_t bytes;
    uint32_t packed_bytes;
    uint32_t unused[2];
    uint32_t architecture;
    uint32_t name[2];
    uint64_t flags;
    uint64_t reserved;
    uint64_t unpacked_bytes;
} member;

/* 0 if it can't run there. */
static uint32_t rank_of(const member *one, uint32_t architecture)
{
    if (one->architecture > architecture)
        return 0;
    if (one->kind == KIND_CUBIN && one->architecture / 10 == architecture / 10)
        return architecture + one->architecture;
    return one->kind == KIND_PTX ? one->architecture : 0;
}

/* Only nvcc's packed code needs these libraries. */
static bool unpack(gt_arena *arena, const member *one, gt_bytes *image, gt_error *error)
{
    const bool is_zstd = (one->flags & PACKED_BY_ZSTD) != 0;
    const char *name = is_zstd ? "libzstd.so.1" : "liblz4.so.1";
    union {
        size_t (*zstd)(void *to, size_t room, const void *from, size_t bytes);
        int (*lz4)(const char *from, char *to, int bytes, int room);
    } function;
    void *library = gt_library_open(name);
    const gt_symbol symbol = {is_zstd ? "ZSTD_decompress" : "LZ4_decompress_safe", 0};
    if (library == NULL || gt_library_bind(library, &symbol, 1, &function) != NULL)
        return GT_FAIL(error, GT_ERROR_MISSING, "its code is compressed, and %s isn't installed",
                       name);
    const size_t room = one->unpacked_bytes < LARGEST_BYTES ? one->unpacked_bytes : 0;
    const size_t packed = one->packed_bytes <= image->length ? one->packed_bytes : 0;
    char *bytes = GT_NEW(arena, char, room + 1);
    const size_t length = is_zstd
                              ? function.zstd(bytes, room, image->data, packed)
                              : (size_t)function.lz4(image->data, bytes, (int)packed, (int)room);
    *image = (gt_bytes){bytes, length};
    return (length > 0 && length <= room) ||
           GT_FAIL(error, GT_ERROR_UNSUPPORTED, "its code can't be unpacked");
}

bool gt_fatbin_open(gt_arena *arena, gt_bytes *image, uint32_t architecture, gt_error *error)
{
    const gt_bytes whole = *image;
    fat_header header;
    if (whole.length < sizeof header || memcmp(whole.data, &magic, sizeof magic) != 0)
        return true;
    memcpy(&header, whole.data, sizeof header);
    member best = {0};
    member one;
    for (size_t at = header.header_bytes; at + sizeof one <= whole.length;
         at += one.header_bytes + one.bytes) {
        memcpy(&one, whole.data + at, sizeof one);
        if (one.header_bytes < sizeof one || one.header_bytes > whole.length - at ||
            one.bytes > whole.length - at - one.header_bytes)
            break;
        if (rank_of(&one, architecture) <= rank_of(&best, architecture))
            continue;
        best = one;
        *image = (gt_bytes){whole.data + at + one.header_bytes, one.bytes};
    }
    if (best.kind == 0)
        return GT_FAIL(error, GT_ERROR_UNSUPPORTED, "its fat binary has no cubin or PTX for sm_%u",
                       architecture);
    return (best.flags & (PACKED_BY_LZ4 | PACKED_BY_ZSTD)) == 0 ||
           unpack(arena, &best, image, error);
}
