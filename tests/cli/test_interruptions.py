"""A run that is stopped loses no finished trial, and leaves nothing behind."""

import csv
import os
import signal
from pathlib import Path
from typing import Any, Dict, List

import pytest

from harness import Gputune
from jobs import (VALUES, journals, kill_at, processes_in, read_log, start, start_and_hang,
                  take_runs, wait_until, write_job)

RUN = ("run", "job.yaml", "--exhaustive")


@pytest.fixture(autouse=True)
def job(gputune: Gputune) -> None:
    write_job(gputune)


def assert_starts_again(gputune: Gputune, *words: str, **options: Any) -> None:
    assert "Resuming" not in gputune(*RUN, *words, **options).stderr
    assert take_runs(gputune)[:4] == [1, 1, 2, 3]


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_the_same_command_goes_on_from_where_it_was(gputune: Gputune, stop: int) -> None:
    process = start_and_hang(gputune, 6, "--exhaustive")
    process.send_signal(stop)
    report, notes = process.communicate()
    if stop != signal.SIGKILL:
        assert process.returncode == 130
        assert "sh job.sh 4" in report and "The same command goes on" in notes
    wait_until(lambda: not processes_in(gputune.folder))
    assert not (gputune.folder / "job.profile.yaml").exists()
    assert take_runs(gputune) == [1, 1, 2, 3, 4, 5]

    assert "Resuming an interrupted run after 5 trials" in gputune(*RUN).stderr
    assert take_runs(gputune)[:4] == [5, 6, 7, 8]
    assert "x: 8" in (gputune.folder / "job.profile.yaml").read_text()
    assert journals() == []


def test_confirmation_starts_again(gputune: Gputune) -> None:
    ample = "--budget=10h"  # so that the clock ends no race
    whole = gputune.json(*RUN, ample, "-o", "whole.yaml")
    runs = take_runs(gputune)
    kill_at(gputune, 2 * len(VALUES) + 3, "--exhaustive", ample)
    assert gputune.json(*RUN, ample)["trials"] == whole["trials"]
    assert take_runs(gputune) == runs[2 * len(VALUES):]


def test_an_interrupted_confirmation_does_not_blame_the_budget(gputune: Gputune) -> None:
    process = start_and_hang(gputune, 2 * len(VALUES) + 2, "--exhaustive", "--budget", "1000s")
    process.terminate()
    report = " ".join(process.communicate()[0].split())
    assert "Unconfirmed" in report and "would do" not in report


def test_a_budgeted_search_counts_its_earlier_trials(gputune: Gputune) -> None:
    before = kill_at(gputune, 4, "--trials", "6")
    gputune("run", "job.yaml", "--trials", "6", "--csv", "all.csv")
    with open(gputune.folder / "all.csv") as file:
        searched = [int(row["x"]) for row in csv.DictReader(file)
                    if row["phase"] in ("baseline", "search")]
    assert searched[:3] == before and len(set(searched)) == 6 and len(searched) == 12
    assert take_runs(gputune)[:9] == searched[3:]


def test_the_journal_names_its_format_and_statuses(gputune: Gputune) -> None:
    kill_at(gputune, 4, "--exhaustive")
    header, *trials = read_log(journals()[0])
    assert header["gputune_trials"] == 1
    assert [(t["kind"], t["phase"], t["setting"]["x"], t["result"]["status"]) for t in trials] == [
        *[("throughput", "baseline", 1, "ok")] * 2, ("throughput", "search", 2, "ok")]


def test_restart_ignores_the_journal(gputune: Gputune) -> None:
    kill_at(gputune, 4, "--exhaustive")
    assert_starts_again(gputune, "--restart")
    assert journals() == []


def test_another_workload_sweep_mask_or_driver_starts_again(gputune: Gputune) -> None:
    kill_at(gputune, 4, "--exhaustive")
    assert_starts_again(gputune, "--set", "x=1,2,3")
    assert_starts_again(gputune, env={"OCL_ICD_VENDORS": f"{gputune.folder}/"})
    if len(os.sched_getaffinity(0)) > 1:
        assert_starts_again(gputune, under=["taskset", "-c", str(min(os.sched_getaffinity(0)))])
    write_job(gputune, where=["x < 8"])
    assert_starts_again(gputune)
    write_job(gputune)
    assert "after 3 trials" in gputune(*RUN).stderr


def test_failures_alone_are_not_resumed(gputune: Gputune) -> None:
    script = gputune.folder / "job.sh"
    script.write_text(script.read_text() + "exit 1\n")
    kill_at(gputune, 4, "--exhaustive")
    write_job(gputune)
    assert_starts_again(gputune)


def test_a_cut_journal_is_resumed_twice(gputune: Gputune) -> None:
    kill_at(gputune, 6, "--exhaustive")
    os.truncate(journals()[0], journals()[0].stat().st_size - 20)
    assert kill_at(gputune, 3, "--exhaustive") == [4, 5]
    assert [trial["setting"]["x"] for trial in read_log(journals()[0])[1:]] == [1, 1, 2, 3, 4, 5]


def test_a_second_run_leaves_the_journal_of_the_first_alone(gputune: Gputune) -> None:
    first = start_and_hang(gputune, 4, "--exhaustive")
    before = journals()[0].read_bytes()
    assert "another run is writing" in gputune(*RUN).stderr
    assert journals()[0].read_bytes() == before
    first.kill()
    first.communicate()


def test_a_cache_that_cannot_be_written_is_a_note(gputune: Gputune) -> None:
    done = gputune(*RUN, env={"XDG_CACHE_HOME": str(gputune.folder / "job.sh")})
    assert "keeps no journal" in done.stderr and "Wrote" in done.stderr


def test_the_cache_is_under_home_by_default(gputune: Gputune) -> None:
    gputune(*RUN, env={"XDG_CACHE_HOME": "", "HOME": str(gputune.folder / "home")})
    assert (gputune.folder / "home/.cache/gputune/journals").is_dir()


def test_the_draft_of_a_killed_writer_is_cleared(gputune: Gputune) -> None:
    no_process = Path("/proc/sys/kernel/pid_max").read_text().strip()
    gputune.write(f"job.profile.yaml.gputune-{no_process}.tmp", "gputune_pro")
    kept = {gputune.write(f"job.profile.yaml.{ending}.tmp", "")
            for ending in (f"gputune-{os.getpid()}", no_process)}
    gputune(*RUN)
    assert set(gputune.folder.glob("*.tmp")) == kept


def test_old_journals_are_cleared(gputune: Gputune) -> None:
    kill_at(gputune, 3, "--exhaustive")
    old = journals()[0]
    os.utime(old, (0, 0))
    recent = old.with_name("recent.jsonl")
    recent.touch()
    gputune(*RUN, "--set", "x=1,2")
    assert journals() == [recent]


def test_a_killed_pipeline_leaves_no_worker_and_its_folder_is_cleared(
        gputune: Gputune, monkeypatch: pytest.MonkeyPatch) -> None:
    temporary = gputune.folder / "tmp"
    (temporary / "gputune-backup").mkdir(parents=True)
    monkeypatch.setenv("TMPDIR", str(temporary))
    gputune.copy("blend.yaml", "blend.cl")
    words = ("run", "blend.yaml", "--exhaustive")

    def trials() -> List[Dict[str, Any]]:
        return read_log(journals()[0])[1:]

    def folders() -> List[Path]:
        return list(temporary.glob("gputune-scratch.*"))

    def run_until(lines: int) -> None:
        process = start(gputune, *words)
        wait_until(lambda: journals() and journals()[0].read_text().count("\n") >= lines)
        in_use = folders()
        gputune(*RUN)
        assert len(in_use) == 1 and folders() == in_use
        process.kill()
        process.communicate()
        wait_until(lambda: not processes_in(gputune.folder))

    run_until(4)
    before = trials()
    run_until(len(before) + 4)
    settings = [str(trial["setting"]) for trial in trials() if trial["kind"] == "throughput"]
    assert trials()[:len(before)] == before and len(set(settings)) == len(settings)
    gputune(*RUN)
    assert [path.name for path in temporary.glob("gputune*")] == ["gputune-backup"]
