/* JSON documents over a socket, one a line. */
#ifndef GT_WORKER_CHANNEL_H
#define GT_WORKER_CHANNEL_H

#include <jansson.h>
#include <stdbool.h>
#include <stdint.h>

typedef enum gt_reception {
    GT_RECEIVED,
    GT_CHANNEL_CLOSED, /* or it carried something that isn't a message */
    GT_CHANNEL_LATE,   /* the deadline passed, or an interrupt came */
} gt_reception;

/* Takes the reference. False if the other end is gone. */
bool gt_channel_send(int socket, json_t *message);

/* Whether there is something to receive, or the other end is gone, before that and any interrupt.
 */
bool gt_channel_await(int socket, int64_t deadline_ns);

gt_reception gt_channel_receive(int socket, int64_t deadline_ns, json_t **message);

#endif
