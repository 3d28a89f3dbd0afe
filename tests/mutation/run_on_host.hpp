/* Usage: PROGRAM VARIANT, with each request's buffers on stdin. Writes them to stdout as the kernels
 * left them. A kernel that leaves its buffers, or never ends, ends the program by a signal.
 *
 * It follows the definitions of `buffer_bytes` and `variants`. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>

/* Memory that starts, or ends, at a page that can't be touched. */
static char *fenced(size_t bytes, bool at_end)
{
    const size_t page = 1 << 16, fence = 1 << 28, pages = (bytes + page - 1) / page * page;
    void *all = mmap(nullptr, pages + 2 * fence, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (all == MAP_FAILED)
        exit(1);
    char *start = static_cast<char *>(all) + fence;
    if (mprotect(start, pages, PROT_READ | PROT_WRITE) != 0)
        exit(1);
    return at_end ? start + pages - bytes : start;
}

int main(int, char **arguments)
{
    const size_t count = sizeof buffer_bytes / sizeof *buffer_bytes;
    const rlimit second = {1, 1}, no_core = {0, 0};
    setrlimit(RLIMIT_CPU, &second);
    setrlimit(RLIMIT_CORE, &no_core);
    any_pointer placings[2][count];
    for (size_t i = 0; i < 2 * count; i++)
        placings[i / count][i % count].bytes = fenced(buffer_bytes[i % count], i >= count);
    for (size_t request = 0;; request++) {
        const any_pointer *buffers = placings[request % 2];
        for (size_t i = 0; i < count; i++) {
            if (fread(buffers[i].bytes, buffer_bytes[i], 1, stdin) != 1)
                return 0;
        }
        variants[atoi(arguments[1])](buffers);
        for (size_t i = 0; i < count; i++)
            fwrite(buffers[i].bytes, buffer_bytes[i], 1, stdout);
    }
}
