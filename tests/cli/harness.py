"""Runs the built program as a user would."""

import csv
import json
import os
import shutil
import subprocess
import textwrap
from pathlib import Path
from typing import Any, Dict, List, Mapping, Optional, Sequence, Union

ROOT = Path(__file__).resolve().parents[2]
FIXTURES = ROOT / "tests" / "fixtures"
BUILD = ROOT / os.environ.get("GPUTUNE_TEST_BUILD", "build")
PROGRAM = BUILD / "gputune"
# Ends a hang; no test depends on it.
PATIENCE_SECONDS = 600

# A sweep of one plain setting.
ONE_SETTING = {"batch": 1, "in_flight": 1, "queues": 1, "affinity": "inherit",
               "transfer": "pageable", "transfer_out": "same", "wait": "block", "flush": "each",
               "host_threads": 1}

Word = Union[str, Path]


class Gputune:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.program = PROGRAM

    def __call__(
        self,
        *words: Word,
        code: Optional[int] = 0,
        env: Optional[Mapping[str, str]] = None,
        under: Sequence[Word] = (),
    ) -> "subprocess.CompletedProcess[str]":
        """Runs it, inside the wrapper `under` if given, and checks the exit code unless None."""
        done = subprocess.run(
            [*under, self.program, *words],
            cwd=self.folder,
            env={**os.environ, **(env or {})},
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            timeout=PATIENCE_SECONDS,
        )
        assert code is None or done.returncode == code, done.stdout + done.stderr
        return done

    def json(self, command: str, *words: Word, **options: Any) -> Any:
        return json.loads(self(command, "--json", *words, **options).stdout)

    def write(self, name: str, text: str) -> Path:
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(textwrap.dedent(text).lstrip("\n"))
        return path

    def trials(self, *phases: str, kind: str = "throughput") -> List[Dict[str, str]]:
        """The trials of those phases, after a run with --csv=trials.csv."""
        with open(self.folder / "trials.csv", newline="") as file:
            return [row for row in csv.DictReader(file)
                    if row["kind"] == kind and row["phase"] in phases]

    def copy(self, *names: str) -> None:
        """Copies files from tests/fixtures into the folder."""
        for name in names:
            shutil.copyfile(FIXTURES / name, self.folder / Path(name).name)
