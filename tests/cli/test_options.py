"""How a command line is taken apart."""

import pytest

from harness import Gputune
from team import entry, write_profile


@pytest.mark.parametrize("words", [
    "p.yaml -o out", "-o out p.yaml", "-o=out p.yaml", "--output=out p.yaml",
    "--output other --json p.yaml --output out", "-o out -- p.yaml",
])
def test_options_may_stand_anywhere(gputune: Gputune, words: str) -> None:
    profile = write_profile(gputune, "p.yaml", entry("a"))
    gputune("merge", *words.split(), env={"POSIXLY_CORRECT": "1"})
    assert (gputune.folder / "out").read_text() == profile.read_text()


@pytest.mark.parametrize("words, complaint", [
    ("--budg 1s", "no option --budg. Did you mean --budget?"),
    ("--re", "no option --re."),
    ("--js", "no option --js."),
    ("-output x", "no option -output. Did you mean --output?"),
    ("-x", "no option -x."),
    ("--restart=yes", "--restart takes no value"),
    ("--budget", "--budget needs a value"),
    ("--budget=", "--budget needs a value"),
    ("-o", "-o needs a value"),
    ("--csv --restart", "--csv needs a value"),
    ("a.yaml b.yaml", "'b.yaml' is one word too many"),
])
def test_a_mistake_is_named(gputune: Gputune, words: str, complaint: str) -> None:
    assert complaint in gputune("run", *words.split(), code=2).stderr
