"""A small sample of scripts/test-mutations."""

import shutil
import subprocess
import sys

import pytest

from harness import ROOT


@pytest.mark.skipif(shutil.which("c++") is None, reason="no C++ compiler is installed")
def test_a_fault_of_each_kind_is_caught() -> None:
    done = subprocess.run([sys.executable, ROOT / "tests/mutation/mutation.py", "opencl",
                           "--faults=5", "masked"], capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    assert "5 called wrong, 0 verified" in done.stdout
