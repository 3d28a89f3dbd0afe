"""The long checks of scripts/soak, made short."""

import json
import subprocess
import sys

from harness import BUILD, PATIENCE_SECONDS, ROOT


def test_a_few_kills_and_a_short_run_of_every_mode() -> None:
    sanitized = ["--ignore-memory"] if "sanitized" in BUILD.name else []
    done = subprocess.run(
        [sys.executable, ROOT / "scripts/soak", "--kills", "2", "--trials", "40", *sanitized],
        capture_output=True, text=True, timeout=PATIENCE_SECONDS)
    assert done.returncode == 0, done.stdout + done.stderr
    kills, long_run = map(json.loads, done.stdout.splitlines())
    assert kills["killed"] == 2 and long_run["trials"] >= 40
