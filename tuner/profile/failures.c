#include "profile/failures.h"

#include <string.h>

#include "base/text.h"
#include "profile/fields.h"

enum {
    MOST_GROUPS = 12,
    MOST_ROUNDS = 48,
    MOST_KNOBS_SEARCHED = 3, /* if no set this small will do, every knob that varied is named */
};

/* A set of the knobs of one setting, by their place in it. */
typedef uint64_t knob_set;

typedef struct sample {
    const gt_trial *trial;
    bool listed;
    /* Against the failure that is being described: */
    knob_set shared;
    bool alike;
} sample;

typedef struct samples {
    sample *items;
    size_t count;
    bool any_worked;
    knob_set every_knob;
} samples;

typedef struct candidate {
    bool found;
    knob_set knobs;
    size_t alike;  /* the like failures, not yet listed, that these values cover */
    size_t others; /* and the other failures */
} candidate;

/* Details that differ only in their numbers tell of one cause. */
static bool same_cause(const char *a, const char *b)
{
    static const char numeric[] = "0123456789.,+-";
    if (a == NULL || b == NULL)
        return a == b;
    for (;; a++, b++) {
        a += strspn(a, numeric);
        b += strspn(b, numeric);
        if (*a == '\0' || *a != *b)
            return *a == *b;
    }
}

static void compare_with(samples *all, const gt_trial *failure)
{
    const gt_setting *setting = &failure->request.setting;
    all->every_knob = ((knob_set)1 << setting->count) - 1;
    for (size_t i = 0; i < all->count; i++) {
        sample *other = &all->items[i];
        const gt_result *result = &other->trial->result;
        other->alike = result->status == failure->result.status &&
                       same_cause(result->detail, failure->result.detail);
        other->shared = 0;
        for (size_t k = 0; k < setting->count; k++) {
            const gt_choice *choice = &setting->choices[k];
            const gt_value *value = gt_setting_get(&other->trial->request.setting, choice->name);
            if (value != NULL && gt_value_equal(*value, choice->value))
                other->shared |= (knob_set)1 << k;
        }
    }
}

static bool covers(knob_set knobs, const sample *other)
{
    return (other->shared & knobs) == knobs;
}

static bool worked(const sample *other)
{
    return other->trial->result.status == GT_STATUS_OK;
}

/* The values must tell the failure from what worked or, if nothing did, from other failures. The
 * very same setting can't be told from it. Of equals the last wins: parameters come last. */
static void consider(const samples *all, knob_set knobs, candidate *best)
{
    candidate next = {.found = true, .knobs = knobs};
    for (size_t i = 0; i < all->count; i++) {
        const sample *other = &all->items[i];
        if (!covers(knobs, other))
            continue;
        const bool contrasts = all->any_worked ? worked(other) : !other->alike;
        if (contrasts && other->shared != all->every_knob)
            return;
        next.alike += other->alike && !other->listed;
        next.others += !other->alike;
    }
    if (!best->found || next.alike > best->alike ||
        (next.alike == best->alike && next.others <= best->others))
        *best = next;
}

/* Considers `chosen` with every `more` knobs of `open`. */
static void search(const samples *all, knob_set chosen, knob_set open, size_t more, candidate *best)
{
    if (more == 0) {
        consider(all, chosen, best);
        return;
    }
    while (open != 0) {
        const knob_set lowest = open & (0 - open);
        open &= ~lowest;
        search(all, chosen | lowest, open, more - 1, best);
    }
}

static knob_set telling_knobs(const samples *all)
{
    knob_set varied = 0;
    for (size_t i = 0; i < all->count; i++)
        varied |= all->every_knob & ~all->items[i].shared;
    candidate best = {.knobs = varied};
    for (size_t size = 0; size <= MOST_KNOBS_SEARCHED && !best.found; size++)
        search(all, 0, varied, size, &best);
    return best.knobs;
}

/* The group of failures that `failure` stands for, which are then marked as listed. */
static json_t *group_new(samples *all, const gt_trial *failure)
{
    compare_with(all, failure);
    const knob_set knobs = telling_knobs(all);
    json_t *when = json_object();
    for (size_t k = 0; k < failure->request.setting.count; k++) {
        const gt_choice *choice = &failure->request.setting.choices[k];
        if ((knobs >> k & 1) != 0)
            gt_field_put(when, choice->name, json_pack("[o]", gt_field_value_new(choice->value)));
    }
    json_int_t count = 0;
    bool sometimes = false;
    for (size_t i = 0; i < all->count; i++) {
        sample *other = &all->items[i];
        const bool member = covers(knobs, other) && other->alike && !other->listed;
        count += member;
        other->listed = other->listed || member;
        sometimes = sometimes || (covers(knobs, other) && worked(other));
    }
    const char *detail = failure->result.detail;
    return json_pack("{ss so sI so* so*}", "status", gt_status_name(failure->result.status), "when",
                     when, "trials", count, "sometimes", sometimes ? json_true() : NULL, "detail",
                     detail != NULL ? gt_field_detail_new(detail) : NULL);
}

static bool same_field(const json_t *a, const json_t *b, const char *key)
{
    const json_t *ours = json_object_get(a, key);
    const json_t *theirs = json_object_get(b, key);
    return ours == theirs || json_equal(ours, theirs);
}

static json_int_t trial_count(const json_t *group)
{
    return json_integer_value(json_object_get(group, "trials"));
}

/* Joins two groups that failed in the very same words, at two values of one knob. */
static bool absorb(json_t *group, json_t *other)
{
    json_t *when = json_object_get(group, "when");
    json_t *other_when = json_object_get(other, "when");
    if (json_object_size(when) != 1 || json_object_size(other_when) != 1 ||
        !same_field(group, other, "detail") || !same_field(group, other, "sometimes"))
        return false;
    const char *knob = json_object_iter_key(json_object_iter(when));
    if (json_array_extend(json_object_get(when, knob), json_object_get(other_when, knob)) != 0)
        return false;
    json_integer_set(json_object_get(group, "trials"), trial_count(group) + trial_count(other));
    return true;
}

/* By the first knob in which they differ, so that the order of the search doesn't show. */
static bool comes_before(const gt_setting *a, const gt_setting *b)
{
    for (size_t k = 0; k < a->count && k < b->count; k++) {
        const gt_value ours = a->choices[k].value;
        const gt_value theirs = b->choices[k].value;
        if (gt_value_equal(ours, theirs))
            continue;
        if (ours.kind == GT_VALUE_STRING && theirs.kind == GT_VALUE_STRING)
            return strcmp(ours.string, theirs.string) < 0;
        return gt_value_number(ours) < gt_value_number(theirs);
    }
    return false;
}

/* Describes the next failure of that status in `groups`, as a new group only if there is room. */
static void list_next(samples *all, gt_status status, json_t *groups, size_t *room)
{
    const gt_trial *next = NULL;
    for (size_t i = 0; i < all->count; i++) {
        const gt_trial *trial = all->items[i].trial;
        if (!all->items[i].listed && trial->result.status == status &&
            (next == NULL || comes_before(&trial->request.setting, &next->request.setting)))
            next = trial;
    }
    if (next == NULL)
        return;
    json_t *group = group_new(all, next);
    bool placed = false;
    for (size_t i = 0; i < json_array_size(groups) && !placed; i++)
        placed = absorb(json_array_get(groups, i), group);
    if (!placed && *room > 0) {
        json_array_append(groups, group);
        --*room;
    }
    json_decref(group);
}

/* The statuses take turns, so that many failures of one kind don't crowd out another. */
static json_t *groups_new(samples *all)
{
    json_t *by_status[GT_STATUS_COUNT];
    for (size_t status = 0; status < GT_STATUS_COUNT; status++)
        by_status[status] = json_array();
    size_t room = MOST_GROUPS;
    for (size_t turn = 0; turn < (size_t)MOST_ROUNDS * GT_STATUS_COUNT; turn++) {
        const gt_status status = (gt_status)(turn % GT_STATUS_COUNT);
        if (gt_status_is_failure(status))
            list_next(all, status, by_status[status], &room);
    }
    json_t *groups = json_array();
    for (size_t status = 0; status < GT_STATUS_COUNT; status++) {
        json_array_extend(groups, by_status[status]);
        json_decref(by_status[status]);
    }
    return groups;
}

/* Whether no other trial has told anything of this one's setting, or will count it. */
static bool is_only_word(const gt_trials *trials, size_t index)
{
    for (size_t i = 0; i < trials->count; i++) {
        const gt_trial *other = trials->items[i];
        if (other->request.kind == GT_TRIAL_THROUGHPUT &&
            (i < index || other->result.status != GT_STATUS_NOT_MEASURED) &&
            gt_setting_equal(&other->request.setting, &trials->items[index]->request.setting))
            return false;
    }
    return true;
}

static void put_count(json_t *object, const char *key, json_int_t count)
{
    if (count > 0)
        json_object_set_new(object, key, json_integer(count));
}

/* Other rates than the workload's are meant to come near an overload. */
static bool is_fault_at_a_rate(const gt_trial *trial)
{
    return trial->request.kind == GT_TRIAL_RATE && gt_status_is_failure(trial->result.status) &&
           trial->result.status != GT_STATUS_OVERLOADED;
}

static bool tells_of_setting(const gt_trial *trial)
{
    return !gt_trial_is_refused_question(trial) &&
           (trial->request.kind == GT_TRIAL_THROUGHPUT || is_fault_at_a_rate(trial) ||
            (trial->request.kind == GT_TRIAL_READS && gt_status_is_failure(trial->result.status)));
}

void gt_failures_put(json_t *evidence, const gt_trials *trials)
{
    gt_arena scratch = {0};
    samples all = {.items = GT_NEW(&scratch, sample, trials->count)};
    json_int_t unlisted = 0;
    json_int_t cut_off = 0;
    for (size_t i = 0; i < trials->count; i++) {
        const gt_trial *trial = trials->items[i];
        if (!tells_of_setting(trial))
            continue;
        if (trial->result.status == GT_STATUS_NOT_MEASURED)
            cut_off += is_only_word(trials, i);
        else
            all.items[all.count++].trial = trial;
        all.any_worked = all.any_worked || trial->result.status == GT_STATUS_OK;
        unlisted += gt_status_is_failure(trial->result.status);
    }
    if (unlisted > 0) {
        json_t *groups = groups_new(&all);
        for (size_t i = 0; i < json_array_size(groups); i++)
            unlisted -= trial_count(json_array_get(groups, i));
        json_object_set_new(evidence, "failures", groups);
    }
    put_count(evidence, "more_failures", unlisted);
    put_count(evidence, "cut_off", cut_off);
    gt_arena_release(&scratch);
}
