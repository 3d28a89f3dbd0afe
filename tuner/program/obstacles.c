#include "program/obstacles.h"

#include <fcntl.h>
#include <gelf.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/xattr.h>
#include <unistd.h>

#include "base/file.h"

enum {
    /* As Linux has them. */
    FIRST_LINE_BYTES = 256,
    MOST_INTERPRETERS = 4,
};

static const char *on_path(gt_arena *arena, const char *name)
{
    const char *variable = getenv("PATH");
    char *folders = gt_arena_copy(arena, variable != NULL ? variable : "/usr/bin:/bin");
    for (const char *folder;
         strchr(name, '/') == NULL && (folder = strsep(&folders, ":")) != NULL;) {
        const char *path = gt_path_join(arena, folder[0] != '\0' ? folder : ".", name);
        if (access(path, X_OK) == 0)
            return path;
    }
    return name;
}

static bool gains_privileges(const char *path, const struct stat *status)
{
    return ((status->st_mode & S_ISUID) && status->st_uid != getuid()) ||
           ((status->st_mode & S_ISGID) && status->st_gid != getgid()) ||
           (getuid() != 0 && getxattr(path, "security.capability", NULL, 0) > 0);
}

static const char *obstacle_in_elf(int file)
{
    elf_version(EV_CURRENT);
    Elf *elf = elf_begin(file, ELF_C_READ, NULL);
    size_t count = 0;
    bool has_interpreter = elf == NULL || elf_getphdrnum(elf, &count) != 0;
    const bool is_32_bit = !has_interpreter && gelf_getclass(elf) == ELFCLASS32;
    for (size_t i = 0; i < count && !has_interpreter; i++) {
        GElf_Phdr part;
        has_interpreter = gelf_getphdr(elf, (int)i, &part) != NULL && part.p_type == PT_INTERP;
    }
    elf_end(elf);
    if (!has_interpreter)
        return "it is linked statically, and so loads no library";
    return is_32_bit ? "it is a 32-bit program" : NULL;
}

static const char *obstacle_in(const char *path, int interpreters)
{
    struct stat status;
    if (stat(path, &status) != 0 || !S_ISREG(status.st_mode))
        return NULL;
    char line[FIRST_LINE_BYTES] = "";
    const int file = open(path, O_RDONLY | O_CLOEXEC);
    const bool is_script =
        file >= 0 && read(file, line, sizeof line - 1) > 2 && strncmp(line, "#!", 2) == 0;
    const char *obstacle = file >= 0 && !is_script ? obstacle_in_elf(file) : NULL;
    if (file >= 0)
        close(file);
    if (is_script) {
        char *interpreter = line + 2 + strspn(line + 2, " \t");
        interpreter[strcspn(interpreter, " \t\n")] = '\0';
        return interpreters < MOST_INTERPRETERS ? obstacle_in(interpreter, interpreters + 1) : NULL;
    }
    return gains_privileges(path, &status)
               ? "it is setuid, setgid or has capabilities, and so ignores LD_PRELOAD"
               : obstacle;
}

const char *gt_obstacle_of(const char *program)
{
    gt_arena arena = {0};
    const char *path = on_path(&arena, program);
    /* The dynamic loader, run by name, has no interpreter of its own. */
    const char *obstacle = strncmp(gt_path_name(path), "ld-", 3) == 0 ? NULL : obstacle_in(path, 0);
    gt_arena_release(&arena);
    return obstacle;
}
