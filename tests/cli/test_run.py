"""`gputune run` from the workload to the profile, on a CPU device."""

import os
import pty
import subprocess
from typing import List

import pytest
import yaml

from harness import FIXTURES, ONE_SETTING, Gputune
from simulation import Simulation
from workloads import BROKEN_VARIANTS, blend


def test_the_winner_is_confirmed_explained_and_stored(gputune: Gputune) -> None:
    blend(gputune, {"batch": [1, 32], "flush": ["each", "late"]}, baseline={"batch": 1})
    entry = gputune.json("run", "--exhaustive", "--csv=trials.csv", "--report=report.txt")
    assert entry["result"]["verified"] and entry["result"]["confirmed"]
    low, high = entry["result"]["throughput_ci"]
    assert low <= entry["result"]["throughput"] <= high
    assert not entry["baseline"]["assumed"] and entry["baseline"]["settings"]["batch"] == 1
    assert list(entry["explanations"]) == ["batch", "flush"]
    assert entry["explanations"]["batch"]["relative"][str(entry["settings"]["batch"])] == 1
    assert entry["evidence"]["bottleneck"]

    searched = [(row["batch"], row["flush"]) for row in gputune.trials("baseline", "search")]
    assert set(searched) == {("1", "each"), ("1", "late"), ("32", "each"), ("32", "late")}

    profile = yaml.safe_load((gputune.folder / "workload.profile.yaml").read_text())
    del entry["trials"], entry["seconds"]
    assert profile["machines"] == [entry]
    report = (gputune.folder / "report.txt").read_text()
    assert report == gputune("report", "workload.profile.yaml").stdout


def test_each_broken_variant_is_named_and_the_right_one_wins(gputune: Gputune) -> None:
    """With no budget to cut a trial off, and no other variant that is right."""
    gputune.copy("faulty.cl")
    workload = yaml.safe_load((FIXTURES / "faulty.yaml").read_text())
    del workload["budget"]
    workload["parameters"]["variant"] = [7, 1, 2, 3, 4, 5, 6]
    gputune.write("workload.yaml", yaml.safe_dump(workload))
    done = gputune("run", "-o", "out.yaml", "--exhaustive", env={"POCL_MAX_PTHREAD_COUNT": "1"})
    entry = yaml.safe_load((gputune.folder / "out.yaml").read_text())["machines"][0]
    assert entry["settings"]["variant"] == 7
    for sentence in BROKEN_VARIANTS:
        assert sentence in " ".join(done.stdout.split())
    assert "faulty.cl:26" in done.stderr and "this variant does not build" in done.stderr


def test_set_cannot_make_a_wrong_variant_the_reference(gputune: Gputune) -> None:
    answer = gputune.json("run", FIXTURES / "faulty.yaml", "--set=variant=1", code=1)
    assert answer["trials"]["wrong_output"] == 1 and answer["trials"]["ok"] == 0


def test_a_limit_rules_out_a_setting(gputune: Gputune) -> None:
    blend(gputune, {"batch": [64, 8]}, goal={"limits": {"device_memory": "100KiB"}})
    entry = gputune.json("run", "--exhaustive")
    assert entry["settings"]["batch"] == 8
    again = gputune.json("measure", "workload.yaml", "--profile=workload.profile.yaml",
                         "--time=5ms")
    assert again["settings"] == entry["settings"]
    assert again["result"]["device_memory_bytes"] == 8 * 8192


def test_a_missed_goal_names_the_nearest_miss_and_writes_nothing(gputune: Gputune) -> None:
    blend(gputune, {"batch": [2, 8]}, goal={"limits": {"device_memory": "1KiB"}})
    done = gputune("run", "--exhaustive", code=1)
    assert "batch=2" in done.stdout and "16 KiB" in done.stdout and "1 KiB" in done.stdout
    assert "limit on device_memory" in done.stderr
    assert os.listdir(gputune.folder).count("workload.profile.yaml") == 0


def test_set_writes_a_profile_only_with_o(gputune: Gputune) -> None:
    blend(gputune, {})
    entry = gputune.json("run", "--set=batch=4", "--exhaustive")
    assert entry["settings"]["batch"] == entry["baseline"]["settings"]["batch"] == 4
    assert not list(gputune.folder.glob("*.profile.yaml"))


@pytest.mark.parametrize("body, reason", [
    ("", "never write 'out'"),
    ("out[get_global_id(0)] = 1;", "don't change with the inputs"),
])
def test_a_check_that_proves_nothing_is_not_verified(gputune: Gputune, body: str,
                                                     reason: str) -> None:
    gputune.copy("blend.yaml")
    gputune.write("blend.cl", "__kernel void blend(__global const float *in, "
                              f"__global float *out, int rounds) {{ {body} }}")
    answer = gputune.json("measure", "blend.yaml", "--time=5ms")
    assert answer["result"]["verified"] is False
    assert reason in str(answer["result"])


def test_a_kernel_that_is_wrong_only_in_a_batch_is_caught(gputune: Gputune) -> None:
    gputune.copy("blend.yaml")
    gputune.write("blend.cl", (FIXTURES / "blend.cl").read_text().replace("in[i]", "in[i % 1024]"))
    done = gputune("measure", "blend.yaml", "--set=batch=3", "--time=5ms", code=1)
    assert "wrong_output: out[1024]" in done.stderr and "across_batches" in done.stderr


def test_a_dry_run_shows_defaults_that_fit_and_builds_nothing(gputune: Gputune) -> None:
    gputune.copy("blend.yaml")
    gputune.write("blend.cl", "not a kernel")
    shown = gputune.json("run", "blend.yaml", "--dry-run", "--set=queues=16")
    assert shown["space"]["batch"] == [2 ** power for power in range(14)]
    assert shown["space"]["in_flight"] == [1, 2, 4, 8, 16]
    assert shown["baseline"]["assumed"] and shown["baseline"]["settings"]["in_flight"] == 16


def test_batch_is_fixed_where_nothing_depends_on_it(gputune: Gputune) -> None:
    text = (FIXTURES / "blend.yaml").read_text()
    gputune.copy("blend.cl")
    gputune.write("workload.yaml", text.replace("per_item", "count").replace("batch * ", ""))
    assert "1 (fixed: nothing in the workload depends on it)" in gputune("run", "--dry-run").stdout


def test_a_setting_too_large_for_memory_is_ruled_out_unallocated(gputune: Gputune) -> None:
    done = gputune("measure", FIXTURES / "blend.yaml", "--set=batch=1000000000", code=1)
    assert "unsupported: it needs" in done.stderr


def test_a_mistake_gets_its_place_and_the_nearest_spelling(gputune: Gputune) -> None:
    gputune.copy("blend.cl")
    text = (FIXTURES / "blend.yaml").read_text()
    gputune.write("workload.yaml", text + "sweep: {transfer: pined}\n")
    error = gputune("run", code=2).stderr
    assert "workload.yaml:7:19: " in error and "Did you mean 'pinned'?" in error
    gputune.write("workload.yaml", text.replace("kernel: blend", "kernel: bland"))
    error = gputune("run", code=2).stderr
    assert "workload.yaml:6:" in error and "Did you mean 'blend'?" in error


def test_a_source_that_does_not_build_shows_the_compilers_log(gputune: Gputune) -> None:
    gputune.copy("blend.yaml")
    gputune.write("blend.cl", (FIXTURES / "blend.cl").read_text().replace("= x;", "= y;"))
    done = gputune("run", "blend.yaml", code=1)
    assert "blend.cl:8:" in done.stderr and "undeclared identifier 'y'" in done.stderr


@pytest.mark.parametrize("words", [["devices"], ["run", FIXTURES / "blend.yaml", "-o", "out.yaml"]])
def test_no_device_says_what_to_install(gputune: Gputune, words: List[str]) -> None:
    (gputune.folder / "none").mkdir()
    hidden = {"OCL_ICD_VENDORS": str(gputune.folder / "none"), "CUDA_VISIBLE_DEVICES": ""}
    assert "pocl-opencl-icd" in gputune(*words, env=hidden, code=3).stderr


def test_a_device_that_is_not_here_is_exit_3(gputune: Gputune) -> None:
    done = gputune("measure", FIXTURES / "blend.yaml", "--set=device=Voodoo", code=3)
    assert "no device here matches 'Voodoo'" in done.stderr


@pytest.mark.parametrize("words, said", [
    (["rnu"], "Did you mean 'run'?"),
    (["run", "--budgte=1s"], "Did you mean --budget?"),
    (["run", "--budget", "30"], "has no unit"),
    (["measure"], "Usage: gputune measure"),
    (["measure", FIXTURES / "blend.yaml", "--set=queues=2"], "at most in_flight"),
    (["run", FIXTURES / "blend.yaml", "--set=batch=1", "--csv", FIXTURES / "blend.cl"],
     "would overwrite"),
])
def test_bad_usage_is_exit_2(gputune: Gputune, words: List[str], said: str) -> None:
    assert said in gputune(*words, code=2).stderr


def test_a_terminal_gets_one_line_and_a_log_gets_plain_ones(gputune: Gputune) -> None:
    gputune.write("job.yaml", "command: {run: 'true', items: 1}\nsweep: {affinity: inherit}\n")
    gputune("run", "job.yaml", under=["sh", "-c", '"$0" "$@" 2>log'])
    log = (gputune.folder / "log").read_bytes()
    assert b"trial" in log and b"\r" not in log
    machine = Simulation(gputune)
    machine.write_workload(sweep=ONE_SETTING)
    ours, theirs = pty.openpty()
    run = subprocess.Popen([machine.program, "run"], cwd=gputune.folder, stderr=theirs,
                           stdout=subprocess.DEVNULL,
                           env={**os.environ, **machine.environment(), "TERM": "xterm"})
    os.close(theirs)
    shown = b""
    try:
        while chunk := os.read(ours, 4096):
            shown += chunk
    except OSError:  # how Linux ends a terminal's output
        os.close(ours)
    assert run.wait() == 0
    assert b"s left\r\x1b[Kconfirm: trial" in shown and b"best so far" in shown
