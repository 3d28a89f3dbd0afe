"""Files of format 1, which every release must open whole. If this fails, mend the program: the
fixtures stand for files in users' repositories, and are never made again."""

import hashlib
import shutil
from typing import Any

import pytest
import yaml

from harness import FIXTURES, Gputune
from team import change

KEPT = FIXTURES / "format-1"
NAMES = ["pipeline", "command"]


def stored(name: str) -> Any:
    """The entry, as a reader that owes nothing to gputune's sees it."""
    (entry,) = yaml.safe_load((KEPT / f"{name}.profile.yaml").read_text())["machines"]
    return entry


def test_the_files_are_as_they_were_made() -> None:
    files = sorted(path for path in KEPT.rglob("[!.]*") if path.is_file())
    digest = hashlib.sha256(b"".join(path.read_bytes() for path in files)).hexdigest()
    assert digest == "84838db33ab535dac7e5f0b7681fa0d23291caa9f320d504985bc60ed0661d90"


@pytest.mark.parametrize("name", NAMES)
def test_a_profile_opens_with_every_value(gputune: Gputune, name: str) -> None:
    profile, entry = KEPT / f"{name}.profile.yaml", stored(name)
    assert gputune.json("report", profile) == entry
    report = " ".join(gputune("report", profile).stdout.split())
    for finding in entry["advice"]:
        assert finding["summary"] in report and finding["action"] in report
    for explanation in entry["explanations"].values():
        assert explanation["why"] in report
    for knob, value in entry["settings"].items():
        assert gputune.json("get", profile, knob, "--machine", entry["id"])["value"] == value
    gputune("merge", profile, "-o", "copy.yaml")
    assert gputune("diff", profile, "copy.yaml").stdout == f"{entry['id']}: same\n"


@pytest.mark.parametrize("name", NAMES)
def test_a_workload_means_what_it_meant(gputune: Gputune, name: str) -> None:
    """The digest covers every value but the name, the budget and the timeout."""
    gputune("check", KEPT / f"{name}.profile.yaml", "--workload-only")
    plan = gputune.json("run", KEPT / f"{name}.yaml", "--dry-run")
    assert plan["budget_seconds"] == {"pipeline": 30, "command": 20}[name]
    assert list(plan["space"]) == list(stored(name)["settings"])
    for knob, value in stored(name)["baseline"]["settings"].items():
        assert knob == "device" or plan["baseline"]["settings"][knob] == value


@pytest.mark.parametrize("name", NAMES)
def test_a_stored_setting_still_runs(gputune: Gputune, name: str) -> None:
    entry = stored(name)
    profile = gputune.write("p.yaml", (KEPT / f"{name}.profile.yaml").read_text())
    change(profile, f'id: "{entry["id"]}"', f'id: "{gputune.json("devices")["machine"]}"')
    device = ["--set=device=cpu"] if name == "pipeline" else []
    done = gputune.json("measure", KEPT / f"{name}.yaml", "--profile=p.yaml", "--time=5ms", *device)
    assert {**done["settings"], "device": ""} == {**entry["settings"], "device": ""}
    assert done["status"] == "ok" and done["result"]["verified"] == entry["result"]["verified"]


def test_a_newer_format_is_refused_by_name_and_never_overwritten(gputune: Gputune) -> None:
    shutil.copytree(KEPT, gputune.folder, dirs_exist_ok=True)
    newer, older = "command.profile.yaml", str(KEPT / "command.profile.yaml")
    change(gputune.folder / newer, "gputune_profile: 1", "gputune_profile: 99")
    before = (gputune.folder / newer).read_bytes()
    for words in (
        ["run", "command.yaml", "--rewrite"], ["measure", "command.yaml", "--profile", newer],
        ["report", newer], ["check", newer], ["diff", older, newer], ["get", newer, "batch"],
        ["merge", older, "-o", newer], ["merge", newer, "-o", newer], ["exec", newer, "--", "true"],
    ):
        assert f"{newer} is a profile of format 99" in gputune(*words, code=2).stderr
    assert (gputune.folder / newer).read_bytes() == before
    change(gputune.folder / "pipeline.yaml", "version: 1", "version: 99")
    assert "99" in gputune("run", "pipeline.yaml", code=2).stderr
