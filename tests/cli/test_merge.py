"""`gputune merge` and `gputune diff`."""

import os
from typing import Any, Dict

import pytest
import yaml

from harness import Gputune
from team import entry, write_profile

OURS = """\
# The team's profile.
gputune_profile: 1
workload: {name: w, file: w.yaml}
machines:
  # The old server.
  - id: a
    workload_digest: d1
    settings: {batch: 1}
    result: {throughput: 10}
# The end.
"""
THEIRS = """\
gputune_profile: 1 # from the lab
workload: {name: w, file: w.yaml}
machines:
# The laptop.
- id: b
  workload_digest: d1
  # Battery power.
  settings: &s {batch: 2, tag: "x # y"}  # small
  result: {throughput: 20} # warm

# Its twin.
- id: c
  workload_digest: d1
  settings: *s # shared
  result: {throughput: 30}
"""


def batches(gputune: Gputune, path: str) -> Dict[str, Any]:
    machines = yaml.safe_load((gputune.folder / path).read_text())["machines"]
    return {each["id"]: each["settings"]["batch"] for each in machines}


@pytest.mark.parametrize("encoding, newline", [("utf-8", "\n"), ("utf-16", "\r\n")])
def test_entries_come_with_their_comments(gputune: Gputune, encoding: str, newline: str) -> None:
    ours = gputune.write("ours.yaml", OURS)
    (gputune.folder / "theirs.yaml").write_bytes(THEIRS.replace("\n", newline).encode(encoding))
    gputune("merge", "ours.yaml", "theirs.yaml", "-o", "ours.yaml")
    merged = ours.read_bytes().decode()
    assert merged.startswith(OURS.replace("# The end.\n", """\
  # from the lab
  # The laptop.
  - id: b
    workload_digest: d1
    # Battery power.
    settings: &s {batch: 2, tag: "x # y"}  # small
    result: {throughput: 20} # warm
  # Its twin.
  - id: "c"
""")) and merged.endswith("# The end.\n")
    assert merged.count("# shared") == 1 and batches(gputune, "ours.yaml") == dict(a=1, b=2, c=2)
    gputune("merge", "theirs.yaml", "ours.yaml", "-o", "ours.yaml")
    assert ours.read_text() == merged


def test_an_entry_that_cannot_be_copied_is_written_out(gputune: Gputune) -> None:
    write_profile(gputune, "json.yaml", entry("a"))
    flow = gputune.write("flow.yaml", "{gputune_profile: 1, workload: {name: w},\n machines: []}\n")
    gputune.write("theirs.yaml", THEIRS)
    gputune("merge", "theirs.yaml", "json.yaml", "-o", flow)
    assert batches(gputune, "flow.yaml") == {"b": 2, "c": 2, "a": 8}
    comments = [line for line in flow.read_text().splitlines() if line.startswith("#")]
    assert comments == ["# from the lab", "# The laptop.", "# Battery power.", "# small", "# warm",
                        "# Its twin.", "# shared"]


def test_the_entry_named_last_wins_and_the_output_keeps_its_others(gputune: Gputune) -> None:
    write_profile(gputune, "out.yaml", entry("old", digest="d0"), entry("a", digest="d0"))
    write_profile(gputune, "1.yaml", entry("a", batch=1), entry("b", batch=1))
    write_profile(gputune, "2.yaml", entry("a", batch=2), entry("b", batch=1))
    said = gputune("merge", "1.yaml", "2.yaml", "-o", "out.yaml").stderr
    assert "a: from 2.yaml, which replaces the entry in out.yaml and 1.yaml\n" in said
    assert "b: from 2.yaml\n" in said
    assert "old: from out.yaml; kept, but made for another version" in said
    assert batches(gputune, "out.yaml") == {"old": 8, "a": 2, "b": 1}
    told = gputune.json("merge", "2.yaml", "1.yaml", "-o", "1.yaml")["machines"][0]
    assert told == {"id": "a", "from": "1.yaml", "replaced": ["2.yaml"], "stale": False}
    assert batches(gputune, "1.yaml") == {"a": 1, "b": 1}


def test_a_new_output_still_leads_to_the_workload(gputune: Gputune) -> None:
    write_profile(gputune, "parts/1.yaml", entry("a"))
    gputune.write("parts/w.yaml", "")
    gputune("merge", "parts/1.yaml", "-o", "out.yaml")
    assert 'file: "parts/w.yaml"' in (gputune.folder / "out.yaml").read_text()
    assert "file: w.yaml" in gputune("merge", "parts/1.yaml", "-o", "/dev/stdout").stdout


def test_a_refused_merge_changes_nothing(gputune: Gputune) -> None:
    write_profile(gputune, "a.yaml", entry("a"))
    write_profile(gputune, "name.yaml", entry("b"), name="other")
    write_profile(gputune, "digest.yaml", entry("b", digest="d2"))
    gputune.copy("blend.yaml")
    before = {path: path.read_bytes() for path in gputune.folder.iterdir()}
    for words, cause in [
        (["name.yaml", "-o", "a.yaml"], "different workloads: a.yaml for 'w'"),
        (["digest.yaml", "-o", "new.yaml"], "d1 for a in a.yaml, and d2 for b in digest.yaml"),
        (["-o", "blend.yaml"], "blend.yaml is not a gputune profile"),
        (["-o", "name.yaml"], "is the profile of the workload 'other'"),
        (["absent.yaml", "-o", "a.yaml"], "can't read absent.yaml"),
        (["-o", "absent/new.yaml"], "can't write"),
        ([], "-o is missing"),
    ]:
        assert cause in gputune("merge", "a.yaml", *words, code=2).stderr
    assert {path: path.read_bytes() for path in gputune.folder.iterdir()} == before


def test_diff_names_settings_and_judges_speed(gputune: Gputune) -> None:
    rough = {**entry("rough"), "result": {"throughput": 2000}}
    write_profile(gputune, "a.yaml", *map(entry, ["up", "down", "near", "rough", "same", "gone"]))
    write_profile(gputune, "b.yaml", entry("new"), entry("same", batch=8.0), entry("near", 1060),
                  entry("up", 1090, batch=16, tile=4), entry("down", 900, digest="d2"), rough)
    assert gputune("diff", "a.yaml", "b.yaml").stdout == """\
up: changed
  settings.batch: 8 -> 16
  settings.tile: (none) -> 4
  throughput: 1,000 -> 1,090 items/s (+9.0%): faster, beyond noise
down: changed
  workload_digest: "d1" -> "d2"
  throughput: 1,000 -> 900 items/s (-10.0%): slower, beyond noise
near: changed
  throughput: 1,000 -> 1,060 items/s (+6.0%): within noise
rough: changed
  throughput: 1,000 -> 2,000 items/s (+100.0%): noise unknown, for want of an interval
same: same
gone: removed
new: added
"""
    up = gputune.json("diff", "a.yaml", "b.yaml")["machines"][0]
    assert up["changes"][0] == {"field": "settings.batch", "before": 8, "after": 16}
    assert up["throughput"] == {"before": 1000, "after": 1090, "ratio": 1.09, "verdict": "faster"}


def test_diff_compares_lone_entries_of_two_machines(gputune: Gputune) -> None:
    write_profile(gputune, "a.yaml", entry("a"))
    write_profile(gputune, "b.yaml", entry("b", 3000), name="v")
    said = gputune("diff", "a.yaml", "b.yaml").stdout
    assert 'workload.name: "w" -> "v"' in said and 'id: "a" -> "b"' in said and "faster" in said
    assert "can't read" in gputune("diff", "a.yaml", os.curdir, code=2).stderr
