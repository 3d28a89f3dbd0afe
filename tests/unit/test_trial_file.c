/* Trials that are kept in a file. */
#include "suite.h"
#include "trials/trial_file.h"

enum {
    TRIALS = 4 * GT_TRIALS_IN_MEMORY
};

START_TEST(every_trial_is_kept_whether_or_not_there_is_a_file)
{
    static const char *const folders[] = {"/tmp", "/no/such/folder", NULL};
    gt_trial **trials = GT_NEW(test_arena(), gt_trial *, TRIALS);
    gt_trial_file trial_file = {0};
    for (int64_t i = 0; i < TRIALS; i++) {
        trials[i] = gt_trial_file_add(&trial_file, test_arena(), folders[_i]);
        ck_assert(trials[i]->cost_ns == 0 && trials[i]->request.window_ns == 0);
        trials[i]->cost_ns = trials[i]->request.window_ns = i + 1;
    }
    for (int64_t i = 0; i < TRIALS; i++)
        ck_assert(trials[i]->cost_ns == i + 1 && trials[i]->request.window_ns == i + 1);
    ck_assert_int_eq(trial_file.volume_count > 1, _i == 0);
    gt_trial_file_release(&trial_file);
}
END_TEST

const char *add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, every_trial_is_kept_whether_or_not_there_is_a_file, 0, 3);
    return "trial_file";
}
