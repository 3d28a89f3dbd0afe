#include "engines/command/servers.h"

#include <string.h>
#include <sys/wait.h>

#include "base/clock.h"
#include "base/text.h"

/* Idle servers together may hold this share of the memory. */
static const double idle_memory_share = 0.25;
/* Each may use this share of a core, after the time for which thread pools spin when work ends. */
static const double idle_core_share = 0.05;
static const int64_t winding_down_ns = 300 * GT_MS;
enum {
    MOST_FAILED_STARTS = 2, /* one may be chance */
    USUALLY_KEPT = 8,
};

/* All that a server is started with, but for its port. */
static const char *key_of(gt_arena *arena, const gt_servers *servers, const gt_setting *setting,
                          gt_error *error)
{
    const gt_launch *launch = gt_server_launch_plan(arena, servers->workload, servers->host,
                                                    setting, GT_SHOWN_PORT, error);
    return launch != NULL ? gt_launch_line(arena, launch) : NULL;
}

static gt_server_record *find_record(const gt_servers *servers, const char *key)
{
    for (size_t i = 0; i < servers->count; i++) {
        if (gt_text_equal(servers->records[i]->key, key))
            return servers->records[i];
    }
    return NULL;
}

static bool is_alive(const gt_server_record *record)
{
    return record->server.copy.child.running;
}

static bool is_idle(const gt_servers *servers, const gt_server_record *record)
{
    return record != servers->busy && is_alive(record);
}

/* Returns whether there were any. */
static bool end_idle(gt_servers *servers)
{
    bool any = false;
    for (size_t i = 0; i < servers->count; i++) {
        if (is_idle(servers, servers->records[i])) {
            gt_server_release(&servers->records[i]->server);
            any = true;
        }
    }
    return any;
}

/* A server may size itself by the device memory that is free, and so not even fail for want of it.
 */
static bool would_disturb(const gt_server_record *idle)
{
    const gt_resource_use now = gt_resource_use_of(idle->server.copy.child.pid);
    return now.holds_device || (double)(now.cpu_ns - idle->usage.cpu_ns - winding_down_ns) >
                                   idle_core_share * (double)(gt_clock_ns() - idle->used_ns);
}

/* The one that has been idle for longest, if the idle ones are too many or too large. */
static gt_server_record *find_surplus(const gt_servers *servers)
{
    const int64_t keep = servers->workload->command.server->keep;
    gt_server_record *oldest = NULL;
    int64_t count = 0;
    double bytes = 0;
    for (size_t i = 0; i < servers->count; i++) {
        gt_server_record *record = servers->records[i];
        if (!is_idle(servers, record))
            continue;
        count++;
        bytes += record->usage.resident_bytes;
        oldest = oldest == NULL || record->used_ns < oldest->used_ns ? record : oldest;
    }
    const bool fit =
        keep > 0 ? count < keep
                 : count < USUALLY_KEPT && bytes <= idle_memory_share * servers->memory_bytes;
    return fit ? NULL : oldest;
}

static void make_room(gt_servers *servers)
{
    const gt_command_server *spec = servers->workload->command.server;
    for (size_t i = 0; i < servers->count && spec->keep == 0 && !servers->one_at_a_time; i++)
        servers->one_at_a_time =
            is_idle(servers, servers->records[i]) && would_disturb(servers->records[i]);
    if (servers->one_at_a_time || spec->port != 0)
        end_idle(servers);
    for (gt_server_record *surplus; (surplus = find_surplus(servers)) != NULL;)
        gt_server_release(&surplus->server);
}

/* Sets the record's failure, or else fills in `error` where no setting can help. */
static bool start(gt_servers *servers, const gt_setting *setting, int64_t patience_ns,
                  int64_t cutoff_ns, gt_error *error)
{
    gt_server_record *record = servers->busy;
    gt_server *server = &record->server;
    const gt_copy *copy = &server->copy;
    const int64_t began_ns = gt_clock_ns();
    record->failure = (gt_result){0};
    if (gt_server_start(server, servers->workload, servers->host, setting, error) &&
        gt_server_await(server, gt_min_ns(gt_clock_ns() + patience_ns, cutoff_ns), error)) {
        servers->start_ns = gt_clock_ns() - began_ns;
        return true;
    }
    const bool fatal =
        error->kind == GT_ERROR_MISSING && (copy->launch == NULL || copy->launch->program_is_fixed);
    if (fatal && copy->launch != NULL)
        gt_error_append(error, ". %s", gt_copy_remedy(&server->arena, copy));
    record->failure = gt_result_from_error(servers->arena, error);
    gt_copy_describe(servers->arena, copy, &record->failure);
    if (error->kind == GT_ERROR_FAILED && is_alive(record))
        record->failure.status =
            gt_clock_ns() < cutoff_ns ? GT_STATUS_TIMED_OUT : GT_STATUS_NOT_MEASURED;
    else if (error->kind == GT_ERROR_FAILED && WIFSIGNALED(copy->child.status))
        record->failure.status = GT_STATUS_CRASHED;
    gt_server_release(server);
    return !fatal;
}

/* One that ends at its start may have lacked something that the idle ones hold. */
static bool start_patiently(gt_servers *servers, const gt_setting *setting, int64_t patience_ns,
                            int64_t cutoff_ns, gt_error *error)
{
    gt_server_record *record = servers->busy;
    for (bool gave_way = false; record->failed_starts < MOST_FAILED_STARTS;
         gave_way = end_idle(servers)) {
        if (!start(servers, setting, patience_ns, cutoff_ns, error))
            return false;
        const gt_status status = record->failure.status;
        if (!gt_status_is_failure(status)) {
            servers->one_at_a_time = servers->one_at_a_time || (gave_way && is_alive(record));
            record->failed_starts = 0;
            break;
        }
        if (status == GT_STATUS_TIMED_OUT || status == GT_STATUS_UNSUPPORTED) {
            record->failed_starts = MOST_FAILED_STARTS;
            break;
        }
        if (++record->failed_starts == MOST_FAILED_STARTS)
            break;
    }
    return true;
}

bool gt_servers_take(gt_servers *servers, const gt_setting *setting, int64_t patience_ns,
                     int64_t cutoff_ns, gt_server_lease *lease, gt_error *error)
{
    gt_arena scratch = {0};
    const char *key = key_of(&scratch, servers, setting, error);
    gt_server_record *record = key != NULL ? find_record(servers, key) : NULL;
    if (key != NULL && record == NULL) {
        record = GT_NEW(servers->arena, gt_server_record, 1);
        record->key = gt_arena_copy(servers->arena, key);
        *GT_PUSH(servers->arena, servers->records, servers->count) = record;
    }
    gt_arena_release(&scratch);
    if (record == NULL || record->failed_starts == MOST_FAILED_STARTS) {
        *lease = (gt_server_lease){.failure = record != NULL
                                                  ? record->failure
                                                  : gt_result_from_error(servers->arena, error)};
        return true;
    }
    servers->busy = record;
    make_room(servers);
    if (is_alive(record) && !gt_server_tend(&record->server, error))
        gt_server_release(&record->server);
    const bool fresh = !is_alive(record);
    if (fresh && !start_patiently(servers, setting, patience_ns, cutoff_ns, error))
        return false;
    *lease = (gt_server_lease){is_alive(record) ? &record->server : NULL, record->failure, fresh};
    return true;
}

void gt_servers_give_back(gt_servers *servers, bool went_well)
{
    gt_server_record *record = servers->busy;
    if (!went_well || !is_alive(record)) {
        gt_server_release(&record->server);
        return;
    }
    record->usage = gt_resource_use_of(record->server.copy.child.pid);
    record->used_ns = gt_clock_ns();
}

bool gt_servers_gave(const gt_servers *servers, const gt_result *result)
{
    for (size_t i = 0; i < servers->count && result->detail != NULL; i++) {
        if (servers->records[i]->failure.detail == result->detail)
            return true;
    }
    return false;
}

bool gt_servers_must_start(const gt_servers *servers, const gt_setting *setting)
{
    if (servers->count == 0)
        return false;
    gt_arena scratch = {0};
    gt_error ignored;
    const gt_server_record *record =
        find_record(servers, key_of(&scratch, servers, setting, &ignored));
    gt_arena_release(&scratch);
    return record == NULL || (!is_alive(record) && record->failed_starts < MOST_FAILED_STARTS);
}

void gt_servers_release(gt_servers *servers)
{
    servers->busy = NULL;
    end_idle(servers);
}
