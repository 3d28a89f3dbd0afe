/* No descriptor is kept open, since the program may close it and give its number to another file.
 */
#include "watch/capture/store.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "watch/hash.h"

static char folder[PATH_MAX - 64];
static uint64_t room_bytes;
static uint64_t kept_bytes;
static bool over_limit;

bool gt_store_open(void)
{
    const char *text = secure_getenv(GT_CAPTURE_VARIABLE);
    char *rest = NULL;
    room_bytes = text != NULL ? strtoull(text, &rest, 10) : 0;
    return rest != NULL && *rest == ' ' && snprintf(folder, sizeof folder, "%s", rest + 1) > 0;
}

static bool write_whole(int file, const char *bytes, size_t length)
{
    for (ssize_t done = 0; length > 0; bytes += done, length -= (size_t)done) {
        if ((done = TEMP_FAILURE_RETRY(write(file, bytes, length))) <= 0)
            return false;
    }
    return true;
}

bool gt_store_has_room(size_t length)
{
    over_limit = over_limit || length > room_bytes;
    return length <= room_bytes;
}

bool gt_store_is_over_limit(void)
{
    return over_limit;
}

uint64_t gt_store_kept_bytes(void)
{
    return kept_bytes;
}

static gt_content name_of(const void *bytes, size_t length)
{
    return gt_hash_bytes(length, bytes, length) | 1;
}

static bool find(gt_content content, char path[PATH_MAX])
{
    snprintf(path, PATH_MAX, GT_CONTENT_PATH, folder, content);
    return access(path, F_OK) == 0;
}

bool gt_store_has(gt_content content)
{
    return find(content, (char[PATH_MAX]){0});
}

gt_content gt_store_offer(const void *bytes, size_t length)
{
    if (kept_bytes + length <= (kept_bytes + room_bytes) / 2)
        return gt_store_keep(bytes, length);
    over_limit = true;
    return name_of(bytes, length);
}

gt_content gt_store_keep(const void *bytes, size_t length)
{
    const gt_content content = name_of(bytes, length);
    char path[PATH_MAX];
    if (find(content, path))
        return content;
    const int file =
        gt_store_has_room(length) ? open(path, O_WRONLY | O_CREAT | O_CLOEXEC, 0600) : -1;
    if (file < 0)
        return 0;
    const bool written = write_whole(file, bytes, length);
    room_bytes -= length;
    kept_bytes += length;
    if (close(file) == 0 && written)
        return content;
    unlink(path);
    return 0;
}

gt_content gt_store_keep_text(const char *text)
{
    return text != NULL && text[0] != '\0' ? gt_store_keep(text, strlen(text)) : 0;
}

bool gt_store_append(const struct iovec *parts, int count)
{
    /* A process keeps its number when it becomes another program. */
    static int64_t began_ns;
    began_ns = began_ns != 0 ? began_ns : gt_now_ns();
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/%" PRIu32 "-%" PRId64 GT_LOG_SUFFIX, folder,
             gt_this_process()->id, began_ns);
    const int file = open(path, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0600);
    if (file < 0)
        return false;
    size_t length = 0;
    for (int i = 0; i < count; i++)
        length += parts[i].iov_len;
    const bool written = writev(file, parts, count) == (ssize_t)length;
    return close(file) == 0 && written;
}
