"""`gputune merge --base`, what a merge keeps of comments, and what it costs."""

import os
import re
import shutil
import subprocess
import sys
from typing import Dict, Optional

import pytest
import yaml

from harness import FIXTURES, PROGRAM, ROOT, Gputune
from team import change, entry, write_profile

Batches = Dict[str, int]


def write(gputune: Gputune, path: str, batches: Batches) -> None:
    write_profile(gputune, path, *(entry(name, batch=batch) for name, batch in batches.items()))


def read(text: str) -> Batches:
    machines = yaml.safe_load(text)["machines"] or []
    return {each["id"]: each["settings"]["batch"] for each in machines}


def side(text: str, number: int) -> str:
    """What is left when a conflict is settled for the first side or the second."""
    return re.sub(r"(?s)<{7} ours\n(.*)={7}\n(.*)>{7} theirs\n", rf"\{number}", text)


def merge(gputune: Gputune, code: int = 0) -> str:
    gputune("merge", "--base", "base", "ours", "theirs", "-o", "ours", code=code)
    return (gputune.folder / "ours").read_text()


@pytest.mark.parametrize("flow", [False, True])
@pytest.mark.parametrize("one, other, both", [
    (dict(a=2, b=1), dict(a=1, b=3), dict(a=2, b=3)),
    (dict(b=1), dict(a=1, b=3), dict(b=3)),
    (dict(a=1), dict(b=1), {}),
    (dict(a=1, b=1, c=4), dict(d=5, a=1), dict(a=1, c=4, d=5)),
    (dict(a=2, b=1), dict(a=2, b=1), dict(a=2, b=1)),
])
def test_the_changes_of_both_sides_are_kept(
    gputune: Gputune, one: Batches, other: Batches, both: Batches, flow: bool
) -> None:
    for ours, theirs in ((one, other), (other, one)):
        for name, batches in (("base", dict(a=1, b=1)), ("ours", ours), ("theirs", theirs)):
            write(gputune, name, batches)
            path = gputune.folder / name
            if flow:
                values = yaml.safe_load(path.read_text())
                path.write_text(yaml.dump(values, default_flow_style=True))
        assert read(merge(gputune)) == both


@pytest.mark.parametrize("base, ours, theirs", [
    (dict(a=1, b=1), dict(a=2, b=1), dict(a=3, b=1)),
    (dict(a=1, b=1), dict(b=1), dict(a=3, b=1)),
    (None, dict(a=2), dict(a=3)),
])
def test_a_conflict_is_marked_and_loses_neither_side(
    gputune: Gputune, base: Optional[Batches], ours: Batches, theirs: Batches
) -> None:
    gputune.write("base", "")
    if base is not None:
        write(gputune, "base", base)
    write(gputune, "ours", ours)
    write(gputune, "theirs", {**theirs, "new": 9})
    told = gputune.json("merge", "--base", "base", "ours", "theirs", "-o", "out", code=1)
    assert told["conflicts"] == ["a"]
    text = (gputune.folder / "out").read_text()
    assert read(side(text, 1)) == {**ours, "new": 9} and read(side(text, 2)) == {**theirs, "new": 9}
    assert "merge conflict" in gputune("report", "out", code=2).stderr


def test_comments_are_added_and_deleted_as_entries_are(gputune: Gputune) -> None:
    for name in ("base", "ours", "theirs"):
        write(gputune, name, dict(a=1, b=1))
        change(gputune.folder / name, "machines:\n", "machines:\n  # old\n  # kept\n")
    change(gputune.folder / "ours", "  # old\n", "")
    change(gputune.folder / "ours", "}}\n", "}} # ours\n")
    change(gputune.folder / "theirs", '"batch": 1', '"batch": 2')
    change(gputune.folder / "theirs", "gputune_profile", "# heading\ngputune_profile")
    text = merge(gputune)
    assert read(text) == dict(a=2, b=2)
    assert re.findall("#.*", text) == ["# heading", "# kept", "# ours", "# ours"]
    change(gputune.folder / "ours", "# heading", "# other")
    assert "<<<<<<< ours\n# other\n=======\n# heading\n>>>>>>> theirs\n" in merge(gputune, code=1)


def test_another_output_keeps_its_own_entries(gputune: Gputune) -> None:
    for name, batches in dict(base=dict(a=1, b=1), ours=dict(b=1), theirs=dict(a=1, b=2),
                              out=dict(a=7, b=7, own=7)).items():
        write(gputune, name, batches)
    gputune("merge", "--base", "base", "ours", "theirs", "-o", "out")
    assert read((gputune.folder / "out").read_text()) == dict(b=2, own=7)
    assert "takes two" in gputune("merge", "--base", "base", "ours", "-o", "out", code=2).stderr


def test_the_comments_in_an_entry_that_loses_stay(gputune: Gputune) -> None:
    out = gputune.folder / "out"
    new = (FIXTURES / "format-1/command.profile.yaml").read_text()
    commented = new.replace("\n    settings: {", "\n    # See the wiki.\n    settings: {")
    gputune.write("new", new)
    out.write_text(commented.replace("batch: 1", "batch: 7"))
    gputune("merge", "new", "-o", "out")
    assert out.read_text() == commented != new


@pytest.mark.skipif(shutil.which("git") is None, reason="git is not installed")
def test_git_merges_with_the_two_lines_of_the_manual(gputune: Gputune) -> None:
    lines = re.findall(r"(?m)^(?:git config merge\.|echo '\*\.profile).*",
                       (ROOT / "docs/team.md").read_text())
    for name, batches in dict(base=dict(a=1), ours=dict(a=2, b=1), theirs=dict(a=1, c=1)).items():
        write(gputune, name, batches)
    script = "\n".join([
        "git init -q; git config user.name a; git config user.email a@example.org", *lines,
        "commit() { cp $1 w.profile.yaml; git add w.profile.yaml; git commit -qm $1; }",
        "commit base; git branch other; commit ours; git checkout -q other; commit theirs",
        "git merge -m both -"])
    env = {"PATH": f"{PROGRAM.parent}:{os.environ['PATH']}", "HOME": str(gputune.folder)}
    subprocess.run(["sh", "-ec", script], cwd=gputune.folder, env=env, check=True)
    assert read((gputune.folder / "w.profile.yaml").read_text()) == dict(a=2, b=1, c=1)


def test_memory_grows_in_line_with_the_entries(gputune: Gputune) -> None:
    for name in "ab":
        write(gputune, name, {f"{name}{i}": i for i in range(200)})
    # A child of this large process would count its memory too.
    peak = ("import resource, subprocess, sys; subprocess.run(sys.argv[1:], check=True); "
            "print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)")
    done = gputune("merge", "a", "b", "-o", "out", under=[sys.executable, "-c", peak])
    assert int(done.stdout) < 100_000
    assert (gputune.folder / "out").read_text().count('"id"') == 400


def test_a_merge_that_would_pass_a_limit_names_it(gputune: Gputune) -> None:
    for name in "ab":
        write_profile(gputune, name, {**entry(name), "notes": [0] * 60_000})
    assert "limit of 100000 values" in gputune("merge", "a", "b", "-o", "out", code=2).stderr
    assert not (gputune.folder / "out").exists()
