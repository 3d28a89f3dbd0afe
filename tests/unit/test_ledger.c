/* Trials that are kept in a file. */
#include "suite.h"
#include "tune/ledger.h"

enum {
    TRIALS = 4 * GT_TRIALS_IN_MEMORY
};

START_TEST(every_trial_is_kept_whether_or_not_there_is_a_file)
{
    static const char *const folders[] = {"/tmp", "/no/such/folder", NULL};
    gt_trial **trials = GT_NEW(test_arena(), gt_trial *, TRIALS);
    gt_ledger ledger = {0};
    for (int64_t i = 0; i < TRIALS; i++) {
        trials[i] = gt_ledger_add(&ledger, test_arena(), folders[_i]);
        ck_assert(trials[i]->cost_ns == 0 && trials[i]->request.window_ns == 0);
        trials[i]->cost_ns = trials[i]->request.window_ns = i + 1;
    }
    for (int64_t i = 0; i < TRIALS; i++)
        ck_assert(trials[i]->cost_ns == i + 1 && trials[i]->request.window_ns == i + 1);
    ck_assert_int_eq(ledger.volume_count > 1, _i == 0);
    gt_ledger_release(&ledger);
}
END_TEST

const char *add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, every_trial_is_kept_whether_or_not_there_is_a_file, 0, 3);
    return "ledger";
}
