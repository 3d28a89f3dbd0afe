"""Fixtures shared by the command-line tests."""

from pathlib import Path

import pytest

from harness import Gputune


@pytest.fixture
def gputune(tmp_path: Path) -> Gputune:
    """The program under test, run in an empty folder of the test's own."""
    return Gputune(tmp_path)
