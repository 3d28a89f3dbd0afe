"""Tests for a machine with a GPU. They use the harness of tests/cli, but hide no device."""

import sys
from pathlib import Path

import pytest

sys.path.append(str(Path(__file__).resolve().parents[1] / "cli"))

from harness import Gputune  # noqa: E402


@pytest.fixture(name="gputune")
def isolated_gputune(tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> Gputune:
    """Run in a folder of the test's own, which also holds its journal."""
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    return Gputune(tmp_path)
