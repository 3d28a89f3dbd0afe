#include "worker/channel.h"

#include <errno.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>

#include "base/clock.h"
#include "base/interrupt.h"
#include "base/text.h"

enum {
    LONGEST_MESSAGE_BYTES = 16 << 20
};

/* A signal that lands just before the poll is noticed after this long. */
static const int64_t longest_poll_ns = 250 * GT_MS;

bool gt_channel_send(int socket, json_t *message)
{
    char *line = json_dumps(message, JSON_COMPACT);
    json_decref(message);
    if (line == NULL)
        return false;
    const size_t length = strlen(line) + 1;
    line[length - 1] = '\n';
    size_t done = 0;
    while (done < length) {
        const ssize_t sent = send(socket, line + done, length - done, MSG_NOSIGNAL);
        if (sent < 0 && errno != EINTR)
            break;
        done += sent > 0 ? (size_t)sent : 0;
    }
    free(line);
    return done == length;
}

bool gt_channel_await(int socket, int64_t deadline_ns)
{
    for (;;) {
        const int64_t left_ns = gt_min_ns(deadline_ns - gt_clock_ns(), longest_poll_ns);
        struct pollfd watched = {.fd = socket, .events = POLLIN};
        const int ready = poll(&watched, 1, (int)(gt_max_ns(left_ns, 0) / GT_MS) + (left_ns > 0));
        if (gt_interrupted() || ready > 0 || left_ns <= 0)
            return ready > 0 && !gt_interrupted();
    }
}

static gt_reception read_line(int socket, int64_t deadline_ns, gt_text *line)
{
    while (line->length == 0 || line->bytes[line->length - 1] != '\n') {
        if (!gt_channel_await(socket, deadline_ns))
            return GT_CHANNEL_LATE;
        char chunk[16384];
        ssize_t got = recv(socket, chunk, sizeof chunk, MSG_PEEK);
        const char *end = got > 0 ? memchr(chunk, '\n', (size_t)got) : NULL;
        if (got > 0) /* what follows the line is the next message */
            got = recv(socket, chunk, (size_t)(end != NULL ? end + 1 - chunk : got), 0);
        if (got <= 0 || line->length > LONGEST_MESSAGE_BYTES)
            return GT_CHANNEL_CLOSED;
        gt_text_add_bytes(line, chunk, (size_t)got);
    }
    return GT_RECEIVED;
}

gt_reception gt_channel_receive(int socket, int64_t deadline_ns, json_t **message)
{
    gt_arena arena = {0};
    gt_text line = {.arena = &arena};
    gt_reception reception = read_line(socket, deadline_ns, &line);
    *message = reception == GT_RECEIVED ? json_loadb(line.bytes, line.length, 0, NULL) : NULL;
    if (reception == GT_RECEIVED && *message == NULL)
        reception = GT_CHANNEL_CLOSED;
    gt_arena_release(&arena);
    return reception;
}
