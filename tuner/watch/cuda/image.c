#include "watch/cuda/image.h"

#include <ctype.h>
#include <elf.h>

enum {
    FAT_START_BYTES = 4096
};
static const char fat_magic[] = "\x50\xed\x55\xba";
/* What nvcc puts around a fat binary: this, a version and the binary's address. */
static const char wrapper_magic[] = "\xb1\x43\x62\x46";

static bool starts_with(const void *image, const char *start)
{
    return strncmp(image, start, strlen(start)) == 0;
}

static Elf64_Ehdr header_of(const void *image)
{
    Elf64_Ehdr header;
    memcpy(&header, image, sizeof header);
    return header;
}

static Elf64_Shdr section_of(const char *image, size_t index)
{
    const Elf64_Ehdr header = header_of(image);
    Elf64_Shdr section;
    memcpy(&section, image + header.e_shoff + index * header.e_shentsize, sizeof section);
    return section;
}

static bool is_cubin(const char *image)
{
    return starts_with(image, ELFMAG) && image[EI_CLASS] == ELFCLASS64;
}

/* Both tables come after the sections. */
static size_t cubin_bytes(const void *image)
{
    const Elf64_Ehdr header = header_of(image);
    const size_t sections_end = header.e_shoff + (size_t)header.e_shnum * header.e_shentsize;
    const size_t segments_end = header.e_phoff + (size_t)header.e_phnum * header.e_phentsize;
    return sections_end > segments_end ? sections_end : segments_end;
}

size_t gt_cuda_image_bytes(const void *image)
{
    if (starts_with(image, wrapper_magic))
        return 2 * sizeof(uint64_t);
    if (!starts_with(image, fat_magic))
        return is_cubin(image) ? cubin_bytes(image) : strlen(image) + 1;
    uint64_t bytes = 0;
    memcpy(&bytes, (const char *)image + sizeof bytes, sizeof bytes);
    return gt_smaller(bytes, FAT_START_BYTES);
}

/* Bank 0 holds a kernel's parameters, and bank 2 the compiler's own constants. */
static bool cubin_may_have_variables(const char *image)
{
    const Elf64_Ehdr header = header_of(image);
    const char *names = image + section_of(image, header.e_shstrndx).sh_offset;
    for (size_t i = 0; i < header.e_shnum; i++) {
        const Elf64_Shdr section = section_of(image, i);
        const char *name = names + section.sh_name;
        const bool holds_variables =
            starts_with(name, ".nv.global") ||
            (starts_with(name, ".nv.constant") && !starts_with(name, ".nv.constant0") &&
             !starts_with(name, ".nv.constant2"));
        if (holds_variables || (section.sh_type == SHT_PROGBITS &&
                                section.sh_offset + section.sh_size > cubin_bytes(image)))
            return true;
    }
    return header.e_shnum == 0;
}

/* In an instruction, a state space follows the operation without a space. */
static bool ptx_may_have_variables(const char *text)
{
    static const char *const spaces[] = {".global", ".const", ".tex", ".surfref", ".samplerref"};
    for (size_t i = 0; i < GT_LENGTH(spaces); i++) {
        for (const char *at = text; (at = strstr(at, spaces[i])) != NULL; at++) {
            const bool qualifies_pointer = at - text >= 5 && starts_with(at - 5, ".ptr ");
            if (!qualifies_pointer && (at == text || !isalnum((unsigned char)at[-1])))
                return true;
        }
    }
    return strstr(text, ".version") == NULL;
}

bool gt_cuda_image_may_have_variables(const void *image)
{
    if (starts_with(image, fat_magic) || starts_with(image, wrapper_magic))
        return true;
    return is_cubin(image) ? cubin_may_have_variables(image) : ptx_may_have_variables(image);
}
