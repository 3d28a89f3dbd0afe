"""The examples' profiles and reports belong to the workloads beside them."""

from pathlib import Path

import pytest
import yaml

from harness import ROOT, Gputune

FOLDERS = sorted(path.parent for path in (ROOT / "profiles").glob("*/*.report.txt"))


@pytest.mark.parametrize("folder", FOLDERS, ids=lambda folder: folder.name)
def test_the_profile_fits_and_the_report_is_its_own(gputune: Gputune, folder: Path) -> None:
    profile = folder / f"{folder.name}.profile.yaml"
    gputune("check", "--workload-only", profile)
    reports = [gputune("report", "--machine", entry["id"], profile).stdout
               for entry in yaml.safe_load(profile.read_text())["machines"]]
    assert "\n".join(reports) == (folder / f"{folder.name}.report.txt").read_text()
