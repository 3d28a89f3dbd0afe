#include "program/lines.h"

#include <dlfcn.h>
#include <dwarf.h>
#include <elfutils/libdwfl.h>
#include <stdlib.h>
#include <string.h>

#include "base/file.h"
#include "base/text.h"

struct gt_debug_file {
    const char *path;
    Dwfl *session;
    Dwfl_Module *module; /* NULL if it can't be read */
};

/* The frames so far, from the innermost. */
typedef struct search {
    gt_lines *lines;
    gt_place place;
    const char *library_place; /* in case none is the program's own */
    bool after_stub;
} search;

static bool has_any(const char *text, const char *const *parts)
{
    while (*parts != NULL && strstr(text, *parts) == NULL)
        parts++;
    return *parts != NULL;
}

/* Nobody changes these to speed a program up. */
static bool is_installed(const char *path)
{
    static const char *const parts[] = {"/site-packages/",
                                        "/dist-packages/",
                                        "/lib/python3",
                                        "/usr/include/",
                                        "/usr/lib/",
                                        "/include/c++/",
                                        "/include/CL/",
                                        "/cuda_runtime",
                                        "/include/crt/",
                                        "/include/cccl/",
                                        "/include/thrust/",
                                        "/include/cub/",
                                        "/include/boost/",
                                        "/local/include/",
                                        "/rustc/",
                                        "/.cargo/",
                                        NULL};
    return path[0] == '<' || strncmp(path, "/lib", 4) == 0 || has_any(path, parts);
}

static const char *clean_name(gt_arena *arena, const char *path)
{
    const char *name = gt_path_name(path);
    return gt_text_clean(arena, name, strlen(name));
}

/* nvcc launches a kernel from a stub of its own, through a function at the kernel's line. */
static void add_line(search *self, const char *path, unsigned long line)
{
    gt_arena *arena = self->lines->arena;
    const bool after_stub = self->after_stub;
    self->after_stub = strstr(path, ".stub.c") != NULL;
    if (after_stub || self->after_stub || line == 0)
        return;
    const char *text = gt_arena_format(arena, "%s:%lu", clean_name(arena, path), line);
    if (is_installed(path))
        self->library_place = self->library_place != NULL ? self->library_place : text;
    else if (self->place.where == NULL)
        self->place.where = text;
    else if (self->place.caller == NULL && strcmp(text, self->place.where) != 0)
        self->place.caller = text;
}

/* Separate debugging files are looked for by build ID alone, which never asks a server. */
static Dwfl_Module *module_of(gt_lines *lines, const char *path)
{
    static const Dwfl_Callbacks callbacks = {.find_debuginfo = dwfl_build_id_find_debuginfo};
    for (size_t i = 0; i < lines->file_count; i++) {
        if (strcmp(lines->files[i].path, path) == 0)
            return lines->files[i].module;
    }
    struct gt_debug_file *file = GT_PUSH(lines->arena, lines->files, lines->file_count);
    *file =
        (struct gt_debug_file){path, gt_file_is_stream(path) ? NULL : dwfl_begin(&callbacks), NULL};
    if (file->session != NULL) {
        file->module = dwfl_report_elf(file->session, path, path, -1, 0, true);
        dwfl_report_end(file->session, NULL, NULL);
    }
    return file->module;
}

static Dwarf_Word number_of(Dwarf_Die *entry, unsigned name)
{
    Dwarf_Attribute attribute;
    Dwarf_Word number = 0;
    return dwarf_formudata(dwarf_attr(entry, name, &attribute), &number) == 0 ? number : 0;
}

/* Adds the lines at which the functions around the address were inlined, the innermost first.
 * Whether the address is under `parent`. */
static bool add_inlined(search *self, Dwarf_Die *parent, Dwarf_Files *files, Dwarf_Addr address)
{
    Dwarf_Die entry;
    for (int end = dwarf_child(parent, &entry); end == 0; end = dwarf_siblingof(&entry, &entry)) {
        const bool holds = dwarf_haspc(&entry, address) == 1;
        if (!holds && dwarf_tag(&entry) != DW_TAG_namespace)
            continue;
        if (!add_inlined(self, &entry, files, address) && !holds)
            continue;
        const char *path =
            dwarf_tag(&entry) == DW_TAG_inlined_subroutine
                ? dwarf_filesrc(files, number_of(&entry, DW_AT_call_file), NULL, NULL)
                : NULL;
        if (path != NULL)
            add_line(self, path, number_of(&entry, DW_AT_call_line));
        return true;
    }
    return false;
}

/* Unit by unit, since clang writes no index of addresses. */
static void add_source_lines(search *self, Dwfl_Module *module, Dwarf_Addr address)
{
    Dwarf_Addr bias = 0;
    Dwarf_Die *unit = dwfl_module_nextcu(module, NULL, &bias);
    while (unit != NULL && dwarf_haspc(unit, address - bias) != 1)
        unit = dwfl_module_nextcu(module, unit, &bias);
    Dwarf_Line *line = unit != NULL ? dwarf_getsrc_die(unit, address - bias) : NULL;
    const char *path = line != NULL ? dwarf_linesrc(line, NULL, NULL) : NULL;
    Dwarf_Files *files = NULL;
    int number = 0;
    if (path == NULL || dwarf_lineno(line, &number) != 0)
        return;
    add_line(self, path, (unsigned long)number);
    if (dwarf_getsrcfiles(unit, &files, NULL) == 0)
        (void)add_inlined(self, unit, files, address - bias);
}

/* cudart may be a part of the program's own file. */
static bool is_runtime(const char *path, const char *symbol)
{
    static const char *const starts[] = {"cuda", "__cuda", "libcudart_"};
    for (size_t i = 0; symbol != NULL && i < GT_COUNT(starts); i++) {
        if (strncmp(symbol, starts[i], strlen(starts[i])) == 0)
            return true;
    }
    return strstr(gt_path_name(path), "libcudart") != NULL;
}

/* As C++ writes it, but for the parameters. Whoever runs C++ has its library. */
static const char *function_name(gt_arena *arena, const char *symbol)
{
    void *library = strncmp(symbol, "_Z", 2) == 0 ? dlopen("libstdc++.so.6", RTLD_LAZY) : NULL;
    char *(*demangle)(const char *, char *, size_t *, int *) =
        library != NULL ? (__typeof__(demangle))dlsym(library, "__cxa_demangle") : NULL;
    char *plain = demangle != NULL ? demangle(symbol, NULL, NULL, NULL) : NULL;
    const char *name = plain != NULL ? plain : symbol;
    const char *end = strrchr(name, ')');
    for (int depth = 1; end != NULL && end > name && depth > 0;) {
        end--;
        depth += (*end == ')') - (*end == '(');
    }
    name = gt_text_clean(arena, name, end != NULL ? (size_t)(end - name) : strlen(name));
    free(plain);
    return name;
}

static void add_native(search *self, const char *path, Dwarf_Addr address)
{
    gt_arena *arena = self->lines->arena;
    Dwfl_Module *module = module_of(self->lines, path);
    GElf_Off offset = 0;
    GElf_Sym entry = {0};
    const char *symbol =
        module != NULL ? dwfl_module_addrinfo(module, address, &offset, &entry, NULL, NULL, NULL)
                       : NULL;
    symbol = offset < entry.st_size ? symbol : NULL;
    if (is_runtime(path, symbol))
        return;
    if (self->library_place == NULL)
        self->library_place =
            symbol != NULL
                ? gt_arena_format(arena, "%s in %s", function_name(arena, gt_path_name(symbol)),
                                  clean_name(arena, path))
                : gt_arena_format(arena, "%s from %s", self->place.function,
                                  clean_name(arena, path));
    if (module != NULL && !is_installed(path))
        add_source_lines(self, module, address);
}

gt_place gt_lines_place(gt_lines *lines, const char *stack, const char *function)
{
    search self = {lines, .place.function = function};
    char *rest = stack != NULL ? gt_arena_copy(lines->arena, stack) : NULL;
    for (char *frame; self.place.caller == NULL && (frame = strsep(&rest, "\n")) != NULL;) {
        const bool is_native = frame[0] == 'N';
        char *path = frame;
        const unsigned long number =
            frame[0] != '\0' ? strtoul(frame + 1, &path, is_native ? 16 : 10) : 0;
        if (*path++ != ' ')
            continue;
        if (is_native)
            add_native(&self, path, number);
        else
            add_line(&self, path, number);
    }
    self.place.where = self.place.where != NULL ? self.place.where : self.library_place;
    return self.place;
}

void gt_lines_release(gt_lines *lines)
{
    for (size_t i = 0; i < lines->file_count; i++)
        dwfl_end(lines->files[i].session);
    lines->file_count = 0;
}
