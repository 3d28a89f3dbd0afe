"""A wrong kernel is never verified, and a right one is."""

import json
import re
import subprocess
from array import array
from pathlib import Path
from typing import Any, Dict, List, Optional

import pytest

from harness import FIXTURES, ONE_SETTING, PROGRAM, Gputune
from layer import logged, named, read_log
from workloads import NO_RACE, findings

Keys = Dict[str, Any]


def buffer(role: str, count: int, scalar: str = "float", **keys: Any) -> Keys:
    return {"role": role, "type": scalar, "count" if role == "constant" else "per_item": count,
            **keys}


def step(kernel: str, args: List[Any], count: int) -> Keys:
    return {"kernel": kernel, "args": args, "global": f"batch * {count}"}


def write(gputune: Gputune, buffers: Keys, steps: List[Keys], **keys: Any) -> None:
    gputune.write("workload.yaml", json.dumps({
        "opencl": {"source": str(FIXTURES / "checked.cl")}, "parameters": {"variant": [0, 1, 2]},
        "buffers": buffers, "steps": steps, "sweep": ONE_SETTING, **keys}))


def measure(gputune: Gputune, *choices: str, code: int = 0) -> Any:
    return gputune.json("measure", "workload.yaml", "--time=1ms",
                        *(f"--set={choice}" for choice in choices), code=code)["result"]


def complaint(gputune: Gputune, *choices: str) -> str:
    result = measure(gputune, *choices, code=1)
    assert result["status"] == "wrong_output"
    return str(result["detail"])


@pytest.mark.parametrize("kernel", ["decades", "masked", "pixels", "rare", "gelu"])
def test_each_value_is_held_to_its_own_scale(gputune: Gputune, kernel: str) -> None:
    buffers = {"in": buffer("input", 2048 * 16, "uchar" if kernel == "pixels" else "float"),
               "out": buffer("output", 2048),
               "powers": buffer("input", 2048, init={"random": [-24, 0]})}
    args = ["in", *["powers"] * (kernel == "decades"), "out", "variant"]
    write(gputune, buffers, [step(kernel, args, 2048)])
    assert measure(gputune, "variant=1", "batch=3")["verified"]
    assert "but should be" in complaint(gputune, "variant=2")


@pytest.mark.parametrize("verify", [{}, {"expect": {"file": "out.raw"}}],
                         ids=["reference", "expect"])
def test_sums_that_are_all_rounding_pass_in_any_order(gputune: Gputune, verify: Keys) -> None:
    values = array("f", ((i - 2 * (i % 32 == 18)) * 37 % 101 / 103 + 0.001 for i in range(4096)))
    sums = array("f", (values[i] - values[i + 2] + 1e-20 for i in range(0, 4096, 16)))
    (gputune.folder / "in.raw").write_bytes(values)
    (gputune.folder / "out.raw").write_bytes(sums)
    write(gputune, {"in": buffer("input", 4096, init={"file": "in.raw"}),
                    "out": buffer("output", 256, verify=verify)},
          [step("flat", ["in", "out", "variant"], 256)])
    assert measure(gputune, "variant=1")["verified"]
    assert "but should be" in complaint(gputune, "variant=2")


def test_an_unwritten_byte_is_caught_where_the_poison_is_right(gputune: Gputune) -> None:
    write(gputune, {"in": buffer("input", 256, "uchar"), "out": buffer("output", 256, "uchar")},
          [step("bytes", ["in", "out", "variant"], 256)])
    assert measure(gputune)["verified"]
    assert "out[7]" in complaint(gputune, "variant=2")


def write_border(gputune: Gputune, **keys: Any) -> None:
    write(gputune, {"in": buffer("input", 256), "padded": buffer("scratch", 256),
                    "out": buffer("output", 256)},
          [step("border", ["in", "padded", "variant"], 256),
           step("rectify", ["padded", "out"], 256)], **keys)


def test_unwritten_scratch_is_caught_behind_a_maximum(gputune: Gputune) -> None:
    write_border(gputune)
    assert "out[60]" in complaint(gputune, "variant=2")
    write_border(gputune, baseline={"variant": 2})
    assert "'out' depends on memory" in measure(gputune, "variant=2")["unverified_reason"]


@pytest.mark.parametrize("scalar, kernel, count", [("float", "border", 16), ("uchar", "bytes", 4)])
def test_a_partly_unwritten_output_is_not_verified(gputune: Gputune, scalar: str, kernel: str,
                                                   count: int) -> None:
    buffers = {"in": buffer("input", 256, scalar), "out": buffer("output", 256, scalar)}
    write(gputune, buffers, [step(kernel, ["in", "out", 2], 256)])
    assert f"leave {count} of the 256 values of 'out'" in measure(gputune)["unverified_reason"]
    buffers["out"]["init"] = 0
    write(gputune, buffers, [step(kernel, ["in", "out", 2], 256)])
    assert measure(gputune)["verified"]


def test_an_output_may_be_read_only_if_it_is_multiplied_by_zero(gputune: Gputune) -> None:
    write(gputune, {"in": buffer("input", 64), "out": buffer("output", 64)},
          [step("accumulate", ["in", "out", "variant"], 64)])
    assert measure(gputune)["verified"]
    write(gputune, {"in": buffer("input", 64), "out": buffer("output", 64)},
          [step("accumulate", ["in", "out", 1], 64)])
    assert "`init: 0`" in complaint(gputune)


@pytest.mark.parametrize("which, at, transfer, said", [
    (1, 99, "pinned", "in[99], past the end"), (2, -1, "pageable", "table[-1], before"),
    (3, 5000, "mapped", "spare[5000], past the end"), (4, -3, "zero_copy", "out[-3], before"),
])
def test_a_write_outside_any_buffer_is_caught(gputune: Gputune, which: int, at: int, transfer: str,
                                              said: str) -> None:
    buffers = {"in": buffer("input", 99), "table": buffer("constant", 3),
               "spare": buffer("scratch", 99), "out": buffer("output", 99)}
    write(gputune, buffers, [step("stray", [*buffers, f"variant == 2 ? {which} : 0", at], 99)])
    assert said in complaint(gputune, "variant=2", f"transfer={transfer}")


def test_a_write_past_an_item_that_is_copied_aside_is_caught(gputune: Gputune) -> None:
    buffers = {"in": buffer("input", 99), "table": buffer("constant", 3),
               "spare": buffer("scratch", 99), "out": buffer("output", 99)}
    args = [{"buffer": name, "item": "k"} if name != "table" else name for name in buffers]
    launch = {"kernel": "stray", "args": [*args, "variant == 2 && k == 1 ? 3 : 0", 99],
              "global": 99}
    write(gputune, buffers, [{"repeat": "batch", "index": "k", "steps": [launch]}])
    assert measure(gputune, "batch=3")["verified"]
    assert "spare[99], past the end" in complaint(gputune, "variant=2", "batch=3")


def test_guard_zones_are_checked_once_and_never_timed(gputune: Gputune) -> None:
    log = gputune.folder / "calls.jsonl"
    gputune("measure", FIXTURES / "blend.yaml", "--time=5ms", env=logged(log))
    calls = read_log(log)
    reads = [call["bytes"] for call in named(calls, "EnqueueReadBuffer")]
    zones = [place for place, size in enumerate(reads) if size == 65536]
    assert len(zones) == 2 * 3 and len(reads) > zones[-1] + 5
    last_zone = max(place for place, call in enumerate(calls) if call.get("bytes") == 65536)
    assert not named(calls[last_zone:], "CreateSubBuffer")


@pytest.mark.parametrize("instead, said", [(0, "is NaN"), (1, "is infinite"), (-1, None)])
def test_an_output_that_is_largely_not_finite_is_not_verified_unless_masked(
    gputune: Gputune, instead: int, said: Optional[str]
) -> None:
    write(gputune, {"in": buffer("input", 256), "out": buffer("output", 256)},
          [step("logarithm", ["in", "out", instead], 256)])
    result = measure(gputune)
    assert result["verified"] if said is None else said in result["unverified_reason"]


def test_a_message_shows_large_integers_in_full(gputune: Gputune) -> None:
    write(gputune, {"in": buffer("input", 8, "uint"), "out": buffer("output", 8, "ulong")},
          [step("keys", ["in", "out", "variant"], 8)])
    got, wanted = map(int, re.findall(r"\d{19}", complaint(gputune, "variant=2")))
    assert got == wanted + 1 > 2**63


@pytest.mark.parametrize("steps, doubted", [([16, 2, 4], True), ([2, 4, 16, 24], False)])
def test_variants_that_agree_put_the_baseline_in_doubt(gputune: Gputune, steps: List[int],
                                                       doubted: bool) -> None:
    write(gputune, {"in": buffer("input", 60 * 16), "out": buffer("output", 16)},
          [step("rows", ["in", "out", "step"], 16)], parameters={"step": steps}, goal=NO_RACE)
    entry = gputune.json("run", "--exhaustive")
    assert entry["result"]["verified"] != doubted
    assert ("baseline-outvoted" in findings(entry)) == doubted
    assert not doubted or "step=2 and 4 agree" in findings(entry)["baseline-outvoted"]["evidence"]


def test_a_parameter_that_never_reaches_the_kernel_is_named(gputune: Gputune) -> None:
    gputune.write("k.cl", """
        #undef TILE
        #define TILE 4
        kernel void k(global const int *in, global int *out) {
            volatile int spent = TILE + (MODE ? DEPTH : 0);
            out[get_global_id(0)] = in[get_global_id(0)] + (WIDTH > 100);
        }""")
    names = ["tile", "width", "mode", "depth"]
    write(gputune, {"in": buffer("input", 8, "int"), "out": buffer("output", 8, "int")},
          [step("k", ["in", "out"], 8)], parameters={name: [0, 1] for name in [*names, "spare"]},
          opencl={"source": "k.cl", "defines": {name.upper(): name for name in names}},
          goal=NO_RACE,
          where=["tile + width + mode + depth <= 1 || mode + depth == 2 && tile + width == 0"])
    said = findings(gputune.json("run", "--trials=1", "--exhaustive"))["idle-parameter"]["evidence"]
    assert re.findall(r"(?:values of|parameter) (\w+)", said) == ["tile", "width", "spare"]


def test_ceilings_have_live_data_and_the_waits_of_a_loop(gputune: Gputune) -> None:
    loop = {"repeat": 99, "until": "again", "steps": [
        {"fill": "again", "value": 0}, step("drain", ["left", "out", "again"], 4)]}
    write(gputune, {"left": buffer("input", 4, "int", init=40),
                    "again": buffer("scratch", 1, "int"),
                    "out": buffer("output", 4, "int", init=0)}, [loop], parameters={})
    log = gputune.folder / "calls.jsonl"
    entry = gputune.json("run", "--exhaustive", env=logged(log))
    assert "until-waits" in json.dumps(entry)  # as a finding, or as fine: that depends on times
    calls = named(read_log(log), "EnqueueCopyBuffer", "EnqueueReadBuffer")
    marks = "".join("C" if call["call"] == "EnqueueCopyBuffer" else {4: "f", 64: "o"}.get(
        call["bytes"], "-") for call in calls)
    assert re.search(r"(Cf{40}){2}", marks) and not re.search(r"Cf{1,39}C", marks)
    assert re.search(r"f{40}o", marks)  # the calls alone, on buffers of 64 bytes


IMAGE_KERNELS = {
    "kernel void k(read_only image3d_t in, global float4 *out) {}": "takes a 3D image",
    "kernel void k(read_only image2d_t in, global float4 *out) {\n#if WHOLE\n"
    "*out = convert_float4(read_imageui(in, (int2)0));\n#else\n"
    "*out = read_imagef(in, (int2)0);\n#endif\n}": "calls read_imagef on it",
}


@pytest.mark.parametrize("source", IMAGE_KERNELS, ids=["kind", "format"])
def test_an_image_that_does_not_suit_the_kernel_is_refused(gputune: Gputune, source: str) -> None:
    gputune.write("k.cl", source)
    image = {"role": "input", "type": "uchar", "image": {"width": 4, "height": 4, "channels": 4}}
    write(gputune, {"in": image, "out": buffer("output", 4)}, [step("k", ["in", "out"], 1)],
          opencl={"source": "k.cl", "defines": {"WHOLE": "variant == 0"}})
    assert IMAGE_KERNELS[source] in gputune("measure", "workload.yaml", "--set=variant=1",
                                            code=None).stderr
    assert "WHOLE" not in source or measure(gputune)["verified"]


def peak_bytes(gputune: Gputune, count: int, verify: bool = True) -> int:
    """Of the largest process, as GNU time would give it."""
    write(gputune, {"in": buffer("input", count), "out": buffer("output", count)},
          [step("exponential", ["in", "out"], count)], **({} if verify else {"verify": False}))
    script = ("import resource, subprocess, sys; subprocess.run(sys.argv[1:], check=True);"
              "print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)")
    done = gputune("measure", "workload.yaml", "--time=1ms", "--json",
                   under=["python3", "-c", script])
    answer, _, peak_kib = done.stdout.strip().rpartition("\n")
    assert json.loads(answer)["result"]["verified"] == verify
    return 1024 * int(peak_kib)


def is_sanitized(program: Path) -> bool:
    return b"libasan" in subprocess.run(["ldd", program], capture_output=True).stdout


@pytest.mark.skipif(is_sanitized(PROGRAM), reason="ASan keeps memory that was freed")
def test_a_huge_item_takes_under_four_times_its_size(gputune: Gputune) -> None:
    count = 8 << 20
    moved_bytes = 2 * 4 * count
    peak_bytes(gputune, count, verify=False)  # so that the driver has compiled for this size
    assert 2 * moved_bytes < peak_bytes(gputune, count) - peak_bytes(gputune, 256) < 4 * moved_bytes
