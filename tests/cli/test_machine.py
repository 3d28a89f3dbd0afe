"""Findings about the machine, end to end, and `gputune doctor`."""

import json
import os
from pathlib import Path
from typing import Any

import pytest

from harness import BUILD, Gputune
from layer import logged, named, read_log
from workloads import findings, polling

CORES = sorted(os.sched_getaffinity(0))
ONE_CORE = ["taskset", "-c", str(CORES[0])]
needs_cores = pytest.mark.skipif(len(CORES) < 2, reason="there is only one core")
# With no budget, a busy machine can't cut a trial off.
RUN = ["--exhaustive", "-o", "profile.yaml"]


def doctor(gputune: Gputune, **env: str) -> Any:
    return gputune.json("doctor", "--budget=10m", env=env)


def write_job(gputune: Gputune, script: str) -> None:
    gputune.write("job.sh", f"{script}\necho rate 1\n")
    command = {"run": "sh job.sh", "metrics": {"throughput": {"regex": r"rate (\d+)"}}}
    gputune.write("job.yaml", json.dumps({"command": command, "sweep": {"affinity": "inherit"}}))


@needs_cores
def test_a_starved_command_in_a_job_is_kept_to_its_core(gputune: Gputune) -> None:
    write_job(gputune, """
grep Cpus_allowed_list /proc/self/status >> masks
spin() { i=0; while [ $i -lt 30000 ]; do i=$((i + 1)); done; }
spin & spin & spin & wait""")
    gputune("run", "job.yaml", *RUN, under=ONE_CORE, env={"SLURM_JOB_ID": "7"})
    masks = set((gputune.folder / "masks").read_text().split())
    assert masks == {"Cpus_allowed_list:", str(CORES[0])}


@needs_cores
@pytest.mark.parametrize("mark", ["SGE_TASK_ID", "FLUX_JOB_ID", "_CONDOR_SLOT"])
def test_affinity_all_stays_within_any_scheduler_s_job(gputune: Gputune, mark: str) -> None:
    write_job(gputune, "grep Cpus_allowed_list /proc/self/status > mask")
    gputune("measure", "job.yaml", "--time", "1ms", "--set", "affinity=all", under=ONE_CORE,
            env={mark: "7"})
    assert (gputune.folder / "mask").read_text().split()[1] == str(CORES[0])


@pytest.mark.usefixtures("cold_starts")
def test_slow_builds_are_tried_from_saved_binaries(gputune: Gputune) -> None:
    log = gputune.folder / "calls"
    entry = gputune.json("run", polling(gputune), *RUN, env=logged(log, "slow_build_ms=1000"))
    finding = findings(entry)["cold-start"]
    assert "With your own cache" in finding["evidence"]
    assert "From saved binaries" in finding["evidence"]
    calls = read_log(log)
    (loader,) = {call["pid"] for call in named(calls, "BuildProgram") if call["delay_ms"] == 0}
    made = {call["call"] for call in calls if call["pid"] == loader}
    assert "EnqueueNDRangeKernel" in made and "CreateProgramWithSource" not in made


def test_a_commands_empty_cache_is_not_the_users(gputune: Gputune, tmp_path: Path) -> None:
    kept = gputune.write("cache/kept", "")
    write_job(gputune, 'echo "$(ls "$CUDA_CACHE_PATH"):$CUDA_CACHE_PATH" >> seen')
    gputune("run", "job.yaml", *RUN, env={"CUDA_CACHE_PATH": str(kept.parent)})
    seen = set((tmp_path / "seen").read_text().splitlines())
    (empty,) = seen - {f"kept:{kept.parent}"}
    assert empty.startswith(":/") and not Path(empty[1:]).exists()
    assert kept.exists()


@pytest.mark.usefixtures("cold_starts")
def test_doctor_measures_each_device(gputune: Gputune) -> None:
    document = doctor(gputune, POCL_KERNEL_CACHE="0")
    (device,) = document["devices"]
    assert device["status"] == "ok"
    assert min(device["link_bytes_per_second"][way] for way in ("up", "down", "both")) > 0
    assert min(device[f"{key}_us"] for key in ("context", "small_build", "empty_launch")) > 0
    assert findings(document)["cold-start"]["action"] == "Unset POCL_KERNEL_CACHE."


def test_doctor_leaves_out_what_it_has_no_time_for(gputune: Gputune) -> None:
    text = gputune("doctor", "--budget=1us").stdout
    assert "there was no time left" in text and "empty launch" not in text


def test_an_unlisted_driver_is_named_where_there_is_no_device(gputune: Gputune) -> None:
    env = {"OCL_ICD_VENDORS": str(gputune.folder)}
    assert "PoCL's driver is installed already" in gputune("devices", code=3, env=env).stderr
    text = gputune("doctor", env=env).stdout
    assert "driver-not-registered" in text and "memory copy" in text
    assert max(len(line) for line in text.splitlines()) <= 80


def test_doctor_reads_nvml(gputune: Gputune, monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.delenv("CUDA_VISIBLE_DEVICES")
    monkeypatch.setenv("OCL_ICD_VENDORS", str(gputune.folder))
    monkeypatch.setenv("LD_LIBRARY_PATH", f"{BUILD}/tests/cuda:{BUILD}/tests/nvml", prepend=":")
    well = doctor(gputune)
    assert {"slow-link", "throttled"} <= {remark["id"] for remark in well["evidence"]["fine"]}
    assert "other process" not in json.dumps(well)
    found = findings(doctor(gputune, STAND_IN_AILING="1"))
    assert "x8, and could at" in found["slow-link"]["summary"]
    assert "700 of 2000 MHz" in found["throttled"]["evidence"]
    assert "1 other process has" in found["noisy-machine"]["evidence"]
