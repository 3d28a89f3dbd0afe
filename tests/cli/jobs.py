"""A command to tune that counts its runs and can be made to hang, and ways to stop its tuner."""

import json
import os
import subprocess
import time
from pathlib import Path
from typing import Any, Callable, Dict, List

from harness import PATIENCE_SECONDS, PROGRAM, Gputune, Word

# While the file `hang` holds a number, the run with that number waits until it is killed.
SCRIPT = """
    echo "$1" >> ran
    if [ -e hang ] && [ "$(wc -l < ran)" -eq "$(cat hang)" ]; then : > hanging; exec sleep 600; fi
    echo "rate $((100 + 50 * $1))"
"""
VALUES = list(range(1, 9))


def write_job(gputune: Gputune, **keys: Any) -> None:
    """job.yaml, whose best setting has the highest `x`."""
    gputune.write("job.sh", SCRIPT)
    command = {"run": "sh job.sh {x}", "metrics": {"throughput": {"regex": r"rate (\d+)"}}}
    gputune.write("job.yaml", json.dumps({
        "command": command, "parameters": {"x": VALUES}, "sweep": {"affinity": "inherit"}, **keys}))


def take_runs(gputune: Gputune) -> List[int]:
    """The values of `x` that have been run since the last call."""
    ran = gputune.folder / "ran"
    values = [int(word) for word in ran.read_text().split()]
    ran.unlink()
    return values


def start(gputune: Gputune, *words: Word) -> "subprocess.Popen[str]":
    return subprocess.Popen([PROGRAM, *words], cwd=gputune.folder, stdin=subprocess.DEVNULL,
                            stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True)


def wait_until(holds: Callable[[], Any]) -> None:
    deadline = time.monotonic() + PATIENCE_SECONDS / 5
    while not holds():
        assert time.monotonic() < deadline
        time.sleep(0.005)


def start_and_hang(gputune: Gputune, run_number: int, *words: Word) -> "subprocess.Popen[str]":
    gputune.write("hang", str(run_number))
    process = start(gputune, "run", "job.yaml", *words)
    hanging = gputune.folder / "hanging"
    wait_until(lambda: hanging.exists() or process.poll() is not None)
    assert hanging.exists(), process.communicate()
    hanging.unlink()
    (gputune.folder / "hang").unlink()
    return process


def kill_at(gputune: Gputune, run_number: int, *words: Word) -> List[int]:
    """Kills a run during that run of its command, and returns the runs that had finished."""
    process = start_and_hang(gputune, run_number, *words)
    process.kill()
    process.communicate()
    return take_runs(gputune)[:-1]


def processes_in(folder: Path) -> List[int]:
    """The living processes that work in that folder."""
    found = []
    for entry in Path("/proc").glob("[0-9]*"):
        try:
            if os.readlink(entry / "cwd") == str(folder.resolve()):
                found.append(int(entry.name))
        except OSError:
            pass
    return found


def journals() -> List[Path]:
    return sorted(Path(os.environ["XDG_CACHE_HOME"], "gputune/journals").glob("*"))


def read_log(path: Path) -> List[Dict[str, Any]]:
    return [json.loads(line) for line in path.read_text().splitlines()]
