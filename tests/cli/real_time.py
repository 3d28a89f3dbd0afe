"""What only real timings can show. A busy machine can fail these, so they are no part of `make
check`: scripts/test-real-time runs them. Each effect is many times an idle machine's noise."""

import os

import pytest
import yaml

from harness import FIXTURES, Gputune
from layer import planted
from workloads import BROKEN_VARIANTS, advise, blend, findings, polling

CORES = sorted(os.sched_getaffinity(0))
RUN = ["--exhaustive", "-o", "profile.yaml"]


def picking(stride: int = 1, launches: int = 1) -> str:
    return f"""
        buffers:
          in: {{role: input, type: float, per_item: {stride}}}
          out: {{role: output, type: float, per_item: 1}}
        steps:
          - repeat: {launches}
            steps: [{{kernel: first, args: [in, out, {stride}, batch], global: 1}}]
        """


def test_the_faster_setting_wins(gputune: Gputune) -> None:
    """Host work makes a request cost the same at any small batch."""
    blend(gputune, {"batch": [1, 4, 32]}, host={"work": "2ms"})
    assert gputune.json("run")["settings"]["batch"] == 32


def test_the_faster_right_variant_wins_within_the_budget(gputune: Gputune) -> None:
    done = gputune("run", FIXTURES / "faulty.yaml", "-o", "out.yaml")
    entry = yaml.safe_load((gputune.folder / "out.yaml").read_text())["machines"][0]
    assert entry["settings"]["variant"] == 7
    assert all(sentence in " ".join(done.stdout.split()) for sentence in BROKEN_VARIANTS)


def test_launch_bound(gputune: Gputune) -> None:
    found = advise(gputune, picking(launches=32) + "baseline: {batch: 1}", {"batch": [1, 64]})
    finding = found["launch-bound"]
    assert finding["to"] == {"batch": 64} and finding["gain"] > 4
    assert "32 launches" in finding["evidence"]


def test_late_submit_on_a_driver_that_holds_work_back(gputune: Gputune) -> None:
    keys = picking() + "host: {work: 3ms}\n        baseline: {flush: late}"
    found = advise(gputune, keys, {"flush": "late"}, env=planted("hold,late_start_ms=30"))
    assert found["late-submit"]["to"] == {"flush": "each"}


def test_zero_copy_where_the_device_shares_memory(gputune: Gputune) -> None:
    found = advise(gputune, picking(stride=8 << 20) + "host: {touch: sample}", {})
    finding = found["zero-copy"]
    assert finding["to"]["transfer"] == "zero_copy" and finding["gain"] > 2
    assert "pageable-copies" not in found


@pytest.mark.skipif(len(CORES) < 2, reason="there is only one core")
def test_polling_on_one_core_is_starved(gputune: Gputune) -> None:
    entry = gputune.json("run", polling(gputune), *RUN, under=["taskset", "-c", str(CORES[0])])
    finding = findings(entry)["cpu-starved"]
    assert f"inherited core {CORES[0]}," in finding["evidence"]
    assert "polls" in finding["cause"]
    assert "--cpus-per-task" in finding["action"]


@pytest.mark.skipif(len(CORES) < 2, reason="there is only one core")
def test_a_command_in_a_job_is_starved(gputune: Gputune) -> None:
    gputune.write("job.sh", """
        spin() { i=0; while [ $i -lt 30000 ]; do i=$((i + 1)); done; }
        spin & spin & spin & wait; echo rate 1
    """)
    gputune.write("job.yaml", """
        command: {run: sh job.sh, metrics: {throughput: {regex: 'rate (1)'}}}
        sweep: {affinity: inherit}
    """)
    entry = gputune.json("run", "job.yaml", *RUN, under=["taskset", "-c", str(CORES[0])],
                         env={"SLURM_JOB_ID": "7"})
    finding = findings(entry)["cpu-starved"]
    assert "gain" not in finding and "Slurm job" in finding["not_tried"]


@pytest.mark.usefixtures("cold_starts")
def test_slow_builds_are_a_cold_start(gputune: Gputune) -> None:
    entry = gputune.json("run", polling(gputune), *RUN, env=planted("slow_build_ms=1000"))
    finding = findings(entry)["cold-start"]
    assert finding["severity"] == "high" and finding["summary"].startswith("Every start")
