/* Finds the kernels in a cubin, which is an ELF file. The driver is given no length with it, so
 * this is also where one that is cut short is noticed. */
#include <elf.h>
#include <string.h>

#include "engines/cuda/code.h"

enum {
    MACHINE_CUDA = 190,
    SYMBOL_IS_KERNEL = 0x10, /* in st_other */
};

static bool holds(gt_bytes file, uint64_t offset, uint64_t bytes)
{
    return offset <= file.length && bytes <= file.length - offset;
}

static Elf64_Shdr section_at(gt_bytes file, const Elf64_Ehdr *header, size_t index)
{
    Elf64_Shdr section;
    memcpy(&section, file.data + header->e_shoff + index * sizeof section, sizeof section);
    return section;
}

static bool add_kernels(gt_arena *arena, gt_bytes file, Elf64_Shdr symbols, Elf64_Shdr names,
                        gt_cuda_code *code)
{
    if (!holds(file, symbols.sh_offset, symbols.sh_size) ||
        !holds(file, names.sh_offset, names.sh_size))
        return false;
    for (size_t i = 0; i < symbols.sh_size / sizeof(Elf64_Sym); i++) {
        Elf64_Sym symbol;
        memcpy(&symbol, file.data + symbols.sh_offset + i * sizeof symbol, sizeof symbol);
        if (ELF64_ST_TYPE(symbol.st_info) != STT_FUNC || !(symbol.st_other & SYMBOL_IS_KERNEL))
            continue;
        if (symbol.st_name >= names.sh_size)
            return false;
        const char *start = file.data + names.sh_offset + symbol.st_name;
        const char *name =
            gt_arena_slice(arena, start, strnlen(start, names.sh_size - symbol.st_name));
        *GT_PUSH(arena, code->entries, code->entry_count) =
            (gt_cuda_entry){.symbol = name, .name = name};
    }
    return true;
}

bool gt_cubin_read(gt_arena *arena, gt_bytes cubin, gt_cuda_code *code)
{
    Elf64_Ehdr header;
    if (!holds(cubin, 0, sizeof header))
        return false;
    memcpy(&header, cubin.data, sizeof header);
    if (memcmp(header.e_ident, ELFMAG, SELFMAG) != 0 || header.e_ident[EI_CLASS] != ELFCLASS64 ||
        header.e_machine != MACHINE_CUDA ||
        !holds(cubin, header.e_shoff, header.e_shnum * sizeof(Elf64_Shdr)) ||
        !holds(cubin, header.e_phoff, header.e_phnum * sizeof(Elf64_Phdr)))
        return false;
    for (size_t i = 0; i < header.e_shnum; i++) {
        const Elf64_Shdr section = section_at(cubin, &header, i);
        if (section.sh_type == SHT_SYMTAB)
            return section.sh_link < header.e_shnum &&
                   add_kernels(arena, cubin, section, section_at(cubin, &header, section.sh_link),
                               code);
    }
    return false;
}
