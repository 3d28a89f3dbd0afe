"""`gputune check`, and one profile shared by a team, from real runs."""

import fcntl
import subprocess
import time
from pathlib import Path
from typing import Any, List

import yaml

from harness import FIXTURES, PATIENCE_SECONDS, PROGRAM, Gputune
from layer import logged, named, planted, read_log
from team import change, entry, write_profile

PROFILE = "w.profile.yaml"
# It reports the figures in a file, so that no test depends on a time.
COMMAND = """
    command:
      run: sh job.sh {batch}
      files: [job.sh]
      metrics: {throughput: {regex: 'rate (\\d+)'}, latency_p50: {regex: 'took (\\d+)', unit: us}}
    goal: {limits: {latency_p50: 100us}}
    sweep: {batch: 2, affinity: inherit}
"""


def tune_command(gputune: Gputune) -> None:
    gputune.write("w.yaml", COMMAND)
    gputune.write("job.sh", "touch ran; cat figures")
    gputune.write("figures", "rate 1000 took 90")


def fields(gputune: Gputune, *words: str, code: int = 1, **options: Any) -> List[str]:
    verdict = gputune.json("check", PROFILE, *words, code=code, **options)
    assert verdict["ok"] == (code == 0)
    return [each["field"] for machine in verdict["machines"] for each in machine["changes"]]


def test_check_names_what_changed(gputune: Gputune) -> None:
    source = gputune.write("k.cl", f'#include "k.h"\n{(FIXTURES / "blend.cl").read_text()}')
    header = gputune.write("k.h", "#define UNUSED 1\n")
    workload = gputune.write("w.yaml", (FIXTURES / "blend.yaml").read_text() + """
sweep: {batch: 1, in_flight: 1, transfer: pageable, transfer_out: same, affinity: inherit,
        wait: block, flush: each}""")
    change(workload, "blend.cl", "k.cl")
    gputune("run", "w.yaml", "--exhaustive")
    log = gputune.folder / "log"
    assert gputune("check", PROFILE, env=logged(log)).stdout.endswith(": fits\n")
    assert not named(read_log(log), "BuildProgram", "CreateContext")
    change(workload, "batch: 1, in_flight: 1,", "in_flight: 1, # a remark\n  batch: 1,")
    assert fields(gputune, "--workload-only", code=0) == []
    for path, old, new in [(workload, "out, 8", "out, 9"), (source, "0.5f", "0.6f"),
                           (header, "UNUSED 1", "UNUSED 2")]:
        change(path, old, new)
        assert fields(gputune, "--workload-only") == ["workload_digest"]
        change(path, new, old)

    stale = gputune.json("check", PROFILE, "--measure", env=planted("stale_from=9"), code=1)
    assert stale["machines"][0]["changes"][0]["after"] == "wrong_output"
    other = gputune("check", PROFILE, env=planted("discrete"), code=1)
    assert "no entry for this machine" in other.stderr
    assert "  match.device: " in other.stdout and '-> "Layer Discrete GPU"' in other.stdout
    no_devices = {"OCL_ICD_VENDORS": str(gputune.folder)}
    assert "--workload-only" in gputune("check", PROFILE, env=no_devices, code=3).stderr
    assert fields(gputune, "--workload-only", code=0, env=no_devices) == []
    change(gputune.folder / PROFILE, 'driver: "', 'driver: "older ')
    assert fields(gputune) == ["match.driver"]
    change(gputune.folder / PROFILE, 'settings: {device: "', 'settings: {device: "0000:01:00.0 ')
    assert fields(gputune, "--measure") == ["settings.device", "match.driver"]


def test_only_measure_runs_the_command_and_it_fails_on_a_slowdown(gputune: Gputune) -> None:
    tune_command(gputune)
    gputune("run", "w.yaml")
    (gputune.folder / "ran").unlink()
    for words in (["check"], ["report"], ["diff", PROFILE], ["merge", "-o", "copy.yaml"]):
        gputune(*words, PROFILE)
    assert gputune("get", PROFILE, "batch").stdout == "2\n"
    assert not (gputune.folder / "ran").exists()
    measure = ("--measure", "--time=1ms")
    assert "Running the command of w.yaml" in gputune("check", PROFILE, *measure).stderr
    for figures, tolerance, expected in [
        ("rate 5000 took 109", "10%", []),
        ("rate 910 took 90", "10%", []),
        ("rate 910 took 90", "0.05", ["result.throughput"]),
        ("rate 870 took 111", "10%", ["result.throughput", "goal.limits.latency_p50_us"]),
        ("nothing", "10%", ["result.status"]),
    ]:
        gputune.write("figures", figures)
        code = 1 if expected else 0
        assert fields(gputune, *measure, "--tolerance", tolerance, code=code) == expected
    gputune.write("figures", "rate 850 took 90")
    change(gputune.folder / PROFILE, "throughput_ci: [980, 1020]", "throughput_ci: [900, 1100]")
    assert fields(gputune, *measure, code=0) == []


def test_a_measurement_that_cannot_decide_is_no_success(gputune: Gputune) -> None:
    tune_command(gputune)
    gputune.write("job.sh", "head -n 1 figures; { tail -n +2 figures; head -n 1 figures; } >next; "
                            "mv next figures")
    gputune.write("figures", "rate 1000 took 90\n")
    gputune("run", "w.yaml")
    gputune.write("figures", "rate 500 took 90\nrate 1250 took 90\n")
    done = gputune("check", PROFILE, "--measure", "--time=1us", code=1)
    assert ": undecided" in done.stdout and "not beyond noise" in done.stderr


def test_check_refuses_what_it_cannot_judge(gputune: Gputune) -> None:
    write_profile(gputune, PROFILE)
    assert "has no entries" in gputune("check", PROFILE, "--workload-only", code=1).stderr
    write_profile(gputune, PROFILE, entry("a"), entry("b"))
    for words, cause in [([], "name the file with --workload"),
                         (["--tolerance=5%"], "need --measure"),
                         (["--measure", "--tolerance=5"], "like 5% or 0.05"),
                         (["--measure", "--workload-only"], "not both")]:
        assert cause in gputune("check", PROFILE, *words, code=2).stderr
    elsewhere = f"--workload={FIXTURES / 'blend.yaml'}"
    assert fields(gputune, "--workload-only", elsewhere) == ["workload_digest"] * 2


def has_open(process: "subprocess.Popen[bytes]", path: Path) -> bool:
    try:
        return any(link.readlink() == path for link in Path(f"/proc/{process.pid}/fd").iterdir())
    except FileNotFoundError:
        return False


def test_two_runs_at_once_lose_no_entry_and_no_byte(gputune: Gputune) -> None:
    tune_command(gputune)
    profile = write_profile(gputune, PROFILE, entry("laptop"))
    change(profile, "  - ", "  # Slow on battery.\n  - ")
    before = profile.read_text()
    machines = [{}, planted("discrete")]
    lock_path = gputune.folder / f"{PROFILE}.gputune-lock"
    with open(lock_path, "w") as lock:  # held until both are about to write
        fcntl.flock(lock, fcntl.LOCK_EX)
        runs = [subprocess.Popen(["env", *(f"{name}={value}" for name, value in env.items()),
                                  PROGRAM, "run", "w.yaml"], cwd=gputune.folder)
                for env in machines]
        deadline = time.monotonic() + PATIENCE_SECONDS
        while not all(has_open(run, lock_path) for run in runs):
            assert time.monotonic() < deadline and all(run.poll() is None for run in runs)
            time.sleep(0.02)
    assert [run.wait() for run in runs] == [0, 0]
    after = profile.read_text()
    assert after.startswith(before) and len(yaml.safe_load(after)["machines"]) == 3
    for env in machines:
        assert fields(gputune, code=0, env=env) == []
    assert fields(gputune, "--workload-only") == ["workload_digest"]  # the laptop's

    gputune.write("before.yaml", after)
    gputune.write("figures", "rate 2000 took 90")
    own = gputune.json("run", "w.yaml")["id"]
    compared = gputune.json("diff", "before.yaml", PROFILE)["machines"]
    assert [each["id"] for each in compared if each["status"] != "same"] == [own]
    assert profile.read_text().startswith(before) and not lock_path.exists()
