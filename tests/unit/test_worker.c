/* The parent's side of a worker, against messages that a test sends in its place. */
#include <pthread.h>
#include <sys/socket.h>
#include <unistd.h>

#include "base/clock.h"
#include "suite.h"
#include "worker/channel.h"
#include "worker/worker.h"

static const int64_t hour_ns = 3600 * GT_SECOND;

static void *answer_later(void *socket)
{
    gt_sleep_ns(50 * GT_MS);
    gt_channel_send(*(const int *)socket, json_object());
    return NULL;
}

/* The trial has no time of its own, and the build was over before the parent looked. */
START_TEST(a_trial_is_given_as_long_again_as_a_build_that_went_ahead)
{
    int ends[2];
    ck_assert_int_eq(socketpair(AF_UNIX, SOCK_STREAM, 0, ends), 0);
    gt_channel_send(ends[1], json_pack("{sb}", "building", true));
    gt_channel_send(ends[1], json_pack("{sbsI}", "building", false, "ns", (json_int_t)hour_ns));
    pthread_t thread;
    ck_assert_int_eq(pthread_create(&thread, NULL, answer_later, &ends[1]), 0);
    gt_worker worker = {.started = true, .channel = ends[0], .output = -1};
    const gt_patience patience = {.build_ns = hour_ns, .cutoff_ns = GT_FOREVER};
    const gt_answer answer = gt_worker_run(&worker, test_arena(), &(gt_request){0}, patience, NULL);
    ck_assert_int_eq(answer.result.status, GT_STATUS_OK);
    pthread_join(thread, NULL);
    gt_worker_stop(&worker, 0);
    close(ends[1]);
}
END_TEST

const char *add_tests(TCase *tests)
{
    tcase_add_test(tests, a_trial_is_given_as_long_again_as_a_build_that_went_ahead);
    return "worker";
}
