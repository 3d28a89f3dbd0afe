"""Workloads that could make a wrong setting win, or hide the right one."""

from typing import Any

import pytest

from harness import ONE_SETTING, Gputune

KERNELS = """
    kernel void bump(global float *x, int batch) { x[get_global_id(0)] += 1; }
    kernel void scale(global const float *a, global float *b, int n, int off) {
        int i = get_global_id(0);
        if (i < n) b[i] = i == 0 ? FLT_MAX : 2 * a[i] + off;
    }
    kernel void count(global int *b, int off) { b[get_global_id(0)] = 100000 + off; }
"""
FLOATS = """
    buffers:
      a: {role: input, type: float, per_item: 8192}
      b: {role: output, type: float, per_item: n}
"""


def measure(gputune: Gputune, workload: str, *sets: str, code: int = 0) -> Any:
    gputune.write("k.cl", KERNELS)
    gputune.write("workload.yaml", "    opencl: {source: k.cl}" + workload)
    return gputune.json("measure", "workload.yaml", "--time=5ms", *(f"--set={s}" for s in sets),
                        code=code)


@pytest.mark.parametrize("told, said", [("1", "no step or define depends on `batch`"),
                                        ("batch", "change only the first item of 'x'")])
def test_a_launch_that_forgets_the_batch_is_wrong(gputune: Gputune, told: str, said: str) -> None:
    workload = """
    buffers: {x: {role: inout, type: float, per_item: 64, init: {expr: i % 7}}}
    steps: [{kernel: bump, args: [x, TOLD], global: 64}]
    """.replace("TOLD", told)
    assert measure(gputune, workload)["result"]["verified"]
    assert said in measure(gputune, workload, "batch=4", code=1)["result"]["detail"]


@pytest.mark.parametrize("change, said", [("n=16", "shorter than the reference's"),
                                          ("off=1", "b[1] is")])
def test_neither_a_short_output_nor_a_sentinel_hides_a_fault(gputune: Gputune, change: str,
                                                             said: str) -> None:
    workload = FLOATS + """
    parameters: {n: [8192, 16], off: [0, 1]}
    steps: [{kernel: scale, args: [a, b, n, off], global: 8192}]
    """
    assert said in measure(gputune, workload, change, code=1)["result"]["detail"]


def test_variants_are_compared_although_the_baseline_cannot_run(gputune: Gputune) -> None:
    workload = FLOATS + """
    constants: {n: 8192}
    parameters: {group: [8192, 8, 16]}
    steps: [{kernel: scale, args: [a, b, n, group == 16], global: n, local: group}]
    """
    assert measure(gputune, workload, "group=8")["result"]["verified"]
    assert measure(gputune, workload, "group=16", code=1)["status"] == "wrong_output"


def test_a_tolerance_at_the_top_leaves_integers_exact(gputune: Gputune) -> None:
    workload = """
    parameters: {off: [0, 3]}
    buffers: {b: {role: output, type: int, count: 8}}
    steps: [{kernel: count, args: [b, off], global: 8}]
    verify: {rtol: 1e-4}
    """
    assert measure(gputune, workload, "off=3", code=1)["status"] == "wrong_output"


def test_the_one_right_variant_is_found_after_many_wrong_ones(gputune: Gputune) -> None:
    measure(gputune, f"\n    sweep: {ONE_SETTING}" + """
    parameters: {off: [1, 2, 3, 4, 0]}
    buffers: {b: {role: output, type: int, count: 8, verify: {expect: 100000}}}
    steps: [{kernel: count, args: [b, off], global: 8}]
    """, code=1)
    assert gputune.json("run", "--exhaustive")["settings"]["off"] == 0


def test_a_baseline_that_scores_zero_does_not_level_the_rest(gputune: Gputune) -> None:
    gputune.write("workload.yaml", r"""
        command: {run: "echo {s}", metrics: {score: {regex: '(\d+)'}}}
        parameters: {s: [0, 1, 2, 3, 4, 50]}
        goal: {maximize: score}
        sweep: {affinity: inherit}
    """)
    assert gputune.json("run", "--exhaustive")["settings"]["s"] == 50


def test_set_replaces_a_baseline_device_that_is_not_here(gputune: Gputune) -> None:
    workload = FLOATS + """
    constants: {n: 8192}
    steps: [{kernel: scale, args: [a, b, n, 0], global: n}]
    baseline: {device: gpu}
    """
    assert "no device here matches 'gpu'" in measure(gputune, workload, code=3)["error"]
    assert measure(gputune, workload, "device=cpu")["status"] == "ok"


def dry_run(gputune: Gputune, keys: str, code: int) -> Any:
    gputune.write("k.cl", KERNELS)
    gputune.write("workload.yaml", "    opencl: {source: k.cl}" + FLOATS + keys + """
    steps: [{kernel: scale, args: [a, b, n, 0], global: batch * 8192}]
    """)
    return gputune.json("run", "--dry-run", code=code)


def test_a_rule_on_the_first_parameter_does_not_cut_the_batches(gputune: Gputune) -> None:
    keys = "    parameters: {n: [64, 8]}\n    where: [batch * n <= 256]"
    assert 32 in dry_run(gputune, keys, code=0)["space"]["batch"]


@pytest.mark.parametrize("keys, said", [
    ("constants: {n: 8}\n    sweep: {in_flight: 1, queues: [2, 4]}", "at most in_flight"),
    ("parameters: {n: [19.2]}", "19.2"),
])
def test_a_sweep_that_cannot_run_is_a_mistake(gputune: Gputune, keys: str, said: str) -> None:
    assert said in dry_run(gputune, "    " + keys, code=2)["error"]


def test_scatter_does_not_tie_a_setting_that_is_far_behind(gputune: Gputune) -> None:
    """`fast` has one lucky run in three, so it takes many rounds to tell from a steady 1,000."""
    gputune.write("app.sh", """
        if [ "$1" = slow ]; then echo rate 1000; exit; fi
        echo >> runs
        case $(($(wc -l < runs) % 3)) in 2) echo rate 9000;; *) echo rate 1010;; esac
        """)
    gputune.write("workload.yaml", """
        command:
          run: sh app.sh {way}
          metrics: {throughput: {regex: 'rate (\\d+)'}}
        parameters: {way: [slow, fast]}
        sweep: {affinity: inherit}
        baseline: {way: slow}
        """)
    assert gputune.json("run")["settings"]["way"] == "fast"
    assert "Use the setting below" in gputune("report", "workload.profile.yaml").stdout
