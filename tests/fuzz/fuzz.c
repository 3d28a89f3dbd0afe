#include "fuzz.h"

#include <fcntl.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/text.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    gt_arena arena = {0};
    fuzz(&arena, (gt_bytes){gt_arena_slice(&arena, (const char *)data, size), size});
    gt_arena_release(&arena);
    return 0;
}

void require(bool holds, const char *what, const char *shown)
{
    if (holds)
        return;
    fprintf(stderr, "expected that %s:\n%s\n", what, shown);
    abort();
}

void require_clean(gt_arena *arena, const char *text)
{
    const char *clean = gt_text_clean(arena, text, strlen(text));
    require(strcmp(clean, text) == 0, "the text is clean", clean);
}

void require_refusal(const gt_error *error)
{
    require(error->kind == GT_ERROR_INPUT && error->message[0] != '\0', "the input is blamed",
            error->message);
}

void put_file(const char *name, gt_bytes content)
{
    /* Emptying it first would make some file systems write it to disk each time. */
    const int file = open(name, O_WRONLY | O_CREAT | O_CLOEXEC, 0666);
    require(file >= 0 && gt_write_all(file, content.data, content.length) &&
                ftruncate(file, (off_t)content.length) == 0 && close(file) == 0,
            "the file can be written", name);
}
