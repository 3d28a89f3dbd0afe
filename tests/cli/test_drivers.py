"""Results stay right, or are called wrong, on drivers that are strict, odd or faulty."""

from pathlib import Path
from typing import Any, Dict, Tuple

import pytest

from harness import ROOT, Gputune, Word
from layer import TRANSFERS, logged, measure, named, planted, read_log
from team import change

OCLGRIND = next(Path("/usr/lib").glob("oclgrind/liboclgrind-rt-icd.so"), None)
needs_oclgrind = pytest.mark.skipif(OCLGRIND is None, reason="Oclgrind is not installed")


def assert_right(answer: Any) -> None:
    assert answer["status"] == "ok" and answer["result"]["verified"]


@pytest.mark.parametrize("workload", ["blend.yaml", "blend-link.yaml"])
@pytest.mark.parametrize("transfer", ["pageable", "pinned"])
def test_one_stale_result_is_wrong_output(gputune: Gputune, workload: str, transfer: str) -> None:
    """The skipped download is in the request loop, with right ones before and after it."""
    knobs = {"batch": 5, "in_flight": 4, "transfer": transfer}
    log = gputune.folder / "calls.jsonl"
    assert_right(measure(gputune, workload, knobs, env=logged(log)))
    reads = named(read_log(log), "EnqueueReadBuffer")
    before_loop = [read["bytes"] for read in reads].index(5 * 4096) + 1
    stale = planted(f"stale_from={before_loop + knobs['in_flight'] + 2}")
    assert measure(gputune, workload, knobs, env=stale, code=1)["status"] == "wrong_output"


@pytest.mark.parametrize("wait", ["block", "poll", "sleep"])
@pytest.mark.parametrize("transfer", ["zero_copy", "pinned"])
def test_zero_copy_is_right_where_a_map_completes_early(
    gputune: Gputune, transfer: str, wait: str
) -> None:
    """Copies are held against the link's rate, which a busy machine lowers: a long kernel keeps
    them far below it."""
    gputune.copy("blend.cl", "blend.yaml")
    workload = gputune.folder / "blend.yaml"
    change(workload, "out, 8]", "out, 200]")
    knobs = {"batch": 8, "in_flight": 2, "queues": 2, "wait": wait, "transfer": transfer,
             "transfer_out": "same" if transfer == "zero_copy" else "zero_copy"}
    assert_right(measure(gputune, workload, knobs, env=planted("nvidia")))


@pytest.mark.parametrize("knob", ["transfer", "transfer_out"])
def test_zero_copy_is_unsupported_where_it_would_be_a_copy(gputune: Gputune, knob: str) -> None:
    discrete = planted("discrete")
    answer = measure(gputune, "blend.yaml", {knob: "zero_copy"}, env=discrete, code=1)
    assert answer["status"] == "unsupported"
    assert_right(measure(gputune, "blend.yaml", {knob: "mapped"}, env=discrete))


@pytest.mark.parametrize("transfer", ["pinned", "mapped"])
@pytest.mark.parametrize("wait", ["block", "poll", "sleep"])
def test_no_wait_hangs_where_work_is_held_until_a_flush(
    gputune: Gputune, wait: str, transfer: str
) -> None:
    knobs = {"flush": "late", "wait": wait, "transfer": transfer, "in_flight": 2, "queues": 2}
    assert_right(measure(gputune, "blend.yaml", knobs, env=planted("hold")))


def on_oclgrind(gputune: Gputune, workload: Word, knobs: Dict[str, Any]) -> Tuple[Any, str]:
    """The answer, and what Oclgrind complained of.

    Oclgrind's --log misses API errors, and its wrapper loads no layers. So it runs as a
    driver, under the layer, which keeps the workers' stderr."""
    vendors = gputune.write("vendors/oclgrind.icd", f"{OCLGRIND}\n").parent
    complaints = gputune.folder / "oclgrind.log"
    env = {
        **planted(),
        "GPUTUNE_LAYER_STDERR": str(complaints),
        "OCL_ICD_VENDORS": f"{vendors}/",
        "OCLGRIND_CHECK_API": "1",
        "OCLGRIND_DATA_RACES": "1",
    }
    answer = measure(gputune, workload, knobs, env=env, code=None)
    assert "Oclgrind" in answer["settings"]["device"]
    return answer, complaints.read_text()


@needs_oclgrind
@pytest.mark.parametrize(
    "knobs",
    [
        *({"transfer": mode} for mode in TRANSFERS),
        {"transfer": "pinned", "transfer_out": "host_ptr", "wait": "poll", "flush": "late"},
        {"transfer": "mapped", "transfer_out": "pinned", "wait": "sleep"},
    ],
    ids=lambda knobs: "-".join(knobs.values()),
)
def test_oclgrind_finds_no_misuse(gputune: Gputune, knobs: Dict[str, Any]) -> None:
    setting = {"batch": 2, "in_flight": 2, "queues": 2, **knobs}
    answer, complaints = on_oclgrind(gputune, "roles.yaml", setting)
    assert complaints == ""
    assert_right(answer)


@needs_oclgrind
@pytest.mark.parametrize(
    "old, new, complaint",
    [
        ("sums[i] +=", "weights[0] = i; sums[i] +=", "data race"),
        ("void mix_in", "void mix_in(", "OpenCL runtime error"),
    ],
)
def test_oclgrind_would_say_so(gputune: Gputune, old: str, new: str, complaint: str) -> None:
    gputune.copy("roles.yaml", "roles.cl")
    source = gputune.folder / "roles.cl"
    source.write_text(source.read_text().replace(old, new))
    assert complaint in on_oclgrind(gputune, gputune.folder / "roles.yaml", {})[1]


@pytest.mark.parametrize(
    "name, knobs", [("mobilenet", {"rows": 7}), ("gru", {}), ("filter", {})]
)
def test_the_examples_verify(gputune: Gputune, name: str, knobs: Dict[str, Any]) -> None:
    setting = {"batch": 3, "in_flight": 2, "transfer": "pinned", **knobs}
    assert_right(measure(gputune, ROOT / "profiles" / name / f"{name}.yaml", setting))
