/* Which settings make sense and fit, decided before anything is allocated. */
#include <string.h>

#include "sweep/sweep.h"

static bool within_in_flight(const gt_setting *setting, gt_knob_id knob, gt_error *why_not)
{
    const gt_value *in_flight = gt_setting_get(setting, "in_flight");
    if (in_flight == NULL || in_flight->kind != GT_VALUE_INTEGER || in_flight->integer < 1 ||
        gt_setting_count(setting, knob) <= in_flight->integer)
        return true;
    if (why_not != NULL)
        gt_error_set(why_not, GT_ERROR_INPUT, "%s can be at most in_flight", gt_knobs[knob].name);
    return false;
}

/* A setting whose expressions fail is admitted: its trial will say what is wrong with it. */
bool gt_sweep_admits(gt_sweep *sweep, const gt_setting *setting, gt_error *why_not)
{
    if (!within_in_flight(setting, GT_KNOB_QUEUES, why_not) ||
        !within_in_flight(setting, GT_KNOB_HOST_THREADS, why_not))
        return false;
    const gt_expr *broken = NULL;
    gt_error ignored;
    if (!gt_scope_bind(&sweep->scope, sweep->workload, setting, &broken, &ignored))
        return true;
    if (broken != NULL && why_not != NULL)
        gt_error_set(why_not, GT_ERROR_INPUT, "it breaks `%s` in `where`", gt_expr_text(broken));
    return broken == NULL && gt_sweep_bound_share(sweep, setting, why_not) <= 1;
}

bool gt_sweep_includes(gt_sweep *sweep, const gt_setting *setting)
{
    const gt_device_info *device = gt_sweep_device(sweep, setting);
    if (gt_load_is_given(&sweep->workload->load) && !sweep->given[GT_KNOB_MAX_WAIT] &&
        gt_setting_count(setting, GT_KNOB_BATCH) == 1 && gt_setting_max_wait_ns(setting) > 0)
        return false;
    if (device != NULL) {
        const gt_values *outs = &sweep->space.axes[GT_KNOB_TRANSFER_OUT].values;
        const char *in = gt_setting_word(setting, GT_KNOB_TRANSFER);
        const char *out = gt_setting_word(setting, GT_KNOB_TRANSFER_OUT);
        const bool same = strcmp(out, "same") == 0;
        if (strcmp(in, out) == 0 && gt_values_find(outs, gt_string("same")) < outs->count)
            return false;
        if (!sweep->given[GT_KNOB_TRANSFER] && !device->transfers[gt_setting_transfer(setting)])
            return false;
        if (!same && !sweep->given[GT_KNOB_TRANSFER_OUT] &&
            !device->transfers[gt_setting_transfer_out(setting)])
            return false;
    }
    return gt_shard_owns(&sweep->shard, &sweep->space, setting) &&
           gt_sweep_admits(sweep, setting, NULL);
}

/* Like machines must deal alike, however much of their memory is free. */
void gt_sweep_keep_shard(gt_sweep *sweep, gt_shard shard)
{
    const gt_machine *machine = sweep->machine;
    gt_machine unlimited = *machine;
    unlimited.memory_bytes = UINT64_MAX;
    sweep->machine = &unlimited;
    gt_shard_deal(&shard, sweep->arena, &sweep->space);
    sweep->machine = machine;
    sweep->shard = shard;
}

/* How many settings to test: fewer than usual where the expressions are very long. */
static size_t affordable(const gt_sweep *sweep, size_t usual)
{
    static const size_t most_terms = 20000000;
    const size_t fitting = most_terms / (gt_workload_term_count(sweep->workload) + 1);
    return fitting < usual ? fitting : usual;
}

bool gt_sweep_check_not_empty(gt_sweep *sweep, gt_error *error)
{
    const size_t most = affordable(sweep, 1 << 18);
    gt_point point = {0};
    const gt_setting first = gt_space_setting(&sweep->space, &point);
    for (size_t seen = 0; seen < most && !gt_space_allows(&sweep->space, &point); seen++) {
        if (gt_space_next(&sweep->space, &point) || gt_sweep_admits(sweep, &first, error))
            continue;
        gt_error_prepend(error, "%s: no setting of the sweep can be run. Of the first, ",
                         sweep->workload->path);
        error->kind = error->kind == GT_ERROR_INPUT ? GT_ERROR_INPUT : GT_ERROR_MISSING;
        return false;
    }
    return true;
}

enum {
    REACH = 24,         /* how far along an axis a repair looks, each way */
    MOST_TRIES = 50000, /* three moves over dozens of axes would take hours */
};

typedef struct repair {
    gt_sweep *sweep;
    const gt_setting *held;
    bool (*test)(gt_sweep *sweep, const gt_setting *setting);
    gt_setting best;
    size_t least_distance;
    size_t tries;
    size_t most_tries;
} repair;

/* Where the value is on the axis, or would be. */
static size_t place_on(const gt_axis *axis, gt_value value)
{
    size_t place = gt_values_find(&axis->values, value);
    if (place < axis->values.count)
        return place;
    place = 0;
    while (place + 1 < axis->values.count &&
           gt_value_number(axis->values.items[place]) < gt_value_number(value))
        place++;
    return place;
}

/* Among equals a later axis is moved: transfer_out before transfer, and anything before device. */
static void try_moves(repair *search, const gt_setting *setting, size_t axes_left, size_t moves,
                      size_t distance)
{
    search->tries += moves == 0;
    if (moves == 0 && search->test(search->sweep, setting)) {
        search->best = *setting;
        search->least_distance = distance;
    }
    for (size_t a = axes_left; moves > 0 && search->tries < search->most_tries && a-- > 0;) {
        const gt_axis *axis = &search->sweep->space.axes[a];
        if (gt_setting_get(search->held, axis->name) != NULL)
            continue;
        const gt_value now = *gt_setting_get(setting, axis->name);
        const size_t place = place_on(axis, now);
        for (size_t i = place > REACH ? place - REACH : 0;
             i < axis->values.count && i <= place + REACH; i++) {
            const bool ordered = now.kind != GT_VALUE_STRING;
            const size_t step = !ordered ? 1 : i > place ? i - place : place - i;
            if (gt_value_equal(axis->values.items[i], now) ||
                distance + step >= search->least_distance)
                continue;
            gt_setting moved = *setting;
            gt_setting_put(&moved, axis->name, axis->values.items[i]);
            try_moves(search, &moved, a, moves - 1, distance + step);
        }
    }
}

bool gt_sweep_repair(gt_sweep *sweep, gt_setting *setting, const gt_setting *held,
                     bool (*test)(gt_sweep *sweep, const gt_setting *setting))
{
    repair search = {sweep, held, test, .least_distance = SIZE_MAX,
                     .most_tries = affordable(sweep, MOST_TRIES)};
    for (size_t moves = 0; moves <= 3 && search.least_distance == SIZE_MAX; moves++)
        try_moves(&search, setting, sweep->space.axis_count, moves, 0);
    if (search.least_distance != SIZE_MAX)
        *setting = search.best;
    return search.least_distance != SIZE_MAX;
}
