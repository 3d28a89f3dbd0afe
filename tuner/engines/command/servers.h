/* The servers of a run: one for each setting of the knobs that reach it. An idle one is kept for
 * its next trial for as long as it takes nothing that the busy one could use. */
#ifndef GT_ENGINES_COMMAND_SERVERS_H
#define GT_ENGINES_COMMAND_SERVERS_H

#include "engines/command/server.h"
#include "host/resource_use.h"

typedef struct gt_server_record {
    const char *key;
    gt_server server;       /* zeroed unless it is alive */
    uint32_t failed_starts; /* in a row */
    gt_result failure;      /* the last of them */
    int64_t used_ns;        /* when it last served */
    gt_resource_use usage;  /* as it was then */
} gt_server_record;

/* Start with the first four. The arena outlives the trials' results. */
typedef struct gt_servers {
    gt_arena *arena;
    const gt_workload *workload;
    const gt_host *host;
    double memory_bytes; /* that was available before any started */
    gt_server_record **records;
    size_t count;
    gt_server_record *busy; /* the last that was taken */
    bool one_at_a_time;     /* they have shown that they can't live side by side */
    int64_t start_ns;       /* what the last start took */
} gt_servers;

typedef struct gt_server_lease {
    gt_server *server; /* ready; or NULL, and then */
    gt_result failure;
    bool fresh; /* it has served no client yet */
} gt_server_lease;

/* The setting's server, which is given `patience_ns` to get ready, but no time after `cutoff_ns`.
 * False only where no setting can help. */
bool gt_servers_take(gt_servers *servers, const gt_setting *setting, int64_t patience_ns,
                     int64_t cutoff_ns, gt_server_lease *lease, gt_error *error);

/* After the trial. One whose client failed may be broken, or still at work, and is ended. */
void gt_servers_give_back(gt_servers *servers, bool went_well);

/* Whether the result is that of a server that didn't get ready. */
bool gt_servers_gave(const gt_servers *servers, const gt_result *result);

/* Whether a trial of that setting would have to start one. */
bool gt_servers_must_start(const gt_servers *servers, const gt_setting *setting);

void gt_servers_release(gt_servers *servers);

#endif
