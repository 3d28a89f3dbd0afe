"""scripts/gputune-slurm, with a stand-in that runs each job at once. scripts/test-slurm has the
real Slurm."""

import os
import subprocess

import pytest

from harness import PATIENCE_SECONDS, PROGRAM, ROOT, Gputune
from jobs import write_job

# --comment=N names the task that never runs.
SBATCH = r"""
    #!/usr/bin/env bash
    last=0 lost=none
    while [[ $1 == -* ]]; do
        case $1 in
        --array=*) last=${1##*-} ;;
        --output=*) output=${1#*=} ;;
        --comment=*) lost=${1#*=} ;;
        --clusters=*) cluster=";${1#*=}" ;;
        esac
        shift
    done
    for ((task = 0; task <= last; task++)); do
        [ "$task" = "$lost" ] || SLURM_ARRAY_TASK_ID=$task bash "$@" >"${output//%a/$task}" 2>&1
    done
    echo "7$cluster"
"""
NAME = "it's; $(touch made) *"


@pytest.fixture(autouse=True)
def cluster(gputune: Gputune, monkeypatch: pytest.MonkeyPatch) -> None:
    for name, text in ("sbatch", SBATCH), ("squeue", "#!/bin/sh\n"), ("scancel", "#!/bin/sh\n"):
        gputune.write(f"bin/{name}", text).chmod(0o755)
    monkeypatch.setenv("PATH", f"{gputune.folder}/bin:{os.environ['PATH']}")
    monkeypatch.setenv("GPUTUNE", str(PROGRAM))
    write_job(gputune)
    (gputune.folder / "job.yaml").rename(gputune.folder / f"{NAME}.yaml")


def tune(gputune: Gputune, *words: str, code: int) -> str:
    done = subprocess.run([ROOT / "scripts/gputune-slurm", f"{NAME}.yaml", *words],
                          cwd=gputune.folder, text=True, capture_output=True,
                          timeout=PATIENCE_SECONDS)
    assert done.returncode == code, done.stdout + done.stderr
    assert not (gputune.folder / "made").exists()
    return done.stdout + done.stderr


def test_a_lost_shard_is_reported_and_a_second_call_completes_it(gputune: Gputune) -> None:
    words = ("--shards=3", "--", "--exhaustive", "--report", f"{NAME}.txt")
    said = tune(gputune, "--sbatch", "--comment=1", *words, code=1)
    assert "shard 1 was killed or never ran" in said and "Shard 1 is missing" in said
    assert (gputune.folder / f"{NAME}.profile.yaml").exists()
    tune(gputune, *words, code=0)
    assert "sh job.sh 8" in (gputune.folder / f"{NAME}.txt").read_text()
    assert not (gputune.folder / f"{NAME}.slurm").exists()


def test_the_kinds_that_worked_are_merged(gputune: Gputune) -> None:
    said = tune(gputune, "--kind", "--comment=0", "--kind", "-Ca --mem=1G", "-o", "team.yaml",
                "--", "--exhaustive", code=1)
    assert "kind 0 (--comment=0) was killed or never ran" in said and "kind 1 (" not in said
    assert "x: 8" in (gputune.folder / "team.yaml").read_text()


def test_a_job_is_followed_and_cancelled_on_its_own_cluster(
    gputune: Gputune, monkeypatch: pytest.MonkeyPatch
) -> None:
    """The job is listed only there, and only without the user's filters. That ends the wait."""
    monkeypatch.setenv("SQUEUE_STATES", "RUNNING")
    monkeypatch.setenv("SCANCEL_PARTITION", "debug")
    gputune.write("bin/squeue", """
        #!/bin/sh
        [ "$1$SQUEUE_STATES" = --clusters=east ] || exit 0
        printf 'CLUSTER: east\\n7\\n'
        kill "$(cat script.pid)"
    """)
    gputune.write("bin/scancel", '#!/bin/sh\necho "$@$SCANCEL_PARTITION" >cancelled\n')
    done = subprocess.run(["sh", "-c", 'echo $$ >script.pid; exec "$@"', "-",
                           ROOT / "scripts/gputune-slurm", f"{NAME}.yaml", "--kind=--comment=0",
                           "--sbatch=--clusters=east"], cwd=gputune.folder, capture_output=True,
                          timeout=PATIENCE_SECONDS)
    assert done.returncode == 130
    assert (gputune.folder / "cancelled").read_text() == "--clusters=east 7\n"
    assert (gputune.folder / f"{NAME}.slurm/kind-0.out").stat().st_mode & 0o077 == 0


@pytest.mark.parametrize("words, complaint", [
    ("", "give --kind, or --shards"),
    ("--shards a[$(id)]", "give --kind, or --shards"),
    ("--shards 2 --kind -Ca", "can't be combined"),
    ("--kind gpu", "'gpu' is no option of sbatch"),
    ("--shards 2 -- -o x", "-o can't be passed on"),
    ("--shards 2 -- --budget soon", "--budget"),
    ("--shards 2 -- --report job.sh", "would overwrite"),
])
def test_mistakes_are_found_before_a_job_is_sent(gputune: Gputune, words: str,
                                                 complaint: str) -> None:
    assert complaint in tune(gputune, *words.split(), code=2)
    assert not (gputune.folder / f"{NAME}.slurm").exists()
