"""Fixtures shared by the command-line tests."""

import os
import shutil
from pathlib import Path

import pytest

from harness import BUILD, ROOT, Gputune


@pytest.fixture(autouse=True)
def pocl_alone(monkeypatch: pytest.MonkeyPatch, tmp_path_factory: pytest.TempPathFactory) -> None:
    """Hides every device but PoCL's, so that a machine with a GPU gives the same answers, and
    keeps the tests out of the user's caches. GPUTUNE_TEST_DEVICE asks for another device."""
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path_factory.mktemp("cache")))
    if "GPUTUNE_TEST_DEVICE" in os.environ:
        return
    vendors = tmp_path_factory.mktemp("vendors")
    for entry in Path("/etc/OpenCL/vendors").glob("*pocl*.icd"):
        shutil.copy(entry, vendors)
    monkeypatch.setenv("OCL_ICD_VENDORS", f"{vendors}/")
    monkeypatch.delenv("OCL_ICD_FILENAMES", raising=False)
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "")
    for name in ("POCL_CACHE_DIR", "GPUTUNE_TEST_WARM_CACHE"):
        monkeypatch.setenv(name, str(ROOT / "build" / "pocl-cache"))
    (vendors / "warm_cache.icd").write_text(f"{BUILD}/tests/icd/warm_cache.so\n")


@pytest.fixture
def cold_starts(pocl_alone: None, monkeypatch: pytest.MonkeyPatch) -> None:
    """Leaves a run's empty kernel caches empty: see tests/icd/warm_cache.c."""
    monkeypatch.delenv("GPUTUNE_TEST_WARM_CACHE", raising=False)


@pytest.fixture
def gputune(tmp_path: Path) -> Gputune:
    """The program under test, run in an empty folder of the test's own."""
    return Gputune(tmp_path)
