/* gputune diff: what changed between two profiles, and whether the speed did. */
#include <string.h>

#include "cli/cli.h"
#include "profile/compare.h"
#include "profile/fields.h"
#include "profile/profile.h"

static json_t *pair_new(const json_t *before, const json_t *after)
{
    static const char *const keys[] = {
        "id",       "match", "workload_digest", "headers_digest", "scripts",
        "programs", "goal",  "settings"};
    json_t *id = json_object_get(after != NULL ? after : before, "id");
    if (before == NULL || after == NULL)
        return json_pack("{sO ss}", "id", id, "status", after != NULL ? "added" : "removed");
    json_t *changes = json_array();
    for (size_t i = 0; i < GT_COUNT(keys); i++)
        gt_changes_add(changes, keys[i], before, after);
    json_t *figures = json_array();
    gt_changes_add(figures, "result", before, after);
    for (size_t i = json_array_size(figures); i-- > 0;) {
        const char *field = gt_field_string(json_array_get(figures, i), "field");
        if (strcmp(field, "result.throughput") == 0 ||
            strcmp(field + strlen(field) - 3, "_ci") == 0)
            json_array_remove(figures, i);
    }
    return json_pack(
        "{sO ss so so so}", "id", id, "status", gt_field_equal(before, after) ? "same" : "changed",
        "changes", changes, "throughput",
        gt_speed_change_new(json_object_get(before, "result"), json_object_get(after, "result")),
        "figures", figures);
}

/* By id. Two profiles of one entry each are compared whatever their machines. */
static json_t *pairs_new(const gt_profile *a, const gt_profile *b)
{
    const json_t *before = gt_profile_entries(a);
    const json_t *after = gt_profile_entries(b);
    if (json_array_size(before) == 1 && json_array_size(after) == 1)
        return json_pack("[o]", pair_new(json_array_get(before, 0), json_array_get(after, 0)));
    json_t *pairs = json_array();
    size_t i = 0;
    const json_t *entry = NULL;
    json_array_foreach (before, i, entry)
        json_array_append_new(pairs,
                              pair_new(entry, gt_profile_entry(b, gt_field_string(entry, "id"))));
    json_array_foreach (after, i, entry) {
        if (gt_profile_entry(a, gt_field_string(entry, "id")) == NULL)
            json_array_append_new(pairs, pair_new(NULL, entry));
    }
    return pairs;
}

static void print_changes(gt_arena *arena, const char *indent, const json_t *changes)
{
    for (size_t i = 0; i < json_array_size(changes); i++)
        gt_print("%s%s\n", indent, gt_change_text(arena, json_array_get(changes, i)));
}

static void print_speed(gt_arena *arena, const json_t *speed)
{
    const char *verdict = gt_field_string(speed, "verdict");
    if (verdict == NULL)
        return;
    const double before = gt_field_number(speed, "before");
    const double after = gt_field_number(speed, "after");
    gt_print("  throughput: %s -> %s items/s (%+.1f%%): ", gt_format_number(arena, before),
             gt_format_number(arena, after), 100 * (after / before - 1));
    if (strcmp(verdict, "within_noise") == 0)
        gt_print("within noise\n");
    else if (strcmp(verdict, "unknown") == 0)
        gt_print("noise unknown, for want of an interval\n");
    else
        gt_print("%s, beyond noise\n", verdict);
}

static void print_pair(gt_arena *arena, const json_t *pair)
{
    const char *status = gt_field_string(pair, "status");
    gt_print("%s: %s\n", gt_field_string(pair, "id"), status);
    if (strcmp(status, "changed") != 0)
        return;
    print_changes(arena, "  ", json_object_get(pair, "changes"));
    print_speed(arena, json_object_get(pair, "throughput"));
    print_changes(arena, "  ", json_object_get(pair, "figures"));
}

static void show(gt_call *call, const gt_profile *a, const gt_profile *b)
{
    json_t *changes = json_array();
    json_t *before = json_pack("{ss}", "workload.name", gt_profile_workload_name(a));
    json_t *after = json_pack("{ss}", "workload.name", gt_profile_workload_name(b));
    gt_changes_add(changes, "workload.name", before, after);
    json_decref(before);
    json_decref(after);
    json_t *pairs = pairs_new(a, b);
    json_t *document = json_pack("{so so}", "changes", changes, "machines", pairs);
    if (call->json) {
        gt_call_print_json(call, document);
        return;
    }
    print_changes(call->arena, "", changes);
    for (size_t i = 0; i < json_array_size(pairs); i++)
        print_pair(call->arena, json_array_get(pairs, i));
    json_decref(document);
}

static bool run(gt_call *call, gt_error *error)
{
    gt_profile *a = gt_profile_load(call->arena, call->operands[0], error);
    gt_profile *b = a != NULL ? gt_profile_load(call->arena, call->operands[1], error) : NULL;
    if (b != NULL)
        show(call, a, b);
    gt_profile_free(a);
    gt_profile_free(b);
    return b != NULL;
}

const gt_cli_command gt_cli_diff = {
    .name = "diff",
    .usage = "A B",
    .summary = "compare two profiles",
    .description = "For each machine, says which settings changed from A to B, and whether the\n"
                   "change in throughput is beyond noise. It measures nothing, and exits with 0\n"
                   "whether or not they differ.",
    .least_operands = 2,
    .most_operands = 2,
    .run = run,
};
