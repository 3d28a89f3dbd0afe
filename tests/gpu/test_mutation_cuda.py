"""Faults planted in CUDA kernels. Each is first run on the host, and only those that stay inside
their buffers and come to an end reach the GPU. Needs NVRTC and a C++ compiler.

Run: python3 -m pytest -s tests/gpu/test_mutation_cuda.py"""

import re
import subprocess
import sys

from harness import ROOT


def test_no_fault_is_verified_and_no_right_variant_rejected() -> None:
    done = subprocess.run([sys.executable, ROOT / "tests/mutation/mutation.py", "cuda"],
                          capture_output=True, text=True)
    print(done.stdout, done.stderr)
    assert done.returncode == 0
    assert int(re.findall(r"^(\d+) faults in", done.stdout, re.M)[0]) >= 200
