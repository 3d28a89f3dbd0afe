"""The kernels that faults are planted in, at sizes small enough to run on the host too."""

import re
from dataclasses import dataclass, field
from pathlib import Path
from typing import Dict, List, Optional, Sequence, Tuple, Union

HERE = Path(__file__).resolve().parent
ROOT = HERE.parents[1]
BATCH = 3
BOTH = ("opencl", "cuda")


@dataclass
class Buffer:
    role: str
    type: str
    count: int  # scalars: of one item, unless it is a constant
    values: Optional[Tuple[float, float]] = None  # drawn from this range


@dataclass
class Launch:
    kernel: str
    args: Sequence[Union[str, int, float]]
    threads: Sequence[int]
    local: Sequence[int] = ()


@dataclass
class Case:
    name: str
    source: str
    buffers: Dict[str, Buffer]
    launches: List[Launch]
    rewrites: List[Tuple[str, str]]  # each gives a right variant
    defines: Dict[str, object] = field(default_factory=dict)
    engines: Tuple[str, ...] = BOTH
    across_batches: bool = True
    one_scale: bool = True  # so values near zero may be off by as much as the others


def source(path: str, *functions: str) -> str:
    """The file without its comments, or just those functions of it."""
    text = re.sub(r"/\*.*?\*/", "", (ROOT / path).read_text(), flags=re.S)
    found = [re.findall(rf"^\S[^\n]* {name}\(.*?^}}\n", text, re.S | re.M)[0] for name in functions]
    return "\n".join(found) or text


def backwards(name: str, end: str) -> Tuple[str, str]:
    return (f"for (int {name} = 0; {name} < {end}; {name}++)",
            f"for (int {name} = {end} - 1; {name} >= 0; {name}--)")


def floats(role: str, count: int, low: float = -1, high: float = 1) -> Buffer:
    return Buffer(role, "float", count, None if role in ("output", "scratch") else (low, high))


# The type that it is summed in, one too narrow for that, and the range of its values.
TYPES = {
    "char": ("int", "char", -128, 127),
    "uchar": ("int", "uchar", 0, 255),
    "short": ("int", "short", -2**15, 2**15 - 1),
    "ushort": ("int", "ushort", 0, 2**16 - 1),
    "int": ("long", "short", -2**31, 2**31 - 1),
    "uint": ("ulong", "ushort", 0, 2**32 - 1),
    "long": ("long", "int", -2**58, 2**58),
    "ulong": ("ulong", "uint", 0, 2**59),
    "half": ("float", "int", -4, 4),
    "float": ("float", "int", -4, 4),
    "double": ("double", "float", -4, 4),
}


def typed(name: str) -> Case:
    wide, narrow, low, high = TYPES[name]
    half = name == "half"
    return Case(
        name, source("tests/mutation/typed.cl"),
        {"in": Buffer("input", name, 128, (low, high)),
         "weights": Buffer("constant", name, 4, (1, 4)),
         "means": Buffer("scratch", name, 128), "out": Buffer("output", name, 128)},
        [Launch("window_mean", ["in", "weights", "means"], [BATCH * 128]),
         Launch("larger_of_pair", ["means", "out"], [BATCH * 128])],
        [backwards("k", "4"), ("i % 32", "i - row * 32")],
        {"T": name, "WIDE": wide, "NARROW": narrow,
         "LOAD(from, at)": "vload_half(at, from)" if half else "((from)[at])",
         "STORE(to, at, x)": "vstore_half((float)(x), at, to)" if half else "((to)[at] = (x))"})


def scales(kernel: str) -> Case:
    return Case(
        kernel, source("tests/mutation/scales.cl", "dot16", kernel),
        {"in": floats("input", 2048 * 16), "weights": floats("constant", 16),
         "out": floats("output", 2048)},
        [Launch(kernel, ["in", "weights", "out"], [BATCH * 2048])], [backwards("k", "16")],
        one_scale=False)


def elementwise(name: str, path: str, kernel: str, rewrite: Tuple[str, str]) -> Case:
    return Case(name, source(path), {"in": floats("input", 64), "out": floats("output", 64)},
                [Launch(kernel, ["in", "out", 8], [BATCH * 64], [32])], [rewrite],
                engines=("cuda" if path.endswith(".cu") else "opencl",))


def gru_launches() -> List[Launch]:
    return [Launch(kernel, ["sequence", frame, "weights", *rest], [8, BATCH]) for frame in range(3)
            for kernel, rest in (("gates", ["state", "update", "recalled"]),
                                 ("advance", ["update", "recalled", "state", "states"]))]


LANGUAGE = "tests/fixtures/language/kernels.cl"
GRU = {"FRAMES": 3, "FEATURES": 6, "UNITS": 8}
FUSED = ("x * 0.999f + 0.5f", "0.5f + x - x * 0.001f")
UNFUSED = ("value, 0.9995f, 0.0001f)", "value, 0.9995f, 0.0f) + 0.0001f")

CASES = [
    *map(typed, TYPES),
    *map(scales, ("masked", "decades", "tiny")),
    elementwise("blend", "tests/fixtures/blend.cl", "blend", FUSED),
    elementwise("blend", "tests/fixtures/blend.cu", "blend", FUSED),
    elementwise("mapped-buffers", "profiles/mapped-buffers/relax.cl", "relax", UNFUSED),
    elementwise("overlap", "profiles/overlap/overlap.cu", "relax", UNFUSED),
    Case("filter", source("profiles/filter/filter.cl"),
         {"in": floats("input", 256 + 8), "response": floats("constant", 9, 0, 0.2),
          "out": floats("output", 256)},
         [Launch("fir", ["in", "response", "out"], [256, BATCH])], [backwards("age", "TAPS")],
         {"TAPS": 9}),
    Case("gru", source("profiles/gru/gru.cl"),
         {"sequence": floats("input", 3 * 6), "weights": floats("constant", 3 * 15 * 8, -0.5, 0.5),
          "state": Buffer("scratch", "float", 8, (0, 0)), "update": floats("scratch", 8),
          "recalled": floats("scratch", 8), "states": floats("output", 3 * 8)},
         gru_launches(), [backwards("k", "FEATURES"), backwards("k", "UNITS")], GRU),
    Case("gru-devices", source("profiles/gru-devices/gru-devices.cl"),
         {"in": floats("input", 3 * 6), "weights": floats("constant", 3 * 15 * 8, -0.5, 0.5),
          "out": floats("output", 8)},
         [Launch("gru", ["in", "weights", "out"], [BATCH])], [backwards("i", "FEATURES")], GRU,
         ("opencl",)),
    Case("mobilenet", source("profiles/mobilenet/mobilenet.cl"),
         {"image": floats("input", 16 * 8, 0, 2), "window": floats("constant", 9 * 8, -0.4, 0.5),
          "bias": floats("constant", 8, -0.1, 0.1), "matrix": floats("constant", 8 * 8, -0.5, 0.6),
          "filtered": floats("scratch", 16 * 8), "out": floats("output", 16 * 8)},
         [Launch("depthwise", ["image", "window", "bias", "filtered"], [2, BATCH * 16]),
          Launch("pointwise", ["filtered", "matrix", "bias", "out"], [2, BATCH * 8])],
         [backwards("k", "QUADS")], {"SIDE": 4, "QUADS": 2, "ROWS": 2}, ("opencl",)),
    Case("cuda-write", source("profiles/cuda-write/cuda-write.cu"),
         {"frames": Buffer("output", "float", 64 * 8 * 4)},
         [Launch("draw", ["frames", 64, 8], [64, 8, BATCH], [32, 1, 1])],
         [("0.5f * (left + right)", "0.5f * right + left / 2")], engines=("cuda",),
         across_batches=False),
    Case("roles", source("tests/fixtures/roles.cl"),
         {"in": Buffer("input", "int", 32, (0, 1000)), "state": Buffer("inout", "int", 32, (0, 99)),
          "weights": Buffer("constant", "int", 16, (1, 16)),
          "sums": Buffer("scratch", "int", 32, (0, 0)), "out": Buffer("output", "int", 32)},
         2 * [Launch("mix_in", ["in", "state", "weights", "sums", "out"], [BATCH * 32])],
         [("i % 16", "i & 15")]),
    Case("diffuse", source(LANGUAGE, "diffuse"),
         {"in": floats("input", 12 * 8), "out": floats("output", 12 * 8)},
         [Launch("diffuse", ["in", "out"], [12, 8, BATCH])], [("0.125f * around", "around / 8")]),
    Case("histogram", source(LANGUAGE, "histogram"),
         {"pixels": Buffer("input", "uchar", 99, (0, 255)),
          "bins": Buffer("output", "uint", 16, (0, 0))},
         [Launch("histogram", ["pixels", "bins"], [99, BATCH])], [("item * 16", "(item << 4)")]),
]
