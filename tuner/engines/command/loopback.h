/* TCP ports of this machine. No other address than 127.0.0.1 is ever connected to. */
#ifndef GT_ENGINES_COMMAND_LOOPBACK_H
#define GT_ENGINES_COMMAND_LOOPBACK_H

#include <stdint.h>

#include "base/error.h"

/* `*port` if nothing listens there, or else fails; for 0, any such port. */
bool gt_loopback_claim(uint16_t *port, gt_error *error);

/* Whether it takes a connection, and answers a GET of `path` with success unless that is NULL. */
bool gt_loopback_answers(uint16_t port, const char *path, int64_t deadline_ns);

/* Whether what listens there does so on more addresses than 127.0.0.1. */
bool gt_loopback_is_exposed(uint16_t port);

#endif
