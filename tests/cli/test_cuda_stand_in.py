"""CUDA workloads, end to end, on the stand-in driver of tests/cuda."""

import ctypes.util
import shutil
import subprocess
from typing import Any, Optional, Set

import pytest

from harness import BUILD, FIXTURES, ONE_SETTING, Gputune
from workloads import NO_RACE, findings

needs_nvrtc = pytest.mark.skipif(
    ctypes.util.find_library("nvrtc") is None, reason="NVRTC is not installed"
)
needs_nvcc = pytest.mark.skipif(shutil.which("nvcc") is None, reason="nvcc is not installed")

WORKLOAD = """
    cuda: {source: blend.ptx}
    parameters: {rounds: [1, -1]}
    buffers:
      in:  {role: input, type: float, per_item: 96}
      out: {role: output, type: float, per_item: 96}
    steps:
      - {kernel: blend, args: [in, out, rounds], global: batch * 96}
"""


@pytest.fixture(autouse=True)
def stand_in(pocl_alone: None, gputune: Gputune, monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.delenv("CUDA_VISIBLE_DEVICES")
    monkeypatch.setenv("LD_LIBRARY_PATH", str(BUILD / "tests" / "cuda"), prepend=":")
    monkeypatch.setenv("STAND_IN_LOG", str(gputune.folder / "calls"))
    gputune.copy("cuda/blend.ptx", "blend.cu")
    write(gputune)


def write(gputune: Gputune, old: str = "", new: str = "") -> None:
    assert old in WORKLOAD
    gputune.write("workload.yaml", WORKLOAD.replace(old, new))


def measure(gputune: Gputune, setting: str = "", code: Optional[int] = 0) -> Any:
    choices = [word for choice in setting.split() for word in ("--set", choice)]
    return gputune.json("measure", "workload.yaml", "--time", "5ms", *choices, code=code)


def calls(gputune: Gputune, *starts: str) -> Set[str]:
    lines = (gputune.folder / "calls").read_text().splitlines()
    return {line for line in lines if line.startswith(starts)}


def test_lists_the_device(gputune: Gputune) -> None:
    listed = gputune("devices", "--json").stdout
    for fact in "Stand-in GPU", "000e:fb:00.0", "00112233-4455-6677-8899-aabbccddeeff":
        assert fact in listed


@pytest.mark.parametrize(
    "setting, made",
    [
        ("transfer=pageable", {"upload pageable", "blend device to device", "download pageable"}),
        ("transfer=pinned", {"upload pinned", "blend device to device", "download pinned"}),
        ("transfer=zero_copy", {"blend host to host"}),
        ("transfer=pinned transfer_out=zero_copy", {"upload pinned", "blend device to host"}),
    ],
)
def test_each_mode_makes_its_calls(gputune: Gputune, setting: str, made: Set[str]) -> None:
    assert measure(gputune, f"batch=3 in_flight=2 {setting}")["result"]["verified"]
    size = f"{3 * 96 * 4} bytes: "  # which tells its calls from the reference's
    guarded = {"blend device to device", "download pageable", "upload pageable"}
    if setting.endswith("transfer_out=zero_copy"):
        guarded.remove("upload pageable")
    assert calls(gputune, size) == {size + call for call in
                                    made | (guarded if "zero_copy" in setting else set())}


@pytest.mark.parametrize("mode", ["mapped", "host_ptr"])
def test_opencl_modes_are_unsupported(gputune: Gputune, mode: str) -> None:
    assert measure(gputune, f"transfer={mode}", code=1)["status"] == "unsupported"


def test_queues_are_streams_that_any_thread_may_use(gputune: Gputune) -> None:
    measured = measure(gputune, "in_flight=4 queues=3 host_threads=2 transfer=pinned")
    assert measured["result"]["verified"]
    assert calls(gputune, "stream") == {"stream non-blocking"}
    assert len(calls(gputune, "launch on")) >= 3


@pytest.mark.parametrize("wait", ["block", "poll", "sleep"])
def test_each_wait_makes_its_calls(gputune: Gputune, wait: str) -> None:
    assert measure(gputune, f"wait={wait} transfer=zero_copy")["result"]["verified"]
    made = calls(gputune, "wait", "query")
    assert made == {"wait sleeping"} if wait == "block" else "query" in made


@pytest.mark.parametrize(
    "shape, launch",
    [
        ("96", "1x1x1 of 96x1x1 shared 0"),
        ("[95, 6]", "1x3x1 of 95x2x1 shared 0"),
        ("[1, 1, 640]", "1x1x10 of 1x1x64 shared 0"),
        ("[32, 1031]", "1x1031x1 of 32x1x1 shared 0"),
        ("96, local: 8, shared: 65536", "12x1x1 of 8x1x1 shared 65536"),
    ],
)
def test_blocks_divide_the_threads(gputune: Gputune, shape: str, launch: str) -> None:
    write(gputune, "batch * 96}", f"{shape}}}\n    verify: false")
    measure(gputune)
    assert f"launch {launch}" in calls(gputune, "launch")


@pytest.mark.parametrize("shape", ["[96, 32], local: [96, 32]", "96, shared: 100000"])
def test_a_launch_that_does_not_fit_is_unsupported(gputune: Gputune, shape: str) -> None:
    write(gputune, "batch * 96", shape)
    assert measure(gputune, code=1)["status"] == "unsupported"


@pytest.mark.parametrize("transfer", ["pinned", "zero_copy"])
def test_fills_and_items_give_the_right_values(gputune: Gputune, transfer: str) -> None:
    fills = (FIXTURES / "cuda" / "fills.yaml").read_text()
    gputune.write("workload.yaml", fills.replace("70001", "5"))  # far from the link's limit
    assert measure(gputune, f"batch=3 in_flight=2 transfer={transfer}")["result"]["verified"]


@pytest.mark.parametrize("transfer, copies", [("pageable", 0), ("pinned", 2), ("zero_copy", 0)])
def test_a_graph_holds_the_request(gputune: Gputune, transfer: str, copies: int) -> None:
    setting = f"batch=3 in_flight=4 host_threads=2 transfer={transfer} launch=graph"
    assert measure(gputune, setting)["result"]["verified"]
    assert calls(gputune, "graph") == {f"graph with {copies} copies"}


def test_graphs_are_swept_where_asked_for_with_ceilings_and_timelines(gputune: Gputune) -> None:
    sweep = {**ONE_SETTING, "transfer": "pinned", "launch": "graph"}
    write(gputune, "{rounds: [1, -1]}", f"{{rounds: [1]}}\n    sweep: {sweep}")
    assert gputune.json("run", "--csv=trials.csv", "--exhaustive")["settings"]["launch"] == "graph"
    for kind in "timeline", "kernels", "launches":
        assert {row["status"] for row in gputune.trials("advise", kind=kind)} == {"ok"}


@pytest.mark.parametrize("section", ["parameters: {launch: [graph], rounds: [1]}",
                                     "constants: {launch: 1, rounds: launch}"])
def test_a_workload_may_have_a_launch_of_its_own(gputune: Gputune, section: str) -> None:
    write(gputune, "parameters: {rounds: [1, -1]}", section)
    assert measure(gputune)["result"]["verified"]
    assert calls(gputune, "graph") == set()


def test_a_sticky_error_costs_only_its_own_trials(gputune: Gputune) -> None:
    fixed = "batch: 1, in_flight: 1, queues: 1, affinity: inherit, transfer: pinned, wait: block"
    sweep = f"sweep: {{{fixed}, transfer_out: same, flush: each, host_threads: 1}}"
    write(gputune, "{rounds: [1, -1]}",
          f"{{rounds: [1, -1, 0]}}\n    verify: false\n    {sweep}\n    goal: {NO_RACE}")
    entry = gputune.json("run", "--exhaustive")
    assert entry["trials"]["failed"] == 2
    assert entry["explanations"]["rounds"]["relative"]["0"] > 0
    assert (gputune.folder / "calls").read_text().count("trap") == 2


def test_a_write_past_a_buffer_is_caught(gputune: Gputune) -> None:
    write(gputune, "out: {role: output, type: float, per_item: 96",
          "out: {role: output, type: float, per_item: 95")
    assert "out[95], past the end" in measure(gputune, code=1)["result"]["detail"]


def test_a_wrong_result_inside_its_buffers_costs_no_new_context(gputune: Gputune) -> None:
    write(gputune, "{rounds: [1, -1]}", f"{{rounds: [1, 2, 3, 4]}}\n    sweep: {ONE_SETTING}")
    gputune("run", "--exhaustive", "--shard=0/1", "-o", "log")
    assert (gputune.folder / "log").read_text().count("wrong_output") == 3
    assert (gputune.folder / "calls").read_text().count("stream non-blocking") < 3


@needs_nvrtc
def test_a_define_that_changes_no_code_is_named(gputune: Gputune) -> None:
    gputune.write("blend.cu", (FIXTURES / "blend.cu").read_text().replace("0.5f", "SHIFT"))
    gputune.write("workload.yaml", WORKLOAD.replace(
        "blend.ptx}", "blend.cu, defines: {SHIFT: shift, TILE: tile}}").replace(
        "{rounds: [1, -1]}",
        f"{{rounds: [1], shift: [1, 2], tile: [1, 2]}}\n    sweep: {ONE_SETTING}"
        f"\n    goal: {NO_RACE}"))
    said = findings(gputune.json("run", "--exhaustive"))["idle-parameter"]["evidence"]
    assert "values of tile" in said and "shift" not in said


def test_a_fault_is_named(gputune: Gputune) -> None:
    done = gputune("measure", "workload.yaml", "--set", "rounds=-1", code=1)
    assert "CUDA_ERROR_LAUNCH_FAILED" in done.stdout + done.stderr


@pytest.mark.parametrize(
    "old, new, told",
    [
        ("out, rounds]", "out]", "takes 3 arguments"),
        ("out, rounds]", "out, out]", "parameter 3"),
        ("out, rounds]", "out, {long: 1}]", "parameter 3"),
        ("kernel: blend", "kernel: blned", "did you mean `blend`"),
    ],
)
def test_arguments_must_fit_the_ptx(gputune: Gputune, old: str, new: str, told: str) -> None:
    write(gputune, old, new)
    assert told in gputune("measure", "workload.yaml", code=2).stderr.split("workload.yaml:7:")[1]


@pytest.mark.parametrize("name, told", [("x.ptx", "Missing .version"), ("x.cubin", "no cubin")])
def test_a_file_that_is_no_code_does_not_build(gputune: Gputune, name: str, told: str) -> None:
    gputune.write(name, "nothing of the kind")
    write(gputune, "blend.ptx", name)
    assert told in gputune("measure", "workload.yaml", code=1).stderr


@needs_nvrtc
def test_a_cu_file_is_compiled_for_the_device(gputune: Gputune) -> None:
    write(gputune, "blend.ptx", "blend.cu")
    assert measure(gputune)["result"]["verified"]
    assert calls(gputune, "load") == {"load cubin"}


@needs_nvcc
def test_a_cubin_is_found_by_its_cpp_name_and_refused_if_cut(gputune: Gputune) -> None:
    source = (FIXTURES / "blend.cu").read_text().replace('extern "C"', "")
    gputune.write("blend.cu", source)
    subprocess.run(["nvcc", "-cubin", "blend.cu"], cwd=gputune.folder, check=True)
    write(gputune, "blend.ptx", "blend.cubin")
    assert measure(gputune)["result"]["verified"]
    assert calls(gputune, "function") == {"function _Z5blendPKfPfi"}
    cubin = gputune.folder / "blend.cubin"
    cubin.write_bytes(cubin.read_bytes()[:-8])
    assert measure(gputune, code=1)["status"] == "build_failed"


def test_only_cu_files_need_nvrtc(gputune: Gputune, monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.setenv("STAND_IN_API", "10020")  # older than any NVRTC that is looked for
    assert measure(gputune)["status"] == "ok"
    write(gputune, "blend.ptx", "blend.cu")
    assert "NVRTC" in gputune("measure", "workload.yaml", code=3).stderr


def test_without_a_device_it_exits_with_3(gputune: Gputune) -> None:
    done = gputune("run", code=3, env={"CUDA_VISIBLE_DEVICES": ""})
    assert "CUDA_ERROR_NO_DEVICE" in done.stderr


def test_without_cuda_it_exits_with_3_and_opencl_works(gputune: Gputune) -> None:
    unloadable = {"LD_LIBRARY_PATH": str(gputune.write("lib/libcuda.so.1", "").parent)}
    assert "libcuda.so.1" in gputune("run", code=3, env=unloadable).stderr
    gputune("measure", FIXTURES / "blend.yaml", "--time", "5ms", env=unloadable)


@pytest.mark.parametrize("setting", ["transfer=pinned launch=graph",
                                     "transfer=zero_copy wait=poll"])
def test_partial_batches_are_served_under_a_load(gputune: Gputune, setting: str) -> None:
    write(gputune, "    steps:", "    load: {rate: 5}\n    steps:")
    shape = "batch=6 in_flight=2 host_threads=2 max_wait=1ms"
    result = measure(gputune, f"{shape} {setting}")["result"]
    assert result["verified"] and result["latency_p50_us"] > 990
