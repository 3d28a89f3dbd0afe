"""Runs the programs of tests/watch alone, watched and mended."""

import json
import os
import subprocess
from typing import Any, Dict, Mapping, Optional, Set, Tuple

from harness import BUILD, PATIENCE_SECONDS, Gputune, Word

TOOLS = BUILD / "tests" / "watch"
CASES = TOOLS / "cases"
LIBRARY = "libgputune-watch.so"
ALL_FIXES = "reuse_programs=true,reuse_buffers=true,skip_repeats=true,copy_threads=8"
STAND_IN = {"LD_LIBRARY_PATH": str(TOOLS), "CUDA_VISIBLE_DEVICES": "0"}
# For the programs that have the build's sanitizers, if it has any: the library with them too.
CHECKED = {"GPUTUNE_WATCH_LIBRARY": str(TOOLS / "checked" / LIBRARY)}

Report = Dict[str, Any]
Environment = Optional[Mapping[str, str]]


def alone(gputune: Gputune, *command: Word, env: Environment = None) -> str:
    return subprocess.check_output(command, cwd=gputune.folder, text=True, timeout=PATIENCE_SECONDS,
                                   env={**os.environ, **STAND_IN, **(env or {})})


def preloaded(fixes: str) -> Dict[str, str]:
    """The environment that mends a program with no gputune around it."""
    return {"LD_PRELOAD": CHECKED["GPUTUNE_WATCH_LIBRARY"], "GPUTUNE_FIXES": fixes,
            "ASAN_OPTIONS": os.environ.get("ASAN_OPTIONS", "") + ":verify_asan_link_order=0"}


def watch(gputune: Gputune, *command: Word, env: Environment = None, code: int = 0) -> Report:
    gputune("watch", "--json", "--report=report.json", "--", *command,
            env={**STAND_IN, **(env or {})}, code=code)
    return dict(json.loads((gputune.folder / "report.json").read_text()))


def drive(gputune: Gputune, way: str, fixes: str, *command: Word,
          env: Environment = None) -> Tuple[str, Report]:
    """What the command printed, and what tests/watch/drive.c says of it."""
    output = alone(gputune, TOOLS / "drive", way, fixes, *command, env={**CHECKED, **(env or {})})
    printed, brace, rest = output.rpartition('{"digest"')
    return printed, json.loads(brace + rest)


def findings(report: Report) -> Dict[str, Report]:
    return {finding["id"]: finding for finding in report["advice"]}


def counts(report: Report) -> Dict[str, int]:
    return {name: use["count"] for name, use in report["calls"].items()}


def applied(result: Report) -> Set[str]:
    return {name for name, count in result["applied"].items() if count > 0}
