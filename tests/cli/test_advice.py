"""Findings about settings, end to end. Every effect is many times larger than a busy machine's
noise, or comes from a program that prints its figures."""

from typing import Any, Dict

import pytest

from harness import FIXTURES, ROOT, Gputune
from layer import planted

NARROW = {
    "batch": 1,
    "in_flight": 1,
    "queues": 1,
    "affinity": "inherit",
    "transfer": "pinned",
    "transfer_out": "same",
    "wait": "block",
    "flush": "each",
    "host_threads": 1,
}


def advise(gputune: Gputune, keys: str, sweep: Dict[str, Any], **options: Any) -> Dict[str, Any]:
    """The findings by id, for a workload with those keys whose sweep is otherwise one setting."""
    gputune.write(
        "w.yaml",
        f"""
        opencl: {{source: {FIXTURES / "first.cl"}}}
        sweep: { {**NARROW, **sweep} }
        {keys}
        """,
    )
    entry = gputune.json("run", "w.yaml", "--exhaustive", **options)  # so with no budget
    return {one["id"]: one for one in entry["advice"]}


def picking(stride: int = 1, launches: int = 1) -> str:
    return f"""
        buffers:
          in: {{role: input, type: float, per_item: {stride}}}
          out: {{role: output, type: float, per_item: 1}}
        steps:
          - repeat: {launches}
            steps: [{{kernel: first, args: [in, out, {stride}, batch], global: 1}}]
        """


def test_launch_bound_on_a_real_driver(gputune: Gputune) -> None:
    found = advise(gputune, picking(launches=32) + "baseline: {batch: 1}", {"batch": [1, 64]})
    finding = found["launch-bound"]
    assert finding["to"] == {"batch": 64} and finding["gain"] > 4
    assert "32 launches" in finding["evidence"]


def test_late_submit_on_a_driver_that_holds_work_back(gputune: Gputune) -> None:
    keys = picking() + "host: {work: 3ms}\n        baseline: {flush: late}"
    found = advise(gputune, keys, {"flush": "late"}, env=planted("hold,late_start_ms=30"))
    finding = found["late-submit"]
    assert finding["to"] == {"flush": "each"} and "clFlush" in finding["action"]
    # The sweep has no better setting than the baseline, so nothing is pressing.
    assert finding["severity"] == "medium"


def test_zero_copy_where_the_device_shares_memory(gputune: Gputune) -> None:
    found = advise(gputune, picking(stride=8 << 20) + "host: {touch: sample}", {})
    finding = found["zero-copy"]
    assert finding["to"]["transfer"] == "zero_copy" and finding["gain"] > 2
    assert "pageable-copies" not in found


def test_devices_that_disagree(gputune: Gputune) -> None:
    """PoCL's two devices divide the same range into different groups."""
    keys = """
        buffers: {out: {role: output, type: int, count: 1024}}
        steps: [{kernel: groups, args: [out], global: 1024}]
        baseline: {device: pthread}
        """
    two = {"POCL_DEVICES": "basic pthread", "POCL_MAX_PTHREAD_COUNT": "4"}
    finding = advise(gputune, keys, {}, env=two)["devices-disagree"]
    assert "out[0]" in finding["evidence"] and "gain" not in finding


def write_recurrent(gputune: Gputune, baseline: str) -> None:
    """The GPU does 35 requests a second, whatever they hold. The CPU does 2,000 items."""
    gputune.write("app.sh", 'test "$1" = CPU && echo rate 2000 || echo rate $((35 * $2))\n')
    gputune.write(
        "gru.yaml",
        f"""
        command:
          run: sh app.sh {{device}} {{batch}}
          metrics: {{throughput: {{regex: 'rate (\\d+)'}}}}
        sweep: {{device: [GPU, CPU], batch: [1, 16, 64, 256], affinity: inherit}}
        baseline: {baseline}
        """,
    )


def test_a_commands_gains_are_what_measure_gives(gputune: Gputune) -> None:
    write_recurrent(gputune, "{device: GPU, batch: 1}")
    advice = gputune.json("run", "gru.yaml")["advice"]
    assert [one["id"] for one in advice[:2]] == ["device-choice", "launch-bound"]
    assert "The order flips between batch 16 and 64." in advice[0]["evidence"]
    for finding in advice[:2]:
        changes = [f"--set={knob}={value}" for knob, value in finding["to"].items()]
        after = gputune.json("measure", "gru.yaml", *changes)["result"]["throughput"]
        assert finding["gain"] == pytest.approx(after / 35, rel=0.01)
    report = gputune("report", "gru.profile.yaml").stdout
    first_screen = "\n".join(report.splitlines()[:24])
    assert "2. Put at least 64 items in a request: 64 times the throughput." in first_screen
    assert "1. Stay on GPU, and use the winning setting: " in first_screen
    assert "move to CPU, which is 57 times faster" in advice[0]["action"]


def test_the_winner_as_baseline_raises_no_alarm(gputune: Gputune) -> None:
    write_recurrent(gputune, "{device: GPU, batch: 256}")
    found = {one["id"] for one in gputune.json("run", "gru.yaml")["advice"]}
    assert not found & {"launch-bound", "device-choice"}
    report = gputune("report", "gru.profile.yaml").stdout
    assert "Keep what you have" in report
    assert "Checked and fine" in report and "device-choice: The baseline is on the right" in report


@pytest.mark.parametrize("name", ["gru-devices", "overlap", "late-submit", "mapped-buffers"])
def test_the_problems_workloads_load(gputune: Gputune, name: str) -> None:
    path = ROOT / "profiles" / name / f"{name}.yaml"
    assert "flush" in gputune("run", path, "--dry-run", env=planted("nvidia")).stdout
