#include "program/copies.h"

static void add_plain(gt_accounts *accounts, const gt_copy *copy, gt_amount tally)
{
    const uint32_t blocks = GT_CALL_NAMED_ASYNC | GT_CALL_BLOCKING;
    gt_accounts_add(accounts, copy->uploads ? GT_PATTERN_UPLOAD : GT_PATTERN_DOWNLOAD, copy->origin,
                    tally);
    if (copy->flags & GT_CALL_PAGEABLE)
        gt_accounts_add(accounts,
                        copy->uploads ? GT_PATTERN_PAGEABLE_UPLOAD : GT_PATTERN_PAGEABLE_DOWNLOAD,
                        copy->origin, tally);
    if (copy->flags & GT_CALL_UNTOUCHED)
        gt_accounts_add(accounts, GT_PATTERN_UNTOUCHED_DOWNLOAD, copy->origin, tally);
    if ((copy->flags & blocks) == blocks)
        gt_accounts_add(accounts, GT_PATTERN_BLOCKING_ASYNC_COPY, copy->origin, tally);
}

/* A round trip's download took about as long as its upload. */
static void add_judged(gt_accounts *accounts, gt_pattern pattern, gt_origin origin, gt_amount tally)
{
    tally.ns *= pattern == GT_PATTERN_ROUND_TRIP ? 2 : 1;
    gt_accounts_add(accounts, pattern, origin, tally);
}

void gt_copies_add_time(gt_accounts *accounts, const gt_copy *copy, double ns)
{
    const gt_amount tally = {.ns = ns};
    add_plain(accounts, copy, tally);
    if (copy->repeats)
        add_judged(accounts, GT_PATTERN_REPEATED_UPLOAD, copy->origin, tally);
    if (copy->returns)
        add_judged(accounts, GT_PATTERN_ROUND_TRIP, copy->origin, tally);
}

/* Whether this upload counts. Only what lies between two of the same verdict, or before the first
 * or after the last, is taken to share it. */
static bool judge(gt_accounts *accounts, const gt_seen_call *call, gt_pattern pattern,
                  gt_verdicts *verdicts, bool yes, bool no)
{
    const gt_amount own = gt_seen_tally(call);
    const gt_amount before = verdicts->unchecked;
    if (yes && !verdicts->has_one)
        add_judged(accounts, pattern, call->origin, before);
    if (no && verdicts->last_was_yes)
        add_judged(accounts, pattern, call->origin,
                   (gt_amount){-before.count, -before.ns, -before.bytes});
    if (yes || no)
        *verdicts = (gt_verdicts){yes, .has_one = true};
    else
        verdicts->unchecked =
            (gt_amount){before.count + 1, before.ns + own.ns, before.bytes + own.bytes};
    if (verdicts->last_was_yes)
        add_judged(accounts, pattern, call->origin, own);
    return verdicts->last_was_yes;
}

gt_copy gt_copies_follow(gt_accounts *accounts, const gt_seen_call *call)
{
    gt_site *site = gt_accounts_site(accounts, call->origin);
    gt_copy copy = {call->origin, call->record->flags,
                    .uploads = gt_is_upload(call->record->kind, call->record->flags)};
    add_plain(accounts, &copy, gt_seen_tally(call));
    if (gt_seen_has(call, GT_CALL_MAY_REPEAT))
        copy.repeats =
            judge(accounts, call, GT_PATTERN_REPEATED_UPLOAD, &site->repeats,
                  gt_seen_has(call, GT_CALL_REPEATS), gt_seen_has(call, GT_CALL_DOES_NOT_REPEAT));
    if (gt_seen_has(call, GT_CALL_MAY_RETURN))
        copy.returns =
            judge(accounts, call, GT_PATTERN_ROUND_TRIP, &site->returns,
                  gt_seen_has(call, GT_CALL_RETURNS), gt_seen_has(call, GT_CALL_DOES_NOT_RETURN));
    return copy;
}
