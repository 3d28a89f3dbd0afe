"""The hand-written loop that benchmarks compare gputune with."""

import json
import subprocess
from pathlib import Path
from typing import Any

import pytest

from harness import BUILD, FIXTURES


def loop(*words: str, source: Path = FIXTURES / "blend.cl", code: int = 0) -> Any:
    done = subprocess.run(
        [BUILD / "tests/bench/loop", "--cpu", "--batch=2", "--seconds=0.02", "--source", source,
         *words],
        capture_output=True,
        text=True,
    )
    assert done.returncode == code, done.stderr
    return json.loads(done.stdout)


@pytest.mark.parametrize("mode", ["blend", "up", "down", "both"])
def test_it_counts_4_kib_an_item(mode: str) -> None:
    result = loop("--mode", mode)
    assert result["wrong"] == 0
    assert result["bytes_per_second_each_way"] / result["throughput"] == pytest.approx(4096, 1e-4)


def test_it_notices_wrong_results(tmp_path: Path) -> None:
    source = tmp_path / "blend.cl"
    source.write_text((FIXTURES / "blend.cl").read_text().replace("= x;", "= -x;"))
    result = loop(source=source, code=1)
    assert result["wrong"] == result["requests"]
