/* Facts and findings from made-up records, whose every time is known. */
#include <math.h>
#include <stdlib.h>

#include "base/pcg32.h"
#include "made_up.h"
#include "made_up_calls.h"
#include "program/screen.h"

START_TEST(pinning_is_predicted_from_the_link_and_comes_first)
{
    begin();
    int line = 0;
    for (int i = 0; i < 10; i++) {
        line = __LINE__ + 1;
        CALL(UPLOAD, 2400, .bytes = 20 * (uint64_t)MEGA, .flags = BLOCKING_PAGEABLE);
        CALL(LAUNCH, 10, );
        CALL(WAIT, 90, );
        CALL(DOWNLOAD, 1500, .bytes = 20 * (uint64_t)MEGA, .flags = BLOCKING_PAGEABLE);
    }
    note((gt_record){.kind = GT_NOTE_OBJECT}, "/site-packages/torch/lib/libtorch_cuda.so");
    gt_facts facts = finish();
    ck_assert_uint_eq(facts.iterations, 10);
    assert_near(facts.iteration_ns, 4e6);
    assert_near(share_of(&facts, GT_USE_UPLOAD), 0.6);
    const gt_cost *cost = cost_of(&facts, "pageable-copies");
    assert_near(cost->predicted_gain, 4000.0 / (2 * 410 + 100));
    ck_assert_str_eq(cost->place.where, gt_arena_format(test_arena(), "app.py:%d", line));
    ck_assert_str_eq(advice_on(&facts).findings[0].id, "pageable-copies");
    assert_contains(advice_on(&facts).findings[0].action, "pin_memory()");
    assert_near(cost_of(&facts, "no-overlap")->share, (410 + 90) / 4000.0);
    facts.link = (gt_link){0};
    ck_assert(isnan(cost_of(&facts, "pageable-copies")->predicted_gain));
    facts.device.shares_host_memory = true;
    assert_none(&facts, "pageable-copies");
}
END_TEST

START_TEST(a_blocking_call_s_wait_for_kernels_is_no_copy_and_no_free)
{
    begin();
    for (int i = 0; i < 10; i++) {
        CALL(ALLOCATE, 50, .bytes = MEGA);
        CALL(LAUNCH, 50, );
        CALL(DOWNLOAD, 500, .bytes = MEGA, .detail = 400 * GT_US,
             .flags = BLOCKING_PAGEABLE | (i == 0 ? GT_CALL_SPLIT : 0));
        CALL(LAUNCH, 50, );
        CALL(FREE, 350, .flags = GT_CALL_ALL_QUEUES);
    }
    const gt_facts facts = finish();
    assert_near(share_of(&facts, GT_USE_DOWNLOAD), 0.1);
    assert_near(share_of(&facts, GT_USE_WAIT), 0.7);
    assert_near(cost_of(&facts, "allocation-churn")->share, 0.1);
}
END_TEST

START_TEST(a_buffer_s_first_download_says_nothing_of_the_rest)
{
    begin();
    for (int i = 0; i < 10; i++)
        CALL(DOWNLOAD, 500, .bytes = MEGA,
             .flags = BLOCKING_PAGEABLE | (i == 0 ? GT_CALL_SAMPLED | GT_CALL_UNTOUCHED : 0));
    ck_assert_double_eq(finish().run.tallies[GT_PATTERN_UNTOUCHED_DOWNLOAD].count, 1);
}
END_TEST

START_TEST(the_wait_for_a_copy_is_the_copy_s)
{
    begin();
    for (uint64_t i = 1; i <= 10; i++) {
        CALL(UPLOAD, 10, .bytes = MEGA, .queue = QUEUE, .event = i, .flags = GT_CALL_PAGEABLE);
        CALL(WAIT, 490, .event = i);
        CALL(LAUNCH, 10, );
        CALL(WAIT, 490, );
    }
    const gt_facts facts = finish();
    assert_near(share_of(&facts, GT_USE_UPLOAD), 0.5);
    assert_near(cost_of(&facts, "pageable-copies")->share, 0.47);
}
END_TEST

START_TEST(a_moment_counts_once_however_many_threads_are_in_calls)
{
    begin();
    work(100);
    CALL(ALLOCATE, 200, );
    now_ns = GT_SECOND;
    call_at(1, GT_CALL_WAIT, 1000, (gt_record){.thread = 2});
    const gt_facts facts = finish();
    assert_near(facts.run.ns, 1e6);
    assert_near(share_of(&facts, GT_USE_WAIT), 0.8);
}
END_TEST

/* Launches of 10 us, host work, and a wait. */
static gt_facts launches_then_wait(int launches, int64_t work_us, int64_t wait_us,
                                   uint32_t wait_flags)
{
    begin();
    for (int i = 0; i < 10; i++) {
        for (int k = 0; k < launches; k++)
            CALL(LAUNCH, 10, );
        work(work_us);
        CALL(WAIT, wait_us, .flags = wait_flags, .detail = (uint64_t)(wait_us * GT_US));
    }
    return finish();
}

START_TEST(launches_bind_only_if_the_device_keeps_up)
{
    gt_facts facts = launches_then_wait(99, 0, 10, 0);
    assert_near(cost_of(&facts, "launch-bound")->share, 0.99 * 7 / 8);
    facts = launches_then_wait(99, 0, 300, 0);
    assert_none(&facts, "launch-bound");
    facts = launches_then_wait(1, 0, 2, 0);
    ck_assert_double_gt(cost_of(&facts, "launch-bound")->predicted_gain, 3);
}
END_TEST

START_TEST(work_is_late_only_if_the_driver_held_it)
{
    gt_facts facts = launches_then_wait(1, 390, 600, GT_CALL_WAS_HELD);
    assert_near(cost_of(&facts, "late-submit")->share, 0.39);
    facts = launches_then_wait(1, 390, 600, GT_CALL_WAS_STARTED);
    assert_none(&facts, "late-submit");
    assert_none(&facts, "host-bound");
}
END_TEST

START_TEST(spinning_costs_a_core_and_no_time)
{
    gt_facts facts = launches_then_wait(1, 0, 990, GT_CALL_SAMPLED);
    ck_assert(cost_of(&facts, "busy-wait")->share == 0 &&
              isnan(cost_of(&facts, "busy-wait")->predicted_gain));
    facts.device.is_cpu = true;
    assert_none(&facts, "busy-wait");
    begin();
    CALL(LAUNCH, 10, );
    for (int i = 0; i < 500; i++, work(1))
        CALL(POLL, 1, );
    facts = finish();
    assert_contains(advice_on(&facts).findings[0].action, "Don't poll");
}
END_TEST

START_TEST(an_idle_device_gains_only_what_can_overlap)
{
    begin();
    for (int i = 0; i < 10; i++, work(800)) {
        CALL(LAUNCH, 10, );
        CALL(DOWNLOAD, 190, .flags = GT_CALL_BLOCKING);
    }
    const gt_facts facts = finish();
    assert_near(cost_of(&facts, "host-bound")->share, 0.8);
    assert_near(cost_of(&facts, "host-bound")->predicted_gain, 1.25);
    const gt_advice advice = advice_on(&facts);
    assert_contains(assert_found(&advice, "host-bound")->action, "'gputune capture' writes");
}
END_TEST

static gt_facts wait_between(gt_record_kind before, gt_record_kind after, uint64_t next_queue)
{
    begin();
    for (int i = 0; i < 10; i++) {
        call_at(1, before, 10, (gt_record){.thread = 1});
        CALL(WAIT, 100, );
        call_at(2, after, 10, (gt_record){.thread = 1, .queue = next_queue});
        CALL(DOWNLOAD, 100, .queue = next_queue, .flags = GT_CALL_BLOCKING);
    }
    return finish();
}

START_TEST(a_wait_is_needed_for_a_download_or_a_time_stamp)
{
    gt_facts facts = wait_between(GT_CALL_LAUNCH, GT_CALL_LAUNCH, QUEUE);
    gt_advice advice = advice_on(&facts);
    assert_contains(assert_found(&advice, "needless-sync")->action, "Drop the wait");
    facts = wait_between(GT_CALL_LAUNCH, GT_CALL_LAUNCH, OTHER_QUEUE);
    advice = advice_on(&facts);
    assert_contains(assert_found(&advice, "needless-sync")->action, "wait list");
    facts = wait_between(GT_CALL_DOWNLOAD, GT_CALL_LAUNCH, QUEUE);
    assert_none(&facts, "needless-sync");
    facts = wait_between(GT_CALL_LAUNCH, GT_CALL_TIMESTAMP, QUEUE);
    assert_none(&facts, "needless-sync");
}
END_TEST

START_TEST(uploads_between_two_verdicts_repeat_only_if_both_say_so)
{
    begin();
    for (int i = 0; i < 100; i++) {
        const uint32_t verdict = i == 2 || i == 9 ? GT_CALL_REPEATS
                                 : i == 90        ? GT_CALL_DOES_NOT_REPEAT
                                                  : 0;
        CALL(UPLOAD, 100, .bytes = MEGA, .flags = GT_CALL_BLOCKING | GT_CALL_MAY_REPEAT | verdict);
    }
    const gt_facts facts = finish();
    ck_assert_double_eq(facts.run.tallies[GT_PATTERN_REPEATED_UPLOAD].count, 10);
    assert_none(&facts, "repeated-upload");
}
END_TEST

START_TEST(compiling_is_found_where_it_hides_and_where_it_is_wasted)
{
    begin();
    for (uint64_t program = PROGRAM; program < PROGRAM + 2; program++) {
        CALL(PROGRAM_NEW, 0, .object = program, .detail = program);
        CALL(BUILD, 200000, .object = program, .detail = 1);
    }
    const int line = __LINE__ + 1;
    CALL(PROGRAM_QUERY, 900000, .object = PROGRAM);
    note((gt_record){.kind = GT_NOTE_KERNEL, .object = KERNEL, .detail = PROGRAM}, "blur");
    for (int i = 0; i < 10; i++) {
        CALL(LAUNCH, 0, .object = KERNEL);
        CALL(WAIT, i == 0 ? 520000 : 20000, );
    }
    const gt_facts facts = finish();
    const gt_advice advice = advice_on(&facts);
    const gt_cost *cost = cost_of(&facts, "cold-start");
    assert_near(cost->share, 0.9);
    ck_assert(cost->of_run);
    ck_assert_str_eq(cost->place.where, gt_arena_format(test_arena(), "app.py:%d", line));
    assert_contains(assert_found(&advice, "cold-start")->evidence, "1 took 200 ms and none");
    assert_none(&facts, "rebuilds");
}
END_TEST

START_TEST(a_program_that_loads_binaries_is_not_told_to)
{
    begin();
    CALL(PROGRAM_NEW, 0, .object = PROGRAM, .detail = 1, .flags = _i ? GT_CALL_FROM_BINARY : 0);
    CALL(BUILD, 2000000, .object = PROGRAM, .detail = 1);
    const gt_facts facts = finish();
    const gt_advice advice = advice_on(&facts);
    assert_contains(assert_found(&advice, "cold-start")->action, _i ? "built already" : "Save the");
}
END_TEST

START_TEST(a_loop_pays_for_new_programs_and_contexts_and_filled_memory)
{
    begin();
    const int line = __LINE__ + 2;
    for (uint64_t i = 1; i <= 11; i++) {
        CALL(CONTEXT_NEW, 200, );
        CALL(PROGRAM_NEW, 0, .object = PROGRAM, .detail = i);
        if (i % 2 == 0)
            CALL(BUILD, 800, .object = PROGRAM, .detail = 1);
        CALL(ALLOCATE, 200, .bytes = MEGA, .flags = GT_CALL_FILLED | GT_CALL_PAGEABLE);
        CALL(DOWNLOAD, 100, );
        CALL(FREE, 0, );
        CALL(CONTEXT_RELEASE, 100, );
    }
    CALL(LAUNCH, 0, );
    const gt_facts facts = finish();
    const gt_advice advice = advice_on(&facts);
    const double ns = 9 * 600 + 4 * 800;
    assert_near(share_of(&facts, GT_USE_UPLOAD), 9 * 200 / ns);
    assert_near(cost_of(&facts, "cold-start")->share, 4 * 800 / ns);
    assert_contains(assert_found(&advice, "cold-start")->evidence, "4 times in 9 iterations");
    const gt_cost *cost = cost_of(&facts, "allocation-churn");
    assert_near(cost->share, 9 * 300 / ns);
    ck_assert_str_eq(cost->place.where, gt_arena_format(test_arena(), "app.py:%d", line));
}
END_TEST

static gt_facts maps_taking(int64_t time_us)
{
    begin();
    for (int i = 0; i < 10; i++)
        CALL(MAP, time_us, .bytes = 10 * (uint64_t)MEGA, .flags = GT_CALL_BLOCKING);
    return finish();
}

START_TEST(a_map_at_the_pace_of_a_copy_is_one)
{
    gt_facts facts = maps_taking(1000);
    assert_near(cost_of(&facts, "hidden-copy")->predicted_gain, 5);
    facts = maps_taking(20);
    assert_none(&facts, "hidden-copy");
}
END_TEST

START_TEST(a_program_is_judged_by_its_own_cores)
{
    gt_facts facts = launches_then_wait(1, 0, 990, 0);
    machine.devices = &(gt_device_info){
        .name = "Made-up GPU", .label = "Made-up GPU", .pci = "0000:01:00.0", .near_cpus = "4-7"};
    machine.device_count = 1;
    facts.observed = (gt_observed){"0", 4, gt_figure_of(3), .waiting_sampled = false};
    const gt_advice advice = advice_on(&facts);
    assert_contains(assert_found(&advice, "cpu-starved")->evidence, "keeps itself to core 0");
    assert_near(cost_of(&facts, "cpu-starved")->predicted_gain, 4);
    ck_assert_int_eq(assert_found(&advice, "remote-numa")->severity, GT_SEVERITY_MEDIUM);
    facts.observed.cpus = "4-7";
    assert_none(&facts, "cpu-starved");
    assert_none(&facts, "remote-numa");
}
END_TEST

START_TEST(dropped_calls_leave_the_rate_as_it_was)
{
    begin();
    for (int i = 0; i < 200; i++) {
        work(i == 100 ? 50000 : 0);
        CALL(UPLOAD, 100, .bytes = 1, .flags = GT_CALL_BLOCKING, .dropped = i >= 100 ? 500 : 0);
    }
    const gt_facts facts = finish();
    assert_near(facts.iteration_ns, 100e3);
    ck_assert_uint_eq(facts.iterations, 700);
    ck_assert_double_eq(share_of(&facts, GT_USE_HOST), 0);
}
END_TEST

START_TEST(commands_are_put_on_the_host_s_clock)
{
    begin();
    CALL(LAUNCH, 10, .flags = GT_CALL_IN_EXCERPT);
    CALL(WAIT, 90, .flags = GT_CALL_IN_EXCERPT);
    note((gt_record){.kind = GT_NOTE_COMMAND,
                     .thread = 1,
                     .object = GT_SECOND,
                     .start_ns = 7 * GT_MS,
                     .end_ns = 7 * GT_MS + 80 * GT_US,
                     .event = (uint64_t)now_ns},
         "");
    const gt_facts facts = finish();
    ck_assert(facts.moment_count == 3 && facts.moments[2].on_device);
    ck_assert_int_eq(facts.moments[2].start_ns, 10 * GT_US);
    ck_assert_int_eq(facts.moments[2].end_ns, 90 * GT_US);
}
END_TEST

START_TEST(a_turn_is_timed_once_its_fixes_have_settled)
{
    static const gt_fixes sets[] = {0, 1};
    gt_screen screen = {.arena = test_arena(), .sets = sets, .set_count = 2};
    gt_fixes on = 0;
    gt_loop loop;
    begin();
    for (int i = 0, since_switch = 0; i < 200; i++, since_switch++) {
        CALL(UPLOAD,
             since_switch < 3 ? 9000
             : on             ? 1000
                              : 4000,
             .bytes = 1, .flags = GT_CALL_BLOCKING);
        const gt_fixes next = gt_ledger_loop(ledger, &loop) ? gt_screen_step(&screen, &loop) : on;
        since_switch = next != on ? -1 : since_switch;
        on = next;
    }
    for (size_t set = 0; set < 2; set++) {
        ck_assert_uint_ge(screen.turns[set].count, 5);
        for (size_t i = 0; i < screen.turns[set].count; i++)
            assert_near(screen.turns[set].rates[i], set == 0 ? 250 : 1000);
    }
}
END_TEST

/* A program with a wild pointer can write anything there. */
START_TEST(any_records_give_shares_that_add_up)
{
    gt_pcg32 random = gt_pcg32_seeded((uint64_t)_i, 0);
    begin();
    for (int i = 0; i < 20000; i++) {
        gt_record record;
        for (size_t k = 0; k < sizeof record; k++)
            ((uint8_t *)&record)[k] =
                (uint8_t)(gt_pcg32_below(&random, 16) == 0 ? gt_pcg32_next(&random) : 0);
        record.kind = (uint8_t)gt_pcg32_below(&random, GT_RECORD_KIND_COUNT + 1);
        record.flags = gt_pcg32_next(&random);
        record.flags &= gt_pcg32_next(&random);
        note(record, i % 2 ? "N\nN10\nP1 \nNffff /nowhere\n\t" : "");
    }
    const gt_facts facts = finish();
    double sum = 0;
    for (gt_use use = 0; use < GT_USE_COUNT; use++)
        sum += share_of(&facts, use);
    assert_near(sum, 1);
    const gt_advice advice = gt_advise_program(test_arena(), &facts, &machine);
    for (size_t i = 0; i < advice.finding_count; i++)
        ck_assert(advice.findings[i].cost->share >= 0 && advice.findings[i].cost->share < 1);
}
END_TEST

const char *add_tests(TCase *tests)
{
    tcase_add_test(tests, pinning_is_predicted_from_the_link_and_comes_first);
    tcase_add_test(tests, a_blocking_call_s_wait_for_kernels_is_no_copy_and_no_free);
    tcase_add_test(tests, a_buffer_s_first_download_says_nothing_of_the_rest);
    tcase_add_test(tests, the_wait_for_a_copy_is_the_copy_s);
    tcase_add_test(tests, a_moment_counts_once_however_many_threads_are_in_calls);
    tcase_add_test(tests, launches_bind_only_if_the_device_keeps_up);
    tcase_add_test(tests, work_is_late_only_if_the_driver_held_it);
    tcase_add_test(tests, spinning_costs_a_core_and_no_time);
    tcase_add_test(tests, an_idle_device_gains_only_what_can_overlap);
    tcase_add_test(tests, a_wait_is_needed_for_a_download_or_a_time_stamp);
    tcase_add_test(tests, uploads_between_two_verdicts_repeat_only_if_both_say_so);
    tcase_add_test(tests, compiling_is_found_where_it_hides_and_where_it_is_wasted);
    tcase_add_loop_test(tests, a_program_that_loads_binaries_is_not_told_to, 0, 2);
    tcase_add_test(tests, a_loop_pays_for_new_programs_and_contexts_and_filled_memory);
    tcase_add_test(tests, a_map_at_the_pace_of_a_copy_is_one);
    tcase_add_test(tests, a_program_is_judged_by_its_own_cores);
    tcase_add_test(tests, dropped_calls_leave_the_rate_as_it_was);
    tcase_add_test(tests, commands_are_put_on_the_host_s_clock);
    tcase_add_test(tests, a_turn_is_timed_once_its_fixes_have_settled);
    tcase_add_loop_test(tests, any_records_give_shares_that_add_up, 0, 4);
    return "ledger";
}
