/* Which of a program's calls are its loop. */
#include "made_up_calls.h"

START_TEST(the_loop_is_neither_the_set_up_nor_an_inner_loop_nor_the_logging)
{
    begin();
    for (uint64_t i = 0; i < 365; i++) {
        CALL(UPLOAD, 20, .bytes = i < 300 ? 1000 + i % 7 : MEGA, .flags = GT_CALL_BLOCKING);
        work(i == 299 || i == 300 ? 5 * MEGA : 0);
        for (int k = 0; i >= 300 && k < 64; k++)
            CALL(LAUNCH, 15, );
        if (i >= 300 && i % 16 == 0)
            CALL(DOWNLOAD, 0, .bytes = 4, .flags = GT_CALL_BLOCKING);
    }
    const gt_facts facts = finish();
    ck_assert_uint_eq(facts.iterations, 65);
    assert_near(facts.iteration_ns, 980e3);
}
END_TEST

static void wait_for_all(void)
{
    CALL(WAIT, 10, );
}

/* Only the waits have two long intervals in a row, and there is one more of them. One size of
 * upload lasts for a while. */
START_TEST(pauses_do_not_change_which_call_marks_the_loop)
{
    begin();
    for (int i = 0; i < 12; i++) {
        work(i == 6 ? 5000 : 0);
        CALL(UPLOAD, 10, .bytes = i < 4 ? MEGA : MEGA + (uint64_t)i);
        CALL(LAUNCH, 10, );
        work(i == 5 ? 5000 : 0);
        wait_for_all();
    }
    wait_for_all();
    ck_assert_uint_eq(finish().iterations, 12);
}
END_TEST

START_TEST(workers_add_up_and_the_stages_of_a_pipeline_do_not)
{
    const bool are_stages = _i;
    begin();
    for (uint32_t process = 0; process < 2; process++)
        note((gt_record){.kind = GT_NOTE_KERNEL, .process = process, .object = KERNEL},
             are_stages && process ? "sharpen" : "blur");
    for (uint32_t i = 0; i < 200; i++) {
        CALL(LAUNCH, 100, .process = i % 2, .object = KERNEL);
        CALL(DOWNLOAD, 900, .process = i % 2, .flags = GT_CALL_BLOCKING);
    }
    const gt_facts facts = finish();
    ck_assert_uint_eq(facts.iterations, are_stages ? 100 : 200);
    ck_assert_double_eq_tol(facts.iteration_ns, are_stages ? 2e6 : 1e6, 1e4);
}
END_TEST

START_TEST(calls_that_do_not_repeat_have_no_loop)
{
    begin();
    CALL(UPLOAD, 100, .flags = GT_CALL_BLOCKING);
    work(3 * (int64_t)MEGA);
    CALL(LAUNCH, 100, );
    CALL(WAIT, MEGA - 200, );
    const gt_facts facts = finish();
    ck_assert_uint_eq(facts.iterations, 0);
    assert_near(cost_of(&facts, "host-bound")->share, 0.75);
}
END_TEST

const char *add_tests(TCase *tests)
{
    tcase_add_test(tests, the_loop_is_neither_the_set_up_nor_an_inner_loop_nor_the_logging);
    tcase_add_test(tests, pauses_do_not_change_which_call_marks_the_loop);
    tcase_add_loop_test(tests, workers_add_up_and_the_stages_of_a_pipeline_do_not, 0, 2);
    tcase_add_test(tests, calls_that_do_not_repeat_have_no_loop);
    return "loop finding";
}
