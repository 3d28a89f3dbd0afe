"""Findings about settings, end to end. The figures come from the made-up machine, or from a program
that prints them. real_time.py has the same problems on a real driver."""

import pytest

from harness import ONE_SETTING, ROOT, Gputune
from layer import planted
from simulation import Simulation
from workloads import advise, findings


def test_launch_bound(gputune: Gputune) -> None:
    machine = Simulation(gputune, launches=32)
    finding = findings(machine.tune(sweep={**ONE_SETTING, "batch": [1, 64]}))["launch-bound"]
    assert finding["to"] == {"batch": 64} and "32 launches" in finding["evidence"]
    before, after = (machine.measure({"batch": batch})["throughput"] for batch in (1, 64))
    assert finding["gain"] == pytest.approx(after / before, rel=0.01)


@pytest.mark.parametrize("holds_work", [0, 1])
def test_late_submit_only_where_the_driver_holds_work_back(gputune: Gputune,
                                                           holds_work: int) -> None:
    late = {"in_flight": 2, "flush": "late"}
    machine = Simulation(gputune, holds_work=holds_work, kernel_us=3000, host_us=3000)
    found = findings(machine.tune(sweep={**ONE_SETTING, **late}, baseline=late))
    assert ("late-submit" in found) == holds_work
    if holds_work:
        finding = found["late-submit"]
        assert finding["to"] == {"flush": "each"} and "clFlush" in finding["action"]
        # The sweep has no better setting than the baseline, so nothing is pressing.
        assert finding["severity"] == "medium" and finding["gain"] == pytest.approx(2, rel=0.01)


def test_zero_copy_where_the_device_shares_memory(gputune: Gputune) -> None:
    machine = Simulation(gputune, cpu_kernel_us=1000, item_bytes=10e6)
    found = findings(machine.tune(sweep={**ONE_SETTING, "device": "cpu"}))
    assert found["zero-copy"]["to"]["transfer"] == "zero_copy"
    assert found["zero-copy"]["gain"] == pytest.approx(3, rel=0.02)
    assert "pageable-copies" not in found


@pytest.mark.parametrize("build_ms, fires", [(70, False), (6000, True)])
def test_cold_start_only_where_builds_are_slow(gputune: Gputune, build_ms: int,
                                               fires: bool) -> None:
    found = findings(Simulation(gputune, build_ms=build_ms).tune(sweep=ONE_SETTING))
    assert ("cold-start" in found) == fires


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
    assert "Checked and fine" in report and "device-choice, at the baseline: The" in report


@pytest.mark.parametrize("name", ["gru-devices", "overlap", "late-submit", "mapped-buffers"])
def test_the_problems_workloads_load(gputune: Gputune, name: str) -> None:
    path = ROOT / "profiles" / name / f"{name}.yaml"
    assert "flush" in gputune("run", path, "--dry-run", env=planted("nvidia")).stdout
