"""gputune capture, on PoCL and on the stand-in for CUDA's driver."""

import json
import shutil
import subprocess
from typing import Any

import pytest
import yaml

from harness import FIXTURES, Gputune, Word
from watching import STAND_IN, TOOLS, Environment

LOOPS = TOOLS / "loops"
CUDA_ALONE = STAND_IN | {"OCL_ICD_VENDORS": "/nonexistent"}


@pytest.fixture(autouse=True)
def files(gputune: Gputune) -> None:
    gputune.write("include/scale.h", '#include "../types/real.h"\n#define SCALE 0.5f\n')
    gputune.write("types/real.h", "typedef float real;\n")
    shutil.copyfile(FIXTURES / "cuda" / "blend.ptx", gputune.folder / "module")


def capture(gputune: Gputune, *words: Word, folder: str = "captured",
            env: Environment = CUDA_ALONE) -> Any:
    """The workload, with the report's notes."""
    done = gputune("capture", "--json", "-o", folder, *words, env=env)
    assert done.stdout == "done\n"
    report = json.loads(done.stderr[done.stderr.index("{\n"):])
    workload = yaml.safe_load((gputune.folder / folder / "workload.yaml").read_text())
    return workload | {"notes": " ".join(report["notes"]), "items": report["items"]}


def measure(gputune: Gputune, folder: str, *words: Word, code: int = 0) -> Any:
    return gputune.json("measure", f"{folder}/workload.yaml", "--time=1ms", *words,
                        env=CUDA_ALONE, code=code)


def test_a_loop_of_every_kind_of_step_is_captured_and_can_be_moved(gputune: Gputune) -> None:
    workload = capture(gputune, "--", LOOPS, "everything", env={})
    assert workload["items"] == 3
    assert {name: (one["role"], one["type"]) for name, one in workload["buffers"].items()} == {
        "to": ("scratch", "float"), "from": ("input", "float"), "sum": ("scratch", "float"),
        "cube": ("constant", "uchar"), "to_2": ("output", "float"),
    }
    assert workload["buffers"]["cube"]["image"] == {
        "width": 4, "height": 2, "depth": 3, "channels": 4, "normalized": True, "order": "bgra"}
    inner, last, fill = workload["steps"][:3]
    assert inner["repeat"] == 4 and last["args"] == ["to", "from", 8]
    assert [step["args"] for step in inner["steps"]] == [
        ["to", "from", "2 * pass"], ["from", "to", "1 + 2 * pass"]]
    assert fill == {"fill": "sum", "value": 0.3}
    assert workload["parameters"][last["local"]] == [0, 16, 32, 64, 128, 256]
    assert workload["host"]["blocking"] == "uploads"
    assert workload["lines"]["upload"].startswith("loops.c:")

    folder = gputune.folder / "captured"
    assert folder.stat().st_mode & 0o077 == 0
    assert not [path for path in folder.iterdir() if bytes(gputune.folder) in path.read_bytes()]
    for gone in ("include", "types"):
        shutil.rmtree(gputune.folder / gone)
    folder.rename(gputune.folder / "moved")
    assert gputune.json("measure", "moved/workload.yaml", "--time=1ms")["result"]["verified"]


def test_a_library_gives_its_source_its_types_and_the_sizes_that_it_uses(gputune: Gputune) -> None:
    workload = capture(gputune, "--", LOOPS, "library", env={})
    assert workload["opencl"] == {"source": "clip.cl", "options": ["-DWIDE=0"]}
    buffers = workload["buffers"].values()
    assert [(one["role"], one["type"], one["per_item"]) for one in buffers] == [
        ("output", "float", 256), ("input", "float", 256)]
    assert workload["steps"][0]["args"] == [
        "to", "from", None, {"float": 0.25}, {"bits": {"int": 0x7F800000}},
        {"bits": {"int": [-2, -1]}}]
    assert workload["notes"].startswith("Left out: 6 of the program's copies")


def test_state_is_kept_though_what_is_read_back_does_not_show_it(gputune: Gputune) -> None:
    buffers = capture(gputune, "--", LOOPS, "search")["buffers"]
    assert [(one["role"], "init" in one) for one in buffers.values()] == [
        ("input", True), ("constant", True), ("output", False)]


def test_an_output_that_is_written_in_part_is_not_uploaded(gputune: Gputune) -> None:
    workload = capture(gputune, "--", LOOPS, "bordered")
    _, result = workload["buffers"].values()
    assert (workload["items"], result["role"], "init" in result) == (3, "output", True)


def test_results_between_steps_leave_room_for_the_last(gputune: Gputune) -> None:
    workload = capture(gputune, "--max-data=200KiB", "--", LOOPS, "chain", "8192")
    assert workload["steps"][0]["repeat"] == 9


def test_a_replay_that_differs_is_refused(gputune: Gputune) -> None:
    done = gputune("capture", "--", LOOPS, "placed", code=1)
    assert "can't capture loops: its replay gave wrong output" in done.stderr
    assert not (gputune.folder / "captured" / "workload.yaml").exists()
    assert (gputune.folder / "captured" / "unverified.yaml").exists()


@pytest.mark.parametrize("words, code, message", [
    (["--", LOOPS, "carried", "3"], 1, "are parts of one buffer that overlap"),
    (["--", LOOPS, "carried", "2"], 1, "argument 1 of blend has pointers inside device memory"),
    (["--max-data=100KiB", "--", LOOPS, "overlapped", "65536"], 1, "over the limit of 100 KiB"),
    (["--kernel=bend", "--", LOOPS, "carried"], 2, "no kernel 'bend', only blend"),
    (["--", "true"], 1, "it launched no kernel"),
    (["--batch=3", "--", "true"], 2, "--batch takes 0, 1 or 2"),
    (["-o", "include", "--", "true"], 2, "include is there already"),
])
def test_a_refusal_says_why_and_leaves_nothing(gputune: Gputune, words: Any, code: int,
                                               message: str) -> None:
    before = sorted(gputune.folder.rglob("*"))
    assert message in gputune("capture", *words, env=STAND_IN, code=code).stderr
    assert sorted(gputune.folder.rglob("*")) == before


def test_an_overlapped_loop_gives_plain_requests_with_every_item_checked(gputune: Gputune) -> None:
    workload = capture(gputune, "--", LOOPS, "overlapped", "128")
    (source, given), (result, expected) = workload["buffers"].items()
    assert (given["role"], expected["role"], expected["per_item"]) == ("input", "output", 128)
    assert workload["steps"] == [
        {"kernel": "blend", "args": [source, result, 3], "global": 128, "local": 64}]
    path = gputune.folder / "captured" / expected["verify"]["expect"]["file"]
    content = bytearray(path.read_bytes())
    assert b"'shape': (3, 128)" in content
    assert len({bytes(content[-at:][:512]) for at in (512, 1024, 1536)}) == 3
    content[-201] ^= 0x40  # in the middle of the last item
    path.write_bytes(content)
    assert measure(gputune, "captured", code=1)["status"] == "wrong_output"


def test_another_size_or_a_dimension_gives_the_batch(gputune: Gputune) -> None:
    named = capture(gputune, "--batch=0", "--", LOOPS, "overlapped", "512", folder="large")
    found = capture(gputune, "--other-size=large", "--", LOOPS, "overlapped", "128")
    assert named["steps"][0]["global"] == "512 * batch"
    assert found["steps"][0]["global"] == "128 * batch" and found["steps"][0]["args"][2] == 3
    assert (named["steps"][0]["local"], found["steps"][0]["local"]) == (128, 64)
    assert measure(gputune, "captured", "--set=batch=7")["result"]["verified"]


def test_items_that_cant_share_a_launch_get_their_own(gputune: Gputune) -> None:
    workload = capture(gputune, "--batch=1", "--", LOOPS, "overlapped", "128")
    assert workload["steps"][0]["repeat"] == "batch" and "its own launches" in workload["notes"]


def test_what_is_carried_over_or_changes_is_named(gputune: Gputune) -> None:
    steady = capture(gputune, "--", LOOPS, "carried")
    assert [buffer["role"] for buffer in steady["buffers"].values()] == ["inout"]
    assert steady["items"] == 3 and "keeps it on the device" in steady["notes"]
    counting = capture(gputune, "--kernel=blend", "--", LOOPS, "carried", "1", folder="counting")
    assert counting["items"] == 1 and "changes it: argument 3 of blend" in counting["notes"]


@pytest.mark.skipif(shutil.which("nvcc") is None, reason="nvcc is not installed")
@pytest.mark.parametrize("mode", ["speed", "size"])
def test_code_is_taken_out_of_a_compressed_fat_binary(gputune: Gputune, mode: str) -> None:
    source = gputune.folder / "blend.ptx"
    text = (FIXTURES / "cuda" / "blend.ptx").read_text()
    source.write_text(f'{text}.file 1 "{gputune.folder}/blend.cu"\n')
    subprocess.run(["fatbinary", "--create=module", "--compress-all", f"--compress-mode={mode}",
                    "--image3=kind=ptx,sm=50,file=blend.ptx"], cwd=gputune.folder, check=True)
    assert (gputune.folder / "module").read_bytes().count(b".reg ") < 4
    assert capture(gputune, "--", LOOPS, "carried")["cuda"] == {"source": "blend.ptx"}
    taken = (gputune.folder / "captured" / "blend.ptx").read_text()
    assert "ld.param.u32 %left" in taken and str(gputune.folder) not in taken
