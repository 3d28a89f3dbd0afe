"""Each part of the workload language gives the right values on a real device.

GPUTUNE_TEST_DEVICE picks the device, as the `device` knob does; the default is PoCL's.
"""

import os
import re
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any, Callable, Mapping, Optional, Tuple

import pytest

import language_data as data
from harness import FIXTURES, Gputune

DEVICE = os.environ.get("GPUTUNE_TEST_DEVICE", "cpu")
LANGUAGE = FIXTURES / "language"

# Cases take the first two or the last two, in turn.
SETTINGS = [
    "batch=3 in_flight=3 queues=2 transfer=pinned transfer_out=mapped",
    "batch=2 in_flight=2 host_threads=2 transfer=host_ptr wait=sleep",
    "batch=5 in_flight=2 queues=2 transfer=zero_copy flush=late",
    "batch=4 transfer=mapped transfer_out=pageable",
]


@dataclass
class Case:
    workload: str
    write_data: Optional[Callable[[Path], None]]
    twin: Tuple[str, str]  # a change to the workload that makes its output wrong
    changes: Mapping[str, str] = field(default_factory=dict)
    batches: bool = True


CASES = {
    "odd passes": Case("stencil", data.stencil, ("repeat: passes", "repeat: passes - 1")),
    "even passes": Case(
        "stencil",
        partial(data.stencil, passes=4),
        ("repeat: passes", "repeat: passes + 1"),
        {"passes: 3": "passes: 4"},
    ),
    "until": Case("search", data.search, ("    until: changed\n", "")),
    "sparse": Case("sparse", data.sparse, ("y, width]", "y, 0]")),
    "sum": Case("reduction", data.reduction, ("terms.npy", "others.npy")),
    "atomics": Case("histogram", data.histogram, ("init: 0", "init: 1")),
    "struct": Case("struct", data.struct, ("{uchar: 7}", "{uchar: 8}")),
    "vectors": Case("vectors", data.vectors, ("[7, 2, 5]", "[7, 2, 4]")),
    "unaligned items": Case("items", data.items, ("in, item: k", "in, item: 0")),
    "aligned items": Case(
        "items",
        partial(data.items, length=1024),
        ("out, item: k", "out, item: batch - 1 - k"),
        {"length: 37": "length: 1024"},
    ),
    "image": Case("image", data.image, ("repeat", "clamp_to_edge"), batches=False),
    "fill, if and offset": Case("steps", None, ("[5, 0]", "[4, 0]")),
    "sources": Case("sources", data.sources, ("NEGATE: false", "NEGATE: true")),
}


@pytest.fixture(autouse=True)
def other_devices(pocl_alone: None, monkeypatch: pytest.MonkeyPatch) -> None:
    if DEVICE != "cpu":
        monkeypatch.undo()


def write_workload(gputune: Gputune, stem: str, changes: Mapping[str, str]) -> Path:
    """The sources stay where they are, so that the driver's cache serves every test."""
    text = (LANGUAGE / f"{stem}.yaml").read_text()
    for old, new in changes.items():
        assert old in text
        text = text.replace(old, new)
    text = re.sub(r"\w+\.cl\b|(?<=-I )include", lambda found: f"'{LANGUAGE / found[0]}'", text)
    return gputune.write("workload.yaml", text)


def prepare(gputune: Gputune, name: str, changes: Optional[Mapping[str, str]] = None) -> Path:
    case = CASES[name]
    if case.write_data is not None:
        case.write_data(gputune.folder)
    return write_workload(gputune, case.workload, {**case.changes, **(changes or {})})


def words(setting: str) -> Tuple[str, ...]:
    choices = f"device={DEVICE} {setting}".split()
    return ("workload.yaml", "--time", "5ms", *(w for c in choices for w in ("--set", c)))


def measure(gputune: Gputune, setting: str, code: int = 0) -> Any:
    return gputune.json("measure", *words(setting), code=code)


@pytest.mark.parametrize("name", CASES)
def test_gives_the_expected_values(gputune: Gputune, name: str) -> None:
    prepare(gputune, name)
    first = list(CASES).index(name) % 2 * 2
    for setting in SETTINGS[first:first + 2]:
        if not CASES[name].batches:
            setting = re.sub(r"batch=\d+", "", setting)
        measured = measure(gputune, setting)
        assert (measured["status"], measured["result"]["verified"]) == ("ok", True), setting


@pytest.mark.skipif(DEVICE != "cpu", reason="few drivers have command buffers")
@pytest.mark.parametrize("name", ["odd passes", "atomics", "unaligned items", "aligned items",
                                  "fill, if and offset", "until"])
def test_a_graph_gives_the_expected_values(gputune: Gputune, name: str) -> None:
    prepare(gputune, name)
    setting = f"{SETTINGS[list(CASES).index(name) % 4]} launch=graph"
    if name == "until":
        assert "as `until` does" in measure(gputune, setting, code=1)["result"]["detail"]
    else:
        assert measure(gputune, setting)["result"]["verified"]


@pytest.mark.parametrize("name", ["odd passes", "unaligned items", "sum"])
def test_partial_batches_give_them_too(gputune: Gputune, name: str) -> None:
    workload = prepare(gputune, name)
    workload.write_text(workload.read_text() + "load: {rate: 0.01}\n")
    assert measure(gputune, SETTINGS[list(CASES).index(name) % 4])["result"]["verified"]


@pytest.mark.parametrize("name", CASES)
def test_catches_the_wrong_twin(gputune: Gputune, name: str) -> None:
    """The twin is the baseline here, so only the expected data can give it away."""
    prepare(gputune, name, dict([CASES[name].twin]))
    setting = "batch=3" if CASES[name].batches else ""
    assert measure(gputune, setting, code=1)["status"] == "wrong_output"


@pytest.mark.parametrize("expect", [", expect: {file: partial.npy}", ""])
def test_partial_sums_may_be_cut_otherwise_but_must_add_up(gputune: Gputune, expect: str) -> None:
    prepare(gputune, "sum", {", expect: {file: partial.npy}": expect})
    assert measure(gputune, "batch=3 group=32")["result"]["verified"]
    assert measure(gputune, "batch=3 group=48", code=1)["status"] == "wrong_output"


def test_a_loop_that_never_sees_its_flag_clear_fails(gputune: Gputune) -> None:
    prepare(gputune, "until", {"repeat: 40": "repeat: 2"})
    done = gputune("measure", *words(""), code=1)
    assert "changed" in done.stdout + done.stderr


@pytest.mark.parametrize(
    "fault, buffer, remedy",
    [
        ("error: 0.002", "out", "verify: {atol: "),
        ("exchange: 1", "out", "verify: {by: sum}"),
        ("accumulate: 1", "totals", "init: 0"),
    ],
)
def test_a_baseline_that_disagrees_with_itself_is_told_what_would_do(
    gputune: Gputune, fault: str, buffer: str, remedy: str
) -> None:
    faulty = {fault.split()[0] + " 0": fault}
    write_workload(gputune, "unsteady", faulty)
    done = gputune("measure", *words(""), code=1)
    message = " ".join((done.stdout + done.stderr).split())
    assert "disagrees with itself" in message
    told = re.findall(f"give '{buffer}'[^`]*`([^`]*)`", message)[0]
    assert told.startswith(remedy)

    output = "role: output, type: " + ("float" if buffer == "out" else "int")
    write_workload(gputune, "unsteady", {**faulty, output: f"{output}, {told}"})
    assert measure(gputune, "")["result"]["verified"]


@pytest.mark.parametrize(
    "old, new, place, told",
    [
        ("y, width]", "y]", "{kernel", ["sparse_product", "6", "5"]),
        ("y, width]", "y, width, 1]", "{kernel", ["sparse_product", "6", "7"]),
        ("x, y, width]", "123, y, width]", "123", ["float", "buffer"]),
        ("y, width]", "y, values]", "values]", ["width", "int"]),
        ("y, width]", "y, {local: 64}]", "{local", ["width", "int"]),
        ("y, width]", "y, {float: 50}]", "{float", ["float", "int"]),
        ("y, width]", "y, 0.5]", "0.5", ["0.5", "int"]),
        ("columns, values, x", "values, columns, x", "values, columns", ["float", "ushort"]),
        ("sparse_product", "sparse_prodcut", "{kernel", ["sparse_product"]),
    ],
)
def test_arguments_must_fit_the_signature(
    gputune: Gputune, old: str, new: str, place: str, told: Tuple[str, ...]
) -> None:
    lines = prepare(gputune, "sparse", {old: new}).read_text().splitlines()
    message = gputune("measure", *words(""), code=2).stderr.splitlines()[0]
    assert f"workload.yaml:{len(lines)}:{lines[-1].index(place) + 1}: " in message
    for word in told:
        assert word in message.split(": ", 2)[-1]
