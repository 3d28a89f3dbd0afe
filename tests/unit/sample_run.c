#include "sample_run.h"

#include <string.h>

#include "decide/compare.h"
#include "suite.h"

gt_setting sample_setting(const char *text)
{
    gt_setting setting = {0};
    char *rest = NULL;
    for (char *word = strtok_r(gt_arena_copy(test_arena(), text), " ", &rest); word != NULL;
         word = strtok_r(NULL, " ", &rest)) {
        const size_t length = strcspn(word, "=");
        word[length] = '\0';
        gt_setting_put(&setting, word, gt_value_guess(test_arena(), word + length + 1));
    }
    return setting;
}

gt_comparison sample_gain(double ratio, double margin)
{
    return (gt_comparison){gt_order_of(ratio, margin), ratio, margin, 3};
}

gt_measured sample_measured(const char *setting, double throughput)
{
    gt_measured measured = {
        .setting = sample_setting(setting),
        .result = {.requests = 1000, .verified = true, .traffic = {.upload_bytes = 4096}},
        .samples = 3,
        .throughput_margin = 0.025};
    gt_metrics *metrics = &measured.result.metrics;
    gt_metrics_put(metrics, GT_HOST_CORES, GT_UNIT_NONE, 1.0004);
    gt_metrics_put(metrics, GT_LATENCY_P99, GT_UNIT_TIME, 215432);
    gt_metrics_put(metrics, GT_LATENCY_P50, GT_UNIT_TIME, 183210);
    gt_metrics_put(metrics, GT_THROUGHPUT, GT_UNIT_NONE, throughput);
    return measured;
}

gt_evidence *sample_run(void)
{
    gt_device_info *device = GT_NEW(test_arena(), gt_device_info, 1);
    *device = (gt_device_info){.name = "Acme G1",
                               .label = "Acme G1",
                               .platform = "Acme",
                               .driver = "525.10",
                               .pci = "",
                               .uuid = ""};
    gt_machine *machine = GT_NEW(test_arena(), gt_machine, 1);
    *machine = (gt_machine){.cpu = "Acme C2", .devices = device, .device_count = 1};
    gt_evidence *run = GT_NEW(test_arena(), gt_evidence, 1);
    *run = (gt_evidence){
        .goal = {.metric = GT_THROUGHPUT, .maximize = true},
        .machine = machine,
        .workload_digest = "1234e567",
        .verdict = {.goal_met = true,
                    .confirmed = true,
                    .winner =
                        sample_measured("device=gpu batch=64 queues=4 transfer=pinned", 2400000),
                    .baseline =
                        sample_measured("device=gpu batch=1 queues=4 transfer=pageable", 1000000),
                    .gain = sample_gain(2.4, 0.035)},
    };
    return run;
}

gt_trial *sample_add_trial(gt_evidence *run, const char *setting, gt_status status,
                           const char *detail)
{
    gt_trial *trial = GT_NEW(test_arena(), gt_trial, 1);
    trial->request.setting = sample_setting(setting);
    trial->result = (gt_result){.status = status, .detail = detail};
    *GT_PUSH(test_arena(), run->trials.items, run->trials.count) = trial;
    return trial;
}
