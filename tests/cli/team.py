"""Profiles for the tests of the commands that use them."""

import json
from pathlib import Path
from typing import Any, Dict

from harness import Gputune

Entry = Dict[str, Any]


def entry(machine: str, throughput: float = 1000, digest: str = "d1", **settings: Any) -> Entry:
    interval = [throughput * 0.95, throughput * 1.05]
    return {"id": machine, "workload_digest": digest, "settings": {"batch": 8, **settings},
            "result": {"throughput": throughput, "throughput_ci": interval}}


def write_profile(gputune: Gputune, path: str, *entries: Entry, name: str = "w") -> Path:
    head = f"gputune_profile: 1\nworkload: {{name: {name}, file: w.yaml}}\nmachines:\n"
    return gputune.write(path, head + "".join(f"  - {json.dumps(each)}\n" for each in entries))


def own_entry(gputune: Gputune, env: Dict[str, str], **settings: Any) -> Entry:
    """An entry for the machine and the first device that gputune finds."""
    machine = gputune.json("devices", env=env)
    device = machine["devices"][0]
    match = {"device": device["name"], "driver": device["driver"], "cpu": machine["cpu"]}
    return {**entry(machine["machine"], device=device["name"], **settings), "match": match}


def change(path: Path, old: str, new: str) -> None:
    text = path.read_text()
    assert old in text
    path.write_text(text.replace(old, new))
