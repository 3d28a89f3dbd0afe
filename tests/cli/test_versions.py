"""A changed program, script or header is never taken for the one that was measured."""

import json
import shutil
import signal
from typing import Any, List

import pytest
import yaml

from harness import FIXTURES, Gputune
from jobs import kill_at, start_and_hang, take_runs, write_job
from layer import planted
from simulation import Simulation
from team import change, own_entry, write_profile
from workloads import blend

PROFILE = "job.profile.yaml"
RATE = {"throughput": {"regex": r"rate (\d+)"}}


def fields(gputune: Gputune, *words: str, code: int = 1, **options: Any) -> List[str]:
    verdict = gputune.json("check", *words, code=code, **options)
    return [each["field"] for machine in verdict["machines"] for each in machine["changes"]]


def write_command(gputune: Gputune, run: str) -> None:
    gputune.write("job.yaml", json.dumps({"command": {"run": run, "metrics": RATE},
                                          "sweep": {"batch": [1, 2], "affinity": "inherit"}}))


def install(gputune: Gputune, tail: bytes) -> None:
    """A compiled program that prints its arguments."""
    shutil.copy(shutil.which("echo") or "", gputune.folder / "engine")
    with open(gputune.folder / "engine", "ab") as program:
        program.write(tail)


def test_check_names_a_changed_script_on_any_machine(gputune: Gputune) -> None:
    write_command(gputune, "sh outer.sh {batch}")
    gputune.write("outer.sh", ". ./inner.sh\n")
    inner = gputune.write("inner.sh", "echo rate $1\n")
    gputune("run", "job.yaml")
    assert fields(gputune, PROFILE, code=0) == []
    change(inner, "rate", "the rate")
    assert fields(gputune, PROFILE) == fields(gputune, PROFILE, "--workload-only") == [
        "scripts.inner.sh"]
    assert "Updated" in gputune("run", "job.yaml").stderr
    assert fields(gputune, PROFILE, code=0) == []


def test_more_scripts_than_a_map_holds_are_followed(gputune: Gputune) -> None:
    write_command(gputune, "sh all.sh {batch}")
    names = [gputune.write(f"{i}.sh", ":\n").name for i in range(1001)]
    gputune.write("all.sh", f": {' '.join(names)}\necho rate $1\n")
    gputune("run", "job.yaml")
    gputune.write("1000.sh", "true\n")
    assert fields(gputune, PROFILE) == ["scripts.(others)"]


def test_a_compiled_program_is_checked_on_its_own_machine(gputune: Gputune) -> None:
    write_command(gputune, "./engine rate {batch}")
    install(gputune, b"1")
    gputune("run", "job.yaml")
    install(gputune, b"2")
    assert fields(gputune, PROFILE) == ["programs.engine"]
    assert "The program engine is unchecked" in gputune("check", PROFILE, "--workload-only").stderr
    assert fields(gputune, PROFILE, "--rebuilt", "--measure", "--time=1ms", code=0) == []
    (gputune.folder / "engine").unlink()
    assert fields(gputune, PROFILE) == ["programs.engine"]


def test_an_entry_without_versions_passes_and_says_so(gputune: Gputune) -> None:
    write_job(gputune)
    gputune("run", "job.yaml")
    profile = yaml.safe_load((gputune.folder / PROFILE).read_text())
    del profile["machines"][0]["scripts"]
    gputune.write(PROFILE, json.dumps(profile))
    assert "The program job.sh is unchecked" in gputune("check", PROFILE).stderr


def test_a_program_that_the_command_builds_is_no_change(gputune: Gputune) -> None:
    write_command(gputune, "sh build.sh {batch}")
    gputune.write("build.sh", 'echo "echo rate $1" >made.sh; sh made.sh\n')
    gputune.write("made.sh", "\n")
    for shard in ("0/2", "1/2"):
        gputune("run", "job.yaml", "--shard", shard, "--exhaustive")
    entry = gputune.json("run", "job.yaml", "--from", *gputune.folder.glob("*.jsonl"))
    assert list(entry["scripts"]) == ["build.sh"]
    gputune.write("made.sh", "other\n")
    assert fields(gputune, PROFILE, code=0) == []


def test_a_run_does_not_resume_with_another_script(gputune: Gputune) -> None:
    write_job(gputune)
    kill_at(gputune, 5, "--exhaustive")
    change(gputune.folder / "job.sh", "100 + 50", "900 - 50")
    done = gputune("run", "job.yaml", "--exhaustive", "--json")
    assert "job.sh has changed" in done.stderr and "Resuming" not in done.stderr
    assert json.loads(done.stdout)["settings"]["x"] == 1 and len(set(take_runs(gputune))) == 8


def test_nor_if_it_changed_before_the_interruption(gputune: Gputune) -> None:
    write_job(gputune)
    process = start_and_hang(gputune, 5, "--exhaustive")
    change(gputune.folder / "job.sh", "100 + 50", "900 - 50")
    process.send_signal(signal.SIGINT)
    process.communicate()
    assert "job.sh has changed" in gputune("run", "job.yaml", "--exhaustive").stderr


def test_a_script_that_changes_during_a_run_stores_nothing(gputune: Gputune) -> None:
    write_job(gputune)
    change(gputune.folder / "job.sh", 'echo "rate',
           '[ "$(wc -l <ran)" != 4 ] || echo >>$0\necho "rate')
    assert "job.sh changed during the run" in gputune("run", "job.yaml", code=1).stderr
    assert not (gputune.folder / PROFILE).exists()


@pytest.mark.parametrize("command, runs", [
    ({"run": "sh job.sh {x}"}, "1"), ({"run": "sh outer.sh {x}"}, "3|5"),
    ({"run": "sh job.sh {x}", "files": ["job.sh"]}, "3"),
])
def test_edits_in_a_run_are_not_taken_for_builds(gputune: Gputune, command: Any, runs: str) -> None:
    write_job(gputune, command={**command, "metrics": RATE})
    gputune.write("outer.sh", "sh job.sh $1\n")
    change(gputune.folder / "job.sh", 'echo "rate',
           f'case $(wc -l <ran) in {runs}) echo >>$0; esac\necho "rate')
    assert "job.sh changed during the run" in gputune("run", "job.yaml", code=1).stderr


def test_a_log_that_spans_an_edit_is_of_no_version(gputune: Gputune) -> None:
    write_job(gputune)
    script = gputune.folder / "job.sh"
    change(script, 'echo "rate', '[ "$(wc -l <ran)" != 4 ] || echo >>$0\necho "rate')
    before = script.read_text()
    gputune("run", "job.yaml", "--shard=0/1", "--exhaustive", "-o", "log")
    script.write_text(before)
    assert "version of job.sh" in gputune("run", "job.yaml", "--from", "log", code=2).stderr


def test_check_follows_prepare_but_not_what_it_builds(gputune: Gputune) -> None:
    gputune.write("job.yaml", json.dumps({
        "command": {"prepare": "sh build.sh {batch}", "run": "sh made.sh", "metrics": RATE},
        "sweep": {"batch": [1, 2], "affinity": "inherit"}}))
    build = gputune.write("build.sh", 'echo "echo rate $1" >made.sh\n')
    gputune.write("made.sh", "echo rate 1\n")
    assert list(gputune.json("run", "job.yaml")["scripts"]) == ["build.sh"]
    shutil.copy(gputune.folder / PROFILE, gputune.folder / "old.yaml")
    change(build, "$1", "${1}0")
    assert fields(gputune, PROFILE) == ["scripts.build.sh"]
    change(gputune.folder / "old.yaml", '"build.sh": "', '"build.sh": "0')
    assert "scripts.build.sh" in gputune("diff", "old.yaml", PROFILE).stdout


def test_a_shards_log_of_another_script_is_refused(gputune: Gputune) -> None:
    write_job(gputune)
    gputune("run", "job.yaml", "--shard=0/1", "-o", "log")
    change(gputune.folder / "job.sh", "100 + 50", "900 - 50")
    for words in (["--from", "log"], ["--shard=0/1", "-o", "log"]):
        assert "another version of job.sh" in gputune("run", "job.yaml", *words, code=2).stderr


def test_check_notices_a_header_that_a_macro_names(gputune: Gputune) -> None:
    blend(gputune, {})
    header = gputune.write("chosen.h", "#define UNUSED 1\n")
    source = (FIXTURES / "blend.cl").read_text()
    gputune.write("blend.cl", f'#define NAME "chosen.h"\n#include NAME\n{source}')
    made_up = Simulation(gputune)
    made_up("run", env=made_up.environment())
    assert fields(gputune, "workload.profile.yaml", "--workload-only", code=0) == []
    change(header, "1", "2")
    assert fields(gputune, "workload.profile.yaml", "--workload-only") == ["headers_digest"]


@pytest.mark.parametrize("linked", [True, False])
def test_a_linked_profile_finds_its_workload_by_either_path(gputune: Gputune, linked: bool) -> None:
    write_job(gputune)
    for folder in ("store/deep", "links"):
        (gputune.folder / folder).mkdir(parents=True)
    (gputune.folder / "links/p.yaml").symlink_to("../store/deep/p.yaml")
    gputune("run", "job.yaml", "-o", "links/p.yaml" if linked else "store/deep/p.yaml")
    gputune("merge", "links/p.yaml", "-o", "copy.yaml")
    for path in ("links/p.yaml", "store/deep/p.yaml", "copy.yaml"):
        gputune("check", path, "--workload-only")


def test_other_versions_in_a_devices_name_are_no_change(gputune: Gputune) -> None:
    blend(gputune, {}).rename(gputune.folder / "w.yaml")
    env = planted("discrete")
    stored = own_entry(gputune, env)
    stored["workload_digest"] = gputune.json("run", "w.yaml", "--dry-run")["workload_digest"]
    stored["match"]["platform"] = "Portable Computing Language"
    profile = write_profile(gputune, "p.yaml", stored)
    change(profile, 'Discrete GPU"', 'Discrete GPU (LLVM 15.0.6, DRM 3.49, 6.1.0)"')
    assert fields(gputune, "p.yaml", code=0, env=env) == []
