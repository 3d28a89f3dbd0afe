#include "engines/command/loopback.h"

#include <errno.h>
#include <fnmatch.h>
#include <netinet/in.h>
#include <poll.h>
#include <string.h>
#include <unistd.h>

#include "base/arena.h"
#include "base/clock.h"
#include "base/interrupt.h"

static struct sockaddr_in address_of(in_addr_t host, uint16_t port)
{
    return (struct sockaddr_in){
        .sin_family = AF_INET, .sin_port = htons(port), .sin_addr.s_addr = htonl(host)};
}

static int open_socket(void)
{
    return socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
}

/* Returns the errno, or 0. Connections that are still closing are no obstacle. */
static int try_binding(in_addr_t host, uint16_t *port)
{
    struct sockaddr_in address = address_of(host, *port);
    const int end = open_socket();
    if (end < 0)
        return errno;
    const bool bound =
        setsockopt(end, SOL_SOCKET, SO_REUSEADDR, &(int){1}, sizeof(int)) == 0 &&
        bind(end, (struct sockaddr *)&address, sizeof address) == 0 &&
        getsockname(end, (struct sockaddr *)&address, &(socklen_t){sizeof address}) == 0;
    const int cause = bound ? 0 : errno;
    close(end);
    *port = ntohs(address.sin_port);
    return cause;
}

bool gt_loopback_claim(uint16_t *port, gt_error *error)
{
    const int cause = try_binding(INADDR_LOOPBACK, port);
    return cause == 0 || GT_FAIL(error, GT_ERROR_MISSING, "the server cannot have port %u: %s",
                                 *port, strerror(cause));
}

/* All of 127.0.0.0/8 is loopback, and a listener on every address holds the port there too. */
bool gt_loopback_is_exposed(uint16_t port)
{
    return try_binding(INADDR_LOOPBACK + 1, &port) == EADDRINUSE;
}

static bool await(int end, short event, int64_t deadline_ns)
{
    const int slice_ms = 50;
    while (!gt_interrupted() && gt_clock_ns() < deadline_ns) {
        if (poll(&(struct pollfd){.fd = end, .events = event}, 1, slice_ms) > 0)
            return true;
    }
    return false;
}

/* The kernel may give our end the very port that is still free, and connect it to itself. */
static bool connect_to(int end, uint16_t port, int64_t deadline_ns)
{
    struct sockaddr_in address = address_of(INADDR_LOOPBACK, port);
    int cause = 0;
    return (connect(end, (struct sockaddr *)&address, sizeof address) == 0 ||
            errno == EINPROGRESS) &&
           await(end, POLLOUT, deadline_ns) &&
           getsockopt(end, SOL_SOCKET, SO_ERROR, &cause, &(socklen_t){sizeof cause}) == 0 &&
           cause == 0 &&
           getsockname(end, (struct sockaddr *)&address, &(socklen_t){sizeof address}) == 0 &&
           ntohs(address.sin_port) != port;
}

static bool get_succeeds(int end, uint16_t port, const char *path, int64_t deadline_ns)
{
    gt_arena arena = {0};
    const char *request = gt_arena_format(
        &arena, "GET %s HTTP/1.1\r\nHost: 127.0.0.1:%u\r\nConnection: close\r\n\r\n", path, port);
    ssize_t moved = send(end, request, strlen(request), MSG_NOSIGNAL);
    gt_arena_release(&arena);
    char answer[4096] = "";
    for (size_t length = 0;
         moved > 0 && strchr(answer, '\n') == NULL && await(end, POLLIN, deadline_ns);
         length += (size_t)moved)
        moved = recv(end, answer + length, sizeof answer - 1 - length, 0);
    return fnmatch("HTTP/1.? 2[0-9][0-9]*", answer, 0) == 0;
}

bool gt_loopback_answers(uint16_t port, const char *path, int64_t deadline_ns)
{
    const int end = open_socket();
    if (end < 0)
        return false;
    const bool answers = connect_to(end, port, deadline_ns) &&
                         (path == NULL || get_succeeds(end, port, path, deadline_ns));
    close(end);
    return answers;
}
