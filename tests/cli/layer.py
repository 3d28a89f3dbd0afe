"""The test OpenCL layer: plants faults and reads its log. tests/layer/layer.c lists the faults."""

import json
from pathlib import Path
from typing import Any, Dict, List

from harness import BUILD, FIXTURES, Gputune, Word

Call = Dict[str, Any]
TRANSFERS = ["pageable", "pinned", "mapped", "host_ptr", "zero_copy"]


def planted(faults: str = "") -> Dict[str, str]:
    """The environment that loads the layer, with faults such as "hold,slow_build_ms=600"."""
    return {"OPENCL_LAYERS": str(BUILD / "tests/layer/layer.so"), "GPUTUNE_LAYER_FAULTS": faults}


def logged(log: Path, faults: str = "") -> Dict[str, str]:
    return {**planted(faults), "GPUTUNE_LAYER_LOG": str(log)}


def read_log(log: Path) -> List[Call]:
    return [json.loads(line) for line in log.read_text().splitlines()]


def named(calls: List[Call], *names: str) -> List[Call]:
    return [call for call in calls if call["call"] in names]


def measure(gputune: Gputune, workload: Word, knobs: Dict[str, Any], **options: Any) -> Any:
    """One short measurement at that setting. A bare name is a fixture's."""
    settings = [f"--set={knob}={value}" for knob, value in knobs.items()]
    return gputune.json("measure", FIXTURES / workload, "--time=20ms", *settings, **options)
