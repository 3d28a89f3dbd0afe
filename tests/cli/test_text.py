"""Other people's text stays text, whatever it is written into, and nothing runs unasked."""

import csv
import json
import random
import re
from typing import Any, List

import yaml
from ruamel.yaml import YAML

from harness import Gputune

PARTS = ["$(touch pwned)", "`touch pwned`", ";touch pwned", "'", '"', "\\", "\n", "\r", "\t", " ",
         "\x1b[2J", "\x1b]0;x\x07", "\x9b", "\x85", "\u2028", "\u202e", "\ufeff", "é", "\U0001f680",
         "=1+1", "@A1", "-", "#", ": ", ",", "{", "]", "*a", "&a", "!", "%s%n", "<script>", "]]>"]
LOOK_ALIKES = ["no", "null", "~", "0000:01:00.0", "2001-01-01", "1:30", "0o17", ".inf", "<<", "="]
NUMBERS = [1e-7, 1e22, -0.5, 0.1 + 0.2, 2**63 - 1]
STEERS = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


def write_workload(gputune: Gputune, **keys: Any) -> None:
    gputune.write("w.yaml", yaml.safe_dump(keys, default_style='"'))


def shown(gputune: Gputune, *words: str) -> str:
    """What it prints, as bytes that must be unable to steer a terminal."""
    gputune(*words, under=["sh", "-c", '"$@" >out 2>&1', "-"])
    text = (gputune.folder / "out").read_bytes().decode()
    assert not STEERS.search(text)
    return text


def test_any_value_survives_the_profile_and_its_readers(gputune: Gputune) -> None:
    chance = random.Random(1)
    texts = ["".join(chance.choices(PARTS, k=5)) for _ in range(20)]
    values: List[Any] = [*texts, *LOOK_ALIKES, *NUMBERS]
    settings = {f"p{i}": value for i, value in enumerate(values)}
    name = "".join(PARTS)
    run = ["sh", "app.sh", *(f"{{p{i}}}" for i in range(len(texts)))]
    gputune.write("app.sh", "printf '%s\\0' \"$@\" >got")
    write_workload(gputune, name=name, command={"run": run}, sweep={"affinity": "inherit"},
                   parameters={key: [value] for key, value in settings.items()})
    shown(gputune, "run", "w.yaml")
    assert (gputune.folder / "got").read_bytes().decode().split("\0")[:-1] == texts

    path = gputune.folder / "w.profile.yaml"
    profile = yaml.safe_load(path.read_bytes())
    assert profile == YAML(typ="safe", pure=True).load(path)
    (entry,) = profile["machines"]
    assert profile["workload"]["name"] == name
    assert entry["settings"] == {"affinity": "inherit", **settings}
    assert gputune.json("report", path) == entry
    assert gputune.json("get", path, "p0")["value"] == texts[0]

    (gputune.folder / "got").unlink()
    for words in (["run", "--dry-run", "w.yaml"], ["check", path], ["report", path],
                  ["check", "--workload-only", path], ["get", path, "affinity"],
                  ["diff", path, path], ["merge", path, "-o", "merged.yaml"]):
        shown(gputune, *map(str, words))
        assert gputune.json(*words)
    assert yaml.safe_load((gputune.folder / "merged.yaml").read_bytes()) == profile
    assert not (gputune.folder / "got").exists() and not (gputune.folder / "pwned").exists()


def check_outputs(gputune: Gputune, said: str) -> None:
    """Runs w.yaml, of which one setting fails with `said` in the detail that is stored."""
    files = ["--csv", "all.csv", "--html", "run.html", "--trace", "run.json", "--report", "run.txt"]
    assert "<script>=" in shown(gputune, "run", "w.yaml", "--exhaustive", *files)
    texts = {name: (gputune.folder / name).read_bytes().decode() for name in files[1::2]}
    assert not any(STEERS.search(text) for text in texts.values())
    rows = list(csv.reader(texts["all.csv"].splitlines()))
    assert len({len(row) for row in rows}) == 1 and any(said in row[-1] for row in rows)
    assert not any(cell.lstrip().startswith(("=", "@")) for row in rows for cell in row)
    assert "<script>=" not in texts["run.html"]
    assert "&lt;script&gt;=" in texts["run.html"]
    assert json.loads(texts["run.json"])["traceEvents"]
    (entry,) = yaml.safe_load((gputune.folder / "w.profile.yaml").read_bytes())["machines"]
    assert said in entry["evidence"]["failures"][0]["detail"]


def test_a_programs_output_stays_text(gputune: Gputune) -> None:
    (gputune.folder / "noise").write_bytes(b'\x1b]0;\xff\x00\nrate <script>="\xff\x9b\x1b\x08, x\n')
    gputune.write("app.sh", 'test "$1" = good && echo rate 5 || cat noise')
    metrics = {"throughput": {"regex": "rate (.*)"}}
    write_workload(gputune, command={"run": "sh app.sh {kind}", "metrics": metrics},
                   parameters={"kind": ["good", "=<script>=\x1b[2J\n\u202e"]},
                   sweep={"affinity": "inherit"})
    check_outputs(gputune, "'...' is not a number")


def test_a_compilers_log_stays_text(gputune: Gputune) -> None:
    gputune.copy("blend.cl", "blend.yaml")
    with open(gputune.folder / "blend.cl", "ab") as source:
        source.write(b'#if BAD\n#error <script>="\xff\x1b[2J\xc2\x9b, x: #"\n#endif\n')
    workload = yaml.safe_load((gputune.folder / "blend.yaml").read_text())
    workload["opencl"]["defines"] = {"BAD": "bad"}
    fixed = {"batch": 1, "in_flight": 1, "transfer": "pageable", "transfer_out": "same",
             "affinity": "inherit", "wait": "block", "flush": "each"}
    write_workload(gputune, **workload, parameters={"bad": [0, 1]}, sweep=fixed)
    check_outputs(gputune, "<script>=")
